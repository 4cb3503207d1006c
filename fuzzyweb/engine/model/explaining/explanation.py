"""Why a model gives its answer for one case."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.explaining.facts import Facts
from fuzzyweb.engine.model.explaining.sentences import opening
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.wording.records import Firing, Working
from fuzzyweb.engine.model.words import percent, signed


class Reading(NamedTuple):
    """One input of the case, as the rules see it."""

    input: int
    terms: dict[int, float]  # the degree of each term that holds at all
    note: str  # what was assumed, if anything


@dataclass(frozen=True, repr=False)
class Explanation:
    """For a number that is a sum or an average, `start` and the contributions add up to it."""

    model: InferenceSystem
    case: Case
    answer: float  # a number, which is a rate if there is an exposure, or a class's position
    covered: bool
    chances: tuple[float, ...]  # of each class
    readings: tuple[Reading, ...]  # of the inputs that the rules read
    working: Working
    totals: tuple[float, ...]  # of each bin of the model's tally
    evidence: tuple[float, ...]  # for each class
    centroid: float | None

    @property
    def prediction(self) -> float | str:
        return self.model.classes[int(self.answer)] if self.model.classes else self.total

    @property
    def total(self) -> float:
        """The answer, times the case's exposure if the model has one."""
        exposure = self.model.exposure
        return self.answer * float(exposure.filled(self.case.exposure)) if exposure else self.answer

    @property
    def start(self) -> float:
        return self.working.start

    @property
    def firings(self) -> list[Firing]:
        """The rules that hold for the case, the most telling first."""
        return self.working.firings

    @property
    def reasons(self) -> list[Firing]:
        """The firings that speak for the answer."""
        return [firing for firing in self.firings if firing.stance > 0]

    @property
    def objections(self) -> list[Firing]:
        """The firings that speak against the answer."""
        return [firing for firing in self.firings if firing.stance < 0]

    def facts(self, rule: int) -> list[str]:
        """What makes the rule at this position hold, in sentences that are true of the case."""
        found = self.model.rules[rule].antecedent.fold(Facts(self.model, self.case))
        # A centred rule also counts where it does not hold.
        is_centred = self.model.rules[rule].is_centred
        return list(dict.fromkeys(found.holds or (is_centred and found.fails) or ()))

    @property
    def notes(self) -> list[str]:
        default = self.model.wording.default_title
        uncovered = "" if self.covered else f"No rule covers this case, so it gets the {default}."
        notes = (uncovered, self.working.note, *(reading.note for reading in self.readings))
        return [note for note in (*notes, *self._exposure_notes) if note]

    @property
    def _exposure_notes(self) -> list[str]:
        if not (exposure := self.model.exposure):
            return []
        assumed = exposure.assumptions(np.array([self.case.exposure]))
        rate, total = map(self.model.answer_words, (self.answer, self.total))
        size = exposure.cell_words(float(exposure.filled(self.case.exposure)))
        product = f"The rules give {rate}{self.model.per_exposure}, and {rate} × {size} is {total}."
        return [*(each.sentence for each in assumed), product]

    def __repr__(self) -> str:
        model = self.model
        lines = [f"{model.target} is {model.answer_words(self.total)}", *self.notes]
        lines += opening(model)
        for firing in self.firings:
            rule = model.rules[firing.rule]
            effect = signed(model.wording.effect(rule, firing.contribution))
            lines.append(f"{effect:>10}  {model.sentence(rule)}, matching {percent(firing.degree)}")
        return "\n".join(lines)


def explain(model: InferenceSystem, case: Case) -> Explanation:
    """Follow a case through the same steps that give a prediction."""
    [(_, totals)] = model.aggregator.totals(case.columns())
    evidence = model.evidence(totals)
    answer, covered = np.ravel(model.decide(evidence.values))[0].item(), bool(evidence.covered[0])
    for_classes = tuple(each.item() for each in evidence.values) if model.classes else ()
    chances = model.reasoning.chances(evidence.values) if model.classes else []
    return Explanation(
        model,
        case,
        answer,
        covered,
        chances=tuple(chance.item() for chance in chances),
        readings=tuple(_reading(model.inputs[index], index, case) for index in model.used_inputs),
        working=model.wording.working(_firings(model, case, answer), for_classes, answer),
        totals=tuple(totals.bins[:, 0].tolist()),
        evidence=for_classes,
        centroid=evidence.point.item() if covered and evidence.point is not None else None,
    )


def _firings(model: InferenceSystem, case: Case, answer: float) -> list[Firing]:
    """The rule with the most influence comes first."""
    reasoning = model.reasoning
    degrees, gains = (each[:, 0] for each in model.aggregator.contributions(case.columns()))
    firings = []
    for at in np.flatnonzero((degrees != 0) | (gains != 0)).tolist():
        index = model.aggregator.positions[at]
        rule = model.rules[index]
        degree, gain = float(degrees[at]), float(gains[at])
        if (strength := rule.weight * degree) or gain:
            stance = reasoning.stance(model, rule, gain, answer)
            firings.append(Firing(index, degree, strength, gain, stance))
    return sorted(firings, key=lambda f: (-reasoning.influence(f.strength, f.contribution), f.rule))


def _reading(variable: Input, index: int, case: Case) -> Reading:
    cell = np.array([case.values[index]])
    degrees = variable.term_degrees(cell)[:, 0].tolist()
    notes = [assumption.sentence for assumption in variable.assumptions(cell)]
    if index in case.unseen:
        notes.append(f"It was written “{case.unseen[index]}”.")
    terms = {term: degree for term, degree in enumerate(degrees) if degree}
    return Reading(index, terms, " ".join(notes))
