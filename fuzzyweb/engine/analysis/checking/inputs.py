"""What has changed in one input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fuzzyweb.engine.analysis.assumptions import unseen_spellings
from fuzzyweb.engine.analysis.checking.binning import recount
from fuzzyweb.engine.analysis.checking.results import Bin, Cause, Finding, InputShift, Shift
from fuzzyweb.engine.analysis.checking.significance import NOTABLE_PSI, Tests, psi
from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.reference import Distribution
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.words import listed, number, percent
from fuzzyweb.engine.tables.table import Column

TESTS_AN_INPUT = 3
FEWEST_NAMED, MOST_NAMED = 3, 3  # rows of a new category that is named, and such categories
NOTABLE_UNSEEN, NOTABLE_OUTSIDE, NOTABLE_BLANKS = 0.002, 0.02, 0.03  # rises, as shares of the rows
# With no reference, this share of the rows is taken to be usual, as if seen among so many.
ASSUMED_UNFAMILIAR, ASSUMED_ROWS = 0.02, 200
CRAMPED = 0.02  # of the range
FACTORS = (10, 100, 1000, 10**6)


def shift_of(
    before: Distribution,
    cells: Floats,
    tests: Tests,
    labels: Sequence[str] = (),
    in_percent: bool = False,
) -> Shift:
    """Compare any column with its reference. Categories come with their `labels`."""
    old, new = np.array([*before.counts, before.blanks]), recount(before, cells, labels)
    names = _category_names(before) if labels else _stretches(before, in_percent)
    shares = zip([*names, "(blank)"], old / old.sum(), new / new.sum(), strict=True)
    return Shift(
        name=before.name,
        psi=psi(old, new),
        has_shifted=tests.has_shifted(old, new),
        bins=[Bin(label=label, before=p, now=q) for label, p, q in shares if p or q],
    )


def _category_names(before: Distribution) -> list[str]:
    return [*before.labels, "(other)" if before.counts[-1] else "(new)"]


def _stretches(before: Distribution, in_percent: bool) -> list[str]:
    edges = [f"{number(100 * e, 12)}%" if in_percent else number(e, 12) for e in before.edges]
    between = (f"{low} to under {high}" for low, high in pairwise(edges))
    return [f"under {edges[0]}", *between, f"{edges[-1]} or more"] if edges else ["(filled in)"]


def largest_move(shift: Shift, noun: str = "rows") -> str:
    """The bin that has gained the most, in words."""
    gained = max(shift.bins, key=lambda each: each.now - each.before)
    label, now, before = gained.label, percent(gained.now), percent(gained.before)
    return f"{now} of the {noun} are {label}, against {before}"


@dataclass
class InputCheck:
    """An input in the new rows. Without `before`, only what the input itself knows is compared."""

    variable: Input
    column: Column
    cells: Floats
    before: Distribution | None
    tests: Tests

    @cached_property
    def shift(self) -> InputShift:
        counts = {each.cause: each.cells for each in self.variable.assumptions(self.cells)}
        compared = Shift(name=self.variable.name)
        if self.before:
            compared = shift_of(self.before, self.cells, self.tests, self.variable.labels)
        unseen = unseen_spellings(self.column, self.cells) if "unseen" in counts else {}
        return InputShift(
            **dict(compared),
            blanks=counts.get("blank", 0),
            unseen=counts.get("unseen", 0),
            out_of_range=counts.get("out_of_range", 0),
            new_categories=[text for text, n in unseen.items() if n >= FEWEST_NAMED][:MOST_NAMED],
        )

    @cached_property
    def findings(self) -> list[Finding]:
        """A shift that new categories or blanks explain is not told a second time."""
        explaining = [*self._unseen(), *self._blanks()]
        shifts = self._shifted() if self.before else self._cramped()
        return [*explaining, *(() if explaining else shifts), *self._out_of_range()]

    def _finding(self, cause: Cause, clause: str, details: str) -> Finding:
        name = self.variable.name
        return Finding.of(name, cause, f"“{name}” {clause}", details)

    def _rows(self, count: int) -> str:
        return f"{count:,} of {len(self.cells):,} rows"

    def _is_unusual(self, count: int, least: float) -> bool:
        """Whether more rows are unseen or out of range than a fresh sample would have."""
        usual, whole = ASSUMED_UNFAMILIAR * ASSUMED_ROWS, ASSUMED_ROWS
        if self.before:
            usual, whole = self.before.unfamiliar + 0.5, self.before.n_rows + 1
        now = count, len(self.cells)
        return now[0] / now[1] > usual / whole and self.tests.has_moved((usual, whole), now, least)

    def _unseen(self) -> Iterator[Finding]:
        if not self._is_unusual(self.shift.unseen, NOTABLE_UNSEEN):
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
        now = self.shift.blanks, len(self.cells)
        before = (self.before.blanks, self.before.n_rows) if self.before else None
        if before and self.tests.has_moved(before, now, NOTABLE_BLANKS):
            old, new = before[0] / before[1], now[0] / now[1]
            clause = f"is blank {'more' if new > old else 'less'} often"
            details = f": in {percent(new)} of the rows, against {percent(old)}."
            yield self._finding("blanks", clause, details)
        elif not before and now[0] == now[1] and self._is_unusual(now[0], NOTABLE_BLANKS):
            yield self._finding("blanks", "is always blank", ".")

    def _out_of_range(self) -> Iterator[Finding]:
        if self._is_unusual(self.shift.out_of_range, NOTABLE_OUTSIDE):
            low, high = map(self.variable.cell_words, self.variable.span)
            details = f", {low} to {high}, in {self._rows(self.shift.out_of_range)}."
            yield self._finding("out_of_range", "is outside the model’s range", details)

    def _shifted(self) -> Iterator[Finding]:
        if self.shift.has_shifted:
            details = f" (PSI {self.shift.psi:.2f}): {largest_move(self.shift)}.{self._unit_hint()}"
            yield self._finding("shift", "has shifted", details)

    def _unit_hint(self) -> str:
        """Whether some power of ten would put the numbers back where they were."""
        if not (self.before and self.before.edges):
            return ""
        old = np.array([*self.before.counts, self.before.blanks])
        distances = {}
        for factor in FACTORS:
            for way, scaled in (("small", self.cells * factor), ("large", self.cells / factor)):
                # Nudged, so that rounding does not drop a value just below its edge.
                new = recount(self.before, scaled + 1e-12 * np.abs(scaled))
                distances[f"{factor:,} times too {way}"] = psi(old, new)
        best, second = sorted(distances, key=distances.__getitem__)[:2]
        noise = 3 * len(old) / len(self.cells)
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
