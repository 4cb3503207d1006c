"""A set of rules during the search, and the penalised loss that the search brings down."""

import math
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.compact.axis import Rows, Scale
from fuzzyweb.engine.methods.compact.loss import Loss, measure

EMPTY = -1.0


class Draft(NamedTuple):
    rules: Floats  # rules x slots x 2: the marks where a condition is 0 and where it is 1, or EMPTY
    scores: Ints  # the score that each rule adds to
    weights: Floats  # the base of each score, and then the weight of each rule

    @property
    def size(self) -> int:
        return len(self.rules)

    def wired(self) -> tuple[Ints, Floats]:
        """The ends and the parameters that `measure` takes. Equal marks are one peak."""
        peaks = np.array(sorted({EMPTY, *self.rules.ravel().tolist()}))
        places = peaks.searchsorted(self.rules)
        ends = np.where(places, places + (len(self.weights) - 1), -1)
        return ends, np.concatenate((self.weights, peaks[1:]))

    def loss(self, rows: Rows, *, by_weights: bool = False) -> Loss:
        ends, parameters = self.wired()
        return measure(rows, ends, self.scores, parameters, len(self.weights) * by_weights)


class Penalties(NamedTuple):
    """What a model pays, in units of log likelihood."""

    ridge: float  # for half the square of each weight
    sharpness: float  # for minus the logarithm of the share of rows on each ramp
    condition: float
    peak: float

    def times(self, factor: float) -> "Penalties":
        return Penalties(*(factor * each for each in self))


class Problem(NamedTuple):
    """The rows to fit, and how much their loss counts against the penalties.

    The loss is divided by the *noise*, which rises with the share of it that is still unexplained.
    For a number that is the residual variance. So a noisy table gets few, soft and shrunken rules.
    """

    rows: Rows
    scale: Scale
    penalties: Penalties
    floor: float  # the noise when all is explained
    rise: float
    baseline: float  # the loss with no rules

    def noise(self, loss: float) -> float:
        return self.floor + self.rise * loss / self.baseline

    def misfit(self, loss: float) -> float:
        """The integral of 1 / noise up to this loss."""
        return self.baseline / self.rise * math.log(self.noise(loss) / self.floor)


class Tuned(NamedTuple):
    draft: Draft
    loss: Loss  # its derivatives include those of the penalties
    noise: float
    cost: float  # the misfit and all penalties
