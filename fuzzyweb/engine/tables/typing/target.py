"""Choose the target, and whether it is a quantity or a class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.numerals import is_number
from fuzzyweb.engine.tables.options import Task
from fuzzyweb.engine.tables.raw_table import RawTable
from fuzzyweb.engine.tables.table import MISSING, Column, Table
from fuzzyweb.engine.tables.typing import roles
from fuzzyweb.engine.tables.typing.counts import FEWEST_COUNTS, holds_counts, is_named_as_classes

MOST_NUMBERED_CLASSES = 10
PROBE = 100
CHOSEN = "that was chosen for it"
COUNTS = "its whole numbers look like counts"


def default_target(columns: Sequence[Column], raw: RawTable) -> str | None:
    """The last column that could be predicted, if there is one."""
    # A last column of too many labels is still meant as the target, and is refused as such.
    usable = [column for column in columns if column.unused in ("", roles.TOO_MANY)]
    pairs = zip(raw.names, raw.declarations, strict=False)
    indexes = {name for name, declared in pairs if declared.is_index}
    return next((c.name for c in reversed(usable) if c.name not in indexes and _varies(c)), None)


def _varies(column: Column) -> bool:
    known = np.where(column.missing, np.nan, column.values)
    return bool(column.fault or np.fmin.reduce(known) < np.fmax.reduce(known))


def with_target(table: Table, target: str | None, task: Task | None = None) -> Table:
    """The same table with another target or task. The column implies the task if none is given."""
    if task not in (None, "regression", "classification"):
        raise InputError(f"The task must be regression or classification, not “{task}”.")
    table = replace(table, columns=tuple(map(_as_read, table.columns)), target=None, task_reason="")
    if target is None:
        return table
    column = table[target]
    implied, reason = _implied_task(table, column, task)
    if table.exposure is not None:
        if column.kind != "number" and not all(map(is_number, column.labels)):
            raise InputError(f"With an exposure, the target must hold numbers, unlike “{target}”.")
        implied, reason = "regression", f"it is a rate times the exposure “{table.exposure}”"
    if task not in (None, implied):
        reason = CHOSEN
    typed = _as_quantity(column) if (task or implied) == "regression" else _as_classes(column)
    columns = tuple(typed if other is column else other for other in table.columns)
    return replace(table, columns=columns, target=target, task_reason=reason)


def _implied_task(table: Table, column: Column, chosen: Task | None) -> tuple[Task, str]:
    """Where a few whole numbers leave it open, a task that was chosen settles it."""
    if column.kind != "number":
        return "classification", "it holds labels"
    if column.declared:
        return "regression", "it is declared as a number"
    if column.format.is_duration:
        return "regression", "it holds durations"
    if any((part > np.floor(part)).any() for part in (column.values[:PROBE], column.values)):
        return "regression", "it holds numbers with decimals"
    known = column.values[~column.missing]
    n_distinct = len(np.unique(known))
    if n_distinct > min(MOST_NUMBERED_CLASSES, max(2, len(known) / 2)) or len(known) <= 2:
        return "regression", f"it holds {n_distinct:,} different whole numbers"
    if chosen and n_distinct > 2:
        return chosen, CHOSEN
    if holds_counts(table, column):
        return "regression", COUNTS
    return "classification", f"it holds only {n_distinct} different whole numbers"


def notes_on_task(table: Table) -> Iterator[str]:
    """A note where a target of a few whole numbers could as well have had the other task."""
    if table.target is None or table.task_reason == CHOSEN:
        return
    target = table[table.target]
    has_numbered_classes = target.guessed == "number" and len(target.labels) >= FEWEST_COUNTS
    if table.task_reason == COUNTS:
        yield (
            f"“{target.name}” was taken as a count, and is predicted as a number. If its numbers "
            "stand for classes, set the task to classification."
        )
    elif has_numbered_classes and not is_named_as_classes(target):
        yield (
            f"“{target.name}” was taken as {len(target.labels)} classes. If it is a count or a "
            "rating, set the task to regression."
        )


def _as_quantity(column: Column) -> Column:
    if column.kind == "number":
        return column
    try:
        values = column.numbers()
    except InputError as error:
        raise InputError(f"Regression needs a target of numbers. {error}") from None
    return replace(
        column, kind="number", values=values, written=column.spellings, guessed=column.kind
    )


def _as_classes(column: Column) -> Column:
    """Each distinct number is a class, under its most usual spelling."""
    if column.kind == "category":
        return column
    if column.kind != "number":
        return replace(column, kind="category", guessed=column.kind)
    written, known = column.spellings, ~column.missing
    distinct, codes = np.unique(column.values[known], return_inverse=True)
    class_of_text = np.full(len(written.texts), MISSING)
    class_of_text[written.positions[known]] = codes
    by_use = np.argsort(written.counts, kind="stable").tolist()
    spelling = {int(class_of_text[index]): written.texts[index] for index in by_use}
    labels = tuple(spelling[code] for code in range(len(distinct)))
    values = class_of_text[written.positions]
    return replace(
        column, kind="category", values=values, labels=labels, written=written, guessed="number"
    )


def _as_read(column: Column) -> Column:
    """A former target, with the type that it had before."""
    if column.guessed is None:
        return column
    if column.guessed == "number":
        values = column.values if column.fault else column.numbers()
        return replace(column, kind="number", values=values, labels=(), guessed=None)
    values = column.codes(column.labels) if column.kind == "number" else column.values
    return replace(column, kind=column.guessed, values=values, guessed=None)
