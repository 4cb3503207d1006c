"""Rows of one patient, or of one day, share their luck, and so tell less than as many others."""

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.folds import group_numbers

FEWEST_DAYS = 30  # With fewer, a date's own effect cannot be told from the luck of its days.


class Groups:
    """One way in which rows belong together. `numbers` gives each row that of its group."""

    def __init__(self, numbers: Ints) -> None:
        self.numbers = numbers
        self._most = self.clustering(np.ones(len(numbers)))

    def clustering(self, values: Floats) -> float:
        """Σ (a group's sum)² / Σ value² - 1, and at least 0. For centred values it is near 0 if
        they vary freely within a group, and the size of a group less 1 if they do not vary."""
        sums = np.bincount(self.numbers, values)
        return max(float(sums @ sums / (np.square(values, dtype=float).sum() + 1e-30)) - 1, 0.0)

    def correlation(self, residuals: Floats) -> float:
        """That between the residuals of two rows of one group."""
        return min(self.clustering(residuals) / self._most, 1.0) if self._most else 0.0


def groupings_of(examples: Examples, table: Table) -> list[Groups]:
    """The table's groups, and the days of each date whose trend is an input."""
    dates = [each.name for each in examples.features if each.format.date_part == "trend"]
    by_day = [group_numbers(table[name]) for name in dates]
    groupings = [Groups(numbers) for numbers in by_day if numbers.max() + 1 >= FEWEST_DAYS]
    return [*groupings, Groups(group_numbers(table[table.group]))] if table.group else groupings
