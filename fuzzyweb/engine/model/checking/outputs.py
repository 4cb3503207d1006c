"""How the answers, the rules' shares and the target have moved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.checking.inputs import largest_move, shift_of
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.checking.results import Finding, RowShare, RuleShare, Shift, most_moved
from fuzzyweb.engine.model.checking.shares import rule_shares
from fuzzyweb.engine.model.checking.significance import NOTABLE_SHARE, Share, Tests
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.record.reference import Distribution
from fuzzyweb.engine.model.record.system import RecordedSystem
from fuzzyweb.engine.model.words import counted, percent

ROWS_A_RULE = 20  # With fewer, the rules follow single training rows.


def is_comparable(model: RecordedSystem) -> bool:
    """Whether a model treats its training rows much as it treats any others."""
    return bool(model.reference and model.reference.n_rows >= ROWS_A_RULE * len(model.rules))


@dataclass
class OutputCheck:
    """Unless `is_judged`, nothing is said to have moved."""

    model: RecordedSystem
    columns: Sequence[Floats]
    found: Prediction
    rows: Observations
    tests: Tests
    is_judged: bool

    @cached_property
    def answers(self) -> Shift | None:
        before = self.model.reference.answers if self.model.reference else None
        return self._shift(before, self.found.answers, self.model.classes)

    @cached_property
    def chances(self) -> Shift | None:
        reference, chances = self.model.reference, self.found.chances
        if chances is None or not (reference and self.model.positive_class):
            return None
        return self._shift(reference.chances, chances[:, self.model.positive], in_percent=True)

    @cached_property
    def uncovered(self) -> RowShare:
        before = self.model.reference.uncovered if self.model.reference else None
        return self._share(before, self.rows.cases(~self.found.covered) / self.rows.n_cases)

    def findings(self) -> Iterator[Finding]:
        name = self.model.positive_class
        for shift, words in ((self.answers, "answers"), (self.chances, f"chances of “{name}”")):
            if shift and shift.has_shifted:
                details = f" (PSI {shift.psi:.2f}): {largest_move(shift, words)}."
                yield Finding.of("answers", "answers", f"the {words} have shifted", details)
                break
        before, now = self.uncovered.before or 0, self.uncovered.now
        if self.uncovered.has_moved and now > before:
            details = f": {percent(now)}, against {percent(before)}."
            yield Finding.of("rules", "rules", "more rows match no rule", details)
        if moved := [each for each in self.rules if each.has_moved]:
            [most] = most_moved(moved, 1)
            clause = f"the share of the rows has moved for {counted(len(moved), 'rule')}"
            shares = f"{percent(most.now)}, against {percent(most.before or 0)}"
            yield Finding.of("rules", "rules", clause, f": rule {most.rule} covers {shares}.")

    @cached_property
    def rules(self) -> list[RuleShare]:
        """Those that are switched on."""
        model, reference = self.model, self.model.reference
        now = rule_shares(model, self.columns, self.rows).tolist()
        before: Sequence[int | None] = [None] * len(now)
        if reference and len(reference.supports) == len(now):
            before = reference.supports
        return [
            RuleShare(rule=at + 1, **dict(self._share(before[at], now[at])))
            for at, rule in enumerate(model.rules)
            if rule.enabled
        ]

    @cached_property
    def _design_effects(self) -> tuple[float, float]:
        """Before and now. A rule's degree is no more alike within a group than its inputs are."""
        inputs = self.model.reference.inputs if self.model.reference else ()
        now = (self.rows.design_effect(self.columns[index]) for index in self.model.used_inputs)
        return max((each.design_effect for each in inputs), default=1), max(now, default=1)

    def _share(self, before: int | None, now: float) -> RowShare:
        if before is None or not self.model.reference:
            return RowShare(before=None, now=now)
        old = Share(before, self.model.reference.n_rows, self._design_effects[0])
        new = Share(now * self.rows.n_cases, self.rows.n_cases, self._design_effects[1])
        has_moved = self.is_judged and self.tests.has_moved(old, new, NOTABLE_SHARE)
        return RowShare(before=old.value, now=now, has_moved=has_moved)

    def _shift(
        self,
        before: Distribution | None,
        cells: np.ndarray,
        labels: Sequence[str] = (),
        in_percent: bool = False,
    ) -> Shift | None:
        if not (before and before.suits(labels)):
            return None
        shift = shift_of(before, cells, self.rows, self.tests, labels, in_percent)
        shift.has_shifted &= self.is_judged
        return shift


@dataclass
class TargetCheck:
    """The true values, of the rows that are scored."""

    before: Distribution
    truth: np.ndarray
    classes: Sequence[str]
    rows: Observations
    tests: Tests

    @cached_property
    def shift(self) -> Shift:
        return shift_of(self.before, self.truth, self.rows, self.tests, self.classes)

    def findings(self) -> Iterator[Finding]:
        """A rare class can double while the index hardly moves, so each class is tested too."""
        name, shift = self.before.name, self.shift
        n_before, n_now = self.before.n_rows, self.rows.n_cases
        effect = self.rows.design_effect(self.truth)
        for each in sorted(shift.bins, key=lambda each: each.before) if self.classes else ():
            before = Share(each.before * n_before, n_before, self.before.design_effect)
            if self.tests.has_moved(before, Share(each.now * n_now, n_now, effect), least=0):
                label = f"“{each.label}”" if each.label in self.classes else "another class"
                clause = f"“{name}” is {label} in {percent(each.now)} of the rows"
                yield Finding.of(name, "target", clause, f", against {percent(each.before)}.")
                return
        if shift.has_shifted:
            details = f" (PSI {shift.psi:.2f}): {largest_move(shift)}."
            yield Finding.of(name, "target", f"“{name}” itself has shifted", details)
