"""The grammar, and the operators that keep to it.

    rule base   = one antecedent for each class, and a chain of peaks for each number input
    antecedent  = condition | antecedent connective antecedent
    connective  = AND | OR
    condition   = input phrase
    phrase      = is term | is at most term | is at least term | is category | is not category

A tree is an array in which the parts of node n are nodes 2n and 2n + 1, and the root is node 1.
A node holds a connective (below EMPTY), nothing (EMPTY), or a condition packed into one number.
"""

from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.search.rng import Stream, randint, uniform

EMPTY, AND, OR = -1, -2, -3
IS, AT_MOST, AT_LEAST, IS_CATEGORY, IS_NOT_CATEGORY = range(5)
ROOT = 1
BRANCHING = 0.4  # the chance that a random antecedent is a join, where there is room for one
QUANTILES = 64
GAP = 1e-5  # between peaks, as a share of the range; blending two chains keeps it


class Grammar(NamedTuple):
    """What random conditions and peaks are drawn from."""

    categories: Ints  # how many each input has; 0 for a number
    quantiles: Floats  # of each input's distinct values, which random peaks follow

    @classmethod
    def of(cls, examples: Examples) -> Self:
        counts = examples.n_categories
        quantiles = np.empty((len(counts), QUANTILES + 1))
        for row, cells in zip(quantiles, examples.scaled, strict=True):
            values = np.unique(np.append(cells, (0, 1)))
            places = np.linspace(0, len(values) - 1, len(row))
            row[:] = np.interp(places, range(len(values)), values)
        return cls(np.array(counts), quantiles)


@kernel
def condition(variable: int, phrase: int, term: int) -> int:
    """A condition as a node: the phrase in 3 bits, the term in 29, and the input above them."""
    return variable << 32 | term << 3 | phrase


@kernel
def parts_of(node: int) -> tuple[int, int, int]:
    """A condition's input, phrase and term."""
    return node >> 32, node & 7, (node & 0xFFFFFFFF) >> 3


@kernel
def randomise(stream: Stream, grammar: Grammar, trees: Ints, chain: Floats) -> None:
    """Make an individual, which is classes x nodes and inputs x peaks, a random one."""
    for tree in trees:
        _random_tree(stream, grammar.categories, chain.shape[1], tree, len(tree))
    for variable in range(len(chain)):
        _random_peaks(stream, grammar.quantiles[variable], chain[variable])


@kernel
def cross(
    stream: Stream, trees: Ints, chain: Floats, other_trees: Ints, other_chain: Floats
) -> None:
    """Turn an individual into one of its two offspring with another."""
    part = randint(stream, len(trees) + 1)
    if part == len(trees):
        variable = _input_in_use(stream, trees)
        _blend(chain[variable], other_chain[variable], uniform(stream))
    else:
        tree, other = trees[part], other_trees[part]
        _swap(stream, tree, _any_node(stream, tree, len(tree)), other)


@kernel
def mutate(
    stream: Stream, grammar: Grammar, trees: Ints, chain: Floats, reach: float, scratch: tuple
) -> None:
    """Cross with a random individual, of which only the part that crossover takes is made.

    As `reach` falls from 1 to 0, blends shrink, and so do the subtrees that are swapped.
    `scratch` is room for one tree and for one input's peaks.
    """
    other, other_peaks = scratch
    part = randint(stream, len(trees) + 1)
    if part == len(trees):
        variable = _input_in_use(stream, trees)
        _random_peaks(stream, grammar.quantiles[variable], other_peaks)
        _blend(chain[variable], other_peaks, reach * uniform(stream))
    else:
        tree = trees[part]
        node = _any_node(stream, tree, len(tree))
        while tree[node] < EMPTY and uniform(stream) > reach:
            node = 2 * node + randint(stream, 2)
        _random_tree(stream, grammar.categories, chain.shape[1], other, _capacity(tree, node))
        _swap(stream, tree, node, other)


@kernel
def _swap(stream: Stream, tree: Ints, node: int, other: Ints) -> None:
    """Put in place of a node one from the other tree that the same production made."""
    source = _any_node(stream, other, _capacity(tree, node))
    if tree[node] < EMPTY and other[source] < EMPTY and randint(stream, 2):
        tree[node] = other[source]  # the connective alone
        return
    width = 1
    while node < len(tree):
        for place in range(width):
            tree[node + place] = other[source + place] if source < len(other) else EMPTY
        node, source, width = 2 * node, 2 * source, 2 * width


@kernel
def _capacity(tree: Ints, node: int) -> int:
    """The length of an array that holds the largest subtree that fits at this node."""
    capacity = len(tree)
    while node > ROOT:
        node, capacity = node >> 1, capacity >> 1
    return capacity


@kernel
def _any_node(stream: Stream, tree: Ints, capacity: int) -> int:
    """A random node whose subtree fits an array of this length."""
    while True:
        node = ROOT + randint(stream, len(tree) - ROOT)
        if tree[node] != EMPTY:
            too_deep = False
            for place in range(node * capacity, min((node + 1) * capacity, len(tree))):
                too_deep |= tree[place] != EMPTY
            if not too_deep:
                return node


@kernel
def _input_in_use(stream: Stream, trees: Ints) -> int:
    rule, node = randint(stream, len(trees)), ROOT
    while trees[rule, node] < EMPTY:
        node = 2 * node + randint(stream, 2)
    return parts_of(trees[rule, node])[0]


@kernel
def _blend(peaks: Floats, others: Floats, share: float) -> None:
    for term in range(len(peaks)):
        peaks[term] += share * (others[term] - peaks[term])


@kernel
def _random_tree(stream: Stream, categories: Ints, labels: int, tree: Ints, capacity: int) -> None:
    for node in range(len(tree)):
        tree[node] = EMPTY
    for node in range(ROOT, capacity):
        if node == ROOT or tree[node >> 1] < EMPTY:
            if 2 * node < capacity and uniform(stream) < BRANCHING:
                tree[node] = OR if randint(stream, 2) else AND
            else:
                tree[node] = _random_condition(stream, categories, labels)


@kernel
def _random_condition(stream: Stream, categories: Ints, labels: int) -> int:
    variable = randint(stream, len(categories))
    count = categories[variable]
    if count:
        phrase = IS_NOT_CATEGORY if randint(stream, 2) else IS_CATEGORY
        return condition(variable, phrase, randint(stream, count))
    # Each of the inner terms has three phrases; for the outer two, those would say nothing new.
    choice = randint(stream, 3 * labels - 4)
    if choice == 0:
        return condition(variable, AT_MOST, 0)
    if choice == 1:
        return condition(variable, AT_LEAST, labels - 1)
    term, phrase = divmod(choice + 1, 3)
    return condition(variable, phrase, term)


@kernel
def _random_peaks(stream: Stream, quantiles: Floats, peaks: Floats) -> None:
    """Draw peaks from the input's distribution, in order and at least `GAP` apart."""
    for count in range(len(peaks)):
        place = uniform(stream) * QUANTILES
        low, high = quantiles[int(place)], quantiles[int(place) + 1]
        peak, term = low + (place - int(place)) * (high - low), count
        while term and peaks[term - 1] > peak:
            peaks[term] = peaks[term - 1]
            term -= 1
        peaks[term] = peak
    for term in range(len(peaks)):
        peaks[term] = peaks[term] * (1 - GAP * (len(peaks) - 1)) + GAP * term
