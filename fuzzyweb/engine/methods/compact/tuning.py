"""Fit a draft's weights and peaks together, by damped Gauss-Newton steps (Levenberg-Marquardt)."""

import math

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.compiling import finite_kernel, kernel
from fuzzyweb.engine.methods.compact.axis import Scale, rank
from fuzzyweb.engine.methods.compact.draft import EMPTY, Draft, Problem, Tuned
from fuzzyweb.engine.methods.compact.loss import measure

STEPS = 4
SETTLED = 0.1  # a gain in log likelihood that is not worth another step
BASE_RIDGE = 1e-3  # the bases of several classes could otherwise all drift together
LONGEST_STEP = 3.0  # for a weight, since the log loss is far from a parabola
STIFFNESS = 20.0  # damps a peak's move, measured as a share of the rows
REACH = 0.4  # how much of the way to its neighbour a peak may move in one step
TOUCHING = 0.02  # two peaks with a smaller share of the rows between them become one


def tune(problem: Problem, draft: Draft, noise: float, steps: int = STEPS) -> Tuned:
    """The draft at a local minimum or nearer to one, with the penalties set by this noise."""
    rows, scale, n_weights = problem.rows, problem.scale, len(draft.weights)
    ridge, sharpness, _, _ = problem.penalties.times(noise)
    ends, trial = draft.wired()
    ramps = np.zeros(len(trial) + 1, np.bool_)  # whether one runs from each peak to the next
    ramps[ends.min(axis=2)] = True
    lowest, damping = math.inf, 1.0
    for step in range(steps, -1, -1):
        found = measure(rows, ends, draft.scores, trial, len(trial))
        total = found.total + _penalise(
            scale, trial, rows.n_scores, n_weights, ramps, ridge, sharpness, *found[1:3]
        )
        gain = lowest - total
        if gain > 0:
            lowest, best, loss = total, trial, found
        if not step or 0 <= gain < SETTLED * noise:
            break
        damping *= 0.5 if gain > 0 else 8
        trial = _step(
            scale, best, n_weights, loss.downhill, loss.hessian, damping, STIFFNESS * noise
        )
    merged = _merge_touching(scale, best, n_weights, ramps)
    tuned = Draft(np.where(ends < 0, EMPTY, best[ends]), draft.scores, best[:n_weights])
    if merged:
        return tune(problem, tuned, noise, 2)
    parts = problem.penalties.condition * np.count_nonzero(ends >= 0) / 2
    parts += problem.penalties.peak * (len(best) - n_weights)
    parts += scale.costs[(best[n_weights:] / 2).astype(np.intp)].sum() / 2
    cost = problem.misfit(loss.total) + (lowest - loss.total) / noise + parts
    return Tuned(tuned, loss, problem.noise(loss.total), cost)


@kernel
def _penalise(
    scale: Scale,
    parameters: Floats,
    n_scores: int,
    n_weights: int,
    ramps: Bools,
    ridge: float,
    sharpness: float,
    downhill: Floats,
    hessian: Floats,
) -> float:
    """The penalties for large weights and narrow ramps. Their derivatives are added in place."""
    total = 0.0
    for p in range(n_weights):
        pull = ridge if p >= n_scores else ridge * BASE_RIDGE
        total += pull * parameters[p] ** 2 / 2
        downhill[p] -= pull * parameters[p]
        hessian[p, p] += pull
    for p in range(n_weights, len(parameters)):
        if ramps[p]:
            low, low_density = rank(scale, parameters[p])
            high, high_density = rank(scale, parameters[p + 1])
            width = max(high - low, 1e-9)
            a, b = low_density / width, high_density / width
            total -= sharpness * math.log(width)
            downhill[p] -= sharpness * a
            downhill[p + 1] += sharpness * b
            hessian[p, p] += sharpness * a * a
            hessian[p + 1, p + 1] += sharpness * b * b
            hessian[p, p + 1] -= sharpness * a * b
            hessian[p + 1, p] -= sharpness * a * b
    return total


@kernel
def _step(
    scale: Scale,
    parameters: Floats,
    n_weights: int,
    downhill: Floats,
    hessian: Floats,
    damping: float,
    stiffness: float,
) -> Floats:
    """The next parameters to try. Peaks keep their order and stay on their stretches."""
    n = len(parameters)
    work, moved = np.empty((5, n)), np.empty(n)
    extra, pulls, move, least, most = work[0], work[1], work[2], work[3], work[4]
    for p in range(n):
        pulls[p], here = downhill[p], parameters[p]
        if p < n_weights:
            extra[p] = 0.02 * max(damping - 1, 0.0) * hessian[p, p]
            least[p], most[p] = -1e9, 1e9
            continue
        extra[p] = damping * (stiffness * rank(scale, here)[1] ** 2 + 0.03 * hessian[p, p])
        start = 2.0 * int(here / 2)
        least[p], most[p] = start - here, start + 1 - here
        if p > n_weights and parameters[p - 1] >= start:
            least[p] = REACH * (parameters[p - 1] - here)
        if p + 1 < n and parameters[p + 1] <= start + 1:
            most[p] = REACH * (parameters[p + 1] - here)
    # Peaks that would pass their limits are pinned there, and the rest are solved for again.
    for _ in range(2):
        solve(hessian, extra, pulls, move)
        pinned, longest = False, LONGEST_STEP
        for p in range(n):
            allowed = min(max(move[p], least[p]), most[p])
            if allowed != move[p]:
                extra[p] = 1e3 * (hessian[p, p] + extra[p])
                pulls[p], move[p], pinned = extra[p] * allowed, allowed, True
            longest = max(longest, abs(allowed))
        if not pinned:
            break
    for p in range(n):
        moved[p] = parameters[p] + move[p] * (LONGEST_STEP / longest)
    return moved


@finite_kernel
def solve(matrix: Floats, extra: Floats, right: Floats, x: Floats) -> None:
    """Solve (matrix + diag(extra)) x = right by Cholesky, lifting pivots lost to rounding."""
    n = len(x)
    lower = np.empty((n, n))
    for i in range(n):
        x[i] = right[i]
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            if j < i:
                lower[i, j] = rest / lower[j, j]
                x[i] -= lower[i, j] * x[j]
            else:
                lower[i, i] = math.sqrt(max(rest + extra[i], 1e-6 * abs(matrix[i, i]) + 1e-15))
        x[i] /= lower[i, i]
    for i in range(n - 1, -1, -1):
        x[i] /= lower[i, i]
        for k in range(i):
            x[k] -= lower[i, k] * x[i]


@kernel
def _merge_touching(scale: Scale, parameters: Floats, n_weights: int, ramps: Bools) -> bool:
    """Make one peak of two that nobody could tell apart, and say if there were any."""
    merged = False
    for p in range(n_weights, len(parameters) - 1):
        low, high = parameters[p], parameters[p + 1]
        is_gap = not ramps[p] and int(low / 2) == int(high / 2)
        if is_gap and rank(scale, high)[0] - rank(scale, low)[0] < TOUCHING:
            parameters[p] = parameters[p + 1] = (low + high) / 2
            merged = True
    return merged
