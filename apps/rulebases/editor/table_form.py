"""The form in which a whole decision table is filled in, with a click or a key for each cell."""

from itertools import product
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.colors import answer_color
from apps.rulebases.editor.forms import EditForm, number_field
from fuzzyweb.engine.analysis.grid import Place
from fuzzyweb.engine.analysis.rule_table import RuleTable, with_numbers
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.consequents import Constant
from fuzzyweb.engine.model.rule_base import RuleBase


class Brush(NamedTuple):
    """An answer that cells can be given."""

    key: int  # from 1
    words: str
    color: str
    number: forms.BoundField | None  # what it stands for, if it is a plain number


class Cell(NamedTuple):
    field: forms.BoundField
    brush: Brush | None


class Grid(NamedTuple):
    """The first input runs down and the second across. The others are as `caption` says."""

    caption: str
    rows: list[tuple[str, list[Cell]]]


class TableForm(EditForm):
    template = "rulebases/editor/table.html"
    in_page = True

    def __init__(self, analysis: ModelAnalysis, data: QueryDict | None) -> None:
        super().__init__(analysis, data)
        if not (table := RuleTable.of(self.model)):
            raise InputError("These rules are no table.")
        self.table, self.answers = table, dict(enumerate(table.answers, 1))
        keys = {answer: key for key, answer in self.answers.items()}
        for place in table.places:
            rule = self.model.rules[table.rules[place]] if place in table.rules else None
            self.fields[_field_name(place)] = forms.IntegerField(
                label=self._words(dict(enumerate(place))),
                initial=keys[rule.consequent] if rule else None,
                min_value=1,
                max_value=len(keys),
                required=False,
                widget=forms.HiddenInput,
            )
        for key, (answer, name) in enumerate(table.answers.items(), 1):
            if isinstance(answer, Constant):
                label = f"The number of {name or f'answer {key}'}"
                self.fields[f"number-{key}"] = number_field(label, answer.number)

    @property
    def subject(self) -> object:
        return self.model.rules, self.answers, [each.term_names for each in self.model.inputs]

    def apply(self, changed: dict[str, Any]) -> RuleBase:
        cells = {
            place: self.answers.get(changed[name])
            for place in self.table.places
            if (name := _field_name(place)) in changed
        }
        numbers = {
            answer: changed[name]
            for key, answer in self.answers.items()
            if (name := f"number-{key}") in changed
        }
        return with_numbers(self.table.filled(cells), numbers)

    def _words(self, terms: dict[int, int]) -> str:
        inputs = self.model.inputs
        return " and ".join(
            f"{inputs[index].name} is {inputs[index].term_names[term]}"
            for index, term in terms.items()
        )

    # For the template

    @property
    def brushes(self) -> list[Brush]:
        values = [answer.typical_answer(self.model) for answer in self.answers.values()]
        brushes = []
        for key, (answer, name) in enumerate(self.table.answers.items(), 1):
            color = answer_color(self.model, values[key - 1], min(values), max(values))
            number = self[f"number-{key}"] if f"number-{key}" in self.fields else None
            brushes.append(Brush(key, name or answer.words(self.model), color, number))
        return brushes

    @property
    def down(self) -> str:
        return self.model.inputs[0].name if len(self.model.inputs) > 1 else ""

    @property
    def across(self) -> Any:
        return self.model.inputs[:2][-1]

    @property
    def grids(self) -> list[Grid]:
        brushes = {str(brush.key): brush for brush in self.brushes}
        rows: dict[Place, str] = {(): ""}
        if self.down:
            rows = {(at,): name for at, name in enumerate(self.model.inputs[0].term_names)}

        def cells(row: Place, others: Place) -> list[Cell]:
            columns = range(len(self.across.term_names))
            fields = (self[_field_name((*row, column, *others))] for column in columns)
            return [Cell(field, brushes.get(str(field.value()))) for field in fields]

        return [
            Grid(
                self._words(dict(enumerate(others, 2))),
                [(name, cells(row, others)) for row, name in rows.items()],
            )
            for others in product(*(range(len(each.term_names)) for each in self.model.inputs[2:]))
        ]


def _field_name(place: Place) -> str:
    return "-".join(map(str, ("cell", *place)))
