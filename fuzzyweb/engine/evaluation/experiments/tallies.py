"""Sums over a fold's test rows, from which the score of several folds together follows.

The mean of the folds' scores misleads where a fold is too small to carry a score. With one row in
each, it turns the RMSE into the MAE, and a fold that lacks a class overrates a constant answer.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.metrics import auc, class_tallies, scores_of_class_tallies
from fuzzyweb.engine.tables.weights import quantiles

Tally: TypeAlias = list[float]

# The others are means over the rows already, or need the rows themselves.
POOLED_METRICS = ("rmse", "r2", "balanced_accuracy", "macro_f1", "kappa")
MOST_CHANCES = 200  # kept of one class, among the rows that have it or among the others


class Chances(NamedTuple):
    """What a fold's rows were given as the chance of one class. Stored as a list of lists."""

    own: list[float]  # of the rows that have the class
    own_weights: list[float]
    others: list[float]
    other_weights: list[float]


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
    return _pseudo_values(_score(metric, total), without_each)


def _pseudo_values(whole: float, without_each: Floats) -> Floats:
    return whole + (len(without_each) - 1) * (without_each.mean() - without_each)


def chances_of(predictions: Predictions) -> list[Chances]:
    """For each class, what the AUC of several folds needs. Of two classes, one tells it all."""
    weights = predictions.row_weights
    if weights is None:
        weights = np.ones(len(predictions.rows))
    n_classes = predictions.chances.shape[1]
    found = []
    for position in [1] if n_classes == 2 else range(n_classes):
        chances = predictions.chances[:, position]
        is_own = predictions.actual == position
        own = _thinned(chances[is_own], weights[is_own])
        found.append(Chances(*own, *_thinned(chances[~is_own], weights[~is_own])))
    return found


def _thinned(chances: Floats, weights: Floats) -> tuple[list[float], list[float]]:
    """The distinct chances with their weights or, if they are many, even quantiles of them."""
    distinct, positions = np.unique(chances, return_inverse=True)
    if len(distinct) <= MOST_CHANCES:
        return distinct.tolist(), np.bincount(positions, weights).tolist()
    shares = (np.arange(MOST_CHANCES) + 0.5) / MOST_CHANCES
    each = float(weights.sum()) / MOST_CHANCES
    return quantiles(chances, shares, weights).tolist(), [each] * MOST_CHANCES


def pooled_auc_by_fold(folds: Ints, chances: Sequence[Sequence[Chances]]) -> Floats:
    """As `pooled_by_fold`, from the fold and the `chances_of` of each run."""
    distinct = np.unique(folds)
    areas = np.array([_areas(folds, distinct, own) for own in zip(*chances, strict=True)])
    areas = areas[np.isfinite(areas[:, 0])]
    if not len(areas):
        return np.full(len(distinct), np.nan)
    # Without the only fold that has a class, nothing is known of it, which counts as guessing.
    whole, *without_each = np.nan_to_num(areas, nan=0.5).mean(axis=0)
    return _pseudo_values(whole, np.array(without_each))


def _areas(folds: Ints, distinct: Ints, runs: Sequence[Chances]) -> list[float]:
    """One class's AUC in all the folds together, and then without each of them."""
    rows = [
        (fold, is_own, chance, weight)
        for fold, (own, own_weights, others, other_weights) in zip(folds, runs, strict=True)
        for is_own, side in ((True, (own, own_weights)), (False, (others, other_weights)))
        for chance, weight in zip(*side, strict=True)
    ]
    fold, is_own, chances, weights = map(np.array, zip(*rows, strict=True))
    kept = [weights, *(weights * (fold != each) for each in distinct)]
    return [auc(is_own, chances, each) for each in kept]


def _score(metric: str, tally: Floats) -> float:
    if metric not in ("rmse", "r2"):
        return scores_of_class_tallies(tally.reshape(3, -1).round(9))[metric]
    mse, mean, mean_square = tally[1:] / tally[0]
    if metric == "rmse":
        return float(np.sqrt(max(mse, 0)))
    variance = mean_square - mean**2
    return float(1 - mse / variance) if variance > 1e-12 * mean_square else np.nan
