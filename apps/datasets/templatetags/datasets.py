"""Filters for the pages of datasets."""

from django import template

from apps.ui.formatting import number
from fuzzyweb.engine.tables.cells.dates import iso_date

register = template.Library()


register.filter(iso_date)


@register.filter
def cell(value: float) -> str:
    """A cell's value, rounded but never padded: 3, 4.3 and 1999, not 3.000, 4.300 and 1,999."""
    return f"{value:.5g}" if abs(value) < 10_000 else number(value)
