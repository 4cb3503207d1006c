from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from fuzzyweb.engine import FuzzyClassifier, FuzzyRegressor, InputError, fit, read_table
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.tables.column_format import ColumnFormat
from tests.engine.samples import smooth

ESTIMATORS = {"classification": FuzzyClassifier, "regression": FuzzyRegressor}
KNOWN_TO_FAIL = {
    "check_sample_weight_equivalence_on_dense_data": "It allows a difference of 1e-7, and the"
    " search adds up in single precision."
}


def frame_and_target(task):
    frame = pd.DataFrame(smooth(task))
    return frame, frame.pop("y")


@parametrize_with_checks(
    [FuzzyClassifier(), FuzzyRegressor()], expected_failed_checks=lambda estimator: KNOWN_TO_FAIL
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_scikit_learns_check_of_column_names(estimator):
    check_dataframe_column_names_consistency(estimator.__name__, estimator())


@pytest.mark.parametrize(("name", "task"), [(n, t) for n, m in METHODS.items() for t in m.tasks])
def test_any_method_learns_the_same_model_as_fit(name, task):
    preset = "quick" if "quick" in METHODS[name].presets else None
    estimator = ESTIMATORS[task](name, preset=preset).fit(*frame_and_target(task))
    table = read_table(smooth(task))
    expected = fit(table, name, preset=preset).rule_base
    assert estimator.rule_base_ == replace(expected, target_format=ColumnFormat())
    answers = estimator.predict(frame_and_target(task)[0])
    assert list(answers) == list(estimator.rule_base_.predict(table))


@pytest.mark.parametrize("frame_type", [pd.DataFrame, pl.DataFrame])
def test_a_frame_keeps_its_names_categories_and_missing_cells(frame_type):
    ids = np.arange(120)
    colours = [("01", "red", None)[row % 3] for row in ids]
    frame = frame_type(
        {"id": ids, "colour (code)": colours, "y": np.where(ids % 7, 1.0 + ids % 2, np.nan)}
    )
    y = pd.Series((ids % 3 == 1) & (ids > 40), name="y")
    estimator = FuzzyClassifier().fit(frame, y)
    model = estimator.rule_base_
    assert [variable.name for variable in model.inputs] == ["id", "colour (code)"]
    assert model.target == "y_"  # since an input has the name "y"
    assert model.inputs[1].categories == ("01", "red")
    assert "colour (code) is" in repr(model)
    assert estimator.score(frame, y) > 0.95
    assert estimator.predict(frame[:1]).dtype == bool
    assert len(estimator.covered(frame)) == 120


def test_a_column_that_is_left_out_is_named():
    frame, y = frame_and_target("regression")
    frame["when"] = pd.date_range("2020-01-01", periods=len(frame))
    with pytest.warns(UserWarning, match="“when” is not used"):
        FuzzyRegressor().fit(frame, y)


def test_a_grid_search_varies_methods_and_settings_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), FuzzyRegressor())
    grid = {"fuzzyregressor__method": ["wm"], "fuzzyregressor__settings__labels": np.array([2, 7])}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise")
    search.fit(*frame_and_target("regression"))
    assert len(search.best_estimator_[-1].rule_base_.inputs[0].terms) == 7
    assert search.best_estimator_[-1].rule_base_.inputs[0].name == "a"


def test_a_method_for_the_other_task_is_refused():
    with pytest.raises(InputError, match="wm predicts numbers"):
        FuzzyClassifier("wm").fit(*frame_and_target("classification"))


def test_the_main_settings_are_parameters():
    frame, y = frame_and_target("regression")
    assert len(FuzzyRegressor(max_rules=1).fit(frame, y).rule_base_.rules) == 1
    with pytest.raises(InputError, match="given twice"):
        FuzzyRegressor(max_rules=1, settings={"max_rules": 2}).fit(frame, y)
    with pytest.raises(InputError, match="wm has no setting “max_rules”"):
        FuzzyRegressor("wm", max_rules=1).fit(frame, y)


def test_importances_and_intervals_follow_the_columns_and_rows_given():
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=400)
    frame = pd.DataFrame({"same": 1.0, "day": days, "noise": rng.random(400), "a": rng.random(400)})
    y = 10 * (days.day_of_week > 4) + 4 * frame.a + rng.normal(0, 0.3, 400)
    estimator = FuzzyRegressor().fit(frame, y)
    same, day, noise, a = estimator.feature_importances_
    assert same == 0 and day > a > 0.1 > noise
    assert same + day + noise + a == pytest.approx(1)
    lower, upper = estimator.predict_interval(frame, level=0.8).T
    assert 0.7 < np.mean((lower <= y) & (y <= upper)) < 0.92


@pytest.mark.parametrize("task", ESTIMATORS)
def test_a_count_gives_the_model_of_that_many_copies(task):
    frame, y = frame_and_target(task)
    counts = np.random.default_rng(0).integers(0, 5, len(y))
    copies = np.repeat(np.arange(len(y)), counts)
    weighted = ESTIMATORS[task](weight_kind="counts").fit(frame, y, counts)
    repeated = ESTIMATORS[task]().fit(frame.iloc[copies], y.iloc[copies])
    assert weighted.rule_base_.n_conditions == repeated.rule_base_.n_conditions > 0
    method = "predict" if task == "regression" else "predict_proba"
    answers, expected = (getattr(each, method)(frame) for each in (weighted, repeated))
    assert answers == pytest.approx(expected, abs=1e-3 * np.ptp(expected))


def test_a_class_with_no_weight_keeps_its_place_among_the_classes():
    x = np.linspace(0, 3, 300, endpoint=False)
    y = np.array(list("abc"))[x.astype(int)]
    estimator = FuzzyClassifier(weight_kind="counts").fit(x[:, None], y, y != "a")
    assert list(estimator.predict([[1.5], [2.5]])) == ["b", "c"]
    assert estimator.predict_proba([[1.5]])[0] == pytest.approx([0, 1, 0], abs=0.1)


def test_sample_weights_give_the_model_of_a_weighted_table():
    frame, y = frame_and_target("regression")
    weights = np.where(y > y.median(), 7.5, 0.5)
    estimator = FuzzyRegressor(weight_kind="survey").fit(frame, y, weights)
    table = read_table(frame.assign(w=weights, y=y), weight="w", weight_kind="survey")
    assert estimator.predict(frame) == pytest.approx(fit(table).rule_base.predict(frame))
    with pytest.raises(InputError, match="negative in row"):
        FuzzyRegressor().fit(frame, y, -weights)
    with pytest.raises(InputError, match="wm"):
        FuzzyRegressor("wm").fit(frame, y, weights)
