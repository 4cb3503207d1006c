"""The page of the decision table: a grid with one cell selected, or a list."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse

from apps.core.access import Request, shareable
from apps.core.lists import paginate
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.conditions import condition_chip
from apps.rulebases.display.rules import displays
from apps.rulebases.model_page import ModelPage
from apps.rulebases.what_if.controls import Control
from apps.rulebases.what_if.decision_table import DecisionTable, TableCell
from apps.rulebases.what_if.question import Question
from apps.rulebases.what_if.reasons import Reasons
from fuzzyweb.engine.analysis.decision_table import rules_reaching
from fuzzyweb.engine.analysis.grid import MARGIN
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.explaining.explanation import explain
from fuzzyweb.engine.model.rules import Condition
from fuzzyweb.engine.tables.cells.numerals import spell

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
    return model_page.render("decision_table/page", "decision_table/form", **context)


def _slice_fields(table: DecisionTable) -> list[tuple[str, object]]:
    """What the list keeps in the address, so that the way back leads to the same slice."""
    values = [(f"v{index}", spell(value)) for index, value in table.question.changed.items()]
    return [*zip(("down", "across"), table.inputs, strict=False), *values]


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
    conditions = {each for by_input in named if by_input for each in by_input.values()}
    chips = {each: condition_chip(model.inputs[each.input], each) for each in conditions}
    shown = iter(displays(analysis, (i for group in groups for i in group), with_pictures=False))
    lines = [
        (
            by_input and [chips[by_input[i]] if i in by_input else "" for i in columns],
            [next(shown) for _ in group],
        )
        for by_input, group in zip(named, groups, strict=True)
    ]
    return {"columns": [model.inputs[index].name for index in columns], "lines": lines}


def _selection(table: DecisionTable, cell: TableCell) -> dict[str, Any]:
    analysis, model, case = table.analysis, table.analysis.model, table.case_at(cell)
    levels = {**cell.place, **{i: each for i, each in table.held.items() if each.term is not None}}
    terms = {index: level.term for index, level in levels.items() if level.term is not None}
    place = [
        (
            model.inputs[index].name,
            condition_chip(model.inputs[index], Condition(index, (terms[index],)))
            if index in terms
            else model.inputs[index].value_words(level.cell),
        )
        for index, level in levels.items()
    ]
    rules = [*cell.rules, *(rules_reaching(model, table.case, cell.place) if cell.reach else ())]
    usual = Case.typical(model).values
    values = {
        f"v{i}": spell(case.values[i]) for i in model.used_inputs if case.values[i] != usual[i]
    }
    return {
        "cell": cell,
        "place": place,
        "rules": displays(analysis, rules[:RULES_A_CELL], with_pictures=False),
        "n_more": len(rules[RULES_A_CELL:]),
        "reasons": Reasons(analysis, explain(analysis.averaged, case), with_pictures=False),
        "case_query": urlencode(values),
        "rule_query": urlencode({f"t{index}": term for index, term in terms.items()}),
    }
