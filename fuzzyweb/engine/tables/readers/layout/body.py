"""Where a table starts and ends, and which rows between are its data."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.limits import require_shape
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.readers.layout.header import (
    Header,
    column_names,
    find_header,
    without_titles,
)
from fuzzyweb.engine.tables.readers.layout.rows import (
    EVIDENCE_ROWS,
    SAMPLE_ROWS,
    Row,
    lacks_first_name,
    mostly_values,
)

SAMPLE_CELLS = 50_000
REMARK = re.compile(r"[*†©#(]|```|.*(?::\s|\.$)|(?:sources?|notes?|generated|exported)\b", re.I)


@dataclass
class Layout:
    """What the first rows show, and a note on each line that is then skipped."""

    names: list[str]
    header: int  # its line, or 0
    start: int  # the first line after the header
    options: Options
    notes: list[str] = field(default_factory=list)
    starts_with_value: bool = False  # so that words at the start of a line are no data

    def body(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows of data. One of another width is refused, unless only blanks make it longer."""
        width = len(self.names)
        footnotes: list[Row] = []
        last = self.start
        skipped = set(self.options.skip)
        for row in rows:
            if row.line < self.start or row.line in skipped or self._is_skipped(row):
                continue
            if self._is_footnote(row, is_apart=row.line > last + 1):
                footnotes.append(row)
                continue
            if footnotes:
                yield from map(self._fitted, footnotes)
                footnotes.clear()
            last = row.line
            yield row if len(row.cells) == width else self._fitted(row)
        self.notes += [_note(row, "a note below the table") for row in footnotes]

    def _is_skipped(self, row: Row) -> bool:
        if not row.cells:
            return True
        if len(row.cells) != len(self.names) and self._is_comment(row):
            self.notes.append(_note(row, "a comment"))
            return True
        if self.options.verbatim and len(row.cells) == len(self.names):
            return False  # a case with every cell missing
        return len(self.names) > 1 and not row.cells[0].strip() and not row.filled

    def _is_comment(self, row: Row) -> bool:
        return row.is_comment or (self.starts_with_value and row.cells[0].startswith("#"))

    def _is_footnote(self, row: Row, is_apart: bool) -> bool:
        """Whether a row is a lone remark, and not a row with gaps or one that was cut short."""
        if len(self.names) == 1 or (len(row.cells) > 1 and row.cells[1]) or len(row.filled) > 1:
            return False
        if (
            self.options.verbatim
            and len(row.cells) == len(self.names)
            and not self.starts_with_value
        ):
            return False  # it may be a case with only a name
        text = row.cells[0].strip()
        if len(text.split()) > 2 and (is_apart or self.starts_with_value):
            return True
        return bool(REMARK.match(text)) and (is_apart or len(row.cells) == 1 or ": " in text)

    def _fitted(self, row: Row) -> Row:
        width = len(self.names)
        if len(row.cells) < width or "".join(row.cells[width:]).strip():
            raise _ragged(row, width)
        return Row(row.line, row.cells[:width])


def _ragged(row: Row, width: int) -> InputError:
    n_cells = len(row.cells)
    cause = "is missing" if n_cells < width else "stands inside a value that has no quotes"
    return InputError(
        f"Line {row.line} has {n_cells} field{'s' * (n_cells != 1)} where the table has {width} "
        f"columns. Perhaps a separator {cause}. Correct the line, or skip it."
    )


def sample_of(rows: Iterable[Row], options: Options) -> list[Row]:
    """The first rows, less those that the user skips."""
    skipped = set(options.skip)
    sample = []
    n_cells = 0
    for row in islice((row for row in rows if row.line not in skipped), SAMPLE_ROWS):
        sample.append(row)
        n_cells += len(row.cells)
        if n_cells > SAMPLE_CELLS and row.line > (options.header or 0) + EVIDENCE_ROWS:
            break
    return sample


def find_layout(sample: list[Row], options: Options) -> Layout:
    """The layout that the first rows imply, or the one with its header on a given line."""
    rows = [row for row in sample if row.filled]
    if not rows:
        raise InputError("The file is empty.")
    require_shape(0, max(len(row.filled) for row in rows))
    header = find_header(rows) if options.header is None else _given(rows, options.header)
    if not header.body:
        raise InputError("The file has a header but no rows of data.")
    names = column_names(header)
    start = header.body[0].line
    above = [row for row in rows if row.line < start]
    # A line with no filled cell may be a case too: in a single column, or in a file for prediction.
    if header.rows and (len(names) == 1 or options.verbatim):
        start = above[-1].line + 1
    line = header.rows[0].line if header.rows else 0
    starts_with_value = mostly_values([row.cells[0].strip() for row in header.body])
    return Layout(names, line, start, options, list(_notes_on(header, above)), starts_with_value)


def _given(rows: list[Row], line: int) -> Header:
    if not line:
        return Header([], without_titles(rows))
    if not (header := [row for row in rows if row.line == line]):
        raise InputError(f"Line {line} cannot be the header: it is empty or too far down.")
    return Header(header, [row for row in rows if row.line > line])


def _notes_on(header: Header, above: list[Row]) -> Iterator[str]:
    lines = [row.line for row in header.rows]
    for row in above:
        if row.line not in lines:
            is_title = not lines or row.line < lines[0]
            yield _note(row, "a title above the table" if is_title else "part of the header")
    if len(lines) > 1:
        yield f"Lines {lines[0]} to {lines[-1]} were joined as the header."
    if lines and lacks_first_name(header.rows[-1], header.body):
        yield "The header is one name short, so the first column was taken to have none."


def _note(row: Row, what: str) -> str:
    return f"Line {row.line} (“{shorten(' '.join(row.filled))}”) was skipped as {what}."
