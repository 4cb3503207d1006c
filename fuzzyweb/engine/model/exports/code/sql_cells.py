"""How an exported query reads a row's cells."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fuzzyweb.engine.model.exports.code.spellings import exact_spellings
from fuzzyweb.engine.tables.cells import numerals
from fuzzyweb.engine.tables.cells.labels import TRUTH, UNSEEN, match
from fuzzyweb.engine.tables.cells.spellings import mark_values
from fuzzyweb.engine.tables.column_format import ColumnFormat

REFUSAL = 'Text that is not a number stops it: SQLite then says "integer overflow".'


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
        elif format.date_column:
            form = "English name" if format.date_part == "weekday" else "number"
            yield f"It needs a column {name}, with the {form} of each date's {format.date_part}."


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
    plain = _plain_text(written, format)
    number = double(column if plain == written and not format.is_flag else plain)
    number = f"({number} + {_refusal(plain)})"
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


def _refusal(plain: str) -> str:
    """0 for a plain number. SQLite would read "1,250" as 1, and can only be stopped by overflow."""
    strays = f"ltrim(trim({plain}), '0123456789+-.eE')"
    return f"0 * abs(-9223372036854775807 - sign(length({strays})))"


def _plain_text(written: str, format: ColumnFormat) -> str:
    """A number's text without its unit, its groups and its other symbols."""
    if format.is_duration:
        return written
    plain = f"rtrim({written}, '-')" if "-" in format.symbols else written
    dropped = [*(format.unit or "").split(), *format.symbols.replace("-", "")]
    for symbol in dropped:
        plain = f"replace({plain}, {text(symbol)}, {text('-' if symbol in ('(', '−') else '')})"
    if format.thousands == ",":
        plain = f"replace({plain}, ',', '')"
    elif format.thousands:  # a database prints its own numbers with a point too
        is_grouped = f"{plain} LIKE '%,%' OR {plain} LIKE '%.___'"
        plain = f"CASE WHEN {is_grouped} THEN replace({plain}, '.', '') ELSE {plain} END"
    return f"replace({plain}, ',', '.')" if format.decimal == "," else plain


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
