"""The chart of the test score against the number of conditions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from apps.experiments.models import RunDetail
from apps.experiments.results.charts.style import RING, WIDE, Drawn, score_axis
from apps.experiments.results.outcomes import ComparedRuns
from apps.ui import charts
from apps.ui.charts import GUIDE, Style, Trace
from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.evaluation.experiments.definition import Cell
from fuzzyweb.engine.evaluation.experiments.runs import SizeScore
from fuzzyweb.engine.evaluation.statistics.standings import Standing, Standings

MOST_TRIALS = 100
MOST_POINTS = 30
LEAST_SPAN = 0.1  # of the scores' own size, so that a trivial gap looks trivial


class SizePath(NamedTuple):
    """The models that a search passed on its way, as means over the folds."""

    row: Standing
    conditions: Floats
    scores: Floats


def by_size(found: ComparedRuns, dataset: int, styles: Sequence[Style]) -> Drawn | None:
    table = found.comparison.tables[dataset]
    readable = [row for row in table.compared if row.rules is not None]
    # A path is a mean over the folds, which misleads where they have to be scored together.
    paths = _paths(found, table, readable) if readable and not table.is_pooled else []
    if not readable or (len(table.compared) < 2 and not paths):
        return None
    traces = [_path_line(path, styles[path.row.position]) for path in paths]
    by_method = defaultdict(list)
    for row in readable:
        by_method[row.contender.method].append(row)
    traces += [_models(method, rows) for method, rows in by_method.items()]
    notes = []
    if len(readable) > 1:
        rings = {"marker": RING, "hoverinfo": "skip"}
        traces.append(charts.points(*_points(table.trade_offs), "Best trade-offs", GUIDE, **rings))
        notes.append("No method with fewer conditions beats a ringed one.")
    if paths:
        notes.append("A line shows each size that a search passed, scored on the same test rows.")
    baselines = [row for row in table.compared if row.rules is None][:1]
    if baselines:
        notes.append("The dotted line is the best baseline.")
    scores = [table.score_of(row.position).mean for row in readable + baselines]
    # The model with no rules is far below the others, and would flatten what more conditions buy.
    scores += [score for path in paths for score in path.scores[path.conditions > 0]]
    sizes = np.concatenate([_points(readable)[0], *(path.conditions for path in paths)])
    figure = charts.figure(
        traces,
        xaxis=_size_axis(sizes),
        yaxis=score_axis(table.metric) | {"range": _score_range(table, scores)},
        shapes=[_level(table, row, styles[row.position]) for row in baselines],
    )
    return Drawn(figure, " ".join(notes))


def _paths(found: ComparedRuns, table: Standings, readable: Sequence[Standing]) -> list[SizePath]:
    """For each method that keeps its models of other sizes, the setting that goes furthest."""

    def stored(rows: Sequence[Standing], n_trials: int) -> dict[int, list[list[SizeScore]]]:
        cells = (Cell(table.dataset, r.position, *t) for r in rows for t in table.trials[:n_trials])
        details = RunDetail.objects.filter(run__in=[found.runs[cell].pk for cell in cells])
        paths = defaultdict(list)
        for position, sizes in details.values_list("run__contender", "size_scores"):
            if sizes:
                paths[position].append([SizeScore(*each) for each in sizes])
        return paths

    lengths = {position: len(path) for position, [path] in stored(readable, 1).items()}
    with_paths = [row for row in readable if row.position in lengths]
    with_paths.sort(key=lambda row: lengths[row.position])
    furthest = list({row.contender.implementation: row for row in with_paths}.values())
    by_fold = stored(furthest, MOST_TRIALS)
    return [SizePath(row, *mean_path(by_fold[row.position], table.metric.name)) for row in furthest]


def mean_path(paths: Sequence[Sequence[SizeScore]], metric: str) -> tuple[Floats, Floats]:
    """For each limit on conditions, the mean size and score of each fold's largest model in it."""
    points = [
        np.array(sorted((each.conditions, each.scores.get(metric, np.nan)) for each in path))
        for path in paths
    ]
    reached = np.concatenate([own[:, 0] for own in points])
    n_limits = min(MOST_POINTS, max(map(len, points)))
    limits = np.unique(np.quantile(reached, np.linspace(0, 1, n_limits), method="nearest"))
    chosen = [own[np.searchsorted(own[1:, 0], limits, side="right")] for own in points]
    conditions, scores = np.mean(chosen, axis=0).T
    return conditions[np.isfinite(scores)], scores[np.isfinite(scores)]


def _path_line(path: SizePath, style: Style) -> Trace:
    look = {
        "mode": "lines+markers",
        "line": style.line | {"dash": "solid", "width": 1.5},
        "marker": style.marker | {"size": 4},
        "hovertemplate": "%{y} with %{x:.1~f} conditions<extra></extra>",
    }
    name = f"{path.row.contender.label} at each size"
    return charts.line(path.conditions, path.scores, name, style, **look)


def _models(method: str, rows: Sequence[Standing]) -> Trace:
    style = charts.method_style(method)
    look = {
        "text": charts.texts(row.contender.label for row in rows),
        "hovertemplate": "%{text}<br>%{y} with %{x:.1~f} conditions<extra></extra>",
        "marker": style.marker | {"size": 11},
    }
    return charts.points(*_points(rows), method, style, **look)


def _points(rows: Sequence[Standing]) -> tuple[Floats, Floats]:
    means = [row.test.mean for row in rows if row.test]
    return np.array([row.conditions for row in rows], float), np.array(means)


def _size_axis(sizes: Floats) -> dict[str, Any]:
    typical = max(float(np.median(sizes)), 1)
    if sizes.max() > WIDE * max(sizes.min(), 1) and sizes.max() > 5 * typical:
        step = "D2" if sizes.max() < 200 else 1  # 1, 2, 5, 10, or only the powers of ten
        return charts.axis("Conditions", type="log", dtick=step, minorloglabels="complete")
    return charts.axis("Conditions", range=[-0.02 * sizes.max() - 0.1, 1.06 * sizes.max() + 0.5])


def _score_range(table: Standings, scores: Sequence[float]) -> list[float]:
    """At least as wide as the folds' own spread, and within what the metric can be."""
    low, high = min(scores), max(scores)
    spread = table.score_of(table.rows[0].position).spread or 0
    span = max(1.16 * (high - low), 2 * spread, LEAST_SPAN * max(abs(low), abs(high))) or 1
    bottom, top = (low + high - span) / 2, (low + high + span) / 2
    edge = 0.03 * span  # so that a marker on a bound is whole
    if not table.metric.is_error and top > 1:
        bottom, top = bottom - (top - 1), 1 + edge
    if low >= 0:
        bottom = max(bottom, -edge)
    return [bottom, top]


def _level(table: Standings, row: Standing, style: Style) -> dict[str, Any]:
    label = {"text": charts.text(row.contender.label), "textposition": "start"}
    score = table.score_of(row.position).mean
    place = {"xref": "paper", "x0": 0, "x1": 1, "y0": score, "y1": score}
    return {"type": "line", **place, "line": style.line | {"dash": "dot"}, "label": label}
