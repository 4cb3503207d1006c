"""Numbers that stand for days, in words: a date's `trend` and its `day of year`."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from fuzzyweb.engine.tables.cells.dates import LEAP_YEAR

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
MONTH_STEPS = 1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200  # between ticks
MOST_TICKS = 6


@dataclass(frozen=True)
class Calendar:
    origin: date  # the day that 0 stands for
    has_years: bool
    unit: str  # what its numbers count, for people who must supply them

    def words(self, cell: float, is_short: bool = False) -> str:
        """As in "15 March 2024", or "15 March". A number that is no such day stays a number."""
        if not (day := self._day(cell)):
            return f"day {cell:.12g}"
        month = MONTHS[day.month - 1][: 3 if is_short else None]
        return f"{day.day} {month} {day.year}" if self.has_years else f"{day.day} {month}"

    def cell_of(self, text: str) -> float:
        """The number for a day that a person has typed, or NaN."""
        from dateutil import parser

        text = text.strip()
        with suppress(ValueError, OverflowError):
            if text.removeprefix("day ").removeprefix("-").replace(".", "", 1).isdecimal():
                return float(text.removeprefix("day "))
            # Two defaults show whether the text itself tells the day, the month and the year.
            is_day_first = not text[:4].isdecimal()
            one, other = (
                parser.parse(
                    text, default=datetime(2000 + 4 * n, n, n), dayfirst=is_day_first
                ).date()
                for n in (1, 3)
            )
            if not self.has_years:
                one, other = (each.replace(year=self.origin.year + 1) for each in (one, other))
            if one == other:
                return float((one - self.origin).days)
        return math.nan

    def iso(self, cell: float) -> str:
        """As in "2024-03-15", or "" for a number that is no day."""
        return day.isoformat() if (day := self._day(cell)) else ""

    def ticks(self, low: float, high: float) -> dict[float, str]:
        """A few round days from `low` to `high`, each with a short label."""
        n_months = (high - low) / 30.4
        first = self._day(max(low, 1) if not self.has_years else low)
        if n_months < 3 or not first:
            cells = np.unique(np.linspace(low, high, MOST_TICKS + 1)[1:-1].round()).tolist()
            return {cell: self.words(cell, is_short=True) for cell in cells}
        step = next((s for s in MONTH_STEPS if n_months / s <= MOST_TICKS), MONTH_STEPS[-1])
        start = -(-(12 * first.year + first.month - 1) // step) * step
        ticks = {}
        for year, month in (divmod(start + step * n, 12) for n in range(MOST_TICKS + 1)):
            cell = float((date(min(year, date.max.year), month + 1, 1) - self.origin).days)
            if low <= cell <= high and self._day(cell):
                name = MONTHS[month][:3]
                with_year = str(year) if step >= 12 else f"{name} {year}"
                ticks[cell] = with_year if self.has_years else f"1 {name}"
        return ticks

    def _day(self, cell: float) -> date | None:
        if not self.has_years:
            return self.origin + timedelta(round(cell)) if 0.5 < cell < 366.5 else None
        with suppress(OverflowError, ValueError):
            return self.origin + timedelta(round(cell))
        return None


CALENDARS = {
    "trend": Calendar(date(1970, 1, 1), has_years=True, unit="days since 1970-01-01"),
    "day of year": Calendar(
        date(LEAP_YEAR - 1, 12, 31),
        has_years=False,
        unit="days of a leap year (1 March is always day 61)",
    ),
}
