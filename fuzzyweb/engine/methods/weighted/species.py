"""One generation of rule selections and one of rule weights (the paper's 4.2.2 and 4.2.3)."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.weighted.fitness import Judge, fitness
from fuzzyweb.engine.search.chance import Stream, uniform
from fuzzyweb.engine.search.crossover import max_min_arithmetical, point_crossover
from fuzzyweb.engine.search.mutation import flip_one, redraw_one
from fuzzyweb.engine.search.selection import best_first, linear_ranks, universal_sample


class Rates(NamedTuple):
    crossover: float
    mutation: float
    pressure: float
    blend: float  # in single precision, as the genes are


class Species(NamedTuple):
    genes: Floats  # individuals x rules
    order: Ints  # the individuals, fittest first


@kernel
def ranked(judge: Judge, genes: Floats, cooperators: Floats) -> Species:
    return Species(genes, best_first(fitness(judge, genes, cooperators)))


@kernel
def next_selections(stream: Stream, rates: Rates, species: Species) -> Floats:
    offspring = rows_of(species.genes, choose_parents(stream, rates, species.order))
    for first in choose_pairs(stream, rates, len(offspring)):
        point_crossover(stream, offspring[first], offspring[first + 1], 2)
    for child in range(len(offspring)):
        if uniform(stream) < rates.mutation:
            flip_one(stream, offspring[child])
    keep_elite(species, offspring)
    return offspring


@kernel
def next_weights(
    judge: Judge, stream: Stream, rates: Rates, species: Species, cooperators: Floats
) -> Floats:
    offspring = rows_of(species.genes, choose_parents(stream, rates, species.order))
    pairs = choose_pairs(stream, rates, len(offspring))
    brood = np.empty((4 * len(pairs), offspring.shape[1]), np.float32)
    for pair, first in enumerate(pairs):
        max_min_arithmetical(offspring[first], offspring[first + 1], rates.blend, brood[4 * pair :])
    replace_parents(offspring, pairs, brood, fitness(judge, brood, cooperators))
    for child in range(len(offspring)):
        if uniform(stream) < rates.mutation:
            redraw_one(stream, offspring[child])
    keep_elite(species, offspring)
    return offspring


@kernel
def choose_parents(stream: Stream, rates: Rates, order: Ints) -> Ints:
    return universal_sample(stream, linear_ranks(order, rates.pressure), len(order))


@kernel
def choose_pairs(stream: Stream, rates: Rates, size: int) -> Ints:
    """The first of each two neighbouring parents that are to be crossed."""
    firsts, count = np.empty(size // 2, np.int64), 0
    for first in range(0, size - 1, 2):
        firsts[count] = first
        count += uniform(stream) < rates.crossover
    return firsts[:count]


@kernel
def replace_parents(parents: Floats, pairs: Ints, brood: Floats, costs: Floats) -> None:
    """Each pair gives way to the best two of its share of the brood."""
    for pair, first in enumerate(pairs):
        size = len(brood) // len(pairs)
        order = best_first(costs[size * pair : size * (pair + 1)])
        copy_genes(brood[size * pair + order[0]], parents[first])
        copy_genes(brood[size * pair + order[1]], parents[first + 1])


@kernel
def keep_elite(species: Species, offspring: Floats) -> None:
    """The fittest takes the last place, which has no mate in a population of odd size."""
    copy_genes(species.genes[species.order[0]], offspring[-1])


@kernel
def rows_of(genes: Floats, chosen: Ints) -> Floats:
    copies = np.empty((len(chosen), genes.shape[1]), np.float32)
    for place, individual in enumerate(chosen):
        copy_genes(genes[individual], copies[place])
    return copies


@kernel
def copy_genes(source: Floats, target: Floats) -> None:
    for gene in range(len(source)):
        target[gene] = source[gene]
