"""An input that holds numbers."""

import math
from dataclasses import KW_ONLY, field
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.terms.outline import Outline
from fuzzyweb.engine.model.terms.shapes import AnyTerm
from fuzzyweb.engine.model.terms.sides import Side
from fuzzyweb.engine.model.variables.calendars import CALENDARS, Calendar
from fuzzyweb.engine.model.variables.input import Assumption, Input, Terms, in_rows
from fuzzyweb.engine.model.variables.ramps import (
    STEPS_OF_DAYS,
    WAYS_OF_AMOUNTS,
    WAYS_OF_TIME,
    Ramp,
    Step,
    Way,
)
from fuzzyweb.engine.model.variables.scale import Scale
from fuzzyweb.engine.model.words import Phrase, number, percent, rounded_within
from fuzzyweb.engine.tables.table import Column

NARROW_RAMP = 0.1  # of the usual width and of the rows; a ramp under both is a threshold
YEARS = 1000, 2200


@part
class NumberInput(Scale, Input):
    """Its terms may overlap, leave gaps and lie in any order.

    A condition names one term, or a run of adjacent ones. A run is fully true from the first
    term's core to the last one's, and has their outer sides.
    """

    kind: Literal["number"] = field(default="number", kw_only=True)
    low: float  # the range of the training rows
    high: float
    fill: float
    terms: tuple[AnyTerm, ...]
    _: KW_ONLY
    whole: bool = False  # whether the training rows held whole numbers only
    deciles: tuple[float, ...] = ()  # of the training rows: nine, or none if they are not known
    values: tuple[float, ...] = ()  # all that the training rows held, if a few recur throughout
    clamps: bool = False  # whether a value beyond the range counts as the nearer of its ends
    is_stated: bool = False  # whether a person gave the range, whose middle is then the `fill`

    is_ordered: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.check_scale(self.name)
        are_deciles = len(self.deciles) in (0, 9) and list(self.deciles) == sorted(self.deciles)
        require(are_deciles, f"“{self.name}” needs nine deciles in order, or none.")
        fills = self.fills_blanks or not self.clamps
        require(fills, f"“{self.name}” can only be clamped to its range if its blanks are filled.")

    @property
    def is_clamped(self) -> bool:
        return self.clamps

    @property
    def calendar(self) -> Calendar | None:
        return CALENDARS.get(self.format.date_part)

    @property
    def takes_slope(self) -> bool:
        return self.fills_blanks

    @property
    def usual_cells(self) -> tuple[float, float] | None:
        if self.is_stated or self.calendar or (self.whole and self.span == (0, 1)):
            return None
        low, high = self.deciles[::8] or self.span
        return low, high

    @property
    def span(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def is_whole(self) -> bool:
        return self.whole

    @cached_property
    def is_partitioned(self) -> bool:
        inner = [term.outline for term in self.terms[1:-1]]
        is_row = inner and all(len(outline.sides) == 2 for outline in inner)
        if len(self.terms) < 2 or not (is_row or all(term.name for term in self.terms)):
            return False
        inside = np.linspace(self.low, self.high, 101)[1:-1]
        points = np.union1d(inside, self.landmarks)
        # Not by `term_degrees`, which needs the terms' names: their words depend on this answer.
        totals = np.sum([term.outline.membership(points) for term in self.terms], axis=0)
        # Two ramps that merely overlap say too little about what lies between their ends.
        return bool(totals.all()) if len(self.terms) > 2 else np.allclose(totals, 1)

    @cached_property
    def landmarks(self) -> Floats:
        """The corners within the range, with a low, a typical and a high value."""
        ends = self.deciles[::8] or self.span
        corners = [corner for term in self.terms for corner in term.corners.values()]
        cells = np.unique([*ends, self.fill, *corners])
        cells = cells[(self.low <= cells) & (cells <= self.high)]
        return cells if len(cells) > 1 else np.array(self.span, float)

    def read(self, column: Column) -> Floats:
        return column.numbers(self.format)

    def check_terms(self, terms: Terms) -> None:
        if len(terms) == 1:
            return
        adjacent = terms[-1] - terms[0] < len(terms)
        require(adjacent, f"A condition on “{self.name}” must name adjacent terms.")
        require(self.are_in_order(terms), f"The terms of “{self.name}” must stay in order.")

    def outline(self, terms: Terms) -> Outline:
        first, last = self.terms[terms[0]].outline, self.terms[terms[-1]].outline
        return first if first is last else Outline(first.rising, last.falling)

    def filled(self, x: Value) -> Value:
        cell = super().filled(x)
        return np.minimum(np.maximum(cell, self.low), self.high) if self.clamps else cell

    def degree(self, terms: Terms, x: Value) -> Value:
        outline = self.outline(terms)
        if self.fills_blanks:
            return outline.degree(self.filled(x))
        return np.where(np.isnan(x), 0.0, outline.degree(x))

    def spread_cells(self, shares: Floats) -> Floats:
        stops = self.deciles or self.centres.clip(self.low, self.high)
        return np.quantile([self.low, *stops, self.high], shares)

    def share_below(self, value: float) -> float:
        """About what share of the training rows lies below a value."""
        stops = [self.low, *self.deciles, self.high]
        return float(np.interp(value, stops, np.linspace(0, 1, len(stops))))

    def phrase(self, terms: Terms) -> Phrase:
        if (run := (terms[0], terms[-1])) not in self._phrases:
            self._phrases[run] = self._phrase(terms)
        return self._phrases[run]

    @cached_property
    def _phrases(self) -> dict[tuple[int, int], Phrase]:
        """The rules of a grid ask for the same few, many thousands of times."""
        return {}

    def _phrase(self, terms: Terms) -> Phrase:
        outline = self.outline(terms)
        if answer := self._yes_or_no(outline):
            return Phrase(self.name, answer)
        if not outline.sides and not self.fills_blanks:
            return Phrase(self.name, "known")
        if self.terms[terms[0]].name and self.terms[terms[-1]].name:
            return Phrase(self.name, self._run_words(terms), self.meaning(outline))
        # Tuning can move a core out of the range, and no amount is "at most -14,600".
        is_beyond = outline.core[1] < self.low or outline.core[0] > self.high
        if is_beyond and (gradual := self.gradual_phrase(terms)):
            return gradual
        words = self.core_words(outline)
        return Phrase(self.name, words, self.fading_words(outline), is_named=False)

    def ramp(self, terms: Terms) -> Ramp | None:
        """The one straight side of a condition, unless a threshold or a name says it better."""
        ramps = self._ramps(terms)
        return ramps[0] if len(ramps) == 1 else None

    def piece(self, terms: Terms) -> Ramp | None:
        """Its `ramp`, or its step if other terms open the same way.

        Thresholds such as "at least 7" and "at least 9" overlap, and so would not read alone.
        """
        if len(ramps := self._straight_sides(terms)) != 1 or not ramps[0].width:
            return None
        opens_upward = bool(self.outline(terms).rising)
        outlines = [term.outline for term in self.terms if len(term.outline.sides) == 1]
        is_one_of_many = sum(bool(each.rising) == opens_upward for each in outlines) > 1
        return ramps[0] if is_one_of_many else self.ramp(terms)

    def _ramps(self, terms: Terms) -> list[Ramp]:
        """The `_straight_sides` of a condition, if any of them is gradual."""
        ramps = self._straight_sides(terms)
        pairs = zip(self.outline(terms).sides, ramps, strict=False)
        is_gradual = any(not self._is_sharp(side) and self._is_wide(ramp) for side, ramp in pairs)
        return ramps if is_gradual else []

    def _straight_sides(self, terms: Terms) -> list[Ramp]:
        """All the sides of a condition, if they are straight and say more than its name."""
        outline, name = self.outline(terms), self.terms[terms[0]].name
        # A ramp's ends can stand in for a word such as "high", but not for a person's own "fever".
        is_own_word = name and name.split()[-1] not in ("low", "medium", "high")
        if not outline.is_straight or is_own_word or self._is_grid or self._yes_or_no(outline):
            return []
        ramps = [Ramp(side.at(0), side.at(1)) for side in outline.sides]
        if self.clamps and not all(self.low <= end <= self.high for ramp in ramps for end in ramp):
            return []
        return ramps

    def _is_wide(self, ramp: Ramp) -> bool:
        share_of_rows = self.share_below(max(ramp)) - self.share_below(min(ramp))
        return max(share_of_rows, ramp.width / self.usual_width) >= NARROW_RAMP

    @cached_property
    def _is_grid(self) -> bool:
        """Whether its terms are words that follow each other, such as low, medium and high."""
        n_shoulders = sum(len(term.outline.sides) < 2 for term in self.terms)
        return n_shoulders <= 2 and self.is_partitioned

    def gradual_phrase(self, terms: Terms) -> Phrase | None:
        if not (ramps := self._ramps(terms)):
            return None
        feet, tops = ([self.cell_words(end) for end in ends] for ends in zip(*ramps, strict=True))
        if len(ramps) == 2:
            words = f"between {feet[0]} and {feet[1]}"
            fully = f"at {tops[0]}" if tops[0] == tops[1] else f"from {tops[0]} to {tops[1]}"
        else:
            [ramp] = ramps
            words = f"{self.way(*ramp).side} {feet[0]}"
            beyond = "from" if ramp.foot < ramp.top else "up to"
            fully = f"{beyond if self.low < ramp.top < self.high else 'at'} {tops[0]}"
        return Phrase(self.name, words, f"fully {fully}", is_named=False)

    def way(self, origin: float, end: float) -> Way:
        """The words for going from one value to another."""
        is_time = self.format.date_part or self._is_year
        downward, upward = WAYS_OF_TIME if is_time else WAYS_OF_AMOUNTS
        return upward if end > origin else downward

    def step(self, ramp: Ramp) -> Step:
        """The largest round step that fits twice into a ramp, and into the usual width."""
        room = min(ramp.width, self.usual_width) / 2
        if self.calendar:
            return next((step for step in STEPS_OF_DAYS if step.size <= room), STEPS_OF_DAYS[-1])
        size = 10.0 ** math.floor(math.log10(room))
        if self.whole and ramp.width >= 1:
            size = max(size, 1)
        if self._is_year:
            return Step(size, "year" if size == 1 else f"{number(size)} years")
        return Step(size, f"step of {number(size)}")

    def match_words(self, terms: Terms, cell: float) -> str:
        outline, phrase, value = self.outline(terms), self.phrase(terms), self.cell_words(cell)
        if (counted := float(self.filled(cell))) != cell:
            return f"{value} and taken as {self.match_words(terms, counted)}"
        degree = float(outline.membership(np.array(cell)))
        if self._yes_or_no(outline) and cell in (0, 1):
            return "yes" if cell else "no"
        if degree == 1 and value == phrase.words:
            return value
        if degree == 0 and self.ramp(terms) and (gradual := self.gradual_phrase(terms)):
            return f"{value}, which is not {gradual.words}"
        if degree in (0, 1):
            words = phrase.words if phrase.is_named else self._core_as_predicate(outline, cell)
            return f"{value}, which is {words}" if degree else f"{value}, which is not {words}"
        if phrase.is_named and not self.ramp(terms):
            return f"{value}, which counts {percent(degree)} as {phrase.words}"
        if not outline.is_straight:
            return f"{value}, which matches “{phrase.words}” by {percent(degree)}"
        side = outline.sides[0] if cell < outline.core[0] else outline.sides[-1]
        foot, top = (self.cell_words(side.at(level)) for level in (0, 1))
        return f"{value}, {percent(degree)} of the way from {foot} to {top}"

    def core_words(self, outline: Outline) -> str:
        """On a scale from 1 to 5, "at least 5" is just "5". So is "at most 0" of any amount."""
        has_steps = self.whole or self.values
        if outline.core == (-math.inf, self.low) and (has_steps or self.low == 0):
            return self.cell_words(self.low)
        if outline.core == (self.high, math.inf) and has_steps:
            return self.cell_words(self.high)
        return super().core_words(outline)

    def cell_words(self, cell: float) -> str:
        """Days are written as dates, and years without a comma."""
        if self.calendar:
            return self.calendar.words(cell)
        words = super().cell_words(cell)
        return words.replace(",", "") if self._may_be_years else words

    def as_shown(self, cells: Value) -> Value:
        return np.round(cells) if self.calendar else rounded_within(cells, self._spread)

    @property
    def _may_be_years(self) -> bool:
        return YEARS[0] <= self.low and self.high <= YEARS[1]

    @property
    def _is_year(self) -> bool:
        return self._may_be_years and "year" in self.name.casefold()

    def written(self, cell: float) -> float:
        return float(f"{cell:.12g}")

    def assumptions(self, cells: Floats) -> list[Assumption]:
        found = super().assumptions(cells)
        below, above = int((cells < self.low).sum()), int((cells > self.high).sum())
        if above and self.calendar and self.calendar.has_years:
            found.append(Assumption(self.name, "later", above, self._forecast(above, cells)))
            above = 0
        if count := below + above:
            side = "outside" if below and above else "below" if below else "above"
            low, high = self.cell_words(self.low), self.cell_words(self.high)
            origin = "stated" if self.is_stated else "training"
            sentence = f"{self.name} is {side} the {origin} range, {low} to {high}"
            sentence += f",{in_rows(count, cells)}" if len(cells) > 1 else ""
            sentence += ", so it counts as the nearer end." if self.clamps else "."
            found.append(Assumption(self.name, "out_of_range", count, sentence))
        return found

    def _forecast(self, count: int, cells: Floats) -> str:
        """What becomes of a trend after the last training date."""
        last = self.cell_words(self.high)
        sentence = f"{self.format.date_column} is after the last training date, {last}"
        sentence += f",{in_rows(count, cells)}." if len(cells) > 1 else "."
        ends = [
            side.at(level) for term in self.terms for side in term.outline.sides for level in (0, 1)
        ]
        if self.clamps or max(ends, default=self.high) <= self.high:
            return f"{sentence} No condition tells it from that date."
        if math.isinf(end := max(ends)):
            return sentence
        return f"{sentence} The trend continues until {self.cell_words(end)}, and then stays level."

    @property
    def _stand_in(self) -> str:
        if self.is_stated and self.fills_blanks:
            return f"the model assumes {self.cell_words(self.fill)}, the middle of its range"
        return super()._stand_in

    def _core_as_predicate(self, outline: Outline, cell: float) -> str:
        # Beyond the range, "at most 1" is no longer just "1".
        is_within = self.low <= cell <= self.high
        words = self.core_words(outline) if is_within else super().core_words(outline)
        is_stretch = len(outline.sides) == 2 and outline.core[0] < outline.core[1]
        return f"within {words}" if is_stretch else words

    def _run_words(self, terms: Terms) -> str:
        outline, first, last = self.outline(terms), self.terms[terms[0]], self.terms[terms[-1]]
        if not outline.sides:
            return "anything"
        if len(terms) == 1:
            return first.name
        if not outline.rising:
            return f"at most {last.name}"
        return f"{first.name} to {last.name}" if outline.falling else f"at least {first.name}"

    def _yes_or_no(self, outline: Outline) -> str:
        """On a column of 0 and 1, "high" is a clumsy word for yes."""
        if not (self.whole and self.span == (0, 1)):
            return ""
        return {(0, 1): "yes", (1, 0): "no"}.get(tuple(outline.membership(np.arange(2.0))), "")

    @property
    def usual_width(self) -> float:
        """That of the middle rows, which a few extreme values cannot stretch."""
        middle = self.deciles[-1] - self.deciles[0] if self.deciles else 0
        return middle or self.high - self.low

    def _is_sharp(self, side: Side) -> bool:
        """Whether no value lies on a side, as between one whole number and the next."""
        foot, top = side.at(0), side.at(1)
        is_one_step = self.whole and math.isfinite(foot) and foot % 1 == 0 and abs(top - foot) == 1
        return foot == top or is_one_step or self._lies_between_values(*sorted((foot, top)))

    def _lies_between_values(self, low: float, high: float) -> bool:
        """A grid's terms keep their sides, by which alone they differ from each other."""
        is_empty = bool(self.values) and not any(low < value < high for value in self.values)
        return is_empty and not self._is_grid
