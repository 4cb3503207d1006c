"""A model from elsewhere, made to read the columns of a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.metrics import truth_of
from fuzzyweb.engine.model.editing import refusing
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.cells.labels import letters
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.table import Column, Table

V = TypeVar("V", bound=Input)


def likely_columns(model: RuleBase, table: Table) -> dict[str, str]:
    """For each input whose name is a column's, but for letter case and punctuation, that column.

    A part of a date keeps its name if the table has the dates.
    """
    alike: dict[str, list[str]] = {}
    for column in table.columns:
        if column.name != table.target:
            alike.setdefault(letters(column.name), []).append(column.name)
    found = {}
    for variable in model.inputs:
        names = alike.get(letters(variable.name), [])
        if variable.format.date_column and table.has(variable.name, variable.format):
            found[variable.name] = variable.name
        elif variable.name in names or len(names) == 1:
            found[variable.name] = variable.name if variable.name in names else names[0]
    return found


def require_target(model: RuleBase, table: Table) -> None:
    """Refuse a table whose target is not something that the model's answers can be scored by."""
    if table.target is None:
        raise InputError("The dataset has no target to compare the model’s answers with.")
    if letters(table.target) != letters(model.target):
        for column in table.columns:
            if letters(column.name) == letters(model.target):
                raise InputError(
                    f"The model answers “{model.target}”, but the dataset’s target is"
                    f" “{table.target}”. Make “{column.name}” its target first."
                )
    if table.task != model.task:
        answer, other = ("a class", "a number") if model.classes else ("a number", "classes")
        raise InputError(
            f"The model answers with {answer}, but the dataset’s target “{table.target}” is read as"
            f" {other}. Change the dataset’s target or task first."
        )
    truth, known = truth_of(table[table.target], model.classes)
    if model.classes and not (truth[known] < len(model.classes)).any():
        raise InputError(f"“{table.target}” holds none of the model’s classes.")


@refusing()
def attached(model: RuleBase, table: Table, columns: Mapping[str, str]) -> RuleBase:
    """The same rules, with the inputs and the target named and read as the table's columns.

    Args:
        model: The model to start from.
        table: A table whose target is what the model answers.
        columns: By the name of an input, its column. Each input that a rule reads needs one.
    """
    require_target(model, table)
    target = table[table.target or ""]
    if unknown := set(columns) - {variable.name for variable in model.inputs}:
        raise InputError(f"The model has no input “{min(unknown)}”.")
    for variable in (model.inputs[index] for index in model.used_inputs):
        if variable.name not in columns:
            raise InputError(f"The rules read “{variable.name}”, so it needs a column.")
    names = [columns.get(variable.name, variable.name) for variable in model.inputs]
    taken = {target.name}
    for name in names:
        if name in taken:
            raise InputError(f"“{name}” can stand for only one input, or for the target.")
        taken.add(name)
    inputs = tuple(
        _reading(variable, _column_for(variable, name, table))
        if variable.name in columns
        else variable
        for variable, name in zip(model.inputs, names, strict=True)
    )
    if model.exposure:
        exposure = table[table.exposure or model.exposure.name]
        model = replace(model, exposure=_reading(model.exposure, exposure))
    target_format = _format(model.target_format, target)
    if reference := model.reference:
        renamed = (replace(d, name=columns.get(d.name, d.name)) for d in reference.inputs)
        of_target = replace(reference.target, name=target.name)
        model = model.with_reference(replace(reference, inputs=tuple(renamed), target=of_target))
    return replace(
        model,
        inputs=inputs,
        target=target.name,
        target_format=target_format,
        record=model.record.renamed(columns),
    )


def _column_for(variable: Input, name: str, table: Table) -> Column:
    is_date_part = variable.format.date_column and name == variable.name
    return table.find(name, variable.format) if is_date_part else table[name]


def _format(own: ColumnFormat, column: Column) -> ColumnFormat:
    """A learned model keeps its own, by which a column in another unit is refused."""
    return column.format if own == ColumnFormat() else own


def _reading(variable: V, column: Column) -> V:
    renamed = replace(variable, name=column.name, format=_format(variable.format, column))
    cells = renamed.read(column)
    if variable.is_unseen(cells).any() and not (cells >= 0).any():
        raise InputError(f"“{column.name}” holds none of the categories of “{variable.name}”.")
    return renamed
