"""The steps of FARC-HD: mine rules, prescreen them, then select rules and tune terms together."""

from collections.abc import Generator
from typing import TypeVar

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.methods.farc_hd.chc import generations
from fuzzyweb.engine.methods.farc_hd.fitness import SelectionProblem, count_outcomes, family_costs
from fuzzyweb.engine.methods.farc_hd.mining import Items, frequent_rules, prescreen
from fuzzyweb.engine.methods.farc_hd.settings import FarcSettings, too_large
from fuzzyweb.engine.methods.method import Learned, Method, Search, Snapshot
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.reasoning.winner import Poll
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Condition, Rule, all_of
from fuzzyweb.engine.model.terms.partitions import term_names
from fuzzyweb.engine.model.terms.shapes import Triangle

T = TypeVar("T")

SNAPSHOTS = 50
WORK_PER_SNAPSHOT = 2 * 10**8  # rows x rules x evaluations


def search(examples: Examples, settings: FarcSettings, rng: np.random.Generator) -> Search:
    items = Items.of(examples, settings)
    waiting = Snapshot(0.0, 0, examples.guessing_error, "Mining rules")
    mined = yield from _repeating(waiting, frequent_rules(items, settings))
    waiting = waiting._replace(stage="Prescreening")
    rules = yield from _repeating(waiting, prescreen(items, mined, settings.coverings))
    facts = {"Frequent rules": len(mined.classes), "Rules after prescreening": len(rules.classes)}
    if not len(rules.classes):
        yield Snapshot(1.0, 0, examples.guessing_error)
        no_rules = Poll(int(examples.otherwise))
        return Learned(examples.rule_base(examples.even_inputs(settings.labels), (), no_rules))

    tuning = LateralTuning(
        examples, settings, SelectionProblem.of(examples, settings.labels, items, rules)
    )
    work = examples.n_rows * len(rules.classes)
    stride, reported = min(settings.evaluations / SNAPSHOTS, WORK_PER_SNAPSHOT / work), 0
    sizes = len(rules.classes), len(tuning.problem.inputs), settings.population
    for population in generations(tuning.evaluate, *sizes, rng):
        done = tuning.evaluations / settings.evaluations
        if done == 1 or not reported or tuning.evaluations - reported >= stride:
            reported = tuning.evaluations
            selection, shifts = population.best
            details = {"Rules": int(np.count_nonzero(selection))}
            error = tuning.error_rate(selection, shifts)
            yield Snapshot(done, reported, error, "Selecting and tuning", details)
        if done == 1:
            break
    selection, shifts = population.best
    untuned = tuning.rule_base(selection, np.zeros_like(shifts))
    return Learned(tuning.rule_base(selection, shifts), facts=facts, untuned=untuned)


def _repeating(snapshot: Snapshot, work: Generator[None, None, T]) -> Generator[Snapshot, None, T]:
    """Do work that has no progress of its own to report, and return its result."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
        yield snapshot


class LateralTuning:
    """Scores individuals within the budget, and turns one into a rule base."""

    def __init__(
        self, examples: Examples, settings: FarcSettings, problem: SelectionProblem
    ) -> None:
        self.examples, self.settings, self.problem = examples, settings, problem
        self.evaluations = 0

    def evaluate(self, selections: Bools, shifts: Floats) -> Floats:
        """The costs of these families' members. Those past the budget cost infinitely much."""
        costs = family_costs(self.problem, selections, shifts, self.settings.size_penalty)
        left = self.settings.evaluations - self.evaluations
        costs.flat[left:] = np.inf
        self.evaluations += min(costs.size, left)
        return costs

    def error_rate(self, selection: Bools, shifts: Floats) -> float:
        outcomes = count_outcomes(self.problem, selection[None, None], shifts[None, None])
        return 1 - int(outcomes[0, 0, 0, 0]) / self.examples.n_rows

    def rule_base(self, selection: Bools, shifts: Floats) -> RuleBase:
        """Only the terms that a selected rule names are shifted."""
        problem, labels = self.problem, self.settings.labels
        conditions = [
            Condition(place, (int(peak),))
            for place, peak in zip(problem.inputs.tolist(), problem.peaks, strict=True)
        ]
        peaks = np.tile(np.arange(labels, dtype=float), (len(self.examples.features), 1))
        rules = []
        for rule in np.flatnonzero(selection):
            terms = [term for term in problem.itemsets[rule] if term < len(conditions)]
            for term in terms:
                if problem.is_number[term]:
                    place, [position] = conditions[term].input, conditions[term].terms
                    peaks[place, position] = position + float(shifts[term])
            antecedent = all_of(conditions[term] for term in terms)
            label = int(problem.class_starts.searchsorted(rule, "right")) - 1
            weight = min(float(problem.weights[rule]), 1.0)
            rules.append(Rule(antecedent, ClassLabel(label), weight))
        numbers = self.examples.numbers.items()
        inputs = self.examples.inputs_with(
            {at: each.with_partition(_triangles(each, peaks[at])) for at, each in numbers}
        )
        return self.examples.rule_base(
            inputs, rules, Poll(problem.otherwise), conjunction="product"
        )


def _triangles(feature: Number, peaks: Floats) -> list[Triangle]:
    """Triangles that keep the width of an even partition's, around peaks counted in terms."""
    corners = feature.unscaled((peaks[:, None] + (-1, 0, 1)) / (len(peaks) - 1)).tolist()
    return [Triangle(name, *own) for name, own in zip(term_names(len(peaks)), corners, strict=True)]


METHOD = Method(
    name="farc-hd",
    title="FARC-HD",
    advice="For short rules in shared words, such as low and high, that vote on the class.",
    tasks=("classification",),
    settings=FarcSettings,
    search=search,
    objective=lambda task, settings: "Training error rate",
    too_large=too_large,
    presets={"quick": {"evaluations": 1500}},
    version=2,
)
