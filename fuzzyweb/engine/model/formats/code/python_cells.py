"""How an exported Python file reads a row's cells: as the model's inputs read their columns.

The functions are written here, for the exported file alone. Only the word lists and the patterns
of what counts as a number, a duration or a clock time come from the engine.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fuzzyweb.engine.model.formats.code.printer import filled_lines
from fuzzyweb.engine.model.formats.code.spellings import exact_spellings
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.cells import dates, labels, numerals, quantities
from fuzzyweb.engine.tables.cells.spellings import mark_values
from fuzzyweb.engine.tables.column_format import ColumnFormat

FIND = '''\
def fold(text: str) -> str:
    """A name or label without its letter case, doubled spaces and full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def find(row: dict, name: str):
    """The cell in a column, whose name may differ in letter case or padding."""
    if name in row:
        return row[name]
    alike = [key for key in row if fold(str(key).strip('\\ufeff"')) == fold(name)]
    return row[alike[0] if len(alike) == 1 else name]'''

READ_NUMBER = '''\
def read_number(cell, missing=(), decimal=".", unit="", words=None) -> float:
    """A cell's number, or NaN for a blank. One in another form is a ValueError."""
    text = str(cell).strip()
    if text in BLANK_NUMBERS or text in missing:
        return math.nan
    if words and fold(text) in words:
        return words[fold(text)]
    if isinstance(cell, str):
        if not re.search(RAISED_DIGIT, text):
            text = unicodedata.normalize("NFKC", text).replace("\\u2212", "-")
        for part in unit.split():
            text = re.sub(f" ?{re.escape(part)} ?", "", text)
        text = re.sub(r"^\\((.*)\\)$|^(.*)-$", r"-\\1\\2", text)  # negative, as in accounts
        marks = [mark for mark in (decimal, ".", ",") if re.fullmatch(NUMBERS[mark], text)]
        if not marks:
            raise ValueError(f"{cell!r} is not a number as the model's data wrote them")
        cell = re.sub(f"[^0-9eE+{marks[0]}-]", "", text).replace(",", ".")
    return math.nan if float(cell) in missing else float(cell)'''

READ_DURATION = '''\
def read_duration(cell, seconds_a_unit: float, missing=()) -> float:
    """A length of time. A bare number, or one such as 3:30, is in the model's unit already."""
    if hasattr(cell, "total_seconds"):
        return cell.total_seconds() / seconds_a_unit
    text = str(cell).strip()
    if text in missing:
        return math.nan
    if found := re.fullmatch(TWO_PARTS, text):
        return int(found[1]) + float(found[2]) / 60
    found = re.fullmatch(CLOCK_DURATION, text) or re.fullmatch(WORDED_DURATION, text)
    if not (found and any(found.groups())):
        return read_number(cell, missing)
    amounts = found.groupdict("0").items()
    return sum(float(amount) * SECONDS[unit] for unit, amount in amounts) / seconds_a_unit'''

READ_DATE = '''\
def read_date(cell, part: str, day_first, missing=()):
    """The trend in days since 1970, the day of year, the month, the weekday's name or the hour."""
    text = str(cell).strip()
    if text in BLANK_NUMBERS or text in missing:
        return None
    if clock := re.search(CLOCK, text):
        hour, half = re.search(HOUR, clock[0]).groups()
        if part == "hour":
            return int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
        text = f"{text[: clock.start()]} {text[clock.end() :]}".strip()
    values = set()
    for order in [False] if part == "hour" else day_orders(text, day_first):
        # What a text leaves out is filled in, so a part that it tells comes out alike both times.
        one, other = (parse_date(text, order, datetime(4 * n, n, n)) for n in (1, 3))
        value, is_told = {
            "trend": (one.toordinal() - datetime(1970, 1, 1).toordinal(), one.year == other.year),
            "day of year": (one.replace(year=2000).timetuple().tm_yday, one == other),
            "month": (one.month, one.month == other.month),
            "weekday": (WEEKDAYS[one.weekday()], one == other),
            "hour": (one.hour, True),
        }[part]
        if not is_told:
            raise ValueError(f"{cell!r} gives no {part}")
        values.add(value)
    if len(values) > 1:
        raise ValueError(f"{cell!r} could start with the day or with the month")
    return values.pop()


def day_orders(text: str, day_first) -> list:
    """Whether the day may come first, or the month, by the model's data and by the date itself."""
    orders = [False, True] if day_first is None else [day_first]
    if found := re.search(DAY_AND_MONTH, text):
        if int(found[3]) > 12:
            orders = [each for each in orders if not each]
        elif int(found[1]) > 12 or found[2] == ".":
            orders = [each for each in orders if each]
    if not orders:
        raise ValueError(f"{text!r} has its day and month in another order than the model's data")
    return orders


def parse_date(text: str, day_first: bool, default: datetime) -> datetime:
    """A date in digits needs no package. Any other needs python-dateutil."""
    if found := re.fullmatch(ALL_DIGITS, text):
        first, second, year = map(int, found.groups())
        day, month = (first, second) if day_first or first > 12 else (second, first)
        return datetime(year, month, day)
    if found := re.fullmatch(PERIOD, text):
        number = int(found[3] or found[4])
        month = number if found[2] in ("m", "M") else 3 * number - 2
        return default.replace(int(found[1] or found[5]), month)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

        return parser.parse(text, default=default, dayfirst=day_first and not text[:4].isdigit())'''

READ_CATEGORY = f'''\
def read_category(cell, spellings: dict, blank: float = math.nan, missing=()) -> float:
    """The position of the category that a cell spells: exactly, in any case, or as a number."""

    def loosely(text: str):
        try:
            return float(text)
        except ValueError:
            return fold(text)

    is_absent = cell is None or (isinstance(cell, float) and math.isnan(cell))
    text = "" if is_absent else str(cell).strip()
    if text in spellings:
        return spellings[text]
    if text in BLANK_CATEGORIES or text in missing or loosely(text) in missing:
        return blank
    alike = (position for label, position in spellings.items() if loosely(label) == loosely(text))
    return next(alike, {labels.UNSEEN})  # one that the model has never seen'''


def cell(variable: Any) -> str:
    """The code that gives an input's cell in `row`."""
    format = variable.format
    missing = (*format.missing, *dict.fromkeys(mark_values(format.missing, format.decimal or ".")))
    written = f"find(row, {format.date_column or variable.name!r})"
    if format.date_column:
        written = _call("read_date", written, format.date_part, format.day_first, missing=missing)
        missing = ()
    if variable.labels:
        blank = variable.blank if variable.blank >= 0 else None
        return _call(
            "read_category", written, exact_spellings(variable), blank=blank, missing=missing
        )
    if format.is_duration:
        return _call(
            "read_duration", written, quantities.SECONDS.get(format.unit, 1), missing=missing
        )
    arguments = {"missing": missing, "decimal": "," if format.decimal == "," else None}
    code = _call("read_number", written, **arguments, unit=format.unit or None)
    return code.removesuffix(")") + ", words=TRUTH)" if format.is_flag else code


def _call(function: str, first: str, *others: Any, **named: Any) -> str:
    """A call with `first` as code. A named argument that is None or empty is left out."""
    given = (f"{name}={value!r}" for name, value in named.items() if value not in (None, ()))
    return f"{function}({', '.join([first, *map(repr, others), *given])})"


def definitions(inputs: Sequence[Input]) -> Iterator[str]:
    """What the code for these inputs' cells refers to."""
    formats: list[ColumnFormat] = [variable.format for variable in inputs]
    has_dates = any(format.date_column for format in formats)
    yield FIND
    if has_dates or any(variable.scale for variable in inputs):
        yield READ_NUMBER
        patterns = (f"    {mark!r}: {each.pattern!r}," for mark, each in numerals.NUMBER.items())
        yield "\n".join(["NUMBERS = {", *patterns, "}"])
        yield _patterns(RAISED_DIGIT=numerals.RAISED_DIGIT)
        yield _words("BLANK_NUMBERS", numerals.MISSING_AMONG_NUMBERS)
    if any(variable.labels for variable in inputs):
        yield READ_CATEGORY
        yield _words("BLANK_CATEGORIES", numerals.MISSING_ANYWHERE)
    if any(format.is_flag for format in formats):
        pairs = (f"{word!r}: {float(truth)}" for word, truth in labels.TRUTH.items())
        yield f"TRUTH = {{\n{filled_lines(pairs)}\n}}"
    if any(format.is_duration for format in formats):
        yield READ_DURATION
        yield f"SECONDS = {quantities.SECONDS!r}"
        yield _patterns(
            TWO_PARTS=quantities.TWO_PARTS,
            CLOCK_DURATION=quantities.CLOCK_DURATION,
            WORDED_DURATION=quantities.WORDED_DURATION,
        )
    if has_dates:
        yield READ_DATE
        yield f"WEEKDAYS = {dates.WEEKDAYS!r}"
        yield _patterns(
            CLOCK=dates.CLOCK,
            HOUR=dates.HOUR,
            DAY_AND_MONTH=dates.DAY_AND_MONTH,
            ALL_DIGITS=dates.ALL_DIGITS,
            PERIOD=dates.PERIOD,
        )


def _patterns(**patterns: re.Pattern) -> str:
    return "\n".join(
        f"{name} = {'(?i)' * bool(each.flags & re.IGNORECASE) + each.pattern!r}"
        for name, each in patterns.items()
    )


def _words(name: str, words: Iterable[str]) -> str:
    return f"{name} = {{\n{filled_lines(map(repr, sorted(words)))}\n}}"
