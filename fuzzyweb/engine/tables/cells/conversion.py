"""Read a column's cells as a model read the column that it learned from.

Each text is read on its own, so that no answer depends on another row. What the other rows show
can only lead to a refusal.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells import dates, labels, numerals
from fuzzyweb.engine.tables.cells.quantities import parse_duration, unit_sizes
from fuzzyweb.engine.tables.cells.spellings import Notation, Spellings
from fuzzyweb.engine.tables.column_format import ColumnFormat

MARK_NAMES = {".": "a point", ",": "a comma"}


def to_numbers(name: str, cells: Spellings, format: ColumnFormat, native_unit: str) -> Floats:
    """For each distinct text, its number in the unit of `format`, or NaN if it is missing.

    Args:
        name: The column's name, for a refusal.
        cells: Its cells.
        format: How the column was read when the model learned.
        native_unit: The unit of the cells that the source held as numbers.
    """
    quantities = [
        (numerals.parse(text, ".")[0], native_unit)
        if text in cells.native
        else _quantity(text, cells.notation, format)
        for text in cells.texts
    ]
    values = np.array([value for value, _ in quantities], float)
    absent = cells.among(numerals.MISSING_AMONG_NUMBERS) | cells.marked(format.missing)
    absent |= cells.counts == 0
    if words := cells.cite(np.isnan(values) & ~absent):
        raise InputError(
            f"Column “{name}” must hold numbers, but has {words}. Correct those cells, or count "
            "them as missing."
        )
    values[absent] = np.nan
    _require_one_notation(name, cells, format, absent)

    units = np.array([unit for _, unit in quantities], object)
    written_units = sorted(set(units[~absent]) - {""})
    if len(written_units) > 1 and not format.unit:
        raise InputError(f"Column “{name}” mixes units: {', '.join(written_units)}.")
    for unit in written_units:
        chosen = (units == unit) & ~absent
        is_native = not cells.native.isdisjoint(cells.chosen(chosen))
        cited = cells.cite(chosen, 1)
        values[chosen] = in_unit(name, values[chosen], unit, format, is_native, cited)
    return values


def in_unit(
    name: str, values: Floats, unit: str, format: ColumnFormat, is_native: bool, cited: str = ""
) -> Floats:
    """`values`, which are in `unit`, in the unit of `format`. A bare number is in that already."""
    if format.unit is None:
        # 0.1.0 took a workbook's percentages as the fractions that it stores.
        return values / 100 if unit == "%" and is_native else values
    if unit and (sizes := unit_sizes(unit, format.unit)):
        return values if sizes == (1, 1) else values * sizes[0] / sizes[1]
    changes_scale = unit == "%" or numerals.MULTIPLIER.fullmatch(unit)
    if not unit or not (format.unit or format.is_duration or changes_scale or is_native):
        return values
    learned = f"numbers in {format.unit}" if format.unit else "numbers with no unit"
    example = f" ({cited})" if cited else ""
    raise InputError(
        f"Column “{name}” is in {unit}{example}, but the model learned from {learned}. "
        "Write its cells in the same way."
    )


def _quantity(text: str, notation: Notation, format: ColumnFormat) -> tuple[float, str]:
    if format.is_duration:
        value, unit = parse_duration(text)
        if not math.isnan(value) and (unit or format.unit in ("", "min", "h")):
            return value, unit
    if found := numerals.value_of(text, _decimal_of(text, notation, format)):
        return found
    truth = labels.TRUTH.get(labels.fold(text)) if format.is_flag else None
    return math.nan if truth is None else float(truth), ""


def _decimal_of(text: str, notation: Notation, format: ColumnFormat) -> str:
    """The decimal mark to read a text with, which matters only for one such as 1,250."""
    if notation.basis == "given" or not format.decimal:
        return notation.decimal
    if format.thousands and format.thousands in text:
        return format.decimal
    # Spreadsheets separate by semicolons just where the comma is the decimal mark.
    if notation.separator == ";" and "," in text:
        return ","
    return "." if notation.separator == "," and "." in text else format.decimal


def _require_one_notation(name: str, cells: Spellings, format: ColumnFormat, absent: Bools) -> None:
    """Refuse 1,250 where the model's data and the other cells of this file read it differently."""
    notation = cells.notation
    if notation.basis != "shown":
        return
    is_disputed = [
        _decimal_of(text, notation, format) != notation.decimal
        and text not in cells.native
        and numerals.is_ambiguous(text)
        for text in cells.texts
    ]
    if cited := cells.cite(np.array(is_disputed) & ~absent):
        raise InputError(
            f"Column “{name}” is ambiguous: the mark in {cited} may set off decimals or thousands, "
            f"since these cells have {MARK_NAMES[notation.decimal]} as the decimal mark and the "
            "model's data did not. Set the decimal mark."
        )


def to_codes(cells: Spellings, known: Sequence[str], format: ColumnFormat) -> Ints:
    """For each distinct text, its position among the labels `known`, or MISSING or UNSEEN."""
    aliases = {format.misread(label): label for label in known} if format.encoding else {}
    aliases |= dict(format.spellings) | {label: label for label in known}
    texts = [aliases.get(text, text) for text in cells.texts]
    codes = np.array(labels.match(texts, known, cells.notation.decimal), np.int64)
    marks = [*format.missing, *map(format.misread, format.missing)]
    codes[cells.marked(marks) & ~cells.among(aliases)] = labels.MISSING
    return codes


def to_dates(cells: Spellings, format: ColumnFormat) -> dates.Dates:
    """The distinct texts as dates, with a blank for each mark of a missing one."""
    return _dates(cells.texts, frozenset(format.missing))


@lru_cache(2)  # Each part of a date asks again.
def _dates(texts: tuple[str, ...], marks: frozenset[str]) -> dates.Dates:
    return dates.Dates(["" if text in marks else text for text in texts] if marks else texts)


def to_date_parts(name: str, cells: Spellings, format: ColumnFormat) -> Floats:
    """For each distinct date, the part of it that `format` names, or NaN if it is missing."""
    absent = cells.among([*numerals.MISSING_AMONG_NUMBERS, *format.missing])
    found = to_dates(cells, format)
    orders = [False, True] if format.day_first is None else [format.day_first]
    if format.date_part != "hour":
        orders = [order for order in found.day_orders() if order in orders]
        if not orders:
            first = "day" if format.day_first else "month"
            raise InputError(f"Not every date in “{name}” starts with the {first}. {dates.ADVICE}")
    values, *others = (found.part(format.date_part, order) for order in orders)
    if cited := cells.cite(np.isnan(values) & ~absent):
        raise InputError(f"Column “{name}” gives no {format.date_part} for {cited}. {dates.ADVICE}")
    if others and (cited := cells.cite((values != others[0]) & ~absent, 1)):
        raise InputError(
            f"The dates in “{name}” could start with the day or with the month, as {cited}. "
            + dates.ADVICE
        )
    return np.where(absent, np.nan, values)
