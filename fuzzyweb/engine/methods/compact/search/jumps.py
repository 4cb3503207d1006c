"""Knots for a target that jumps between two of them, as a tariff does at its threshold.

The steepest ramp spans the rows between two knots, and is wrong for them. A search would spend
rules on other inputs to patch those rows, so it is given a pair of knots at the jump instead.
"""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.compact.inputs.numbers import NumberAxis
from fuzzyweb.engine.methods.compact.search.draft import Draft, rules_of
from fuzzyweb.engine.methods.compact.search.prices import Prices
from fuzzyweb.engine.methods.glm.rounding import roundest

# What a step must gain over a ramp, in log likelihood: so much, and so many reading prices.
LEAST_GAIN, READING_PRICES = 8, 4
STEEP = 3  # A ramp across at most so many knots may be a jump.


class Jump(NamedTuple):
    gain: float
    below: float  # the cells on either side of it
    above: float


def sharpen(draft: Draft, prices: Prices) -> list[int]:
    """Give the sample's axes knots at the jumps that the residuals show. Returns those inputs."""
    sample, sharpened = draft.sample, []
    clauses = [clause for rule in rules_of(draft.parts) for clause in rule]
    for index in sorted({clause.input for clause in clauses}):
        if type(axis := sample.axes[index]) is not NumberAxis:
            continue
        sides = [side for clause in clauses if clause.input == index for side in clause.sides]
        if not sides or np.diff(np.searchsorted(axis.knots, sides)).min() > STEEP:
            continue
        cells = sample.cells(index)
        rows = cells.argsort()[: np.count_nonzero(~np.isnan(cells))]
        residuals, curvatures = draft.rows.residuals[rows], draft.rows.curvatures[rows]
        jump = largest_jump(axis.knots, cells[rows], residuals, curvatures)
        if jump.gain > prices.caution * (LEAST_GAIN + READING_PRICES * prices.reading):
            sample.axes[index] = axis.with_knots(_corners(jump), sample.known(index))
            sharpened.append(index)
    return sharpened


def largest_jump(knots: Floats, ordered: Floats, residuals: Floats, curvatures: Floats) -> Jump:
    """The cut between two of the `ordered` cells at which a step most improves on a ramp.

    With f = step - ramp on the rows between two knots, and 0 elsewhere, a Newton step gains
    (Σ residual x f)² / (2 Σ curvature x f² + 1), where the 1 keeps a few rows from deciding.
    """
    places = np.interp(ordered, knots, np.arange(len(knots)))
    levels, ramp = np.divmod(places, 1)
    terms = residuals, curvatures * (1 - 2 * ramp), residuals * ramp, curvatures * ramp**2
    sums = np.pad(np.cumsum(terms, axis=1, dtype=float), ((0, 0), (1, 0)))
    cuts = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    # A cut with a knot in it may belong to the ramp on either side.
    cuts, beside = np.tile(cuts, 2), levels[np.append(cuts - 1, cuts)]
    firsts, ends = np.searchsorted(levels, beside), np.searchsorted(levels, beside, "right")
    of_step, of_ramp = sums[:2, ends] - sums[:2, cuts], sums[2:, ends] - sums[2:, firsts]
    gains = (of_step[0] - of_ramp[0]) ** 2 / (2 * (of_step[1] + of_ramp[1]) + 1)
    if not len(gains):
        return Jump(0, 0, 0)
    cut = cuts[gains.argmax()]
    return Jump(float(gains.max()), float(ordered[cut - 1]), float(ordered[cut]))


def _corners(jump: Jump) -> tuple[float, float]:
    """Two round numbers with no cell between them."""
    _, below, above = jump
    if below.is_integer() and above.is_integer():
        return below, above
    third = (above - below) / 3
    return roundest(below, below, below + third), roundest(above - third, above, above)
