"""Find the rows that are equal, within a table and between tables."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from fuzzyweb.engine.arrays import Bools, Ints
from fuzzyweb.engine.tables.table import Column

FEW_VALUES = 20
PROBE_ROWS = 1000
BLOCK_ROWS = 1 << 14  # So many stay in the cache.


def row_digests(columns: Sequence[Column]) -> Ints:
    """A hash of 64 bits for each row, which is the same in any table that holds that row."""
    digests = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        values = column.values
        missing = column.missing
        if column.kind != "number":
            checksums = [zlib.crc32(label.encode(errors="replace")) for label in column.labels]
            values = np.array([*checksums, 0])[values]
        for start in range(0, len(values), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            _mix(digests[rows], values[rows], missing[rows])
    return digests


def _mix(digests: Ints, values: np.ndarray, missing: Bools) -> None:
    """Mix a cell into each digest, as SplitMix64 does."""
    cells = values + 0.0  # which gives -0.0 the bits of 0.0
    cells[missing] = np.nan
    digests ^= cells.view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        digests ^= digests >> shift
        digests *= factor


def few_values(column: Column) -> int | None:
    """How many values a column has, with a blank as one of them, or None if they are many."""
    for values in (column.values[:PROBE_ROWS], column.values):
        if (count := len(np.unique(values))) > FEW_VALUES:
            return None
    return count


def rows_must_repeat(value_counts: Iterable[int | None], n_rows: int) -> bool:
    """As in a table of yes-or-no answers, where equal rows are cases in their own right.

    Args:
        value_counts: What `few_values` gives for each input.
        n_rows: How many rows the table has.
    """
    combinations = 1
    for count in value_counts:
        if count is None or (combinations := combinations * count) >= n_rows:
            return False
    return True
