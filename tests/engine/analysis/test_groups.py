"""Observed against predicted, for groups of rows."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine import read_table
from fuzzyweb.engine.analysis.groups import Judged
from fuzzyweb.engine.metrics import METRICS
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.variables.exposure import Exposure
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.tables.weights import Weights

NUMBER = Vocabulary("y", (NumberInput("x", 0, 1, 0, ()),))
CLASSES = replace(NUMBER, classes=("no", "yes"))
RMSE, AUC = METRICS["rmse"], METRICS["auc"]


def column(cells):
    return read_table({"c": cells, "y": np.arange(len(cells)) % 3}, target="y")["c"]


def judged(model, truth, predicted, rows=None, **more):
    chances = np.column_stack([1 - predicted, predicted]) if model.classes else None
    answers = 1 * (predicted > 0.5) if model.classes else predicted
    found = Prediction(answers, np.ones(len(truth), bool), chances)
    return Judged(model, truth, found, rows or Observations(Weights.equal(len(truth))), **more)


def drawn(model, predicted, rng):
    noise = rng.normal(size=len(predicted))
    return 1 * (rng.random(len(predicted)) < predicted) if model.classes else predicted + noise


@pytest.mark.parametrize(("model", "metric"), [(NUMBER, RMSE), (CLASSES, AUC)])
def test_only_the_group_that_is_mispredicted_is_called_so(model, metric):
    rng, names = np.random.default_rng(0), np.tile(list("abcde"), 600)
    predicted = rng.uniform(0.1, 0.6, 3000)
    truth = drawn(model, predicted + 0.25 * (names == "c"), rng)
    groups = judged(model, truth, predicted).by_column(column(names), metric)
    assert [group.name for group in groups if group.is_off] == ["c"]
    for group in groups:
        own = names == group.name
        assert (group.predicted, group.observed.value) == pytest.approx(
            (predicted[own].mean(), truth[own].mean())
        )
        assert group.score.low < group.score.value < group.score.high


@pytest.mark.parametrize("model", [NUMBER, CLASSES])
def test_the_intervals_of_a_calibrated_model_hold_its_predictions(model):
    rng, curves = np.random.default_rng(1), []
    for _ in range(40):
        predicted = rng.beta(1, 6, 1000)
        curves.append(judged(model, drawn(model, predicted, rng), predicted).calibration())
    held = [g.observed.low <= g.predicted <= g.observed.high for curve in curves for g in curve]
    assert 0.92 < np.mean(held) < 0.99
    assert sum(any(group.is_off for group in curve) for curve in curves) <= 5


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a"] * 50 + ["b"] * 25 + list("cdefg") * 5, {"a": 50, "b": 25, "(all others)": 25}),
        (["a"] * 50 + ["b"] * 25 + ["c"] * 3, {"a": 50, "(all others)": 28}),
        ([0] * 60 + [1] * 30 + [None] * 20, {"0": 60, "1": 30, "(missing)": 20}),
        (list(range(60)), {"under 24": 24, "24 or more": 36}),
        (
            [f"2024-0{month}-{day:02}" for month in (1, 2) for day in range(1, 26)],
            {"2024-01": 25, "2024-02": 25},
        ),
        (list("ab") * 9, {}),
    ],
)
def test_no_group_has_under_twenty_rows_not_even_by_subtraction(cells, expected):
    zeros = np.zeros(len(cells))
    groups = judged(NUMBER, zeros, zeros).by_column(column(cells), RMSE)
    assert {group.name: group.n_cases for group in groups} == expected


def test_a_table_of_counts_gives_the_figures_of_its_cases():
    truth, predicted, counts = np.array([0, 1, 0, 1]), np.repeat([0.2, 0.7], 2), [90, 10, 30, 70]
    rows = Observations(Weights(*np.array([counts, counts], float)), True)
    (counted,) = judged(CLASSES, truth, predicted, rows).overall(AUC)
    (each,) = judged(CLASSES, truth.repeat(counts), predicted.repeat(counts)).overall(AUC)
    assert [*counted.observed, *counted.score] == pytest.approx([*each.observed, *each.score])


def test_rows_of_one_individual_tell_no_more_than_one_row():
    truth = np.random.default_rng(0).normal(size=50)
    rows = Observations(Weights.equal(500), groups=np.arange(50).repeat(10))
    (once,) = judged(NUMBER, truth, np.zeros(50)).overall(RMSE)
    (repeated,) = judged(NUMBER, truth.repeat(10), np.zeros(500), rows).overall(RMSE)
    assert repeated.observed == pytest.approx(once.observed)


def test_with_an_exposure_the_outcome_is_a_rate():
    model, years = replace(NUMBER, exposure=Exposure("t", 1, 9, 1, ())), np.tile([1.0, 9], 50)
    found = judged(model, 3 * years, 2 * years, exposures=years)
    (group,) = found.overall(METRICS["poisson_deviance"])
    assert (group.predicted, group.observed.value, group.is_off) == (2, 3, True)


def test_the_interval_of_a_rare_count_does_not_reach_below_zero():
    claims = np.append(1.0, np.zeros(49))
    (group,) = judged(NUMBER, claims, np.full(50, 0.05)).overall(RMSE)
    assert group.observed.low == 0 < group.observed.value < group.observed.high
