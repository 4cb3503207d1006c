"""Where a run's model errs: answers against the truth, and the confusion between classes."""

from typing import Any

import numpy as np

from apps.core.viewer import Viewer
from apps.experiments.confusion import class_rows
from apps.experiments.models import Run, RunDetail
from apps.ui import charts
from apps.ui.charts import Figure, Style
from fuzzyweb.engine.arrays import Floats, sample_rows
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.metrics import truth_of

BINS = 16
MOST_POINTS = 4000


def errors_of(run: Run, kept: RunDetail, viewer: Viewer) -> dict[str, Any] | None:
    """On the test rows, or for the fit on all rows, which has none, on its training rows."""
    target, labels = run.version.target, tuple(run.version.outline.classes)
    if kept.predictions:
        predictions = Predictions.from_bytes(kept.predictions, with_chances=False)
        actual, answers = predictions.actual, predictions.answers
    elif run.rule_base:
        model, table = run.rule_base.rule_base, run.version.table()
        labels, (truth, known) = model.classes, truth_of(table[target], model.classes)
        actual, answers = truth[known], model.infer(model.read(table)).answers[known]
    else:
        return None
    if labels:
        classes = class_rows(actual, answers, labels)
        positive = run.experiment.positive_class(run.dataset)
        return {"labels": labels, "classes": classes, "positive": positive}
    style = charts.method_style(run.entrant.method)
    draw = _dots if viewer.sees_rows else _binned
    ends = [min(actual.min(), answers.min()), max(actual.max(), answers.max())]
    return {
        "fit": _figure(draw(actual, answers, style), f"Actual {target}", "Predicted", ends, ends),
        "residuals": _figure(
            draw(answers, actual - answers, style),
            f"Predicted {target}",
            "Actual minus predicted",
            [answers.min(), answers.max()],
            [0, 0],
        ),
        "sampled": MOST_POINTS if viewer.sees_rows and len(actual) > MOST_POINTS else None,
    }


def _dots(x: Floats, y: Floats, style: Style) -> charts.Trace:
    rows = sample_rows(len(x), MOST_POINTS)
    marker = {"color": charts.faded(style.color, 0.6), "size": 7 if len(rows) < 500 else 4}
    return charts.points(x[rows], y[rows], "", style, marker=marker)


def _binned(x: Floats, y: Floats, style: Style) -> charts.Trace:
    counts, x_edges, y_edges = np.histogram2d(x, y, BINS)
    return {
        "type": "heatmap",
        "x": x_edges,
        "y": y_edges,
        "z": np.where(counts.T > 0, counts.T, np.nan),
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
