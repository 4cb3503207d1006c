"""The charts of terms."""

from typing import Any

import numpy as np

from apps.rulebases.display.colors import term_color
from apps.ui.charts import Figure, Style, Trace, axis, bars, day_ticks, faded, figure, line, texts
from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.explaining.explanation import Explanation
from fuzzyweb.engine.model.explaining.histograms import number_histogram
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.variables.scale import Scale

CURVE_STEPS = 200
INK = Style("var(--text)", "solid", "circle")
TRUTH_AXIS = {"range": [0, 1.05], "tickvals": [0, 0.5, 1], "tickformat": ".0%", "fixedrange": True}


def terms_figure(
    scale: Scale,
    cells: Floats | None = None,
    before: Scale | None = None,
    weights: Floats | None = None,
) -> Figure:
    """The terms over a histogram of `cells`, and dotted, the same terms before they were tuned."""
    rows, traces = number_histogram(scale, cells, weights), []
    window = min([rows.window[0], *scale.centres]), max([rows.window[1], *scale.centres])
    if (counts := rows.heights()).any():
        edges = np.linspace(*rows.window, rows.n_bars + 1)
        heights, middles = 0.9 * counts / counts.max(), edges[:-1] + np.diff(edges) / 2
        look = {"customdata": counts, "hovertemplate": "%{customdata:,.0f} rows<extra></extra>"}
        color = faded("var(--muted)", 0.17)
        traces.append(bars(middles, heights, "Rows", color, showlegend=False, **look))
    if before:
        faint = {"showlegend": False, "hoverinfo": "skip", "opacity": 0.7}
        traces += _term_lines(before, window, "dot", **faint)
    hover = "%{y:.0%} true" if scale.calendar else "%{y:.0%} true at %{x:,.4~g}"
    traces += _term_lines(scale, window, "solid", hovertemplate=hover)
    axes = {
        "xaxis": {"range": window, "showgrid": False, **day_ticks(scale.calendar, window)},
        "yaxis": axis("How true (membership)", **TRUTH_AXIS),
    }
    return figure(traces, bargap=0.08, **axes)


def centroid_figure(explanation: Explanation) -> Figure:
    """The output terms as the rules raise them, and where the whole shape balances."""
    model, point, output = explanation.model, explanation.centroid, explanation.model.output
    assert output and isinstance(model.reasoning, Mamdani)
    window = output.low, output.high
    x = np.union1d(_bends(output, window), np.linspace(*window, CURVE_STEPS))
    degrees = output.term_degrees(x)[list(model.aggregator.tally.positions)]
    shape = model.reasoning.shape(degrees, np.array(explanation.totals))
    look = {"fill": "tozeroy", "fillcolor": faded("var(--accent)", 0.25), "hoverinfo": "skip"}
    ticks = {"tickvals": output.class_positions, "ticktext": texts(model.classes)}
    top = 1.05 * max(1, shape.max())
    return figure(
        [
            line(x, shape, "What the rules say", Style("var(--accent)", "solid", "circle"), **look),
            *_term_lines(output, window, "dot", hoverinfo="name"),
            line([point, point], [0, top], "Balance point", INK, hoverinfo="name"),
        ],
        xaxis=axis(model.target, showgrid=False, **(ticks if model.classes else {})),
        yaxis=axis("Strength", **TRUTH_AXIS | {"range": [0, top]}),
    )


def _term_lines(scale: Scale, window: tuple[float, float], dash: str, **look: Any) -> list[Trace]:
    lines = []
    for at, term in enumerate(scale.terms):
        x = _bends(scale, window, at)
        y = term.outline.membership(x)
        drawn = np.convolve(y > 0, np.ones(3), "full")[1:-1] > 0  # not along the floor
        style = Style(term_color(scale, [at]), dash, "circle")
        lines.append(line(x[drawn], y[drawn], scale.term_names[at], style, **look))
    return lines


def _bends(scale: Scale, window: tuple[float, float], term: int | None = None) -> Floats:
    """Points in order, between which straight lines follow one term, or all of them."""
    terms = scale.terms if term is None else [scale.terms[term]]
    knots = np.concatenate([each.outline.knots for each in terms])
    if all(each.outline.is_straight for each in terms):  # A side may be sheer.
        knots = np.add.outer(knots, np.array([-1e-6, 0, 1e-6]) * (window[1] - window[0]))
    return np.unique(np.append(knots, window).clip(*window))
