"""Where a run's model errs: answers against the truth, and the confusion between classes."""

from functools import partial
from typing import Any

import numpy as np

from apps.core.viewer import Viewer
from apps.experiments.confusion import class_rows
from apps.experiments.models import Run, RunDetail
from apps.ui import charts
from apps.ui.charts import Figure, Style
from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.metrics import truth_of
from fuzzyweb.engine.tables.sampling import draw
from fuzzyweb.engine.tables.table import Column, Table

BINS = 16
MOST_POINTS = 4000


def errors_of(run: Run, kept: RunDetail, viewer: Viewer) -> dict[str, Any] | None:
    """On the test rows, or for the fit on all rows, which has none, on its training rows."""
    target, labels = run.version.target, tuple(run.version.outline.classes)
    if kept.predictions:
        predictions = Predictions.from_bytes(kept.predictions, with_chances=False)
        actual, answers = predictions.actual, predictions.answers
        weights = predictions.row_weights
    elif run.rule_base:
        model, table = run.rule_base.rule_base, run.version.table()
        labels, (truth, known) = model.classes, truth_of(table[target], model.classes)
        actual, answers = truth[known], model.infer(model.read(table)).answers[known]
        weights = table.weights.values[known] if table.is_weighted else None
    else:
        return None
    if labels:
        classes = class_rows(actual, answers, labels, weights)
        positive = run.experiment.positive_class(run.dataset)
        return {"labels": labels, "classes": classes, "positive": positive}
    style = charts.method_style(run.entrant.method)
    is_dotted = viewer.sees_rows and weights is None  # A dot would not show its row's weight.
    trace = _dots if is_dotted else partial(_binned, weights=weights)
    ends = [min(actual.min(), answers.min()), max(actual.max(), answers.max())]
    return {
        "fit": _figure(trace(actual, answers, style), f"Actual {target}", "Predicted", ends, ends),
        "residuals": _figure(
            trace(answers, actual - answers, style),
            f"Predicted {target}",
            "Actual minus predicted",
            [answers.min(), answers.max()],
            [0, 0],
        ),
        "is_dotted": is_dotted,
        "sampled": MOST_POINTS if is_dotted and len(actual) > MOST_POINTS else None,
    }


def _dots(x: Floats, y: Floats, style: Style) -> charts.Trace:
    """Of many, a sample that keeps those far out."""
    rows = draw(Table((Column("x", "number", x), Column("y", "number", y))), MOST_POINTS).rows
    marker = {"color": charts.faded(style.color, 0.6), "size": 7 if len(rows) < 500 else 4}
    return charts.points(x[rows], y[rows], "", style, marker=marker)


def _binned(x: Floats, y: Floats, style: Style, weights: Floats | None) -> charts.Trace:
    counts, x_edges, y_edges = np.histogram2d(x, y, BINS, weights=weights)
    return {
        "type": "heatmap",
        "x": x_edges,
        "y": y_edges,
        "z": np.where(counts.T > 0, counts.T.round(1), np.nan),
        "colorscale": [[0, charts.faded(style.color, 0.2)], [1, style.color]],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{z} rows<extra></extra>",
    }


def _figure(trace: charts.Trace, x_title: str, y_title: str, xs: list, ys: list) -> Figure:
    """With the line on which a perfect model's rows would lie."""
    return charts.figure(
        [trace, charts.line(xs, ys, "", charts.GUIDE, hoverinfo="skip")],
        xaxis=charts.axis(x_title),
        yaxis=charts.axis(y_title),
        showlegend=False,
    )
