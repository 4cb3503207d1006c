"""Numbers that stand for a missing cell: the user's marks, and far-off codes such as -999."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables.cells.numerals import spell
from fuzzyweb.engine.tables.cells.spellings import mark_values, shorten
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.table import Change, Column, FarOffCode
from fuzzyweb.engine.tables.typing.untyped import UntypedColumn
from fuzzyweb.engine.tables.wording import listed_names

# Runs of nines and their kin, the ends of integer types, and the fill values of float formats.
USUAL_CODE = re.compile(
    r"-?(?:9{2,}[78]?(?:\.9+|\.25)?|8{3,}|7{3,}|3276[78]|65535|214748364[78]|4294967295|.*e\+\d+)"
)
USUAL_CODE_GAP = 3  # in spreads of the other values
OTHER_CODE_GAP = 10
FEWEST_OTHERS = 8
PROBE = 2000


def without_marked_values(column: Column, marks: Sequence[str]) -> Column:
    """The column with NaN for each number that equals one of the user's marks."""
    for mark in marks:
        values = mark_values([mark], column.format.decimal)
        if values and (rows := np.isin(column.values, values)).any():
            column = _blanked(column, rows, mark)
    return column


def without_far_off_code(column: Column, kept: Sequence[str]) -> Column:
    """The column with NaN for its least or greatest number, if that repeats far from the rest."""
    values = column.values
    for end in (float(np.fmin.reduce(values)), float(np.fmax.reduce(values))):
        if _is_code(end, values) and end not in mark_values(kept, column.format.decimal):
            rows = values == end
            return replace(_blanked(column, rows, spell(end)), code=FarOffCode(end, rows))
    return column


def _is_code(end: float, values: Floats) -> bool:
    # Single precision turns -999.9 into -999.900024.
    is_usual = bool(USUAL_CODE.fullmatch(f"{end:.6g}" if end % 1 else spell(end)))
    if not (is_usual or (end < 0 and end % 1 == 0)) or np.count_nonzero(values == end) < 2:
        return False
    others = values[(values != end) & ~np.isnan(values)]
    if len(others) < FEWEST_OTHERS:
        return False
    low, high = float(others.min()), float(others.max())
    if low == high:
        return False
    gap, spread = max(low - end, end - high), high - low
    is_only_negative = end < 0 <= low
    if not is_usual:
        return is_only_negative and -end > OTHER_CODE_GAP * high
    distinct = np.unique(others[:PROBE]).tolist()
    n_ending_in_nine = sum(spell(value).endswith("9") for value in distinct)
    are_prices = end > 0 and 2 * n_ending_in_nine > len(distinct)
    is_far = gap > USUAL_CODE_GAP * max(spread, abs(low), abs(high))
    return (is_only_negative or is_far) and not are_prices


def _blanked(column: Column, rows: np.ndarray, spelling: str) -> Column:
    change = Change(spelling, int(rows.sum()))
    values = np.where(rows, np.nan, column.values)
    return replace(column, values=values, changes=(*column.changes, change))


def marks_to_remember(column: Column, untyped: UntypedColumn) -> tuple[str, ...]:
    """The marks that a model takes along. A word from another column is that column's data."""
    found = {change.spelling for change in column.changes}
    marks = [mark for mark in untyped.marks if mark in found or mark_values([mark])]
    return (*marks, spell(column.code.value)) if column.code else tuple(marks)


def notes_on_codes(columns: Sequence[Column]) -> Iterator[str]:
    """A note on each far-off code that was taken as missing."""
    coded: dict[float, list[str]] = {}
    for column in columns:
        if column.code:
            coded.setdefault(column.code.value, []).append(column.name)
    for code, names in coded.items():
        yield (
            f"{spell(code)} was taken as missing in {listed_names(names)}, since it repeats far "
            "from every other value. Keep it if it is a real value."
        )


def notes_on_marks(columns: Sequence[Column], options: Options) -> Iterator[str]:
    """A note on each of the user's marks that matches nothing."""
    found = {c.spelling for column in columns for c in column.changes if c.label is None}
    found = found.union(*options.keep.values(), [""])
    values = {*mark_values(found, "."), *mark_values(found, ",")}
    for mark in options.missing:
        if mark not in found and values.isdisjoint(mark_values([mark])):
            yield f"No cell holds “{shorten(mark)}”, which was given as a mark of a missing cell."
