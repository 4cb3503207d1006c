"""Numbers and missing cells as people write them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fuzzyweb.engine.arrays import Floats

MISSING_ANYWHERE = frozenset(
    {"", "?", "NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "<NA>", "NaN", "nan", "NAN", "NaT"}
    | {"null", "NULL", "Null", "<null>", "(null)", "\\N", "#N/A", "#NA", "#NV"}
    | {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
# These are real labels in a column of text.
MISSING_AMONG_NUMBERS = MISSING_ANYWHERE | {
    spell(word)
    for word in ("none", "na", "nan", "nil", "missing", "unknown", "n.d.", "-", "--", "–", "—", ".")
    for spell in (str.lower, str.upper, str.title)
}


def _pattern(decimal: str) -> str:
    """A number with this decimal mark, perhaps in groups of thousands or of Indian lakhs."""
    group = "[, '’]" if decimal == "." else "[. '’]"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    if decimal == ".":
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


NUMBER = {decimal: re.compile(_pattern(decimal)) for decimal in ".,"}
OTHER_MARK = {".": ",", ",": "."}
TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
EITHER_WAY = re.compile(r"\D*[1-9][0-9]{0,2}[.,][0-9]{3}(?:[eE][-+]?[0-9]+|(?![\d.,]).*)")
ZERO_PADDED = re.compile(r"0[0-9]+")
CURRENCY = "[$€£¥₹]"
UNIT = rf"{CURRENCY}|%|°[CF]?|[kmc]?[mg]|lbs?|ml|(?<= )[^\W\d_][\w/]{{0,9}}"
DECORATED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?(?P<before>{CURRENCY})? ?(?P<digits>[-+]?[0-9.,][0-9.,'’ ]*?)"
    rf" ?(?P<after>{UNIT})?(?P<minus>-)?(?(open)\))"
)
SURELY_NO_NUMBER = re.compile(r"[A-Za-z]|\d+[-/:]\d")  # most labels and dates, told quickly
RAISED_DIGIT = re.compile(r"(?<![^\W\d])[¹²³⁰⁴-⁹]")  # a power or a footnote's mark, but not m²
# A unit that multiplies its number. Whatever follows an amount of money may: $1.2m is in "$ m".
MULTIPLIER = re.compile(
    rf"{CURRENCY} .+|[kKMB]|(?i:bn|mn|mio|mrd|tsd|thousand|[mb]illions?|lakhs?|crores?)"
)
LONGEST = 64


@lru_cache(1 << 12)  # the first cells are asked about by each guess at the layout
def parse(text: str, decimal: str) -> tuple[float, str]:
    """The finite number that `text` spells, or NaN, and the unit or currency beside it."""
    unit = ""
    if not NUMBER[decimal].fullmatch(text):
        text, unit = _undecorated(text)
        if not NUMBER[decimal].fullmatch(text):
            return math.nan, ""
    value = float(text.translate(TO_PLAIN[decimal]))
    return (value, unit) if math.isfinite(value) else (math.nan, "")


def _undecorated(text: str) -> tuple[str, str]:
    if len(text) > LONGEST or SURELY_NO_NUMBER.match(text) or RAISED_DIGIT.search(text):
        return "", ""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    found = DECORATED.fullmatch(text)
    if not found:
        return text, ""
    sign = "-" if found["open"] or found["minus"] or found["sign"] == "-" else ""
    return sign + found["digits"], " ".join(filter(None, found.group("before", "after")))


def is_number(text: str) -> bool:
    """Whether a text is a number under either decimal mark."""
    return not (math.isnan(parse(text, ".")[0]) and math.isnan(parse(text, ",")[0]))


def is_ambiguous(text: str) -> bool:
    """Whether a text such as 1,250 is a number under either decimal mark."""
    return bool(EITHER_WAY.fullmatch(text)) and is_number(text)


def value_of(text: str, decimal: str = ".") -> tuple[float, str] | None:
    """What `parse` gives under this decimal mark or else the other, and None for a word."""
    readings = (parse(text, mark) for mark in (decimal, OTHER_MARK[decimal]))
    return next((reading for reading in readings if not math.isnan(reading[0])), None)


def in_usual_unit(quantities: Sequence[tuple[float, str]]) -> tuple[Floats, str]:
    """The values and their commonest unit, with NaN for a value in any other."""
    units = Counter(unit for value, unit in quantities if not math.isnan(value) and (unit or value))
    usual = max(units, key=units.__getitem__, default="")
    # A bare number among "12 kg" is in kg. One among "12 K" is suspect, as "5%" is among bare ones.
    accepted = (usual,) if MULTIPLIER.fullmatch(usual) else (usual, "")
    values = [
        value if unit in accepted or (value, unit) == (0, "") else math.nan
        for value, unit in quantities
    ]
    return np.array(values, float), usual


def spell(value: float) -> str:
    """The shortest text that reads back as this number, and nothing for NaN."""
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
