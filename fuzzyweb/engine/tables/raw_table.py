"""What every format is read into: named columns of cells that have no type yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeAlias

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.tables.cells.spellings import Spellings
from fuzzyweb.engine.tables.options import Kind
from fuzzyweb.engine.tables.table import Change, Origin


@dataclass(frozen=True, eq=False)
class Numbers:
    """Cells that are already known to be finite numbers or NaN.

    Only those from a large text file have more than `values`.
    """

    values: Floats
    texts: Callable[[], Any] | None = None  # gives an Arrow array of the cells as written
    decimal: str | None = None  # the mark in them, if any has one
    shown_mark: str | None = None  # the same, unless it could set off thousands in each of them
    examples: tuple[str, ...] = ()  # the least, the greatest, and one with the mark
    changes: tuple[Change, ...] = ()  # the words that became NaN

    def take(self, rows: Ints) -> Self:
        """These rows only."""
        texts = self.texts
        taken = None if texts is None else lambda: texts().take(rows)
        return replace(self, values=self.values[rows], texts=taken)

    def spelt_out(self) -> Spellings:
        """The cells as they were written, or else as they would be."""
        if self.texts is None:
            return Spellings.of_numbers(self.values)
        return Spellings.of(self.texts().to_pylist()).trimmed().shuffled()


Cells: TypeAlias = Spellings | Numbers


class Declaration(NamedTuple):
    """What a file says about one of its columns."""

    kind: Kind | None = None
    labels: tuple[str, ...] = ()
    ordered: bool = False
    unit: str = ""  # "%" for a workbook's percentages, and "s" for durations
    value_labels: tuple[tuple[str, str], ...] = ()  # a statistics package's codes, and their names
    is_input: bool | None = None
    is_index: bool = False  # stored by pandas as the index of its frame
    is_opaque: bool = False  # lists, UUIDs, dates past the year 9999 and the like


@dataclass(frozen=True, eq=False)
class RawTable:
    """Every column has one cell for each row."""

    names: list[str]  # blank where the file gives none
    columns: list[Cells]
    lines: Ints | None = None  # where each row stands in a text file or a sheet
    origin: Origin = field(default_factory=Origin)
    declarations: Sequence[Declaration] = ()  # one for each column, or none at all
    target: str | None = None
    weight: str | None = None  # the column of the file's own weights
    published: tuple[tuple[Ints, Ints], ...] = ()  # its own folds: training rows and test rows

    @property
    def n_rows(self) -> int:
        """How many rows it has."""
        first = self.columns[0]
        return len(first.values if isinstance(first, Numbers) else first.positions)

    def take(self, rows: Ints) -> Self:
        """These rows only."""
        lines = None if self.lines is None else self.lines[rows]
        return replace(self, columns=[cells.take(rows) for cells in self.columns], lines=lines)

    def with_notes(self, *notes: str) -> Self:
        """The same table, with more to say about how it was read."""
        return replace(self, origin=replace(self.origin, notes=[*self.origin.notes, *notes]))


def unique_names(names: Sequence[str]) -> list[str]:
    """A blank name becomes "column 3", and a second "age" becomes "age (2)"."""
    given, unique = set(names), dict[str, None]()
    for index, name in enumerate(names, 1):
        base = candidate = name or f"column {index}"
        copy = 1
        while candidate in unique or (candidate != name and candidate in given):
            copy += 1
            candidate = f"{base} ({copy})"
        unique[candidate] = None
    return list(unique)
