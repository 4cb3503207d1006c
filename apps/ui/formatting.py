"""Numbers, times and names as pages write them. Each function is a template filter too."""

import math
from datetime import datetime, timedelta
from numbers import Integral, Real
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince

register = template.Library()

DASH = "–"


def is_defined(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


@register.filter
def number(value: Any, digits: int = 4) -> str:
    """Rounded to significant digits, though never within the whole part: 0.01235, 12,346."""
    if not is_defined(value):
        return DASH
    if isinstance(value, Integral) or value == 0:
        return f"{int(value):,}"
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    if not -5 < int(power) < 12:
        return f"{float(mantissa):g}e{int(power)}"
    return f"{value:,.{max(0, digits - 1 - int(power))}f}"


@register.filter
def amount(value: float) -> str:
    """As `number`, but a whole one has no decimals."""
    return number(int(value) if is_defined(value) and value % 1 == 0 and value < 1e12 else value)


@register.filter
def percent(share: Any, decimals: int = 1) -> str:
    """A share between 0 and 1. Only none reads as 0%, and only all as 100%."""
    if not is_defined(share):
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
    if not is_defined(seconds):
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


@register.filter
def breakable(name: object) -> str:
    """A column's name, which then wraps after an underscore and not inside a word."""
    return SafeString(escape(name).replace("_", "_<wbr>"))


@register.filter
def person(user: Any) -> str:
    return (user.get_full_name() or user.username) if user else "a former member"
