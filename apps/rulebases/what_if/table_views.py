"""The page of the decision table: a grid with one cell selected, or a list."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse

from apps.core.access import Request, shareable
from apps.core.lists import paginate
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.conditions import chip_in_rule, condition_chip
from apps.rulebases.display.rules import displays
from apps.rulebases.model_page import ModelPage
from apps.rulebases.what_if.controls import Control, in_address
from apps.rulebases.what_if.decision_table import DecisionTable, TableCell
from apps.rulebases.what_if.question import Question
from apps.rulebases.what_if.reasons import Reasons
from fuzzyweb.engine.analysis.decision_table import Level, rules_reaching
from fuzzyweb.engine.analysis.grid import MARGIN
from fuzzyweb.engine.model.cases import Case, parts_told_by_trends
from fuzzyweb.engine.model.explaining.explanation import explain
from fuzzyweb.engine.model.rules import Condition
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.words import listed

LINES_A_PAGE, RULES_A_CELL = 100, 20
MOST_COLUMNS = 30  # in the list; with more inputs than this, it shows each rule as a sentence


@shareable
def table(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    analysis, question = model_page.analysis, Question.of(model_page)
    shown = DecisionTable(analysis, request.GET, question)
    context: dict[str, Any] = {"table": shown, "question": question, "margin": MARGIN}
    if shown.show == "list":
        page = paginate(request, analysis.antecedents, LINES_A_PAGE)
        context |= {"page": page, "kept_fields": _slice_fields(shown), **_listed(analysis, page)}
    else:
        context["selection"] = shown.selected and _selection(shown, shown.selected)
        context["held_controls"] = _held_controls(shown)
        context["kept_fields"] = [("was", shown.axes_key), *_case_fields(shown, shown.inputs)]
    return model_page.render("decision_table/page", "decision_table/form", **context)


def _slice_fields(table: DecisionTable) -> list[tuple[str, object]]:
    """What the list keeps in the address, so that the way back leads to the same slice."""
    axes = zip(("down", "across"), table.inputs, strict=False)
    return [*axes, *_case_fields(table, table.question.changed)]


def _case_fields(table: DecisionTable, inputs: Iterable[int]) -> list[tuple[str, object]]:
    """The picked row, and the values that these inputs were given."""
    question, variables = table.question, table.analysis.model.variables
    given = (index for index in inputs if index in question.changed)
    fields: list[tuple[str, object]] = [
        (f"v{index}", in_address(variables[index], question.changed[index])) for index in given
    ]
    if picked := question.picked:
        fields += [("row", picked.number), *([("file", "test")] if picked.in_test_file else [])]
    return fields


def _held_controls(table: DecisionTable) -> list[Control]:
    """Beside rules, an input is chosen by its terms."""
    controls = [each for each in table.question.controls(table.case) if each.index in table.held]
    for control in controls if table.show == "rules" else ():
        control.term = table.held[control.index].term
    return controls


def _listed(analysis: ModelAnalysis, groups: Iterable[list[int]]) -> dict[str, Any]:
    """As in figure 6 of Alcalá et al.: a row for each antecedent and a column for each input."""
    model, groups = analysis.model, list(groups)
    named = [model.rules[group[0]].conditions_by_input for group in groups]
    columns = sorted({index for conditions in named for index in conditions or ()})
    if len(columns) > MOST_COLUMNS:
        named, columns = [None] * len(groups), []
    shown = iter(displays(analysis, (i for group in groups for i in group), with_pictures=False))
    lines = []
    for by_input, group in zip(named, groups, strict=True):
        rules = [next(shown) for _ in group]
        chips = {i: chip_in_rule(model, rules[0].rule, c) for i, c in (by_input or {}).items()}
        lines.append((by_input and [chips.get(index, "") for index in columns], rules))
    return {"columns": [model.inputs[index].name for index in columns], "lines": lines}


def _selection(table: DecisionTable, cell: TableCell) -> dict[str, Any]:
    analysis, model, case = table.analysis, table.analysis.model, table.case_at(cell)
    levels = {**cell.place, **{i: each for i, each in table.held.items() if each.term is not None}}
    terms = {index: level.term for index, level in levels.items() if level.term is not None}
    inputs = model.inputs
    place = [(inputs[i].name, _level_words(inputs[i], i, level)) for i, level in levels.items()]
    centre = [
        f"{inputs[i].name} is {inputs[i].value_words(case.values[i])}"
        for i in terms
        if inputs[i].scale
    ]
    reasons = Reasons(analysis, explain(analysis.averaged, case), with_pictures=False)
    firing = {each.rule for each in reasons.explanation.firings}
    neighbours = [i for i in rules_reaching(model, table.case, cell.place) if i not in firing]
    others = [index for index in cell.rules if index not in firing and index not in neighbours]
    usual = Case.typical(model).values
    values = {
        f"v{i}": in_address(model.inputs[i], case.values[i])
        for i in model.used_inputs
        if case.values[i] != usual[i] or i in parts_told_by_trends(model)
    }
    return {
        "cell": cell,
        "place": place,
        "centre": listed(centre),
        "reasons": reasons,
        "idle": [
            _idle(analysis, "Neighbours", "They fire elsewhere in this cell.", neighbours),
            _idle(analysis, "Also in this cell", "They do not fire for its case.", others),
        ],
        "case_query": urlencode(values),
        "rule_query": urlencode({f"t{index}": term for index, term in terms.items()}),
    }


def _level_words(variable: Input, index: int, level: Level) -> str:
    if level.term is None:
        return variable.value_words(level.cell)
    return condition_chip(variable, Condition(index, (level.term,)))


def _idle(analysis: ModelAnalysis, title: str, note: str, rules: list[int]) -> dict[str, Any]:
    """Rules that belong with a cell, but do not fire for its case."""
    shown = displays(analysis, rules[:RULES_A_CELL], with_pictures=False)
    return {"title": title, "note": note, "rules": shown, "n_more": len(rules) - len(shown)}
