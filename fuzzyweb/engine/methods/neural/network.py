"""A Mamdani system as a five-layer network: inputs, terms, rules, output terms and the centroid.

Everything is in single precision and in shares of each variable's range, a block of rows at a time.
Only neighbouring output terms overlap, so the centroid's area is that of the clipped terms less
that of the clipped overlaps. Each of those pieces is a triangle, with a closed form.
"""

from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel, kernel
from fuzzyweb.engine.model.centroid import piece
from fuzzyweb.engine.model.membership import ONE, ZERO, distance, slope, triangular

BLOCK = 128
LEFT, PEAK, RIGHT = range(3)
OUTPUT = -1  # the last variable
TARGET, PRESENT = -2, -1  # the last two lines of a block
TINY = np.float32(1e-30)


class Network(NamedTuple):
    corners: Floats  # variables x terms x 3
    n_terms: Ints  # for each variable; 0 for an input of categories
    # For each condition: its input, first and last term (or category), and rule's output term.
    links: Ints
    starts: Ints  # where each rule's links start, and where the last one's end
    weights: Floats
    otherwise: np.float32


class Signals(NamedTuple):
    """What the layers hold for one block of rows."""

    degrees: Floats  # links x rows, times the rule's weight
    strength: Floats  # of one rule at a time
    heights: Floats  # output terms x rows
    area: Floats
    answers: Floats
    blame: Floats  # output terms x rows: the error's derivative by the height
    gradient: Floats  # as the corners


def empty_network(n_inputs: int, terms: int, rules: int, links: int, otherwise: float) -> Network:
    return Network(
        np.zeros((n_inputs + 1, terms, 3), np.float32),
        np.zeros(n_inputs + 1, np.int64),
        np.zeros((links, 4), np.int64),
        np.zeros(rules + 1, np.int64),
        np.ones(rules, np.float32),
        np.float32(otherwise),
    )


def signals_for(network: Network) -> Signals:
    by_term = (network.corners.shape[1], BLOCK)
    shapes = (
        (len(network.links), BLOCK),
        BLOCK,
        by_term,
        BLOCK,
        BLOCK,
        by_term,
        network.corners.shape,
    )
    return Signals(*(np.zeros(shape, np.float32) for shape in shapes))


def blocks_of(inputs: Floats, target: Floats) -> Floats:
    """Blocks x (inputs, target, 1 where there is a row) x rows, all about equally full."""
    n_blocks, rows = -(-len(target) // BLOCK), np.arange(len(target))
    blocks = np.zeros((n_blocks, len(inputs) + 2, BLOCK), np.float32)
    for line, cells in enumerate((*inputs, target, 1)):
        blocks[rows % n_blocks, line, rows // n_blocks] = cells
    return blocks


@kernel
def sides(network: Network, link: int) -> tuple[Any, Any, Any, Any]:
    """The arguments of `distance` for a link. A category is a triangle around its position."""
    corners, links = network.corners, network.links
    variable, first, last = links[link, 0], links[link, 1], links[link, 2]
    if network.n_terms[variable] == 0:
        return np.float32(first), np.float32(last), ONE + ONE, ONE + ONE
    low, high = corners[variable, first, PEAK], corners[variable, last, PEAK]
    rise = slope(low - corners[variable, first, LEFT]) if first > 0 else ZERO
    is_last = last == network.n_terms[variable] - 1
    return low, high, rise, ZERO if is_last else slope(corners[variable, last, RIGHT] - high)


@kernel
def piece_corners(corners: Floats, upper: int, lower: int) -> tuple[Any, Any, Any, Any]:
    """The left side of one output term, and the right side of the same or the previous one."""
    left, right = corners[OUTPUT, upper, LEFT], corners[OUTPUT, lower, RIGHT]
    return left, corners[OUTPUT, upper, PEAK], corners[OUTPUT, lower, PEAK], right


@finite_kernel
def forward(network: Network, n_rules: int, blocks: Floats, block: int, signals: Signals) -> None:
    degrees, strength, heights = signals.degrees, signals.strength, signals.heights
    area, answers, n_terms = signals.area, signals.answers, network.n_terms[OUTPUT]
    for term in range(n_terms):
        for row in range(BLOCK):
            heights[term, row] = ZERO
    for rule in range(n_rules):
        weight, term = network.weights[rule], network.links[network.starts[rule], 3]
        for row in range(BLOCK):
            strength[row] = weight
        for link in range(network.starts[rule], network.starts[rule + 1]):
            variable = network.links[link, 0]
            low, high, rise, fall = sides(network, link)
            for row in range(BLOCK):
                away = distance(blocks[block, variable, row], low, high, rise, fall)
                degrees[link, row] = degree = weight * triangular(away)
                strength[row] = min(strength[row], degree)
        for row in range(BLOCK):
            heights[term, row] = max(heights[term, row], strength[row])
    for row in range(BLOCK):
        area[row] = answers[row] = ZERO
    for index in range(2 * n_terms - 1):
        upper, lower = (index + 1) // 2, index // 2
        top, a1, a2, m1, m2, m3 = piece(*piece_corners(network.corners, upper, lower))
        sign = ONE if upper == lower else -ONE
        for row in range(BLOCK):
            h = min(heights[upper, row], heights[lower, row], top)
            area[row] += sign * h * (a1 - h * a2)
            answers[row] += sign * h * (m1 - h * (m2 - h * m3))
    otherwise = network.otherwise
    for row in range(BLOCK):
        centroid = answers[row] / max(area[row], TINY)
        answers[row] = centroid if area[row] > TINY else otherwise
