"""The response of a model around one case, as charts."""

import zlib
from typing import Any, NamedTuple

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
MOST_CATEGORIES = 20
SCALE = [[0, "var(--scale-low)"], [0.5, "var(--sunken)"], [1, "var(--scale-high)"]]
RING = {"color": INK.color, "symbol": "circle-open", "size": 14, "line": {"width": 2}}


class _Steps(NamedTuple):
    """The cells of one input at which the model is asked, and the axis that shows them."""

    variable: Input
    cells: Floats

    @property
    def places(self) -> Floats:
        return self.places_of(self.cells)

    def places_of(self, cells: Floats) -> Floats:
        """A category that is not shown has the place NaN."""
        if not self.variable.labels:
            return cells
        is_at = cells[:, None] == self.cells
        return np.where(is_at.any(axis=1), is_at.argmax(axis=1), np.nan)

    def scattered(self, cells: Floats) -> Floats:
        """The rows of one category would hide each other on one line, so they fill its band."""
        rng = np.random.default_rng(zlib.crc32(self.variable.name.encode()))
        reach = 0.35 if self.variable.labels else 0
        return self.places_of(cells) + rng.uniform(-reach, reach, len(cells))

    def axis(self, **options: Any) -> dict[str, Any]:
        variable, title, count = self.variable, self.variable.name, len(self.cells)
        if not variable.labels:
            ticks = day_ticks(variable.calendar, variable.span)
            return axis(title, range=variable.span, **ticks, **options)
        if count < len(variable.labels):
            title += f" ({count} of {len(variable.labels):,} categories)"
        names = texts(variable.labels[int(cell)] for cell in self.cells)
        ticks = {"tickvals": range(count), "ticktext": names, "range": [-0.5, count - 0.5]}
        return axis(title, **ticks, **options)


def response_figure(model: RuleBase, case: Case, index: int) -> Figure:
    """The answer along one input, with the others as in the case."""
    variable = model.inputs[index]
    steps = _steps(model, case, index, CURVE_STEPS)
    if not variable.labels:
        steps = steps._replace(cells=np.union1d(steps.cells, variable.landmarks))
    x, found = steps.places, vary(model, case, {index: steps.cells})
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
        place = steps.places_of(np.array([case.values[index]]))
        traces.append(points(place, [y], "This case", INK, marker=RING))
    for trace in traces if variable.calendar else ():
        trace["text"] = [variable.cell_words(cell) for cell in trace["x"]]
        trace["hovertemplate"] = "%{text}: %{y:,.4~g}"
    y_axis = axis(model.target + model.per_exposure)
    if model.classes:
        title = model.wording.chance_title.capitalize()
        y_axis = axis(title, range=[-0.03, 1.03], tickformat=".0%")
    return figure(traces, xaxis=steps.axis(), yaxis=y_axis, uirevision=str(index))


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
    y, x = (_steps(model, case, index, SURFACE_STEPS) for index in (up, across))
    found = vary(model, case, {up: y.cells, across: x.cells})
    answers = found.answers
    known = model.reasoning.answered(found.covered)
    low, high = np.percentile(np.append(answers, rows.rates if rows else []), [1, 99])
    low, high = min(low, answers.min()), max(high, answers.max())
    title = {"text": text(model.target + model.per_exposure), "side": "right"}
    # Each trace has the scale for itself: Plotly hangs if contours and markers share a colour axis.
    surface = {
        "type": "heatmap",
        "x": x.places,
        "y": y.places,
        "z": np.where(known, answers, np.nan).reshape(len(y.cells), len(x.cells)),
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
        xs, ys = x.scattered(rows.columns[across]), y.scattered(rows.columns[up])
        traces.append(points(xs, ys, "Rows", INK, **look))
    return figure(
        traces,
        xaxis=x.axis(showgrid=False),
        yaxis=y.axis(showgrid=False),
        showlegend=False,
        uirevision=f"{across}-{up}",
    )


def _steps(model: RuleBase, case: Case, index: int, count: int) -> _Steps:
    """Of many categories, the case's own and others from the lowest answer to the highest."""
    variable = model.inputs[index]
    if not variable.labels:
        return _Steps(variable, np.linspace(*variable.span, count))
    cells = variable.centres
    if len(cells) <= MOST_CATEGORIES:
        return _Steps(variable, cells)
    if not variable.is_ordered:
        *_, answers = _curves(model, vary(model, case, {index: cells}))[0]
        cells = cells[np.argsort(answers, kind="stable")]
    is_shown = cells == case.values[index]
    is_shown[np.linspace(0, len(cells) - 1, MOST_CATEGORIES).round().astype(int)] = True
    return _Steps(variable, cells[is_shown])
