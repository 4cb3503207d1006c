"""Answers stay possible: a price is never negative, and no mark is above the highest."""

import math
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.table import Table

PILE_UP = 0.02  # of the rows: so many on the target's lowest or highest value make it a limit
MOST_STEPS = 30
CLOSE_ENOUGH = 1e-3  # of the mean, or of the spread if that is less


def target_limits(y: np.ndarray) -> tuple[float, float]:
    """A target keeps its sign, and does not pass an end at which its values pile up."""
    low, high = float(y.min()), float(y.max())
    piles = max(PILE_UP * len(y), 3)
    lowest = low if (y == low).sum() >= piles else 0.0 if low >= 0 else -math.inf
    highest = high if (y == high).sum() >= piles else 0.0 if high <= 0 else math.inf
    return lowest, highest


def with_limits(model: RuleBase, rates: Floats) -> RuleBase:
    """State the limits of these true values, as far as the rules together could pass them."""
    reasoning = model.reasoning
    assert isinstance(reasoning, Sum)
    least, most = reasoning.reach(model, model.rules)
    lowest, highest = target_limits(rates)
    limited = replace(
        reasoning,
        lowest=lowest if least < lowest else None,
        highest=highest if most > highest else None,
    )
    return replace(model, reasoning=limited)


def with_true_mean(model: RuleBase, table: Table, y: Floats) -> RuleBase:
    """Move the start until the mean answer is that of `y`, which limits and samples disturb."""
    reasoning = model.reasoning
    assert isinstance(reasoning, Sum)
    columns, weights = model.read(table), table.weights.values
    wanted = float(np.average(y, weights=weights))
    close_enough = CLOSE_ENOUGH * min(y.std(), abs(wanted) or math.inf)

    def mean_answer(candidate: RuleBase) -> float:
        return float(np.average(candidate.infer(columns).answers, weights=weights))

    # Where limits hold some rows back, a step falls short, but never goes too far.
    start = reasoning.start
    for _ in range(MOST_STEPS):
        if abs((mean := mean_answer(model)) - wanted) <= close_enough:
            break
        start = start * wanted / mean if isinstance(reasoning, Product) else start + wanted - mean
        model = replace(model, reasoning=replace(reasoning, start=start))
    return model
