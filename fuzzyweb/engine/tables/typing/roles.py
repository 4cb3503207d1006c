"""Which columns are no inputs, and why: identifiers, dates, free text and empty columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables.cells.dates import is_date
from fuzzyweb.engine.tables.options import Kind, Options
from fuzzyweb.engine.tables.raw_table import Declaration, RawTable
from fuzzyweb.engine.tables.table import Column
from fuzzyweb.engine.tables.typing.categories import MOST_CATEGORIES

EMPTY = "empty"
ROW_NUMBER = "a row number"
IDENTIFIER = "an identifier"
DATE = "a date or time"
FREE_TEXT = "free text"
TOO_MANY = "too many categories"
OPAQUE = "of a type that rules cannot use"
LEFT_OUT = "left out"
NOT_DECLARED = "not among the file's inputs"
KIND_OF_ROLE: dict[str, Kind] = {
    DATE: "date",
    FREE_TEXT: "text",
    IDENTIFIER: "text",
    OPAQUE: "text",
}

MANY_CATEGORIES = 100
FEWEST_ROWS_EACH = 5  # on average, for each of many categories
FEW = 20
PROBE = 500
YEARS = range(1500, 2100)

IDENTIFIER_NAME = re.compile(
    r"(?:.* )?(?:id|uuid|guid|identifier)|id .*|#|no|nr|idx|index|key|ref|obs|row|row ?names?"
    r"|unnamed 0|(?:row|sample|record|case|serial|customer|patient|order|account|invoice|ticket"
    r"|phone|line|s|sl|sr) ?(?:code )?(?:number|num|no|nr|id|code)"
)
# A column so named is an identifier only if no value repeats.
MEASURE_NAMES = ("index", "key", "no", "row", "obs", "ref")
# A column so named is an identifier only if its numbers rise from row to row.
SERIAL_NAME = re.compile(
    r".*(?:\b(?:no|num|number|code|key|ref)|nr|nummer|#)|(?:n[º°]|num[eé]ro|número) .*"
    r"|order|customer|client|invoice|ticket|account|booking|receipt|transaction|patient|serial"
    r"|auftrag|kunde|rechnung|commande|facture|pedido|cliente|factura"
)
TEXT_NAME = re.compile(r"(?:.* )?(?:comment|note|remark|description)s?")


class Place(NamedTuple):
    """Where a column stands among those of its table."""

    is_first: bool
    is_row_names: bool  # the first, and left unnamed by the header
    is_needed: bool  # named, and either the last column or the only other one


def with_roles(columns: Sequence[Column], raw: RawTable, options: Options) -> list[Column]:
    """The columns, each with the reason why it is no input, if there is one.

    A column that has neither a name nor a cell is dropped.
    """
    declarations = raw.declarations or [Declaration()] * len(columns)
    has_header = any(raw.names)
    kept: list[Column] = []
    for column, name, declared in zip(columns, raw.names, declarations, strict=True):
        if not name and column.written and not any(column.written.texts):
            continue
        place = Place(
            is_first=not kept,
            is_row_names=not kept and has_header and not name,
            is_needed=bool(name) and (column is columns[-1] or len(columns) == 2),
        )
        if column.kind != "number":
            unused = _label_role(column, declared, place, options)
            kind = column.declared if column.declared in ("date", "category") else None
            column = replace(
                column, kind=kind or KIND_OF_ROLE.get(unused, "category"), unused=unused
            )
        elif declared.is_input is None and (unused := _number_role(column, name, place)):
            column = replace(column, unused=unused)
        kept.append(_as_chosen(column, declared, options))
    return kept


def _as_chosen(column: Column, declared: Declaration, options: Options) -> Column:
    use = options.use.get(column.name)
    if use:
        return replace(column, unused="", kind="number" if column.kind == "number" else "category")
    if use is False:
        return replace(column, unused=LEFT_OUT)
    return replace(column, unused=NOT_DECLARED) if declared.is_input is False else column


def words_of(name: str) -> str:
    """Both "PassengerId" and "passenger_id" become "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+°?|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _number_role(column: Column, name: str, place: Place) -> str:
    """`name` is blank if the file gave none."""
    values = column.values
    if np.isnan(values[0]) and column.missing.all():
        return "" if column.fault else EMPTY
    # The first few rows settle it for nearly every column.
    if len(values) < 2 or not all((part == part.round()).all() for part in (values[:FEW], values)):
        return ""
    words = words_of(name)
    is_named_so = place.is_row_names or bool(IDENTIFIER_NAME.fullmatch(words))
    is_telling = is_named_so or (len(values) >= FEW and not place.is_needed)
    if _counts_rows(values, place):
        return ROW_NUMBER if is_telling else ""
    if is_telling and _are_serial_numbers(values, words, place):
        return IDENTIFIER
    # Long numbers of one length are keys or timestamps; amounts so large differ in length.
    is_long = values[0] >= 1e8 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    if not (is_named_so or (is_long and is_telling and place.is_first)):
        return ""
    n_distinct = len(np.unique(values))
    may_be_measured = not is_named_so or words in MEASURE_NAMES
    is_key = n_distinct == len(values) or (n_distinct > FEW and not may_be_measured)
    return IDENTIFIER if is_key else ""


def _counts_rows(values: Floats, place: Place) -> bool:
    first = values[0]
    starts_so = first in (0, 1) or (place.is_first and first >= 1000 and int(first) not in YEARS)
    return starts_so and values[1] == first + 1 and (np.diff(values) == 1).all()


def _are_serial_numbers(values: Floats, words: str, place: Place) -> bool:
    """Whether numbers rise with gaps, as those of orders do. A sorted measurement rises too."""
    if (np.diff(values[:FEW]) < 0).any() or ((steps := np.diff(values)) < 0).any():
        return False
    if SERIAL_NAME.fullmatch(words):
        return int(np.count_nonzero(steps)) >= max(FEW - 1, len(values) / 10)
    # Without a name to go by: far from zero, in the first column, and never twice.
    is_far_from_zero = values[0] > YEARS.stop and values[-1] < 1.5 * values[0]
    return place.is_first and is_far_from_zero and 0 < steps.min() < steps.max()


def _label_role(column: Column, declared: Declaration, place: Place, options: Options) -> str:
    n_labels = len(column.labels)
    if not n_labels:
        return EMPTY
    if declared.is_opaque:
        return OPAQUE
    if column.declared == "category":
        return TOO_MANY if n_labels > MOST_CATEGORIES and not declared.labels else ""
    if column.declared == "date":
        return DATE
    n_cells = np.count_nonzero(~column.missing)
    # ARFF calls any undeclared labels a string, so those that repeat get a closer look.
    if column.declared == "text" and (column.name in options.kinds or 5 * n_labels > n_cells):
        return FREE_TEXT
    probe = column.labels[:PROBE]
    is_dated = np.array([is_date(label) for label in probe])
    if is_dated.any() and np.average(is_dated, weights=column.label_counts[:PROBE]) >= 0.8:
        return DATE
    is_flag = n_labels == 1 < n_cells < len(column.values)
    if not is_flag and _is_free_text(column, probe):
        return FREE_TEXT
    is_named_so = place.is_row_names or IDENTIFIER_NAME.fullmatch(words_of(column.name))
    if is_named_so and (n_labels > FEW or n_labels == n_cells > 1):
        return IDENTIFIER
    if n_labels >= max(8, 0.9 * n_cells) or n_labels > max(FEW, n_cells / 2):
        return IDENTIFIER
    return "" if _has_few_enough(column) else TOO_MANY


def _has_few_enough(column: Column) -> bool:
    """Whether a model could learn about each of the labels."""
    supported = int(column.label_counts.sum()) // FEWEST_ROWS_EACH
    return len(column.labels) <= max(MANY_CATEGORIES, min(supported, MOST_CATEGORIES))


def _is_free_text(column: Column, probe: Sequence[str]) -> bool:
    n_words = sum(len(label.split()) for label in probe) / len(probe)
    if n_words >= 2 and TEXT_NAME.fullmatch(words_of(column.name)):
        return True
    if n_words < 4 or len(probe) <= 3:
        return False
    return not _has_few_enough(column) or 2 * (column.label_counts == 1).sum() >= len(column.labels)
