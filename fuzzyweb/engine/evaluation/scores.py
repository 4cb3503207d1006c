"""How close answers are to the truth. A score that is undefined is NaN."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.table import MISSING, UNSEEN, Column

Scores: TypeAlias = dict[str, float]


def score_answers(
    target: Column, classes: Sequence[str], answers: np.ndarray, covered: Bools
) -> Scores:
    """Score numbers, or positions in `classes`, on the rows that have a target."""
    truth, known = truth_of(target, classes)
    if not known.any():
        raise InputError(f"No row has a value for “{target.name}”, so there is nothing to score.")
    measure = classification_scores if classes else regression_scores
    return {**measure(truth[known], answers[known]), "coverage": float(covered[known].mean())}


def truth_of(target: Column, classes: Sequence[str]) -> tuple[np.ndarray, Bools]:
    """The target in the form of a model's answers, and which rows have one.

    Classes that the model does not know get positions after its own, so they count as errors.
    """
    if not classes:
        numbers = target.numbers()
        return numbers, ~np.isnan(numbers)
    codes = target.codes(classes).astype(np.intp)
    unseen = codes == UNSEEN
    codes[unseen] = len(classes) + np.unique(target.values[unseen], return_inverse=True)[1]
    return codes, codes != MISSING


def regression_scores(truth: Floats, answers: Floats) -> Scores:
    errors = np.abs(answers - truth)
    mse = float(np.mean(errors**2))
    return {
        "rmse": mse**0.5,
        "mae": float(errors.mean()),
        "max_error": float(errors.max()),
        "r2": 1 - mse / float(truth.var()) if np.ptp(truth) else np.nan,
        "half_mse": mse / 2,
    }


def classification_scores(truth: Ints, answers: Ints) -> Scores:
    size = int(max(truth.max(), answers.max())) + 1
    actual, predicted, right = (
        np.bincount(codes, minlength=size) for codes in (truth, answers, truth[truth == answers])
    )
    present, named = actual > 0, actual + predicted > 0
    return {
        "accuracy": float(right.sum() / len(truth)),
        "balanced_accuracy": float(np.mean(right[present] / actual[present])),
        "macro_f1": float(np.mean(2 * right[named] / (actual + predicted)[named])),
    }


def confusion(truth: Ints, answers: Ints, n_classes: int) -> Ints:
    """Counts of rows, by actual class down and predicted class across."""
    pairs = truth.astype(np.intp) * n_classes + answers
    return np.bincount(pairs, minlength=n_classes**2).reshape(n_classes, n_classes)
