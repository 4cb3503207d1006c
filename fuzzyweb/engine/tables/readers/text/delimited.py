"""Text with commas, semicolons, tabs, bars or spaces between its fields."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from fuzzyweb.engine.arrays import Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.numerals import is_number
from fuzzyweb.engine.tables.cells.spellings import Spellings
from fuzzyweb.engine.tables.limits import require_shape
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import Cells, RawTable
from fuzzyweb.engine.tables.readers.layout.body import Layout, find_layout, sample_of
from fuzzyweb.engine.tables.readers.layout.rows import LINE_END, SAMPLE_ROWS, Row, usual_width
from fuzzyweb.engine.tables.table import Origin

# A tie goes to the earlier one, since commas and spaces also stand inside values.
SEPARATORS = "\t;|, "
EXCEL_HINT = re.compile(rb'"?sep=([ -~\t])"?[\r\n]')
WRAPPED_LINE = re.compile(rb'"[^,;\r\n]*+[,;](?! )[^\r\n]*"[\r\n]')
ALIGNED_NUMBERS = re.compile(rb"[0-9.]  +-?[0-9]")
LONGEST_LINE = 1 << 19
LARGE_CELLS = 100_000  # With fewer, importing Arrow takes longer than it saves.
FEWEST_ROWS = 500  # in a batch, since Arrow has a cost for each of its columns


def read_delimited(text: bytes, options: Options) -> RawTable:
    """The cells of a text in UTF-8, whose separator and header are found unless they are given."""
    hint = EXCEL_HINT.match(text)
    separator = options.separator or (hint[1].decode() if hint else _find_separator(text))
    sample = sample_of(islice(split_rows(text, separator), bool(hint), None), options)
    if WRAPPED_LINE.match(text) and all(len(row.cells) <= 1 for row in sample):
        # A spreadsheet that opened each line as one cell saves it so, in quotes.
        inner = ("".join(row.cells) for row in split_rows(text, "\x1f"))
        return read_delimited("\n".join(inner).encode(), options)
    layout = find_layout(sample, options)
    cells, lines = read_body(text, separator, layout)
    origin = Origin("text", separator=separator, header=layout.header, notes=layout.notes)
    return RawTable(layout.names, cells, lines, origin)


def read_body(text: bytes, separator: str, layout: Layout) -> tuple[list[Cells], Ints]:
    """The columns of cells, and the line of each row."""
    width = len(layout.names)
    start = line_offset(text, layout.start)
    end = len(text)
    while end > start and text[end - 1] in b"\r\n":
        end -= 1
    n_lines = 1 + (text.count(b"\n", start, end) or text.count(b"\r", start, end))
    has_padded_quotes = separator != " " and b'"' in text and f'{separator} "'.encode() in text
    last_line = text[text.rfind(b"\n", start, end) + 1 : end][:LONGEST_LINE]
    may_be_irregular = (
        width == 1
        or has_padded_quotes
        or (separator == " " and (b"  " in text or b"\t" in text))
        or last_line.endswith(separator.encode() * (width - 1))  # perhaps a footnote
        or last_line.count(b'"') % 2
        or max(layout.options.skip, default=0) >= layout.start
    )
    if n_lines * width > LARGE_CELLS and not may_be_irregular:
        from fuzzyweb.engine.tables.readers.text import large

        if cells := large.read(memoryview(text)[start:end], separator, width, n_lines):
            return cells, np.arange(layout.start, layout.start + n_lines)
    keeps_padding = layout.options.verbatim and separator != " " and not has_padded_quotes
    return columns_of(layout.body(split_rows(text, separator, keeps_padding)), width)


def columns_of(rows: Iterator[Row], width: int) -> tuple[list[Cells], Ints]:
    """Rows of one width as columns, with the line of each row."""
    lines: list[int] = []

    def next_columns() -> list[tuple[str, ...]]:
        batch = list(islice(rows, max(LARGE_CELLS // width + 1, FEWEST_ROWS)))
        lines.extend(row.line for row in batch)
        require_shape(len(lines), width)
        return list(zip(*(row.cells for row in batch), strict=True))

    first = next_columns()
    if len(lines) * width <= LARGE_CELLS:
        return [Spellings.of(cells) for cells in first or [()] * width], np.array(lines, int)
    from fuzzyweb.engine.tables.readers.text import large

    columns = large.gather(chain([first], iter(next_columns, [])))
    return columns, np.array(lines)


def line_offset(text: bytes, line: int) -> int:
    """Where a line starts, counting lines from 1."""
    ends = islice(LINE_END.finditer(text), line - 1)
    return max((end.end() for end in ends), default=0)


def split_lines(text: bytes) -> Iterator[str]:
    """Each line with its end. One past the limit is refused before it is loaded."""
    stream = io.TextIOWrapper(io.BytesIO(text), "utf-8", errors="replace", newline="")
    for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE), ""), 1):
        if len(line) == LONGEST_LINE:
            require_shape(0, max(map(line.count, SEPARATORS[:-1])))
            raise InputError(f"Line {number} is over the limit of {LONGEST_LINE:,} characters.")
        yield line


def split_rows(text: bytes, separator: str, keeps_padding: bool = False) -> Iterator[Row]:
    """Each row with its line. Unless `keeps_padding`, a space after a separator is dropped."""
    lines = split_lines(text)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=not keeps_padding)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _require_closed_quotes(Row(line, cells), separator)
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise _unclosed(line) from None


def _require_closed_quotes(row: Row, separator: str) -> None:
    """A stray quote swallows the rows after it, which then show inside one cell."""
    lines = separator.join(row.cells).splitlines()
    widths = {line.count(separator) + 1 for line in lines}
    if (
        separator != " "
        and len(lines) > 1
        and len(widths) == 1
        and min(widths) >= max(2, len(row.cells))
    ):
        raise _unclosed(row.line)


def _unclosed(line: int) -> InputError:
    return InputError(f"Line {line} opens a quote that is not closed, or has too long a value.")


def _find_separator(text: bytes) -> str:
    """The separator that cuts most of the first lines into the same number of fields."""
    lines = [line for line in islice(split_lines(text[:LONGEST_LINE]), SAMPLE_ROWS) if line.strip()]
    if lines and "," not in lines[0] and all(is_number(line.strip()) for line in lines[1:]):
        if len(lines) > 1:
            return "\t"  # a single column, whose commas belong to its numbers
        return max(SEPARATORS, key=lines[0].count)
    sample = "".join(lines).encode()
    agreement = {separator: _agreement(sample, separator) for separator in SEPARATORS}
    best = max(agreement, key=agreement.__getitem__)
    is_aligned = len(ALIGNED_NUMBERS.findall(sample)) >= len(lines)  # with a tab here and there
    return " " if is_aligned and agreement[" "] == agreement[best] > 0 else best


def _agreement(sample: bytes, separator: str) -> float:
    if separator != " " and separator.encode() not in sample:
        return 0
    rows: list[Row] = []
    with suppress(InputError):
        rows.extend(split_rows(sample, separator))
    split = [row for row in rows if len(row.cells) > 1]
    if 2 * len(split) < len(rows) or not split:
        return 0
    width = usual_width(split)
    agreeing = [row for row in split if len(row.cells) == width]
    if separator == " " and not _is_spaced(agreeing, len(rows), sample):
        return 0
    return len(agreeing) / len(rows)


def _is_spaced(rows: list[Row], n_rows: int, sample: bytes) -> bool:
    """Whether spaces separate the fields, and are not just those of phrases or after commas."""
    last = rows[-1].cells
    if any(cell.endswith(tuple(",;|")) for cell in last):
        return False
    if any(cell.strip("0123456789,.-+") and set(cell) & set(",;|") for cell in last):
        return b'" ' in sample and b'",' not in sample
    return any(map(is_number, last)) or b'" "' in sample or (len(rows) == n_rows and len(last) > 2)
