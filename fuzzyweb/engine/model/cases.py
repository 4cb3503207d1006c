"""One case for a model to answer, and what it answers as the case is varied."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.inference import Inference
from fuzzyweb.engine.model.matching import degrees, wire
from fuzzyweb.engine.model.rules import Condition
from fuzzyweb.engine.model.variables import CategoryInput, Input
from fuzzyweb.engine.tables.reading import read_table
from fuzzyweb.engine.tables.table import UNSEEN, Table

if TYPE_CHECKING:
    from fuzzyweb.engine.model.rule_base import RuleBase


class Case(NamedTuple):
    values: tuple[float, ...]  # for each input a number, a category's position, or NaN
    unseen: Mapping[int, str] = {}  # by input, a category that the training rows did not have

    @classmethod
    def typical(cls, model: RuleBase) -> Self:
        return cls(tuple(float(variable.fill) for variable in model.inputs))

    @classmethod
    def of_row(cls, model: RuleBase, table: Table, row: int = 0) -> Self:
        table, unseen = table.take(np.array([row])), {}
        values = tuple(float(cells[0]) for cells in model.read(table))
        for index, variable in enumerate(model.inputs):
            column = table[variable.name]
            if isinstance(variable, CategoryInput) and column.codes(variable.categories) == UNSEEN:
                unseen[index] = column.spellings.texts[column.spellings.positions[0]]
        return cls(values, unseen)

    def changed(self, values: Mapping[int, float]) -> Case:
        return Case(
            tuple(values.get(index, value) for index, value in enumerate(self.values)),
            {index: text for index, text in self.unseen.items() if index not in values},
        )

    def filled(self, model: RuleBase) -> list[float]:
        pairs = zip(model.inputs, self.values, strict=True)
        return [variable.fill if math.isnan(value) else value for variable, value in pairs]

    def columns(self, n_rows: int = 1) -> list[Floats]:
        return list(np.broadcast_to(np.array(self.values)[:, None], (len(self.values), n_rows)))


def table_of_rows(model: RuleBase, rows: Sequence[Mapping[str, Any]]) -> Table:
    """Rows given as dicts by column name, read as a file's would be. None is a missing cell."""
    names = [variable.name for variable in model.inputs]
    for number, row in enumerate(rows, 1):
        if absent := [f"“{name}”" for name in names if name not in row]:
            raise InputError(f"Row {number} lacks {', '.join(absent)}, which the model needs.")
    return read_table({name: [row[name] for row in rows] for name in names})


def vary(model: RuleBase, case: Case, steps: Mapping[int, Floats]) -> Inference:
    """The answers at every combination of these inputs' steps, the last one changing fastest."""
    grids = np.meshgrid(*steps.values(), indexing="ij")
    columns = case.columns(grids[0].size)
    for index, grid in zip(steps, grids, strict=True):
        columns[index] = grid.ravel()
    return model.infer(columns, with_shares=True)


def peaks(variable: Input) -> Floats:
    """For each term, the value that it describes best."""
    if isinstance(variable, CategoryInput):
        return np.arange(len(variable.categories), dtype=float)
    return np.array([term.peak for term in variable.terms])


def term_degrees(variable: Input, values: Floats) -> Floats:
    """Terms x values: how well each term describes each value, none of which may be missing."""
    if isinstance(variable, CategoryInput):
        return np.equal.outer(peaks(variable), values).astype(float)
    conditions = [Condition(0, (term,)) for term in range(len(variable.term_names))]
    return degrees(wire([variable], conditions, "minimum"), [values])
