"""Recognise dates and times however they are written, and take them apart."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables.cells.spellings import Spellings

# English, German, French and Spanish, in full or cut short.
MONTH = (
    r"(?:jan(?:uary?|v(?:ier)?)?|feb(?:r(?:uary?|ero)?)?|f[eé]v(?:r(?:ier)?)?|mar(?:ch|s|zo)?"
    r"|m[äa]?rz|mär|a[pvb]r(?:il)?|ma[iy]o?|jun(?:e|io?)?|juin|jul(?:y|io?)?|juil(?:let)?"
    r"|aug(?:ust)?|ao[uû]t?|ago(?:sto)?|sep(?:t(?:i?emb(?:er|re))?)?|o[ck]t(?:[ou]b(?:er|re))?"
    r"|nov(?:i?emb(?:er|re))?|d[eéi][cz](?:i?emb(?:er|re))?|ene(?:ro)?)\.?"
)
DAY, YEAR = r"[0-3]?\d(?:st|nd|rd|th|\.)?", r"(?:1[5-9]|2[01])\d\d"
ZONE = r"(?:z|[a-z]{3,4})? ?(?:[-+]\d\d:?(?:\d\d)?)?"
TIME = rf"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?{ZONE}"
DAYS = [
    rf"{YEAR}(?P<a>[-/.]) ?[01]?\d(?P=a) ?[0-3]?\d\.?",
    rf"[0-3]?\d(?P<b>[-/.]) ?[0-3]?\d(?P=b) ?(?:{YEAR}|\d\d)",
    rf"{DAY}[-/ ]?(?:of |de )?{MONTH}(?:[-/, ]*(?:de )?(?:{YEAR}|\d\d))?",
    rf"{MONTH}[-/ ]?(?:{DAY}(?:[-/, ]+(?:{YEAR}|\d\d))?|,? ?{YEAR}|'?\d\d)",
    rf"{YEAR}[-/ ]{MONTH}(?:[-/ ]{DAY})?",
    rf"{YEAR}[-/][01]?\d|[01]?\d[-/]{YEAR}|{YEAR}[- ]?[qwm]\d\d?|q[1-4][-/ ]?{YEAR}",
    rf"{YEAR}年\d\d?月(?:\d\d?日)?|{YEAR}\d{{4}}t\d{{4,6}}z?",
]
DATE_OR_TIME = re.compile(
    rf"(?:[^\W\d]{{3,9}},? )?(?:{'|'.join(DAYS)})(?:(?:[t:]|,? | at ){TIME}(?: {YEAR})?)?|{TIME}",
    re.I,
)
CLOCK = re.compile(rf"(?:[t:]|,? | at |^){TIME}", re.I)
HOUR = re.compile(r"(\d\d?):\d\d(?::[\d.,]+)? ?(?:([ap])\.?m)?", re.I)
DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([-/.]) ?(\d\d?)\2 ?\d\d")
ALL_DIGITS = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})")
PERIOD = re.compile(r"(\d{4})[- ]?([qm])(\d\d?)|q([1-4])[-/ ]?(\d{4})", re.I)  # 2024Q1, 2024M03
CLOCK_PARTS = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m)?(?:.*?([-+])(\d\d):?(\d\d)?)?", re.I
)
TO_SHAPE = str.maketrans("123456789", "0" * 9)
LEAP_YEAR = 2000  # The day of the year is counted in it, so that 1 March is always day 61.
EPOCH = datetime(1970, 1, 1)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
ADVICE = "Write the dates as 2024-03-31."


def is_date(text: str) -> bool:
    """Whether a text is a date, a time of day, or both."""
    return len(text) < 50 and bool(DATE_OR_TIME.fullmatch(text))


def iso_date(days: float) -> str:
    """A value of the trend as the date that it is, such as 2024-03-31."""
    return (EPOCH + timedelta(days)).date().isoformat()


class Day(NamedTuple):
    """The parts of a date, with NaN for those that it does not tell."""

    trend: float = math.nan  # days since 1970-01-01; a month counts as its first day
    day_of_year: float = math.nan
    month: float = math.nan
    weekday: float = math.nan  # from 0 for Monday
    seconds: float = math.nan  # since midnight


class Dates:
    """Texts taken apart into a day and a time. Both recur, so each is read only once."""

    def __init__(self, texts: Sequence[str]) -> None:
        # Where the time stands depends only on which characters are digits.
        shapes = Spellings.of("\0".join(texts).translate(TO_SHAPE).split("\0"))
        spans = [
            found.span() if (found := CLOCK.search(s)) else (len(s),) * 2 for s in shapes.texts
        ]
        starts, ends = np.array(spans)[shapes.positions].T.tolist()
        cuts = list(zip(texts, starts, ends, strict=False))
        self._days = Spellings.of([f"{text[:start]} {text[end:]}" for text, start, end in cuts])
        self._clocks = Spellings.of([text[start:end] for text, start, end in cuts])
        self._times = np.array([_time(text) for text in self._clocks.texts]).reshape(-1, 2)
        self._read: dict[bool, Floats] = {}

    def day_orders(self) -> list[bool]:
        """Each value of `day_first` that suits all of the dates, if any is like 03/04/2024."""
        found = [match for text in self._days.texts if (match := DAY_AND_MONTH.search(text))]
        day_leads = any(int(match[1]) > 12 for match in found)
        month_leads = any(int(match[3]) > 12 for match in found)
        if day_leads and month_leads:
            return []
        if month_leads:
            return [False]
        return [True] if day_leads or any(match[2] == "." for match in found) else [False, True]

    def part(self, part: str, day_first: bool) -> Floats:
        """For each text, this part of it, or NaN if it does not tell it."""
        if part == "hour":
            return self._seconds_of_day(day_first) // 3600
        return self._of_days(part.replace(" ", "_"), day_first)

    def seconds(self, day_first: bool) -> Floats:
        """For each text, the seconds since 1970 began in Greenwich, or NaN."""
        local = 86_400 * self._of_days("trend", day_first) + self._seconds_of_day(day_first)
        return local - self._times[self._clocks.positions, 1]

    def _seconds_of_day(self, day_first: bool) -> Floats:
        """Spreadsheets and frames leave out the time at midnight, so a bare day gives 0."""
        seconds = self._times[self._clocks.positions, 0]
        return np.where(np.isnan(seconds), self._of_days("seconds", day_first), seconds)

    def _of_days(self, field: str, day_first: bool) -> Floats:
        if day_first not in self._read:
            days = [_day(text.strip(), day_first) for text in self._days.texts]
            self._read[day_first] = np.array(days, float).reshape(-1, len(Day._fields))
        return self._read[day_first][self._days.positions, Day._fields.index(field)]


def _time(clock: str) -> tuple[float, float]:
    """The seconds since midnight or NaN, and the seconds by which its zone is ahead."""
    if not (found := CLOCK_PARTS.search(clock)):
        return math.nan, 0
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = found.groups("")
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    ahead = 3600 * int(sign + zone_hours or 0) + 60 * int(sign + (zone_minutes or "0"))
    return 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", ".") or 0), ahead


def _day(text: str, day_first: bool) -> Day:
    with suppress(ValueError, OverflowError):
        # What a text leaves out is filled in, so a part that it tells comes out alike both times.
        one, other = (_parse(text, day_first, datetime(4 * n, n, n)) for n in (1, 3))
        has_month = one.month == other.month
        return Day(
            (one.toordinal() - EPOCH.toordinal()) if one.year == other.year else math.nan,
            one.replace(year=LEAP_YEAR).timetuple().tm_yday if one == other else math.nan,
            one.month if has_month else math.nan,
            one.weekday() if one == other else math.nan,
            3600 * one.hour + 60 * one.minute + one.second,
        )
    return Day()


def _parse(text: str, day_first: bool, default: datetime) -> datetime:
    if found := ALL_DIGITS.fullmatch(text):
        first, second, year = map(int, found.groups())
        is_day_first = first > 12 or (day_first and second <= 12)
        return datetime(year, second, first) if is_day_first else datetime(year, first, second)
    if found := PERIOD.fullmatch(text):
        number = int(found[3] or found[4])
        month = number if found[2] in ("m", "M") else 3 * number - 2
        return default.replace(int(found[1] or found[5]), month)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

        # dateutil would apply `dayfirst` to 2024/03/04 too.
        return parser.parse(text, default=default, dayfirst=day_first and not text[:4].isdigit())
