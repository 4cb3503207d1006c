"""Make a column of labels, telling real ones from stray spellings and marks of a missing cell."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.tables.cells.labels import MISSING, UNSEEN, fold, match, natural_order
from fuzzyweb.engine.tables.cells.numerals import MISSING_ANYWHERE
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.table import Change, Column
from fuzzyweb.engine.tables.typing.scales import calendar_order, scale_order
from fuzzyweb.engine.tables.typing.untyped import UntypedColumn

MOST_CATEGORIES = 2000  # More labels are no input, and are neither merged nor sorted.
TRUTH_WORDS = {"true", "false", "yes", "no"}


def category_column(untyped: UntypedColumn) -> Column:
    """The column as labels, in order of size or of the calendar if they have such an order."""
    is_declared = untyped.declared.kind == "category" and untyped.declared.labels
    column = _declared_labels(untyped) if is_declared else _found_labels(untyped)
    if column.ordered:
        return column
    by_size = scale_order(column.labels)
    if not (order := by_size or calendar_order(column.labels)):
        return column
    moved_to = np.array([*map(order.index, column.labels), MISSING], np.int32)
    return replace(column, values=moved_to[column.values], labels=order, ordered=bool(by_size))


def _declared_labels(untyped: UntypedColumn) -> Column:
    cells, labels = untyped.spellings, untyped.declared.labels
    codes = np.array(match(cells.texts, labels, cells.notation.decimal), np.int32)
    codes[untyped.absent(frozenset())] = MISSING
    fault = ""
    if unseen := cells.cite(codes == UNSEEN):
        fault = f"Column “{untyped.name}” has {unseen}, which the header does not declare."
    return Column(
        untyped.name,
        "category",
        np.maximum(codes, MISSING)[cells.positions],
        labels,
        fault=fault,
        changes=tuple(untyped.taken_as_missing(codes == MISSING)),
        written=cells,
        ordered=untyped.declared.ordered,
    )


def _found_labels(untyped: UntypedColumn) -> Column:
    cells = untyped.spellings
    absent = untyped.absent(_usual_marks(cells.texts[:MOST_CATEGORIES]))
    labels = cells.chosen(~absent) if absent.any() else cells.texts
    changes = untyped.taken_as_missing(absent)
    merges: dict[str, str] = {}
    if len(labels) > MOST_CATEGORIES:
        codes = np.cumsum(~absent, dtype=np.int32) - 1
    else:
        counts = dict(zip(labels, untyped.counts[~absent].tolist(), strict=True))
        merges = {
            text: to for text, to in _stray_spellings(counts).items() if text not in untyped.kept
        }
        changes += [Change(text, counts[text], label) for text, label in merges.items()]
        labels = natural_order(counts.keys() - merges.keys())
        position = {label: index for index, label in enumerate(labels)}
        codes = np.array([position.get(merges.get(t, t), MISSING) for t in cells.texts], np.int32)
    codes[absent] = MISSING
    return Column(
        untyped.name,
        "category",
        codes[cells.positions],
        labels,
        changes=tuple(changes),
        written=cells,
        format=ColumnFormat(spellings=tuple(merges.items())),
    )


def _usual_marks(texts: Sequence[str]) -> frozenset[str]:
    """NA is a real label among other codes of two capitals, such as EU and SA."""
    others = {text for text in texts if text not in ("", "NA")}
    are_codes = len(others) >= 2 and all(re.fullmatch("[A-Z]{2}", text) for text in others)
    are_answers = len(others) == 2 and bool(others & {"NO", "OK"})
    return MISSING_ANYWHERE - {"NA"} if are_codes and not are_answers else MISSING_ANYWHERE


def _stray_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Each rare spelling with its label. Where two spellings are common, their case is meant."""
    groups = defaultdict(list)
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        groups[fold(text)].append(text)
    strays: dict[str, str] = {}
    for folded, (usual, *others) in groups.items():
        # In a short code such as Aa, the case is more often meant than in a word.
        share = counts[usual] / (50 if len(folded) <= 2 else 10)
        rare = max(share, min(2, counts[usual] / 5), min(1, counts[usual] / 2))
        if folded in TRUTH_WORDS or all(counts[text] <= rare for text in others):
            strays |= dict.fromkeys(others, usual)
    return strays
