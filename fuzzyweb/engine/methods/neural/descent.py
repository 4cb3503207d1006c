"""Backpropagation of the squared error to the triangles' corners, which stay in order."""

from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import inplace_kernel
from fuzzyweb.engine.methods.neural.network import (
    BLOCK,
    LEFT,
    OUTPUT,
    PEAK,
    PRESENT,
    RIGHT,
    TARGET,
    TINY,
    WIDTH,
    Layers,
    Network,
    defuzzify,
    fire_rules,
    half_of,
    piece_corners,
    prepare,
    side_degrees,
)
from fuzzyweb.engine.model.terms.membership import HALF, ONE, ZERO
from fuzzyweb.engine.simd import broadcast, load, maximum, minimum, store, total, where

PEAK_GAP = np.float32(0.005)  # the least distance between two peaks
# The least overlap of two neighbours, as a share of the distance between their peaks.
OVERLAP = np.float32(0.2)
# A centroid lies inside the outer terms, so they need room beyond the target's range.
OUTPUT_MARGIN = np.float32(0.25)
THIRD = np.float32(1 / 3)


@inplace_kernel
def find_gradient(network: Network, n_rules: int, blocks: Floats, layers: Layers) -> float:
    """Half the sum of squared errors in these blocks. Its gradient is left in `layers`.

    Area added at x moves the centroid y by (x - y) / area. Each derivative sums that, times the
    error, along an edge that moves.
    """
    gradient = layers.gradient.flat
    for corner in range(np.uint32(layers.gradient.size)):
        gradient[corner] = ZERO
    squares, n_pieces = 0.0, prepare(network, n_rules, layers)
    inputs_are_trained = trains_inputs(network)
    for index in range(len(blocks)):
        block = blocks[index]
        fire_rules(n_rules, block, layers)
        for half in range(2):
            answers, area = defuzzify(network, n_pieces, layers, half)
            errors = (answers - half_of(block, TARGET, half)) * half_of(block, PRESENT, half)
            squares += total(errors * errors)
            error_per_area = where(area > TINY, errors / area, 0)
            if network.is_trained[OUTPUT]:
                _by_output_corners(network, n_pieces, answers, error_per_area, layers, half)
            if inputs_are_trained:
                _by_heights(network, n_pieces, answers, error_per_area, layers, half)
        if inputs_are_trained:
            _by_input_corners(n_rules, block, layers)
    return squares / 2


@inplace_kernel
def trains_inputs(network: Network) -> bool:
    found = False
    for variable in range(len(network.is_trained) - 1):
        found |= network.is_trained[variable]
    return found


@inplace_kernel
def _by_output_corners(
    network: Network, n_pieces: int, y: Any, error_per_area: Any, layers: Layers, half: int
) -> None:
    """Add the derivatives by the output's corners, which move the pieces' slanting sides.

    At level t, a side moves by t with its peak and by 1 - t with its foot. Integrating that from 0
    to the height h takes the sums of the error times h, h²/2, h³/3, y h and y h²/2.
    """
    heights, gradient = layers.heights, layers.gradient
    for index in range(np.uint32(n_pieces)):
        own = layers.pieces[index]
        upper, lower = own["upper"], own["lower"]
        h = minimum(half_of(heights, upper, half), half_of(heights, lower, half))
        h = minimum(h, own["top"])
        eh = error_per_area * h * (ONE if upper == lower else -ONE)
        ehh = eh * h
        h1, h2, h3 = total(eh), total(ehh) * HALF, total(ehh * h) * THIRD
        y1, y2 = total(eh * y), total(ehh * y) * HALF
        left, first_peak, last_peak, right = piece_corners(network.corners, upper, lower)
        rise, fall = first_peak - left, right - last_peak
        by_peak = left * h2 + rise * h3 - y2
        gradient[OUTPUT, upper, PEAK] -= by_peak
        gradient[OUTPUT, upper, LEFT] -= left * h1 + rise * h2 - y1 - by_peak
        by_peak = right * h2 - fall * h3 - y2
        gradient[OUTPUT, lower, PEAK] += by_peak
        gradient[OUTPUT, lower, RIGHT] += right * h1 - fall * h2 - y1 - by_peak


@inplace_kernel
def _by_heights(
    network: Network, n_pieces: int, y: Any, error_per_area: Any, layers: Layers, half: int
) -> None:
    """Set the deltas. A piece's top edge moves with the lower of its two terms' heights."""
    heights, deltas = layers.heights, layers.deltas
    for term in range(network.n_terms[OUTPUT]):
        store(deltas, 2 * term + half, broadcast(ZERO, WIDTH))
    for index in range(np.uint32(n_pieces)):
        own = layers.pieces[index]
        upper, lower = own["upper"], own["lower"]
        upper_height, lower_height = half_of(heights, upper, half), half_of(heights, lower, half)
        h = minimum(minimum(upper_height, lower_height), own["top"])
        left, first_peak, last_peak, right = piece_corners(network.corners, upper, lower)
        start, end = left + h * (first_peak - left), right - h * (right - last_peak)
        sign = ONE if upper == lower else -ONE
        delta = error_per_area * sign * (end - start) * ((start + end) * HALF - y)
        to_lower = where(upper_height > lower_height, delta, 0)
        store(deltas, 2 * lower + half, half_of(deltas, lower, half) + to_lower)
        store(deltas, 2 * upper + half, half_of(deltas, upper, half) + (delta - to_lower))


@inplace_kernel
def _by_input_corners(n_rules: int, block: Floats, layers: Layers) -> None:
    """Add the derivatives by the corners of the inputs that are trained.

    A height above 0 is the degree of one side, the strongest rule's lowest, which gets its delta.
    """
    heights, deltas, gradient = layers.heights, layers.deltas, layers.gradient
    first_side = np.uint32(0)
    for index in range(np.uint32(n_rules)):
        rule = layers.rules[index]
        consequent = rule["consequent"]
        for place in range(first_side, rule["end"]):
            side = layers.sides[place]
            if not side["is_trained"]:
                continue
            degrees, unclaimed = side_degrees(side, block), load(deltas, consequent, BLOCK)
            decides = degrees == maximum(load(heights, consequent, BLOCK), TINY)
            claimed = where(decides, unclaimed, 0)
            store(deltas, consequent, unclaimed - claimed)  # two rules may share this side
            by_peak = total(claimed * degrees) / rule["weight"]
            by_foot = total(claimed) - by_peak
            gradient[side["input"], side["term"], PEAK] -= side["slope"] * by_peak
            gradient[side["input"], side["term"], side["foot"]] -= side["slope"] * by_foot
        first_side = rule["end"]


@inplace_kernel
def descend(network: Network, gradient: Floats, step: float) -> None:
    """Move against the gradient, so that the corner which matters most moves by `step`."""
    corners, steepest = network.corners, TINY
    for variable in range(len(corners)):
        if network.is_trained[variable]:
            for term in range(network.n_terms[variable]):
                for corner in range(3):
                    steepest = maximum(abs(gradient[variable, term, corner]), steepest)
    rate = np.float32(step) / steepest
    for variable in range(len(corners)):
        if network.is_trained[variable]:
            for term in range(network.n_terms[variable]):
                for corner in range(3):
                    corners[variable, term, corner] -= rate * gradient[variable, term, corner]
            order_terms(network, variable)


@inplace_kernel
def order_terms(network: Network, variable: int) -> None:
    """Put peaks in order and in range, and feet past the neighbour's foot but not past its peak."""
    corners, count = network.corners, network.n_terms[variable]
    if count == 0:
        return
    v, margin = np.uint32(variable), OUTPUT_MARGIN if variable == len(corners) - 1 else ZERO
    highest = ONE + margin - PEAK_GAP * np.float32(count - 1)
    low = corners[v, 0, PEAK] = _clip(corners[v, 0, PEAK], -margin, highest)
    corners[v, 0, LEFT] = _clip(corners[v, 0, LEFT], low - ONE, low - PEAK_GAP)
    for term in range(np.uint32(1), np.uint32(count)):
        before = term - np.uint32(1)
        highest = ONE + margin - PEAK_GAP * np.float32(count - 1 - term)
        high = corners[v, term, PEAK] = _clip(corners[v, term, PEAK], low + PEAK_GAP, highest)
        # The overlap runs from this term's left foot to the right foot of the one before.
        start = _clip(corners[v, term, LEFT], low, high)
        end = _clip(corners[v, before, RIGHT], low, high)
        half = HALF * OVERLAP * (high - low)
        middle = _clip(HALF * (start + end), low + half, high - half)
        corners[v, term, LEFT] = maximum(minimum(start, middle - half), low)
        corners[v, before, RIGHT] = minimum(maximum(end, middle + half), high)
        low = high
    last = np.uint32(count - 1)
    corners[v, last, RIGHT] = _clip(corners[v, last, RIGHT], low + PEAK_GAP, low + ONE)


@inplace_kernel
def _clip(x: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(x, low), high)
