"""Charts of the test scores: by fold and by setting."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from apps.experiments.results.charts.style import (
    MOST_LINES,
    RING,
    ROW_HEIGHT,
    WIDE,
    Drawn,
    name_axis,
    score_axis,
)
from apps.ui import charts
from apps.ui.charts import GUIDE, Figure, Style
from fuzzyweb.engine.evaluation.statistics.standings import Standing, Standings

MOST_ROWS = 20
MOST_DOTS = 1000
MOST_GRIDS = 4


def by_fold(table: Standings, styles: Sequence[Style]) -> Drawn | None:
    if len(table.folds) < 2 or table.is_pooled:
        return None
    rows = table.compared[:MOST_ROWS]
    shown = np.arange(min(len(table.folds), MOST_DOTS // len(rows)))
    traces = []
    for index, row in enumerate(rows):
        assert row.test
        style = styles[row.position]
        marker = style.marker | {"opacity": 0.65, "size": 8 if len(shown) < 30 else 5}
        dots = charts.points(row.test.by_fold[shown], None, row.contender.label, style)
        folds = {"text": np.array(table.folds)[shown] + 1, "hovertemplate": "Fold %{text}: %{x}"}
        spread = {"y0": index - 0.2, "dy": 0.4 / (len(shown) - 1), "marker": marker}
        traces.append(dots | folds | spread)
    tick = {"symbol": "line-ns", "size": 20, "line": {"color": "var(--text)", "width": 2}}
    means = np.array([_mean(row) for row in rows])
    traces.append(
        charts.points(means, range(len(rows)), "Mean", GUIDE, marker=tick, hoverinfo="x+name")
    )
    figure = charts.figure(
        traces,
        xaxis=score_axis(table.metric),
        yaxis=name_axis([row.contender.label for row in rows]),
        showlegend=False,
    )
    notes = []
    if len(rows) < len(table.compared):
        notes.append(f"The best {len(rows)} methods are shown.")
    if len(shown) < len(table.folds):
        notes.append(f"Only {len(shown)} of the folds are drawn.")
    return Drawn(figure, " ".join(notes), max(320, 70 + ROW_HEIGHT * len(rows)))


def by_setting(table: Standings) -> list[tuple[str, Figure]]:
    """A titled chart for each setting that a method was tried with several values of."""
    found = []
    for (method, *_), rows in _by_implementation(table.compared).items():
        tried = [row.contender.settings for row in rows]
        varied = [name for name in tried[0] if len({each[name] for each in tried}) > 1]
        for name in varied:
            lines = defaultdict(list)
            for row in rows:
                others = (f"{key}={row.contender.settings[key]}" for key in varied if key != name)
                lines[", ".join(others)].append(row)
            if len(lines) < len(rows):  # Or it never changed alone, as between presets.
                found.append((f"{method} by {name}", _grid(table, name, lines, rows)))
    return found[:MOST_GRIDS]


def _grid(
    table: Standings, name: str, lines: dict[str, list[Standing]], rows: list[Standing]
) -> Figure:
    """A line for each combination of the other settings."""
    best, method = rows[0], rows[0].contender.method
    x: dict[int, Any] = {row.position: row.contender.settings[name] for row in rows}
    numeric = all(type(value) in (int, float) for value in x.values())
    if not numeric:
        x = {position: charts.text("auto" if v is None else v) for position, v in sorted(x.items())}
    values = sorted(set(x.values())) if numeric else list(dict.fromkeys(x.values()))
    traces = []
    for variant, (others, line) in enumerate(list(lines.items())[:MOST_LINES]):
        line.sort(key=lambda row: values.index(x[row.position]))
        style, xs = charts.method_style(method, variant), [x[row.position] for row in line]
        spreads = np.array([row.test and row.test.spread for row in line], float)
        bars = {"array": spreads, "color": charts.faded(style.color, 0.4), "width": 0}
        look = {"mode": "lines+markers", "error_y": bars, "showlegend": bool(others)}
        traces.append(charts.line(xs, _means(line), others or method, style, **look))
    chosen = [x[best.position]], _means([best])
    traces.append(charts.points(*chosen, "Selected on these folds", GUIDE, marker=RING))
    scale: dict[str, Any] = {"type": "category", "categoryarray": values}
    if numeric:
        scale = {"type": "log" if 0 < WIDE * values[0] < values[-1] else "linear"}
        scale["tickvals"] = values[:: len(values) // 15 + 1]
    axes = {"xaxis": charts.axis(name, **scale), "yaxis": score_axis(table.metric)}
    return charts.figure(traces, showlegend=True, **axes)


def _by_implementation(rows: Sequence[Standing]) -> dict[tuple[str, int, str], list[Standing]]:
    found = defaultdict(list)
    for row in rows:
        found[row.contender.implementation].append(row)
    return found


def _mean(row: Standing) -> float:
    assert row.test
    return row.test.mean


def _means(rows: Sequence[Standing]) -> np.ndarray:
    return np.array([_mean(row) for row in rows])
