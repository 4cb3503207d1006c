"""How an exported query reads a row's cells."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fuzzyweb.engine.model.formats.code.spellings import exact_spellings
from fuzzyweb.engine.tables.cells import numerals
from fuzzyweb.engine.tables.cells.labels import TRUTH, UNSEEN, match
from fuzzyweb.engine.tables.cells.spellings import mark_values
from fuzzyweb.engine.tables.column_format import ColumnFormat

REFUSAL = 'Text that is not a number stops it: SQLite then says "integer overflow".'
GROUP_MARKS = ",. '’"
# 0 if `plain` is a number. SQLite would read "10-19" as 10, and only an overflow can stop it.
# To SQLite, `name` is a numeric type, which equals a text only if all of that is a number. To
# PostgreSQL it is a text type, and the cast to a number refuses all but words such as "inf".
STOP_UNLESS_NUMBER = (
    "0 * abs(-9223372036854775807 - CASE WHEN CAST(plain AS name) = plain"
    " AND ltrim(plain, '0123456789+-.eE') = '' THEN 0 ELSE 1 END)"
)


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def definitions() -> list[str]:
    """The tables that `cell` refers to. SQLite would read each spelling of a blank as 0."""
    words = ", ".join(f"({text(word)})" for word in sorted(numerals.MISSING_AMONG_NUMBERS))
    return [f"blanks (word) AS (VALUES {words})"]


def column_name(variable: Any) -> str:
    """The column that an input is read from. No SQL is common to durations, so it must be made."""
    format = variable.format
    return f"{variable.name} ({format.unit or 'number'})" if format.is_duration else variable.name


def requirements(inputs: Iterable[Any]) -> Iterator[str]:
    """What `data` must hold, and each column that it needs besides those of the model's file."""
    yield REFUSAL
    for variable in inputs:
        format, name = variable.format, identifier(column_name(variable))
        if format.is_duration:
            yield f"It needs a column {name}, with each duration of {variable.name} as a number."
        elif variable.calendar:
            yield f"It needs a column {name}, with each date in {variable.unit}."
        elif format.date_column:
            form = "its English name" if format.date_part == "weekday" else "a number"
            yield f"It needs a column {name}, with each date's {format.date_part} as {form}."


def cell(variable: Any) -> str:
    """An input's cell in `data`: a number or the position of a category, and null for a blank."""
    column = f"data.{identifier(column_name(variable))}"
    written = f"trim(CAST({column} AS TEXT))"
    if not variable.labels:
        return _number(column, written, variable.format)
    spellings, missing = exact_spellings(variable), variable.format.missing
    blank = "NULL" if math.isnan(variable.blank) else str(variable.blank)
    values = mark_values(missing)
    marks = numerals.MISSING_ANYWHERE.union(missing, map(numerals.spell, values), map(repr, values))
    listed = ", ".join(map(text, sorted(marks - set(spellings))))
    loose = _lookup(f"lower({written})", _other_spellings(spellings), str(UNSEEN))
    inexact = f"CASE WHEN coalesce({written}, '') IN ({listed}) THEN {blank} ELSE {loose} END"
    return _lookup(written, spellings, inexact)


def _number(column: str, written: str, format: ColumnFormat) -> str:
    """The column may hold the database's own numbers, or text as the model's file wrote it."""
    plain = written if format.is_duration else _plain_text(column, written, format)
    number = double("plain" if format.is_flag else column)
    if plain != written and not format.is_flag:  # As text, SQLite keeps only 15 digits of a number.
        number = f"CASE WHEN plain = {written} THEN {number} ELSE {double('plain')} END"
    number = f"(SELECT {number} + {STOP_UNLESS_NUMBER} FROM (SELECT {plain} AS plain) AS cell)"
    if format.is_flag:
        truths = {word: int(truth) for word, truth in TRUTH.items()}
        number = _lookup(f"lower({written})", truths, number)
    if "-" in format.symbols:
        number += f" * CASE WHEN {written} LIKE '%-' THEN -1 ELSE 1 END"
    for value in dict.fromkeys(mark_values(format.missing, format.decimal or ".")):
        number = f"nullif({number}, {value!r})"
    is_known = f"{written} NOT IN (SELECT word FROM blanks)"
    if format.missing:
        is_known += f" AND {written} NOT IN ({', '.join(map(text, format.missing))})"
    return f"CASE WHEN {is_known} THEN {number} END"


def _plain_text(column: str, written: str, format: ColumnFormat) -> str:
    """A number's text without its unit, its groups and its other symbols."""
    plain = f"rtrim({written}, '-')" if "-" in format.symbols else written
    others = [each for each in format.symbols if each not in f"-{GROUP_MARKS}"]
    for symbol in (*(format.unit or "").split(), *others):
        plain = f"replace({plain}, {text(symbol)}, {text('-' if symbol in ('(', '−') else '')})"
    if " " in format.symbols:
        plain = f"replace(trim({plain}), '- ', '-')"
    if marks := [each for each in GROUP_MARKS if each in format.symbols + format.thousands]:
        plain = _without_groups(column, plain, marks, format.decimal or ".")
    return f"replace({plain}, ',', '.')" if format.decimal == "," else plain


def _without_groups(column: str, plain: str, marks: Sequence[str], decimal: str) -> str:
    """A mark is dropped only where it sets off thousands, so that 1,5 is never read as 15."""
    form, ungrouped = "ltrim(given, '+-')", "given"
    for mark in marks:
        form = f"replace({form}, {text(mark)}, '#')"
        ungrouped = f"replace({ungrouped}, {text(mark)}, '')"
    faults = ("0%", "#%", "%#_#%", f"%#_{decimal}%", f"%{decimal}%#%")
    tests = [
        f"ltrim(form, '0123456789#{decimal}') = ''",
        "substr(form, 1, 4) LIKE '%#%'",
        f"form || '{decimal}' LIKE '%#___{decimal}%'",
        *(f"form NOT LIKE '{fault}'" for fault in faults),
    ]
    if "." in marks:
        # The databases share no function for a cell's type. But the number 1.125 is less than this
        # literal, and the text "1.125" is not.
        tests.append(f"NOT ({column} < ' 01000' AND CAST({column} AS TEXT) = given)")
    return (
        f"(SELECT CASE WHEN {' AND '.join(tests)} THEN {ungrouped} ELSE given END"
        f" FROM (SELECT given, {form} AS form FROM (SELECT {plain} AS given) AS cell) AS cell)"
    )


def _other_spellings(spellings: Mapping[str, int]) -> dict[str, int]:
    """The labels in lower case, and as a column of numbers would print them."""
    labels = list(spellings)
    values = [v for v in (numerals.parse(label, ".")[0] for label in labels) if not math.isnan(v)]
    lower = [label.lower() for label in labels]
    words = [*lower, *map(numerals.spell, values), *map(repr, values)]
    places = zip(words, match(words, labels), strict=True)
    return {word: spellings[labels[place]] for word, place in places if place >= 0}


def _lookup(key: str, cells: Mapping[str, int], otherwise: str) -> str:
    cases = " ".join(f"WHEN {text(word)} THEN {cell}" for word, cell in cells.items())
    return f"CASE {key} {cases} ELSE {otherwise} END" if cells else otherwise
