"""The chart of how a search went."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from apps.ui import charts
from apps.ui.charts import Figure

MOST_STAGE_NAMES = 6


def convergence(trace: Sequence[Any], method: str, label: str, objective: str) -> Figure | None:
    """The chart of a `thinned` trace, with a mark where each later stage begins."""
    if len(trace) < 2:
        return None
    evaluations, _, objectives, _ = zip(*trace, strict=True)
    starts = [(stage, next(points)[0]) for stage, points in groupby(trace, lambda p: p[3])]
    return charts.figure(
        [charts.line(evaluations, objectives, label, lone_style(method))],
        xaxis=charts.axis("Evaluations"),
        yaxis=charts.axis(objective),
        showlegend=False,
        shapes=[
            mark(x, stage if len(starts) <= MOST_STAGE_NAMES else "") for stage, x in starts[1:]
        ],
    )


def lone_style(method: str) -> charts.Style:
    """With no other method on the chart, a line needs no dashes."""
    return charts.method_style(method)._replace(dash="solid")


def mark(x: float, name: str) -> dict[str, object]:
    label = {"text": charts.text(name), "textposition": "end", "yanchor": "bottom", "padding": 4}
    line = {"color": "var(--line-strong)", "dash": "dot", "width": 1.5}
    place = {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
    return {"type": "line", **place, "line": line, "label": label | {"xanchor": "right"}}
