"""Tell rows that were copied from separate cases that happen to be equal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.tables.equal_rows import row_digests
from fuzzyweb.engine.tables.table import Column, Table

LEAST_SHARE = 0.02  # of the rows. Fewer copies change no model.
FEWEST = 5
MOST_TRIED = 8
BEYOND_CHANCE = 3  # times as many equal pairs as chance gives, since columns are related


class Repeats(NamedTuple):
    """The rows that equal an earlier one, by their cause. Both are 0 if they are few."""

    copied: int = 0
    by_chance: int = 0


def repeats_in(table: Table) -> Repeats:
    """Count the rows that repeat an earlier one, and judge whether chance would make as many.

    Where rows are equal by chance, as two students' ratings of one course are, there are also rows
    that differ in just one column. Their number tells how many equal ones to expect.
    """
    named = (table.target, table.weight, table.exposure)
    columns = [*(table[name] for name in named if name), *table.inputs]
    sizes = _sizes(columns)
    n_repeats = table.n_rows - len(sizes)
    if n_repeats < max(FEWEST, LEAST_SHARE * table.n_rows):
        return Repeats()
    n_equal = _pairs(sizes)
    for column in columns[:MOST_TRIED]:
        agreeing = _pairs(_sizes([column]))
        differing = _pairs(np.array([table.n_rows])) - agreeing
        nearly_equal = _pairs(_sizes([other for other in columns if other is not column])) - n_equal
        if differing and n_equal <= BEYOND_CHANCE * nearly_equal * agreeing / differing:
            return Repeats(by_chance=n_repeats)
    return Repeats(copied=n_repeats)


def _sizes(columns: Sequence[Column]) -> np.ndarray:
    """How often each distinct row of these columns occurs."""
    return np.unique(row_digests(columns), return_counts=True)[1]


def _pairs(sizes: np.ndarray) -> float:
    return float((sizes * (sizes - 1.0)).sum() / 2)
