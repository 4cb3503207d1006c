"""Plotly figures as plain dicts, for `{% chart %}`. Colours are the stylesheet's tokens."""

import html
import math
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.engine.model.variables.calendars import Calendar

Figure = dict[str, Any]
Trace = dict[str, Any]

SERIES = 10
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star")

# A colour, and a number that picks the dash and marker. They are chosen to differ within a task.
METHODS = {
    "compact": ("series-1", 0),
    "wm": ("series-5", 2),
    "alm": ("series-2", 1),
    "wrl": ("series-3", 3),
    "walm": ("series-6", 4),
    "walm-cc": ("series-4", 6),
    "singleton-es": ("series-7", 5),
    "singleton-ga": ("series-10", 7),
    "singleton-cmaes": ("series-9", 8),
    "fuzzy-neural": ("series-8", 9),
    "michigan-pittsburgh": ("series-2", 4),
    "multistep": ("series-4", 3),
    "furia": ("series-7", 5),
    "farc-hd": ("series-6", 7),
    "chi": ("series-9", 6),
    "anfis": ("series-10", 2),
    "gp": ("series-5", 1),
    "gp-sa": ("series-3", 2),
    "refit": ("series-4", 1),
    "mean": ("baseline-1", 5),
    "linear": ("baseline-1", 1),
    "naive-bayes": ("baseline-1", 6),
    "tree": ("baseline-2", 3),
    "neural-net": ("baseline-2", 4),
    "forest": ("baseline-3", 2),
    "boosting": ("baseline-3", 7),
}


class Style(NamedTuple):
    color: str
    dash: str
    symbol: str

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.color, "dash": self.dash, "width": 2}

    @property
    def marker(self) -> dict[str, Any]:
        return {"color": self.color, "symbol": self.symbol, "size": 8}


GUIDE = Style("var(--muted)", "dot", "circle")  # for a line to compare the others with


def method_style(name: str, variant: int = 0) -> Style:
    """A method's look on every chart. `variant` tells apart several settings of one method."""
    spare = zlib.crc32(name.encode())
    token, cue = METHODS.get(name, (f"series-{spare % SERIES + 1}", spare))
    return _style(token, cue + variant)


def class_style(index: int) -> Style:
    """The look of the class at this position in the class order."""
    return _style(f"series-{index % SERIES + 1}", index + index // SERIES)


def _style(token: str, cue: int) -> Style:
    return Style(f"var(--{token})", DASHES[cue % len(DASHES)], SYMBOLS[cue % len(SYMBOLS)])


def level_color(level: float) -> str:
    """Blue at 0, through grey, to orange at 1: for ordered terms and quantities."""
    end = "high" if level > 0.5 else "low"
    return f"color-mix(in srgb, var(--scale-{end}) {abs(2 * level - 1):.0%}, var(--scale-middle))"


def faded(color: str, opacity: float = 0.15) -> str:
    return f"color-mix(in srgb, {color} {opacity:.0%}, transparent)"


def text(value: object) -> str:
    """Users' words, safe in a name, title, tick or hover text, all of which Plotly reads as HTML.

    The percent sign is escaped as well, since `%{...}` is a placeholder in Plotly's templates.
    """
    return html.escape(str(value), quote=False).replace("%{", "&#37;{")


def texts(values: Iterable[object]) -> list[str]:
    return [text(value) for value in values]


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    """An axis with its title escaped. Give `type="category"` to one that holds labels."""
    return {"title": {"text": text(title)}, **options}


def day_ticks(calendar: Calendar | None, window: tuple[float, float]) -> dict[str, Any]:
    """What makes an axis show dates, if its numbers stand for days."""
    if not calendar:
        return {}
    ticks = calendar.ticks(*window)
    return {"tickvals": list(ticks), "ticktext": list(ticks.values())}


def figure(traces: Iterable[Trace], **layout: Any) -> Figure:
    return {"data": list(traces), "layout": layout}


def line(x: Any, y: Any, name: str, style: Style, **options: Any) -> Trace:
    look = {"mode": "lines", "line": style.line, "marker": style.marker}
    return _scatter(x, y, name) | look | options


def points(x: Any, y: Any, name: str, style: Style, **options: Any) -> Trace:
    return _scatter(x, y, name) | {"mode": "markers", "marker": style.marker} | options


def bars(x: Any, y: Any, name: str, color: str = "var(--series-1)", **options: Any) -> Trace:
    return _scatter(x, y, name) | {"type": "bar", "marker": {"color": color}} | options


def band(x: Any, low: Any, high: Any, name: str, style: Style) -> Trace:
    """The spread around the line of the same name, which shows and hides with it."""
    outline = _scatter(np.append(x, np.flip(x)), np.append(high, np.flip(low)), name)
    look = {"mode": "none", "fill": "toself", "fillcolor": faded(style.color)}
    return outline | look | {"hoverinfo": "skip", "showlegend": False}


def _scatter(x: Any, y: Any, name: str) -> Trace:
    return {"type": "scatter", "x": x, "y": y, "name": text(name), "legendgroup": text(name)}


def plain(value: Any) -> Any:
    """A figure as JSON can hold it: lists for arrays, and null for undefined numbers."""
    if isinstance(value, np.ndarray | np.generic):
        value = _shortened(value).tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _shortened(values: Any) -> Any:
    """Six digits of each number, and more where they all begin with the same ones."""
    if values.dtype.kind != "f" or values.ndim == 0:
        return values
    finite = values[np.isfinite(values)]
    spread = np.ptp(finite) if finite.size else 0
    digits = 6 + max(0, int(math.log10(np.abs(finite).max() / spread))) if spread else 15
    return np.reshape([float(f"{number:.{digits}g}") for number in values.flat], values.shape)
