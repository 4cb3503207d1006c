"""The table of a refit, as its model reads it.

A model reads a column whatever the letter case of its name, the spelling of its categories or its
unit. Directions and new rules must mean the same by that column as the model's own rules do.
"""

from dataclasses import replace

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.knowledge.given import Knowledge
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.cells.labels import match
from fuzzyweb.engine.tables.matching import matched_target
from fuzzyweb.engine.tables.table import Column, Table


def aligned(model: RuleBase, table: Table, knowledge: Knowledge) -> tuple[Table, Knowledge]:
    """The table and the directions in the model's names, categories, units and classes."""
    if table.exposure and not model.exposure:
        raise InputError(f"The model’s rules give no rate, but “{table.exposure}” is an exposure.")
    taken = {model.target, *(variable.name for variable in model.variables)}
    read = {
        table.find(variable.name, variable.format).name: _as_read(variable, table)
        for variable in model.variables
        if table.has(variable.name, variable.format, taken)
    }
    read[table.target or ""] = matched_target(
        table, model.target, model.classes, model.target_format
    )
    columns = tuple(read.get(column.name, column) for column in table.columns)
    names = {old: column.name for old, column in read.items()}
    directions = {names.get(name, name): way for name, way in knowledge.directions.items()}
    table = replace(
        table,
        columns=columns,
        target=model.target,
        positive=_positive(model, table),
        exposure=model.exposure.name if model.exposure else None,
    )
    return table, replace(knowledge, directions=directions)


def _as_read(variable: Input, table: Table) -> Column:
    name, format = variable.name, variable.format
    column = table.find(name, format)
    categories = range(len(variable.labels))
    # A flag that is a mark or nothing has only one label. With none, cells are read as numbers.
    labels = [str(label) for label in map(variable.written, categories) if label]
    try:
        read = matched_target(table, name, labels, format)
    except InputError as error:  # No rule reads it yet, and none could.
        return replace(column, name=name, unused=str(error).removesuffix("."))
    return replace(read, unused=column.unused, ordered=bool(labels) and variable.is_ordered)


def _positive(model: RuleBase, table: Table) -> str | None:
    """The class that was chosen for the table, if any, and otherwise the model's own."""
    if model.positive_class and table.positive:
        [position] = match([table.positive], model.classes)
        if position >= 0:
            return model.classes[position]
    return model.positive_class
