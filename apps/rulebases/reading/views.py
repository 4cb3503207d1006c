"""What a model says: its rules, terms and network, and where it is most wrong."""

from itertools import repeat

from django.http import Http404, HttpResponse

from apps.core.access import Request, member, shareable
from apps.core.lists import paginate
from apps.rulebases.analysis.rows import written
from apps.rulebases.model_page import ModelPage
from apps.rulebases.reading.network import drawing
from apps.rulebases.reading.rule_filter import RuleFilter
from apps.rulebases.reading.rule_table import rule_table
from apps.rulebases.reading.terms import input_card, output_card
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


@shareable
def terms(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    analysis, model = model_page.analysis, model_page.model
    ranked = analysis.used_inputs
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
