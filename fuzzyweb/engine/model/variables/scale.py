"""What a number input and the output share: a range with terms on it, and their words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.parts import require
from fuzzyweb.engine.model.terms.outline import Outline
from fuzzyweb.engine.model.terms.shapes import AnyTerm
from fuzzyweb.engine.model.terms.sides import Side
from fuzzyweb.engine.model.variables.calendars import Calendar
from fuzzyweb.engine.model.variables.ramps import WAYS_OF_AMOUNTS, WAYS_OF_TIME
from fuzzyweb.engine.model.words import number_within

SAME_PLACE = 1e-6  # of the range; searches in single precision leave corners this far apart


class Scale:
    """A mixin for a part that has these fields."""

    low: float
    high: float
    terms: tuple[AnyTerm, ...]

    def check_scale(self, name: str) -> None:
        require(self.low < self.high, f"The range of “{name}” must run from low to high.")
        names = [term.name.strip() for term in self.terms if term.name]
        are_distinct = all(names) and len(set(names)) == len(names)
        require(are_distinct, f"Each term of “{name}” needs a name of its own.")

    @property
    def scale(self) -> "Scale":
        return self

    @property
    def calendar(self) -> Calendar | None:
        """How its numbers stand for days, if they do."""
        return None

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name or self.core_words(term.outline) for term in self.terms)

    @cached_property
    def centres(self) -> Floats:
        middle = (self.low + self.high) / 2
        centres = (term.outline.centre for term in self.terms)
        return np.array([middle if centre is None else centre for centre in centres])

    @property
    def in_order(self) -> list[int]:
        """The positions of the terms, from the lowest term to the highest."""
        return sorted(range(len(self.terms)), key=lambda at: self.terms[at].outline.core)

    def are_in_order(self, terms: Sequence[int]) -> bool:
        """Whether each of these terms lies at or above the one before it."""
        cores = [self.terms[term].outline.core for term in terms]
        return all(a[0] <= b[0] and a[1] <= b[1] for a, b in pairwise(cores))

    def with_changes(self, changes: Mapping[int, Mapping[str, Any]]) -> Self:
        """The same scale with new fields for some terms, given by their positions."""
        terms = tuple(replace(term, **changes.get(at, {})) for at, term in enumerate(self.terms))
        return replace(self, terms=terms)  # type: ignore[type-var]

    @property
    def shared_corners(self) -> list[list[tuple[int, str]]]:
        """Each group of corners at which several terms meet, as pairs of a term and a parameter."""
        corners = sorted(
            (value, at, name)
            for at, term in enumerate(self.terms)
            for name, value in term.corners.items()
        )
        groups: list[list[tuple[int, str]]] = []
        place = -math.inf
        for value, at, name in corners:
            if value - place > SAME_PLACE * (self.high - self.low):
                groups.append([])
                place = value
            groups[-1].append((at, name))
        return [group for group in groups if len({at for at, _ in group}) > 1]

    def cell_words(self, cell: float) -> str:
        return number_within(cell, self._spread)

    def term_values(self, term: int) -> str:
        """Where a term is fully true, if its name does not say so."""
        return self.core_words(self.terms[term].outline) if self.terms[term].name else ""

    def core_words(self, outline: Outline) -> str:
        """Say where an outline is fully true: "at least 35", "30 to 35", "about 30"."""
        first, last = outline.core
        at_most, at_least = (
            ("on or before", "on or after") if self.calendar else ("at most", "at least")
        )
        if math.isinf(first):
            return "anything" if math.isinf(last) else f"{at_most} {self.cell_words(last)}"
        if math.isinf(last):
            return f"{at_least} {self.cell_words(first)}"
        if first < last:
            return f"{self.cell_words(first)} to {self.cell_words(last)}"
        return (
            f"about {self.cell_words(first)}"
            if self.fading_words(outline)
            else self.cell_words(first)
        )

    def fading_words(self, outline: Outline) -> str:
        """Say where an outline is partly true. It is empty if no value can lie on a side."""
        soft = [side for side in outline.sides if not self._is_sharp(side)]
        if not soft:
            return ""
        if any(math.isinf(side.at(0)) for side in soft):
            halves = [side.at(0.5) for side in soft]
            within = [each for each in halves if self.low <= each <= self.high]
            return "half true at " + " and ".join(map(self.cell_words, within or halves))
        feet = [self.cell_words(side.at(0)) for side in soft]
        if len(soft) == 2:
            return f"partly between {feet[0]} and {feet[1]}"
        downward, upward = WAYS_OF_TIME if self.calendar else WAYS_OF_AMOUNTS
        return f"partly {(upward if soft[0] is outline.rising else downward).side} {feet[0]}"

    def meaning(self, outline: Outline) -> str:
        """Say what a named term stands for: "fully from 35, partly above 20"."""
        if not outline.sides:
            return ""
        first, last = outline.core
        if math.isinf(first):
            core = f"up to {self.cell_words(last)}"
        elif math.isinf(last):
            core = f"from {self.cell_words(first)}"
        elif first < last:
            core = f"from {self.cell_words(first)} to {self.cell_words(last)}"
        else:
            core = f"at {self.cell_words(first)}"
        fading = self.fading_words(outline)
        return f"fully {core}, {fading}" if fading else core

    @cached_property
    def _spread(self) -> float:
        """The distance that printed numbers must resolve: the range, or closer corners."""
        levels = (0, 0.5, 1)
        points = np.array([s.at(h) for t in self.terms for s in t.outline.sides for h in levels])
        gaps, width = np.diff(np.unique(points[np.isfinite(points)])), self.usual_width
        return float(min(width, 100 * gaps[gaps > 1e-9 * width].min(initial=width)))

    @property
    def usual_width(self) -> float:
        return self.high - self.low

    def _is_sharp(self, side: Side) -> bool:
        return side.at(0) == side.at(1)
