"""Settle each column's decimal mark, and ask where a number could be a thousand times off."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fuzzyweb.engine.tables.cells import numerals
from fuzzyweb.engine.tables.cells.spellings import Notation
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import Cells, Declaration, Numbers, RawTable
from fuzzyweb.engine.tables.table import Column, Origin
from fuzzyweb.engine.tables.typing.untyped import UntypedColumn

PROBE = 200
FEW_NUMBERS = 12
MOST_VERSIONS = 30
MARKS = {".": "decimal points", ",": "decimal commas"}
ADVICE = "Set the decimal mark to a point or a comma."


def with_decimal_mark(raw: RawTable, options: Options) -> RawTable:
    """The table with the mark that its format has, that the user gave, or that its text shows."""
    origin = raw.origin
    decimal = origin.decimal or options.decimal or (_shown_mark(raw) if origin.separator else None)
    return replace(raw, origin=replace(origin, decimal=decimal))


def _shown_mark(raw: RawTable) -> str | None:
    if votes := Counter(cells.shown_mark for cells in raw.columns if cells.shown_mark):
        return max(votes, key=lambda mark: (votes[mark], mark == _expected_mark(raw.origin)))
    # Where 65556 stands above 3452 with no mark, the point in 316.307 sets off no thousands.
    columns = [cells.examples[:PROBE] for cells in raw.columns]
    lengths = ({len(text) for text in texts if text.isdecimal()} for texts in columns)
    is_ungrouped = any(len(found) > 1 and max(found) > 4 for found in lengths)
    return "." if is_ungrouped and any(_ambiguous(texts, ".") for texts in columns) else None


def choose_notation(
    cells: Cells, declared: Declaration, origin: Origin, options: Options
) -> Notation:
    """The user's mark, or else the one that the column shows, or else its file's."""
    own = cells.shown_mark
    separator = origin.separator
    if options.decimal and not (own and _keeps_own_mark(cells, declared)):
        return Notation(options.decimal, "given", separator)
    if shown := own or (separator and origin.decimal):
        return Notation(shown, "shown", separator)
    has_commas = separator == ";" and any("," in text for text in cells.examples)
    return Notation("," if has_commas else ".", "assumed", separator)


def _keeps_own_mark(cells: Cells, declared: Declaration) -> bool:
    """Whether a column is numbers whichever mark the user gave, and so no list of versions."""
    are_numbers = declared.kind == "number" or _has_more_than(MOST_VERSIONS, cells)
    return are_numbers and not any(map(numerals.is_ambiguous, cells.examples))


def with_decimal_questions(
    columns: Sequence[Column], untyped: Sequence[UntypedColumn], origin: Origin, options: Options
) -> list[Column]:
    """The columns, with a fault on each one whose mark is in doubt."""
    if options.decimal:
        return list(columns)
    numeric = [u for c, u in zip(columns, untyped, strict=True) if c.kind == "number"]
    own = {column.name: column.cells.shown_mark for column in numeric}
    # For each mark, a column that shows it.
    witnesses = {
        mark: name for name, mark in reversed(own.items()) if mark and options.use.get(name, True)
    }
    questions = {
        column.name: (_disagreement if own[column.name] else _ambiguity)(column, witnesses, origin)
        for column in numeric
    }
    return [replace(c, fault=c.fault or questions.get(c.name, "")) for c in columns]


def _expected_mark(origin: Origin) -> str:
    """Spreadsheets separate by semicolons just where the comma is the decimal mark."""
    return "," if origin.separator == ";" else "."


def _disagreement(column: UntypedColumn, witnesses: dict[str, str], origin: Origin) -> str:
    """Among decimal points, "1,3" may be a list of answers; among commas, "2.1" a version."""
    mark = column.notation.decimal
    expected = _expected_mark(origin)
    if mark == expected or expected not in witnesses:
        return ""
    return (
        f"Column “{column.name}” has {MARKS[mark]}, but “{witnesses[expected]}” has "
        f"{MARKS[expected]}. {ADVICE} A few values with the other mark are then labels."
    )


def _ambiguity(column: UntypedColumn, witnesses: dict[str, str], origin: Origin) -> str:
    """Nothing in the column says whether 1,234 is about one or about a thousand."""
    marks = _doubted_marks(column, witnesses, origin)
    if not marks or not _ambiguous(column.cells.examples, marks):
        return ""
    cells = replace(column.cells.spelt_out(), lines=column.lines)
    cited = cells.cite(cells.among(_ambiguous(cells.examples, marks)))
    return cited and (
        f"Column “{column.name}” is ambiguous: the mark in {cited} may set off decimals or "
        f"thousands. {ADVICE}"
    )


def _ambiguous(texts: Sequence[str], marks: str) -> list[str]:
    """The texts such as 1.250, with one of these marks."""
    return [
        text for mark in marks for text in texts if mark in text and numerals.is_ambiguous(text)
    ]


def _doubted_marks(column: UntypedColumn, witnesses: dict[str, str], origin: Origin) -> str:
    decimal, basis, separator = column.notation
    if numerals.OTHER_MARK[decimal] in witnesses:
        return ".,"
    if basis == "shown" or witnesses:
        # Another column is too little evidence against the habit that the separator shows.
        is_unusual = separator in (",", ";") and decimal != _expected_mark(origin)
        return _expected_mark(origin) if is_unusual else ""
    if separator == "," or origin.decimal:
        return ""
    marks = "" if separator == ";" else ","
    # A point is doubted where spreadsheets write it, if many numbers all happen to fit or if 980
    # stands beside 1.250.
    if separator in (";", "\t", None) and (
        _has_more_than(FEW_NUMBERS, column.cells)
        or any(re.fullmatch(r"-?\d{2,3}", text) for text in column.cells.examples)
    ):
        marks += "."
    return marks


def _has_more_than(n_texts: int, cells: Cells) -> bool:
    return isinstance(cells, Numbers) or len(cells.texts) > n_texts
