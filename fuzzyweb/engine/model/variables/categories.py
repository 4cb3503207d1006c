"""Inputs that hold labels. A cell is a category's position, NaN for a blank, or UNSEEN."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, field
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.variables.input import Assumption, Input, Terms, in_rows
from fuzzyweb.engine.model.words import Phrase
from fuzzyweb.engine.tables.cells.labels import TRUTH
from fuzzyweb.engine.tables.table import MISSING, UNSEEN, Column
from fuzzyweb.engine.tables.typing.scales import calendar_order

FLAG_SPELLINGS = {"no": ("no", "false", "0", "n", "f"), "yes": ("yes", "true", "1", "y", "t")}
NEGATIVE = re.compile(r"(no|not|non|none|never|false|without|nothing)(?![^\W_])", re.I)
FEW_LABELS = 4


@part
class CategoryInput(Input):
    """Each category is a term that is either true or false. An unseen one goes as a blank does,
    except that it does not count as missing."""

    kind: Literal["category"] = field(default="category", kw_only=True)
    categories: tuple[str, ...]
    fill: int

    def __post_init__(self) -> None:
        distinct = len(set(self.categories)) == len(self.categories)
        require(distinct, f"The categories of “{self.name}” must differ from each other.")
        require(0 <= self.fill < len(self.categories), f"“{self.name}” has no such category.")

    @property
    def term_names(self) -> tuple[str, ...]:
        return self.categories

    @property
    def labels(self) -> tuple[str, ...]:
        return self.term_names

    @property
    def centres(self) -> Floats:
        return np.arange(len(self.categories), dtype=float)

    @property
    def span(self) -> tuple[float, float]:
        return 0, len(self.categories) - 1

    @cached_property
    def spellings(self) -> dict[str, int]:
        """Each label that a cell may hold, with the position of its category."""
        return {label: position for position, label in enumerate(self.categories)}

    def read(self, column: Column) -> Floats:
        codes = column.codes(tuple(self.spellings), self.format)
        cells = np.array([*self.spellings.values(), 0, 0], float)
        cells[MISSING], cells[UNSEEN] = self.blank, UNSEEN  # both count from the end
        return cells[codes]

    def check_cells(self, cells: Floats) -> None:
        wrong = (cells < 0) | (cells >= len(self.categories)) | (cells > np.floor(cells))
        if (codes := cells[wrong & (cells != UNSEEN)]).size:
            raise InputError(
                f"“{self.name}” has no category at position {codes[0]:g}:"
                f" its positions run from 0 to {len(self.categories) - 1}."
            )

    def degree(self, terms: Terms, x: Value) -> Value:
        if self.fills_blanks and self.fill in terms:  # then it holds for blank and unseen cells too
            others = tuple(sorted(set(range(len(self.categories))) - set(terms)))
            return np.where(np.isin(x, others), 0.0, 1.0) if others else 1.0
        return np.where(np.isin(x, tuple(terms)), 1.0, 0.0)

    def term_degrees(self, cells: Floats) -> Floats:
        filled = np.where(cells >= 0, cells, self.fill) if self.fills_blanks else cells
        return np.equal.outer(self.centres, filled).astype(float)

    def spread_cells(self, shares: Floats) -> Floats:
        return np.minimum(np.floor(shares * len(self.categories)), len(self.categories) - 1)

    def phrase(self, terms: Terms) -> Phrase:
        names, chosen = self._calendar or self.term_names, {self.term_names[at] for at in terms}
        named = [name for name in names if name in chosen]
        others = [name for name in names if name not in chosen]
        if not others:
            return Phrase(self.name, "anything" if self.fills_blanks else "known")
        if self._calendar and names.index(named[-1]) - names.index(named[0]) == len(named) - 1 > 1:
            return Phrase(self.name, f"{named[0]} to {named[-1]}")
        # "Not No" has to be read twice.
        is_double_negative = len(others) <= 2 and any(map(NEGATIVE.match, others))
        if len(named) <= len(others) or (is_double_negative and len(named) <= FEW_LABELS):
            return Phrase.of_labels(self.name, named, excludes=False)
        if is_double_negative:
            return Phrase(self.name, f"anything but {' or '.join(others)}")
        return Phrase.of_labels(self.name, others, excludes=True)

    @cached_property
    def _calendar(self) -> tuple[str, ...] | None:
        """Its categories in order, if they are weekdays or months. A few could be so by chance."""
        return calendar_order(self.categories) if len(self.categories) > FEW_LABELS else None

    def is_known(self, cell: float) -> bool:
        return cell >= 0

    def is_unseen(self, cells: Value) -> Value:
        return cells == UNSEEN

    def cell_words(self, cell: float) -> str:
        return self.term_names[int(cell)]

    def written(self, cell: float) -> str:
        return self.categories[int(cell)]

    def assumptions(self, cells: Floats) -> list[Assumption]:
        found = super().assumptions(cells)
        if count := int(self.is_unseen(cells).sum()):
            sentence = f"{self.name} has a category that the model has never seen"
            sentence += f"{in_rows(count, cells)}, so {self._stand_in}."
            found.append(Assumption(self.name, "unseen", count, sentence))
        return found

    def _quoted(self, cell: float) -> str:
        return f"“{self.cell_words(cell)}”"


@part
class OrderedInput(CategoryInput):
    """Categories from the lowest to the highest, such as mild, moderate and severe."""

    kind: Literal["ordered"] = field(default="ordered", kw_only=True)  # type: ignore[assignment]

    is_ordered: ClassVar[bool] = True

    def phrase(self, terms: Terms) -> Phrase:
        is_run = terms[-1] - terms[0] < len(terms)
        if not is_run or len(terms) in (1, len(self.categories)) or self._calendar:
            return super().phrase(terms)
        first, last = self.categories[terms[0]], self.categories[terms[-1]]
        if terms[0] == 0:
            return Phrase(self.name, f"at most {last}")
        if terms[-1] == len(self.categories) - 1:
            return Phrase(self.name, f"at least {first}")
        return Phrase(self.name, f"{first} {'or' if len(terms) == 2 else 'to'} {last}")


def flag_categories(labels: Sequence[str]) -> tuple[str, ...] | None:
    """Give "no" and "yes" in the order of the labels, if they are a pair such as TRUE and FALSE."""
    folded = tuple(label.casefold() for label in labels)
    for pair in zip(*FLAG_SPELLINGS.values(), strict=True):
        if folded in (pair, pair[::-1]):
            return ("no", "yes") if folded == pair else ("yes", "no")
    return None


@part
class FlagInput(CategoryInput):
    """Its categories are "no" and "yes", which a cell may also spell as false and true, or 0 and 1.

    A column that holds one mark or nothing is a flag too: the mark is yes, and a blank is no.
    """

    kind: Literal["flag"] = field(default="flag", kw_only=True)  # type: ignore[assignment]
    _: KW_ONLY
    mark: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        is_flag = set(self.categories) == set(FLAG_SPELLINGS)
        require(is_flag, f"The categories of the flag “{self.name}” must be “no” and “yes”.")

    @property
    def term_names(self) -> tuple[str, ...]:
        names = {"no": "blank", "yes": self.mark} if self.mark else {}
        return tuple(names.get(category, category) for category in self.categories)

    @cached_property
    def spellings(self) -> dict[str, int]:
        if self.mark:
            return {self.mark: self.categories.index("yes")}
        no, yes = self.categories.index("no"), self.categories.index("yes")
        return {word: yes if truth else no for word, truth in TRUTH.items()}

    @property
    def blank(self) -> float:
        return self.categories.index("no") if self.mark else np.nan

    def written(self, cell: float) -> str:
        if self.mark:
            return "" if cell == self.blank else self.mark
        return super().written(cell)
