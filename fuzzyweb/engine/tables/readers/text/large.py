"""Columns of many cells, held by Arrow, so that their numbers never become Python strings.

Nothing is decided here. Whatever is not plainly a number keeps its spellings, as in a small file.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables.cells.numerals import MISSING_AMONG_NUMBERS, is_number
from fuzzyweb.engine.tables.raw_table import Cells, Numbers
from fuzzyweb.engine.tables.readers import arrow
from fuzzyweb.engine.tables.readers.layout.rows import LINE_END
from fuzzyweb.engine.tables.table import Change

PIECE_BYTES = 1 << 21
MOST_THREADS = 4
FEW_NUMBERS = 100  # So few may be codes or classes, whose spelling matters.
PROBE = 20
# A number with a mark that cannot set off thousands, unlike that of 1.250.
TELLING_MARK = r"^[-+]?(0\d*|\d{4,})?[.,]|[.,](\d{0,2}|\d{4,})([eE]|$)"
MARKS = arrow.strings(sorted(MISSING_AMONG_NUMBERS))
NULL = pa.nulls(1, pa.string())[0]


def split(text: memoryview, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """The columns of a text, or None if a line has another number of fields."""
    try:
        with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:
            tables = pool.map(partial(_split_piece, separator, width), _pieces(text))
            return pa.concat_tables(tables).columns
    except pa.ArrowInvalid:
        return None


def _pieces(text: memoryview) -> Iterator[memoryview]:
    while text:
        line_end = LINE_END.search(text, PIECE_BYTES)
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


def gather(batches: Iterable[Iterable[Sequence[str]]]) -> list[pa.ChunkedArray]:
    """The columns of several batches of rows, each of which is given as its own columns."""
    chunks = [list(map(arrow.strings, batch)) for batch in batches]
    return list(map(pa.chunked_array, zip(*chunks, strict=True)))


def cells(columns: list[pa.ChunkedArray]) -> list[Cells]:
    """Each column as numbers if it has many and nothing else, or else as its spellings."""
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:
        return list(pool.map(lambda texts: _numbers(texts) or arrow.spellings(texts), columns))


def _numbers(written: pa.ChunkedArray) -> Numbers | None:
    """None unless each cell is a usual mark of a missing one, or a number such as -1.5 or 2,75."""
    first = {text.strip() for text in written[:PROBE].to_pylist()} - MISSING_AMONG_NUMBERS
    if first and not is_number(min(first)):
        return None
    texts = pc.ascii_trim_whitespace(written.combine_chunks())
    changes = []
    if (is_absent := pc.is_in(texts, MARKS)).true_count:
        marks = pc.value_counts(texts.filter(is_absent)).to_pylist()
        changes = sorted(Change(mark["values"], mark["counts"]) for mark in marks if mark["values"])
        texts = pc.if_else(is_absent, NULL, texts)
    marked = _find("[.,]", texts, first)
    decimal = "," if "," in marked else "." if marked else None
    values = _values(texts, decimal)
    if values is None or len(np.unique(values[:: 1 + len(values) // 2000])) <= FEW_NUMBERS:
        return None
    if not marked and _find(r"^0\d", texts, first):
        return None
    shown_mark = decimal if marked and _find(TELLING_MARK, texts, first) else None
    extremes = (np.fmin.reduce(values), np.fmax.reduce(values))
    ends = [texts[int((values == extreme).argmax())].as_py() for extreme in extremes]
    return Numbers(values, written, decimal, shown_mark, (*ends, marked), tuple(changes))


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
