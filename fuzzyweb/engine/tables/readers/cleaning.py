"""Trim every cell, and drop the rows that are no data: empty ones, subtotals and totals."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells import numerals
from fuzzyweb.engine.tables.cells.spellings import Notation, Spellings
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import Numbers, RawTable
from fuzzyweb.engine.tables.readers.layout.rows import mostly_values
from fuzzyweb.engine.tables.wording import first_few

MANY_TERMS = 6  # fewer small numbers add up by chance
ROUNDING = 1e-3  # of a sum
PROBE = 40
LINES_NAMED = 5
TOTAL = (
    r"(?:grand |sub-? ?)?totale?s?|sum|(?:zwischen)?summe|somme|suma|gesamt\w*|ergebnis|合[计計]"
)
SAYS_TOTAL = re.compile(rf"(?:.* )?(?:{TOTAL}):?|(?P<first>{TOTAL})\b.*", re.I)
GRAND = re.compile("Grand (Average|Count|Max|Min|Product|StdDevp?|Varp?)")
PART_OF_TOTAL = re.compile("total|sum|somme|gesamt|ergebnis|合")  # found quickly in a million texts


def clean(raw: RawTable, options: Options) -> RawTable:
    """The table with only its rows of data. One that holds a second table is refused.

    With `Options.verbatim`, rows are dropped only from the end.
    """
    columns = [c.trimmed().shuffled() if isinstance(c, Spellings) else c for c in raw.columns]
    raw = replace(raw, names=[name.replace("\0", "") for name in raw.names], columns=columns)
    # Only separated text and sheets, which have a header's line, can hold other rows than data.
    if raw.origin.header is not None and raw.columns and raw.n_rows:
        if len(raw.names) > 1:
            _require_one_table(raw)
            raw = _without(raw, _rows_of(raw, [""] * len(raw.names)), options)
        raw = _without_totals(raw, options)
    if not raw.columns or not raw.n_rows:
        raise InputError("The table has a header but no rows of data.")
    return raw


def _rows_of(raw: RawTable, texts: list[str]) -> Bools:
    """Which rows hold exactly these texts."""
    rows = np.ones(raw.n_rows, bool)
    for text, cells in zip(texts, raw.columns, strict=True):
        if isinstance(cells, Numbers):
            rows &= text == "" and np.isnan(cells.values)
        else:
            rows &= text in cells.texts and cells.positions == cells.texts.index(text)
        if not rows.any():
            break
    return rows


def _require_one_table(raw: RawTable) -> None:
    if raw.lines is None or all(map(numerals.is_number, filter(None, raw.names))):
        return
    if (rows := _rows_of(raw, raw.names)).any():
        raise InputError(
            f"Line {raw.lines[rows.argmax()]} repeats the header, so the file holds more than "
            "one table. Keep one, or join them under a single header."
        )


def _without(raw: RawTable, rows: Bools, options: Options) -> RawTable:
    if options.verbatim:
        rows = np.logical_and.accumulate(rows[::-1])[::-1]
    return raw.take(np.flatnonzero(~rows)) if rows.any() else raw


def _without_totals(raw: RawTable, options: Options) -> RawTable:
    if raw.lines is None or raw.n_rows < 3:
        return raw
    cleaned = _without(raw, _total_rows(raw, options), options)
    if cleaned is raw or cleaned.lines is None:
        return raw
    lines = first_few(list(map(str, np.setdiff1d(raw.lines, cleaned.lines))), LINES_NAMED)
    if cleaned.n_rows == raw.n_rows - 1:
        return cleaned.with_notes(f"Line {lines} was skipped as a row of totals.")
    return cleaned.with_notes(f"Lines {lines} were skipped as rows of totals.")


def _total_rows(raw: RawTable, options: Options) -> Bools:
    """The rows that say that they are totals and hold sums, or a last row with nothing but sums."""
    for cells in raw.columns:
        if isinstance(cells, Spellings) and (summaries := _summary_rows(cells)).any():
            return summaries
    labelled = np.zeros(raw.n_rows, bool)
    for cells in raw.columns:
        # In a file for prediction, "Total" may be a name, unless it is among numbers or dates.
        if isinstance(cells, Spellings) and (
            not options.verbatim or mostly_values(cells.texts[:PROBE])
        ):
            labelled |= _says_total(cells)
    last = np.arange(raw.n_rows) == raw.n_rows - 1
    for rows in (labelled, labelled & last):
        if rows.any() and any(_are_sums(values, rows, 2) for values in _numbers_in(raw, rows)):
            return rows
    # Lazily, since the first column nearly always settles it.
    sums = (_are_sums(values, last, MANY_TERMS) for values in _numbers_in(raw, last))
    return last & (not options.verbatim and next(sums, False) and next(sums, False) and all(sums))


def _summary_rows(cells: Spellings) -> Bools:
    """As Excel writes them: "North Average" below the rows of North, and "Grand Average" last."""
    found = np.zeros(len(cells.positions), bool)
    if not (grand := GRAND.fullmatch(cells.texts[cells.positions[-1]])):
        return found
    position = {text: index for index, text in enumerate(cells.texts)}
    summaries = np.array([position.get(f"{text} {grand[1]}", -1) for text in cells.texts])
    found[1:] = cells.positions[1:] == summaries[cells.positions[:-1]]
    found[-1] = found.any()
    return found


def _says_total(cells: Spellings) -> Bools:
    """For each row, whether it says "North total", or is the only one to say "Total north"."""
    found = np.zeros(len(cells.texts), bool)
    if PART_OF_TOTAL.search("\n".join(cells.texts).lower()):
        for index, (text, count) in enumerate(zip(cells.texts, cells.counts, strict=True)):
            match = SAYS_TOTAL.fullmatch(text)
            found[index] = match and (count == 1 or not match["first"])
    return found[cells.positions]


def _numbers_in(raw: RawTable, rows: Bools) -> Iterator[Floats]:
    """Each column that has a number in the last of these rows."""
    row = np.flatnonzero(rows)[-1]
    for cells in raw.columns:
        if isinstance(cells, Numbers):
            if not np.isnan(cells.values[row]):
                yield cells.values
        elif numerals.is_number(cells.texts[cells.positions[row]]):
            notation = Notation(cells.shown_mark or ".")
            quantities = replace(cells, notation=notation).quantities()
            yield numerals.in_usual_unit(quantities)[0][cells.positions]


def _are_sums(values: Floats, totals: Bools, fewest_terms: int) -> bool:
    """Whether most of the totals are the sum of the run of rows above them, or of that below."""
    runs: Ints = np.cumsum(totals)
    terms = np.where(totals | np.isnan(values), 0, values)
    sums = np.bincount(runs, terms)
    is_telling = np.bincount(runs, terms != 0) >= fewest_terms
    for side in (slice(None, -1), slice(1, None)):
        with np.errstate(over="ignore", invalid="ignore"):
            agree = np.isclose(sums[side], values[totals], ROUNDING, 0)[is_telling[side]]
        if 2 * agree.sum() > len(agree):
            return True
    return False
