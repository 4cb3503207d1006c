"""Recognise a table with one row for each combination of values, such as a frequency table."""

from collections.abc import Sequence

import numpy as np

from fuzzyweb.engine.tables.equal_rows import row_digests
from fuzzyweb.engine.tables.table import Column

LEAST_FILLED = 0.25  # of the combinations, since a tally often leaves out its empty ones
PROBE = 1000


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
