"""Numbers and their pictures. Built in: no template needs to load them."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from numbers import Integral, Real
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.timesince import timesince

from apps.accounts import charts

register = template.Library()

DASH = "–"


def _defined(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


@register.filter
def number(value: Any, digits: int = 4) -> str:
    """Rounded to significant digits, though never within the whole part: 0.01235, 12,346."""
    if not _defined(value):
        return DASH
    if isinstance(value, Integral) or value == 0:
        return f"{int(value):,}"
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    if not -5 < int(power) < 12:
        return f"{float(mantissa):g}e{int(power)}"
    return f"{value:,.{max(0, digits - 1 - int(power))}f}"


@register.filter
def percent(share: Any, decimals: int = 1) -> str:
    """A share between 0 and 1. Only none reads as 0%, and only all as 100%."""
    if not _defined(share):
        return DASH
    if share in (0, 1):
        return f"{abs(share):.0%}"
    step = 10 ** -(decimals + 2)
    if 0 < share < step:
        return f"<{step:.{decimals}%}"
    return f"{min(share, 1 - step) if share < 1 else share:.{decimals}%}"


@register.filter
def duration(seconds: Any) -> str:
    if isinstance(seconds, timedelta):
        seconds = seconds.total_seconds()
    if not _defined(seconds):
        return DASH
    if seconds < 0.9995:
        return f"{seconds * 1000:.{0 if seconds >= 0.001 else 1}f} ms"
    if seconds < 59.5:
        return f"{seconds:.{1 if seconds < 9.95 else 0}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def ago(moment: datetime | None) -> str:
    """How long ago, with the exact time on hover."""
    if not moment:
        return DASH
    age, moment = timezone.now() - moment, timezone.localtime(moment)
    if age < timedelta(minutes=1):
        words = "just now"
    elif age < timedelta(days=14):
        words = f"{timesince(moment, depth=1)} ago"
    else:
        words = date_format(moment, "j M Y")
    exact = date_format(moment, "j F Y, H:i T")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.inclusion_tag("components/chart.html")
def chart(figure: charts.Figure, id: str, label: str = "", height: int = 320) -> dict[str, Any]:
    """A Plotly chart. Through htmx swaps, the chart with the same `id` keeps its zoom."""
    return {"figure": charts.plain(figure), "id": id, "label": label, "height": height}


@register.simple_tag
def histogram(counts: Sequence[float], label: str = "Histogram", wide: bool = False) -> str:
    """A small histogram that needs no script. A bin with anything in it stays visible."""
    tallest = max(counts, default=0)
    path = "".join(
        f"M{index * 10} 100v-{max(4, 100 * count / tallest):.0f}h8.5V100z"
        for index, count in enumerate(counts)
        if count > 0
    )
    return format_html(
        '<svg class="histogram{}" viewBox="0 0 {} 100" preserveAspectRatio="none" role="img" '
        'aria-label="{}"><path d="{}"/></svg>',
        " wide" if wide else "",
        max(8, len(counts)) * 10,  # A few bars stay bars, and do not stretch into blocks.
        label,
        path,
    )


@register.simple_tag
def bar(share: Any, color: str = "var(--accent)", wide: bool = False) -> str:
    """A share between 0 and 1, to stand beside its number."""
    return format_html(
        '<span class="bar{}" style="--share: {}; --color: {}"></span>',
        " wide" if wide else "",
        f"{share if _defined(share) else 0:.1%}",
        color,
    )


@register.simple_tag
def swatch(color: str) -> str:
    return format_html('<span class="swatch" style="--color: {}"></span>', color)


@register.simple_tag
def method_swatch(name: str) -> str:
    return swatch(charts.method_style(name).color)


@register.simple_tag
def term(name: str, level: float | None = None, class_index: int | None = None) -> str:
    """A chip for a term at a `level` from 0 to 1, for a class, or with neither for a category."""
    if _defined(class_index):
        color = charts.class_style(class_index or 0).color
    else:
        color = charts.level_color(level or 0 if _defined(level) else 0.5)
    return format_html('<span class="term" style="--color: {}">{}</span>', color, name)
