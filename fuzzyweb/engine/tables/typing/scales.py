"""Put labels in order of size or of the calendar, where that order is certain."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from fuzzyweb.engine.tables.cells.labels import fold

MOST_LABELS = 100


def _two_sided(low: str, high: str) -> str:
    return (
        f"extremely {low}|completely {low}, very {low}|strongly {low}, {low},"
        f" somewhat {low}|slightly {low},"
        f" neutral|neither|undecided|neither {high} nor {low}|neither {low} nor {high},"
        f" somewhat {high}|slightly {high}, {high}, very {high}|strongly {high},"
        f" extremely {high}|completely {high}"
    )


# Each scale runs from least to most. Words joined by a bar share a step.
SCALES = [
    {word: rank for rank, step in enumerate(scale.split(", ")) for word in step.split("|")}
    for scale in (
        "none, very low|vlow, low, medium|med|mid|middle|moderate|average|normal, high,"
        " very high|vhigh, extreme|critical",
        "none|absent|normal, minimal, mild|slight, moderate, severe, very severe, critical",
        "terrible|very poor|very bad, poor|bad, fair, below average, average|typical,"
        " above average, good, very good, excellent, outstanding",
        "never, almost never, rarely|seldom, occasionally, sometimes, often|frequently,"
        " very often|usually, almost always, always",
        "none, very small|extra small|tiny, small, medium|med, large|big, very large|extra large",
        _two_sided("disagree", "agree"),
        _two_sided("dissatisfied", "satisfied"),
        _two_sided("unlikely", "likely"),
        "cold, cool, mild, warm, hot",
        "slow, medium|normal, fast",
        "short, medium, long|tall",
        "weak|light, medium|moderate, strong|heavy",
        "lower|min|minimum, middle, upper|higher|max|maximum",
        "off|disabled|inactive|absent|without, on|enabled|active|present|with",
    )
]
CALENDARS = [
    names.split()
    for names in (
        "monday tuesday wednesday thursday friday saturday sunday",
        "montag dienstag mittwoch donnerstag freitag samstag sonntag",
        "lundi mardi mercredi jeudi vendredi samedi dimanche",
        "lunes martes miércoles jueves viernes sábado domingo",
        "january february march april may june july august september october november december",
        "januar februar märz april mai juni juli august september oktober november dezember",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    )
]
DEGREE_WORDS = {word for scale in SCALES for step in scale for word in step.split()} | {"some"}
NUMBERED = re.compile(r"(\d{1,3})(?:[.):]| [-–=])? *([^\d\s.)].*)")

AMOUNT = r"[$€£]?(-?\d{1,3}(?:,\d{3})+|-?\d+(?:\.\d+)?|-?inf)(k\b)?"
BETWEEN = re.compile(rf"{AMOUNT}%? ?(?:-|–|to) ?{AMOUNT}(\D*)")
INTERVAL = re.compile(rf"[(\[]{AMOUNT}(?:, ?|-){AMOUNT}[)\]]()")
SINGLE = re.compile(rf"(\D*?){AMOUNT}(\D*)")
BELOW = re.compile(r"<=?|≤|\b(?:or |and )?(?:under|below|less|fewer|younger|up to)\b(?: than)?")
ABOVE = re.compile(r">=?|≥|\+|\b(?:or |and )?(?:over|above|more|older|plus|up)\b(?: than)?")


def scale_order(labels: Sequence[str]) -> tuple[str, ...] | None:
    """The labels from least to most, if they are words of one scale, ranks or ranges."""
    if not 2 <= len(labels) <= MOST_LABELS:
        return None
    texts = [fold(label.replace("_", " ")) for label in labels]
    sizes: Sequence = _steps_of_a_scale(texts) or _ranges(texts) or _ranks(texts)
    if len(set(sizes)) < len(labels):
        return None
    return tuple(label for _, label in sorted(zip(sizes, labels, strict=True)))


def calendar_order(labels: Sequence[str]) -> tuple[str, ...] | None:
    """The labels from Monday or January on, if they are weekdays or months, even cut short."""
    for names in CALENDARS if len(labels) <= 12 else ():
        places = [[at for at, name in enumerate(names) if name.startswith(fold(x))] for x in labels]
        if all(len(found) == 1 for found in places) and all(len(label) > 1 for label in labels):
            return tuple(label for _, label in sorted(zip(places, labels, strict=True)))
    return None


def _steps_of_a_scale(texts: list[str]) -> list[int]:
    words = [text.replace("-", " ") for text in texts]
    scale = next((scale for scale in SCALES if scale.keys() >= set(words)), None)
    return [scale[word] for word in words] if scale else []


def _ranks(texts: list[str]) -> list[int]:
    """A list such as "1. Married, 2. Widowed" is numbered too, so the words must tell of degree."""
    found = [match for text in texts if (match := NUMBERED.fullmatch(text))]
    if len(found) < len(texts) or any(re.search(r"other|know|refus|n/a", text) for text in texts):
        return []
    has_sign = any(re.search("[<>≤≥]|(?:less|more) than", match[2]) for match in found)
    n_graded = sum(not DEGREE_WORDS.isdisjoint(match[2].split()) for match in found)
    return [int(match[1]) for match in found] if has_sign or n_graded > 1 else []


def _ranges(texts: list[str]) -> list[tuple[float, float]]:
    """The bounds of ranges in one unit that do not overlap, such as "<10", "10-19" and "20+"."""
    found = list(filter(None, map(_bounds, texts)))
    units = {unit.strip().removesuffix("s") for _, _, unit in found} - {""}
    bounds = [(low, high) for low, high, _ in found]
    if len(found) < len(texts) or len(units) > 1 or all(low == high for low, high in bounds):
        return []
    ends = [end for pair in sorted(bounds) for end in pair]
    return bounds if all(a <= b for a, b in pairwise(ends)) else []


def _bounds(text: str) -> tuple[float, float, str] | None:
    if found := INTERVAL.fullmatch(text) or BETWEEN.fullmatch(text):
        low, high = _amount(found[1], found[2]), _amount(found[3], found[4])
        if found[4] and not found[2] and 1000 * low <= high:
            low *= 1000  # 10-20k
        return low, high, found[5]
    if not (found := SINGLE.fullmatch(text)):
        return None
    amount, words = _amount(found[2], found[3]), f"{found[1]} {found[4]}"
    if BELOW.search(words):
        return -math.inf, amount, BELOW.sub("", words)
    if ABOVE.search(words):
        return amount, math.inf, ABOVE.sub("", words)
    return None if found[1] else (amount, amount, words)


def _amount(digits: str, thousands: str | None) -> float:
    return float(digits.replace(",", "")) * (1000 if thousands else 1)
