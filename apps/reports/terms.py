"""Each input's terms over its histogram, drawn with no script."""

from typing import NamedTuple

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.colors import term_color
from apps.rulebases.display.pictures import outline_path
from apps.rulebases.reading.terms import TermRow, term_rows
from fuzzyweb.engine.model.explaining.histograms import Histogram, number_histogram
from fuzzyweb.engine.model.explaining.pictures import bars_path
from fuzzyweb.engine.model.variables.scale import Scale

WIDTH, HEIGHT = 300, 60
MOST_DRAWN = 60


class TermCard(NamedTuple):
    name: str
    rows: list[TermRow]
    bars: str
    curves: list[tuple[str, str]]  # each term's path and colour
    ends: tuple[str, str]


def term_cards(analysis: ModelAnalysis) -> list[TermCard]:
    """For the numbers that the rules read, the most important first, and then the output."""
    model = analysis.model
    scales = {at: s for at in analysis.used_inputs if (s := model.inputs[at].scale) and s.terms}
    drawn = analysis.histograms(list(scales)[:MOST_DRAWN])
    cards = [_card(model.inputs[at].name, scale, drawn.get(at)) for at, scale in scales.items()]
    if model.output:
        cards.append(_card(model.target, model.output, number_histogram(model.output, None)))
    return cards


def _card(name: str, scale: Scale, rows: Histogram | None) -> TermCard:
    if rows is None:
        return TermCard(name, term_rows(scale), "", [], ("", ""))
    heights = rows.heights()
    curves = [
        (outline_path(term.outline, rows.window, WIDTH, HEIGHT), term_color(scale, [at]))
        for at, term in enumerate(scale.terms)
    ]
    bars = bars_path(0.9 * heights / (heights.max() or 1), WIDTH, HEIGHT)
    return TermCard(name, term_rows(scale), bars, curves, rows.ends)
