"""Tell a table's header from the titles above it and the data below.

One idea serves throughout: a cell of a header is unlike the cells under it.
"""

import re
from collections import Counter
from functools import reduce
from itertools import pairwise, zip_longest
from statistics import median
from typing import NamedTuple

from fuzzyweb.engine.tables.cells.numerals import MISSING_AMONG_NUMBERS, is_number, parse
from fuzzyweb.engine.tables.readers.layout.rows import (
    EVIDENCE_COLUMNS,
    EVIDENCE_ROWS,
    Row,
    Stack,
    is_value,
    lacks_first_name,
    mostly_values,
    stacks,
    usual_width,
)

MOST_HEADER_ROWS = 4
YEARS = range(1900, 2101)
UNIT = re.compile(
    r"[(\[].*[)\]]|\S{0,4}[%°/$€£²³µ]\S{0,4}|[kmcdnµ]?[gmlsWVAJN]|[hK]|[-=]+|units?|years?"
)


class Header(NamedTuple):
    rows: list[Row]  # those that name the columns, from the top; none if nothing does
    body: list[Row]


def find_header(rows: list[Row]) -> Header:
    """The header and the data among the first filled rows of a file."""
    table = without_titles(rows)
    above = rows[: len(rows) - len(table)]
    line, (first, *others) = table[0]
    if first == "#" and len(others) == usual_width(rows):  # a header that is written as a comment
        table = [Row(line, others), *table[1:]]
    count = _count_header_rows(table)
    if count:
        return Header(_naming_rows(above, table[:count]), table[count:])
    # A header with too few names must not pass for a title.
    if above and above[-1].line == table[0].line - 1 and len(above[-1].filled) > 1:
        return Header(above[-1:], table)
    return Header([], table)


def without_titles(rows: list[Row]) -> list[Row]:
    """The rows from the first that belongs to the table."""
    width = usual_width(rows)
    filled = median(len(row.filled) for row in rows)
    start = None
    for index, row in enumerate(rows[:EVIDENCE_ROWS]):
        n_numbers = sum(is_number(cell.strip()) for cell in row.cells[:EVIDENCE_COLUMNS])
        is_wide = len(row.cells) >= width - 1 and 2 * len(row.filled) > filled
        is_wide |= len(row.cells) == width and not row.cells[0].strip() and bool(row.cells[-1])
        n_fields = len(row.cells) - (row.cells[0] == "#" and len(row.cells) > width)
        is_remark = row.is_comment and (n_fields != width or _heads_values(rows[index + 1 :]))
        after_gap = index > 0 and row.line > rows[index - 1].line + 1
        if is_wide and not is_remark:
            if start is None or (after_gap and _heads_values(rows[index:])):
                start = index
        elif start is None and n_numbers == len(row.filled):
            return rows[index:]
        if start is not None and (n_numbers > 1 or n_numbers == len(row.filled)):
            break
    return rows[start or 0 :]


def _heads_values(rows: list[Row]) -> bool:
    """Whether the first row has words, and no values, above the columns of numbers and dates."""
    heads = [cell for cell, under in stacks(rows) if mostly_values(under)]
    return not any(map(is_value, heads)) and not MISSING_AMONG_NUMBERS.issuperset(heads)


def _count_header_rows(table: list[Row]) -> int:
    count = 1
    while count < min(MOST_HEADER_ROWS, len(table) - 1) and _is_no_case(table, count):
        count += 1
    return count if _names_columns([table[0], *table[count:]]) else 0


def _names_columns(rows: list[Row]) -> bool:
    """Each column votes on whether the first row's cell is unlike the rest."""
    columns = stacks(rows)
    values = [column for column in columns if is_value(column.cell)]
    if len(rows) == 1:
        return not values
    if _are_headings(values, has_word=len(values) < len(columns)):
        return True
    if values and lacks_first_name(rows[0], rows[1:]):
        return False  # a row of data that is one field short
    votes = 0
    for cell, under in columns:
        if cell in MISSING_AMONG_NUMBERS:
            continue
        if mostly_values(under):
            votes += -1 if is_value(cell) else 2
        elif cell in under:
            votes -= 2
        elif _recur(under):
            votes += 1
    return votes > 0 or (votes == 0 and not values)


def _are_headings(columns: list[Stack], has_word: bool) -> bool:
    """Whether rising numbers name their columns, as years, wavelengths or 0, 1, 2 do."""
    heads = [parse(cell, ".")[0] for cell, _ in columns]
    if len(heads) < 2 or not all(a < b for a, b in pairwise(heads)):
        return False
    values = [[parse(text, ".")[0] for text in under] for _, under in columns]
    if all(head in YEARS for head in heads):
        return not any(value in YEARS for under in values for value in under[:3])
    if heads == list(range(len(heads))) and len(heads) > 2:
        return len(heads) > 4 or any(value % 1 for under in values for value in under)
    return len(heads) + has_word > 2 and all(map(_stands_apart, heads, values))


def _stands_apart(head: float, values: list[float]) -> bool:
    """Whether a number lies far from the others, or is the only whole one."""
    if len(values) < 5:
        return False
    reach = 3 * (max(values) - min(values))
    is_far = reach > 0 and not min(values) - reach <= head <= max(values) + reach
    return is_far or (head >= 1 and head % 1 == 0 and all(value % 1 for value in values))


def _is_no_case(table: list[Row], index: int) -> bool:
    """Whether a row under the header says more about the columns: their units, say."""
    columns = stacks(table[index:])
    if any(_is_case_like(*column) for column in columns if mostly_values(column.under)):
        return False
    if any(mostly_values(under) for _, under in columns) and _fills_gap(table[0], table[index]):
        return True
    filled = [column for column in columns if column.cell.strip("-= ") not in MISSING_AMONG_NUMBERS]
    if not filled:
        return not "".join(table[index].filled).strip("-= ")  # an underline, or dashes for no unit
    if any(_is_case_like(*column) for column in filled):
        return False
    # One odd cell beside others is more likely a slip in the first case.
    return sum(_is_odd(*column) for column in filled) >= min(2, len(filled))


def _is_case_like(cell: str, under: list[str]) -> bool:
    """Whether a cell is a value, a limit such as <0.1, or of a shape that recurs under it."""
    if cell in MISSING_AMONG_NUMBERS:
        return False
    return is_value(cell) or cell[0] in "<>" or _shape(cell) in map(_shape, under)


def _is_odd(cell: str, under: list[str]) -> bool:
    """Whether a word stands above values, or a long text above short labels that recur."""
    if mostly_values(under):
        return True
    return _recur(under) and len(cell) > 3 * median(map(len, under))


def _recur(texts: list[str]) -> bool:
    return 0 < 2 * len(set(texts)) <= len(texts)


def _shape(text: str) -> str:
    """Alike for "S1" and "S23"."""
    return re.sub(r"\d+", "0", text.casefold())


def _fills_gap(upper: Row, lower: Row) -> bool:
    """Whether `lower` has a cell where `upper` has none. A first column often has no name."""
    pairs = list(zip(upper.cells, lower.cells, strict=False))[1:]
    return any(cell.strip() and not name.strip() for name, cell in pairs)


def _naming_rows(above: list[Row], header: list[Row]) -> list[Row]:
    """The first row of the header, and as many beside it as it takes to name every column."""
    rows = header[:1]
    for row in reversed(above):
        is_title = len(row.filled) == 1 and bool(row.cells[0].strip())
        if row.line < rows[0].line - 1 or is_title or not _is_incomplete(rows, row):
            break
        rows.insert(0, row)
    for row in header[1:]:
        if _is_incomplete(rows, row):
            names = [cell for cell in row.filled if not UNIT.fullmatch(cell.strip())]
            rows = [row] if len(set(names)) == len(row.cells) else [*rows, row]
    return rows


def _is_incomplete(rows: list[Row], other: Row) -> bool:
    """Whether the names of these rows repeat, or leave a gap that the other row fills."""
    names = Row(0, _joined_names(rows))
    repeats = len(set(names.filled)) < len(names.filled)
    return len(names.cells) == len(other.cells) and (repeats or _fills_gap(names, other))


def column_names(header: Header) -> list[str]:
    """A name for each column of the body, which is blank where the header gives none."""
    width = usual_width(header.body)
    if not header.rows:
        return [""] * width
    names = _joined_names(header.rows)
    names[0] = re.sub(r"^# (?=\S+$)", "", names[0])
    if lacks_first_name(header.rows[-1], header.body):
        return ["", *names]
    return names if any(names[width:]) else names[:width]


def _joined_names(rows: list[Row]) -> list[str]:
    top, *others = (
        [" ".join(cell.split()) if "\n" in cell else cell.strip() for cell in row.cells]
        for row in rows
    )
    return reduce(_joined, others, top)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A name that stands alone is kept, and one that repeats gets its group's before it."""
    counts = Counter(lower)
    group_sizes = Counter(upper)
    names = []
    group = ""
    for own, following, name in zip_longest(upper, upper[1:], lower):
        group = own or group
        if not name or name == own:
            names.append(own)
        elif counts[name] > 1 or UNIT.fullmatch(name):
            names.append(f"{group} {name}".strip())
        elif own and following != "" and group_sizes[own] == 1:
            names.append(f"{own} {name}")  # its group has no other column
        else:
            names.append(name)
    return names
