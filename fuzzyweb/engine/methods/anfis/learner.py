"""Hybrid learning: least squares for the consequents, then a gradient step for the bells."""

from collections.abc import Generator, Sequence
from itertools import pairwise

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.anfis.decoding import rule_base_of
from fuzzyweb.engine.methods.anfis.least_squares import NormalEquations, linear_model
from fuzzyweb.engine.methods.anfis.network import Network, kept_in_order
from fuzzyweb.engine.methods.anfis.settings import PRESETS, AnfisSettings, too_large
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grid import count_cells, shape_of
from fuzzyweb.engine.methods.method import Learned, Method, Search, Snapshot
from fuzzyweb.engine.tables.sampling import draw

CELLS_AT_ONCE = 2**19  # rows x coefficients
CHUNKS_PER_SNAPSHOT = 4
SAMPLE_ROWS = 3000  # the inputs and the ridge are chosen on a sample of a longer table


def search(examples: Examples, settings: AnfisSettings, rng: np.random.Generator) -> Search:
    latest = Snapshot(0.0, 0, float(examples.y.std()))
    network = yield from choose_grid(examples, settings, latest._replace(stage="Choosing inputs"))
    training, bells, step = Training(network, settings.ridge), network.first_bells(), settings.step
    span, least = examples.y_range.high - examples.y_range.low, np.inf
    errors: list[float] = []  # since the step last changed
    for epoch in range(1, settings.epochs + 1):
        coefficients, squares, gradient = yield from training.epoch(bells, latest)
        if epoch == 1:
            first = bells, coefficients
        if squares < least:
            least, best = squares, (bells, coefficients)
        length = np.linalg.norm(gradient)
        done = epoch / settings.epochs if length > 0 else 1.0
        latest = Snapshot(done, epoch, span * (least / examples.n_rows) ** 0.5)
        yield latest
        if done == 1:
            break
        errors.append(squares)
        if (factor := step_factor(errors)) != 1:
            step, errors = step * factor, [squares]
        bells = kept_in_order(bells - step * gradient / length)
    model = rule_base_of(network, *best)
    facts = {
        "Ridge": training.ridge or 0.0,
        "Inputs with terms": len(network.with_bells) + len(network.with_categories),
        "Inputs left unused": len(model.inputs) - len(model.used_inputs),
    }
    return Learned(model, facts=facts, untuned=rule_base_of(network, *first))


def choose_grid(
    examples: Examples, settings: AnfisSettings, waiting: Snapshot
) -> Generator[Snapshot, None, Network]:
    """The grid over all inputs, if that has few enough coefficients.

    Otherwise inputs join it one at a time, each the one whose first forward pass cross-validates
    best, for as long as that gains and the coefficients allow.
    """
    shape, every_input = shape_of(examples), range(len(examples.features))
    if count_cells(shape, settings.labels) * (shape.numbers + 1) <= settings.max_coefficients:
        return Network(examples, settings.labels, every_input)
    sample, stands_for = draw(examples.table, SAMPLE_ROWS)
    line = linear_model([Network(examples, settings.labels, ()).rows(sample)])
    chosen: list[int] = []
    least = np.inf
    while True:
        scores = {}
        for candidate in (each for each in every_input if each not in chosen):
            network = Network(examples, settings.labels, [*chosen, candidate])
            if network.n_coefficients <= settings.max_coefficients:
                rows = network.rows(sample)
                equations = NormalEquations(line, network.n_coefficients)
                strengths = network.signals(network.first_bells(), rows).strengths
                equations.add(rows, strengths)
                scores[candidate], _ = equations.cross_validate(rows, strengths, stands_for)
                yield waiting
        if min(scores.values(), default=np.inf) >= least:
            return Network(examples, settings.labels, chosen)
        chosen.append(min(scores, key=scores.__getitem__))
        least = scores[chosen[-1]]


class Training:
    """The training rows in chunks, and the two passes of an epoch."""

    def __init__(self, network: Network, ridge: float | None) -> None:
        self.network, self.ridge = network, ridge
        size, n_rows = CELLS_AT_ONCE // network.n_coefficients, network.examples.n_rows
        self.chunks = [network.rows(slice(at, at + size)) for at in range(0, n_rows, size)]
        self.line = linear_model(self.chunks)

    def epoch(
        self, bells: Floats, waiting: Snapshot
    ) -> Generator[Snapshot, None, tuple[Floats, float, Floats]]:
        """The best coefficients for these bells, their squared error, and its gradient."""
        network = self.network
        equations = NormalEquations(self.line, network.n_coefficients)
        for count, rows in enumerate(self.chunks, 1):
            signals = network.signals(bells, rows)
            equations.add(rows, signals.strengths)
            if count % CHUNKS_PER_SNAPSHOT == 0:
                yield waiting
        if self.ridge is None:
            sample, stands_for = draw(network.examples.table, SAMPLE_ROWS)
            rows = network.rows(sample)
            strengths = network.signals(bells, rows).strengths
            _, self.ridge = equations.cross_validate(rows, strengths, stands_for)
        coefficients = equations.solve(self.ridge)
        squares, gradient = 0.0, np.zeros_like(bells)
        for count, rows in enumerate(self.chunks, 1):
            if len(self.chunks) > 1:  # or else they are still at hand
                signals = network.signals(bells, rows)
            own_squares, own_gradient = network.gradient(bells, coefficients, rows, signals)
            squares, gradient = squares + own_squares, gradient + own_gradient
            if count % (4 * CHUNKS_PER_SNAPSHOT) == 0:  # this pass is the quicker one
                yield waiting
        return coefficients, squares, gradient


def step_factor(errors: Sequence[float]) -> float:
    """Jang's rules: the step grows by a tenth after four falls of the error in a row, and shrinks
    by a tenth after the error has twice risen and fallen."""
    falls = [after < before for before, after in pairwise(errors[-5:])]
    if falls == [True, True, True, True]:
        return 1.1
    return 0.9 if falls == [False, True, False, True] else 1.0


METHOD = Method(
    name="anfis",
    title="ANFIS",
    advice="For a smooth target of a few inputs, closely: each rule is a linear formula.",
    tasks=("regression",),
    settings=AnfisSettings,
    search=search,
    objective=lambda task, settings: "Training RMSE",
    too_large=too_large,
    presets=PRESETS,
    version=2,
)
