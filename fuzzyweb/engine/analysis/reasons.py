"""The few rules that speak most for each row's answer, for many rows at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.model.inference.system import InferenceSystem

MAIN_REASONS = 3
NO_RULE = -1
DEGREES_AT_ONCE = 1 << 20


class MainReasons(NamedTuple):
    """Both are reasons x rows, with the strongest reason first."""

    rules: Ints  # positions among the model's rules, or NO_RULE where a row has fewer
    degrees: Floats  # how well the row matches each


def main_reasons(
    model: InferenceSystem, columns: Sequence[Floats], answers: np.ndarray
) -> MainReasons:
    """The first of each row's `Explanation.reasons`.

    Args:
        model: The model that gave the answers.
        columns: The rows' cells, as `RuleBase.read` gives them.
        answers: What `infer` gave for them.
    """
    shape = (MAIN_REASONS, len(answers))
    found = MainReasons(np.full(shape, NO_RULE), np.zeros(shape))
    # In the model's own order, so that a tie goes to the earlier rule.
    order = np.argsort(model.aggregator.positions)
    if not len(order):
        return found
    positions = np.array(model.aggregator.positions)[order]
    rules = [model.rules[position] for position in positions]
    weights = np.abs([rule.weight for rule in rules])
    if model.classes:
        outcomes, sides = list(map(float, range(len(model.classes)))), answers
    else:  # only the side of the start on which a number lies can matter
        outcomes, sides = [-np.inf, np.inf], (answers >= model.default_answer).astype(np.intp)
    # Outcomes x rules, for a rule that adds to its bin and for one that takes from it.
    stance = model.reasoning.stance
    speaks_if_up, speaks_if_down = (
        np.array([[stance(model, rule, sign, each) > 0 for rule in rules] for each in outcomes])
        for sign in (1, -1)
    )
    step = max(1, DEGREES_AT_ONCE // len(rules))
    for start in range(0, len(answers), step):
        rows = slice(start, start + step)
        both = model.aggregator.contributions([cells[rows] for cells in columns])
        degrees, gains = (np.ascontiguousarray(each[order].T) for each in both)
        sizes = model.reasoning.influence(degrees * weights, gains)
        sizes *= np.where(gains < 0, speaks_if_down[sides[rows]], speaks_if_up[sides[rows]])
        each_row = np.arange(len(sizes))
        for rank in range(MAIN_REASONS):
            best = sizes.argmax(axis=1)
            is_reason = sizes[each_row, best] > 0
            found.rules[rank, rows] = np.where(is_reason, positions[best], NO_RULE)
            found.degrees[rank, rows] = degrees[each_row, best] * is_reason
            sizes[each_row, best] = 0
    return found
