"""`gp`: a population evolved by tournaments, crossover and mutation."""

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grammar.energy import (
    Scorer,
    copy_individual,
    energy_of,
    error_rate,
    hold,
)
from fuzzyweb.engine.methods.grammar.individuals import batch_size, learned, random_individuals
from fuzzyweb.engine.methods.grammar.settings import CHART_POINTS, PopulationSettings, too_large
from fuzzyweb.engine.methods.grammar.trees import Grammar, cross, mutate
from fuzzyweb.engine.methods.method import Chart, Method, Search, Snapshot
from fuzzyweb.engine.search.rng import Stream, stream_from, uniform
from fuzzyweb.engine.search.selection import tournament


def search(examples: Examples, settings: PopulationSettings, rng: np.random.Generator) -> Search:
    grammar, stream, budget = Grammar.of(examples), stream_from(rng), settings.evaluations
    size, batch = min(settings.population, budget), batch_size(examples, settings)
    trees, chains = random_individuals(stream, grammar, examples, settings, size)
    scorer = Scorer.of(examples, trees[0], chains[0])
    energies, evaluations, reported = np.full(size, np.inf), 0, 0
    spent: list[int] = []
    lines: dict[str, list[float]] = {"Median": [], "Best so far": []}
    while evaluations < budget:
        if evaluations:
            trees, chains, energies = _breed(
                stream, grammar, trees, chains, energies, settings.tournament, settings.crossover
            )
        first = 1 if evaluations else 0  # the elite has its energy already
        end = min(size, first + budget - evaluations)
        for start in range(first, end, batch):
            part = slice(start, min(start + batch, end))
            _score(scorer, trees[part], chains[part], energies[part])
            evaluations += part.stop - start
            if evaluations - reported >= batch or evaluations == budget:
                reported, best = evaluations, error_rate(energies.min(), examples.n_rows)
                yield Snapshot(evaluations / budget, evaluations, best)
        if len(spent) < CHART_POINTS * evaluations / budget:
            spent.append(evaluations)
            lines["Median"].append(error_rate(np.sort(energies[:end])[end // 2], examples.n_rows))
            lines["Best so far"].append(error_rate(energies.min(), examples.n_rows))
    chart = Chart("The population's errors", "Evaluations", "Training error rate", spent, lines)
    return learned(examples, trees[energies.argmin()], chains[energies.argmin()], chart)


@kernel
def _score(scorer: Scorer, trees: Ints, chains: Floats, energies: Floats) -> None:
    for individual in range(len(trees)):
        energies[individual] = energy_of(scorer, trees[individual], chains[individual])
        hold(scorer, trees[individual], chains[individual])


@kernel
def _breed(
    stream: Stream,
    grammar: Grammar,
    trees: Ints,
    chains: Floats,
    energies: Floats,
    rivals: int,
    crossover: float,
) -> tuple[Ints, Floats, Floats]:
    """The best individual, and then offspring. Siblings stay together, to share their scoring."""
    size, elite, child = len(trees), 0, 1
    new_trees, new_chains = np.empty_like(trees), np.empty_like(chains)
    scratch = np.empty(trees.shape[2], np.int64), np.empty(chains.shape[2])
    children = np.zeros(size, np.int64)
    for _ in range(size - 1):
        children[tournament(stream, energies, rivals)] += 1
    for parent in range(size):
        elite = parent if energies[parent] <= energies[elite] else elite
        for _ in range(children[parent]):
            own, chain = new_trees[child], new_chains[child]
            copy_individual(trees[parent], chains[parent], own, chain)
            if uniform(stream) < crossover:
                mate = tournament(stream, energies, rivals)
                cross(stream, own, chain, trees[mate], chains[mate])
            else:
                mutate(stream, grammar, own, chain, 1.0, scratch)
            child += 1
    copy_individual(trees[elite], chains[elite], new_trees[0], new_chains[0])
    new_energies = np.full(size, np.inf)
    new_energies[0] = energies[elite]
    return new_trees, new_chains, new_energies


GP = Method(
    name="gp",
    title="Grammar rules by evolution",
    advice="For the same nested rules as gp-sa, found by a population, to compare the searches.",
    tasks=("classification",),
    settings=PopulationSettings,
    search=search,
    objective=lambda task, settings: "Training error rate",
    too_large=too_large,
    presets={"quick": {"evaluations": 3000, "population": 50}},
    version=2,
)
