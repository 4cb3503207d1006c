"""How the searches went: each method's median and spread over its runs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from apps.core.models import State
from apps.experiments.models import Run
from apps.experiments.results.charts.style import MOST_LINES, WIDE
from apps.experiments.results.choices import Choices, position
from apps.experiments.results.outcomes import ComparedRuns
from apps.ui import charts
from apps.ui.charts import Figure, Style, Trace
from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.evaluation.statistics.standings import Standing

MOST_RUNS = 120
MOST_BANDS = 6
MOST_STAGES = 10
POINTS = 40

Points = list[list[Any]]  # a run's evaluations, seconds, objective and stage


class Convergence(NamedTuple):
    figure: Figure | None
    objectives: list[tuple[str, str]]  # each one, and the methods that pursue it
    chosen: int
    note: str


def convergence(
    found: ComparedRuns, dataset: int, styles: Sequence[Style], choices: Choices
) -> Convergence | None:
    """Only searches with one objective share the chart."""
    table = found.comparison.tables[dataset]
    pursuers: dict[str, list[Standing]] = defaultdict(list)
    for row in sorted(table.rows, key=lambda row: row.position):
        if not (each := row.contender).is_baseline:
            pursuers[each.objective(table.metric.task)].append(row)
    if not pursuers:
        return None
    names = sorted(pursuers, key=lambda name: -len(pursuers[name]))
    chosen = position(choices.objective, len(names))
    rivals = pursuers[names[chosen]]
    rows = sorted(rivals, key=lambda row: row.rank or np.inf)[:MOST_LINES]
    rows.sort(key=lambda row: row.position)
    traces, sampled = _traces(found, dataset, [row.position for row in rows])
    notes = []
    if len(rows) < len(rivals):
        notes.append(f"The best {len(rows)} methods are shown.")
    if sampled:
        notes.append(f"Each line is from up to {MOST_RUNS // len(rows)} of its runs.")
    if any(_is_staged(runs) for runs in traces.values()):
        notes.append("A hollow diamond marks the start of a stage.")
    lines = [(row.contender.label, styles[row.position], traces[row.position]) for row in rows]
    return Convergence(
        _figure([line for line in lines if line[2]], names[chosen], choices.x == "seconds"),
        [(n, ", ".join(dict.fromkeys(r.contender.method for r in pursuers[n]))) for n in names],
        chosen,
        " ".join(notes),
    )


def _traces(
    found: ComparedRuns, dataset: int, positions: list[int]
) -> tuple[dict[int, list[Points]], bool]:
    """Each contender's traces, and whether some were passed over."""
    folds, finals = defaultdict(list), {}
    for cell, run in found.runs.items():
        if cell.dataset == dataset and cell.contender in positions and run.state != State.FAILED:
            if cell.fold is None:
                finals[cell.contender] = [run.pk]
            else:
                folds[cell.contender].append(run.pk)
    most = MOST_RUNS // len(positions)
    # The fit on all rows comes first, so it stands in until a fold has begun.
    wanted = [pk for own in (finals | folds).values() for pk in sorted(own)[:most]]
    traces = defaultdict(list)
    for contender, trace in Run.objects.filter(pk__in=wanted).values_list("contender", "trace"):
        if trace:
            traces[contender].append(trace)
    return traces, any(len(own) > most for own in folds.values())


def _figure(
    lines: list[tuple[str, Style, list[Points]]], objective: str, by_seconds: bool
) -> Figure | None:
    if not any(len(run) > 1 for _, _, runs in lines for run in runs):
        return None
    column = int(by_seconds)
    ends = [max(run[-1][column] for run in runs) for *_, runs in lines if len(runs[0]) > 1]
    is_wide = bool(ends) and 0 < WIDE * min(ends) < max(ends)
    bands, traces, named = [], [], sum(_is_staged(runs) for *_, runs in lines) <= 2
    for label, style, runs in lines:
        x, (low, middle, high) = _quartiles(runs, column, is_wide)
        if len(runs) > 1 and len(x) > 1 and len(lines) <= MOST_BANDS:
            bands.append(charts.band(x, low, high, label, style))
        traces.append((charts.line if len(x) > 1 else charts.points)(x, middle, label, style))
        traces += _stages(runs, column, x, middle, label, style, named)
    scale = {"type": "log", "minorloglabels": "none"} if is_wide else {"type": "linear"}
    return charts.figure(
        bands + traces,
        xaxis=charts.axis("Seconds" if by_seconds else "Evaluations", **scale),
        yaxis=charts.axis(objective, hoverformat=",.4~r"),
        showlegend=True,
        uirevision=f"{objective} {by_seconds} {is_wide}",
    )


def _quartiles(runs: list[Points], column: int, is_wide: bool) -> tuple[Floats, Floats]:
    """The objective at points in common. A run that is over, or behind, keeps its last value."""
    xs, ys = ([np.array([p[i] for p in run], float) for run in runs] for i in (column, 2))
    first, last = max(np.median([x[0] for x in xs]), 1e-4), max(x[-1] for x in xs)
    x = np.array([first])
    if last > first and any(len(run) > 1 for run in runs):
        squares = first + (last - first) * np.linspace(0, 1, POINTS) ** 2
        x = np.geomspace(first, last, POINTS) if is_wide else squares
    values = [np.interp(x, own_x, own_y) for own_x, own_y in zip(xs, ys, strict=True)]
    return (x if column else x.round()), np.percentile(values, [25, 50, 75], axis=0)


def _is_staged(runs: list[Points]) -> bool:
    return any(point[3] != run[0][3] for run in runs for point in run)


def _stages(
    runs: list[Points], column: int, x: Floats, y: Floats, label: str, style: Style, named: bool
) -> list[Trace]:
    """Marks on the line where each stage after the first usually begins."""
    starts = defaultdict(list)
    for run in runs:
        seen = {run[0][3]}
        for stage, points in groupby(run, lambda point: point[3]):
            if stage not in seen:
                seen.add(stage)
                starts[stage].append(next(points)[column])
    if not (stages := list(starts)[:MOST_STAGES]):
        return []
    at = np.array([np.median(starts[stage]) for stage in stages])
    edge = {"color": style.color, "width": 2}
    look = {
        "mode": "markers+text" if named and len(stages) <= 3 else "markers",
        "marker": {"color": "var(--surface)", "symbol": "diamond", "size": 9, "line": edge},
        "text": charts.texts(stages),
        "textfont": {"color": "var(--text)"},
        "textposition": ["top left" if each > x[-1] / 2 else "top right" for each in at],
        "hoverinfo": "text+x+name",
        "showlegend": False,
    }
    return [charts.points(at, np.interp(at, x, y), label, style, **look)]
