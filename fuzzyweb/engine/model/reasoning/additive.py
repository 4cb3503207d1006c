"""Rules that add up from a start: to a number, or to the evidence for each class."""

import math
from collections.abc import Sequence
from dataclasses import field, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.model.consequents import ClassLabel, Constant, Linear
from fuzzyweb.engine.model.formulas import Value, largest, named
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.reasoning.base import Claim, Evidence, Limited, Reasoning
from fuzzyweb.engine.model.reasoning.tally import Tally
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary


class Line(NamedTuple):
    """For each row, the one scale on which its answer is explained: a weighted sum of the bins."""

    weights: Floats  # bins x rows
    starts: Floats  # where the average row lies on it
    sides: Floats  # 1 if a step up speaks for the answer, and -1 if a step down does
    labels: Ints  # the class whose log odds it is, or 0 for a number


class Additive(Reasoning):
    """Each rule moves the answer from a start, so that a case needs no rule to be answered."""

    def push(self, model: Vocabulary, rule: Rule) -> float:
        """How far a rule that holds fully moves the answer, on the scale on which rules add up."""
        raise NotImplementedError

    def can_centre(self, model: Vocabulary, rule: Rule) -> bool:
        return rule.can_be_centred(model.inputs)

    def tally(self, model: Vocabulary, rules: Sequence[Rule]) -> Tally:
        tally = super().tally(model, rules)
        gains: list[list[float]] = [[] for _ in tally.positions]
        for rule, bin in zip(rules, tally.bins.tolist(), strict=True):
            if rule.is_active and (degree := rule.neutral_degree(model.inputs)):
                gains[bin].append(degree * (rule.weight * self.amount(model, rule, ())))
        return tally._replace(offsets=tuple(map(math.fsum, gains))) if any(gains) else tally

    def for_centring(self, model: Vocabulary, old: Sequence[Rule], new: Sequence[Rule]) -> Self:
        before, after = (np.array(self.tally(model, rules).offsets or 0.0) for rules in (old, new))
        return self._from_totals(np.atleast_1d(after - before))

    def _from_totals(self, totals: Floats) -> Self:
        """The same reasoning, starting where these totals of the bins would take it."""
        raise NotImplementedError

    def line(self, model: Vocabulary, average: Floats, totals: Floats, answers: np.ndarray) -> Line:
        """Given each bin's total in the average row, and in some rows with these answers."""
        raise NotImplementedError

    def reported(self, model: Vocabulary, parts: Floats) -> Floats:
        """Turn inputs x bins x rows into rows x inputs, with a last axis for many classes."""
        return parts[:, 0].T

    def answered(self, covered: Bools) -> Bools:
        return np.ones_like(covered)

    def claim(self, model: Vocabulary, rule: Rule) -> Claim:
        return Claim(self.spoken_class(model, rule) if model.classes else 0, self.push(model, rule))

    def agreement(self, first: Floats, second: Floats) -> Floats:
        return np.sign(np.outer(first, second))

    def size(self, model: Vocabulary, rule: Rule) -> float:
        return abs(self.push(model, rule))

    def influence(self, strength: Value, gain: Value) -> Value:
        return abs(gain)


@part
class Sum(Additive, Limited):
    """The start, plus each rule's number times its strength, kept from `lowest` to `highest`."""

    kind: Literal["weighted_sum"] = field(default="weighted_sum", kw_only=True)
    start: float
    lowest: float | None = None
    highest: float | None = None

    consequents = (Constant, Linear)

    def check(self, model: Vocabulary) -> None:
        require(not model.classes and not model.output, "A sum can only give a number.")
        are_in_order = None in (self.lowest, self.highest) or self.lowest <= self.highest  # type: ignore[operator]
        require(are_in_order, "The lowest answer must not be above the highest.")

    def evidence(
        self, model: Vocabulary, tally: Tally, totals: Sequence[Value], strength: Value
    ) -> Evidence:
        return Evidence([self.limited(self.moved(totals[0]))], strength > 0)

    def moved(self, total: Value) -> Value:
        """The answer, before any limit, where the rules' pushes come to `total`."""
        return total + self.start

    def _from_totals(self, totals: Floats) -> Self:
        return replace(self, start=float(self.moved(totals[0])))

    def reach(self, model: Vocabulary, rules: Sequence[Rule]) -> tuple[float, float]:
        """The answers, before any limit, if all rules that lower it held, or all that raise it."""
        rules = [rule for rule in rules if rule.enabled]
        if any(rule.consequent.inputs for rule in rules):
            return -math.inf, math.inf
        pushes = np.array([self.push(model, rule) for rule in rules])
        offset = sum(self.tally(model, rules).offsets)
        least, most = pushes[pushes < 0].sum(), pushes[pushes > 0].sum()
        return self.moved(least - offset), self.moved(most - offset)

    def push(self, model: Vocabulary, rule: Rule) -> float:
        return rule.weight * rule.consequent.typical_answer(model)

    def line(self, model: Vocabulary, average: Floats, totals: Floats, answers: np.ndarray) -> Line:
        starts = np.full(len(answers), average[0])
        sides = np.where(totals[0] >= average[0], 1.0, -1)
        return Line(np.ones_like(totals), starts, sides, np.zeros(len(answers), np.intp))

    def stance(self, model: Vocabulary, rule: Rule, gain: float, answer: float) -> int:
        return int(np.sign(gain)) * (1 if answer >= self.start else -1)


@part
class Vote(Additive):
    """Each class's evidence is its start plus its rules' strengths. A softmax gives the chances.

    With two classes, every push is on the log odds of the positive one.
    """

    kind: Literal["weighted_vote"] = field(default="weighted_vote", kw_only=True)
    start: tuple[float, ...]

    consequents = (ClassLabel,)

    def check(self, model: Vocabulary) -> None:
        require(model.classes and not model.output, "A vote can only give a class.")
        require(len(self.start) == len(model.classes), "Each class needs its starting evidence.")

    def _check_weight(self, weight: float) -> None:
        """Evidence may have any size and sign."""

    def evidence(
        self, model: Vocabulary, tally: Tally, totals: Sequence[Value], strength: Value
    ) -> Evidence:
        return Evidence((np.asarray(totals).T + self.start).T, strength > 0)

    def _from_totals(self, totals: Floats) -> Self:
        return replace(self, start=tuple((self.start + totals).tolist()))

    def chances(self, evidence: Sequence[Value]) -> list[Value]:
        most = named("most_evidence", largest(evidence))
        return super().chances([named("odds", np.exp(each - most)) for each in evidence])

    def spoken_class(self, model: Vocabulary, rule: Rule) -> int:
        return model.positive if model.positive_class else super().spoken_class(model, rule)

    def push(self, model: Vocabulary, rule: Rule) -> float:
        return self.for_spoken_class(model, rule, rule.weight)

    def for_spoken_class(self, model: Vocabulary, rule: Rule, evidence: float) -> float:
        """Evidence for a rule's own class, as evidence for the class that it is worded for."""
        is_own = rule.consequent.value(model, ()) == self.spoken_class(model, rule)
        return evidence if is_own else -evidence

    def line(self, model: Vocabulary, average: Floats, totals: Floats, answers: np.ndarray) -> Line:
        """The log odds of the answer, or of the positive one of two classes, against all others.

        Each rival is weighted by the logarithmic mean of its shares among the rivals in the
        average row and in this one, which makes the sum exact (Sato, 1976; Vartia, 1976).
        """
        labels = np.full(len(answers), model.positive) if model.positive_class else answers
        is_own = np.arange(len(model.classes))[:, None] == labels
        start = np.array(self.start)[:, None]
        before = np.broadcast_to(start + average[:, None], totals.shape)
        first, last = (
            each - np.logaddexp.reduce(np.where(is_own, -np.inf, each))
            for each in (before, start + totals)
        )
        gap = np.maximum(np.abs(last - first), 1e-12)
        log_means = np.where(
            is_own, -np.inf, np.maximum(first, last) + np.log(-np.expm1(-gap) / gap)
        )
        rivals = np.exp(log_means - np.logaddexp.reduce(log_means))
        sides = np.where(labels == answers, 1.0, -1)
        return Line(is_own - rivals, (first * is_own).sum(axis=0), sides, labels)

    def reported(self, model: Vocabulary, parts: Floats) -> Floats:
        """Evidence that all classes get alike changes nothing, so it is taken out."""
        if model.positive_class:
            return (parts[:, model.positive] - parts[:, 1 - model.positive]).T
        return (parts - parts.mean(axis=1, keepdims=True)).transpose(2, 0, 1)

    def stance(self, model: Vocabulary, rule: Rule, gain: float, answer: float) -> int:
        direction = int(np.sign(self.for_spoken_class(model, rule, gain)))
        if self.spoken_class(model, rule) == answer:
            return direction
        # Among many classes, evidence against another one says little for the answer.
        return -direction if model.positive_class or direction > 0 else 0
