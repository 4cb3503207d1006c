"""Whether another model, such as that of another fold, has found the same rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.model.explaining.grouping import grouping
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.table import Table

LEAST_CORRELATION = 0.7  # between two rules' degrees
LEAST_SHARE = 0.5  # of a rule's amount, for another model's effect to hold it


class _Summary(NamedTuple):
    """What is compared of a model's rules."""

    degrees: Floats  # rules x rows, scaled so that the product of two lines is their correlation
    labels: np.ndarray  # the class that each speaks of, or ""
    numbers: Floats  # its push from the start, or else the number that it stands for
    inputs: list[set[str]]
    effects: dict[str, Floats]  # by input: rows x classes, weighted as the degrees are


def has_like_rule(model: RuleBase, others: Sequence[RuleBase], table: Table) -> Bools:
    """Say for each of some other models, and each rule of a model, whether it has a rule like it.

    Two rules are alike if they share an input, hold for much the same rows and say the same. Where
    rules add up, a rule that adds on some rows is also like one that subtracts on all the others.
    Models also cut one effect into different pieces and groups, so a rule of one input counts as
    found where the other model's effect of that input has at least half of its amount.

    Args:
        model: The model whose rules are looked for.
        others: Models of the same target, with the same kind of reasoning.
        table: The rows on which the rules are compared, each by its weight.
    """
    own, found = _summary(model, table), np.zeros((len(others), len(model.rules)), bool)
    for line, other in zip(found, others, strict=True):
        if not (model.rules and other.rules):
            continue
        theirs = _summary(other, table, model.positive_class)
        correlations = own.degrees @ theirs.degrees.T
        agreement = model.reasoning.agreement(own.numbers, theirs.numbers)
        agree = correlations * agreement >= LEAST_CORRELATION
        agree &= own.labels[:, None] == theirs.labels
        for at, their_at in np.argwhere(agree).tolist():
            shares_an_input = not own.inputs[at].isdisjoint(theirs.inputs[their_at])
            line[at] |= shares_an_input and other.rules[their_at].is_active
        if type(other.reasoning) is type(model.reasoning) and other.classes == model.classes:
            line |= _is_in_effects(model, own, theirs)
    return found


def _is_in_effects(model: RuleBase, own: _Summary, theirs: _Summary) -> Bools:
    """Least squares gives the amounts with which an input's rules would draw the other's effect."""
    found, groups = np.zeros(len(model.rules), bool), grouping(model)
    has_many = len(model.classes) > 2  # and so an effect for each
    curves = np.array([model.classes.index(label) if has_many else 0 for label in own.labels])
    for index, rules in groups.by_input.items() if groups else ():
        name = model.inputs[index].name
        if name in own.effects and name in theirs.effects:
            solver = np.linalg.pinv(own.degrees[rules].T, 1e-9)
            amounts, their_amounts = (
                np.einsum("rn,nr->r", solver, each.effects[name][:, curves[rules]])
                for each in (own, theirs)
            )
            is_held = amounts * their_amounts >= LEAST_SHARE * amounts**2
            found[rules] = is_held & (np.abs(amounts) > 1e-6 * np.abs(amounts).max())
    return found


def _summary(model: RuleBase, table: Table, positive: str | None = None) -> _Summary:
    """Evidence is stated for the class `positive`, which not every fold may have chosen."""
    if positive in model.classes[:2] and model.positive_class not in (None, positive):
        model = replace(model, positive=1 - model.positive)
    columns, weights = model.read(table), table.weights.values
    degrees, effects = model.degrees(columns), {}
    if model.attribution:
        parts = np.atleast_3d(model.attribution.contributions(columns, with_exceptions=False))
        for at, index in enumerate(model.used_inputs):
            effects[model.inputs[index].name] = parts[:, at] * np.sqrt(weights)[:, None]
    degrees = (degrees - (degrees @ weights / weights.sum())[:, None]) * np.sqrt(weights)
    lengths = np.linalg.norm(degrees, axis=1, keepdims=True)
    claims = [model.reasoning.claim(model, rule) for rule in model.rules]
    labels = [model.classes[claim.label] if model.classes else "" for claim in claims]
    numbers = [claim.number for claim in claims]
    inputs = [{model.inputs[index].name for index in rule.inputs} for rule in model.rules]
    scaled = degrees / np.where(lengths > 0, lengths, 1)
    return _Summary(scaled, np.array(labels), np.array(numbers), inputs, effects)
