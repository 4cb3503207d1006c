"""A column's cells as they were written, before any type is guessed."""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, filterfalse, islice, repeat
from typing import Literal, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.tables.cells import numerals

CELLS_NAMED = 5
SHUFFLED = 2000
EVIDENCE = 100


class Notation(NamedTuple):
    """The decimal mark that a column's texts are read with, and how sure that is."""

    decimal: str = "."
    basis: Literal["given", "shown", "assumed"] = "assumed"  # by the user, by cells, or neither
    separator: str | None = None  # of its file


@dataclass(frozen=True, eq=False)
class Spellings:
    """The distinct texts of a column, and for each row the position of its text."""

    texts: tuple[str, ...]
    positions: Ints
    notation: Notation = field(default_factory=Notation)
    lines: Ints | None = None  # where each row stands in its file
    native: frozenset[str] = frozenset()  # the texts of cells that the source held as numbers

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        """The spellings of cells given as text."""
        found: dict[str, int] = {}
        positions = [found.setdefault(cell, len(found)) for cell in cells]
        return cls(tuple(found), np.array(positions, np.min_scalar_type(len(found))))

    @classmethod
    def of_numbers(cls, values: Floats) -> Self:
        """The shortest spellings of numbers, with a blank for NaN."""
        distinct, positions = np.unique(values, return_inverse=True)
        texts = tuple(map(numerals.spell, distinct.tolist()))
        return cls(texts, positions, native=frozenset(texts))

    @property
    def counts(self) -> Ints:
        """For each distinct text, how many cells hold it."""
        # In pieces that fit the cache, since bincount first widens every position to 64 bits.
        size = max(1 << 15, 2 * len(self.texts))
        pieces = np.array_split(self.positions, 1 + len(self.positions) // size)
        return np.sum([np.bincount(piece, minlength=len(self.texts)) for piece in pieces], axis=0)

    @property
    def examples(self) -> Sequence[str]:
        """The texts that may show a decimal mark. A workbook's or a frame's own numbers do not."""
        return (
            [text for text in self.texts if text not in self.native] if self.native else self.texts
        )

    @cached_property
    def shown_mark(self) -> str | None:
        """The decimal mark under which more of the texts are numbers, if there is one."""
        marked = (text for text in self.examples if "." in text or "," in text)
        telling = list(islice(filterfalse(numerals.EITHER_WAY.fullmatch, marked), EVIDENCE))
        points, commas = (
            sum(math.isfinite(numerals.parse(text, mark)[0]) for text in telling) for mark in ".,"
        )
        return None if points == commas else "." if points > commas else ","

    def respelt(self, spellings: Mapping[str, str]) -> Self:
        """The same cells, with some texts replaced by a code or a name that the source gives."""
        texts = tuple(spellings.get(text, text) for text in self.texts)
        codes = filter(numerals.is_number, spellings.values())
        return replace(self, texts=texts, native=self.native.union(codes))

    def trimmed(self) -> Self:
        """The same cells without padding, and without the NULs that PostgreSQL cannot store."""
        joined = "".join(self.texts)
        if " " not in joined and joined.isprintable():  # as in a million identifiers
            return self
        texts = tuple(map(trim if "\0" in joined else str.strip, self.texts))
        if texts == self.texts:
            return self
        distinct = Spellings.of(texts)
        return replace(self, texts=distinct.texts, positions=distinct.positions[self.positions])

    def shuffled(self) -> Self:
        """The same cells, with the texts of the least checksums first.

        The first texts are then a fair sample, and the same one however the rows are sorted.
        """
        encoded = map(str.encode, self.texts, repeat("utf-8"), repeat("replace"))
        ranks = np.fromiter(map(zlib.crc32, encoded), np.uint32, len(self.texts))
        is_first = np.ones(len(ranks), bool)
        if len(ranks) > SHUFFLED:  # The rest stay in place, where they are quicker to go through.
            is_first = ranks < np.partition(ranks, SHUFFLED)[SHUFFLED]
        first = np.flatnonzero(is_first)[ranks[is_first].argsort(kind="stable")]
        order = np.concatenate([first, np.flatnonzero(~is_first)])
        moved_to = np.empty(len(order), np.min_scalar_type(len(order)))
        moved_to[order] = np.arange(len(order))
        texts = tuple(np.array(self.texts, object)[order].tolist())
        return replace(self, texts=texts, positions=moved_to[self.positions])

    def spelt_out(self) -> Self:
        """Itself. `Numbers` have this method too."""
        return self

    def take(self, rows: Ints) -> Self:
        """These rows only."""
        lines = None if self.lines is None else self.lines[rows]
        return replace(self, positions=self.positions[rows], lines=lines)

    def among(self, texts: Iterable[str]) -> Bools:
        """For each distinct text, whether it is one of these."""
        if (wanted := frozenset(texts)).isdisjoint(self.texts):
            return np.zeros(len(self.texts), bool)
        return np.fromiter(map(wanted.__contains__, self.texts), bool, len(self.texts))

    def marked(self, marks: Sequence[str]) -> Bools:
        """For each distinct text, whether it is one of `marks` or a number equal to one."""
        found = self.among(marks)
        if values := mark_values(marks, self.notation.decimal):
            is_equal = np.isin([value for value, _ in self.quantities()], values)
            for index in np.flatnonzero(is_equal):
                found[index] |= not numerals.ZERO_PADDED.fullmatch(self.texts[index])
        return found

    def quantities(self) -> list[tuple[float, str]]:
        """For each distinct text, its number or NaN, and its unit."""
        decimal, native = self.notation.decimal, self.native
        return [numerals.parse(text, "." if text in native else decimal) for text in self.texts]

    def chosen(self, which: Bools) -> tuple[str, ...]:
        """The distinct texts for which `which` is true."""
        return tuple(compress(self.texts, which.tolist()))

    def cite(self, which: Bools, most: int = CELLS_NAMED) -> str:
        """The first cells that hold the chosen texts, each with its place. Empty if none does."""
        if not which.any():
            return ""
        rows = np.flatnonzero(which[self.positions])
        cited = ", ".join(
            f"“{shorten(self.texts[self.positions[row]])}” {self._place(row)}"
            for row in rows[:most]
        )
        return cited + (f" and {len(rows) - most:,} more" if len(rows) > most else "")

    def _place(self, row: int) -> str:
        return f"in row {row + 1}" if self.lines is None else f"on line {self.lines[row]}"


def mark_values(marks: Iterable[str], decimal: str = ".") -> list[float]:
    """The numbers among marks of a missing cell, also as single precision holds them."""
    readings = (
        numerals.value_of(mark, decimal)
        for mark in marks
        if not numerals.ZERO_PADDED.fullmatch(mark)
    )
    values = [value for value, unit in filter(None, readings) if not unit]
    inexact = [value for value in values if value % 1 or 1e20 < math.fabs(value) < 1e38]
    return values + [float(np.float32(value)) for value in inexact]


def trim(text: str) -> str:
    """A name or a cell without its padding and NUL characters."""
    return text.replace("\0", "").strip()


def shorten(text: str, length: int = 40) -> str:
    """A text cut to `length` characters, for a message."""
    return text if len(text) <= length else text[: length - 1] + "…"
