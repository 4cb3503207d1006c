"""A number as the search sees it: round knots, with a ramp between any two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.compact.inputs.axis import SEED_SHARES, Axis, Menu
from fuzzyweb.engine.methods.compact.inputs.clauses import OPEN, Clause, falling, rising, trapezoids
from fuzzyweb.engine.methods.compact.inputs.knots import locate
from fuzzyweb.engine.methods.compact.inputs.quadratic import Located
from fuzzyweb.engine.model.terms.outline import Outline
from fuzzyweb.engine.model.terms.shapes import Trapezoid

# Costs in log likelihood:
CORNER = 0.5  # for a corner that is not an end of the range
BAND = 0.5  # for a condition with two sides, beyond what each costs
STEEP = 1.2  # times the log of how many ramps as steep would fit in the rows
NARROWEST = 1e-3  # of the rows: a steeper ramp costs no more


@dataclass(frozen=True, eq=False)
class NumberAxis(Axis):
    knots: Floats
    ranks: Floats  # for each knot, the share of the known cells that lie below it
    is_whole: bool
    corner_cost: float = CORNER

    @classmethod
    def of(cls, index: int, direction: int, fill: float, knots: Floats, ordered: Floats) -> Self:
        """`ordered` has the known cells."""
        ranks = (np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right")) / 2
        is_whole = bool((ordered == np.floor(ordered)).all())
        return cls(index, direction, fill, knots, ranks / len(ordered), is_whole)

    @property
    def n_levels(self) -> int:
        return len(self.knots) + 1

    @property
    def line(self) -> Clause:
        """The ramp across the whole range."""
        return self._clause(rising(*self.knots[[0, -1]])[0])

    @cached_property
    def seeds(self) -> list[Clause]:
        last = len(self.knots) - 1
        lows = (np.searchsorted(self.ranks, SEED_SHARES - 0.1) - 1).clip(0, last - 1)
        highs = np.searchsorted(self.ranks, SEED_SHARES + 0.1).clip(lows + 1, last)
        return sorted(set(map(self._clause, rising(self.knots[lows], self.knots[highs]))))

    def locate(self, cells: Floats) -> Located:
        return Located(*locate(self.knots, cells))

    def degrees(self, clause: Clause, cells: Floats) -> Floats:
        filled = np.where(np.isnan(cells), self.fill, cells)
        return trapezoids(np.array([clause.corners]), filled)[0]

    def way(self, clause: Clause) -> int:
        return int(_ways(np.array([clause.corners]))[0]) if clause.corners else 0

    def opposite(self, clause: Clause) -> Clause | None:
        if not (way := self.way(clause)):
            return None
        return self._clause((falling if way > 0 else rising)(*clause.sides[0])[0])

    def pieces(self) -> Menu:
        lows, highs = _pairs(len(self.knots)).T
        corners = rising(self.knots[lows], self.knots[highs])
        menu = self._menu(corners, self._costs[lows, highs])
        return menu._replace(extents=_pairs(len(self.knots)))

    # These are asked for again and again, but all those of a wide table would fill the memory.
    effect_menu = lru_cache(maxsize=64)(Axis.effect_menu)
    exception_menu = lru_cache(maxsize=12)(Axis.exception_menu)

    def positions(self, clauses: Sequence[Clause]) -> list[int]:
        count = len(self.knots)
        sides = (np.searchsorted(self.knots, each.sides[0]) for each in clauses if each.corners)
        return [low * count - low * (low + 3) // 2 + high - 1 for low, high in sides]

    def effect(self, pieces: Sequence[Clause]) -> list[Clause]:
        """A piece that lies below the typical cell is said from its upper end downwards."""
        return [
            (self.opposite(each) or each) if each.corners[1] <= self.fill else each
            for each in pieces
        ]

    def conditions(self, near: Clause | None) -> Menu:
        """Ramps, bands with steep sides, and bands that keep one side of `near`."""
        count, knots = len(self.knots), self.knots
        lows, highs = _pairs(count).T
        costs = self._costs[lows, highs]
        corners = [rising(knots[lows], knots[highs]), falling(knots[lows], knots[highs])]
        if self.direction:
            return self._menu(np.vstack(corners), np.tile(costs, 2))
        sides = [np.column_stack([lows, lows + 1, highs, highs + 1])[highs < count - 1]]
        for side in near.sides if near else ():
            low, high = np.searchsorted(knots, side)
            kept = np.broadcast_to([low, high], (len(lows), 2))
            sides.append(np.hstack([kept, _pairs(count)])[lows >= high])
            sides.append(np.hstack([_pairs(count), kept])[highs <= low])
        left, first, last, right = (bands := np.vstack(sides)).T
        band_costs = self._costs[left, first] + self._costs[last, right] + BAND
        all_costs = np.concatenate([costs, costs, band_costs])
        return self._menu(np.vstack([*corners, knots[bands]]), all_costs)

    def with_knots(self, more: Sequence[float], ordered: Floats) -> Self:
        knots = np.union1d(self.knots, more)
        axis = self.of(self.input, self.direction, self.fill, knots, ordered)
        return replace(axis, corner_cost=self.corner_cost)

    @cached_property
    def _costs(self) -> Floats:
        """Knots x knots. A steep ramp is one choice among many, and so gains more by chance."""
        widths = np.abs(self.ranks[:, None] - self.ranks) / np.ptp(self.ranks)
        choices = -np.log(np.maximum(widths, NARROWEST))
        if self.is_whole:  # they have no more steps to choose from than they have knots
            choices = np.minimum(choices, math.log(len(self.knots) - 1))
        is_inside = np.pad(np.ones(len(self.knots) - 2), 1)
        return STEEP * choices + self.corner_cost * (is_inside[:, None] + is_inside)

    def _menu(self, corners: Floats, costs: Floats) -> Menu:
        profiles = trapezoids(corners, np.append(self.knots, self.fill))
        return Menu(profiles, costs, _ways(corners), lambda at: self._clause(corners[at]))

    def _clause(self, corners: Floats) -> Clause:
        return Clause(self.input, tuple(corners.tolist()))


class Wording(NamedTuple):
    terms: tuple[int, ...]  # one, or a run of adjacent ones
    is_negated: bool = False


@dataclass(frozen=True, eq=False)
class TermAxis(NumberAxis):
    """A number whose terms the user gave. Its knots are their corners."""

    wordings: dict[Clause, Wording] = field(default_factory=dict)

    @classmethod
    def of_terms(
        cls, index: int, direction: int, fill: float, terms: Sequence[Trapezoid], ordered: Floats
    ) -> Self:
        wordings: dict[Clause, Wording] = {}
        for run, outline in _runs(terms):
            if not (direction and len(outline.sides) == 2):
                wordings.setdefault(Clause(index, _corners(outline)), Wording(run))
        corners = [x for term in terms for x in _corners(term.outline) if math.isfinite(x)]
        axis = cls.of(index, direction, fill, np.unique(corners), ordered)
        for clause, wording in list(wordings.items()):
            if len(wording.terms) == 1 and (negated := NumberAxis.opposite(axis, clause)):
                wordings.setdefault(negated, Wording(wording.terms, is_negated=True))
        return replace(axis, wordings=wordings)

    @cached_property
    def seeds(self) -> list[Clause]:
        return [each for each, (run, negated) in self.wordings.items() if len(run) + negated == 1]

    def opposite(self, clause: Clause) -> Clause | None:
        opposite = super().opposite(clause)
        return opposite if opposite in self.wordings else None

    def pieces(self) -> Menu:
        """Terms may overlap, so each is given an extent of its own."""
        extents = 2 * np.arange(len(self.wordings))[:, None] + np.arange(2)
        return self.conditions(None)._replace(extents=extents)

    def positions(self, clauses: Sequence[Clause]) -> list[int]:
        return []

    def effect(self, pieces: Sequence[Clause]) -> list[Clause]:
        typical = np.array([self.fill])
        return [
            (self.opposite(each) or each) if self.degrees(each, typical)[0] > 0.5 else each
            for each in pieces
        ]

    def conditions(self, near: Clause | None) -> Menu:
        """A single term, said plainly, is the easiest to read."""
        corners = np.array([clause.corners for clause in self.wordings])
        is_plain = np.array([clause in self.seeds for clause in self.wordings])
        return self._menu(corners, math.log(len(self.seeds)) + CORNER * ~is_plain)


@cache
def _pairs(n_knots: int) -> Ints:
    """The lower and the higher knot of every ramp."""
    return np.column_stack(np.triu_indices(n_knots, 1))


def _ways(corners: Floats) -> Floats:
    return np.isfinite(corners[:, 0]).astype(float) - np.isfinite(corners[:, 3])


def _runs(terms: Sequence[Trapezoid]) -> list[tuple[tuple[int, ...], Outline]]:
    """Each term and each run that a condition may name, the shortest first."""
    runs = []
    for first, last in combinations_with_replacement(range(len(terms)), 2):
        outline = Outline(terms[first].outline.rising, terms[last].outline.falling)
        tops = (term.outline.core[1] for term in terms[first : last + 1])
        if outline.sides and all(lower <= higher for lower, higher in pairwise(tops)):
            runs.append((tuple(range(first, last + 1)), outline))
    return sorted(runs, key=lambda run: len(run[0]))


def _corners(outline: Outline) -> tuple[float, ...]:
    """A vertical side runs to the very next number outward."""
    first, last = outline.core
    left = min(outline.rising.at(0), math.nextafter(first, -OPEN)) if outline.rising else -OPEN
    right = max(outline.falling.at(0), math.nextafter(last, OPEN)) if outline.falling else OPEN
    return left, first, last, right
