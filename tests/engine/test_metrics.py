"""Each score agrees with scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics as reference

from fuzzyweb.engine import metrics


def test_the_scores_of_numbers():
    truth, answers = np.random.default_rng(0).normal(size=(2, 200))
    assert metrics.regression_scores(truth, answers) == pytest.approx(
        {
            "rmse": reference.root_mean_squared_error(truth, answers),
            "mae": reference.mean_absolute_error(truth, answers),
            "max_error": reference.max_error(truth, answers),
            "r2": reference.r2_score(truth, answers),
            "half_mse": reference.mean_squared_error(truth, answers) / 2,
        }
    )


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_scores_of_classes_with_tied_chances(n_classes):
    rng = np.random.default_rng(0)
    votes = rng.integers(1, 5, (300, n_classes)) * np.arange(1, n_classes + 1)
    chances = votes / votes.sum(axis=1, keepdims=True)
    truth, answers = rng.multinomial(1, chances).argmax(axis=1), chances.argmax(axis=1)
    ranked = chances[:, 1] if n_classes == 2 else chances
    found = metrics.classification_scores(truth, answers) | metrics.chance_scores(truth, chances)
    assert found == pytest.approx(
        {
            "accuracy": reference.accuracy_score(truth, answers),
            "balanced_accuracy": reference.balanced_accuracy_score(truth, answers),
            "macro_f1": reference.f1_score(truth, answers, average="macro"),
            "kappa": reference.cohen_kappa_score(truth, answers),
            "auc": reference.roc_auc_score(truth, ranked, multi_class="ovr"),
            "log_loss": reference.log_loss(truth, chances),
            "brier": reference.brier_score_loss(truth, ranked),
        }
    )


def test_a_weight_counts_as_that_many_rows():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 6, 200)
    votes = rng.integers(1, 5, (200, 3))
    chances, classes = votes / votes.sum(axis=1, keepdims=True), rng.integers(0, 3, 200)
    for score, truth, answers in (
        (metrics.regression_scores, *rng.normal(size=(2, 200))),
        (metrics.classification_scores, classes, chances.argmax(axis=1)),
        (metrics.chance_scores, classes, chances),
    ):
        repeated = score(truth.repeat(counts), answers.repeat(counts, axis=0))
        assert score(truth, answers, counts / 7) == pytest.approx(repeated)


def test_counts_over_an_exposure_are_judged_by_their_deviance():
    rng = np.random.default_rng(0)
    answers, weights = rng.uniform(0.1, 3, (2, 200))
    truth = 1.0 * rng.poisson(answers)
    found = metrics.regression_scores(truth, answers, weights, has_exposure=True)
    expected = reference.mean_poisson_deviance(truth, answers, sample_weight=weights)
    assert found[metrics.headline_metric([], has_exposure=True).name] == pytest.approx(expected)


def test_a_class_that_the_model_does_not_know_had_no_chance():
    found = metrics.chance_scores(np.array([0, 2]), np.array([[1.0, 0], [0.5, 0.5]]))
    assert found["log_loss"] == pytest.approx(-np.log(metrics.LEAST_CHANCE) / 2)
    assert found["brier"] == pytest.approx(1.5 / 4)


@pytest.mark.parametrize(
    ("targets", "name"),
    [
        ([[]], "rmse"),
        ([[70, 30]], "accuracy"),
        ([[71, 0, 29]], "auc"),
        ([[48, 47, 5]], "balanced_accuracy"),
        ([[40, 35, 25]], "accuracy"),
        ([[80, 15, 5]], "balanced_accuracy"),
        ([[95, 5], [50, 50]], "auc"),
        ([[95, 5], [30, 30, 30]], "balanced_accuracy"),
    ],
)
def test_the_headline_suits_the_classes(targets, name):
    assert metrics.headline_metric(*targets).name == name
