"""Rows of one patient, or of one day, share their luck, and so tell less than as many others."""

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.compact.inputs.axis import Axis
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.folds import group_numbers
from fuzzyweb.engine.tables.weights import Weights

FEWEST_DAYS = 30  # With fewer, a date's own effect cannot be told from the luck of its days.


class Groups:
    """One way in which rows belong together. `numbers` gives each row that of its group."""

    def __init__(self, numbers: Ints) -> None:
        self._rows = Observations(Weights.equal(len(numbers)), groups=numbers)
        self._n_others = float(np.bincount(numbers)[numbers].mean()) - 1  # in a row's group
        self._clusterings: dict[Axis, float] = {}

    def clustering(self, axis: Axis, levels: Ints) -> float:
        """Near 0 for an input whose `levels` vary freely within a group, and the size of a group
        less 1 if they do not vary."""
        if axis not in self._clusterings:
            self._clusterings[axis] = self._rows.group_effect(levels) - 1
        return self._clusterings[axis]

    def correlation(self, residuals: Floats) -> float:
        """That between the residuals of two rows of one group."""
        if not self._n_others:
            return 0.0
        return min((self._rows.group_effect(residuals) - 1) / self._n_others, 1.0)


def groupings_of(examples: Examples, table: Table) -> list[Groups]:
    """The table's groups, and the days of each date whose trend is an input."""
    dates = [each.name for each in examples.features if each.format.date_part == "trend"]
    by_day = [group_numbers(table[name]) for name in dates]
    groupings = [Groups(numbers) for numbers in by_day if numbers.max() + 1 >= FEWEST_DAYS]
    return [*groupings, Groups(group_numbers(table[table.group]))] if table.group else groupings
