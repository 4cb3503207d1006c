"""Give each column its type: numbers, or labels."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Bools
from fuzzyweb.engine.tables.cells import numerals
from fuzzyweb.engine.tables.cells.spellings import Notation, Spellings
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import Declaration, Numbers, RawTable, unique_names
from fuzzyweb.engine.tables.table import Column
from fuzzyweb.engine.tables.typing.categories import category_column
from fuzzyweb.engine.tables.typing.decimals import choose_notation, with_decimal_questions
from fuzzyweb.engine.tables.typing.missing import marks_to_remember
from fuzzyweb.engine.tables.typing.numbers import holds_durations, number_column
from fuzzyweb.engine.tables.typing.untyped import UntypedColumn

PROBE = 1000
FEW_NUMBERS = 12
FEW_CODES = 60
DAYS = 31
FRACTION = re.compile(r"[.,]\d*[1-9]")


def typed_columns(raw: RawTable, options: Options) -> list[Column]:
    """A typed column for each column of cells. Their roles come later."""
    declarations = raw.declarations or [Declaration()] * len(raw.names)
    names = unique_names(raw.names)
    target = options.target or raw.target or names[-1]
    untyped = []
    for name, cells, declared in zip(names, raw.columns, declarations, strict=True):
        kind = "number" if name in options.weighting else options.kinds.get(name, declared.kind)
        declared = declared._replace(kind=kind)
        notation = choose_notation(cells, declared, raw.origin, options)
        if isinstance(cells, Spellings) or _needs_text(name, cells, declared, notation, options):
            cells = replace(cells.spelt_out(), lines=raw.lines, notation=notation)
        untyped.append(
            UntypedColumn(name, cells, raw.lines, declared, notation, options, name == target)
        )
    columns = [_typed(column, raw.origin.encoding) for column in untyped]
    return with_decimal_questions(columns, untyped, raw.origin, options)


def _needs_text(
    name: str, cells: Numbers, declared: Declaration, notation: Notation, options: Options
) -> bool:
    """Whether the spellings of numbers matter after all."""
    if declared.kind not in (None, "number") or name in options.keep:
        return True
    # A model may know that the point in 1.250 sets off thousands.
    is_open = options.verbatim and not cells.shown_mark
    return bool(cells.decimal) and (is_open or notation.decimal != cells.decimal)


def _typed(untyped: UntypedColumn, encoding: str | None) -> Column:
    kind = untyped.declared.kind
    if isinstance(untyped.cells, Numbers):
        column = number_column(untyped)
    elif kind in (None, "number") and holds_durations(untyped):
        column = number_column(untyped, are_durations=True)
    elif kind == "number" or (kind is None and _holds_numbers(untyped)):
        column = number_column(untyped)
    else:
        column = category_column(untyped)
    if value_labels := untyped.declared.value_labels:
        column = replace(column, value_labels=value_labels)
    code_page = "" if not encoding or encoding.lower().startswith("utf") else encoding
    marks = marks_to_remember(column, untyped)
    if not (marks or code_page or kind):
        return column
    format = replace(column.format, missing=marks, encoding=code_page)
    return replace(column, declared=kind, format=format)


def _holds_numbers(column: UntypedColumn) -> bool:
    """Whether the cells are numbers, perhaps with a few stray words, and not labels."""
    probe = column.spellings.texts[:PROBE]
    if 3 * sum(map(numerals.is_number, probe)) < len(probe) - FEW_NUMBERS:
        return False
    present = ~column.absent(numerals.MISSING_AMONG_NUMBERS)
    is_number = present & ~np.isnan(column.numbers[0])
    if not is_number.any() or _are_zero_padded_codes(column.spellings, is_number):
        return False
    numbers, words = column.counts[is_number], column.counts[present & ~is_number]
    are_choices = len(numbers) <= FEW_NUMBERS and numbers.sum() >= 3 * len(numbers)
    if (are_choices and (words > 1).any()) or _differ_only_as_text(column, is_number):
        return False
    are_words_rare = 50 * words.sum() <= numbers.sum()
    are_words_one_offs = (words == 1).all() and 8 * len(words) <= numbers.sum()
    if are_words_rare or are_words_one_offs:
        return True
    if len(numbers) > FEW_NUMBERS:
        return (
            len(words) <= 3 or 10 * words.sum() <= numbers.sum() or 5 * len(words) <= len(numbers)
        )
    are_measured = 2 * len(numbers) > numbers.sum() or (column.numbers[0][is_number] % 1).any()
    are_most = numbers.sum() >= 2 * words.sum() and len(numbers) >= 2 * len(words)
    return bool(are_measured and are_most)


def _are_zero_padded_codes(cells: Spellings, is_number: Bools) -> bool:
    """Whole numbers with leading zeros, such as 01, are labels."""
    if not any(map(numerals.ZERO_PADDED.fullmatch, cells.texts)):
        return False
    texts = cells.chosen(is_number)
    if len(texts) > DAYS and max(map(len, texts)) <= 3:
        return False  # a reading padded to a fixed width, such as a bearing
    return all(map(str.isdecimal, texts))


def _differ_only_as_text(column: UntypedColumn, is_number: Bools) -> bool:
    """Whether recurring codes would be one number: sections 1.1 and 1.10, or keys of 18 digits.

    Classes that were asked for as such stay apart however they differ.
    """
    if is_number.sum() > FEW_CODES:
        return False
    options, numbers = column.options, column.numbers[0][is_number]
    if options.task == "classification" and column.is_target:
        return len(set(numbers.tolist())) < len(numbers)
    recurs = is_number & (column.counts > 1)
    values = Counter(
        value
        for text, value in zip(
            column.spellings.chosen(recurs), column.numbers[0][recurs], strict=True
        )
        if FRACTION.search(text) or (text.isdecimal() and value >= 2**53)
    )
    n_shared = sum(count > 1 for count in values.values())
    # Where many values are spelt in two ways, the rows came from two programs.
    return 0 < n_shared <= max(3, len(values) / 4)
