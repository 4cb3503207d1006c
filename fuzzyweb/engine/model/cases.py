"""One case for a model to answer."""

import math
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.tables.cells.labels import fold
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.readers.sources import read_source
from fuzzyweb.engine.tables.reading import Data, as_table, checked_options, read_table, typed_table
from fuzzyweb.engine.tables.table import Table


class Case(NamedTuple):
    values: tuple[float, ...]  # a cell for each input
    unseen: Mapping[int, str] = {}  # by input, a category that the training rows did not have
    exposure: float = 1.0  # its cell. `columns` leaves it off, and so gives the rate.

    @classmethod
    def typical(cls, model: InferenceSystem) -> Self:
        return cls(tuple(float(variable.fill) for variable in model.inputs))

    @classmethod
    def of_row(cls, model: InferenceSystem, table: Table, row: int = 0) -> Self:
        table, unseen = table.take(np.array([row])), {}
        cells = [float(column[0]) for column in read_columns(model, table)]
        exposure = cells.pop() if model.exposure else 1.0
        values = tuple(cells)
        for index, variable in enumerate(model.inputs):
            if variable.is_unseen(values[index]):
                written = table.find(variable.name, variable.format).spellings
                unseen[index] = written.texts[written.positions[0]]
        return cls(values, unseen, exposure)

    def changed(self, values: Mapping[int, float]) -> "Case":
        """With these cells, by their positions among a model's `variables`."""
        return Case(
            tuple(values.get(index, value) for index, value in enumerate(self.values)),
            {index: text for index, text in self.unseen.items() if index not in values},
            values.get(len(self.values), self.exposure),
        )

    def with_dates_settled(self, model: InferenceSystem, spared: Container[int] = ()) -> "Case":
        """With the season and the weekday of each date as its trend tells them."""
        values = {}
        for index, leader in parts_told_by_trends(model).items():
            trend, variable = model.inputs[leader], model.inputs[index]
            if index not in spared and trend.calendar:
                dates = {trend.format.date_column: [trend.calendar.iso(self.values[leader])]}
                column = read_table(dates, verbatim=True).find(variable.name, variable.format)
                values[index] = float(variable.read(column)[0])
        return self.changed(values)

    def is_known(self, index: int) -> bool:
        """Whether an input has a value: it is neither blank nor an unseen category."""
        return not math.isnan(self.values[index]) and index not in self.unseen

    def filled(self, model: InferenceSystem) -> list[float]:
        """The cells, with the typical one wherever no value is known."""
        return [
            self.values[index] if self.is_known(index) else variable.fill
            for index, variable in enumerate(model.inputs)
        ]

    def columns(self, n_rows: int = 1) -> list[Floats]:
        return list(np.broadcast_to(np.array(self.values)[:, None], (len(self.values), n_rows)))


def parts_told_by_trends(model: InferenceSystem) -> dict[int, int]:
    """For each input that follows from the trend of the same date, the position of that trend."""
    formats = {index: model.inputs[index].format for index in model.used_inputs}
    trends = {each.date_column: at for at, each in formats.items() if each.date_part == "trend"}
    return {
        index: trends[each.date_column]
        for index, each in formats.items()
        if each.date_column in trends and each.date_part not in ("trend", "hour")
    }


def read_columns(model: InferenceSystem, table: Table) -> list[Floats]:
    """Each variable's cells. An input that no rule reads is blank if absent or unreadable."""
    columns: list[Floats] = []
    absent = []
    for index, variable in enumerate(model.variables):
        name, format = variable.name, variable.format
        try:
            if name in table or table.has(name, format, taken=model.column_names):
                columns.append(variable.read(table.find(name, format)))
                continue
            if index in model.used_variables:
                absent.append(f"“{format.date_column or name}”")
        except InputError:
            if index in model.used_variables:
                raise
        columns.append(np.broadcast_to(np.nan, table.n_rows))
    if absent:
        lacking = ", ".join(dict.fromkeys(absent))
        raise InputError(f"The model needs columns that the table lacks: {lacking}.")
    return columns


def needed_columns(model: InferenceSystem) -> list[str]:
    """The names of the columns that a file must have for the rules to be applied."""
    used = (model.variables[index] for index in model.used_variables)
    return list(dict.fromkeys(each.format.date_column or each.name for each in used))


def options_for(model: InferenceSystem, **corrections: Any) -> Options:
    """How to read a file for prediction: whole, and in the encoding that the model knows."""
    code_pages = (each.format.encoding for each in model.inputs if each.format.encoding)
    return checked_options(verbatim=True, code_page=next(code_pages, None), **corrections)


def read_for(model: InferenceSystem, data: Data, **corrections: Any) -> Table:
    """Read a file or a frame as it must be read for `model` to answer each of its rows."""
    if isinstance(data, Table):
        return as_table(data, **corrections)
    options = options_for(model, **corrections)
    return typed_table(read_source(data, options), options)


def table_of_rows(
    model: InferenceSystem, rows: Sequence[Mapping[str, Any]], **corrections: Any
) -> Table:
    """Rows given as dicts by column name, read as a file's would be. None is a missing cell."""
    used = [model.variables[index] for index in model.used_variables]
    # A part of a date may be given itself, or by its date.
    given = {fold(str(key)) for key in rows[0]} if rows else set()
    names = dict.fromkeys(
        each.name if fold(each.name) in given else each.format.date_column or each.name
        for each in used
    )
    rows = [_with_names(row, names, number) for number, row in enumerate(rows, 1)]
    columns = {name: [row.get(name) for row in rows] for name in names or [model.inputs[0].name]}
    return read_table(columns, verbatim=True, **corrections)


def _with_names(
    row: Mapping[str, Any], names: Mapping[str, None], number: int
) -> Mapping[str, Any]:
    if row.keys() >= names.keys():
        return row
    folded = {fold(str(key)): cell for key, cell in row.items() if key not in names}
    if absent := [f"“{name}”" for name in names if name not in row and fold(name) not in folded]:
        raise InputError(f"Row {number} lacks {', '.join(absent)}, which the model needs.")
    return {name: row[name] if name in row else folded[fold(name)] for name in names}
