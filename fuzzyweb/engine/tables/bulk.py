"""Large regular CSV through Arrow, a block at a time, so that numbers never become strings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables import numerals
from fuzzyweb.engine.tables.grid import Cells, Numbers, unique_names
from fuzzyweb.engine.tables.limits import most_rows, require_shape
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.spellings import Spellings
from fuzzyweb.engine.tables.table import Change

BLOCK_BYTES = 1 << 20
BLOCK_BYTES_A_COLUMN = 1 << 13
FEW_SPELLINGS = 100
PROBE_ROWS = 1000


class IrregularError(Exception):
    """The text is not one full row a line."""


def read_columns(
    body: memoryview,
    n_rows: int,
    names: list[str],
    separator: str,
    decimal: str | None,
    options: Options,
) -> list[Cells]:
    """Columns of many distinct numbers as such, and all others as their spellings."""
    names = unique_names(names)
    numbers: dict[str, NumberColumn] = {}
    texts: dict[str, list[pa.Array]] = {name: [] for name in names}
    done = 0
    for block in _blocks(body, names, names, separator):
        require_shape(done + len(block), len(names))
        if done + len(block) > n_rows:
            raise IrregularError
        for name, cells in zip(names, block.columns, strict=True):
            if not done and not options.needs_text(name) and _worth_casting(cells):
                numbers[name] = NumberColumn(min(n_rows, most_rows(len(names))), decimal, options)
                del texts[name]
            if name in texts:
                texts[name].append(cells.dictionary_encode())
            elif name in numbers and not numbers[name].add(cells, done):
                del numbers[name]
        done += len(block)
    if done != n_rows:
        raise IrregularError
    if failed := [name for name in names if name not in numbers and name not in texts]:
        for block in _blocks(body, names, failed, separator):
            for name in failed:
                texts.setdefault(name, []).append(block[name].dictionary_encode())
    return [
        numbers[name].finish() if name in numbers else spellings(pa.chunked_array(texts.pop(name)))
        for name in names
    ]


def _blocks(
    body: memoryview, names: list[str], wanted: list[str], separator: str
) -> Iterator[pa.RecordBatch]:
    size = max(BLOCK_BYTES, BLOCK_BYTES_A_COLUMN * len(names))
    try:
        yield from csv.open_csv(
            pa.BufferReader(pa.py_buffer(body)),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=size),
            csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=wanted,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        raise IrregularError from error


def _worth_casting(cells: pa.Array) -> bool:
    probe = cells[:PROBE_ROWS].unique().to_pylist()
    if len(probe) <= FEW_SPELLINGS or any(map(numerals.ZERO_PADDED.fullmatch, probe)):
        return False
    return sum(map(numerals.is_number, map(str.strip, probe[:20]))) > 10


class NumberColumn:
    """Collects the blocks of a column for as long as they hold only numbers and missing cells."""

    def __init__(self, n_rows: int, decimal: str | None, options: Options) -> None:
        self.values = np.empty(n_rows)
        self.decimal = decimal
        self.extra_missing = options.missing
        self.absent: Counter[str] = Counter()
        self.is_plain = decimal != "," and not options.missing

    def add(self, cells: pa.Array, start: int) -> bool:
        if self.decimal is None and (pointed := pc.match_substring(cells, ".")).true_count:
            doubtful = pc.match_substring_regex(cells, f"^ *{numerals.POINTED.pattern} *$")
            if doubtful.true_count == pointed.true_count:
                return False
            self.decimal = "."
        values = _cast(cells) if self.is_plain else None
        if values is None or not np.isfinite(values).all():
            self.is_plain = False
            values = self._cast_with_care(cells)
        if values is None or np.isinf(values).any():
            return False
        self.values[start : start + len(values)] = values
        return True

    def _cast_with_care(self, cells: pa.Array) -> Floats | None:
        cells = pc.utf8_trim_whitespace(cells)
        absent = pc.is_in(cells, pa.array([*numerals.MISSING_AMONG_NUMBERS, *self.extra_missing]))
        if absent.true_count:
            self.absent.update(cells.filter(absent).to_pylist())
            cells = pc.if_else(absent, None, cells)
        if self.decimal != "," and (values := _cast(cells)) is not None:
            return values
        if self.decimal is None:
            return None
        if pc.match_substring_regex(cells, f"^{numerals.pattern(self.decimal)}$").false_count:
            return None
        cells = pc.replace_substring(cells, "," if self.decimal == "." else ".", "")
        return _cast(pc.replace_substring(cells, ",", "."))

    def finish(self) -> Numbers:
        changes = (Change(text, count) for text, count in self.absent.items() if text)
        return Numbers(self.values, tuple(changes))


def _cast(cells: pa.Array) -> Floats | None:
    try:
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def spellings(cells: pa.ChunkedArray) -> Spellings:
    """The spellings of dictionary-encoded text that has no nulls."""
    whole = cells.unify_dictionaries().combine_chunks()
    distinct = Spellings.of(whole.dictionary.to_pylist())
    return replace(distinct, positions=distinct.positions[np.from_dlpack(whole.indices)])
