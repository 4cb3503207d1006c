"""What every kind of input can be asked."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.parts import part
from fuzzyweb.engine.model.terms.outline import Outline
from fuzzyweb.engine.model.variables.calendars import Calendar
from fuzzyweb.engine.model.variables.scale import Scale
from fuzzyweb.engine.model.words import Phrase
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.table import Column

Terms = Sequence[int]  # the positions of one term, of a run of terms, or of some categories


class Assumption(NamedTuple):
    """Cells of one input that could not be taken as they were, and what was done with them."""

    input: str
    cause: Literal["blank", "unseen", "out_of_range", "later"]
    cells: int
    sentence: str


@part
class Input:
    """A column as the rules see it. Its *cells* are numbers, with NaN for a blank.

    Every kind also has `fill`, the typical cell.
    """

    name: str
    _: KW_ONLY
    # Whether a blank counts as the typical cell. If not, no condition on the value holds for it.
    fills_blanks: bool = True
    format: ColumnFormat = ColumnFormat()

    is_ordered: ClassVar[bool] = False

    if TYPE_CHECKING:

        @property
        def fill(self) -> Any: ...

    @property
    def term_names(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def n_terms(self) -> int:
        """Unlike `term_names`, it need not put unnamed terms into words."""
        return len(self.scale.terms if self.scale else self.term_names)

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of its categories. A number has none."""
        return ()

    @property
    def centres(self) -> Floats:
        """For each term, the cell that it describes best."""
        raise NotImplementedError

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest cell of the training rows."""
        raise NotImplementedError

    @property
    def scale(self) -> Scale | None:
        """Itself, if it has terms with corners on a range of numbers."""
        return None

    @property
    def calendar(self) -> Calendar | None:
        """How its numbers stand for days, if they do."""
        return None

    @property
    def unit(self) -> str:
        """What its numbers count, if that is known."""
        return self.calendar.unit if self.calendar else self.format.unit or ""

    @property
    def blank(self) -> float:
        """The cell that a blank is read as."""
        return np.nan

    @property
    def is_whole(self) -> bool:
        """Whether its cells are whole numbers."""
        return True

    @property
    def is_partitioned(self) -> bool:
        """Whether it has a row of terms that share out its whole range among them."""
        return True

    @property
    def landmarks(self) -> Floats:
        """A few cells, in order, that show all that its terms do."""
        return self.centres

    @property
    def usual_cells(self) -> tuple[float, float] | None:
        """Between which most training rows lie, if a cell can be called above the usual one."""
        return None

    @property
    def takes_slope(self) -> bool:
        """Whether it has a number in every row, as a linear consequent needs."""
        return False

    @property
    def is_clamped(self) -> bool:
        """Whether a cell beyond the `span` counts as the nearer of its ends."""
        return False

    def read(self, column: Column) -> Floats:
        """Turn a table's column into cells, reading it as the training column was read."""
        raise NotImplementedError

    def check_cells(self, cells: Floats) -> None:
        """Refuse cells that `read` cannot give."""

    def check_terms(self, terms: Terms) -> None:
        """Refuse terms that one condition cannot name together."""

    def outline(self, terms: Terms) -> Outline | None:
        """The shape of a condition over the numbers. Categories have none."""
        return None

    def filled(self, x: Value) -> Value:
        """The formula for a cell, with the typical one in place of a blank."""
        return np.where(np.isnan(x), self.fill, x)

    def degree(self, terms: Terms, x: Value) -> Value:
        """The formula for how true these terms are of a cell."""
        raise NotImplementedError

    def membership(self, terms: Terms, cells: Floats) -> Floats:
        with np.errstate(all="ignore"):  # in the branches of a formula that are not taken
            return np.broadcast_to(self.degree(terms, cells), np.shape(cells))

    def term_degrees(self, cells: Floats) -> Floats:
        """Terms x cells: how true each term is of each cell."""
        degrees = [self.membership([term], cells) for term in range(len(self.term_names))]
        return np.array(degrees, float).reshape(len(degrees), len(cells))

    def spread_cells(self, shares: Floats) -> Floats:
        """Made-up cells that stand in for training rows, one for each share from 0 to 1."""
        raise NotImplementedError

    def phrase(self, terms: Terms) -> Phrase:
        """A condition on these terms, in words."""
        raise NotImplementedError

    def gradual_phrase(self, terms: Terms) -> Phrase | None:
        """A condition that fades in along a ramp, by its ends: "above 20 (fully from 35)"."""
        return None

    def fact(self, terms: Terms, cell: float) -> str:
        """What is true of a cell, in view of a condition on these terms."""
        if self.is_known(cell):
            return f"{self.name} is {self.match_words(terms, cell)}"
        taken = f" and taken as {self.match_words(terms, self.fill)}" if self.fills_blanks else ""
        return f"{self.name} is {self.value_words(cell)}{taken}"

    def is_known(self, cell: float) -> bool:
        """Whether a cell is neither blank nor an unseen category."""
        return not math.isnan(cell)

    def is_unseen(self, cells: Value) -> Value:
        """Whether cells hold a category that the training rows did not have."""
        return np.False_

    def value_words(self, cell: float) -> str:
        """Any cell in words, a blank too."""
        if self.is_known(cell):
            return self.cell_words(cell)
        return "missing" if np.isnan(cell) else "a new category"

    def match_words(self, terms: Terms, cell: float) -> str:
        """A known cell in words and, where they do not show it, how well it fits these terms."""
        return self.cell_words(cell)

    def term_values(self, term: int) -> str:
        """Where a term is fully true, if its name does not say so."""
        return ""

    def cell_words(self, cell: float) -> str:
        """A cell that is not blank, as a person would write it."""
        raise NotImplementedError

    def as_shown(self, cells: Value) -> Value:
        """Cells as round as their words are, which is how a reader would type them."""
        return cells

    def written(self, cell: float) -> float | str:
        """A cell that is not blank, as a row of data would hold it."""
        raise NotImplementedError

    def assumptions(self, cells: Floats) -> list[Assumption]:
        """What has to be assumed about these cells."""
        if not (count := int(np.isnan(cells).sum())):
            return []
        sentence = f"{self.name} is missing{in_rows(count, cells)}, so {self._stand_in}."
        return [Assumption(self.name, "blank", count, sentence)]

    @property
    def _stand_in(self) -> str:
        if self.fills_blanks:
            return f"the model assumes the typical {self._quoted(self.fill)}"
        return "no condition on its value holds"

    def _quoted(self, cell: float) -> str:
        return self.cell_words(cell)


def in_rows(count: int, cells: Floats) -> str:
    """Say how many rows are meant, unless there is only one case."""
    return f" in {count:,} of {len(cells):,} rows" if len(cells) > 1 else ""
