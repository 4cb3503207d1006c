"""From a plan to a rule base in the user's own words and units."""

import math
from collections.abc import Container, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.engine.methods.compact.inputs.categories import StepAxis
from fuzzyweb.engine.methods.compact.inputs.clauses import Clause, Clauses
from fuzzyweb.engine.methods.compact.inputs.numbers import TermAxis
from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.search.draft import rules_of
from fuzzyweb.engine.methods.compact.search.settling import Plan
from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.methods.glm.limits import target_limits, with_limits
from fuzzyweb.engine.methods.glm.losses import Loss, PoissonLoss, SquaredLoss
from fuzzyweb.engine.methods.glm.naming import names_for
from fuzzyweb.engine.model.centring import centred
from fuzzyweb.engine.model.consequents import ClassLabel, Constant
from fuzzyweb.engine.model.explaining.grouping import grouping
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, IsMissing, Not, Rule, all_of
from fuzzyweb.engine.model.terms.shapes import AnyTerm, Trapezoid, Triangle
from fuzzyweb.engine.model.variables.categories import FlagInput
from fuzzyweb.engine.model.variables.vocabulary import AnyInput
from fuzzyweb.engine.tables.table import Table

HORIZON = 0.25  # of the training dates' span: for so long a trend continues past the last of them


class Found(NamedTuple):
    clauses: Clauses
    output: int
    weight: float


def publish(sample: Sample, loss: Loss, plan: Plan, is_balanced: bool = False) -> RuleBase:
    """The model holds only the inputs that its rules read, or one if it has no rule."""
    examples = sample.examples
    found = [
        Found(clauses, output, weight)
        for output, (parts, weights) in enumerate(plan)
        for clauses, weight in zip(rules_of(parts)[1:], weights[1:].tolist(), strict=True)
    ]
    found = [_continued(examples, each) for each in found]

    clauses = sorted({clause for each in found for clause in each.clauses})
    inputs, conditions = [], dict[Clause, Antecedent]()
    for position, index in enumerate(sorted({clause.input for clause in clauses}) or [0]):
        own = [clause for clause in clauses if clause.input == index]
        variable, stated = _input(sample, index, position, own)
        inputs.append(variable)
        conditions |= stated
    antecedents = [all_of(conditions[clause] for clause in each.clauses) for each in found]
    starts = [float(sketch.weights[0]) for sketch in plan]
    if examples.classes:
        model = _vote(examples, inputs, antecedents, found, starts, is_balanced)
    else:
        model = _number(examples, inputs, antecedents, found, starts[0], loss)
    model = with_typical_start(model, range(len(found)), examples.knowledge.terms)
    model = in_reading_order(model).with_record(loss=loss.name)
    return model if examples.classes else with_limits(model, *target_limits(examples))


def in_reading_order(model: RuleBase, table: Table | None = None) -> RuleBase:
    """Number the rules as they are shown. The inputs are ranked on the `table`, if one is given."""
    groups = grouping(model.averaged_over(table) if table is not None else model)
    assert groups
    return replace(model, rules=tuple(model.rules[at] for at in groups.in_order))


def _continued(examples: Examples, rule: Found) -> Found:
    """A date's last trend runs on, unless it has lasted for less time than it would run."""
    first = rule.clauses[0]
    feature = examples.numbers.get(first.input)
    if len(rule.clauses) > 1 or not first.corners or not feature:
        return rule
    if feature.format.date_part != "trend" or examples.own_terms(first.input):
        return rule
    left, top, *open_side = first.corners
    horizon = HORIZON * (feature.high - feature.low)
    if not (top - left >= horizon and feature.high - top < 0.1 * horizon):
        return rule
    end = round(feature.high + horizon)
    clause = first._replace(corners=(left, end, *open_side))
    return Found((clause,), rule.output, rule.weight * (end - left) / (top - left))


def with_typical_start(model: RuleBase, positions: Iterable[int], own: Container[str]) -> RuleBase:
    """Centre those of these rules that are a ramp across their input's typical value.

    The inputs with a person's `own` terms are left alone, so that such a term adds just its amount.
    """

    def runs_across(rule: Rule) -> bool:
        condition = rule.antecedent.conditions[0]
        variable = model.inputs[condition.input]
        return variable.name not in own and 0 < condition.degree_at(variable, variable.fill) < 1

    return centred(model, [at for at in positions if runs_across(model.rules[at])])


def _input(
    sample: Sample, index: int, position: int, clauses: list[Clause]
) -> tuple[AnyInput, dict[Clause, Antecedent]]:
    axis, feature = sample.axes[index], sample.examples.features[index]
    conditions: dict[Clause, Antecedent] = {axis.blank: IsMissing(position)}
    clauses = [clause for clause in clauses if not clause.is_blank]
    if not isinstance(feature, Number):
        assert isinstance(axis, StepAxis)
        conditions |= {clause: Condition(position, clause.categories) for clause in clauses}
        return replace(feature, fill=int(axis.fill), fills_blanks=axis.fills_blanks), conditions

    if isinstance(axis, TermAxis):
        for clause, (run, is_negated) in axis.wordings.items():
            condition = Condition(position, run)
            conditions[clause] = Not(condition) if is_negated else condition
        return feature.with_terms(sample.examples.own_terms(index)), conditions

    if feature.whole and (feature.low, feature.high) == (0, 1):
        conditions |= {each: Condition(position, (int(axis.way(each) > 0),)) for each in clauses}
        return FlagInput(
            feature.name, ("no", "yes"), int(axis.fill), format=feature.format
        ), conditions

    shapes = {clause: _shape(clause) for clause in clauses}
    clauses.sort(key=lambda clause: (shapes[clause].outline.centre or 0, clause))
    outlines = [shapes[clause].outline for clause in clauses]
    names = names_for(outlines, sample.cells(index), sample.shares, feature.whole)
    terms = [replace(shapes[each], name=name) for each, name in zip(clauses, names, strict=True)]
    conditions |= {clause: Condition(position, (at,)) for at, clause in enumerate(clauses)}
    return feature.with_terms(terms, fill=axis.fill), conditions


def _shape(clause: Clause) -> AnyTerm:
    left, first, last, right = (x if math.isfinite(x) else None for x in clause.corners)
    peaks = {first, last} - {None}
    if len(peaks) == 1:
        return Triangle("", left, peaks.pop(), right)  # type: ignore[arg-type]
    return Trapezoid("", left, first, last, right)


def _vote(
    examples: Examples,
    inputs: list[AnyInput],
    antecedents: list[Antecedent],
    found: list[Found],
    starts: list[float],
    is_balanced: bool,
) -> RuleBase:
    classes = range(len(starts)) if len(starts) > 1 else [examples.positive]
    evidence = np.zeros(len(examples.classes))
    evidence[classes] = starts
    rules = [
        Rule(antecedent, ClassLabel(classes[each.output]), each.weight)
        for antecedent, each in zip(antecedents, found, strict=True)
    ]
    decision = _balanced(examples) if is_balanced else {}
    vote = Vote(tuple(evidence.tolist()))
    return examples.rule_base(inputs, rules, vote, conjunction="product", **decision)


def _balanced(examples: Examples) -> dict[str, Any]:
    """The decision that makes every class count the same. The chances stay calibrated."""
    shares = np.bincount(examples.y, examples.weights.values) / examples.weights.values.sum()
    if len(shares) == 2:
        return {"threshold": float(f"{shares[examples.positive]:.3g}")}
    return {"class_weights": tuple(float(f"{weight:.3g}") for weight in shares.max() / shares)}


def _number(
    examples: Examples,
    inputs: list[AnyInput],
    antecedents: list[Antecedent],
    found: list[Found],
    start: float,
    loss: Loss,
) -> RuleBase:
    weights = np.array([each.weight for each in found])
    reasoning: Sum
    if isinstance(loss, PoissonLoss):
        reasoning, numbers = Product(loss.rate * math.exp(start)), np.exp(weights)
    else:
        assert isinstance(loss, SquaredLoss)
        reasoning, numbers = Sum(loss.centre + loss.unit * start), loss.unit * weights
    pairs = zip(antecedents, numbers.tolist(), strict=True)
    rules = [Rule(antecedent, Constant(number)) for antecedent, number in pairs]
    return examples.rule_base(inputs, rules, reasoning, conjunction="product")
