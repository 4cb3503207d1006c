"""How the sum of a row's rules becomes an answer, and how badly those answers fit.

Every loss is a negative log likelihood, so one scale of prices and priors serves them all. Each has
its canonical link, which makes the mean answer of a fitted model the mean of its rows.
"""

import math
from copy import copy
from typing import ClassVar, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.weights import Weights

SMALLEST_DEVIANCE = 1e-4  # of that with no rule: an error of 1% of the spread is as good as none
LARGEST_SUM = 30.0  # keeps its exponential within single precision


class Misfit(NamedTuple):
    """Divided by `dispersion`, `residuals` and `curvatures` are derivatives of the loss."""

    loss: float
    sums: Floats
    answers: Floats
    residuals: Floats  # weight x (target - answer)
    curvatures: Floats  # weight x the answer's slope in the sum
    dispersion: float = 1.0


class Loss:
    """Rows with their targets and weights.

    Attributes:
        weights: Scaled so that the mean is as sure as that of so many equal cases (Kish, 1965). A
            sample that kept every row of a rare class is thus as sure of it as the whole table.
        offsets: What is added to each row's sum besides the rules that are being fitted.
    """

    name: ClassVar[str]
    ridge = 1 / 5**2  # A weight is expected within 5 log odds or log factors.

    def __init__(self, targets: Floats, weights: Weights) -> None:
        self.mean = np.average(targets, axis=0, weights=weights.values)
        scatter = ((targets - self.mean) ** 2).reshape(len(targets), -1).sum(axis=1) + 1e-30
        scale = (weights.values @ scatter) / (weights.squares @ scatter)
        self.targets = targets.astype(np.float32)
        self.weights = (weights.values * scale).astype(np.float32)
        self.variance_factors = (weights.counts**-1.0).astype(np.float32)
        self.is_weighted = bool(np.ptp(weights.values / weights.counts))
        self.size = float(self.weights.sum(dtype=float))
        self.offsets: Floats | float = 0.0

    def with_offsets(self, offsets: Floats) -> Self:
        shifted = copy(self)
        shifted.offsets = (self.offsets + offsets).astype(np.float32)
        return shifted

    @property
    def start(self) -> float:
        """The best sum for a model with no rule."""
        return 0.0

    def misfit(self, sums: Floats) -> Misfit:
        raise NotImplementedError

    def sums(self, degrees: Floats, weights: Floats) -> Floats:
        """Each row's sum, from rows x rules of degrees and each rule's weight."""
        return degrees @ weights.astype(np.float32)

    def with_outputs(self, outputs: Ints) -> Self:
        """For rules that add to these sums. Only many classes have more than one."""
        return self

    def scores(self, degrees: Floats, misfit: Misfit) -> Floats:
        """For each rule, Σ degree x residual."""
        return (misfit.residuals @ degrees).astype(float)

    def information(self, degrees: Floats, misfit: Misfit) -> Floats:
        """For each pair of rules, Σ degree x degree x curvature."""
        roots = degrees * np.sqrt(misfit.curvatures)[:, None]
        return (roots.T @ roots).astype(float)

    def variances(self, misfit: Misfit) -> Floats:
        """That of each row's residual, as the row itself shows it (White, 1980)."""
        return misfit.residuals**2 * self.variance_factors / np.float32(misfit.dispersion)

    def scale(self, misfit: Misfit) -> float:
        """By how much the loss falls, for each share of the error that a rule removes."""
        return self.size / 2

    def error(self, misfit: Misfit) -> float:
        """The loss as people know it: the RMSE, or the mean log loss."""
        raise NotImplementedError


class NumberLoss(Loss):
    """Half the number of cases times the log of the deviance, since the scatter is not known.

    Attributes:
        unit: What the targets were divided by.
    """

    unit: float
    floor = 0.0

    def error(self, misfit: Misfit) -> float:
        squares = np.sum(misfit.residuals * (self.targets - misfit.answers), dtype=float)
        return self.unit * math.sqrt(squares / self.size)

    def _misfit(self, deviance: float, sums: Floats, answers: Floats, slopes: Floats) -> Misfit:
        dispersion = (max(deviance, 0) + self.floor) / self.size + 1e-30
        loss = self.size / 2 * math.log(dispersion)
        residuals = self.weights * (self.targets - answers)
        return Misfit(loss, sums, answers, residuals, slopes, dispersion)


class SquaredLoss(NumberLoss):
    """The answer is `centre` + `unit` x the sum."""

    name = "squared"
    ridge = 1 / 100**2  # Two amounts that nearly cancel can each be many times the spread.

    def __init__(self, y: Floats, weights: Weights) -> None:
        self.centre = float(np.average(y, weights=weights.values))
        self.unit = math.sqrt(np.average((y - self.centre) ** 2, weights=weights.values)) or 1.0
        super().__init__((y - self.centre) / self.unit, weights)
        self.floor = SMALLEST_DEVIANCE * self.size

    def misfit(self, sums: Floats) -> Misfit:
        answers = sums + self.offsets
        deviance = float(np.sum(self.weights * (self.targets - answers) ** 2, dtype=float))
        return self._misfit(deviance, sums, answers, self.weights)


class PoissonLoss(NumberLoss):
    """The answer is `rate` x the exposure x the exponential of the sum."""

    name = "poisson"

    @staticmethod
    def require_possible(y: Floats, target: str) -> None:
        if y.min() < 0:
            raise InputError(f"Rules cannot multiply, since “{target}” has negative values.")

    def __init__(self, y: Floats, weights: Weights, exposures: Floats | None = None) -> None:
        self.unit = float(np.average(y, weights=weights.values)) or 1.0
        self.rate = self.unit
        super().__init__(y / self.unit, weights)
        if exposures is not None:
            usual = float(np.average(exposures, weights=weights.values))
            self.rate = self.unit / usual
            self.offsets = np.log(exposures / usual).astype(np.float32)
        self._logs = np.log(np.where(self.targets > 0, self.targets, 1))
        self.floor = SMALLEST_DEVIANCE * self.size * self.misfit(0 * self.targets).dispersion

    def misfit(self, sums: Floats) -> Misfit:
        logs = np.clip(sums + self.offsets, -LARGEST_SUM, LARGEST_SUM)
        answers = np.exp(logs)
        halves = self.targets * (self._logs - logs - 1) + answers
        deviance = 2 * float(np.sum(self.weights * halves, dtype=float))
        return self._misfit(deviance, sums, answers, self.weights * answers)


class LogisticLoss(Loss):
    """The log loss, where a target is 1 for the class and the sum is its log odds."""

    name = "log"

    @property
    def start(self) -> float:
        share = np.clip(self.mean, 1e-9, 1 - 1e-9)
        return math.log(share / (1 - share))

    def misfit(self, sums: Floats) -> Misfit:
        logs = np.clip(sums + self.offsets, -LARGEST_SUM, LARGEST_SUM)
        odds = np.exp(logs)
        against = 1 / (1 + odds)
        loss = float(np.sum(self.weights * (np.log1p(odds) - self.targets * logs), dtype=float))
        chances = odds * against
        residuals = self.weights * (self.targets - chances)
        return Misfit(loss, sums, chances, residuals, self.weights * chances * against)

    def variances(self, misfit: Misfit) -> Floats:
        """A chance tells its own variance better than a few residuals can. Heavy rows have more."""
        if not self.is_weighted:
            return misfit.curvatures
        variances = misfit.curvatures * self.weights * self.variance_factors
        return variances * (misfit.curvatures.sum() / variances.sum())

    def scale(self, misfit: Misfit) -> float:
        return misfit.loss

    def error(self, misfit: Misfit) -> float:
        return misfit.loss / self.size


class SoftmaxLoss(LogisticLoss):
    """The log loss of many classes. Targets and sums are rows x classes.

    Attributes:
        outputs: For each rule, the class that it speaks of.
    """

    outputs: Ints

    def with_outputs(self, outputs: Ints) -> Self:
        loss = copy(self)
        loss.outputs = outputs
        return loss

    def offsets_of(self, output: int) -> Floats | float:
        return self.offsets if isinstance(self.offsets, float) else self.offsets[:, output]

    def of_class(self, output: int) -> LogisticLoss:
        """One class against the rest, whose evidence must still be given as offsets."""
        loss = LogisticLoss.__new__(LogisticLoss)
        vars(loss).update(vars(self))
        loss.targets = np.ascontiguousarray(self.targets[:, output])
        loss.mean, loss.offsets = self.mean[output], self.offsets_of(output)
        return loss

    def misfit(self, sums: Floats) -> Misfit:
        logs = sums + self.offsets
        logs = np.maximum(logs - logs.max(axis=1, keepdims=True), -LARGEST_SUM)
        odds = np.exp(logs)
        totals = odds.sum(axis=1)
        losses = np.log(totals) - np.einsum("rc,rc->r", self.targets, logs)
        chances = odds / totals[:, None]
        weights = self.weights[:, None]
        loss = float(np.sum(self.weights * losses, dtype=float))
        residuals = weights * (self.targets - chances)
        return Misfit(loss, sums, chances, residuals, weights * chances * (1 - chances))

    def sums(self, degrees: Floats, weights: Floats) -> Floats:
        by_class = np.zeros((len(weights), len(self.mean)), np.float32)
        by_class[np.arange(len(weights)), self.outputs] = weights
        return degrees @ by_class

    def scores(self, degrees: Floats, misfit: Misfit) -> Floats:
        every_pair = degrees.T @ misfit.residuals
        return every_pair[np.arange(len(self.outputs)), self.outputs].astype(float)

    def information(self, degrees: Floats, misfit: Misfit) -> Floats:
        roots = degrees * (misfit.answers * np.sqrt(self.weights)[:, None])[:, self.outputs]
        information = -(roots.T @ roots).astype(float)
        for output in np.unique(self.outputs):
            own = np.flatnonzero(self.outputs == output)
            roots = degrees[:, own] * np.sqrt(misfit.curvatures[:, [output]])
            information[np.ix_(own, own)] = roots.T @ roots
        return information
