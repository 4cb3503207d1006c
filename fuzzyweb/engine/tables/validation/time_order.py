"""Which columns can be a table's time, and the order that they give its rows."""

import re

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing.dates import timestamps
from fuzzyweb.engine.tables.typing.roles import words_of

DATE = re.compile(r"(.* )?(date|datetime|timestamp)")
BIRTH = re.compile(r"birth|\bborn\b|\bdob\b")
CLOCK = re.compile(
    r"(elapsed |sample |unix |time )?"
    r"(t|time|elapsed|seconds?|secs?|ms|minute|hour|day|week|month|period|step|tick|cycle)"
    r"( in)?( (s|ms|us|ns|h|hr|hours|min|minutes|sec|seconds|days|index|stamp))?"
)
YEAR = re.compile(r"((fiscal|calendar|financial|survey) )?(year|yr)")
# The columns that order the rows of one year, the coarsest first.
PARTS_OF_A_YEAR = ("quarter|qtr", "month|mnth|mo", "week", "day")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MOST_UNDATED = 0.2  # of the rows, which time order would leave out
MOSTLY = 0.75


def could_be_time(column: Column, table: Table) -> bool:
    """Whether it is a date, a clock that runs with the rows, or the year of each row.

    A number's name is not enough: a time may be a duration, and a year that of a car.
    """
    name = words_of(column.name)
    if BIRTH.search(name) or column.kind not in ("date", "number"):
        return False
    if column.missing.mean() > MOST_UNDATED:
        return False
    if column.kind == "date" or DATE.fullmatch(name):
        return True
    if is_year(column):
        # A file sorted by country and then by year goes back once for each country.
        return bool(parts_of_year(table)) or _share_in_order(column) >= MOSTLY
    return bool(CLOCK.fullmatch(name)) and _share_in_order(column) == 1


def is_year(column: Column) -> bool:
    if column.kind != "number" or not YEAR.fullmatch(words_of(column.name)):
        return False
    return bool(np.fmin.reduce(column.values) >= 1000 and np.fmax.reduce(column.values) < 3000)


def moments(column: Column, table: Table) -> Floats:
    """For each row a number that grows with time, or NaN. A year is joined with its month."""
    times = timestamps(column)
    if is_year(column):
        for part in parts_of_year(table):
            times = 1000 * times + np.nan_to_num(part)
    return times


def parts_of_year(table: Table) -> list[Floats]:
    """Each row's quarter, month, week and day, as far as the table has such columns."""
    columns = [c for c in table.columns if c.name != table.target and not c.fault]
    found = []
    for names in PARTS_OF_A_YEAR:
        named = (_as_numbers(c) for c in columns if re.fullmatch(names, words_of(c.name)))
        found += [values for values in named if values is not None][:1]
    return found


def _as_numbers(column: Column) -> Floats | None:
    """Its numbers, or those of the months that it names."""
    if column.kind == "number":
        return column.values
    starts = [label[:3].lower() for label in column.labels]
    if not set(starts) <= set(MONTHS):
        return None
    return np.array([*map(MONTHS.index, starts), np.nan])[column.values]


def _share_in_order(column: Column) -> float:
    """Of the changes from one row to the next, the share that go the commoner way."""
    steps = np.diff(column.values[~column.missing])
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    return max(rises, falls) / max(rises + falls, 1)
