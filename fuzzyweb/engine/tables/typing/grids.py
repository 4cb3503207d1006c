"""Recognise a table with one row for each combination of values, such as a frequency table."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from fuzzyweb.engine.tables.equal_rows import row_digests
from fuzzyweb.engine.tables.table import Column, Table

LEAST_FILLED = 0.5  # of the combinations, since a tally often leaves out its empty ones
MOST_COLUMNS = 25  # No table is long enough to hold the combinations of more.
PROBE = 1000


class Suggestion(NamedTuple):
    column: str
    role: Literal["weight", "exposure"]


def is_grid(columns: Sequence[Column]) -> bool:
    """Whether the rows go through the combinations of these columns' values, and repeat none."""
    if len(columns) < 2:
        return False
    n_rows = len(columns[0].values)
    # The first few rows settle it for nearly every table.
    for rows in (slice(PROBE), slice(None)):
        n_combinations = 1
        for column in columns:
            n_values = len(np.unique(column.values[rows]))
            n_combinations *= n_values
            if 2 * n_values > n_rows or n_combinations > n_rows / LEAST_FILLED:
                return False
    return len(np.unique(row_digests(columns))) == n_rows


def suggested_role(table: Table) -> Suggestion | None:
    """A column of whole numbers beside a grid of the others, which so seems to count cases.

    If the target is a count too, and no part of the grid, the column is its exposure.
    """
    if table.target is None or table.weight or table.exposure:
        return None
    target = table[table.target]
    used = [*table.inputs, target]
    if len(used) > MOST_COLUMNS:
        return None
    for column in filter(_could_count, reversed(used)):
        if is_grid([other for other in used if other is not column]):
            return Suggestion(column.name, "weight")
    for column in filter(_could_count, reversed(table.inputs)):
        if is_grid([other for other in table.inputs if other is not column]):
            return Suggestion(column.name, "exposure" if _could_count(target) else "weight")
    return None


def _could_count(column: Column) -> bool:
    """Whether it holds whole numbers from 0 up, though as the target they may be classes now."""
    if "number" not in (column.kind, column.guessed) or column.fault:
        return False
    values = column.numbers()
    return bool(values.min() >= 0 and values.max() > 2 and (values == values.round()).all())
