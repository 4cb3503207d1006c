"""A model's checks over time."""

from collections.abc import Sequence

from apps.rulebases.models import Check
from apps.ui.charts import GUIDE, Figure, Style, Trace, axis, figure, line
from fuzzyweb.engine.model.checking.results import CheckedScore
from fuzzyweb.engine.model.checking.significance import NOTABLE_PSI

LINE = Style("var(--baseline-1)", "solid", "circle")
MARKERS = {
    "holds": ("var(--good)", "circle"),
    "doubtful": ("var(--series-2)", "triangle-up"),
    "fails": ("var(--danger)", "x"),
    "unknown": ("var(--muted)", "circle-open"),
}


def over_time(checks: Sequence[Check]) -> list[tuple[str, str, Figure]]:
    """Each chart's id, heading and figure, for checks with the oldest first."""
    charts = []
    scored = [each for each in checks if each.score is not None]
    scored = [each for each in scored if each.metric == scored[-1].metric]
    if len(scored) > 1 and (newest := scored[-1].result) and newest.score:
        charts.append(("scores", newest.score.metric.heading, _scores(scored, newest.score)))
    if len(shifted := [each for each in checks if each.largest_psi is not None]) > 1:
        points = _points(shifted, [each.largest_psi for each in shifted], ".2f")
        traces = [points, _level(shifted, NOTABLE_PSI, "Notable")]
        drawn = _figure(shifted, traces, rangemode="tozero")
        charts.append(("shifts", "The largest shift of an input (PSI)", drawn))
    return charts


def _scores(checks: Sequence[Check], newest: CheckedScore) -> Figure:
    layout = ".1%" if newest.metric.is_share else ",.4~g"
    traces = [_points(checks, [each.score for each in checks], layout)]
    if expected := newest.expected:
        name = "Expected" if expected.is_held_out else "On rows already seen"
        traces.append(_level(checks, expected.score, name))
    return _figure(checks, traces, tickformat=layout)


def _points(checks: Sequence[Check], values: Sequence[float | None], layout: str) -> Trace:
    colors, symbols = zip(*(MARKERS[each.verdict] for each in checks), strict=True)
    return line(
        _places(checks),
        values,
        "",
        LINE,
        mode="lines+markers",
        marker={"color": colors, "symbol": symbols, "size": 10},
        text=[f"{each.get_verdict_display()}, on {each.n_rows:,} rows" for each in checks],
        hovertemplate=f"%{{y:{layout}}}<br>%{{text}}<extra></extra>",
        showlegend=False,
        cliponaxis=False,
    )


def _level(checks: Sequence[Check], value: float, name: str) -> Trace:
    places = _places(checks)
    return line([places[0], places[-1]], [value, value], name, GUIDE, hoverinfo="name+y")


def _shares_a_day(checks: Sequence[Check]) -> bool:
    return len({each.date for each in checks}) < len(checks)


def _places(checks: Sequence[Check]) -> list[str] | list[int]:
    """By date, or else in their order, so that two of one day do not hide each other."""
    if _shares_a_day(checks):
        return list(range(len(checks)))
    return [each.date.isoformat() for each in checks]


def _figure(checks: Sequence[Check], traces: list[Trace], **y_axis: str) -> Figure:
    step = 1 + len(checks) // 7
    days = [f"{each.date.day} {each.date:%b %Y}" for each in checks]
    x_axis = axis(tickvals=_places(checks)[::step], ticktext=days[::step], showgrid=False)
    x_axis |= {"ticklabeloverflow": "allow", "ticklabelstandoff": 8}
    return figure(traces, xaxis=x_axis, yaxis=axis(**y_axis), showlegend=True, margin={"r": 36})
