"""The best set of pieces for one input's effect, by a local search on a quadratic.

A set's value is scoresᵀ (gram + ridge)⁻¹ scores / 2, less the costs of its pieces and its turns.
A step adds a piece or cuts one in two, drops a piece or merges two, or does one of each, which
moves a corner.
"""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel

IMPOSSIBLE = -1e100
SMALLEST_GAIN = 1e-3
MOST_MISSES = 20  # pieces that are tried in turn, while they go against a direction


class Pieces(NamedTuple):
    profiles: Floats  # pieces x levels
    curved: Floats  # the profiles times the Hessian
    scores: Floats
    squares: Floats  # the diagonal of the gram matrix, with the ridge
    costs: Floats
    signs: Floats  # that each weight needs, or 0
    extents: Ints  # The last piece ends highest.
    ways: Floats  # 1 for a piece that rises, -1 for one that falls, and 0 for one outside the curve
    turn: float  # A curve that turns n times, from up to down or back, costs n² times this.


@finite_kernel
def best_pieces(pieces: Pieces, chosen: Ints, most: int) -> tuple[float, float, Ints]:
    """Begin with `chosen`, and find the best set of at most `most`.

    Returns:
        Its value, that value before the costs, and the positions of its pieces.
    """
    n_ends = pieces.extents[-1, 1] + 1
    between = np.full((n_ends, n_ends), -1)
    for at in range(len(pieces.costs)):
        between[pieces.extents[at, 0], pieces.extents[at, 1]] = at
    value = _value(pieces, chosen)
    while True:
        must_shrink = len(chosen) > most or value == IMPOSSIBLE
        new_value, new = _shrunk(pieces, between, chosen, not must_shrink)
        grown = chosen
        for _ in range(2):  # A peak may be worth its two sides, and neither of them alone.
            if new_value <= value + SMALLEST_GAIN and len(grown) < most and not must_shrink:
                new_value, grown = _grown(pieces, between, grown)
                new = grown
        if new_value <= value + SMALLEST_GAIN and not must_shrink:
            return value, (_factors(pieces, chosen)[1] ** 2).sum() / 2, chosen
        value, chosen = new_value, new


@finite_kernel
def _shrunk(pieces: Pieces, between: Ints, chosen: Ints, regrows: bool) -> tuple[float, Ints]:
    """The best set with one piece dropped or two merged, and if asked with one grown again."""
    best_value, best = 2 * IMPOSSIBLE, chosen
    for gone in range(len(chosen)):
        rest = np.concatenate((chosen[:gone], chosen[gone + 1 :]))
        low, high = pieces.extents[chosen[gone]]
        for other in range(-1, len(rest)):
            trial = rest.copy()
            if other >= 0:
                start, end = pieces.extents[rest[other]]
                if start != high or between[low, end] < 0:
                    continue
                trial[other] = between[low, end]
            value = _value(pieces, trial)
            if value > best_value:
                best_value, best = value, trial
            if regrows:
                value, trial = _grown(pieces, between, trial)
                if value > best_value:
                    best_value, best = value, trial
    return best_value, best


@finite_kernel
def _grown(pieces: Pieces, between: Ints, chosen: Ints) -> tuple[float, Ints]:
    """The set with the piece added, or the piece cut in two, that gains most."""
    owners = np.full(len(between), -1)
    for place in range(len(chosen)):
        owners[pieces.extents[chosen[place], 0] : pieces.extents[chosen[place], 1]] = place
    taken = np.zeros(len(between) + 1, np.int64)
    for level in range(len(between)):
        taken[level + 1] = taken[level] + (owners[level] >= 0)

    root, whitened = _factors(pieces, chosen)
    crosses = np.zeros(len(chosen))
    gains = np.full(len(pieces.costs), IMPOSSIBLE)
    for at in range(len(gains)):
        low, high = pieces.extents[at]
        cost = pieces.costs[at]
        if taken[high] > taken[low]:  # then it can only be the first half of a piece
            whole = chosen[owners[low]]
            start, end = pieces.extents[whole]
            if owners[low] < 0 or start != low or high >= end or between[high, end] < 0:
                continue
            cost += pieces.costs[between[high, end]] - pieces.costs[whole]
        score, square = pieces.scores[at], pieces.squares[at]
        for place in range(len(chosen)):
            cross = _gram(pieces, at, chosen[place])
            for earlier in range(place):
                cross -= root[place, earlier] * crosses[earlier]
            crosses[place] = cross / root[place, place]
            score -= crosses[place] * whitened[place]
            square -= crosses[place] ** 2
        if square > 0 and (owners[low] >= 0 or score * pieces.signs[at] >= 0):
            gains[at] = score**2 / (2 * square) - cost

    for _ in range(MOST_MISSES):
        at = int(np.argmax(gains))
        if gains[at] == IMPOSSIBLE:
            break
        gains[at] = IMPOSSIBLE
        trial = np.append(chosen, at)
        low, high = pieces.extents[at]
        place = owners[low]
        if place >= 0:
            trial[place] = between[high, pieces.extents[chosen[place], 1]]
        value = _value(pieces, trial)
        if value > IMPOSSIBLE:
            return value, trial
    return IMPOSSIBLE, chosen


@finite_kernel
def _value(pieces: Pieces, chosen: Ints) -> float:
    root, whitened = _factors(pieces, chosen)
    value = 0.0
    weights = whitened.copy()
    for place in range(len(chosen) - 1, -1, -1):
        for later in range(place + 1, len(chosen)):
            weights[place] -= root[later, place] * weights[later]
        weights[place] /= root[place, place]
        if weights[place] * pieces.signs[chosen[place]] < 0:
            return IMPOSSIBLE
        value += whitened[place] ** 2 / 2 - pieces.costs[chosen[place]]
    return value - pieces.turn * _n_turns(pieces, chosen, weights) ** 2


@finite_kernel
def _n_turns(pieces: Pieces, chosen: Ints, weights: Floats) -> int:
    slopes = np.zeros(pieces.extents[-1, 1])  # by the level at which each piece starts
    for place in range(len(chosen)):
        slopes[pieces.extents[chosen[place], 0]] = weights[place] * pieces.ways[chosen[place]]
    count, last = 0, 0.0
    for slope in slopes:
        if slope != 0:
            count += slope * last < 0
            last = slope
    return count


@finite_kernel
def _factors(pieces: Pieces, chosen: Ints) -> tuple[Floats, Floats]:
    """The Cholesky factor of the chosen pieces' gram matrix, and their scores divided by it."""
    root = np.zeros((len(chosen), len(chosen)))
    whitened = np.zeros(len(chosen))
    for row in range(len(chosen)):
        square, score = pieces.squares[chosen[row]], pieces.scores[chosen[row]]
        for column in range(row):
            cross = _gram(pieces, chosen[row], chosen[column])
            for earlier in range(column):
                cross -= root[row, earlier] * root[column, earlier]
            root[row, column] = cross / root[column, column]
            square -= root[row, column] ** 2
            score -= root[row, column] * whitened[column]
        root[row, row] = np.sqrt(max(square, 1e-9 * abs(pieces.squares[chosen[row]])))
        whitened[row] = score / root[row, row]
    return root, whitened


@finite_kernel
def _gram(pieces: Pieces, first: int, second: int) -> float:
    total = 0.0
    for level in range(pieces.profiles.shape[1]):
        total += pieces.curved[first, level] * pieces.profiles[second, level]
    return total
