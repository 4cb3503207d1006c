"""A column on its way to a type."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.tables.cells import numerals
from fuzzyweb.engine.tables.cells.spellings import Notation, Spellings
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import Cells, Declaration
from fuzzyweb.engine.tables.table import Change


@dataclass(frozen=True, eq=False)
class UntypedColumn:
    """Its arrays have an entry for each distinct text, so ten labels cost ten steps at any size."""

    name: str
    cells: Cells
    lines: Ints | None
    declared: Declaration
    notation: Notation
    options: Options
    is_target: bool  # as far as is known before the roles are

    @property
    def spellings(self) -> Spellings:
        """The cells of a column that arrived as text."""
        assert isinstance(self.cells, Spellings)
        return self.cells

    @property
    def kept(self) -> list[str]:
        """The spellings that the user wants neither merged nor taken as missing."""
        return [text for text in self.options.keep.get(self.name, ()) if text]

    @property
    def marks(self) -> list[str]:
        """The user's marks of a missing cell."""
        own = self.options.missing_in.get(self.name, ())
        return [mark for mark in (*self.options.missing, *own) if mark not in self.kept]

    @cached_property
    def counts(self) -> Ints:
        """How many cells hold each text."""
        return self.spellings.counts

    @cached_property
    def numbers(self) -> tuple[Floats, str]:
        """Each text as a number or NaN, and the unit that they share."""
        return numerals.in_usual_unit(self.spellings.quantities())

    def absent(self, usual_marks: frozenset[str]) -> Bools:
        """Which texts stand for a missing cell, or stand in no row any more."""
        cells = self.spellings
        absent = (cells.among(usual_marks) | cells.marked(self.marks)) & ~cells.among(self.kept)
        return absent | (self.counts == 0)

    def taken_as_missing(self, absent: Bools) -> list[Change]:
        """A record of each absent text, other than a blank."""
        texts = self.spellings.texts
        changes = (
            Change(texts[index], int(self.counts[index])) for index in np.flatnonzero(absent)
        )
        return sorted(change for change in changes if change.spelling and change.cells)
