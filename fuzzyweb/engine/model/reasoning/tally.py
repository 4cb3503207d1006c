"""The first step of all reasoning: each rule's strength goes into a bin, which is totalled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.model.formulas import Value


class Aggregation(NamedTuple):
    name: str
    combine: np.ufunc

    def of_all_but_each(self, values: Floats) -> Floats:
        """For each line, the total of all the others. Subtracting it would lose the faint ones."""
        before, after = np.zeros_like(values), np.zeros_like(values)
        before[1:] = self.combine.accumulate(values[:-1])
        after[:-1] = self.combine.accumulate(values[:0:-1])[::-1]
        return self.combine(before, after)


SUM, MAXIMUM = Aggregation("sum", np.add), Aggregation("maximum", np.maximum)


class Tally(NamedTuple):
    """Each rule puts its strength times its amount into one bin. An empty bin's total is 0."""

    bins: Ints  # of each rule
    positions: tuple[int, ...]  # for each bin, the class or output term that it stands for
    aggregation: Aggregation
    # What centred rules put into each bin for a typical case. Empty if none puts in anything.
    offsets: tuple[float, ...] = ()

    def centred(self, totals: Value, strength: Value) -> tuple[Sequence[Value], Value]:
        """The bins' totals less the offsets, and the rules' strength.

        A centred rule has a say even where its degree is 0, so that strength is then never 0.
        """
        if not self.offsets:
            return totals, strength
        pairs = zip(totals, self.offsets, strict=True)
        return [total - offset if offset else total for total, offset in pairs], strength + 1.0
