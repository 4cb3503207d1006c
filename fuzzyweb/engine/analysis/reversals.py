"""Where an input's effect runs against the raw average of its rows, as in Simpson's paradox."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.model.explaining.contributions import contributions
from fuzzyweb.engine.model.explaining.effects import own_parts
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import number_within, percent
from fuzzyweb.engine.tables.weights import Weights

STANDARD_ERRORS = 3
FEWEST_CASES = 20  # on either side


class Mean(NamedTuple):
    value: float
    variance: float  # of the mean


def reversals(
    model: RuleBase, columns: Sequence[Floats], truth: np.ndarray, weights: Weights
) -> dict[int, str]:
    """By input, a sentence if the rows that its effect raises clearly lie below the others.

    Args:
        model: A model whose rules add up or multiply, with its averages.
        columns: The rows, as `model.read` gives them.
        truth: Their targets in the form of the model's answers.
        weights: How much each row counts.
    """
    exposures = model.exposure.filled(columns[-1]) if model.exposure else np.ones(len(truth))
    own = own_parts(model, {index: columns[index] for index in model.used_inputs})
    parts = np.atleast_3d(contributions(model, columns))
    found = model.infer(columns, with_chances=True)
    sentences = {}
    for at, index in enumerate(model.used_inputs):
        curve = int((np.abs(own[index]) @ weights.values).argmax())
        label = curve if len(model.classes) > 2 else model.positive
        sides = own[index][curve] > 0, own[index][curve] <= 0
        if min(weights.counts[side].sum() for side in sides) < FEWEST_CASES:
            continue
        outcomes = truth == label if model.classes else truth
        raised, lowered = (_mean(outcomes, exposures, weights, side) for side in sides)
        margin = STANDARD_ERRORS * np.sqrt(raised.variance + lowered.variance)
        if not raised.value < lowered.value - margin:
            continue
        answers = found.answers if found.chances is None else found.chances[:, label]
        high, low = (_mean(answers, exposures, weights, side).value for side in sides)
        above, below = (np.average(parts[s, :, curve], 0, weights.values[s]) for s in sides)
        gaps = np.where(np.arange(len(above)) == at, 0, above - below)
        cause = model.used_inputs[gaps.argmin()] if high < low and gaps.min() < 0 else None
        sentences[index] = _sentence(model, label, raised.value, lowered.value, cause)
    return sentences


def _mean(outcomes: np.ndarray, exposures: Floats, weights: Weights, rows: Bools) -> Mean:
    """For each unit of exposure, with the variance of a ratio of weighted sums."""
    whole = (weights.values[rows] @ exposures[rows]) or np.nan
    value = weights.values[rows] @ outcomes[rows] / whole
    return Mean(value, weights.squares[rows] @ (outcomes - value * exposures)[rows] ** 2 / whole**2)


def _sentence(model: RuleBase, label: int, raised: float, lowered: float, cause: int | None) -> str:
    if model.classes:
        what = f"the share of “{model.classes[label]}”"
        figures = [percent(raised), percent(lowered)]
    else:
        what = f"the mean {model.target}{model.per_exposure}"
        figures = [number_within(each, lowered - raised, 3) for each in (raised, lowered)]
    seen = (
        f"The raw average runs the other way: {what} is {figures[0]} in the rows where this effect"
        f" is above average, and {figures[1]} in the rest."
    )
    if cause is None:
        return f"{seen} No other input of the model explains that."
    name = model.inputs[cause].name
    return f"{seen} That is because those rows differ in {name}, which this effect holds equal."
