"""Tags that draw: charts, histograms, bars and coloured chips."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import template
from django.utils.html import format_html

from apps.ui import charts
from apps.ui.formatting import breakable, is_defined

register = template.Library()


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
        f"{share if is_defined(share) else 0:.1%}",
        color,
    )


@register.simple_tag
def swatch(color: str) -> str:
    return format_html('<span class="swatch" style="--color: {}"></span>', color)


@register.simple_tag
def method_swatch(name: str) -> str:
    return swatch(charts.method_style(name).color)


@register.simple_tag
def swatch_among(colors: Mapping[str, str], label: str) -> str:
    return swatch(colors[label])


@register.simple_tag
def term(name: str, level: Any = None, class_index: Any = None) -> str:
    """A chip for a term at a `level` from 0 to 1, for a class, or with neither for a category."""
    if is_defined(class_index):
        color = charts.class_style(class_index).color
    else:
        color = charts.level_color(level if is_defined(level) else 0.5)
    return chip(name, color)


def chip(words: str, color: str, title: str = "") -> str:
    hint = format_html(' title="{}"', title) if title else ""
    return format_html(
        '<span class="term" style="--color: {}"{}>{}</span>', color, hint, breakable(words)
    )
