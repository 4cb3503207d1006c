"""`gp-sa`: one individual, mutated again and again under the Metropolis rule."""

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
from fuzzyweb.engine.methods.grammar.settings import CHART_POINTS, AnnealingSettings, too_large
from fuzzyweb.engine.methods.grammar.trees import Grammar, mutate
from fuzzyweb.engine.methods.method import Chart, Method, Search, Snapshot
from fuzzyweb.engine.search.annealing import geometric, metropolis
from fuzzyweb.engine.search.rng import Stream, stream_from

CANDIDATE, BEST = range(2)  # the two individuals
CURRENT, LOWEST = range(2)  # the two energies
LAST_REACH = 0.2  # the size of the last mutations, as a share of the first ones'


def search(examples: Examples, settings: AnnealingSettings, rng: np.random.Generator) -> Search:
    grammar, stream, budget = Grammar.of(examples), stream_from(rng), settings.evaluations
    trees, chains = random_individuals(stream, grammar, examples, settings, 2)
    scorer = Scorer.of(examples, trees[CANDIDATE], chains[CANDIDATE])
    hot = settings.temperature or examples.guessing_error / 2
    cold = min(settings.final_temperature or 0.1 / examples.n_rows, hot)
    energies = np.full(2, np.inf)  # CURRENT and LOWEST
    spent: list[int] = []
    lines: dict[str, list[float]] = {"Current": [], "Best so far": []}
    batch = batch_size(examples, settings)
    for start in range(0, budget, batch):
        stop = min(start + batch, budget)
        _anneal(
            stream, grammar, scorer, trees, chains, energies, (start, stop, budget), (hot, cold)
        )
        current, best = (error_rate(energy, examples.n_rows) for energy in energies)
        yield Snapshot(stop / budget, stop, best)
        if len(spent) < CHART_POINTS * stop / budget:
            spent.append(stop)
            lines["Current"].append(current)
            lines["Best so far"].append(best)
    chart = Chart("The search as it cools", "Evaluations", "Training error rate", spent, lines)
    return learned(examples, trees[BEST], chains[BEST], chart)


@kernel
def _anneal(
    stream: Stream,
    grammar: Grammar,
    scorer: Scorer,
    trees: Ints,
    chains: Floats,
    energies: Floats,
    steps: tuple[int, int, int],
    temperatures: tuple[float, float],
) -> None:
    """Take the steps from `start` to `stop` of the whole budget. The scorer holds the current
    individual, to which a candidate that is refused goes back."""
    (start, stop, budget), (hot, cold) = steps, temperatures
    candidate, chain = trees[CANDIDATE], chains[CANDIDATE]
    scratch = np.empty(trees.shape[2], np.int64), np.empty(chains.shape[2])
    temperature, cooling = geometric(hot, cold, start, budget)
    reach, shrinking = geometric(1.0, LAST_REACH, start, budget)
    for _ in range(start, stop):
        temperature, reach = temperature * cooling, reach * shrinking
        mutate(stream, grammar, candidate, chain, reach, scratch)
        energy = energy_of(scorer, candidate, chain)
        if metropolis(stream, energy - energies[CURRENT], temperature):
            hold(scorer, candidate, chain)
            energies[CURRENT] = energy
            if energy < energies[LOWEST]:
                copy_individual(candidate, chain, trees[BEST], chains[BEST])
                energies[LOWEST] = energy
        else:
            copy_individual(scorer.trees, scorer.chain, candidate, chain)


GP_SA = Method(
    name="gp-sa",
    title="Grammar rules by annealing",
    advice="For one nested rule for each class, which leaves out the inputs it can do without.",
    tasks=("classification",),
    settings=AnnealingSettings,
    search=search,
    objective=lambda task, settings: "Training error rate",
    too_large=too_large,
    presets={"quick": {"evaluations": 3000}},
    version=2,
)
