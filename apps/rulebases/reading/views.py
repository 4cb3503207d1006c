"""What a model says: its rules, terms and network, and where it is most wrong."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

from django.http import Http404, HttpResponse

from apps.core.access import Request, member, shareable
from apps.core.lists import paginate
from apps.rulebases.analysis.folds import fold_counts
from apps.rulebases.analysis.rows import written
from apps.rulebases.display.colors import answer_color
from apps.ui.graphics import chip
from apps.rulebases.display.rules import RuleDisplay, displays
from apps.rulebases.model_page import ModelPage
from apps.rulebases.reading.effects import effect_displays
from apps.rulebases.reading.network import drawing
from apps.rulebases.reading.rule_filter import RuleFilter
from apps.rulebases.reading.terms import input_card, output_card
from fuzzyweb.engine.model.explaining.waterfall import origin_words
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import number

RULES_A_PAGE, CONDITIONS_A_PAGE, INPUTS_A_PAGE = 50, 200, 12
MOST_LISTED = 20
INPUTS_BESIDE_AN_ERROR = 6


@shareable
def detail(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    analysis, model, stored = model_page.analysis, model_page.model, model_page.stored
    form = RuleFilter(analysis, request.GET)
    per_page = CONDITIONS_A_PAGE * len(model.rules) // (model.n_conditions or 1)
    page = paginate(request, form.chosen(), min(max(per_page, 1), RULES_A_PAGE))
    versions = stored.versions.defer("document", "changes").select_related("owner")
    return model_page.render(
        "reading/rules",
        form=form,
        page=page,
        versions=versions.order_by("-created")[:MOST_LISTED] if request.viewer.sees_team else [],
        **rule_table(model_page, page, by_input=form.is_by_input),
    )


def rule_table(
    model_page: ModelPage, rules: Iterable[int], by_input: bool = True, lists_all: bool = False
) -> dict[str, Any]:
    """What the table of the rules at these positions needs, with the notes under it.

    Args:
        model_page: The page.
        rules: The positions, in order.
        by_input: Whether rules that add up stand beside their inputs' effects.
        lists_all: Whether every category is written out, as it must be on paper.
    """
    analysis, model, rules = model_page.analysis, model_page.model, list(rules)
    folds = fold_counts(model_page.stored, model_page.edits.document)
    analysis.histograms(index for rule in rules for index in model.rules[rule].inputs)  # in one go
    used = set(model.used_inputs)
    unused = [variable.name for index, variable in enumerate(model.inputs) if index not in used]

    def lines(positions: list[int], **options: Any) -> list[tuple[RuleDisplay, Any]]:
        shown = displays(analysis, positions, **options)
        return [(each, folds and folds.found[each.index]) for each in shown]

    effects = effect_displays(model_page, rules) if by_input and analysis.grouping else []
    grouped = {index for effect in effects for index in effect.rules}
    # On paper, an effect's categories are listed once, under it.
    beside, alone = ("counted", "all") if lists_all else ("folded", "folded")
    shows_rows = analysis.statistics and (by_input or not analysis.grouping)
    rows_title = model.wording.rows_title if shows_rows else ""
    n_others = 2 + analysis.is_weighted + 2 * bool(analysis.statistics) + bool(folds)
    last_steps = {
        "Limit": model.wording.limits and f"{model.target} is never {model.wording.limits}",
        "Multiply": model.exposure and f"this rate by {model.exposure.name}",
        "Answer": analysis.words["decision"],
    }
    return {
        "effects": [(e, lines(e.rules, with_pictures=False, listing=beside)) for e in effects],
        "rules": lines([index for index in rules if index not in grouped], listing=alone),
        "lists_all": lists_all,
        "effect_subject": _effect_subject(model) if effects else "",
        "origin": origin_words(analysis.averaged) if effects else "",
        "is_weighted_data": analysis.source and analysis.source.dataset.table().weight,
        "folds": folds,
        "rows_title": rows_title,
        "outcome_title": _outcome_title(model),
        "n_columns": n_others + bool(rows_title),
        "n_beside": n_others + 1,
        "last_steps": [(keyword, words) for keyword, words in last_steps.items() if words],
        "otherwise": chip(analysis.words["otherwise"], answer_color(model, model.default_answer)),
        "unused": unused + analysis.other_columns if model_page.viewer.sees_team else unused,
    }


def _effect_subject(model: RuleBase) -> str:
    if model.classes[2:]:
        return "the odds of each class"
    return ("the " if model.classes else "") + model.wording.moved(model.positive)


def _outcome_title(model: RuleBase) -> str:
    """What is measured among a rule's rows and among the rest."""
    if not model.classes:
        return f"Mean {model.target}{model.per_exposure}"
    return model.wording.common_claim or "In its class"


@shareable
def terms(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    analysis, model = model_page.analysis, model_page.model
    ranked = analysis.ranked_inputs if model.used_inputs else []
    every = list(dict.fromkeys([*ranked, *range(len(model.inputs))]))
    page, rows = paginate(request, every, INPUTS_A_PAGE), analysis.training_sample()
    cards = [input_card(analysis, index, rows) for index in page]
    if model.output and not page.has_next():
        cards.append(output_card(analysis, rows))
    shares, largest = analysis.importances, analysis.importances.max() or 1
    ranking = [(model.inputs[i].name, shares[i], shares[i] / largest) for i in ranked[:MOST_LISTED]]
    return model_page.render("reading/terms", page=page, cards=cards, ranking=ranking)


@shareable
def network(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    if not model_page.model.wording.layers:
        raise Http404
    return model_page.render("reading/network", drawing=drawing(model_page.analysis))


@member
def errors(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    analysis, model = model_page.analysis, model_page.model
    if not analysis.results:
        return model_page.render("reading/errors")
    part = "training" if request.GET.get("rows") == "training" else next(iter(analysis.results))
    version = analysis.parts[part].version
    table = version.table()
    inputs = [model.inputs[index] for index in analysis.ranked_inputs[:INPUTS_BESIDE_AN_ERROR]]
    inputs += [model.exposure] if model.exposure else []
    inputs = [each for each in inputs if table.has(each.name, each.format)]
    columns = [table.find(each.name, each.format) for each in inputs]
    spellings = [each.cell_words if each.scale else number for each in inputs]
    target = table.find(model.target, model.target_format)
    rows = [
        {
            "mistake": mistake,
            "actual": written(target, mistake.row),
            "answer": model.answer_words(mistake.answer),
            "cells": list(map(written, columns, repeat(mistake.row), spellings)),
        }
        for mistake in analysis.results[part].worst
    ]
    in_test_file = version != model_page.stored.dataset
    return model_page.render(
        "reading/errors", part=part, columns=columns, rows=rows, in_test_file=in_test_file
    )
