"""An individual's share of errors, recomputing only the rules in which it differs from the last.

Each rule's degree on each row is kept as a bid, a whole number that is higher for the higher
degree and then for the earlier class, so that the winner of a row is a maximum.
"""

from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel, inline
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grammar.trees import (
    AND,
    AT_LEAST,
    AT_MOST,
    EMPTY,
    IS_CATEGORY,
    IS_NOT_CATEGORY,
    ROOT,
    parts_of,
)
from fuzzyweb.engine.model.membership import HALF, ONE, ZERO, distance

BLOCK = 1024
LEVELS = np.float32(2**20)  # of a degree; rounding to them absorbs single precision's errors


class Scorer(NamedTuple):
    cells: Floats  # inputs x rows
    truths: Ints  # each row's class, as it stands in the low byte of a bid
    otherwise: int  # the bid that wins where no rule fires
    trees: Ints  # the individual that is held
    chain: Floats
    bids: Ints  # for each class, two rows: the held individual's, and the candidate's
    held: Ints  # which row of `bids` is the held one, for each class
    changed: Bools  # the classes whose rules differ in the candidate
    stack: Floats
    highest: Ints

    @classmethod
    def of(cls, examples: Examples, trees: Ints, chain: Floats) -> Self:
        """For individuals shaped like this one."""
        classes = len(trees)
        return cls(
            examples.scaled,
            (255 - examples.y).astype(np.int32),
            255 - int(examples.otherwise),
            np.full_like(trees, EMPTY),
            np.zeros_like(chain),
            np.zeros((2 * classes, examples.n_rows), np.int32),
            2 * np.arange(classes),
            np.zeros(classes, np.bool_),
            np.zeros((trees.shape[1].bit_length(), BLOCK), np.float32),
            np.zeros(BLOCK, np.int32),
        )


def error_rate(energy: float, n_rows: int) -> float:
    return int(energy * n_rows) / n_rows


@finite_kernel
def energy_of(scorer: Scorer, trees: Ints, chain: Floats) -> float:
    """The share of errors, plus a term for length that is worth less than one row."""
    cells, truths, otherwise, held_trees, held_chain, bids, held, changed, stack, highest = scorer
    length = errors = 0
    for rule in range(len(trees)):
        differs = False
        for node in range(ROOT, trees.shape[1]):
            code = trees[rule, node]
            differs |= code != held_trees[rule, node]
            if code > EMPTY:
                variable, length = parts_of(code)[0], length + 1
                for term in range(chain.shape[1]):
                    differs |= chain[variable, term] != held_chain[variable, term]
        changed[rule] = differs
    for start in range(0, len(truths), BLOCK):
        size, first = min(BLOCK, len(truths) - start), np.uint64(start)
        for row in range(size):
            highest[row] = otherwise
        for rule in range(len(trees)):
            own = held[rule] ^ changed[rule]
            if changed[rule]:
                _distances(trees, rule, chain, cells, first, size, stack)
                for row in range(size):
                    level = np.int32(max(ONE - stack[0, row], ZERO) * LEVELS + HALF)
                    bid = np.int32(level << 8 | 255 - rule if level else 0)
                    bids[own, first + np.uint64(row)] = bid
            for row in range(size):
                highest[row] = max(highest[row], bids[own, first + np.uint64(row)])
        wrong = np.int32(0)
        for row in range(size):
            miss = np.int32(highest[row] & 255) != truths[first + np.uint64(row)]
            wrong = np.int32(wrong + miss)
        errors += wrong
    return (errors + length / trees.size) / len(truths)


@inline
def hold(scorer: Scorer, trees: Ints, chain: Floats) -> None:
    """Keep the individual that was last scored, to compare the next ones with."""
    for rule in range(len(trees)):
        scorer.held[rule] ^= scorer.changed[rule]
    copy(trees, chain, scorer.trees, scorer.chain)


@inline
def copy(trees: Ints, chain: Floats, to_trees: Ints, to_chain: Floats) -> None:
    nodes, to_nodes, peaks, to_peaks = trees.flat, to_trees.flat, chain.flat, to_chain.flat
    for node in range(trees.size):
        to_nodes[np.uint64(node)] = nodes[np.uint64(node)]
    for peak in range(chain.size):
        to_peaks[np.uint64(peak)] = peaks[np.uint64(peak)]


@finite_kernel
def _distances(
    trees: Ints, rule: int, chain: Floats, cells: Floats, first: np.uint64, size: int, stack: Floats
) -> None:
    """Leave in the stack's first row how far each row is from the antecedent: 1 - its degree.

    So AND, the lowest degree, is the highest distance.
    """
    node, top = ROOT, 0
    while True:
        while trees[rule, node] < EMPTY:
            node *= 2
        variable, phrase, term = parts_of(trees[rule, node])
        peak, rise, fall = np.float32(term), ONE, ONE
        if phrase < IS_CATEGORY:
            middle = chain[variable, term]
            peak = np.float32(middle)
            rise = (
                ZERO if phrase == AT_MOST else np.float32(1 / (middle - chain[variable, term - 1]))
            )
            fall = (
                ZERO if phrase == AT_LEAST else np.float32(1 / (chain[variable, term + 1] - middle))
            )
        if phrase == IS_NOT_CATEGORY:
            for row in range(size):
                stack[top, row] = ONE if cells[variable, first + np.uint64(row)] == peak else ZERO
        elif node == ROOT or not node & 1:
            for row in range(size):
                x = cells[variable, first + np.uint64(row)]
                stack[top, row] = distance(x, peak, peak, rise, fall)
        else:  # the second part of a join goes straight into the first
            node, top = node >> 1, top - 1
            is_and = trees[rule, node] == AND
            for row in range(size):
                x = cells[variable, first + np.uint64(row)]
                a, b = stack[top, row], distance(x, peak, peak, rise, fall)
                stack[top, row] = max(a, b) if is_and else min(a, b)
        while node != ROOT and node & 1:
            node, top = node >> 1, top - 1
            is_and = trees[rule, node] == AND
            for row in range(size):
                a, b = stack[top, row], stack[top + 1, row]
                stack[top, row] = max(a, b) if is_and else min(a, b)
        if node == ROOT:
            return
        node, top = node + 1, top + 1
