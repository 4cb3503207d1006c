"""Any score as a loss, which is 0 for a perfect model, and the interval of that loss."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.metrics import Metric, log_losses, poisson_deviances
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.inference.prediction import Prediction


def loss_of(metric: Metric, score: float) -> float:
    """The mean squared error for the RMSE, and what a score lacks of 1 where more is better."""
    if metric.is_error:
        return score**2 if metric.name == "rmse" else score
    return (1 - score) / 2 if metric.name == "kappa" else 1 - score


def score_of(metric: Metric, loss: float) -> float:
    if metric.is_error:
        return math.sqrt(loss) if metric.name == "rmse" else loss
    return 1 - 2 * loss if metric.name == "kappa" else 1 - loss


class Uncertainty(Protocol):
    @property
    def size(self) -> float:
        """How many independent cases the loss is as good as."""

    def end(self, loss: float, size: float, z: float) -> float:
        """The end of its interval that lies z standard errors above it, or below if z < 0."""


class OfShare(NamedTuple):
    """Wilson's (1927) interval, which stays wide where a few cases happen all to be right."""

    size: float

    def end(self, loss: float, size: float, z: float) -> float:
        loss = min(max(loss, 0), 1)
        margin = z * math.sqrt(loss * (1 - loss) * size + z**2 / 4)
        return (loss * size + z**2 / 2 + margin) / (size + z**2)


class OfMean(NamedTuple):
    """The interval of a mean of the rows' losses, whose standard deviation is `variation` times it.

    A larger loss varies more, so the upper end takes the standard error at that end.
    """

    size: float
    variation: float

    def end(self, loss: float, size: float, z: float) -> float:
        reach = z * self.variation / math.sqrt(size)
        if z < 0:
            return loss * max(1 + reach, 0)
        return loss / (1 - reach) if reach < 1 else math.inf


def uncertainty(
    metric: Metric, truth: np.ndarray, found: Prediction, rows: Observations, group_effect: float
) -> Uncertainty:
    """That of a metric's loss on these rows, whose groups add `group_effect` to its variance."""
    size = rows.weights.effective_size / group_effect
    if metric.name == "accuracy":
        return OfShare(size)
    if metric.task == "classification" and not metric.is_error:
        return OfShare(_size_by_class(metric, truth, rows) / group_effect)
    losses = _row_losses(metric, truth, found)
    relative = losses / (np.average(losses, weights=rows.row_weights) or 1)
    variance = np.average((relative - 1) ** 2, weights=rows.weights.squares)
    # A few rows understate how much losses vary, so it is taken to be at least their mean.
    return OfMean(size, max(math.sqrt(variance), 1))


def _size_by_class(metric: Metric, truth: np.ndarray, rows: Observations) -> float:
    """Where each class counts the same, the rarest decides how sure a score is."""
    cases = np.bincount(truth, rows.weights.values)
    squares = np.bincount(truth, rows.weights.squares)
    inverse_sizes = squares[cases > 0] / cases[cases > 0] ** 2
    if metric.name == "auc":  # The variance of the Mann-Whitney statistic, averaged over classes.
        return float(3 * (len(inverse_sizes) - 1) ** 2 / inverse_sizes.sum())
    return float(len(inverse_sizes) ** 2 / inverse_sizes.sum())


def _row_losses(metric: Metric, truth: np.ndarray, found: Prediction) -> Floats:
    if found.chances is not None:
        of_truth = found.chances[np.arange(len(truth)), truth]
        if metric.name == "log_loss":
            return log_losses(of_truth)
        return (found.chances**2).sum(axis=1) - 2 * of_truth + 1
    if metric.name == "poisson_deviance":
        return poisson_deviances(truth, found.answers)
    return np.abs(found.answers - truth) ** (1 if metric.name == "mae" else 2)


def misses(truth: np.ndarray, found: Prediction) -> Floats:
    """For each row, the squared error of its number, or the chance that its class was not given."""
    if found.chances is None:
        return (found.answers - truth) ** 2
    n_classes = found.chances.shape[1]
    of_truth = found.chances[np.arange(len(truth)), np.minimum(truth, n_classes - 1)]
    return 1 - of_truth * (truth < n_classes)
