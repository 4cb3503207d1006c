"""Every score: its name, its format and how it is computed. A score that is undefined is NaN.

`sklearn.metrics` takes 1.2 s to import, which is more than all of `fuzzyweb fit`, so the formulas
are written out here. The tests hold each of them to scikit-learn. Wherever `weights` may be given,
a row with a weight of 2 counts as two equal rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.positive import NEAR_EVEN
from fuzzyweb.engine.tables.table import MISSING, UNSEEN, Column, Task

Scores: TypeAlias = dict[str, float]

LEAST_CHANCE = 1e-6  # in the log loss and the deviance, which an answer of 0 would make infinite


@dataclass(frozen=True)
class Metric:
    """A score by which methods can be compared."""

    name: str
    title: str  # as it stands inside a sentence
    meaning: str
    task: Task
    is_error: bool = False  # Lower is better, and 0 is perfect. The others are at most 1.
    is_share: bool = False  # It counts rows, and is shown as a percentage.
    judges_chances: bool = False  # and so stays the same when a threshold moves
    needs_exposure: bool = False
    undefined_where: str = ""

    @property
    def sign(self) -> int:
        """What to multiply a score by, so that more is better."""
        return -1 if self.is_error else 1

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    def format(self, score: float) -> str:
        return self.rounded(score)[0]

    def rounded(self, mean: float, spread: float | None = None) -> list[str]:
        """A mean and, if it has one, its spread to the same decimal place."""
        values = [mean] if spread is None else [mean, spread]
        if not np.isfinite(mean):
            return ["–"]
        if self.is_share:
            return [f"{mean:.1%}", *(f"{100 * value:.1f}" for value in values[1:])]
        power = int(f"{mean:.3e}".partition("e")[2])
        if not self.is_error:
            power = max(power, 0)
        layout = f",.{max(0, 3 - power)}f" if -5 < power < 12 else ".3e"
        return [format(value, layout) for value in values]


_ALL = (
    Metric(
        "rmse",
        "RMSE",
        "The typical error, where large ones count more.",
        "regression",
        is_error=True,
    ),
    Metric("mae", "MAE", "The average size of an error.", "regression", is_error=True),
    Metric(
        "r2",
        "R²",
        "The share of the target's variance that is explained.",
        "regression",
        undefined_where="the test rows all have the same target",
    ),
    Metric("max_error", "largest error", "The worst error in a fold.", "regression", is_error=True),
    Metric(
        "half_mse",
        "MSE/2",
        "Half the mean squared error, as in papers.",
        "regression",
        is_error=True,
    ),
    Metric(
        "poisson_deviance",
        "Poisson deviance",
        "The usual error of counts, where a miss matters more when few were expected.",
        "regression",
        is_error=True,
        needs_exposure=True,
    ),
    Metric(
        "accuracy",
        "accuracy",
        "The share of rows with the right class.",
        "classification",
        is_share=True,
    ),
    Metric(
        "balanced_accuracy",
        "balanced accuracy",
        "The share that is right in each class, averaged over the classes.",
        "classification",
        is_share=True,
    ),
    Metric(
        "macro_f1",
        "macro F1",
        "Precision and recall in one figure, averaged over the classes.",
        "classification",
        is_share=True,
    ),
    Metric(
        "kappa",
        "kappa",
        "How far the accuracy is from chance (0) towards perfect (1).",
        "classification",
        undefined_where="the test rows and the answers all have one class",
    ),
    Metric(
        "auc",
        "AUC",
        "How often a row of a class gets a higher chance of it than another row does.",
        "classification",
        judges_chances=True,
        undefined_where="the test rows all have one class",
    ),
    Metric(
        "log_loss",
        "log loss",
        "How wrong the chances are, where a sure mistake counts most.",
        "classification",
        is_error=True,
        judges_chances=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared error of the chances.",
        "classification",
        is_error=True,
        judges_chances=True,
    ),
)
METRICS = {metric.name: metric for metric in _ALL}


def metrics_for(*tasks: Task, has_exposure: bool = False) -> list[Metric]:
    """The metrics that suit any of these tasks."""
    return [m for m in _ALL if m.task in tasks and (has_exposure or not m.needs_exposure)]


def metric_for(task: Task, *names: str | None) -> Metric:
    """The first of the named metrics that suits the task, or else RMSE or accuracy."""
    suitable = {metric.name: metric for metric in metrics_for(task, has_exposure=True)}
    return next((suitable[name] for name in names if name in suitable), metrics_for(task)[0])


def require_metric(name: str | None, *tasks: Task, has_exposure: bool = False) -> None:
    """Refuse the name of a metric that suits none of these tasks."""
    offered = [metric.name for metric in metrics_for(*tasks, has_exposure=has_exposure)]
    if name is not None and name not in offered:
        raise InputError(f"There is no metric “{name}” here. Choose from: {', '.join(offered)}.")


def headline_metric(*class_counts: Sequence[float], has_exposure: bool = False) -> Metric:
    """The score to judge by where nobody has chosen one.

    Args:
        class_counts: For each target, how many cases each class has. A number has no classes.
        has_exposure: Whether every target is a count over an exposure.
    """
    targets = [[count for count in counts if count] for counts in class_counts if any(counts)]
    if not targets:
        return METRICS["poisson_deviance" if has_exposure else "rmse"]
    if all(max(counts) / min(counts) <= NEAR_EVEN for counts in targets):
        return METRICS["accuracy"]
    return METRICS["auc" if all(len(counts) == 2 for counts in targets) else "balanced_accuracy"]


def headline_metric_of(target: Column, weights: Floats | None, has_exposure: bool) -> Metric:
    """The `headline_metric` of one target."""
    if not target.labels:
        return headline_metric([], has_exposure=has_exposure)
    known = ~target.missing
    counts = np.bincount(target.values[known], None if weights is None else weights[known])
    return headline_metric(counts.tolist())


def class_counts(target: Column) -> list[int]:
    """How many rows have each of a target's labels."""
    return [] if target.kind == "number" else target.label_counts.tolist()


def score_answers(
    target: Column,
    classes: Sequence[str],
    answers: np.ndarray,
    covered: Bools,
    chances: Floats | None = None,
    weights: Floats | None = None,
    has_exposure: bool = False,
) -> Scores:
    """Score a model's answers on the rows that have a target.

    Args:
        target: The true values.
        classes: The model's classes, or none if it predicts a number.
        answers: For each row a number, or a position in `classes`.
        covered: For each row, whether a rule fired.
        chances: Rows x classes. Without them there is no AUC, log loss or Brier score.
        weights: How much each row counts, such as `table.weights.values`.
        has_exposure: Whether the target is a count over an exposure, which adds the deviance.
    """
    truth, known = truth_of(target, classes)
    if weights is not None:
        known &= weights > 0
    if not known.any():
        raise InputError(f"No row has a value for “{target.name}”, so there is nothing to score.")
    rows = slice(None) if known.all() else known
    weights = None if weights is None else weights[rows]
    if classes:
        scores = classification_scores(truth[rows], answers[rows], weights)
        if chances is not None:
            scores |= chance_scores(truth[rows], chances[rows], weights)
    else:
        scores = regression_scores(truth[rows], answers[rows], weights, has_exposure)
    return scores | {"coverage": _mean(covered[rows], weights)}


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


def regression_scores(
    truth: Floats, answers: Floats, weights: Floats | None = None, has_exposure: bool = False
) -> Scores:
    """The scores of numbers, by metric name. No value may be missing, and no weight 0."""
    errors = np.abs(answers - truth)
    mse = _mean(errors**2, weights)
    variance = _mean((truth - _mean(truth, weights)) ** 2, weights) if np.ptp(truth) else 0.0
    scores = {
        "rmse": mse**0.5,
        "mae": _mean(errors, weights),
        "max_error": float(errors.max()),
        "r2": 1 - mse / variance if variance else np.nan,
        "half_mse": mse / 2,
    }
    if has_exposure:
        scores["poisson_deviance"] = _mean(poisson_deviances(truth, answers), weights)
    return scores


def poisson_deviances(truth: Floats, answers: Floats) -> Floats:
    """For each row, 2 (y ln(y / answer) - y + answer). It is NaN for a negative y."""
    answers = np.maximum(answers, LEAST_CHANCE * (truth > 0))
    ratios = np.divide(truth, answers, out=np.ones(len(truth)), where=truth > 0)
    return np.where(truth < 0, np.nan, 2 * (truth * np.log(ratios) - truth + answers))


def classification_scores(truth: Ints, answers: Ints, weights: Floats | None = None) -> Scores:
    """The scores of classes, which are given as positions, by metric name."""
    size = int(max(truth.max(), answers.max())) + 1
    return scores_of_class_tallies(class_tallies(truth, answers, size, weights))


def class_tallies(truth: Ints, answers: Ints, n_classes: int, weights: Floats | None) -> Floats:
    """Three lines, with each class's cases that have it, that are given it, and that do both."""
    is_right = truth == answers
    actual = np.bincount(truth, weights, n_classes)
    predicted = np.bincount(answers, weights, n_classes)
    right = np.bincount(truth, is_right if weights is None else is_right * weights, n_classes)
    return np.array([actual, predicted, right])


def scores_of_class_tallies(tallies: Floats) -> Scores:
    actual, predicted, right = tallies
    present, named = actual > 0, actual + predicted > 0
    accuracy = float(right.sum() / actual.sum())
    by_chance = float((actual / actual.sum()) @ (predicted / predicted.sum()))
    return {
        "accuracy": accuracy,
        "balanced_accuracy": float(np.mean(right[present] / actual[present])),
        "macro_f1": float(np.mean(2 * right[named] / (actual + predicted)[named])),
        "kappa": (accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else np.nan,
    }


def chance_scores(truth: Ints, chances: Floats, weights: Floats | None = None) -> Scores:
    """The scores of chances given as rows x classes. A class beyond them had a chance of 0."""
    n_rows, n_classes = chances.shape
    known = np.flatnonzero(truth < n_classes)
    of_truth = np.zeros(n_rows)
    of_truth[known] = chances[known, truth[known]]
    squares = np.einsum("ij,ij->i", chances, chances, dtype=np.float64)
    brier = _mean(squares - 2 * of_truth + 1, weights)
    # Of two classes, each has the AUC of the other. More are each taken against the rest.
    classes = np.flatnonzero(np.bincount(truth[known])).tolist()
    areas = [auc(truth == each, chances[:, each], weights) for each in classes]
    return {
        "auc": float(np.mean(areas)) if areas else np.nan,
        "log_loss": _mean(log_losses(of_truth), weights),
        "brier": brier / 2 if n_classes == 2 else brier,
    }


def log_losses(of_truth: Floats) -> Floats:
    """For each row, from the chance that its true class was given."""
    return -np.log(np.maximum(of_truth, LEAST_CHANCE))


def auc(is_positive: Bools, scores: Floats, weights: Floats | None = None) -> float:
    """The share of pairs of a positive and another row that are in order. A tie counts half."""
    positives, own_weights = _in_order(scores, weights, is_positive)
    others, other_weights = _in_order(scores, weights, ~is_positive)
    if not own_weights.any() or not other_weights.any():
        return np.nan
    passed = np.append(0, other_weights.cumsum())
    below = passed[others.searchsorted(positives, "left")]
    not_above = passed[others.searchsorted(positives, "right")]
    return _mean((below + not_above) / (2 * passed[-1]), own_weights)


def confusion(
    truth: Ints, answers: Ints, n_classes: int, weights: Floats | None = None
) -> np.ndarray:
    """Counts of cases, by actual class down and predicted class across."""
    pairs = truth.astype(np.intp) * n_classes + answers
    return np.bincount(pairs, weights, n_classes**2).reshape(n_classes, n_classes)


def _in_order(scores: Floats, weights: Floats | None, rows: Bools) -> tuple[Floats, Floats]:
    """The scores of these rows from low to high, and their weights."""
    if weights is None:
        return np.sort(scores[rows]), np.ones(np.count_nonzero(rows))
    order = np.argsort(scores[rows])
    return scores[rows][order], weights[rows][order]


def _mean(values: np.ndarray, weights: Floats | None) -> float:
    return float(np.average(values, weights=weights))
