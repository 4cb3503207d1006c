"""Find what makes rows depend on each other: an identifier that repeats, or the course of time.

Folds that part such rows at random test a model on near copies of what it has learned.
"""

import re
from collections.abc import Container
from dataclasses import replace
from functools import cached_property

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.associations import as_numbers, ranks
from fuzzyweb.engine.tables.cells.equality import patterns_of
from fuzzyweb.engine.tables.sampling import draw
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing import roles
from fuzzyweb.engine.tables.typing.roles import words_of
from fuzzyweb.engine.tables.validation.folds import Folds, Validation
from fuzzyweb.engine.tables.validation.splitters import periods
from fuzzyweb.engine.tables.validation.time_order import could_be_time, is_year, moments

SAMPLE_ROWS = 10_000

INDIVIDUAL = re.compile(
    r"(patient|subject|subj|participant|person|individual|respondent|customer|client|user|member"
    r"|borrower|employee|student|pupil|child|household|family|speaker|writer|player|driver|animal"
    r"|donor|device|machine|engine|vehicle|account)( ?(?P<key>id|no|nr|number|code|name|key))?"
)
KEY = re.compile(r"(.* )?(id|uuid|guid)|id .*")
FEWEST_NAMED_GROUPS = 5  # where the name says that the column is a key
FEWEST_GROUPS = 10
LEAST_REPEATS = 0.02  # of the rows; fewer are slips, which cannot move a score
ALIKE = 0.9  # the share of an input's variance between groups, if a group's rows are near copies
MOST_MEASUREMENTS = 20

FEWEST_MOMENTS, FEWEST_YEARS = 12, 6
LEAST_DRIFT = 0.01  # the share of the target's variance that periods must explain
DRIFT_LEVEL = 1e-4


def dependence_of(table: Table, spared: Container[str] = ()) -> tuple[str | None, str | None]:
    """The group and the time column that held-out rows should follow.

    Args:
        table: Any table. What it has been told is kept.
        spared: Inputs that must stay inputs, and so cannot be the group.
    """
    if table.target is None or table[table.target].fault:
        return table.group, table.time
    search = _Search(table, spared)
    group = table.group or search.repeating_identifier()
    time = table.time or search.drifting_time(group)
    for pair in ((group, time), (table.group, time)):
        if time and _can_split(table, Validation(group=pair[0], time=time)):
            return pair
    return group, table.time


def with_found_group(table: Table, spared: Container[str]) -> Table:
    """The table with its repeating identifier as its group, unless it has been told one."""
    return replace(table, group=table.group or _Search(table, spared).repeating_identifier())


def with_found_dependence(table: Table, spared: Container[str] = ()) -> Table:
    """The table with the columns of `dependence_of`, and a note of each that was found."""
    if table.time:
        moments(table[table.time], table)  # One that gives no order is refused.
    group, time = dependence_of(table, spared)
    notes = []
    if group and not table.group:
        notes.append(f"“{group}” repeats, so it is no input, and its rows are held out together.")
    if time and not table.time:
        notes.append(f"The target wanders along “{time}”, so the rows held out are later ones.")
    return table.with_dependence(group, time).with_notes(*notes)


def _can_split(table: Table, validation: Validation) -> bool:
    try:
        Folds(table, validation).check()
    except InputError:
        return False
    return True


class _Search:
    def __init__(self, table: Table, spared: Container[str]) -> None:
        self.table, self.spared = table, spared
        only_input = table.input_names if len(table.inputs) == 1 else []
        taken = {table.target, table.weight, table.exposure, table.group, table.time, *only_input}
        self.candidates = [c for c in table.columns if c.name not in taken and not c.fault]

    @cached_property
    def sample(self) -> Table:
        """Rows with a target. Its only inputs are some measurements, so it is quick to draw."""
        table = self.table
        measured = [c.name for c in table.inputs if c.kind == "number"][:MOST_MEASUREMENTS]
        table = table.without([name for name in table.input_names if name not in measured])
        rows = draw(table, SAMPLE_ROWS).rows
        return table.take(rows[~table[table.target].missing[rows]] if table.target else rows)

    @cached_property
    def ranked_measurements(self) -> dict[str, Floats]:
        return {column.name: ranks(column.values) for column in self.sample.inputs}

    def repeating_identifier(self) -> str | None:
        """The column that names the individual whom several rows are about, if there is one.

        Of several, it is the one most plainly named so, and then the one with the fewest values.
        """
        found = []
        for column in self.candidates:
            if column.name not in self.spared and (n_groups := self._count_groups(column)):
                name = words_of(column.name)
                plainness = 2 if INDIVIDUAL.fullmatch(name) else 1 if KEY.fullmatch(name) else 0
                found.append((-plainness, n_groups, column.name))
        return min(found)[-1] if found else None

    def _count_groups(self, column: Column) -> int:
        """How many groups an identifier makes. It is 0 for any other column."""
        name, n_rows = words_of(column.name), self.table.n_rows
        individual, is_key = INDIVIDUAL.fullmatch(name), bool(KEY.fullmatch(name))
        is_identifier = column.unused == roles.IDENTIFIER
        has_many_labels = len(column.labels) >= FEWEST_GROUPS
        if column.kind == "date" or not (individual or is_key or is_identifier or has_many_labels):
            return 0
        known = column.values[~column.missing]
        sizes = np.unique(known, return_counts=True)[1]
        if len(sizes) < FEWEST_NAMED_GROUPS or (known != np.round(known)).any():
            return 0
        if len(known) - len(sizes) < LEAST_REPEATS * n_rows or 2 * sizes.max() > n_rows:
            return 0
        if is_identifier or (individual and individual["key"]):
            return len(sizes)
        if len(sizes) >= FEWEST_GROUPS and (individual or self._are_near_copies(column.name)):
            return len(sizes)
        return 0

    def _are_near_copies(self, name: str) -> bool:
        """Whether most measurements are nearly the same within each of a column's groups."""
        measured = [values for own, values in self.ranked_measurements.items() if own != name]
        column = self.sample[name]
        known = ~column.missing
        if len(measured) < 2 or not known.any():
            return False
        groups = patterns_of([column.values[known]])
        return bool(np.median([_explained(each[known], groups) for each in measured]) >= ALIKE)

    def drifting_time(self, group: str | None) -> str | None:
        """The time column along which the target wanders most, if it does along any.

        Args:
            group: The repeating identifier. One individual's rows are no sign of a drift.
        """
        last_input = [name for name in self.table.input_names if name != group]
        names = [c.name for c in self.candidates if c.name != group and [c.name] != last_input]
        times = [name for name in names if could_be_time(self.table[name], self.table)]
        if not times:
            return None
        drift, name = max((_drift(self.sample, name, group), name) for name in times)
        return name if drift >= LEAST_DRIFT else None


def _drift(table: Table, time: str, group: str | None) -> float:
    """The share of the target's variance that periods explain, if an F-test finds it real.

    Ten long periods show a trend, and many short ones a target that stays near its last value.
    """
    from scipy.special import fdtrc

    table = table.take(np.flatnonzero(~table[time].missing))
    try:
        times = moments(_with_own_labels(table[time]), table)
    except InputError:
        return 0.0
    n_moments = len(np.unique(times))
    if n_moments < (FEWEST_YEARS if is_year(table[time]) else FEWEST_MOMENTS):
        return 0.0
    target = table[table.target or ""]
    signals = (
        as_numbers(target) if table.exposures is None else [ranks(target.values / table.exposures)]
    )
    drifts = [0.0]
    for n_periods in (min(n_moments, 10), min(n_moments, max(10, len(times) // 5))):
        period, kept = periods(times, np.arange(1, n_periods) / n_periods), np.arange(len(times))
        if group:
            pairs = patterns_of([period, table[group].values])
            kept = np.unique(pairs, return_index=True)[1]
        period = patterns_of([period[kept]])
        between, within = period.max(), len(kept) - period.max() - 1
        for signal in signals:
            share = min(_explained(signal[kept], period), 1 - 1e-12)
            if share < LEAST_DRIFT:
                continue
            f_ratio = 1 + share / (1 - share) * (between + within) / between
            if fdtrc(between, within, f_ratio) < DRIFT_LEVEL:
                drifts.append(share)
    return max(drifts)


def _explained(values: Floats, groups: Ints) -> float:
    """The share of the variance between groups, adjusted for their number (Kelley's ε²)."""
    sizes = np.bincount(groups)
    if len(sizes) >= len(values) or not np.ptp(values):
        return 0.0
    residuals = values - (np.bincount(groups, values) / sizes)[groups]
    return float(1 - (residuals**2).sum() / (len(values) - len(sizes)) / values.var(ddof=1))


def _with_own_labels(column: Column) -> Column:
    """A sample's column with no other rows' labels, since each is slow to read as a date."""
    if column.kind == "number":
        return column
    used, positions = np.unique(column.values, return_inverse=True)
    labels = tuple(column.labels[each] for each in used)
    return replace(column, values=positions, labels=labels, written=None)
