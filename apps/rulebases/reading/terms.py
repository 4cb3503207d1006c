"""The cards of the page "Inputs and terms"."""

from typing import Any, NamedTuple

import numpy as np

from apps.rulebases.analysis.model_analysis import ModelAnalysis, TrainingSample, cells_of
from apps.rulebases.display.charts import terms_figure
from apps.rulebases.display.colors import term_color
from apps.ui.graphics import chip
from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.consequents import OutputTerm
from fuzzyweb.engine.model.explaining.histograms import histogram_of
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.variables.scale import Scale

MOST_CATEGORIES = 20


class TermRow(NamedTuple):
    chip: str
    fully: str  # empty for a term with no name, whose chip says this
    partly: str
    stands_for: str = ""  # for an output term: the answer that a full match of it alone gives


def input_card(analysis: ModelAnalysis, index: int, rows: TrainingSample | None) -> dict[str, Any]:
    variable = analysis.model.inputs[index]
    cells, weights = cells_of(analysis.model, rows, index)
    card = {"index": index, "name": variable.name, "is_used": index in analysis.model.used_inputs}
    if cells is not None and np.isnan(cells).any():
        card |= {
            "blanks": np.average(np.isnan(cells), weights=weights),
            "stand_in": variable.cell_words(variable.fill) if variable.fills_blanks else "",
        }
    if variable.scale:
        return card | _number_card(variable.scale, cells, weights, f"terms-{index}")
    return card | _category_card(variable, cells, weights)


def output_card(analysis: ModelAnalysis, rows: TrainingSample | None) -> dict[str, Any]:
    model = analysis.model
    output = model.output
    assert output is not None
    card = _number_card(output, *cells_of(model, rows, None), "terms-output")
    card["terms"] = [
        row._replace(stands_for=model.wording.stands_for(OutputTerm(at)))
        for at, row in zip(output.in_order, card["terms"], strict=True)
    ]
    return card | {"index": None, "name": model.target, "is_used": True}


def term_rows(scale: Scale) -> list[TermRow]:
    ordered = {at: scale.terms[at] for at in scale.in_order}
    return [
        TermRow(
            chip(scale.term_names[at], term_color(scale, [at])),
            scale.core_words(term.outline).removeprefix("about ") if term.name else "",
            scale.fading_words(term.outline).removeprefix("partly "),
        )
        for at, term in ordered.items()
    ]


def _number_card(
    scale: Scale, cells: Floats | None, weights: Floats | None, chart_id: str
) -> dict[str, Any]:
    figure = terms_figure(scale, cells, weights=weights)
    figure["layout"]["showlegend"] = False
    return {"terms": term_rows(scale), "figure": figure, "id": chart_id}


def _category_card(variable: Input, cells: Floats | None, weights: Floats | None) -> dict[str, Any]:
    names = variable.term_names
    counts = histogram_of(variable, cells, weights).counts
    shares = counts / (counts.sum() or np.nan)
    order = np.arange(len(names)) if variable.is_ordered else np.argsort(-shares, kind="stable")
    categories = [(names[at], shares[at]) for at in order[:MOST_CATEGORIES]]
    return {"categories": categories, "n_more": len(names) - len(categories)}
