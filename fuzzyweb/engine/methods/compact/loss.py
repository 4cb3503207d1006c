"""The loss of a set of rules, with its gradient and its Gauss-Newton Hessian.

The parameters are a base for each score, a weight for each rule, and then the peaks, as marks.
A condition is a ramp between two peaks: `ends[rule, slot]` holds the parameter at which its
degree is 0 and the one at which it is 1, or -1 in an empty slot.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel, kernel
from fuzzyweb.engine.methods.compact.axis import Rows
from fuzzyweb.engine.methods.compact.slopes import SLOTS, add_products, differentiate
from fuzzyweb.engine.model.membership import HALF, ONE, ZERO

BLOCK = 512


class Loss(NamedTuple):
    total: float  # half the squared error, or the log loss, summed over the weighted rows
    downhill: Floats  # minus the gradient
    hessian: Floats
    residuals: Floats  # scores x rows: minus the loss's derivative by each score
    curvatures: Floats  # and its second derivative


def measure(rows: Rows, ends: Ints, scores: Ints, parameters: Floats, n_free: int) -> Loss:
    """The loss and its derivatives by the first `n_free` parameters: none, the weights, or all.

    `scores` names the score that each rule adds to.
    """
    by_row = np.empty((2, rows.n_scores, len(rows.y)), np.float32)
    downhill, hessian = np.zeros(n_free), np.zeros((n_free, n_free))
    total = _measure(rows, ends, scores, parameters, by_row, downhill, hessian)
    return Loss(total, downhill, hessian, by_row[0], by_row[1])


@kernel
def ramp(x: Any, zero: Any, slope: Any) -> Any:
    return min(max((x - zero) * slope, ZERO), ONE)


@finite_kernel
def match(cells: Floats, zero: float, one: float, start: Any, degrees: Floats) -> None:
    """Fill `degrees` with those of the ramp between two marks, for the rows from `start` on."""
    stretch = int(zero / 2)
    x, foot, slope = (
        cells[stretch, start:],
        np.float32(zero - 2 * stretch),
        np.float32(1 / (one - zero)),
    )
    for row in range(len(degrees)):
        degrees[row] = ramp(x[row], foot, slope)


@finite_kernel
def _measure(
    rows: Rows,
    ends: Ints,
    scores: Ints,
    parameters: Floats,
    by_row: Floats,
    downhill: Floats,
    hessian: Floats,
) -> float:
    n_scores, n_rules, n_free, total = rows.n_scores, len(ends), len(downhill), 0.0
    parts = np.empty((n_rules * SLOTS, BLOCK), np.float32)
    answers = np.empty((n_scores + 2, BLOCK), np.float32)
    slopes = np.zeros((n_free + 4, BLOCK), np.float32)
    means = np.zeros((n_free + 4, BLOCK), np.float32)
    owners = np.empty(n_free, np.int64)
    for start in range(0, len(rows.y), BLOCK):
        size, weights = min(BLOCK, len(rows.y) - start), rows.weights[start:]
        _add_up(rows, start, size, ends, scores, parameters, parts, answers)
        total += _compare(rows, start, size, answers, by_row)
        if n_free == 0:
            continue
        # With several scores the Hessian is a covariance over the classes: E[s s'] - E[s] E[s'].
        for parameter in range(n_free if n_scores > 1 else 0):
            for row in range(size):
                means[parameter, row] = ZERO
        for score in range(n_scores):
            count = differentiate(
                score, n_scores, size, ends, scores, parameters, parts, slopes, owners
            )
            residuals, curvatures = by_row[0, score, start:], by_row[1, score, start:]
            root, share = answers[n_scores], answers[n_scores + 1]
            for row in range(size):
                chance = answers[score, row]
                root[row] = math.sqrt(weights[row] * chance if n_scores > 1 else curvatures[row])
                share[row] = math.sqrt(weights[row]) * chance
            for place in range(count):
                slope, mean, pull = slopes[place], means[owners[place]], ZERO
                for row in range(size if n_scores > 1 else 0):
                    mean[row] += slope[row] * share[row]
                for row in range(size):
                    pull += slope[row] * residuals[row]
                    slope[row] *= root[row]
                downhill[owners[place]] += pull
            add_products(slopes, count, size, owners, 1.0, hessian)
        if n_scores > 1:
            for parameter in range(n_free):
                owners[parameter] = parameter
            add_products(means, n_free, size, owners, -1.0, hessian)
    return total


@finite_kernel
def _add_up(
    rows: Rows,
    start: int,
    size: int,
    ends: Ints,
    scores: Ints,
    parameters: Floats,
    parts: Floats,
    answers: Floats,
) -> None:
    """Fill `parts` with the degree of each slot of each rule, and `answers` with the scores."""
    for score in range(rows.n_scores):
        base = np.float32(parameters[score])
        for row in range(size):
            answers[score, row] = base
    for rule in range(len(ends)):
        for slot in range(SLOTS):
            zero, one = parameters[ends[rule, slot, 0]], parameters[ends[rule, slot, 1]]
            if ends[rule, slot, 0] < 0:
                zero, one = -1.0, 0.0  # every cell is past this ramp
            match(rows.cells, zero, one, start, parts[rule * SLOTS + slot, :size])
        a, b, c = parts[rule * SLOTS], parts[rule * SLOTS + 1], parts[rule * SLOTS + 2]
        weight, answer = np.float32(parameters[rows.n_scores + rule]), answers[scores[rule]]
        for row in range(size):
            answer[row] += weight * a[row] * b[row] * c[row]


@finite_kernel
def _compare(rows: Rows, start: int, size: int, answers: Floats, by_row: Floats) -> float:
    """The block's loss. Scores of classes become probabilities."""
    y, weights, n_scores, total = rows.y[start:], rows.weights[start:], rows.n_scores, 0.0
    if not rows.classify:
        residuals, curvatures = by_row[0, 0, start:], by_row[1, 0, start:]
        for row in range(size):
            error = y[row] - answers[0, row]
            residuals[row], curvatures[row] = weights[row] * error, weights[row]
            total += HALF * weights[row] * error * error
        return total
    # Of two classes, only the second has a score. The first stays at 0.
    first = 1 if n_scores == 1 else 0
    for row in range(size):
        top = ZERO if first else answers[0, row]
        for score in range(n_scores):
            top = max(top, answers[score, row])
        own = answers[int(y[row]) - first, row] if y[row] >= first else ZERO
        mass = math.exp(-top) if first else ZERO
        for score in range(n_scores):
            answers[score, row] = math.exp(max(answers[score, row] - top, np.float32(-20)))
            mass += answers[score, row]
        total += weights[row] * (math.log(mass) + top - own)
        answers[n_scores, row] = ONE / mass
    for score in range(n_scores):
        residuals, curvatures = by_row[0, score, start:], by_row[1, score, start:]
        label, answer, scale = np.float32(score + first), answers[score], answers[n_scores]
        for row in range(size):
            answer[row] = chance = answer[row] * scale[row]
            residuals[row] = weights[row] * ((ONE if y[row] == label else ZERO) - chance)
            curvatures[row] = weights[row] * chance * max(ONE - chance, ZERO)
    return total
