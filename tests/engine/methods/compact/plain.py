"""Slow, obvious twins: a model's shape read off its rules, and gains by least squares."""

from itertools import combinations

import numpy as np


def assert_sound(model, table):
    """Each effect's rules do not overlap, and each exception can be believed on its own."""
    columns = model.read(table)
    degrees = model.degrees(columns)
    claims = [model.reasoning.claim(model, rule) for rule in model.rules]
    for first, second in combinations(range(len(model.rules)), 2):
        one, other = model.rules[first], model.rules[second]
        if claims[first].label != claims[second].label or not one.inputs & other.inputs:
            continue
        if len(one.inputs) == len(other.inputs) == 1:
            assert not overlap(model, one.antecedent, other.antecedent)
        elif abs(alike := np.corrcoef(degrees[first], degrees[second])[0, 1]) > 0.85:
            assert alike * claims[first].number * claims[second].number > 0
    for rule, own in zip(model.rules, degrees, strict=True):
        conditions = rule.antecedent.conjuncts
        assert 1 <= len(rule.inputs) == len(conditions) <= 3
        if len(conditions) > 1:
            assert (own >= 0.9).sum() >= min(20, 0.01 * table.n_rows)
            assert own.mean() <= 0.6


def overlap(model, first, second):
    """Whether two conditions on one input share a category, or a stretch of their ramps."""
    variable = model.inputs[first.input]
    if not (first.terms and second.terms and variable.scale):
        return first == second or bool(set(first.terms) & set(second.terms))
    ramps = [each.outline(variable).sides for each in (first, second)]
    (_, end), (start, _) = sorted(sorted([side.at(0), side.at(1)]) for (side,) in ramps)
    return start < end


def trapezoid(corners, x):
    left, first, last, right = corners
    up = np.interp(x, [left, first], [0, 1]) if np.isfinite(left) else 1
    down = np.interp(x, [last, right], [1, 0]) if np.isfinite(right) else 1
    return np.minimum(up, down) * np.ones(len(x))


def least_cost(columns, ridges, sums, residuals, curvatures):
    """The least value of the loss's quadratic around `sums`, with the prior, over these columns."""
    x, working = np.array(columns, float), sums + residuals / curvatures
    weights = np.linalg.solve((x * curvatures) @ x.T + ridges, x @ (curvatures * working))
    return (curvatures @ (working - weights @ x) ** 2 + weights @ ridges @ weights) / 2


def value_of_pieces(profiles, hessian, scores, costs, ridge):
    """What some pieces gain together, less their costs, and their weights."""
    gram = profiles @ hessian @ profiles.T + ridge * np.eye(len(profiles))
    weights = np.linalg.solve(gram, profiles @ scores)
    return weights @ profiles @ scores / 2 - sum(costs), weights
