"""How much each row counts."""

from typing import Literal, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints

# A row of "counts" is that many equal cases. A row of a "survey" is one case that speaks for many.
WeightKind = Literal["counts", "survey"]


class Weights(NamedTuple):
    """Means and shares follow `values`. How sure they are also follows `counts`.

    Attributes:
        values: How many cases each row stands for. A survey's are scaled to a mean of 1, so they
            always add up to the number of cases that were observed.
        counts: How many cases were observed in the row itself: 1, except in a table of counts.
    """

    values: Floats
    counts: Floats

    @classmethod
    def equal(cls, n_rows: int) -> Self:
        ones = np.ones(n_rows)
        return cls(ones, ones)

    @property
    def squares(self) -> Floats:
        """What each row's variance is multiplied by, in the variance of a weighted sum."""
        squares = np.zeros(len(self.values))
        return np.divide(self.values**2, self.counts, out=squares, where=self.counts > 0)

    @property
    def effective_size(self) -> float:
        """How many equal cases would give a mean that is as sure (Kish, 1965)."""
        return float(self.values.sum() ** 2 / self.squares.sum()) if self.values.any() else 0.0

    def take(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(self.values[rows], self.counts[rows])


def quantiles(cells: Floats, shares: Floats, weights: Floats) -> Floats:
    """For each share, the lowest cell at or below which that share of the weight lies."""
    if weights.min() == weights.max():  # Sorting alone is ten times quicker than with weights.
        return np.quantile(np.sort(cells), shares, method="inverted_cdf")
    return np.quantile(cells, shares, weights=weights, method="inverted_cdf")
