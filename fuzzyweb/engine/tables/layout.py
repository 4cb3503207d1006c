"""Find the table among the rows of a text file or a sheet: its header, its body and its end."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.grid import Row
from fuzzyweb.engine.tables.limits import require_shape
from fuzzyweb.engine.tables.numerals import MISSING_AMONG_NUMBERS, evident_decimal, is_number
from fuzzyweb.engine.tables.roles import is_date
from fuzzyweb.engine.tables.spellings import shorten

SAMPLE_ROWS = 200
EVIDENCE_ROWS = 40
EVIDENCE_COLUMNS = 60
UNIT = re.compile(
    r"[(\[].*[)\]]|\S{0,4}[%°/$€£²³µ]\S{0,4}|[kmcdnµ]?[gmlsWVAJN]|[hK-]|units?|years?"
)


@dataclass
class Layout:
    names: list[str]
    header: int  # its line, or 0
    start: int  # the first line after the header
    decimal: str | None = None
    notes: list[str] = field(default_factory=list)

    def body(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows of data. One of another width is refused, unless only blanks make it longer."""
        width = len(self.names)
        footnotes: list[Row] = []
        for row in rows:
            if row.line < self.start or self._is_skipped(row):
                continue
            if self.is_footnote(row):
                footnotes.append(row)
                continue
            if footnotes:
                yield from map(self._fitted, footnotes)
                footnotes.clear()
            yield row if len(row.cells) == width else self._fitted(row)
        self.notes += [_note(row, "a note below the table") for row in footnotes]

    def _is_skipped(self, row: Row) -> bool:
        if not row.cells:
            return True
        if len(row.cells) != len(self.names) and row.cells[0].startswith("#"):
            self.notes.append(_note(row, "a comment"))
            return True
        return len(self.names) > 1 and not row.cells[0].strip() and not row.filled

    def is_footnote(self, row: Row) -> bool:
        """Whether a row is a lone phrase. In a narrow table that may well be a row with gaps."""
        if len(row.cells) > 1 and (row.cells[1] or len(self.names) < 4):
            return False
        return len(self.names) > 1 and len(row.filled) == 1 and len(row.cells[0].split()) > 2

    def _fitted(self, row: Row) -> Row:
        width = len(self.names)
        if len(row.cells) < width or "".join(row.cells[width:]).strip():
            raise ragged(row, width)
        return Row(row.line, row.cells[:width])


def ragged(row: Row, width: int) -> InputError:
    n_cells = len(row.cells)
    cause = "is missing" if n_cells < width else "stands inside a value that has no quotes"
    return InputError(
        f"Line {row.line} has {n_cells} field{'s' * (n_cells != 1)} where the table has {width} "
        f"columns. Perhaps a separator {cause}."
    )


def find_layout(sample: list[Row], header_line: int | None) -> Layout:
    """The layout that the first rows imply, or the one with its header on a given line."""
    rows = [row for row in sample if row.filled]
    if not rows:
        raise InputError("The file is empty.")
    require_shape(0, max(len(row.filled) for row in rows))
    if header_line is None:
        header, body = _split(rows)
    else:
        header = next((row for row in rows if row.line == header_line), None)
        if header_line and not header:
            raise InputError(
                f"Line {header_line} cannot be the header: it is empty or too far down."
            )
        body = [row for row in rows if row.line > header_line] if header else _without_titles(rows)
    if not body:
        raise InputError("The file has a header but no rows of data.")
    names = _names(header, body) if header else [""] * usual_width(body)
    top = (header or body[0]).line
    notes = [
        _note(row, "a title above the table" if row.line < top else "the columns' units")
        for row in rows
        if row.line < body[0].line and row is not header
    ]
    # In a table of one column, a line with nothing between its quotes is a missing cell.
    start = header.line + 1 if header and len(names) == 1 else body[0].line
    decimal = evident_decimal(
        {cell.strip() for row in body for cell in row.cells[:EVIDENCE_COLUMNS]}
    )
    return Layout(names, header.line if header else 0, start, decimal, notes)


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _split(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows of data."""
    first, *rest = table = _without_titles(rows)
    if len(rest) > 1 and _heads_numbers(rest[0], rest[1:]):
        if all(UNIT.fullmatch(cell.strip()) for cell in rest[0].filled):
            return first, rest[1:]
        if len(set(first.filled)) < len(set(rest[0].filled)):
            return rest[0], rest[1:]  # the row above names groups of columns
    if _is_header(first, rest):
        return first, rest
    above = rows[-len(table) - 1] if len(table) < len(rows) else None
    if above and above.line == first.line - 1 and len(above.filled) > 1:
        return above, table  # a header with too few names, which must not pass for a title
    return None, table


def _without_titles(rows: list[Row]) -> list[Row]:
    """The rows from the first that belongs to the table."""
    width = usual_width(rows)
    filled = sorted(len(row.filled) for row in rows)[len(rows) // 2]
    start = None
    for index, row in enumerate(rows[:EVIDENCE_ROWS]):
        below = rows[index + 1 :]
        n_numbers = sum(is_number(cell.strip()) for cell in row.cells[:EVIDENCE_COLUMNS])
        is_wide = len(row.cells) >= width - 1 and 2 * len(row.filled) > filled
        is_wide |= len(row.cells) == width and not row.cells[0].strip() and bool(row.cells[-1])
        is_comment = row.cells[0].startswith("# ") and len(row.cells) != width
        after_gap = index > 0 and row.line > rows[index - 1].line + 1
        if (
            is_wide
            and not is_comment
            and (start is None or (after_gap and _heads_numbers(row, below)))
        ):
            start = index
        elif start is None and n_numbers == len(row.filled):
            return rows[index:]
        if start is not None and (n_numbers > 1 or n_numbers == len(row.filled)):
            break
    return rows[start or 0 :]


def _columns(row: Row, below: list[Row]) -> Iterator[tuple[str, list[str]]]:
    """Each cell of a row with the filled cells under it, aligned on the right as R's headers are."""
    below = below[:EVIDENCE_ROWS]
    shift = int(bool(below) and _lacks_first_name(row, below))
    for index, cell in enumerate(row.cells[:EVIDENCE_COLUMNS], shift):
        under = (other.cells[index].strip() for other in below if index < len(other.cells))
        yield cell.strip(), [text for text in under if text not in MISSING_AMONG_NUMBERS]


def _is_value(text: str) -> bool:
    return is_number(text) or is_date(text)


def _mostly_values(texts: list[str]) -> bool:
    return 2 * sum(map(_is_value, texts)) > len(texts)


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether a row has words, and no numbers, above the columns of numbers."""
    heads = [cell for cell, under in _columns(row, below) if _mostly_values(under)]
    return not any(map(_is_value, heads)) and any(c not in MISSING_AMONG_NUMBERS for c in heads)


def _is_header(row: Row, below: list[Row]) -> bool:
    """Each column votes on whether its first cell is unlike the rest."""
    columns = list(_columns(row, below))
    numbers = [cell for cell, _ in columns if _is_value(cell)]
    if not below:
        return not numbers
    if _count_columns(numbers, columns):
        return True
    votes = 0
    for cell, under in columns:
        if cell in MISSING_AMONG_NUMBERS:
            continue
        if _mostly_values(under):
            votes += -1 if _is_value(cell) else 2
        elif cell in under:
            votes -= 2
        elif 2 * len(set(under)) <= len(under):
            votes += 1
    return votes > 0 or (votes == 0 and not numbers)


def _count_columns(numbers: list[str], columns: list[tuple[str, list[str]]]) -> bool:
    """Whether numbers in a first row name the columns, as years or pandas' 0, 1, 2 do."""
    if len(numbers) < 2 or not all(text.isdecimal() and len(text) < 5 for text in numbers):
        return False
    values = [int(text) for text in numbers]
    steps = {after - before for before, after in pairwise(values)}
    if len(steps) > 1 or min(steps) < 1:
        return False
    under = [text for cell, texts in columns if cell in numbers for text in texts]
    if values[0] >= 1900 and values[-1] <= 2100:
        return not any(len(text) == 4 and "1900" <= text <= "2100" for text in under[:3])
    is_unlike = len(values) > 4 or not all(map(str.isdecimal, under))
    return values[0] == 0 and steps == {1} and len(values) >= max(3, len(columns) - 1) and is_unlike


def _lacks_first_name(header: Row, body: list[Row]) -> bool:
    """R writes no name above its row names, which are all different."""
    rows = [row for row in body if len(row.cells) == len(header.cells) + 1]
    if 2 * len(rows) <= len(body) or not any(row.cells[-1].strip() for row in rows):
        return False
    return len({row.cells[0] for row in rows}) == len(rows)


def _names(header: Row, body: list[Row]) -> list[str]:
    names = [" ".join(cell.split()) if "\n" in cell else cell.strip() for cell in header.cells]
    if _lacks_first_name(header, body):
        return ["", *names]
    width = usual_width(body)
    return names if any(names[width:]) else names[:width]


def _note(row: Row, what: str) -> str:
    return f"Line {row.line} (“{shorten(' '.join(row.filled))}”) was skipped as {what}."
