"""What a column of dates can give: an order of the rows, and inputs such as the weekday."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells import conversion
from fuzzyweb.engine.tables.cells.dates import ADVICE, Dates
from fuzzyweb.engine.tables.options import DATE_PARTS, DatePart, Options
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing.roles import DATE, LEFT_OUT
from fuzzyweb.engine.tables.typing.seasons import telling_parts

MOST_UNDATED = 0.2  # of the rows. A date that is often blank may be known only afterwards.


def timestamps(column: Column) -> Floats:
    """A number for each row that grows with time, or NaN for a missing cell."""
    if column.kind == "number":
        return column.numbers()
    dates = _dates_of(column)
    if not (orders := dates.day_orders()):
        raise InputError(
            f"Some dates in “{column.name}” start with the day and some do not. {ADVICE}"
        )
    cells = column.spellings
    first, *others = (dates.seconds(day_first)[cells.positions] for day_first in orders)
    if (is_unclear := np.isnan(first) & ~column.missing).any():
        text = cells.texts[cells.positions[is_unclear.argmax()]]
        raise InputError(f"“{column.name}” gives no order: “{text}” is no clear date. {ADVICE}")
    if others and (first.argsort(kind="stable") != others[0].argsort(kind="stable")).any():
        raise InputError(
            f"The dates in “{column.name}” could start with the day or with the month, and their"
            f" order depends on it. {ADVICE}"
        )
    return first


def available_parts(column: Column) -> dict[DatePart, Floats]:
    """Each part that all of a column's dates tell and in which they differ, for each row."""
    dates = _dates_of(column)
    positions = column.spellings.positions.astype(np.intp)
    dated_texts = np.flatnonzero(np.bincount(positions[~column.missing]))
    parts = {}
    for day_first in dates.day_orders()[:1] if len(dated_texts) else ():
        for part in DATE_PARTS:
            by_text = dates.part(part, day_first)
            if np.ptp(by_text[dated_texts]) > 0:
                parts[part] = by_text[positions]
    return parts


def with_asked_parts(table: Table, options: Options) -> Table:
    """The table with a column such as "sold (weekday)" for each part that was asked for."""
    for name, parts in options.date_parts.items():
        table = _with_parts(table, table[name], parts, options)
    return table


def with_telling_parts(table: Table, options: Options) -> Table:
    """The table with the parts that its target moves with, unless a date's parts were chosen."""
    for column in table.columns:
        is_open = column.unused == DATE and column.name not in (table.target, *options.date_parts)
        if not (table.target and is_open) or column.missing.mean() > MOST_UNDATED:
            continue
        found = telling_parts(table, available_parts(column))
        parts = [part for part in found if part_name(column.name, part) not in table]
        fuller = _with_parts(table, column, parts, options)
        if fault := next((c.fault for c in fuller.columns if c.fault and c.name not in table), ""):
            fuller = table.with_notes(f"{fault} Until then, they give no inputs.")
        table = fuller
    return table


def part_name(date: str, part: str) -> str:
    """The name of the column that holds a part of these dates."""
    return f"{date} ({part})"


def _with_parts(table: Table, date: Column, parts: Collection[str], options: Options) -> Table:
    derived = tuple(_parts(date, parts, options))
    if taken := [column.name for column in derived if column.name in table]:
        raise InputError(f"The table already has a column named “{taken[0]}”.")
    end = table.columns.index(date) + 1
    return replace(table, columns=table.columns[:end] + derived + table.columns[end:])


def _parts(date: Column, asked: Collection[str], options: Options) -> Iterator[Column]:
    for part in (part for part in DATE_PARTS if part in asked):
        name = part_name(date.name, part)
        orders = _dates_of(date).day_orders()
        format = replace(
            date.format,
            decimal=".",
            unit="",
            spellings=(),
            date_column=date.name,
            date_part=part,
            day_first=orders[0] if len(orders) == 1 else None,
        )
        try:
            column = date.date_part(name, format)
        except InputError as error:
            column = Column(name, "number", np.full(len(date.values), np.nan), fault=str(error))
            column = replace(column, format=format)
        yield column if options.use.get(name, True) else replace(column, unused=LEFT_OUT)


def _dates_of(column: Column) -> Dates:
    return conversion.to_dates(column.spellings, column.format)
