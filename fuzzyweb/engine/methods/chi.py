"""Chi, Yan and Pham (1996): Wang and Mendel's grid of rules, for classes.

Each rule's weight is the penalised certainty factor of Ishibuchi and Yamamoto (2005).
"""

from collections.abc import Generator

import numpy as np
from pydantic import Field

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.grid import ROUNDING, Grid, GridMethod, GridSettings, too_sparse
from fuzzyweb.engine.methods.method import Learned, Search, Shape, Snapshot
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.inference.circuit import Circuit
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS

DEGREES_AT_ONCE = 2**22
CHUNKS_PER_SNAPSHOT = 8


class ChiSettings(GridSettings):
    labels: int = Field(3, ge=2, le=MAX_TERMS, description="How many terms each input has.")

    def labels_for(self, shape: Shape) -> int:
        return self.labels


def search(examples: Examples, settings: ChiSettings, rng: np.random.Generator) -> Search:
    """Each example proposes its own class for its nearest cell, and the most certain one stays."""
    grid = Grid(examples, settings.labels)
    antecedents = grid.antecedents(grid.occupied)
    sums = yield from _sums_by_class(Circuit(grid.scaled_inputs, antecedents, "product"), examples)
    totals = sums.sum(axis=1, keepdims=True)
    certainties = (sums - (totals - sums)) / totals
    is_proposed = np.zeros(sums.shape, bool)
    is_proposed[grid.cell_of_row, examples.y] = True
    # Only a class with over half of a cell's degrees is above 0, so no cell gets two rules.
    cells, classes = np.nonzero(is_proposed & (certainties > ROUNDING))
    rules = [
        Rule(antecedents[cell], ClassLabel(label), min(float(certainties[cell, label]), 1.0))
        for cell, label in zip(cells.tolist(), classes.tolist(), strict=True)
    ]
    inputs = examples.even_inputs(settings.labels)
    model = examples.rule_base(inputs, rules, "single_winner", conjunction="product")
    size, wrong = CHUNKS_PER_SNAPSHOT * DEGREES_AT_ONCE // len(antecedents), 0
    for start in range(0, examples.n_rows, size):
        end = min(start + size, examples.n_rows)
        answers = model.infer([column[start:end] for column in examples.columns]).answers
        wrong += int(np.count_nonzero(answers != examples.y[start:end]))
        evaluations = 1 if end == examples.n_rows else 0
        yield Snapshot(end / examples.n_rows, evaluations, wrong / end)
    return Learned(model, facts={"Cells with too little certainty": len(antecedents) - len(rules)})


def _sums_by_class(circuit: Circuit, examples: Examples) -> Generator[Snapshot, None, Floats]:
    """Antecedents x classes: the summed degree of each class's rows."""
    n_antecedents = len(circuit.wiring.roots)
    sums, size = np.zeros((n_antecedents, len(examples.classes))), DEGREES_AT_ONCE // n_antecedents
    by_class = np.argsort(examples.y, kind="stable")
    for chunk, start in enumerate(range(0, examples.n_rows, size), 1):
        rows = by_class[start : start + size]
        labels, firsts = np.unique(examples.y[rows], return_index=True)
        degrees = circuit.degrees(list(examples.scaled[:, rows]))
        sums[:, labels] += np.add.reduceat(degrees, firsts, axis=1)
        if chunk % CHUNKS_PER_SNAPSHOT == 0:
            yield Snapshot(0.0, 0, examples.guessing_error, "Weighing the rules")
    return sums


METHOD = GridMethod(
    name="chi",
    title="Chi et al.",
    advice="An instant baseline for a few inputs: one rule for each region that has rows.",
    tasks=("classification",),
    settings=ChiSettings,
    search=search,
    objective=lambda task, settings: "Training error rate",
    too_large=too_sparse,
    takes_own_terms=True,
)
