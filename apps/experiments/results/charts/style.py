"""What the charts of an experiment have in common."""

from collections import Counter
from typing import Any, NamedTuple

from apps.ui import charts
from apps.ui.charts import Figure, Style
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.metrics import Metric

MOST_LINES = 12  # More could not be told apart, and would swell each live update.
RING = {"symbol": "circle-open", "size": 18, "color": "var(--text)"}
WIDE = 30  # Values that differ by more than this factor get a logarithmic axis.
ROW_HEIGHT = 32


class Drawn(NamedTuple):
    figure: Figure
    note: str = ""
    height: int = 320


def styles(plan: Definition) -> list[Style]:
    """Each contender's look, by its position, so that it is the same on every chart.

    A method's first contender has the method's colour. Each further one takes the least used.
    """
    uses = Counter({charts.class_style(index).color: 0 for index in range(charts.SERIES)})
    palette = list(uses)
    uses.update(charts.method_style(name).color for name in {c.method for c in plan.contenders})
    earlier: Counter[str] = Counter()
    found = []
    for contender in plan.contenders:
        style = charts.method_style(contender.method, earlier[contender.method])
        if earlier[contender.method]:
            style = style._replace(color=min(palette, key=uses.__getitem__))
            uses[style.color] += 1
        found.append(style)
        earlier[contender.method] += 1
    return found


def score_axis(metric: Metric) -> dict[str, Any]:
    shares = {"tickformat": ".1~%", "hoverformat": ".1%"}
    title = f"Test {metric.title} ({'lower' if metric.is_error else 'higher'} is better)"
    return charts.axis(title, **(shares if metric.is_share else {"hoverformat": ",.4~r"}))


def name_axis(labels: list[str]) -> dict[str, Any]:
    """An axis with one name at each whole number, from the top down."""
    # Long settings go on a line of their own, to leave a narrow chart some room.
    names = [n.replace(" (", "<br>(", 1) if len(n) > 24 else n for n in charts.texts(labels)]
    ticks = {"tickvals": range(len(names)), "ticktext": names, "tickfont": {"color": "var(--text)"}}
    return charts.axis("", **ticks, range=[len(names) - 0.5, -0.5], showgrid=False, fixedrange=True)
