"""What the four genetic searches share: their start, their pace and their result."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.grid import Points
from fuzzyweb.engine.methods.method import Learned, Search, Snapshot
from fuzzyweb.engine.methods.weighted.candidates import Candidates
from fuzzyweb.engine.methods.weighted.firings import BLOCK, match
from fuzzyweb.engine.methods.weighted.fitness import Judge
from fuzzyweb.engine.methods.weighted.settings import GeneticSettings
from fuzzyweb.engine.methods.weighted.species import Rates
from fuzzyweb.engine.search.chance import stream_from

SNAPSHOTS = 100
# Evaluations x (entries + rules) between two snapshots at most: about 0.1 s.
WORK_A_SNAPSHOT = 2 * 10**8
NO_BUDGET = 2**62


@dataclass(frozen=True, eq=False)
class Evolution:
    candidates: Candidates
    settings: GeneticSettings
    rng: np.random.Generator
    judge: Judge
    scatter: float  # the squared error that rows with equal inputs leave to any model

    @classmethod
    def prepare(
        cls, candidates: Candidates, settings: GeneticSettings, rng: np.random.Generator
    ) -> Generator[Snapshot, None, Self]:
        y, points = candidates.grid.examples.scaled_y, Points.of(candidates.grid, BLOCK)
        firings = yield from match(candidates, points)
        judge = Judge(
            firings,
            targets=points.means.astype(np.float32).reshape(-1, BLOCK),
            counts=points.counts.astype(np.float32).reshape(-1, BLOCK),
            otherwise=np.float32(y.mean(dtype=np.float64)),
            owners=np.ascontiguousarray(candidates.owners),
            peaks=(candidates.consequents / (settings.labels - 1)).astype(np.float32),
            budget=settings.evaluations or NO_BUDGET,
            spent=np.zeros(1, np.int64),
            best_cost=np.full(1, np.inf),
            best_weights=np.ones(len(candidates), np.float32),
        )
        scatter = float(np.sum((y - points.means[points.point_of_row]) ** 2))
        return cls(candidates, settings, rng, judge, scatter)

    @property
    def all_ones(self) -> Floats:
        """One individual: every rule selected, or every weight 1."""
        return np.ones((1, len(self.candidates)), np.float32)

    def first_weights(self) -> Floats:
        """The individual with all ones, and random ones."""
        shape = (self.settings.population - 1, len(self.candidates))
        return np.vstack([self.all_ones, 1 - self.rng.random(shape, np.float32)])

    def first_selections(self) -> Floats:
        return self.first_weights().round()

    def run(self, advance: Callable[..., Any], state: Any, blend: float = 0.0) -> Search:
        """Call a method's kernel for a few generations at a time, and return the best model that
        was ever evaluated."""
        settings, stream = self.settings, stream_from(self.rng)
        probabilities = settings.crossover_probability, settings.mutation_probability
        rates = Rates(*probabilities, settings.selection_pressure, cast(float, np.float32(blend)))
        generation = 0
        while (snapshot := self._snapshot(generation)).done < 1:
            yield snapshot
            stride = self._stride(generation)
            state = advance(self.judge, stream, rates, state, stride)
            generation += stride
        yield snapshot
        facts = {"Candidate rules": len(self.candidates)}
        return Learned(self.candidates.rule_base(self.judge.best_weights), facts=facts)

    def _stride(self, generation: int) -> int:
        settings, judge = self.settings, self.judge
        if not generation:
            return 1
        each = int(judge.spent[0]) // generation
        total = settings.evaluations // each if settings.evaluations else settings.generations
        work = each * (len(judge.firings.antecedents) + 4 * len(judge.owners))
        return max(1, min(total // SNAPSHOTS, total - generation, WORK_A_SNAPSHOT // work))

    def _snapshot(self, generation: int) -> Snapshot:
        examples, settings = self.candidates.grid.examples, self.settings
        spent, span = int(self.judge.spent[0]), examples.y_range.high - examples.y_range.low
        done = (
            spent / settings.evaluations
            if settings.evaluations
            else generation / settings.generations
        )
        half_mse = (
            float(self.judge.best_cost[0] + self.scatter) * span * span / (2 * examples.n_rows)
        )
        return Snapshot(done, spent, half_mse)
