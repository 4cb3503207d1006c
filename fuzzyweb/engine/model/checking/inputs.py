"""What has changed in one input."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.model.checking.binning import recount
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.checking.results import Bin, Cause, Finding, InputShift, Shift
from fuzzyweb.engine.model.checking.significance import (
    NOTABLE_PSI,
    NOTABLE_SHARE,
    Share,
    Tests,
    psi,
)
from fuzzyweb.engine.model.inference.assumptions import unseen_spellings
from fuzzyweb.engine.model.record.reference import Distribution
from fuzzyweb.engine.model.variables.calendars import Calendar
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.words import listed, number, percent, stretches
from fuzzyweb.engine.tables.table import UNSEEN, Column
from fuzzyweb.engine.tables.typing.roles import words_of

TESTS_AN_INPUT = 3
FEWEST_NAMED, MOST_NAMED = 3, 3  # rows of a new category that is named, and such categories
NOTABLE_UNSEEN = 0.002  # a rise, as a share of the rows
USUALLY_UNFAMILIAR = Share(4, 200)  # is assumed of a model with no reference
CRAMPED = 0.02  # of the range
BLANK = "(blank)"
FACTORS = (10, 100, 1000, 10**6)
CALENDAR = re.compile(r"year|yr|season|quarter|month|mnth|week|weekday|day|day of \w+")


def shift_of(
    before: Distribution,
    cells: Floats,
    rows: Observations,
    tests: Tests,
    labels: Sequence[str] = (),
    in_percent: bool = False,
    calendar: Calendar | None = None,
) -> Shift:
    """Compare any column with its reference. Categories come with their `labels`.

    The index is that of the cells that are filled in, so blanks neither make a shift nor hide one.
    """
    old, new = np.array([*before.counts, before.blanks]), recount(before, cells, rows, labels)
    names = _category_names(before) if labels else _stretches(before, in_percent, calendar)
    shares = zip([*names, BLANK], old / old.sum(), new / new.sum(), strict=True)
    independent = old[:-1] / before.design_effect, new[:-1] / rows.design_effect(cells)
    return Shift(
        name=before.name,
        psi=psi(old[:-1], new[:-1]) if old[:-1].any() and new[:-1].any() else None,
        has_shifted=tests.has_shifted(*independent),
        bins=[Bin(label=label, before=p, now=q) for label, p, q in shares if p or q],
    )


def _category_names(before: Distribution) -> list[str]:
    return [*before.labels, "(other)" if before.counts[-1] else "(new)"]


def _stretches(before: Distribution, in_percent: bool, calendar: Calendar | None) -> list[str]:
    if calendar and before.edges:
        days = [calendar.words(math.ceil(edge)) for edge in before.edges]
        return [f"before {days[0]}", *(f"from {day}" for day in days)]
    edges = [f"{number(100 * e, 12)}%" if in_percent else number(e, 12) for e in before.edges]
    return stretches(edges) if edges else ["(filled in)"]


def largest_move(shift: Shift, noun: str = "rows") -> str:
    """The bin that has gained the most, in words."""
    filled = [each for each in shift.bins if each.label != BLANK]
    gained = max(filled, key=lambda each: each.now - each.before)
    label, now, before = gained.label, percent(gained.now), percent(gained.before)
    return f"{now} of the {noun} are {label}, against {before}"


@dataclass
class InputCheck:
    """An input in the new rows. Without `before`, only what the input itself knows is compared."""

    variable: Input
    column: Column
    cells: Floats
    rows: Observations
    before: Distribution | None
    tests: Tests

    @cached_property
    def shift(self) -> InputShift:
        counts = {each.cause: each.cells for each in self.variable.assumptions(self.cells)}
        compared = Shift(name=self.variable.name)
        if self.before:
            compared = shift_of(
                self.before,
                self.cells,
                self.rows,
                self.tests,
                self.variable.labels,
                calendar=self.variable.calendar,
            )
        unseen = unseen_spellings(self.column, self.cells) if "unseen" in counts else {}
        return InputShift(
            **dict(compared),
            blanks=counts.get("blank", 0),
            unseen=counts.get("unseen", 0),
            out_of_range=counts.get("out_of_range", 0),
            new_categories=[text for text, n in unseen.items() if n >= FEWEST_NAMED][:MOST_NAMED],
        )

    @property
    def is_of_calendar(self) -> bool:
        """Whether it says when a row is from, which is bound to differ in a later file."""
        variable = self.variable
        return bool(variable.format.date_part or CALENDAR.fullmatch(words_of(variable.name)))

    @property
    def is_of_another_season(self) -> bool:
        return self.is_of_calendar and self.shift.has_shifted

    @cached_property
    def findings(self) -> list[Finding]:
        """A shift that new categories explain is not told a second time."""
        unseen = list(self._unseen())
        shifts = self._shifted() if self.before else self._cramped()
        return [*(unseen or shifts), *self._blanks(), *self._out_of_range()]

    @property
    def has_only_shifted(self) -> bool:
        """Whether it has moved within its range and its unit, as a season may make it."""
        return [each.cause for each in self.findings] == ["shift"] and not self._unit_hint

    def _finding(self, cause: Cause, clause: str, details: str) -> Finding:
        name = self.variable.name
        return Finding.of(name, cause, f"“{name}” {clause}", details)

    def _rows(self, count: int) -> str:
        return f"{count:,} of {len(self.cells):,} rows"

    def _share(self, rows: Bools) -> Share:
        return Share(self.rows.cases(rows), self.rows.n_cases, self.rows.design_effect(1.0 * rows))

    def _is_unusual(self, rows: Bools, least: float) -> bool:
        """Whether more rows are unseen or out of range than a fresh sample would have."""
        usual, now = USUALLY_UNFAMILIAR, self._share(rows)
        if before := self.before:
            effect = before.design_effect
            usual = Share((before.unfamiliar + 0.5) * effect, before.n_rows + effect, effect)
        return now.value > usual.value and self.tests.has_moved(usual, now, least)

    def _unseen(self) -> Iterator[Finding]:
        if not (self.shift.unseen and self._is_unusual(self.cells == UNSEEN, NOTABLE_UNSEEN)):
            return
        details = f", in {self._rows(self.shift.unseen)}."
        labels = self.before.labels if self.before else ()
        gone = [
            f"“{each.label}”"
            for each in self.shift.bins
            if each.label in labels and not each.now and each.before * len(self.cells) >= 3
        ]
        if gone:
            subject = "it" if len(gone) == 1 else "they"
            details += f" No row has {listed(gone[:MOST_NAMED])} any more, so {subject} may have"
            details += " been renamed."
        yield self._finding("unseen", "has a category that the model has never seen", details)

    def _blanks(self) -> Iterator[Finding]:
        is_blank = np.isnan(self.cells)
        if not self.before:
            if is_blank.all() and self._is_unusual(is_blank, NOTABLE_SHARE):
                yield self._finding("blanks", "is always blank", ".")
            return
        old = Share(self.before.blanks, self.before.n_rows, self.before.design_effect)
        if self.tests.has_moved(old, new := self._share(is_blank), NOTABLE_SHARE):
            clause = f"is blank {'more' if new.value > old.value else 'less'} often"
            details = f": in {percent(new.value)} of the rows, against {percent(old.value)}."
            yield self._finding("blanks", clause, details)

    def _out_of_range(self) -> Iterator[Finding]:
        if not self.shift.out_of_range:
            return
        low, high = self.variable.span
        is_outside = self.cells < low
        if not self.is_of_calendar:  # whose later values are no surprise
            is_outside |= self.cells > high
        if self._is_unusual(is_outside, NOTABLE_SHARE):
            ends = " to ".join(map(self.variable.cell_words, (low, high)))
            details = f", {ends}, in {self._rows(self.shift.out_of_range)}."
            yield self._finding("out_of_range", "is outside the model’s range", details)

    def _shifted(self) -> Iterator[Finding]:
        if self.shift.has_shifted and (self._unit_hint or not self.is_of_calendar):
            details = f" (PSI {self.shift.psi:.2f}): {largest_move(self.shift)}.{self._unit_hint}"
            yield self._finding("shift", "has shifted", details)

    @cached_property
    def _unit_hint(self) -> str:
        """Whether some power of ten would put the numbers back where they were."""
        if not (self.before and self.before.edges):
            return ""
        old = np.array(self.before.counts, float)
        distances = {}
        for factor in FACTORS:
            for way, scaled in (("small", self.cells * factor), ("large", self.cells / factor)):
                # Nudged, so that rounding does not drop a value just below its edge.
                new = recount(self.before, scaled + 1e-12 * np.abs(scaled), self.rows)[:-1]
                distances[f"{factor:,} times too {way}"] = psi(old, new)
        best, second = sorted(distances, key=distances.__getitem__)[:2]
        noise = 3 * len(old) * self.rows.design_effect(self.cells) / new.sum()
        fits = distances[best] < min(NOTABLE_PSI + noise, distances[second] / 3)
        return f" Its values look {best}: has its unit changed?" if fits else ""

    def _cramped(self) -> Iterator[Finding]:
        """Numbers that all lie in a sliver of the range, and not at the typical value."""
        known, (low, high) = self.cells[~np.isnan(self.cells)], self.variable.span
        if self.variable.labels or len(np.unique(known)) < 5:
            return
        is_aside = not known.min() <= self.variable.fill <= known.max()
        if is_aside and np.ptp(known) < CRAMPED * (high - low) and not self.shift.out_of_range:
            ends = " to ".join(map(self.variable.cell_words, (low, high)))
            details = f", {ends}: has its unit changed?"
            clause = f"spans under {CRAMPED:.0%} of the model’s range"
            yield self._finding("shift", clause, details)
