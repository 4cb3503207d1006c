"""Make a column of numbers, with its unit and its stray words."""

import math
import re
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.tables.cells import dates, numerals
from fuzzyweb.engine.tables.cells.quantities import SECONDS, parse_duration
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.raw_table import Numbers
from fuzzyweb.engine.tables.table import Column
from fuzzyweb.engine.tables.typing.missing import without_far_off_code, without_marked_values
from fuzzyweb.engine.tables.typing.untyped import UntypedColumn

MOST_SPELLINGS_KEPT = 100_000
STRAYS_NAMED = 12
HEADER_ROWS = 3
PROBE = 500
SYMBOL = re.compile(r"[^\d.,eE+\n-]|-$", re.MULTILINE)
DURATION_NAME = re.compile(r"dur(?:ation|ée)|dauer|elapsed|length|spent|taken|wait|run ?time", re.I)


def number_column(untyped: UntypedColumn, are_durations: bool = False) -> Column:
    """The column as numbers. A word among them is a fault, unless it marks a missing cell."""
    cells, unit = untyped.cells, untyped.declared.unit
    if isinstance(cells, Numbers):
        format = ColumnFormat(decimal=untyped.notation.decimal, unit=unit)
        column = Column(untyped.name, "number", cells.values, changes=cells.changes, format=format)
        column = without_marked_values(column, untyped.marks)
    else:
        column = _from_texts(untyped, are_durations)
    if unit == "s":
        unit = _readable_unit(column.values)
        format = replace(column.format, unit=unit, is_duration=True)
        return replace(column, values=column.values / SECONDS[unit], format=format, written=None)
    if untyped.name not in untyped.options.weighting:
        column = without_far_off_code(column, untyped.kept)
    if _is_flag(column.values):
        return replace(column, format=replace(column.format, is_flag=True))
    return column


def _from_texts(untyped: UntypedColumn, are_durations: bool) -> Column:
    cells, decimal = untyped.spellings, untyped.notation.decimal
    absent = untyped.absent(numerals.MISSING_AMONG_NUMBERS)
    values, unit = _durations(untyped, absent) if are_durations else untyped.numbers
    is_stray = np.isnan(values) & ~absent
    fault = _stray_words(untyped, is_stray)
    other = numerals.OTHER_MARK[decimal]
    numerals_written = (t for t in cells.chosen(~absent & ~is_stray) if t not in cells.native)
    joined = "" if are_durations else "\n".join(numerals_written)
    for part in unit.split():
        joined = joined.replace(part, "")
    needs_spellings = len(cells.texts) <= MOST_SPELLINGS_KEPT or fault or unit
    return Column(
        untyped.name,
        "number",
        np.where(absent, np.nan, values)[cells.positions],
        fault=fault,
        strays=tuple(sorted(cells.chosen(is_stray))[:STRAYS_NAMED]),
        changes=tuple(untyped.taken_as_missing(absent)),
        written=cells if needs_spellings else None,
        format=ColumnFormat(
            decimal=decimal,
            thousands=other if other in joined else "",
            symbols="".join(sorted(set(SYMBOL.findall(joined)))),
            unit=unit or untyped.declared.unit,
            is_duration=are_durations,
        ),
    )


def _stray_words(untyped: UntypedColumn, is_stray: Bools) -> str:
    cells = untyped.spellings
    if not (words := cells.cite(is_stray)):
        return ""
    fault = (
        f"Column “{untyped.name}” holds numbers, but also {words}. Correct those cells, count "
        "them as missing, or leave the column out."
    )
    rows = np.flatnonzero(is_stray[cells.positions])
    if cells.lines is not None and rows[0] == 0 and rows[-1] < HEADER_ROWS:
        fault += f" If line {cells.lines[0]} belongs to the header, skip that line."
    return fault


def _is_flag(values: Floats) -> bool:
    # The first few rows settle it for nearly every column.
    parts = (values[:PROBE], values)
    return all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in parts)


def holds_durations(untyped: UntypedColumn) -> bool:
    """Whether texts such as "1 days 02:30:00" or "1h 30m" are lengths of time."""
    skipped = numerals.MISSING_AMONG_NUMBERS.union(untyped.marks)
    texts = [text for text in untyped.spellings.texts[:PROBE] if text not in skipped]
    if not texts or any(math.isnan(parse_duration(text)[0]) for text in texts):
        return False
    if all(":" in text and "d" not in text and _is_time_of_day(text) for text in texts):
        return untyped.declared.kind == "number" or bool(DURATION_NAME.search(untyped.name))
    # "12 m" may be metres and "3D" a label, so a lone letter is not enough.
    if any(text.startswith(("PT", "P0")) or re.search(r"\d[^\d.]+\d", text) for text in texts):
        return True
    units = {text.lstrip("0123456789. ").removesuffix("s") for text in texts}
    return len(units) > 1 and max(map(len, units)) > 2


def _is_time_of_day(text: str) -> bool:
    return dates.is_date(text) and int(text.partition(":")[0]) <= 24


def _durations(untyped: UntypedColumn, absent: Bools) -> tuple[Floats, str]:
    parsed = [parse_duration(text) for text in untyped.spellings.texts]
    values = np.array([value for value, _ in parsed])
    in_seconds = np.array([unit == "s" for _, unit in parsed])
    if not in_seconds.any():
        return values, ""
    # Beside "1:02:10", "59:30" counts minutes.
    has_two_parts = (~in_seconds & ~absent & ~np.isnan(values)).any()
    unit = "min" if has_two_parts else _readable_unit(values[~absent])
    return np.where(in_seconds, values / SECONDS[unit], values), unit


def _readable_unit(seconds: Floats) -> str:
    """The largest unit of which a usual duration has at least two."""
    known = np.abs(seconds[~np.isnan(seconds) & (seconds != 0)])
    usual = np.median(known) if len(known) else 0
    return next((unit for unit in ("days", "h", "min") if usual >= 2 * SECONDS[unit]), "s")
