"""The CHC genetic algorithm (Eshelman, 1991), on a selection of rules and a shift for each term.

It has no mutation. Parents mate only if they differ enough, the best of parents and offspring
survive, and the population starts again from its best member once it has converged.

New individuals come in families: each of a family's selections with each of its shifts.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.search.bits import popcount
from fuzzyweb.engine.search.rng import Stream, randint, stream_from, uniform

LARGEST_SHIFT = 0.4999  # of the distance between peaks, so that two peaks never meet
BITS_PER_GENE = 30  # to which a shift is coded, to count how far two individuals differ
STALLS = 10  # generations with no new survivor, over which the threshold for mating falls to 0


class Population(NamedTuple):
    selections: Bools  # individuals x rules
    shifts: Floats  # individuals x terms
    costs: Floats

    @property
    def best(self) -> tuple[Bools, Floats]:
        at = self.costs.argmin()
        return self.selections[at], self.shifts[at]


# From families x n x rules and families x n x terms, to costs as families x shifts x selections.
Evaluate = Callable[[Bools, Floats], Floats]


def generations(
    evaluate: Evaluate, n_rules: int, n_terms: int, size: int, rng: np.random.Generator
) -> Iterator[Population]:
    """Yield the one population, which changes in place, after each generation and without end.

    The first individual has every rule, on terms that are not shifted.
    """
    stream = stream_from(rng)
    population = Population(
        np.zeros((size, n_rules), bool),
        np.zeros((size, n_terms), np.float32),
        np.full(size, np.inf),
    )

    def offer(selections: Bools, shifts: Floats) -> bool:
        return admit(population, selections, shifts, evaluate(selections, shifts))

    offer(np.ones((1, 1, n_rules), bool), np.zeros((1, 1, n_terms), np.float32))
    while True:
        yield population
        population.costs[np.arange(size) != population.costs.argmin()] = np.inf
        shifts = rng.uniform(-LARGEST_SHIFT, LARGEST_SHIFT, (size - 1, 1, n_terms))
        offer(rng.random((size - 1, 1, n_rules)) < 0.5, shifts.astype(np.float32))
        stalls = 0
        while stalls <= STALLS:
            yield population
            threshold = (n_rules + BITS_PER_GENE * n_terms) / 4 * (1 - stalls / STALLS)
            if not offer(*breed(stream, population, threshold)):
                stalls += 1


@kernel
def breed(stream: Stream, population: Population, threshold: float) -> tuple[Bools, Floats]:
    """Two crossed selections and two crossed shifts for each random pair that differs enough."""
    size, n_rules = population.selections.shape
    selections = np.empty((size // 2, 2, n_rules), np.bool_)
    shifts = np.empty((size // 2, 2, population.shifts.shape[1]), np.float32)
    order = np.arange(size)
    _choose(stream, order, size)
    differing = np.empty(n_rules, np.int64)
    family = 0
    for pair in range(size // 2):
        mother = order[2 * pair]
        father = order[2 * pair + 1]
        if distance(population, mother, father) / 2 > threshold:
            rules, terms = population.selections, population.shifts
            half_uniform(stream, rules[mother], rules[father], selections[family], differing)
            parent_centric(stream, terms[mother], terms[father], shifts[family])
            family += 1
    return selections[:family], shifts[:family]


@kernel
def distance(population: Population, mother: int, father: int) -> int:
    """The Hamming distance of two individuals, with the shifts in Gray code."""
    selections, shifts, _ = population
    total = 0
    for rule in range(selections.shape[1]):
        total += selections[mother, rule] != selections[father, rule]
    for term in range(shifts.shape[1]):
        difference = _code(shifts[mother, term]) ^ _code(shifts[father, term])
        total += popcount(np.uint64(difference ^ difference >> 1))
    return total


@kernel
def _code(shift: float) -> int:
    return int((np.float64(shift) + 0.5) * (1 << BITS_PER_GENE))


@kernel
def half_uniform(
    stream: Stream, mother: Bools, father: Bools, children: Bools, scratch: Ints
) -> None:
    """HUX: the two children swap a random half of the genes in which the parents differ."""
    count = 0
    for gene in range(len(mother)):
        children[0, gene] = mother[gene]
        children[1, gene] = father[gene]
        scratch[count] = gene
        count += mother[gene] != father[gene]
    _choose(stream, scratch[:count], count // 2)
    for gene in scratch[: count // 2]:
        children[0, gene] = father[gene]
        children[1, gene] = mother[gene]


@kernel
def parent_centric(stream: Stream, mother: Floats, father: Floats, children: Floats) -> None:
    """PCBLX: a child's gene lies anywhere as near to one parent's as the other parent's does."""
    for gene in range(len(mother)):
        reach = abs(mother[gene] - father[gene])
        for child, centre in enumerate((mother[gene], father[gene])):
            low = max(centre - reach, -LARGEST_SHIFT)
            high = min(centre + reach, LARGEST_SHIFT)
            children[child, gene] = low + (high - low) * uniform(stream)


@kernel
def _choose(stream: Stream, values: Ints, count: int) -> None:
    """Move `count` random values to the front, in random order."""
    for place in range(count):
        other = place + randint(stream, len(values) - place)
        values[place], values[other] = values[other], values[place]


@kernel
def admit(population: Population, selections: Bools, shifts: Floats, costs: Floats) -> bool:
    """Let each family's best two replace the worst individuals, if better. Says whether any did."""
    n_families, n_shifts, n_selections = costs.shape
    left = costs.copy().reshape(n_families, n_shifts * n_selections)
    worst = population.costs.argmax()
    has_changed = False
    for family in range(n_families):
        for _ in range(2):
            member = left[family].argmin()
            if left[family, member] < population.costs[worst]:
                _copy(selections[family, member % n_selections], population.selections[worst])
                _copy(shifts[family, member // n_selections], population.shifts[worst])
                population.costs[worst] = left[family, member]
                left[family, member] = np.inf
                worst = population.costs.argmax()
                has_changed = True
    return has_changed


@kernel
def _copy(source: np.ndarray, destination: np.ndarray) -> None:
    """numba's own assignment to a slice is slow to compile and to run."""
    for place in range(len(source)):
        destination[place] = source[place]
