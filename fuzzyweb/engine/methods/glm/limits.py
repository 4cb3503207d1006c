"""Answers stay possible: a price is never negative, and no mark is above the highest."""

import math
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.glm.soundness import FEWEST_CASES
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.base import Limited
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rule_base import RuleBase

PILE_UP = 0.02  # of the cases: so many on the target's lowest or highest value make it a limit
MOST_STEPS = 30
CLOSE_ENOUGH = 1e-3  # of the mean, or of the spread if that is less


def target_limits(examples: Examples) -> tuple[float, float]:
    """A target keeps its sign, and does not pass an end at which its cases pile up."""
    y, (values, counts) = examples.rates, examples.weights

    def piles_up(end: float) -> bool:
        return values @ (y == end) >= PILE_UP * values.sum() and counts @ (y == end) >= FEWEST_CASES

    low, high = float(y.min()), float(y.max())
    lowest = low if piles_up(low) else 0.0 if low >= 0 else -math.inf
    highest = high if piles_up(high) else 0.0 if high <= 0 else math.inf
    return lowest, highest


def with_limits(model: RuleBase, lowest: float, highest: float) -> RuleBase:
    """State each of these limits that the rules together could pass."""
    reasoning = model.reasoning
    assert isinstance(reasoning, Limited)
    least, most = reasoning.reach(model, model.rules)
    limited = replace(
        reasoning,
        lowest=lowest if least < lowest else reasoning.lowest,
        highest=highest if most > highest else reasoning.highest,
    )
    return replace(model, reasoning=limited)


def with_true_mean(model: RuleBase, examples: Examples) -> RuleBase:
    """Move the start until the mean answer is the target's, which limits and samples disturb."""
    reasoning = model.reasoning
    assert isinstance(reasoning, Sum)
    columns, weights = model.read(examples.table), examples.weights.values
    wanted = float(np.average(examples.y, weights=weights))
    close_enough = CLOSE_ENOUGH * min(examples.y.std(), abs(wanted) or math.inf)

    # Where limits hold some rows back, a step falls short, but never goes too far.
    start = reasoning.start
    for _ in range(MOST_STEPS):
        mean = float(np.average(model.infer(columns).answers, weights=weights))
        if abs(mean - wanted) <= close_enough:
            break
        start = start * wanted / mean if isinstance(reasoning, Product) else start + wanted - mean
        model = replace(model, reasoning=replace(reasoning, start=start))
    return model
