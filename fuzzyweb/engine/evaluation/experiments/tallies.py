"""Sums over a fold's test rows, from which the score of several folds together follows.

The mean of the folds' scores misleads where a fold is too small to carry a score. With one row in
each, it turns the RMSE into the MAE, and a fold that lacks a class overrates a constant answer.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.metrics import class_tallies, scores_of_class_tallies

Tally: TypeAlias = list[float]

# The others are means over the rows already, but for the AUC. Pooled, it would rank chances from
# different fits against each other, which makes it too low (Parker, Günter and Bedo, 2007).
POOLED_METRICS = ("rmse", "r2", "balanced_accuracy", "macro_f1", "kappa")


def tally_of(predictions: Predictions, centre: float) -> Tally:
    """Of classes, their `class_tallies`. Of a number, the weighted sums of 1, error², y and y².

    Args:
        predictions: A fold's answers.
        centre: Is taken from y in every fold, so that its squares keep their precision.
    """
    truth, answers, weights = predictions.actual, predictions.answers, predictions.row_weights
    if n_classes := predictions.chances.shape[1]:
        return class_tallies(truth, answers, n_classes, weights).ravel().tolist()
    y = truth - centre
    terms = np.array([np.ones(len(y)), (answers - truth) ** 2, y, y**2])
    return (terms.sum(axis=1) if weights is None else terms @ weights).tolist()


def pooled_by_fold(metric: str, tallies: Sequence[Tally] | Floats) -> Floats:
    """For each fold a value, such that their mean is the score of all folds' rows together.

    They are jackknife pseudo-values (Tukey, 1958), which vary as folds' scores do, and so can be
    tested in the same way.
    """
    sums = np.asarray(tallies)
    total = sums.sum(axis=0)
    without_each = np.array([_score(metric, total - own) for own in sums])
    return _score(metric, total) + (len(sums) - 1) * (without_each.mean() - without_each)


def _score(metric: str, tally: Floats) -> float:
    if metric not in ("rmse", "r2"):
        return scores_of_class_tallies(tally.reshape(3, -1).round(9))[metric]
    mse, mean, mean_square = tally[1:] / tally[0]
    if metric == "rmse":
        return float(np.sqrt(max(mse, 0)))
    variance = mean_square - mean**2
    return float(1 - mse / variance) if variance > 1e-12 * mean_square else np.nan
