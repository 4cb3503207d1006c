"""How much some rows can tell, given their weights and the groups that they belong to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.folds import group_numbers
from fuzzyweb.engine.tables.weights import Weights


@dataclass(frozen=True, eq=False)
class Observations:
    weights: Weights
    is_weighted: bool = False
    groups: Ints | None = None  # for each row a number, equal for the rows of one individual

    @classmethod
    def of(cls, table: Table) -> Self:
        groups = group_numbers(table[table.group]) if table.group else None
        return cls(table.weights, table.is_weighted, groups)

    @property
    def row_weights(self) -> Floats | None:
        return self.weights.values if self.is_weighted else None

    @cached_property
    def n_cases(self) -> float:
        return float(self.weights.values.sum())

    @property
    def n_observed(self) -> int:
        """The cases that were really seen. A survey's weights make each stand for many."""
        return round(self.weights.counts.sum())

    def cases(self, rows: Bools) -> float:
        """How many cases these rows stand for."""
        return float(self.weights.values.sum(where=rows) if self.is_weighted else rows.sum())

    def take(self, rows: Ints | Bools) -> Self:
        groups = None if self.groups is None else self.groups[rows]
        return type(self)(self.weights.take(rows), self.is_weighted, groups)

    def design_effect(self, values: np.ndarray) -> float:
        """How many of the cases tell as much about these values as one independent case does.

        It is the effect of unequal weights times that of the groups (Kish, 1965).
        """
        of_weights = self.n_cases / self.weights.effective_size if self.is_weighted else 1.0
        return max(of_weights, 1.0) * self.group_effect(values)

    def group_effect(self, values: np.ndarray) -> float:
        """The variance of the values' mean by whole groups, over that by single cases."""
        if self.groups is None or not (known := np.isfinite(values)).any():
            return 1.0
        weights, values = self.weights.take(known), values[known]
        residuals = values - np.average(values, weights=weights.values)
        by_group = np.bincount(self.groups[known], weights.values * residuals)
        alone = weights.squares @ residuals**2
        return max(float(by_group @ by_group / alone), 1.0) if 0 < alone < np.inf else 1.0
