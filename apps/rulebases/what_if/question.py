"""Read a what-if case from the URL's query string: `row=17`, and `v3=2.5` for each change."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from apps.core.query import whole_number
from apps.rulebases.analysis.rows import written
from apps.rulebases.model_page import ModelPage
from apps.rulebases.what_if.controls import NEW_CATEGORY, Control
from fuzzyweb.engine.model.cases import Case, parts_told_by_trends
from fuzzyweb.engine.tables.cells import numerals
from fuzzyweb.engine.tables.table import UNSEEN


class PickedRow(NamedTuple):
    number: int  # from 1
    part: str  # "training", "test", or "" for a row with no target
    actual: str
    in_test_file: bool


@dataclass
class Question:
    """It starts from a row of the dataset, or else from the typical case."""

    model_page: ModelPage
    case: Case
    picked: PickedRow | None = None
    changed: dict[int, float] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, model_page: ModelPage) -> "Question":
        question, query = cls(model_page, Case.typical(model_page.model)), model_page.request.GET
        if query.get("row"):
            question._pick(query["row"], query.get("file") == "test")
        for index in model_page.model.used_variables:
            if (text := query.get(f"v{index}")) is not None:
                question._change(index, text.strip())
        question.change({})
        return question

    def change(self, cells: Mapping[int, float]) -> None:
        self.changed |= cells
        self.case = self.case.changed(self.changed)
        self.case = self.case.with_dates_settled(self.model_page.model, self.changed)

    def _pick(self, text: str, in_test_file: bool) -> None:
        stored, model = self.model_page.stored, self.model_page.model
        version = stored.test_file if in_test_file else stored.dataset
        if not self.model_page.viewer.sees_rows:
            self.problems.append("Only members can open a row, so this starts from typical values.")
        elif not version:
            self.problems.append("This rule base has no dataset to take a row from.")
        elif in_test_file and "test" not in self.model_page.analysis.results:
            self.problems.append("The test file lacks a column that the rules now read.")
        elif not (number := position_in(text, version.n_rows + 1)):
            self.problems.append(f"Choose a row from 1 to {version.n_rows:,}.")
        else:
            table, row, parts = version.table(), number - 1, self.model_page.analysis.parts
            self.case = Case.of_row(model, table, row)
            names = (n for n, part in parts.items() if part.version == version and row in part.rows)
            actual = written(table.find(model.target, model.target_format), row)
            self.picked = PickedRow(number, next(names, ""), actual, in_test_file)

    def _change(self, index: int, text: str) -> None:
        variable = self.model_page.model.variables[index]
        if variable.labels and text == NEW_CATEGORY:
            value: float = UNSEEN
        elif variable.labels:
            position = position_in(text, len(variable.labels))
            value = variable.blank if position is None else position
        elif variable.calendar:
            value = variable.calendar.cell_of(text)
        else:
            value = (numerals.value_of(text) or (math.nan,))[0]
        if text and math.isnan(value):
            problem = f"{variable.name} cannot be “{text[:40]}”, so it counts as missing."
            self.problems.append(problem)
        self.changed[index] = value

    def controls(self, case: Case | None = None) -> list[Control]:
        """For the inputs that the rules read, the most important first, and the exposure."""
        model = self.model_page.model
        told = set() if case else parts_told_by_trends(model).keys() - self.changed.keys()
        case = case or self.case
        ranked = self.model_page.analysis.used_inputs
        cells = (*case.values, case.exposure)
        return [
            Control(
                index,
                model.variables[index],
                cells[index],
                index in self.changed,
                case.unseen.get(index, ""),
            )
            for index in (*ranked, *model.used_variables[len(model.used_inputs) :])
            if index not in told
        ]


def position_in(text: str | None, end: int) -> int | None:
    """The whole number that `text` spells, if it is from 0 up to but not including `end`."""
    position = whole_number(text)
    return position if position is not None and position < end else None
