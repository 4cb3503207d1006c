"""Columns of many cells, held by Arrow, so that their numbers never become Python strings.

Nothing is decided here. Whatever is not plainly a number keeps its spellings, as in a small file.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables.cells.numerals import MISSING_AMONG_NUMBERS, is_number
from fuzzyweb.engine.tables.limits import most_rows, require_shape
from fuzzyweb.engine.tables.raw_table import Cells, Numbers
from fuzzyweb.engine.tables.readers import arrow
from fuzzyweb.engine.tables.readers.layout.rows import LINE_END
from fuzzyweb.engine.tables.table import Change

PIECE_BYTES = 1 << 22
COLUMN_BYTES = 1 << 14  # in a piece at least, since each column of each piece has a cost
MOST_THREADS = 4
FEW_NUMBERS = 100  # So few may be codes or classes, whose spelling matters.
PROBE = 20
# A number with a mark that cannot set off thousands, unlike that of 1.250.
TELLING_MARK = r"^[-+]?(0\d*|\d{4,})?[.,]|[.,](\d{0,2}|\d{4,})([eE]|$)"
MARKS = arrow.strings(sorted(MISSING_AMONG_NUMBERS))


def read(text: memoryview, separator: str, width: int, n_rows: int) -> list[Cells] | None:
    """The columns of a text, or None unless it has these many rows, all of this width.

    Each piece lets go of its numbers' texts at once. If one is needed, the text is split again.
    """
    pieces = list(_pieces(text, max(PIECE_BYTES, width * COLUMN_BYTES)))
    split = partial(_split_piece, separator, width)

    def converted(piece: memoryview) -> list[Numbers | pa.ChunkedArray]:
        return [_numbers(texts) or texts for texts in split(piece).columns]

    @cache
    def all_texts() -> pa.Table:
        return pa.concat_tables(map(split, pieces))

    def texts_of(index: int) -> pa.ChunkedArray:
        return all_texts().column(index)

    room = min(n_rows, most_rows(width))  # A table with more rows is refused.
    columns = [_Column(room, partial(texts_of, index)) for index in range(width)]
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:
        try:
            for parts in pool.map(converted, pieces):
                for column, part in zip(columns, parts, strict=True):
                    column.add(part)
                require_shape(columns[0].n_rows, width)
        except pa.ArrowInvalid:
            return None
        finally:
            pool.shutdown(cancel_futures=True)
    return [column.cells() for column in columns] if columns[0].n_rows == n_rows else None


class _Column:
    """Joins the pieces of a column into the cells that it would give as a whole."""

    def __init__(self, room: int, texts: Callable[[], pa.ChunkedArray]) -> None:
        self.n_rows = 0
        self._values = np.empty(room)
        self._texts = texts
        self._numbers: list[Numbers] = []
        self._chunks: list[pa.Array] = []

    def add(self, part: Numbers | pa.ChunkedArray) -> None:
        if not isinstance(part, Numbers):
            self._chunks += part.chunks
            self.n_rows += len(part)
            return
        own = self._values[self.n_rows : self.n_rows + len(part.values)]
        own[:] = part.values[: len(own)]
        self._numbers.append(replace(part, values=own))
        self.n_rows += len(part.values)

    def cells(self) -> Cells:
        parts = self._numbers
        if not parts:
            return _cells(pa.chunked_array(self._chunks))
        if self._chunks or {".", ","} <= {part.decimal for part in parts}:
            return _cells(self._texts())
        least = min(parts, key=lambda part: np.fmin.reduce(part.values))
        greatest = max(parts, key=lambda part: np.fmax.reduce(part.values))
        marked = max(parts, key=lambda part: (bool(part.shown_mark), bool(part.decimal)))
        changes: Counter[str] = Counter()
        for part in parts:
            changes.update({change.spelling: change.cells for change in part.changes})
        return replace(
            marked,
            values=self._values,
            texts=self._texts,
            examples=(least.examples[0], greatest.examples[1], marked.examples[2]),
            changes=tuple(Change(*each) for each in sorted(changes.items())),
        )


def _pieces(text: memoryview, most_bytes: int) -> Iterator[memoryview]:
    """Whole lines, in pieces of about one size."""
    least_bytes = len(text) // (1 + len(text) // most_bytes)
    while text:
        line_end = LINE_END.search(text, least_bytes)
        size = line_end.end() if line_end else len(text)
        yield text[:size]
        text = text[size:]


def _split_piece(separator: str, width: int, piece: memoryview) -> pa.Table:
    # Arrow's threads need the interpreter to let go of its own bytes, even at exit.
    copy = pa.allocate_buffer(len(piece))
    np.frombuffer(copy, np.uint8)[:] = piece
    names = [str(index) for index in range(width)]
    return csv.read_csv(
        pa.BufferReader(copy),
        csv.ReadOptions(use_threads=False, block_size=len(piece) + 1, column_names=names),
        csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def gather(batches: Iterable[Iterable[Sequence[str]]]) -> list[Cells]:
    """The columns of several batches of rows, each of which is given as its own columns."""
    chunks = [list(map(arrow.strings, batch)) for batch in batches]
    return [_cells(pa.chunked_array(own)) for own in zip(*chunks, strict=True)]


def _cells(texts: pa.ChunkedArray) -> Cells:
    """Numbers if the column has many and nothing else, or else its spellings."""
    numbers = _numbers(texts)
    return replace(numbers, texts=lambda: texts) if numbers else arrow.spellings(texts)


def _numbers(written: pa.ChunkedArray) -> Numbers | None:
    """None unless each cell is a usual mark of a missing one, or a number such as -1.5 or 2,75."""
    first = {text.strip() for text in written[:PROBE].to_pylist()} - MISSING_AMONG_NUMBERS
    if first and not is_number(min(first)):
        return None
    texts = _trimmed(written)
    changes = []
    if (is_absent := pc.is_in(texts, MARKS)).true_count:
        marks = pc.value_counts(texts.filter(is_absent)).to_pylist()
        changes = sorted(Change(mark["values"], mark["counts"]) for mark in marks if mark["values"])
        is_present = pc.invert(is_absent).buffers()[1]
        texts = pa.Array.from_buffers(texts.type, len(texts), [is_present, *texts.buffers()[1:]])
    sample = texts.take(arrow.numbers(np.arange(0, len(texts), 1 + len(texts) // 2000)))
    if len(sample.unique()) <= FEW_NUMBERS:
        return None
    marked = _find("[.,]", texts, first)
    decimal = "," if "," in marked else "." if marked else None
    values = _values(texts, decimal)
    if values is None:
        return None
    if not marked and _find(r"^0\d", texts, first):
        return None
    shown_mark = decimal if marked and _find(TELLING_MARK, texts, first) else None
    extremes = (np.fmin.reduce(values), np.fmax.reduce(values))
    ends = [texts[int((values == extreme).argmax())].as_py() for extreme in extremes]
    return Numbers(values, None, decimal, shown_mark, (*ends, marked), tuple(changes))


def _trimmed(written: pa.ChunkedArray) -> pa.Array:
    """One array without padding, which is copied only if need be."""
    texts = written.chunk(0) if written.num_chunks == 1 else written.combine_chunks()
    is_bare = np.frombuffer(texts.buffers()[2] or b"", np.uint8).min(initial=255) > ord(" ")
    return texts if is_bare and not texts.offset else pc.ascii_trim_whitespace(texts)


def _values(texts: pa.Array, decimal: str | None) -> Floats | None:
    if decimal == ",":
        *positions, letters = texts.buffers()
        swapped = pa.py_buffer(letters.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        texts = pa.Array.from_buffers(texts.type, len(texts), [*positions, swapped])
    try:
        values = arrow.floats(pa.chunked_array([texts.cast(pa.float64())]))
    except pa.ArrowInvalid:
        return None
    # Arrow takes "inf" for a number.
    return values if np.isfinite(values).sum() + texts.null_count == len(values) else None


def _find(pattern: str, texts: pa.Array, likely: Iterable[str]) -> str:
    """One of the texts that matches, or nothing. Some `likely` ones are tried first."""
    if found := next(filter(re.compile(pattern).search, likely), ""):
        return found
    return "".join(texts.filter(pc.match_substring_regex(texts, pattern))[:1].to_pylist())
