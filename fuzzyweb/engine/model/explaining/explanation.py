"""Why a model gives its answer for one case."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.explaining.facts import Facts
from fuzzyweb.engine.model.explaining.notebook import explanation_html
from fuzzyweb.engine.model.explaining.reasons import UNCOVERED, Reason, main_reasons, ties
from fuzzyweb.engine.model.explaining.sentences import opening
from fuzzyweb.engine.model.explaining.waterfall import Waterfall, origin_notes, waterfall
from fuzzyweb.engine.model.inference.assumptions import assumed
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.rules import Join, Not
from fuzzyweb.engine.model.wording.records import Firing, Working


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

    @cached_property
    def reasons(self) -> list[Reason]:
        """The main reasons for the answer, the strongest first, as a file of predictions has."""
        return self._main_reasons(against=False)

    @cached_property
    def objections(self) -> list[Reason]:
        """What pulls most the other way."""
        return self._main_reasons(against=True)

    def _main_reasons(self, against: bool) -> list[Reason]:
        answers = np.array([self.answer])
        return main_reasons(self.model, self.case.columns(), answers, against).of_row(0)

    @cached_property
    def waterfall(self) -> Waterfall | None:
        """Where rules add up, each input's step from the average training row to the answer."""
        return waterfall(self.model, self.case, self.answer) if self.model.attribution else None

    def facts(self, rule: int) -> list[str]:
        """What makes the rule at this position hold, in sentences that are true of the case."""
        antecedent = self.model.rules[rule].antecedent
        if self.model.rules[rule].is_centred:  # It also counts where it does not hold.
            antecedent = Join("or", (antecedent, Not(antecedent)))
        facts = Facts(self.model)
        found = facts.of_antecedent(self.case.columns(), antecedent, np.arange(1))
        return list(dict.fromkeys(facts.book.text(phrases[:, 0]) for _, phrases in found))

    @property
    def notes(self) -> list[str]:
        notes = [self.working.note, *(reading.note for reading in self.readings)]
        if not self.model.reasoning.answered(np.array(self.covered)):
            notes.insert(0, f"{UNCOVERED}.")
        elif ties(self.model, self.case.columns())[0]:
            notes.insert(0, "Another class is exactly as strong. The earlier one is the answer.")
        return [note for note in (*notes, *self._exposure_notes) if note]

    @property
    def _exposure_notes(self) -> list[str]:
        if not (exposure := self.model.exposure):
            return []
        doubts = exposure.assumptions(np.array([self.case.exposure]))
        rate, total = map(self.model.answer_words, (self.answer, self.total))
        size = exposure.cell_words(float(exposure.filled(self.case.exposure)))
        product = f"The rules give {rate}{self.model.per_exposure}, and {rate} × {size} is {total}."
        # Where rules add up, the steps from the average row end with that product.
        return [*(each.sentence for each in doubts), *([] if self.waterfall else [product])]

    @property
    def _headline(self) -> str:
        return f"{self.model.target} is {self.model.answer_words(self.total)}"

    def _repr_html_(self) -> str | None:
        """With None, a notebook shows the text."""
        if not self.waterfall:
            return None
        notes = [*self.notes, *origin_notes(self.model)]
        return explanation_html(self._headline, notes, self.waterfall)

    def __repr__(self) -> str:
        model, wording = self.model, self.model.wording
        lines = [self._headline, *self.notes]
        lines += origin_notes(model)
        if self.waterfall:
            lines.append(f"Input by input, to the {self.waterfall.results}:")
            lines += (f"{s.change:>10}  {s.result:>10}  {s.title}" for s in self.waterfall.steps)
        else:
            lines += (reason.text for reason in self.reasons)
        lines += ["Rule by rule:", *opening(model)]
        for firing in self.firings:
            effect = wording.effect_words(wording.effect([firing]), ".4g")
            sentence = model.sentence(model.rules[firing.rule])
            match = model.wording.match_words(model.rules[firing.rule], firing)
            lines.append(f"{effect:>10}  {sentence}, matching {match}")
        return "\n".join(lines)


def explain(model: InferenceSystem, case: Case) -> Explanation:
    """Follow a case through the same steps that give a prediction."""
    [(_, totals)] = model.aggregator.totals(case.columns())
    evidence = model.evidence(totals)
    answer, covered = np.ravel(model.decide(evidence.values))[0].item(), bool(evidence.covered[0])
    for_classes = tuple(each.item() for each in evidence.values) if model.classes else ()
    chances = model.reasoning.chances(evidence.values) if model.classes else []
    [firings] = firings_of(model, case.columns(), [answer])
    working = model.wording.working(firings, for_classes, answer)
    return Explanation(
        model,
        case,
        answer,
        covered,
        chances=tuple(chance.item() for chance in chances),
        readings=tuple(_reading(model, index, case) for index in model.used_inputs),
        working=working,
        totals=tuple(totals.bins[:, 0].tolist()),
        evidence=for_classes,
        centroid=evidence.point.item() if covered and evidence.point is not None else None,
    )


def firings_of(
    model: InferenceSystem, columns: Sequence[Floats], answers: Sequence[float]
) -> list[list[Firing]]:
    """For each row, the rules that fire, with what each puts into its bin."""
    degrees, gains = model.aggregator.contributions(columns)
    return [_firings(model, *row) for row in zip(degrees.T, gains.T, answers, strict=True)]


def _firings(model: InferenceSystem, degrees: Floats, gains: Floats, answer: float) -> list[Firing]:
    """The rule with the most influence comes first. A trend does nothing at its neutral degree."""
    reasoning, firings = model.reasoning, []
    for at in np.flatnonzero(degrees != model.aggregator.neutral_degrees).tolist():
        index = model.aggregator.positions[at]
        rule = model.rules[index]
        degree, gain = float(degrees[at]), float(gains[at])
        if (strength := rule.weight * degree) or gain:
            stance = reasoning.stance(model, rule, gain, answer)
            neutral = float(model.aggregator.neutral_degrees[at])
            spoken = reasoning.for_spoken_class(model, rule, gain)
            firings.append(Firing(index, degree, strength, spoken, gain, stance, neutral))
    return sorted(firings, key=lambda f: (-reasoning.influence(f.strength, f.contribution), f.rule))


def _reading(model: InferenceSystem, index: int, case: Case) -> Reading:
    cell = np.array([case.values[index]])
    degrees = model.inputs[index].term_degrees(cell)[:, 0].tolist()
    notes = [assumption.sentence for assumption in assumed(model, index, cell)]
    if index in case.unseen:
        notes.append(f"It was written “{case.unseen[index]}”.")
    terms = {term: degree for term, degree in enumerate(degrees) if degree}
    return Reading(index, terms, " ".join(notes))
