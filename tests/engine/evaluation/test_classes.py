import numpy as np
import pytest
from sklearn import calibration, metrics

from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.evaluation.statistics.curves import detection


def predictions(actual, second):
    shares = np.column_stack([1 - second, second])
    rows = np.arange(len(actual))
    return Predictions(rows, actual, shares.argmax(axis=1), rows >= 0, shares)


@pytest.mark.parametrize("positive", [0, 1])
def test_the_figures_match_scikit_learn_on_tied_scores(positive):
    rng = np.random.default_rng(0)
    second = (rng.integers(20, size=500) + 0.5) / 20
    actual = (rng.random(500) < second**2).astype(int)
    both = Predictions.pooled(
        [predictions(actual[:99], second[:99]), predictions(actual[99:], second[99:])]
    )
    found = detection(both, positive)
    truth, flagged, scores = actual == positive, both.answers == positive, both.chances[:, positive]
    assert found.precision == pytest.approx(metrics.precision_score(truth, flagged))
    assert found.recall == pytest.approx(metrics.recall_score(truth, flagged))
    assert found.specificity == pytest.approx(metrics.recall_score(~truth, ~flagged))
    assert found.f1 == pytest.approx(metrics.f1_score(truth, flagged))
    assert found.brier == pytest.approx(metrics.brier_score_loss(truth, scores))
    assert metrics.auc(*found.roc) == pytest.approx(metrics.roc_auc_score(truth, scores), abs=0.002)
    observed, predicted = calibration.calibration_curve(truth, scores, n_bins=10)
    assert found.calibration.observed == pytest.approx(observed)
    assert found.calibration.predicted == pytest.approx(predicted)


def test_what_is_undefined_is_nan():
    found = detection(predictions(np.zeros(4, int), np.full(4, 0.2)), 1)
    assert np.isnan([found.precision, found.recall]).all()
