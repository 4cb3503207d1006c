"""Which columns say nothing about a row but which one it is: identifiers, dates and free text."""

import re
from collections.abc import Mapping
from itertools import islice

import numpy as np

from fuzzyweb.engine.arrays import Floats

EMPTY = "empty"
ROW_NUMBER = "a row number"
IDENTIFIER = "an identifier"
DATE = "a date or time"
FREE_TEXT = "free text"
TOO_MANY = "too many categories"

MOST_CATEGORIES = 100
FEW = 20
PROBE = 500

MONTH = (
    r"(?:jan|feb|f[eé]v|m[aä]r|a[pvb]r|ma[iy]|jun|jul|jui|aug|ao[uû]|ago|sep|o[ck]t|nov|d[eé][cz]"
    r"|ene|dic)[^\W\d]{0,6}\.?"
)
DAY, YEAR = r"[0-3]?\d(?:st|nd|rd|th|\.)?", r"(?:1[5-9]|2[01])\d\d"
TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:z|[a-z]{3,4})? ?(?:[-+]\d\d:?(?:\d\d)?)?"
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
    rf"(?:[^\W\d]{{3,9}},? )?(?:{'|'.join(DAYS)})(?:(?:t|,? | at ){TIME}(?: {YEAR})?)?|{TIME}", re.I
)
IDENTIFIER_NAME = re.compile(
    r"(?:.* )?(?:id|uuid|guid|identifier)|id .*|#|no|nr|idx|index|key|obs|row|row ?names?"
    r"|unnamed 0|(?:row|sample|record|case|serial|customer|patient|order|account|invoice|ticket"
    r"|phone|line|s|sl|sr) ?(?:code )?(?:number|num|no|nr|id|code)"
)
TEXT_NAME = re.compile(r"(?:.* )?(?:comment|note|remark|description)s?")


def is_date(text: str) -> bool:
    return len(text) < 50 and bool(DATE_OR_TIME.fullmatch(text))


def _words(name: str) -> str:
    """ "PassengerId" and "passenger_id" are both "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def number_role(name: str, values: Floats, is_first: bool, has_header: bool) -> str:
    """Why a column of numbers is no input, if it is not. `name` is blank if the file gave none."""
    is_named_so = bool(IDENTIFIER_NAME.fullmatch(_words(name)))
    if len(values) < 2 or not (is_first or is_named_so) or not (values == values.round()).all():
        return ""
    is_row_names = is_first and has_header and not name
    if values[0] in (0, 1) and (np.diff(values) == 1).all():
        return ROW_NUMBER if is_named_so or is_row_names or len(values) >= FEW else ""
    if not (is_named_so or is_row_names):
        return ""
    n_distinct = len(np.unique(values))
    is_index = _words(name) in ("index", "key", "no", "row", "obs")  # these may be measurements too
    return IDENTIFIER if n_distinct == len(values) or (n_distinct > FEW and not is_index) else ""


def text_role(name: str, counts: Mapping[str, int], is_row_names: bool) -> str:
    """Why a column with these counts of its labels is no input, if it is not."""
    n_labels, n_cells = len(counts), sum(counts.values())
    probe = list(islice(counts, PROBE))
    if sum(counts[label] for label in probe if is_date(label)) >= 0.8 * sum(map(counts.get, probe)):  # type: ignore[arg-type]
        return DATE
    n_words = sum(len(label.split()) for label in probe) / len(probe)
    n_single = sum(counts[label] == 1 for label in probe)
    if TEXT_NAME.fullmatch(_words(name)) and n_words >= 2:
        return FREE_TEXT
    if n_words >= 4 and (
        n_labels > MOST_CATEGORIES or (n_labels > 3 and 2 * n_single >= len(probe))
    ):
        return FREE_TEXT
    if is_row_names or IDENTIFIER_NAME.fullmatch(_words(name)):
        if n_labels > FEW or n_labels == n_cells > 1:
            return IDENTIFIER
    if n_labels >= max(8, 0.9 * n_cells) or n_labels > max(FEW, n_cells / 2):
        return IDENTIFIER
    return TOO_MANY if n_labels > MOST_CATEGORIES else ""
