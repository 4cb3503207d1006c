"""How an exported Python file reads a row's cells: as the model's inputs read their columns."""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fuzzyweb.engine.model.exports.code.printer import filled_lines
from fuzzyweb.engine.model.exports.code.spellings import exact_spellings
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.cells import dates, labels, numerals, quantities
from fuzzyweb.engine.tables.cells.spellings import mark_values
from fuzzyweb.engine.tables.column_format import ColumnFormat

FIND = '''\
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
        if not RAISED_DIGIT.search(text):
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
    """A length of time. A bare number is in the model's unit already."""
    if hasattr(cell, "total_seconds"):
        return cell.total_seconds() / seconds_a_unit
    value, unit = parse_duration(str(cell).strip())
    if math.isnan(value) or str(cell).strip() in missing:
        return read_number(cell, missing)
    return value / seconds_a_unit if unit else value'''

DATE_IMPORTS = """\
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache"""

READ_DATE = '''\
def read_date(cell, part: str, day_first, missing=()):
    """The hour, the month or the weekday's name. A month in words needs python-dateutil."""
    text = str(cell).strip()
    if text in BLANK_NUMBERS or text in missing:
        return None
    orders = day_orders([text]) if day_first is None else [day_first]
    value, *others = (part_of(text, part, order) for order in orders)
    if math.isnan(value):
        raise ValueError(f"{cell!r} gives no {part}")
    if others and others != [value]:
        raise ValueError(f"{cell!r} could start with the day or with the month")
    return WEEKDAYS[int(value)] if part == "weekday" else value'''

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
    yield from (FIND, *_copies(labels, "fold"))
    if has_dates or any(variable.scale for variable in inputs):
        yield from (READ_NUMBER, *_copies(numerals, "RAISED_DIGIT"))
        patterns = (f"    {mark!r}: {each.pattern!r}," for mark, each in numerals.NUMBER.items())
        yield "\n".join(["NUMBERS = {", *patterns, "}"])
        yield _words("BLANK_NUMBERS", numerals.MISSING_AMONG_NUMBERS)
    if any(variable.labels for variable in inputs):
        yield READ_CATEGORY
        yield _words("BLANK_CATEGORIES", numerals.MISSING_ANYWHERE)
    if any(format.is_flag for format in formats):
        pairs = (f"{word!r}: {float(truth)}" for word, truth in labels.TRUTH.items())
        yield f"TRUTH = {{\n{filled_lines(pairs)}\n}}"
    if any(format.is_duration for format in formats):
        yield READ_DURATION
        names = "parse_duration SECONDS CLOCK_DURATION WORDED_DURATION TWO_PARTS"
        yield from _copies(quantities, *names.split())
    if has_dates:
        yield from (DATE_IMPORTS, READ_DATE)
        constants = "NO_DATE OTHER_DATE WEEKDAYS CLOCK HOUR ALL_DIGITS DAY_AND_MONTH"
        yield from _copies(dates, *constants.split())
        yield from _copies(dates, "day_orders", "parse", "part_of", "_part_of_day")


def _copies(module: Any, *names: str) -> Iterator[str]:
    """The engine's own functions and constants, as source."""
    for name in names:
        value = getattr(module, name)
        if callable(value):
            yield inspect.getsource(value).rstrip()
        elif isinstance(value, re.Pattern):
            yield f"{name} = re.compile({value.pattern!r}, {int(value.flags)})"
        else:
            yield f"{name} = {value!r}".replace("datetime.datetime", "datetime")


def _words(name: str, words: Iterable[str]) -> str:
    return f"{name} = {{\n{filled_lines(map(repr, sorted(words)))}\n}}"
