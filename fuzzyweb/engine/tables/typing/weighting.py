"""The roles of a weight and of an exposure: check their cells, and tell counts from a survey."""

from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.numerals import spell
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing.counts import COUNT_NAME
from fuzzyweb.engine.tables.typing.grids import is_grid
from fuzzyweb.engine.tables.typing.roles import words_of
from fuzzyweb.engine.tables.weights import WeightKind

SMALL_COUNT = 10
MOST_CASES = 2**53  # beyond it, floats no longer count in ones
ASSUMED: dict[WeightKind, str] = {
    "counts": "counts: a row with 3 is three equal cases. If they are survey weights",
    "survey": "survey weights: each row is one case, however much it weighs. If they count cases",
}


def with_weighting(
    table: Table, weight: str | None, exposure: str | None, lines: Ints | None = None
) -> Table:
    """The table with these columns in their roles, and no longer among its inputs.

    Args:
        table: A table in which both columns are numbers.
        weight: The column that says how much each row counts, if any.
        exposure: The column that the target is a rate of, if any.
        lines: Where each row stands in its file, for a message.

    Raises:
        InputError: If a cell is blank, negative or no number, or if all of a column's are zero.
    """
    columns = {column.name: column for column in table.columns}
    for role, name in (("weight", weight), ("exposure", exposure)):
        if name is not None:
            _require_amounts(table[name], role, lines)
            columns[name] = replace(table[name], unused=f"the {role}")
    return replace(table, columns=tuple(columns.values()), weight=weight, exposure=exposure)


def _require_amounts(column: Column, role: str, lines: Ints | None) -> None:
    subject = f"The {role} “{column.name}”"
    if column.strays:
        raise InputError(f"{subject} must hold numbers, but it holds “{column.strays[0]}”.")
    values = column.numbers()
    advice = f"Every row needs a number of 0 or more for its {role}."
    if (is_blank := np.isnan(values)).any():
        raise InputError(f"{subject} is blank {_where(is_blank, lines)}. {advice}")
    if (is_negative := values < 0).any():
        raise InputError(f"{subject} is negative {_where(is_negative, lines)}. {advice}")
    if not values.any():
        raise InputError(f"{subject} is 0 in every row, so no row would count.")


def _where(rows: Bools, lines: Ints | None) -> str:
    first = int(rows.argmax())
    place = f"in row {first + 1}" if lines is None else f"on line {lines[first]}"
    n_more = np.count_nonzero(rows) - 1
    return f"{place} and {n_more:,} more" if n_more else place


def with_weight_kind(table: Table, kind: WeightKind | None, lines: Ints | None = None) -> Table:
    """The table with this kind of weights, or else with the likelier kind and a note of that."""
    if table.weight is None:
        if kind is not None:
            raise InputError("A kind of weight was given, but no column of weights.")
        return table
    values = table[table.weight].values
    is_fraction = values % 1 != 0
    if kind == "counts" and is_fraction.any():
        raise InputError(
            f"Counts are whole numbers, but “{table.weight}” is {spell(values[is_fraction][0])} "
            f"{_where(is_fraction, lines)}. Take them as survey weights instead."
        )
    if kind == "counts" and values.sum() > MOST_CASES:
        raise InputError(f"“{table.weight}” is too large to count cases.")
    if kind is None:
        could_count = not is_fraction.any() and values.sum() <= MOST_CASES
        kind = "counts" if could_count and _are_counts(table, table.weight, values) else "survey"
        table = table.with_notes(
            f"“{table.weight}” was taken as {ASSUMED[kind]}, change the kind of weight."
        )
    return replace(table, weight_kind=kind)


def _are_counts(table: Table, name: str, values: Floats) -> bool:
    """Surveys often round their weights, so whole numbers need more to show that they are counts.

    Taken for counts, a survey's weights would make every pattern seem certain.
    """
    starts_with_single_cases = np.isin([1, 2], values).all() and np.median(values) <= SMALL_COUNT
    if starts_with_single_cases or COUNT_NAME.fullmatch(words_of(name)):
        return True
    target = [table[table.target]] if table.target else []
    return is_grid(table.inputs) or is_grid([*table.inputs, *target])


def with_rates(table: Table, lines: Ints | None = None) -> Table:
    """The table with a target that can be a rate times the exposure, if it has one.

    A row without any exposure says nothing about the rate, so its target becomes a blank.
    """
    if table.exposures is None or table.target is None:
        return table
    target = table[table.target]
    if (is_negative := target.values < 0).any():
        raise InputError(
            f"With an exposure, the target is a count or an amount, but “{target.name}” is "
            f"negative {_where(is_negative, lines)}."
        )
    is_unexposed = table.exposures == 0
    if (is_impossible := is_unexposed & (target.values > 0)).any():
        raise InputError(
            f"The exposure “{table.exposure}” is 0 {_where(is_impossible, lines)}, "
            f"where “{target.name}” is above 0. No rate can give that."
        )
    if not is_unexposed.any() or target.fault:
        return table
    blanked = replace(target, values=np.where(is_unexposed, np.nan, target.values), written=None)
    columns = tuple(blanked if column is target else column for column in table.columns)
    return replace(table, columns=columns).with_notes(
        f"The exposure “{table.exposure}” is 0 {_where(is_unexposed, lines)}. Such a row says "
        f"nothing about the rate, so its “{target.name}” counts as missing."
    )
