"""Line a test table up with the table that a model learns from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.table import UNSEEN, Column, NoColumnError, Table
from fuzzyweb.engine.tables.typing.weighting import with_weighting
from fuzzyweb.engine.tables.weights import WeightKind
from fuzzyweb.engine.tables.wording import listed_names


def matched_target(table: Table, name: str, classes: Sequence[str], format: ColumnFormat) -> Column:
    """A table's target column, read as the training target was.

    Args:
        table: The table to score on.
        name: The name of the training target.
        classes: Its classes, or none if it is a number. Any other class is added after them.
        format: How it was read.
    """
    column = table.find(name, format)
    if not classes:
        return Column(name, "number", column.numbers(format), format=format)
    codes, labels = column.codes(classes, format), tuple(classes)
    if (is_unseen := codes == UNSEEN).any():
        cells = column.spellings
        texts, positions = np.unique(cells.positions[is_unseen], return_inverse=True)
        codes[is_unseen] = len(classes) + positions
        labels += tuple(cells.texts[text] for text in texts)
    return Column(name, "category", codes, labels, format=format)


def require_known_class(target: Column, classes: Sequence[str]) -> None:
    """Refuse a `matched_target` that has classes, but none of these."""
    known = target.values[~target.missing]
    if classes and len(known) and known.min() >= len(classes):
        own = listed_names(target.labels[len(classes) :])
        raise InputError(
            f"The classes of “{target.name}” in the test rows ({own}) "
            f"match none of those in the training rows ({listed_names(classes)}). Spell them alike."
        )


def matched(test: Table, training: Table) -> Table:
    """The test table under the training table's names, and with its classes.

    A column that cannot be matched stays as it is. `require_testable` says why.
    """
    columns = {column.name: column for column in test.columns}
    exposure = [training[training.exposure]] if training.exposure else []
    for column in (*training.inputs, *exposure):
        with suppress(InputError):
            columns[column.name] = replace(test.find(column.name, column.format), name=column.name)
    target = training[training.target or ""]
    with suppress(InputError):
        columns[target.name] = _target_like(target, test)
    test = replace(test, columns=tuple(columns.values()))
    with suppress(InputError):
        return weighted_like(test, training.weight, training.weight_kind)
    return test


def weighted_like(table: Table, weight: str | None, kind: WeightKind) -> Table:
    """New rows, weighted by the column that weighted the training rows, if they have it.

    Raises:
        InputError: If one of its cells is blank, negative or no number.
    """
    if table.weight or not (weight and table.has(weight, ColumnFormat())):
        return table
    column = table.find(weight)
    numbers = Column(column.name, "number", column.numbers())
    table = replace(table, columns=tuple(numbers if c is column else c for c in table.columns))
    return replace(with_weighting(table, column.name, table.exposure), weight_kind=kind)


def require_testable(test: Table, training: Table) -> None:
    """Refuse a test table that lacks a column, has a cell that cannot be read, or other classes."""
    target, absent = training[training.target or ""], []
    exposure = [training[training.exposure]] if training.exposure else []
    for column in (*training.inputs, *exposure, target):
        try:
            other = test.find(column.name, column.format)
        except NoColumnError:
            absent.append(f"“{column.format.date_column or column.name}”")
        else:
            if column.kind == "number":
                other.numbers(column.format)
    if absent:
        raise InputError(f"The test file lacks these columns: {', '.join(dict.fromkeys(absent))}.")
    weighted_like(test, training.weight, training.weight_kind)
    if target.kind != "number":
        require_known_class(_target_like(target, test), target.labels)


def _target_like(target: Column, test: Table) -> Column:
    classes = () if target.kind == "number" else target.labels
    return matched_target(test, target.name, classes, target.format)
