"""How much each input matters to a model."""

import math
from collections.abc import Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.explaining.contributions import strengths
from fuzzyweb.engine.model.inference.attribution import Averages
from fuzzyweb.engine.model.rule_base import RuleBase

FEWEST_PAIRS = 2_000  # of a row and another whose cell it gets


def importances(
    model: RuleBase, columns: Sequence[Floats], weights: Floats | None = None
) -> Floats:
    """Each input's share of how far the inputs move the answers.

    Where rules add up, that is the mean size of its contribution. Where they compete, it is how far
    the answers move when its cells are shuffled.

    Args:
        model: The model.
        columns: Some rows, as `model.read` gives them.
        weights: How much each of them counts.
    """
    weights = np.ones(len(columns[0])) if weights is None else weights
    moved = np.zeros(len(model.inputs))
    if attribution := model.attribution:
        if not attribution.is_measured:
            averages = Averages(attribution.means_in(columns, weights))
            attribution = attribution.measured_from(averages)
        moved[model.used_inputs] = strengths(attribution, columns, weights)
    else:
        moved[model.used_inputs] = _when_shuffled(model, columns[: len(model.inputs)], weights)
    return moved / (moved.sum() or 1)


def _when_shuffled(model: RuleBase, columns: Sequence[Floats], weights: Floats) -> list[float]:
    def outputs(cells: Sequence[Floats]) -> Floats:
        found = model.infer(cells, with_chances=True)
        return found.answers[:, None] if found.chances is None else found.chances

    # Rows are repeated, or a few heavy ones would decide by chance. Each lends its cell to as many
    # rows as its weight is worth.
    n_copies = math.ceil(FEWEST_PAIRS / len(weights))
    shares, n_pairs = np.cumsum(weights) / weights.sum(), n_copies * len(weights)
    lenders = np.searchsorted(shares, (np.arange(n_pairs) + 0.5) / n_pairs)
    columns, weights = [np.tile(cells, n_copies) for cells in columns], np.tile(weights, n_copies)
    order = np.random.default_rng(0).permutation(lenders)
    usual, moves = outputs(columns), []
    for index in model.used_inputs:
        shuffled = [*columns[:index], columns[index][order], *columns[index + 1 :]]
        moves.append(weights @ np.abs(outputs(shuffled) - usual).mean(axis=1))
    return moves


def spread_rows(model: RuleBase, n_rows: int) -> list[Floats]:
    """Made-up rows that span every input's range, to stand in where a model has no data."""
    rng = np.random.default_rng(0)
    return [variable.spread_cells(rng.random(n_rows)) for variable in model.inputs]
