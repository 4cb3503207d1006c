"""A row of text, and what the rows below it say about its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fuzzyweb.engine.tables.cells.dates import is_date
from fuzzyweb.engine.tables.cells.numerals import MISSING_AMONG_NUMBERS, is_number

SAMPLE_ROWS = 200
EVIDENCE_ROWS = 40
EVIDENCE_COLUMNS = 60
LINE_END = re.compile(rb"\r\n?|\n")
COMMENT = re.compile(r"#(?!\w)")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        return list(filter(str.strip, self.cells))

    @property
    def is_comment(self) -> bool:
        """Whether it starts with a # that is no part of a word."""
        return bool(self.cells and COMMENT.match(self.cells[0]))


class Stack(NamedTuple):
    """A cell, and the filled cells under it."""

    cell: str
    under: list[str]


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells in a row."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def is_value(text: str) -> bool:
    """Whether a text is a number or a date, and so unlikely to be a name."""
    return is_number(text) or is_date(text)


def mostly_values(texts: Sequence[str]) -> bool:
    """Whether over half of the texts are numbers or dates."""
    return 2 * sum(map(is_value, texts)) > len(texts)


def stacks(rows: list[Row]) -> list[Stack]:
    """The columns under the first of these rows. If it lacks a first name, so do they."""
    if not rows:
        return []
    below = rows[1 : EVIDENCE_ROWS + 1]
    found = []
    for index, cell in enumerate(
        rows[0].cells[:EVIDENCE_COLUMNS], lacks_first_name(rows[0], below)
    ):
        under = (row.cells[index].strip() for row in below if index < len(row.cells))
        found.append(Stack(cell.strip(), [t for t in under if t not in MISSING_AMONG_NUMBERS]))
    return found


def lacks_first_name(header: Row, body: list[Row]) -> bool:
    """Whether a header is one name short since, as R does, it names no first column."""
    rows = [row for row in body if len(row.cells) == len(header.cells) + 1]
    if 2 * len(rows) <= len(body) or not any(row.cells[-1].strip() for row in rows):
        return False
    firsts = [row.cells[0] for row in rows]
    if any(is_number(cell) and "." in cell for cell in firsts):
        return False
    if len(set(firsts)) < len(rows):
        # Names that repeat are classes, if they are the only words beside measurements.
        others = [cell.strip() for row in rows[:EVIDENCE_ROWS] for cell in row.cells[1:]]
        are_measured = all(is_number(cell) or cell in MISSING_AMONG_NUMBERS for cell in others)
        return are_measured and "." in "".join(others) and not any(map(is_number, firsts))
    # 1,500 with no quotes, in every row, is one field too many as well.
    is_cut = all(re.fullmatch(r"\d{1,3},\d{3}", ",".join(row.cells[:2])) for row in rows)
    return firsts[:2] in (["0", "1"], ["1", "2"]) or not is_cut
