"""The steps of FURIA: crisp rules for each class, soft bounds, and certainty factors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.furia.conditions import AT_LEAST, AT_MOST, RankedRows
from fuzzyweb.engine.methods.furia.fuzzification import FuzzySelector, fuzzify
from fuzzyweb.engine.methods.furia.ripper import Ripper
from fuzzyweb.engine.methods.furia.settings import FuriaSettings, too_large
from fuzzyweb.engine.methods.method import Learned, Method, Search, Snapshot
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.reasoning.winner import Poll
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Condition, Rule, all_of
from fuzzyweb.engine.model.terms.shapes import Trapezoid

PRIOR_ROWS = 2  # the m of the m-estimate
CELLS_PER_SNAPSHOT = 2_000_000  # rows x inputs, summed over the rules that were grown

Premise = list[FuzzySelector]


def search(examples: Examples, settings: FuriaSettings, rng: np.random.Generator) -> Search:
    rows, n_classes = RankedRows.of(examples), len(examples.classes)
    stride = max(1, CELLS_PER_SNAPSHOT // rows.ranks.size)
    premises: list[Premise] = []
    labels: list[int] = []
    latest = Snapshot(0.0, 0, examples.guessing_error, "Learning rules")
    yield latest
    for label in range(n_classes):
        ripper = Ripper(rows, examples.y == label, settings, rng)
        for step, _ in enumerate(ripper.learn(), 1):
            if step % stride == 0:
                yield latest._replace(evaluations=latest.evaluations + ripper.evaluations)
        evaluations = latest.evaluations + ripper.evaluations
        latest = latest._replace(done=(label + 1) / (n_classes + 1), evaluations=evaluations)
        for step, rule in enumerate(ripper.rules):
            premises.append(fuzzify(rows, rule, ripper.is_positive))
            labels.append(label)
            if step % stride == 0:
                yield latest
    model = weighted(unweighted(examples, rows, premises, labels), examples)
    found = model.infer(examples.columns)
    yield Snapshot(1.0, latest.evaluations + 1, float(np.mean(found.answers != examples.y)))
    return Learned(model)


def unweighted(
    examples: Examples, rows: RankedRows, premises: Sequence[Premise], labels: Sequence[int]
) -> RuleBase:
    """Each distinct interval becomes a term of its input, which is spoken of by its numbers."""
    intervals = [_intervals(rows, premise) for premise in premises]
    terms = defaultdict(list)
    for place, term in {pair for each in intervals for pair in each.items()}:
        terms[place].append(term)
    for of_input in terms.values():
        of_input.sort(key=lambda term: (*term.outline.core, *term.outline.support))
    numbers = {at: number.with_terms(terms[at]) for at, number in examples.numbers.items()}
    inputs = examples.inputs_with(numbers)
    rules = []
    for premise, own, label in zip(premises, intervals, labels, strict=True):
        named = {
            selector.input: terms[selector.input].index(own[selector.input])
            if selector.input in own
            else selector.rank
            for selector, _ in premise
        }
        antecedent = all_of(Condition(place, (term,)) for place, term in named.items())
        rules.append(Rule(antecedent, ClassLabel(label)))
    return examples.rule_base(inputs, rules, Poll(int(examples.otherwise)), conjunction="product")


def weighted(model: RuleBase, examples: Examples) -> RuleBase:
    """Give each rule its certainty factor, and choose the class for rows that no rule covers.

    The factor is the m-estimate of the class's share of the rule's summed degrees.
    """
    priors = np.bincount(examples.y) / examples.n_rows
    rules, uncovered = [], np.ones(examples.n_rows, bool)
    for rule in model.rules:
        [degrees] = replace(model, rules=(rule,)).degrees(examples.columns)
        label = rule.consequent.choice
        own = PRIOR_ROWS * priors[label] + degrees[examples.y == label].sum()
        rules.append(replace(rule, weight=float(own / (PRIOR_ROWS + degrees.sum()))))
        uncovered &= degrees == 0
    left = np.bincount(examples.y[uncovered], minlength=len(priors)) + PRIOR_ROWS * priors
    return replace(model, rules=tuple(rules), reasoning=Poll(int(left.argmax())))


def _intervals(rows: RankedRows, premise: Premise) -> dict[int, Trapezoid]:
    """The term for each number input that a premise bounds. An open side is a shoulder."""
    sides = {
        (selector.input, selector.relation): rows.values[selector.input][
            [foot, selector.rank]
        ].tolist()
        for selector, foot in premise
        if rows.is_number[selector.input]
    }
    intervals = {}
    for place, _ in sides:
        left, first = sides.get((place, AT_LEAST), (None, None))
        right, last = sides.get((place, AT_MOST), (None, None))
        intervals[place] = Trapezoid("", left, first, last, right)
    return intervals


METHOD = Method(
    name="furia",
    title="FURIA",
    advice="For accurate rules on any number of inputs, each with bounds of its own.",
    tasks=("classification",),
    settings=FuriaSettings,
    search=search,
    objective=lambda task, settings: "Training error rate",
    too_large=too_large,
)
