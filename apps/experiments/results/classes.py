"""How each class fares, by the out-of-fold predictions of the compared folds."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from apps.experiments.confusion import class_rows
from apps.experiments.models import Experiment, RunDetail
from apps.experiments.results.charts.style import MOST_LINES
from apps.experiments.results.choices import Choices, position
from apps.experiments.results.outcomes import ComparedRuns
from apps.ui import charts
from apps.ui.charts import GUIDE, Figure, Style
from fuzzyweb.engine.evaluation.experiments.definition import Cell
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.evaluation.statistics.curves import Detection, detection
from fuzzyweb.engine.evaluation.statistics.standings import Standing, Standings, Trial

MOST_RUNS = 300
MOST_SHARES = 1_000_000  # predictions times classes
MOST_RECALLS = 12  # classes across the table of recalls


def by_class(
    experiment: Experiment,
    found: ComparedRuns,
    dataset: int,
    styles: Sequence[Style],
    choices: Choices,
) -> dict[str, Any] | None:
    table, version = found.comparison.tables[dataset], experiment.versions[dataset]
    if version.task != "classification" or not table.trials:
        return None
    rows, labels = table.compared, version.outline.classes
    shown = position(choices.confusion, len(table.rows), rows[0].position)
    shown = shown if any(row.position == shown for row in rows) else rows[0].position
    needed = [row for row in rows if len(labels) <= MOST_RECALLS or row.position == shown]
    per_repeat = table.validation.per_repeat
    trials, passes = _affordable(table, per_repeat, version.n_rows * len(labels))
    predictions = {
        row.position: _predictions(found, dataset, row, trials, with_chances=len(labels) == 2)
        for row in needed
    }
    matrices = {
        p: class_rows(own.actual, own.answers, labels, own.row_weights)
        for p, own in predictions.items()
    }
    context = {
        "labels": labels,
        "source": _source(passes, is_partial=len(trials) < len(table.trials)),
        "rows": rows,
        "shown": shown,
        "matrix": matrices[shown],
        "positive_class": (settled := experiment.positive_class(dataset)),
    }
    if len(labels) != 2:
        recalls = [(row, matrices[row.position][: len(labels)]) for row in needed]
        return context | {"recalls": recalls if len(labels) <= MOST_RECALLS else None}
    positive = position(choices.positive, 2, int(labels[0] != settled))
    detections = [(row, detection(predictions[row.position], positive)) for row in rows]
    # The majority class gets the same score in every row, which makes no curve.
    drawn = [each for each in detections if each[0].contender.method != "mean"][:MOST_LINES]
    return context | {
        "positive": positive,
        "positive_label": labels[positive],
        "detections": [(row, each, _mean_auc(table, row, trials)) for row, each in detections],
        "roc": _roc(drawn, styles),
        "calibration": _calibration(drawn, styles),
    }


def _mean_auc(table: Standings, row: Standing, trials: Sequence[Trial]) -> float | None:
    """Over the folds that have one. That of the pooled curve is too low on a small table."""
    scores = (table.finished[row.position][trial]["test"] for trial in trials)
    areas = [each["auc"] for each in scores if "auc" in each]
    return fmean(areas) if areas else None


def _source(passes: int, is_partial: bool) -> str:
    if passes == 1 and not is_partial:
        return "the out-of-fold predictions"
    which = (
        "the first pass" if passes == 1 else f"{'the first ' if is_partial else ''}{passes} passes"
    )
    return f"the out-of-fold predictions of {which} over the rows"


def _affordable(table: Standings, per_repeat: int, shares: int) -> tuple[list[Trial], int]:
    """Whole passes over the rows, each of one repeat and seed: as many as a page has time for."""
    passes = defaultdict(list)
    for fold, seed in table.trials:
        passes[seed, fold // per_repeat].append((fold, seed))
    most = min(MOST_RUNS // per_repeat, MOST_SHARES // shares) // len(table.compared)
    kept = sorted(passes)[: max(most, 1)]
    return [trial for each in kept for trial in passes[each]], len(kept)


def _predictions(
    found: ComparedRuns, dataset: int, row: Standing, trials: Sequence[Trial], with_chances: bool
) -> Predictions:
    runs = [found.runs[Cell(dataset, row.position, *trial)].pk for trial in trials]
    return RunDetail.pooled_predictions(runs, with_chances)


def _roc(drawn: Sequence[tuple[Standing, Detection]], styles: Sequence[Style]) -> Figure:
    traces = [
        charts.line(
            each.roc[0].round(4), each.roc[1].round(4), row.contender.label, styles[row.position]
        )
        for row, each in drawn
    ]
    return _square(traces, "Other rows flagged (false positive rate)", "Rows found (recall)")


def _calibration(drawn: Sequence[tuple[Standing, Detection]], styles: Sequence[Style]) -> Figure:
    traces = []
    for row, each in drawn:
        (predicted, observed, counts), style = each.calibration, styles[row.position]
        sizes = (4 + 12 * np.sqrt(counts / counts.sum())).round(1)
        look = {
            "mode": "lines+markers",
            "marker": style.marker | {"size": sizes, "opacity": 1, "line": {"width": 0}},
            "text": counts,
            "hovertemplate": "%{text} predictions of about %{x}: %{y} were positive",
        }
        traces.append(charts.line(predicted, observed, row.contender.label, style, **look))
    return _square(traces, "Predicted chance", "Share that was positive")


def _square(traces: list[charts.Trace], x_title: str, y_title: str) -> Figure:
    diagonal = charts.line([0, 1], [0, 1], "", GUIDE, hoverinfo="skip", showlegend=False)
    diagonal["line"] |= {"width": 1}
    shares = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    axes = {"xaxis": charts.axis(x_title, **shares), "yaxis": charts.axis(y_title, **shares)}
    return charts.figure([diagonal, *traces], showlegend=True, **axes)
