"""Why a model gives its answer for one case."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fuzzyweb.engine.model import wording
from fuzzyweb.engine.model.cases import Case, term_degrees
from fuzzyweb.engine.model.variables import CategoryInput, Input, NumberInput

if TYPE_CHECKING:
    from fuzzyweb.engine.model.rule_base import RuleBase


class Reading(NamedTuple):
    """One input of the case, as the rules see it."""

    input: int
    value: float  # after a missing cell has been filled in
    terms: dict[int, float]  # the degree of each term that holds at all
    note: str  # what was assumed, if anything


class Firing(NamedTuple):
    rule: int
    degree: float  # how well the case matches the antecedent
    strength: float  # the degree times the weight
    contribution: float  # to the number or to a class's evidence; otherwise the strength


@dataclass(frozen=True, repr=False)
class Explanation:
    """For a number that is a sum or an average, `start` and the contributions add up to it.

    `totals` has the evidence for each class, or the height at which each output term is clipped.
    """

    model: RuleBase
    answer: float  # a number, or the position of a class
    covered: bool
    shares: tuple[float, ...]  # of each class
    readings: tuple[Reading, ...]  # of the inputs that the rules read
    firings: tuple[Firing, ...]  # the largest contribution first
    start: float
    totals: tuple[float, ...]
    centroid: float | None

    @property
    def prediction(self) -> float | str:
        return self.model.classes[int(self.answer)] if self.model.classes else self.answer

    @property
    def notes(self) -> list[str]:
        uncovered = [] if self.covered else ["No rule covers this case, so it gets the default."]
        return uncovered + [reading.note for reading in self.readings if reading.note]

    def __repr__(self) -> str:
        model = self.model
        lines = [f"{model.target} is {wording.answer_name(model, self.answer)}", *self.notes]
        if model.reasoning == "weighted_sum":
            lines.append(f"{wording.number(self.start):>10}  to start with")
        for rule, degree, _, contribution in self.firings:
            sentence = wording.sentence(model, model.rules[rule])
            lines.append(f"{wording.signed(contribution):>10}  {sentence}, matching {degree:.0%}")
        return "\n".join(lines)


def explain(model: RuleBase, case: Case) -> Explanation:
    answers, covered, shares = model.infer(case.columns(), with_shares=True)
    firings = _firings(model, case)
    totals, centroid = _totals(model, firings), None
    if model.reasoning == "centroid" and covered[0]:
        centroid = float(model.reasoner.centroids(np.array(totals)[:, None])[0])
    is_default = model.reasoning == "weighted_sum" or not (model.classes or covered[0])
    return Explanation(
        model,
        answers[0].item(),
        bool(covered[0]),
        () if shares is None else tuple(shares[:, 0].tolist()),
        tuple(_reading(model.inputs[index], index, case) for index in model.used_inputs),
        firings,
        model.fallback if is_default else 0.0,
        totals,
        centroid,
    )


def _firings(model: RuleBase, case: Case) -> tuple[Firing, ...]:
    degrees, firings = model.degrees(case.columns())[:, 0], []
    for index in np.flatnonzero(degrees).tolist():
        rule, degree = model.rules[index], float(degrees[index])
        if rule.enabled and (strength := rule.weight * degree):
            firings.append(Firing(index, degree, strength, strength))
    if model.reasoning == "weighted_average":
        total = math.fsum(firing.strength for firing in firings)
        firings = [
            f._replace(contribution=f.strength / total * model.value_of(model.rules[f.rule]))
            for f in firings
        ]
    return tuple(sorted(firings, key=lambda firing: -abs(firing.strength)))


def _totals(model: RuleBase, firings: tuple[Firing, ...]) -> tuple[float, ...]:
    if model.reasoning in ("weighted_sum", "weighted_average"):
        return ()
    totals = list(model.base) or [0.0] * len(model.output.terms if model.output else model.classes)
    for firing in firings:
        place = int(model.rules[firing.rule].consequent or 0)
        so_far = totals[place]
        totals[place] = so_far + firing.strength if model.additive else max(so_far, firing.strength)
    return tuple(totals)


def _reading(variable: Input, index: int, case: Case) -> Reading:
    given = case.values[index]
    value = variable.fill if math.isnan(given) else given
    if isinstance(variable, CategoryInput):
        terms, assumed = {int(value): 1.0}, f"“{variable.categories[int(value)]}”"
    else:
        degrees = term_degrees(variable, np.array([value]))[:, 0].tolist()
        terms, assumed = {t: d for t, d in enumerate(degrees) if d}, wording.number(value)
    if index in case.unseen:
        note = f"The model has never seen {variable.name} “{case.unseen[index]}”"
        note += f", so it assumes {assumed}."
    elif math.isnan(given):
        note = f"{variable.name} is missing, so the model assumes the typical {assumed}."
    else:
        note = _beyond_range(variable, value) if isinstance(variable, NumberInput) else ""
    return Reading(index, value, terms, note)


def _beyond_range(variable: NumberInput, value: float) -> str:
    if variable.low <= value <= variable.high:
        return ""
    side, outer = ("below", 0) if value < variable.low else ("above", -1)
    return (
        f"{variable.name} is {side} the training range, {wording.number(variable.low)} to "
        f"{wording.number(variable.high)}, so it counts as “{variable.terms[outer].name}”."
    )
