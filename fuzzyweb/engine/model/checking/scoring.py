"""The score on new rows, and the one rule that judges it.

A model *holds* if the interval of its score rules out a harmful fall. It *fails* if the interval
rules out that there was no fall. Otherwise the rows are too few to tell.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.metrics import Metric, headline_metric_of, score_answers
from fuzzyweb.engine.model.checking.losses import (
    Uncertainty,
    loss_of,
    misses,
    score_of,
    uncertainty,
)
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.checking.outputs import is_comparable
from fuzzyweb.engine.model.checking.results import CheckedScore, Finding, Verdict
from fuzzyweb.engine.model.checking.significance import NOTABLE_SHARE, Share, Tests
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.record.reference import Expectation, outcomes_of
from fuzzyweb.engine.model.record.system import RecordedSystem
from fuzzyweb.engine.model.words import percent
from fuzzyweb.engine.tables.table import Column

FEWEST_ROWS = 20
HARMFUL = 0.5  # A fall is harmful if the loss grows by this share, or this share of the lead goes.
NEGLIGIBLE = 0.01  # a fall in a score of classes, even from a perfect one
# The truth is worse than the interval in 5% of checks, and better in 0.5%. False alarms are kept
# that rare because a model is checked again and again.
Z_WORST, Z_BEST = 1.645, 2.576


@dataclass
class ScoreCheck:
    """The answers for the rows that are scored.

    Attributes:
        model: The model.
        target: The true values, as `matched_target` gives them, with none missing or unknown.
        found: The model's answers and chances for those rows.
        exposures: Theirs, if the model has an exposure.
        rows: Their weights and groups.
        are_learned: Whether the model has learned from them, so that their score flatters it.
    """

    model: RecordedSystem
    target: Column
    found: Prediction
    exposures: Floats | None
    rows: Observations
    are_learned: bool

    @cached_property
    def expected(self) -> Expectation | None:
        """The largest error grows with the number of rows, so it cannot be compared."""
        expected = self.model.reference.expected if self.model.reference else None
        suits = expected and expected.metric.task == self.model.task
        return expected if expected and suits and expected.metric_name != "max_error" else None

    @cached_property
    def metric(self) -> Metric:
        if self.expected:
            return self.expected.metric
        return headline_metric_of(self.target, self.rows.row_weights, bool(self.model.exposure))

    @cached_property
    def value(self) -> float:
        return self._score(self.found)

    @cached_property
    def guess(self) -> float:
        """The score of always answering these rows' own mean, rate or shares of the classes."""
        truth, weights = self.target.values, self.rows.weights.values
        if not self.model.classes:
            exposures = np.ones(len(truth)) if self.exposures is None else self.exposures
            rate = (weights @ truth) / (weights @ exposures or 1)
            return self._score(replace(self.found, answers=rate * exposures))
        shares = np.bincount(truth, weights, len(self.model.classes)) / weights.sum()
        chances = np.broadcast_to(shares, (len(truth), len(shares)))
        answers = np.full(len(truth), shares.argmax())
        return self._score(replace(self.found, answers=answers, chances=chances))

    @cached_property
    def has_enough_rows(self) -> bool:
        """A score in which each class counts the same is not comparable once one is absent."""
        if self.rows.n_observed < FEWEST_ROWS or not abs(self.value) < 1e100:
            return False
        if not self.model.classes or self.metric.is_error or self.metric.name == "accuracy":
            return True
        known = self.model.reference.target.labels if self.model.reference else ()
        counts = self.target.label_counts
        return all(counts[at] for at, label in enumerate(self.model.classes) if label in known)

    @property
    def is_judged(self) -> bool:
        return bool(self.expected and self.has_enough_rows)

    @cached_property
    def verdict(self) -> Verdict:
        if not self.is_judged:
            return "unknown"
        if self._end(Z_WORST) <= self._harmful_loss:
            may_have_memorised = self.are_learned and not is_comparable(self.model)
            return "unknown" if may_have_memorised else "holds"
        return "fails" if self._has_fallen else "unknown"

    @property
    def lacks_rows(self) -> bool:
        """Whether the interval has room both for a harmful fall and for a harmless one."""
        return self.is_judged and self._end(-Z_BEST) <= self._harmful_loss < self._end(Z_WORST)

    @cached_property
    def score(self) -> CheckedScore:
        model, metric = self.model, self.metric
        outcomes = None
        if model.positive_class:
            flags = self.target.values == model.positive, self.found.answers == model.positive
            outcomes = outcomes_of(*flags, self.rows.row_weights)
        worst = best = harmful = math.nan
        if self.has_enough_rows:
            worst, best = (score_of(metric, self._end(z)) for z in (Z_WORST, -Z_BEST))
        if self.is_judged:
            harmful = score_of(metric, self._harmful_loss)
        return CheckedScore(
            metric_name=metric.name,
            value=_defined(self.value),
            n_rows=self.rows.n_observed,
            guess=_defined(self.guess),
            expected=self.expected,
            is_judged=self.is_judged,
            worst=_defined(worst),
            best=_defined(best),
            harmful=_defined(harmful),
            interval_coverage=self._held.value if self._held else None,
            outcomes=outcomes,
            expected_outcomes=model.reference.outcomes if model.reference else None,
        )

    def findings(self, tests: Tests) -> Iterator[Finding]:
        score, name = self.score, self.model.target
        if self.verdict == "fails":
            details = f". Guessing gets {score.guess_text}."
            yield Finding.of(name, "score", score_words(score), details)
        if (held := self._held) and self.model.calibration and held.value < USUAL_LEVEL:
            n_rows = self.model.calibration.n_rows
            promised = Share(USUAL_LEVEL * n_rows, n_rows, self._design_effect_before)
            if tests.has_moved(promised, held, NOTABLE_SHARE):
                clause = f"its {USUAL_LEVEL:.0%} interval holds only {percent(held.value)}"
                yield Finding.of(name, "interval", f"{clause} of the rows", ".")

    @cached_property
    def _harmful_loss(self) -> float:
        """The loss above which a fall is harmful. It is never above that of guessing."""
        assert self.expected
        expected = loss_of(self.metric, self.expected.score)
        guess = loss_of(self.metric, self.guess)
        allowed = HARMFUL * min(expected, guess - expected)
        if self.model.classes and not self.metric.is_error:
            allowed = max(allowed, NEGLIGIBLE)
        return min(expected + allowed, guess)

    @property
    def _has_fallen(self) -> bool:
        """The expected score is an estimate too, so both margins count (Newcombe, 1998).

        A score on the training rows flatters, so from that only a harmful fall counts.
        """
        assert self.expected
        metric, known = self.metric, self.expected
        if not (known.is_held_out or is_comparable(self.model)):
            return False
        now, before = loss_of(metric, self.value), loss_of(metric, known.score)
        size = known.n_rows / self._design_effect_before * self._size_of_a_case
        highest = self._uncertainty.end(before, size, Z_BEST)
        if known.spread:  # Folds that differ more than their rows explain, as periods do.
            highest = max(highest, loss_of(metric, known.score - metric.sign * known.spread))
        margin = math.hypot(now - self._end(-Z_BEST), highest - before)
        return now - margin > (before if known.is_held_out else max(before, self._harmful_loss))

    def _end(self, z: float) -> float:
        return self._uncertainty.end(loss_of(self.metric, self.value), self._uncertainty.size, z)

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return uncertainty(
            self.metric, self.target.values, self.found, self.rows, self._group_effect
        )

    @cached_property
    def _group_effect(self) -> float:
        return self.rows.group_effect(misses(self.target.values, self.found))

    @property
    def _size_of_a_case(self) -> float:
        """What one independent case adds to the size of the uncertainty."""
        return self._uncertainty.size * self._group_effect / self.rows.weights.effective_size

    @property
    def _design_effect_before(self) -> float:
        return self.model.reference.design_effect if self.model.reference else 1.0

    @cached_property
    def _held(self) -> Share | None:
        """The cases that lie within the model's interval, if it has one."""
        if not self.model.calibration:
            return None
        lower, upper = self.model.bounds(self.found.answers, USUAL_LEVEL)
        is_held = (lower <= self.target.values) & (self.target.values <= upper)
        rows = self.rows
        return Share(rows.cases(is_held), rows.n_cases, rows.design_effect(1.0 * is_held))

    def _score(self, found: Prediction) -> float:
        chances = found.chances if self.metric.judges_chances else None
        scores = score_answers(
            self.target,
            self.model.classes,
            found.answers,
            found.covered,
            chances,
            self.rows.row_weights,
            self.metric.needs_exposure,
        )
        return scores[self.metric.name]


def score_words(score: CheckedScore) -> str:
    """Such as "its AUC is 0.702, where 0.851 was expected"."""
    words = f"its {score.metric.title} is {score.value_text}"
    if not score.expected:
        return f"{words}, where guessing gets {score.guess_text}"
    if score.expected.is_held_out:
        return f"{words}, where {score.expected_text} was expected"
    return f"{words}, against {score.expected_text} on {score.expected.source}"


def _defined(score: float) -> float | None:
    return score if math.isfinite(score) else None
