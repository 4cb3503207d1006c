"""How well one class is told from the rest, by out-of-fold predictions."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.metrics import confusion

BINS = 10
ROC_STEPS = 100


class CalibrationCurve(NamedTuple):
    """For each tenth of the range of chances that has predictions in it."""

    predicted: Floats  # their mean chance
    observed: Floats  # the share of them that is positive
    counts: Ints


class Detection(NamedTuple):
    """A figure that is undefined is NaN."""

    precision: float
    recall: float
    specificity: float
    f1: float
    brier: float
    roc: tuple[Floats, Floats]  # the shares of negative and of positive rows that are flagged
    calibration: CalibrationCurve


def detection(predictions: Predictions, positive: int) -> Detection:
    """The figures and curves for finding the class at this position."""
    actual, flagged = predictions.actual == positive, predictions.answers == positive
    chances = predictions.chances[:, positive].astype(np.float64).clip(0, 1)
    weights = predictions.weights.values if predictions.weights else np.ones(len(actual))
    counts = confusion(1 * actual, 1 * flagged, 2, weights)
    (passed, false_alarms), (missed, found) = counts.tolist()
    return Detection(
        precision=_share(found, found + false_alarms),
        recall=_share(found, found + missed),
        specificity=_share(passed, passed + false_alarms),
        f1=_share(2 * found, 2 * found + missed + false_alarms),
        brier=float(np.average((chances - actual) ** 2, weights=weights)),
        roc=_roc(actual, chances, weights),
        calibration=_calibration(actual, chances, weights),
    )


def _roc(actual: Bools, chances: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Evenly spaced points along the curve, however many rows made it."""
    if actual.all() or not actual.any():
        return np.empty(0), np.empty(0)
    _, place = np.unique(-chances, return_inverse=True)
    x = np.append(0, np.bincount(place, weights * ~actual).cumsum() / (weights @ ~actual))
    y = np.append(0, np.bincount(place, weights * actual).cumsum() / (weights @ actual))
    along = np.linspace(0, 2, ROC_STEPS + 1)
    return np.interp(along, x + y, x), np.interp(along, x + y, y)


def _calibration(actual: Bools, chances: Floats, weights: Floats) -> CalibrationCurve:
    bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], chances)
    place = np.unique(bins, return_inverse=True)[1]
    cases = np.bincount(place, weights)
    predicted = np.bincount(place, weights * chances) / cases
    observed = np.bincount(place, weights * actual) / cases
    return CalibrationCurve(predicted, observed, np.rint(cases).astype(int))


def _share(part: float, whole: float) -> float:
    return part / whole if whole else np.nan
