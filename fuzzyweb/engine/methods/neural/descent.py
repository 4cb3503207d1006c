"""Backpropagation of the squared error to the triangles' corners, which stay in order."""

from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import finite_kernel, kernel
from fuzzyweb.engine.methods.neural.network import (
    BLOCK,
    LEFT,
    OUTPUT,
    PEAK,
    PRESENT,
    RIGHT,
    TARGET,
    TINY,
    Network,
    Signals,
    forward,
    piece_corners,
    sides,
)
from fuzzyweb.engine.model.centroid import THREE, piece
from fuzzyweb.engine.model.membership import HALF, ONE, ZERO

PEAK_GAP = 0.005  # the least distance between two peaks
OVERLAP = 0.2  # the least overlap of two neighbours, as a share of the distance between their peaks
# A centroid lies inside the outer terms, so they need room beyond the target's range.
OUTPUT_MARGIN = 0.25


@finite_kernel
def find_gradient(
    network: Network, n_rules: int, blocks: Floats, start: int, stop: int, signals: Signals
) -> float:
    """Half the sum of squared errors in some blocks. Its gradient is left in `signals`."""
    gradient, area, answers = signals.gradient, signals.area, signals.answers
    for variable in range(len(gradient)):
        for term in range(network.n_terms[variable]):
            for corner in range(3):
                gradient[variable, term, corner] = ZERO
    total = 0.0
    for block in range(start, stop):
        forward(network, n_rules, blocks, block, signals)
        squares = ZERO
        for row in range(BLOCK):
            error = (answers[row] - blocks[block, TARGET, row]) * blocks[block, PRESENT, row]
            squares += error * error
            pull = error / max(area[row], TINY)
            area[row] = pull if area[row] > TINY else ZERO  # all that the layers below need
        total += 0.5 * float(squares)
        _through_centroid(network, signals)
        _through_rules(network, n_rules, blocks, block, signals)
    return total


@finite_kernel
def _through_centroid(network: Network, signals: Signals) -> None:
    """Area added at x moves the centroid y by (x - y) / area. Sum that along each moved edge."""
    heights, blame, pulls, answers = signals.heights, signals.blame, signals.area, signals.answers
    for term in range(network.n_terms[OUTPUT]):
        for row in range(BLOCK):
            blame[term, row] = ZERO
    at_cut = signals.strength
    for index in range(2 * network.n_terms[OUTPUT] - 1):
        upper, lower = (index + 1) // 2, index // 2
        left, first_peak, last_peak, right = piece_corners(network.corners, upper, lower)
        rise, fall = first_peak - left, right - last_peak
        top = piece(left, first_peak, last_peak, right)[0]
        sign = ONE if upper == lower else -ONE
        h1 = h2 = h3 = y1 = y2 = ZERO  # sums of the pull times h, h²/2, h³/3, y h and y h²/2
        for row in range(BLOCK):
            h, y = min(heights[upper, row], heights[lower, row], top), answers[row]
            pull = sign * pulls[row]
            start, end = left + h * rise, right - h * fall
            at_cut[row] = pull * (end - start) * (HALF * (start + end) - y)
            h1 += pull * h
            h2 += pull * h * h * HALF
            h3 += pull * h * h * h / THREE
            y1 += pull * y * h
            y2 += pull * y * h * h * HALF
        for term, corner, foot, run, outward in (
            (upper, LEFT, left, rise, -ONE),
            (lower, RIGHT, right, -fall, ONE),
        ):
            whole, upper_end = foot * h1 + run * h2 - y1, foot * h2 + run * h3 - y2
            signals.gradient[OUTPUT, term, PEAK] += outward * upper_end
            signals.gradient[OUTPUT, term, corner] += outward * (whole - upper_end)
        for row in range(BLOCK):
            blame[upper, row] += at_cut[row] * (heights[upper, row] <= heights[lower, row])
        if upper != lower:
            for row in range(BLOCK):
                blame[lower, row] += at_cut[row] * (heights[upper, row] > heights[lower, row])


@finite_kernel
def _through_rules(
    network: Network, n_rules: int, blocks: Floats, block: int, signals: Signals
) -> None:
    """A height is the degree of one link, the strongest rule's weakest, which takes the blame."""
    degrees, strength, heights, blame = (
        signals.degrees,
        signals.strength,
        signals.heights,
        signals.blame,
    )
    for rule in range(n_rules):
        weight, first, stop = network.weights[rule], network.starts[rule], network.starts[rule + 1]
        for row in range(BLOCK):
            strength[row] = weight
        for link in range(first, stop):
            for row in range(BLOCK):
                strength[row] = min(strength[row], degrees[link, row])
        for link in range(first, stop):
            variable, term = network.links[link, 0], network.links[link, 3]
            low, high, rise, fall = sides(network, link)
            below = below_away = above = above_away = ZERO
            for row in range(BLOCK):
                degree, x = degrees[link, row], blocks[block, variable, row]
                decides = (degree == strength[row]) & (degree == heights[term, row]) & (degree > 0)
                share = blame[term, row] if decides else ZERO
                blame[term, row] -= share
                below += share if x < low else ZERO
                above += share if x > high else ZERO
                below_away += share * max(low - x, ZERO)
                above_away += share * max(x - high, ZERO)
            if network.n_terms[variable]:
                for own, corner, total, away, steep in (
                    (network.links[link, 1], LEFT, below, below_away * rise, -weight * rise),
                    (network.links[link, 2], RIGHT, above, above_away * fall, weight * fall),
                ):
                    signals.gradient[variable, own, corner] += steep * away
                    signals.gradient[variable, own, PEAK] += steep * (total - away)


@kernel
def descend(network: Network, gradient: Floats, step: float) -> None:
    """Move against the gradient, so that the corner which matters most moves by `step`."""
    corners, steepest = network.corners, TINY
    for variable in range(len(corners)):
        for term in range(network.n_terms[variable]):
            for corner in range(3):
                steepest = max(steepest, abs(gradient[variable, term, corner]))
    rate = step / steepest
    for variable in range(len(corners)):
        for term in range(network.n_terms[variable]):
            for corner in range(3):
                corners[variable, term, corner] -= rate * gradient[variable, term, corner]
    keep_in_order(network)


@kernel
def keep_in_order(network: Network) -> None:
    """Peaks in order and in range; feet past the neighbour's foot but not past its peak."""
    corners = network.corners
    for v in range(len(corners)):
        n, margin = network.n_terms[v], OUTPUT_MARGIN * (v == len(corners) - 1)
        if n == 0:
            continue
        least = -margin
        for t in range(n):
            corners[v, t, PEAK] = _clip(
                corners[v, t, PEAK], least, 1 + margin - PEAK_GAP * (n - 1 - t)
            )
            least = corners[v, t, PEAK] + PEAK_GAP
        for t in range(n - 1):
            low, high = corners[v, t, PEAK], corners[v, t + 1, PEAK]
            start, end = (
                _clip(corners[v, t + 1, LEFT], low, high),
                _clip(corners[v, t, RIGHT], low, high),
            )
            half = np.float32(OVERLAP / 2) * (high - low)
            if end - start < 2 * half:
                middle = _clip(HALF * (start + end), low + half, high - half)
                start, end = max(middle - half, low), min(middle + half, high)
            corners[v, t + 1, LEFT], corners[v, t, RIGHT] = start, end
        low, high = corners[v, 0, PEAK], corners[v, n - 1, PEAK]
        corners[v, 0, LEFT] = _clip(corners[v, 0, LEFT], low - 1, low - PEAK_GAP)
        corners[v, n - 1, RIGHT] = _clip(corners[v, n - 1, RIGHT], high + PEAK_GAP, high + 1)


@kernel
def _clip(x: Any, low: Any, high: Any) -> np.float32:
    return np.float32(min(max(x, low), high))
