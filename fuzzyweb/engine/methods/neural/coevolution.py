"""Avdagic, Omanovic, Buza and Cardakovic (2011): the parts of a Mamdani system coevolve, and each
system that they form is briefly trained as a neural network."""

import math
from collections.abc import Iterator

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.method import Chart, Learned, Search, Snapshot
from fuzzyweb.engine.methods.neural import species as genetics
from fuzzyweb.engine.methods.neural.assembly import Turn, assemble
from fuzzyweb.engine.methods.neural.decoding import rule_base_of
from fuzzyweb.engine.methods.neural.fitness import (
    COST,
    TRAINING,
    Workspace,
    evolve_in_turn,
    try_members,
)
from fuzzyweb.engine.methods.neural.network import INPUT, empty_network, layers_for
from fuzzyweb.engine.methods.neural.rows import output_axis, problem_of, scores_of, split
from fuzzyweb.engine.methods.neural.settings import NeuralSettings
from fuzzyweb.engine.search.rng import stream_from

# The chance that a mutation is followed by another, at good and at weak progress.
USUAL_REPEAT, WEAK_REPEAT = 0.3, 0.6
RANDOM_SHARE = 0.3  # of the offspring, at very weak progress
ROWS_PER_SNAPSHOT = 10_000_000
ROWS_OF_OVERHEAD = 1000  # assembling and training a system takes as long as scoring so many rows
CHART_POINTS = 500


class Coevolution:
    """The species, their cooperators, and the best system so far."""

    def __init__(
        self, examples: Examples, settings: NeuralSettings, rng: np.random.Generator
    ) -> None:
        self.stream, self.members = stream_from(rng), settings.population
        self.parts, self.axis = split(examples, rng), output_axis(examples)
        features = examples.features
        outputs = max(settings.output_terms, len(examples.classes))
        rules, terms = outputs * settings.rules_per_term, max(outputs, settings.input_terms)
        self.problem = problem_of(examples, self.parts, settings, rules)
        categories = examples.n_categories
        self.species = genetics.new_species(
            categories, self.members, settings.input_terms, outputs, settings.rules_per_term
        )
        self.turn = Turn(
            is_varied=np.zeros(len(self.species.kinds), np.bool_),
            has_fixed=np.zeros((outputs, settings.rules_per_term), np.bool_),
        )
        otherwise = self.axis.scaled(examples.otherwise)
        self.network = empty_network(len(features), terms, rules, rules * len(features), otherwise)
        self.workspace = Workspace(self.turn, self.network, layers_for(self.network))
        for s in range(len(self.species.kinds)):
            for member in range(self.members + 1):
                genetics.randomise(self.stream, self.species, s, member)
        self.current = np.full(4, np.inf)  # the figures of the cooperators' system
        self.evaluations = 0
        self.keep_as_best()

    def keep_as_best(self) -> None:
        self.best = self.current.copy()
        self.best_nodes = self.species.nodes[:, self.members].copy()
        self.best_sizes = self.species.sizes[:, self.members].copy()

    def return_to_best(self) -> None:
        """Make the best system's members the cooperators."""
        self.species.nodes[:, self.members] = self.best_nodes
        self.species.sizes[:, self.members] = self.best_sizes
        self.current[:] = self.best

    def training_error(self) -> float:
        """Of the best system: its share of wrong classes, or its RMSE in the user's units."""
        loss = max(1 - self.best[TRAINING], 0) * self.problem.training_loss / len(self.parts[0])
        return float(loss if self.problem.reach else loss**0.5 * (self.axis.high - self.axis.low))

    def assemble(self) -> int:
        """Make `network` the cooperators' whole system, and return its number of rules."""
        self.turn.is_varied[:] = True
        return assemble(self.species, self.turn, self.members, self.network)

    def awake(self) -> tuple[list[int], list[int]]:
        """The two groups, variables and rules, less the species that play no part at present."""
        n_rules, output = self.assemble(), len(self.species.categories)
        read = set(self.network.links[: self.network.starts[n_rules], INPUT].tolist())
        variables = [s for s in sorted(read) if self.network.n_terms[s]] + [output]
        terms = self.species.nodes[output, self.members, : self.network.n_terms[output]]
        rules = [output + 1 + int(owner) for owner in terms[:, genetics.OWNER].tolist()]
        switches = len(self.species.kinds) - 1
        return variables, [*rules, switches]

    def evolve(self, order: list[int], repeat: float, random_share: float) -> None:
        """Give each of these species a new generation, in turn."""
        rates = repeat, random_share
        evolve_in_turn(
            self.stream,
            self.species,
            np.array(order),
            rates,
            self.problem,
            self.workspace,
            self.current,
        )
        self._count(len(order) * self.members)

    def mutate_group(self, group: list[int], count: int) -> None:
        """Mutate the cooperators of a whole group at once. The mutants join their species."""
        genetics.mutate_cooperators(self.stream, self.species, np.array(group), count)
        self.turn.is_varied[:] = False
        self.turn.is_varied[group] = True
        try_members(self.stream, self.species, count, self.problem, self.workspace, self.current)
        self._count(count)

    def _count(self, count: int) -> None:
        self.evaluations += count
        if self.current[COST] < self.best[COST]:
            self.keep_as_best()


def generations(
    state: Coevolution, settings: NeuralSettings, rng: np.random.Generator
) -> Iterator[float]:
    """Evolve without end, and yield the generations so far after every few species' turns."""
    work = state.members * (state.problem.n_rows + ROWS_OF_OVERHEAD)
    turns_at_once = 1 if settings.evaluations else max(1, ROWS_PER_SNAPSHOT // work)
    generation = stalled = 0
    while True:
        before = np.floor(state.current[COST])  # a smaller absolute error alone is no progress
        repeat = WEAK_REPEAT if stalled >= settings.patience else USUAL_REPEAT
        random_share = RANDOM_SHARE if stalled >= 2 * settings.patience else 0.0
        variables, rules = groups = state.awake()
        order = rules + variables
        for start in range(0, len(order), turns_at_once):
            state.evolve(order[start : start + turns_at_once], repeat, random_share)
            yield generation + min((start + turns_at_once) / len(order), 1.0)
        if stalled >= settings.patience:
            state.mutate_group(groups[rng.integers(2)], state.members // 2)
        stalled = 0 if np.floor(state.current[COST]) < before else stalled + 1
        if stalled >= 3 * settings.patience:
            # Nothing near the cooperators is better, so a mutant of the best system leads on.
            state.return_to_best()
            state.current[COST], stalled = np.inf, 0
            state.mutate_group(state.awake()[rng.integers(2)], 1)
        generation += 1


def search(examples: Examples, settings: NeuralSettings, rng: np.random.Generator) -> Search:
    state, history, reported = Coevolution(examples, settings, rng), {}, 0
    budget = settings.evaluations
    for elapsed in generations(state, settings, rng):
        history[math.ceil(elapsed)] = state.best
        done = min(state.evaluations / budget if budget else elapsed / settings.generations, 1.0)
        work = (state.evaluations - reported) * (examples.n_rows + ROWS_OF_OVERHEAD)
        if done == 1 or not reported or work > ROWS_PER_SNAPSHOT:
            reported = state.evaluations
            _, training, validation, rules = state.best.tolist()
            details = {"Training score": training, "Validation score": validation, "Rules": rules}
            yield Snapshot(done, reported, state.training_error(), details=details)
        if done == 1:
            break
    state.return_to_best()
    model = rule_base_of(examples, state.network, state.assemble())
    name = "Accuracy" if examples.classes else "R²"
    training, validation = scores_of(model, examples, state.parts)
    facts = {f"{name} on the training part": training, f"{name} on the validation part": validation}
    return Learned(model, _charts(name, history), facts)


def _charts(score: str, history: dict[int, Floats]) -> list[Chart]:
    *earlier, last = history
    x = [*earlier[:: 1 + len(history) // CHART_POINTS], last]
    _, training, validation, rules = np.array([history[each] for each in x]).T.tolist()
    lines = {"Training": training, "Validation": validation}
    return [
        Chart("Scores of the best system", "Generation", score, x, lines),
        Chart("Rules of the best system", "Generation", "Rules", x, {"Rules": rules}),
    ]
