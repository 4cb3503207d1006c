"""What had to be assumed to answer the rows of a table, in sentences."""

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.rules import IsMissing
from fuzzyweb.engine.model.variables.input import Assumption, Input
from fuzzyweb.engine.tables.cells.numerals import spell
from fuzzyweb.engine.tables.cells.spellings import mark_values, shorten
from fuzzyweb.engine.tables.table import UNSEEN, Column, Table
from fuzzyweb.engine.tables.typing.missing import notes_on_codes

UNSEEN_NAMED = 3


def assumed(model: InferenceSystem, index: int, cells: Floats) -> list[Assumption]:
    """About the cells of one variable. A blank does more than stand in, if a rule asks for it."""
    found = model.variables[index].assumptions(cells)
    for at, each in enumerate(found):
        if each.cause == "blank" and any(
            rule.is_active and IsMissing(index) in rule.antecedent.conditions
            for rule in model.rules
        ):
            remark = "The model also has a rule about this value being missing."
            found[at] = each._replace(sentence=f"{each.sentence} {remark}")
    return found


def assumptions(model: InferenceSystem, table: Table, columns: Sequence[Floats]) -> list[str]:
    """The lines that were skipped, and each input's blanks, unseen categories and far values.

    Args:
        model: The model that answers.
        table: The rows.
        columns: Their cells, as `RuleBase.read` gives them.
    """
    guesses = set(notes_on_codes(table.columns))  # the model decides what is missing
    sentences = [note for note in table.origin.notes if note not in guesses]
    for index in model.used_variables:
        variable, cells = model.variables[index], columns[index]
        column = table.find(variable.name, variable.format)
        for assumption in assumed(model, index, cells):
            names = f" {_unseen(column, cells)}" if assumption.cause == "unseen" else ""
            sentences.append(assumption.sentence + names)
        if variable.scale:
            sentences += _doubts(variable, column, cells)
    return sentences


def unseen_spellings(column: Column, cells: Floats) -> dict[str, int]:
    """The rows of each of the commonest categories that the model does not know, the most first."""
    written = column.spellings
    counts = np.bincount(written.positions[cells == UNSEEN])
    commonest = np.argsort(-counts, kind="stable")[: UNSEEN_NAMED + 1]
    return {shorten(written.texts[text]): int(counts[text]) for text in commonest if counts[text]}


def _unseen(column: Column, cells: Floats) -> str:
    texts = list(unseen_spellings(column, cells))
    named = ", ".join(f"“{text}”" for text in texts[:UNSEEN_NAMED])
    return f"It was written {named}{' and more' if texts[UNSEEN_NAMED:] else ''}."


def _doubts(variable: Input, column: Column, cells: Floats) -> Iterator[str]:
    """What the rows together suggest. No answer may depend on that, so it is only said."""
    code, format = column.code, variable.format
    is_outside = code and not variable.span[0] <= code.value <= variable.span[1]
    if code and is_outside and code.value not in mark_values(format.missing):
        yield (
            f"{variable.name} is {spell(code.value)} in {code.rows.sum():,} rows, which the model "
            "takes as a number. If it marks a missing cell, count it as missing."
        )
    is_bare = format.unit == "%" and column.format.unit != "%"
    if is_bare and variable.span[1] > 1 and 0 < np.fmax.reduce(np.abs(cells)) < 1:
        yield f"{variable.name} has no percent signs, so 0.5 was read as 0.5%, and not as 50%."
