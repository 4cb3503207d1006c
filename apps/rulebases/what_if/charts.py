"""The response of a model around one case, as charts."""

import zlib
from typing import Any

import numpy as np

from apps.rulebases.analysis.model_analysis import TrainingSample
from apps.rulebases.display.charts import INK
from apps.rulebases.display.colors import answer_color
from apps.ui.charts import (
    Figure,
    Style,
    axis,
    class_style,
    day_ticks,
    faded,
    figure,
    line,
    points,
    text,
    texts,
)
from fuzzyweb.engine.analysis.what_if import vary
from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.input import Input

CURVE_STEPS, SURFACE_STEPS = 200, 61
MOST_CATEGORIES = 50
SCALE = [[0, "var(--scale-low)"], [0.5, "var(--sunken)"], [1, "var(--scale-high)"]]
RING = {"color": INK.color, "symbol": "circle-open", "size": 14, "line": {"width": 2}}


def response_figure(model: RuleBase, case: Case, index: int) -> Figure:
    """The answer along one input, with the others as in the case."""
    variable = model.inputs[index]
    x = _steps(variable, CURVE_STEPS)
    if not variable.labels:
        x = np.union1d(x, variable.landmarks)
    found = vary(model, case, {index: x})
    known = model.reasoning.answered(found.covered)
    draw = points if variable.labels else line
    curves = _curves(model, found)
    traces = [draw(x, np.where(known, y, np.nan), name, style) for name, style, y in curves]
    if not known.all():
        default = np.where(known, np.nan, 0 if model.classes else found.answers)
        traces.append(draw(x, default, "No rule applies", Style("var(--muted)", "dot", "x")))
    if case.is_known(index):
        now = model.infer(case.columns(), with_chances=True)
        shown = model.positive if model.positive_class else now.answers[0]
        y = now.answers[0] if now.chances is None else now.chances[0, shown]
        traces.append(points([case.values[index]], [y], "This case", INK, marker=RING))
    for trace in traces if variable.calendar else ():
        trace["text"] = [variable.cell_words(cell) for cell in trace["x"]]
        trace["hovertemplate"] = "%{text}: %{y:,.4~g}"
    y_axis = axis(model.target + model.per_exposure)
    if model.classes:
        title = model.wording.chance_title.capitalize()
        y_axis = axis(title, range=[-0.03, 1.03], tickformat=".0%")
    return figure(traces, xaxis=_axis_of(variable), yaxis=y_axis, uirevision=str(index))


def _curves(model: RuleBase, found: Prediction) -> list[tuple[str, Style, Floats]]:
    """Of two classes, one curve says it all."""
    if found.chances is None:
        return [(model.target, class_style(0), found.answers)]
    if model.positive_class:
        style = Style(answer_color(model, model.positive), "solid", "circle")
        name = f"{model.target} is {model.positive_class}"
        return [(name, style, found.chances[:, model.positive])]
    return [(name, class_style(at), found.chances[:, at]) for at, name in enumerate(model.classes)]


def surface_figure(
    model: RuleBase, case: Case, across: int, up: int, rows: TrainingSample | None
) -> Figure:
    """The answer over two inputs as colour, with rows of data coloured by their true value."""
    y, x = (_steps(model.inputs[index], SURFACE_STEPS) for index in (up, across))
    found = vary(model, case, {up: y, across: x})
    answers = found.answers
    known = model.reasoning.answered(found.covered)
    low, high = np.percentile(np.append(answers, rows.rates if rows else []), [1, 99])
    low, high = min(low, answers.min()), max(high, answers.max())
    title = {"text": text(model.target + model.per_exposure), "side": "right"}
    # Each trace has the scale for itself: Plotly hangs if contours and markers share a colour axis.
    surface = {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": np.where(known, answers, np.nan).reshape(len(y), len(x)),
        "zmin": low,
        "zmax": high,
        "hovertemplate": "%{z:,.4~g}<extra></extra>",
        "hoverongaps": False,
        "colorscale": SCALE,
        "colorbar": {"title": title, "thickness": 12, "outlinewidth": 0, "tickformat": ",.4~r"},
    }
    if high > low and not (model.inputs[up].labels or model.inputs[across].labels):
        lines = {"color": faded("var(--text)", 0.25), "width": 0.5}
        surface |= {"type": "contour", "ncontours": 20, "line": lines}
    traces = [surface]
    if rows:
        edge = {"color": faded("var(--text)", 0.6), "width": 0.7}
        marker = {"color": rows.rates, "colorscale": SCALE, "cmin": low, "cmax": high, "line": edge}
        look = {"marker": marker, "hovertemplate": "Actual: %{marker.color:,.4~g}<extra></extra>"}
        xs, ys = (_spread_out(model.inputs[index], rows.columns[index]) for index in (across, up))
        traces.append(points(xs, ys, "Rows", INK, **look))
    return figure(
        traces,
        xaxis=_axis_of(model.inputs[across], showgrid=False),
        yaxis=_axis_of(model.inputs[up], showgrid=False),
        showlegend=False,
        uirevision=f"{across}-{up}",
    )


def _spread_out(variable: Input, cells: Floats) -> Floats:
    """The rows of one category would hide each other on one line, so they fill its band."""
    if not variable.labels:
        return cells
    rng = np.random.default_rng(zlib.crc32(variable.name.encode()))
    return cells + rng.uniform(-0.35, 0.35, len(cells))


def _steps(variable: Input, count: int) -> Floats:
    if not variable.labels:
        return np.linspace(*variable.span, count)
    return variable.centres[:MOST_CATEGORIES]


def _axis_of(variable: Input, **options: Any) -> dict[str, Any]:
    if not variable.labels:
        return axis(
            variable.name,
            range=variable.span,
            **day_ticks(variable.calendar, variable.span),
            **options,
        )
    names = texts(variable.labels[:MOST_CATEGORIES])
    ticks = {"tickvals": range(len(names)), "ticktext": names, "range": [-0.5, len(names) - 0.5]}
    return axis(variable.name, **ticks, **options)
