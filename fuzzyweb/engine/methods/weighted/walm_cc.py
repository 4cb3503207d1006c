"""Selection and weights as two cooperating species (the paper's 4.2)."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grid import Grid, GridMethod, too_sparse
from fuzzyweb.engine.methods.method import Search
from fuzzyweb.engine.methods.weighted.candidates import wang_mendel
from fuzzyweb.engine.methods.weighted.evolution import Evolution
from fuzzyweb.engine.methods.weighted.fitness import Judge
from fuzzyweb.engine.methods.weighted.settings import PRESETS, CoevolutionSettings, objective
from fuzzyweb.engine.methods.weighted.species import (
    Rates,
    Species,
    next_selections,
    next_weights,
    ranked,
    rows_of,
)
from fuzzyweb.engine.search.chance import Stream, below


class Team(NamedTuple):
    selections: Species
    weights: Species
    fittest: int  # how many cooperators of each kind a species sends
    drawn: int


def search(examples: Examples, settings: CoevolutionSettings, rng: np.random.Generator) -> Search:
    candidates = wang_mendel(Grid(examples, settings.labels), consequents=2)
    evolution = yield from Evolution.prepare(candidates, settings, rng)
    selections, weights = evolution.first_selections(), evolution.first_weights()
    # Nothing is ranked yet, so the first cooperators are the all-ones individual and random ones.
    fittest, drawn = settings.fittest_cooperators, settings.random_cooperators
    team = Team(
        ranked(evolution.judge, selections, weights[: fittest + drawn]),
        ranked(evolution.judge, weights, selections[: fittest + drawn]),
        fittest,
        drawn,
    )
    return (yield from evolution.run(advance, team, settings.blend))


@kernel
def advance(judge: Judge, stream: Stream, rates: Rates, team: Team, generations: int) -> Team:
    selections, weights, fittest, drawn = team
    for _ in range(generations):
        selectors = cooperators(stream, selections, fittest, drawn)
        weighers = cooperators(stream, weights, fittest, drawn)
        selections = ranked(judge, next_selections(stream, rates, selections), weighers)
        weights = ranked(judge, next_weights(judge, stream, rates, weights, selectors), selectors)
    return Team(selections, weights, fittest, drawn)


@kernel
def cooperators(stream: Stream, species: Species, fittest: int, drawn: int) -> Floats:
    """The fittest individuals, and others drawn at random without replacement."""
    order = species.order.copy()
    for place in range(fittest, fittest + drawn):
        other = place + below(stream, len(order) - place)
        order[place], order[other] = order[other], order[place]
    return rows_of(species.genes, order[: fittest + drawn])


METHOD = GridMethod(
    name="walm-cc",
    title="Cooperative coevolution (WALM-CC)",
    advice="For a few inputs: the paper's most accurate weighted double-consequent rules.",
    tasks=("regression",),
    settings=CoevolutionSettings,
    search=search,
    objective=objective,
    too_large=too_sparse,
    presets=PRESETS,
)
