"""From a draft to a rule base in the user's own words and units."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzyweb.engine.methods.compact.inputs.clauses import Clause
from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.inputs.term_axis import TermAxis
from fuzzyweb.engine.methods.compact.naming import names_for
from fuzzyweb.engine.methods.compact.search.losses import Loss, ProductLoss
from fuzzyweb.engine.methods.compact.search.weights import Draft
from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.model.consequents import ClassLabel, Constant
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, IsMissing, Not, Rule, all_of
from fuzzyweb.engine.model.terms.shapes import AnyTerm, Trapezoid, Triangle
from fuzzyweb.engine.model.variables.categories import FlagInput
from fuzzyweb.engine.model.variables.vocabulary import AnyInput

NAMING_ROWS = 2000
PILE_UP = 0.02  # of the rows: so many on the target's lowest or highest value make it a limit


def publish(loss: Loss, draft: Draft, is_balanced: bool = False) -> RuleBase:
    """The model holds only the inputs that its rules read, or one if it has no rule."""
    sample, examples = loss.sample, loss.sample.examples
    clauses = sorted({clause for rule in draft.rules for clause in rule.clauses})
    inputs, conditions = [], dict[Clause, Antecedent]()
    for position, index in enumerate(sorted({clause.input for clause in clauses}) or [0]):
        own = [clause for clause in clauses if clause.input == index]
        variable, stated = _input(sample, index, position, own)
        inputs.append(variable)
        conditions |= stated
    order, leading = _reading_order(sample, draft)
    antecedents = [
        all_of(
            conditions[each]
            for each in sorted(draft.rules[at].clauses, key=lambda c: leading[c.input])
        )
        for at in order
    ]
    ordered = Draft(tuple(draft.rules[at] for at in order), draft.starts, draft.weights[order])
    if examples.classes:
        rules, reasoning = _vote(examples, ordered, antecedents)
        decision = _balanced(examples) if is_balanced else {}
        return examples.rule_base(inputs, rules, reasoning, conjunction="product", **decision)
    rules, summing = _number(loss, ordered, antecedents)
    model = examples.rule_base(inputs, rules, summing, conjunction="product")
    return replace(model, reasoning=_with_limits(summing, model, examples.y))


def _input(
    sample: Sample, index: int, position: int, clauses: list[Clause]
) -> tuple[AnyInput, dict[Clause, Antecedent]]:
    axis, feature = sample.axes[index], sample.examples.features[index]
    conditions: dict[Clause, Antecedent] = {axis.blank: IsMissing(position)}
    clauses = [clause for clause in clauses if clause != axis.blank]
    if isinstance(axis, TermAxis) and isinstance(feature, Number):
        conditions[axis.known] = Not(IsMissing(position))
        for clause, (run, is_negated) in axis.wordings.items():
            condition = Condition(position, run)
            conditions[clause] = Not(condition) if is_negated else condition
        own = sample.examples.own_terms(index)
        return feature.with_terms(own, fills_blanks=axis.fills_blanks), conditions

    categories = axis.categories
    if isinstance(feature, Number) and feature.whole and (feature.low, feature.high) == (0, 1):
        fill, categories = int(feature.fill > 0.5), ((0,), (1,))
        feature = FlagInput(feature.name, ("no", "yes"), fill, format=feature.format)
    if not isinstance(feature, Number):
        for clause in clauses:
            members = (
                each for level in np.flatnonzero(axis.profile(clause)) for each in categories[level]
            )
            conditions[clause] = Condition(position, tuple(sorted(members)))
        return replace(feature, fills_blanks=axis.fills_blanks), conditions

    shapes = {clause: _shape(axis.knots.tolist(), clause) for clause in clauses}
    clauses.sort(key=lambda clause: (shapes[clause].outline.centre or 0, clause))
    rows = sample.rows[:: 1 + sample.n_rows // NAMING_ROWS]
    known = sample.examples.columns[index][rows][~sample.examples.blanks(index, rows)]
    outlines = [shapes[clause].outline for clause in clauses]
    names = names_for(outlines, known if len(known) else axis.knots, feature.whole)
    terms = [
        replace(shapes[clause], name=name) for clause, name in zip(clauses, names, strict=True)
    ]
    conditions |= {clause: Condition(position, (at,)) for at, clause in enumerate(clauses)}
    return feature.with_terms(terms, fills_blanks=axis.fills_blanks), conditions


def _shape(knots: list[float], clause: Clause) -> AnyTerm:
    left, first = (knots[at] for at in clause.rising) if clause.rising else (None, None)
    last, right = (knots[at] for at in clause.falling) if clause.falling else (None, None)
    peaks = {first, last} - {None}
    if len(peaks) == 1:
        return Triangle("", left, peaks.pop(), right)  # type: ignore[arg-type]
    return Trapezoid("", left, first, last, right)


def _reading_order(sample: Sample, draft: Draft) -> tuple[list[int], dict[int, int]]:
    """The rules by class, then by the input that matters most in them, then by their own effect.

    Also each input's rank, for the order of a rule's conditions.
    """
    effects = np.abs(draft.weights) * [sample.degrees(rule.clauses).std() for rule in draft.rules]
    importance = Counter[int]()
    for rule, effect in zip(draft.rules, effects, strict=True):
        importance.update(dict.fromkeys(rule.inputs, effect / len(rule.clauses)))
    ranks = {index: rank for rank, (index, _) in enumerate(importance.most_common())}

    def place(at: int) -> tuple[float, ...]:
        rule = draft.rules[at]
        return (
            rule.output,
            min(ranks[index] for index in rule.inputs),
            len(rule.clauses),
            -effects[at],
        )

    return sorted(range(len(draft.rules)), key=place), ranks


def _vote(
    examples: Examples, draft: Draft, antecedents: list[Antecedent]
) -> tuple[list[Rule], Vote]:
    classes = range(len(examples.classes)) if len(draft.starts) > 1 else [examples.positive]
    starts = np.zeros(len(examples.classes))
    starts[classes] = draft.starts
    stated = zip(antecedents, draft.rules, draft.weights.tolist(), strict=True)
    rules = [Rule(each, ClassLabel(classes[rule.output]), weight) for each, rule, weight in stated]
    return rules, Vote(tuple(starts.tolist()))


def _balanced(examples: Examples) -> dict[str, Any]:
    """The decision that makes every class count the same. The chances stay calibrated."""
    shares = np.bincount(examples.y) / examples.n_rows
    if len(shares) == 2:
        return {"threshold": float(f"{shares[examples.positive]:.3g}")}
    return {"class_weights": tuple(float(f"{weight:.3g}") for weight in shares.max() / shares)}


def _number(loss: Loss, draft: Draft, antecedents: list[Antecedent]) -> tuple[list[Rule], Sum]:
    unit = loss.sample.unit
    kind: type[Sum]
    if isinstance(loss, ProductLoss):
        kind, start, numbers = Product, math.exp(draft.starts[0]) * unit, np.exp(draft.weights)
    else:
        kind, start, numbers = Sum, (draft.starts[0] + loss.mean[0]) * unit, draft.weights * unit
    stated = zip(antecedents, numbers.tolist(), strict=True)
    rules = [Rule(antecedent, Constant(number)) for antecedent, number in stated]
    return rules, kind(start)


def _with_limits(reasoning: Sum, model: RuleBase, y: np.ndarray) -> Sum:
    """A limit is stated only where the rules together could pass it."""
    least, most = reasoning.reach(model, model.rules)
    lowest, highest = target_limits(y)
    lowest, highest = min(lowest, reasoning.start), max(highest, reasoning.start)
    return replace(
        reasoning,
        lowest=lowest if least < lowest else None,
        highest=highest if most > highest else None,
    )


def target_limits(y: np.ndarray) -> tuple[float, float]:
    """A target keeps its sign, and does not pass an end at which its values pile up."""
    low, high = float(y.min()), float(y.max())
    piles = max(PILE_UP * len(y), 3)
    lowest = low if (y == low).sum() >= piles else 0.0 if low >= 0 else -math.inf
    highest = high if (y == high).sum() >= piles else 0.0 if high <= 0 else math.inf
    return lowest, highest
