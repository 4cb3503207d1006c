"""Whole comparisons and fits, whose figures are held to what new rows or a formula give."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from fuzzyweb.engine import InputError, fit, read_table
from fuzzyweb.engine.evaluation import comparing
from fuzzyweb.engine.evaluation.experiments.contenders import Contender, Start
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset
from fuzzyweb.engine.evaluation.experiments.defining import define
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.evaluation.experiments.runs import Record, perform
from fuzzyweb.engine.evaluation.statistics.comparison import compare
from fuzzyweb.engine.evaluation.statistics.cross_validation import CrossValidation
from fuzzyweb.engine.tables.validation.folds import Folds, Validation
from fuzzyweb.engine.tables.validation.outline import Outline
from tests.engine.evaluation.made_up import UNFINISHED, compared
from tests.engine.samples import smooth


def comparison_of(table, *methods, metric=None, start=None, **validation):
    grids = (Contender.grid(name, start=start if name == "refit" else None) for name in methods)
    contenders = [each for grid in grids for each in grid]
    definition = define([Dataset("t", "", Outline.of(table))], contenders, validation, metric)
    folds = definition.folds(0, table)
    records = [
        Record(cell, perform(folds, contenders[cell.contender], cell.fold, cell.seed).figures)
        for cell in definition.cells()
    ]
    return compare(definition, [("t", table.task)], records)


def scores_of(table, *methods, **options):
    [found] = comparison_of(table, *methods, **options).tables
    return {row.contender.method: row.test.mean for row in found.rows} | {"guess": found.guess.mean}


def test_one_row_in_each_fold_still_gives_the_root_of_the_mean_square():
    x, y = np.random.default_rng(0).lognormal(size=(2, 12))
    table, errors = read_table({"x": x, "y": y}), (y - y.mean()) * 12 / 11
    rmse = np.sqrt(np.mean(errors**2))
    assert scores_of(table, "mean", folds=12) == pytest.approx({"mean": rmse, "guess": rmse})
    r2 = scores_of(table, "mean", folds=12, metric="r2")["mean"]
    assert r2 == pytest.approx(1 - rmse**2 / y.var())


def test_folds_that_lack_a_class_do_not_overrate_a_constant_answer():
    machine = np.arange(320) // 20
    state = np.array(["ok"] * 12 + ["worn"] * 2 + ["cracked"] * 2)[machine]
    heat = np.random.default_rng(0).normal(size=320)
    table = read_table({"machine_id": machine * 7, "heat": heat, "state": state})
    assert scores_of(table, "mean") == pytest.approx({"mean": 1 / 3, "guess": 1 / 3})


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "macro_f1"])
def test_guessing_gets_a_half_of_even_classes_with_one_row_in_each_fold(metric):
    table = read_table({"x": np.random.default_rng(0).normal(size=12), "y": ["a", "b"] * 6})
    assert scores_of(table, "mean", folds=12, metric=metric)["guess"] == pytest.approx(0.5)


def test_the_auc_of_tiny_folds_compares_no_chances_from_different_fits():
    """A fold that tests more of a class has learned from less of it, and gives it less chance."""
    table = read_table({"x": np.random.default_rng(0).normal(size=24), "y": list("aaab" * 6)})
    assert scores_of(table, "mean", folds=4) == {"mean": 0.5, "guess": 0.5}
    [found] = comparison_of(table, "naive-bayes", folds=4).tables
    tested = CrossValidation.of_fits(Folds(table, found.validation), found.rows[0].contender, 1, id)
    areas = [roc_auc_score(each.actual, each.chances[:, 1]) for each in tested.by_fold]
    assert found.rows[0].test.mean == pytest.approx(np.mean(areas))
    assert tested.score(found.metric).mean == pytest.approx(np.mean(areas))


def test_folds_of_one_row_have_no_auc_and_are_judged_by_balanced_accuracy():
    table = read_table({"x": np.random.default_rng(0).normal(size=12), "y": list("aaab" * 3)})
    [found] = comparison_of(table, "mean", folds=12).tables
    assert (found.metric.name, found.rows[0].test.mean) == ("balanced_accuracy", pytest.approx(0.5))
    verdict = comparison_of(table, "mean", folds=12, metric="auc").verdict
    assert "AUC is undefined in 12 folds" in str(verdict)


def test_with_a_rare_third_class_compact_is_balanced_under_its_own_label():
    table = read_table(smooth("classification", rows=200, labels="a" * 10 + "b" * 9 + "c"))
    found = comparing.compare(table, ["compact", "mean"], folds=2, control="compact")
    assert found.definition.contenders[0].settings["class_weights"] == "balanced"
    assert "as if all classes were equally common" in str(found.verdict)


def test_the_baselines_decide_as_a_balanced_compact_does():
    # No region has "c" as its likeliest class, but five in six of its cases are in the east.
    cells = {"region": list("nnnssseee"), "y": list("abc" * 3)}
    cells["n"] = [900, 90, 10, 90, 900, 10, 500, 400, 100]
    table = read_table(cells, target="y", weight="n", weight_kind="counts")
    [found] = comparing.compare(table, ["compact", "linear", "mean"], folds=2).tables
    scores = {row.contender.method: row.test.mean for row in found.rows}
    assert scores == pytest.approx({"compact": 0.695, "linear": 0.695, "mean": 1 / 3}, abs=0.01)
    [alone] = comparing.compare(table, "linear", folds=2).tables
    assert alone.rows[0].test.mean == pytest.approx(0.53, abs=0.01)


def test_a_class_that_no_row_has_stops_no_direction_or_refit():
    def rows(seed):
        x = np.random.default_rng(seed).uniform(size=80)
        return {"x": x, "y": pd.Categorical(np.where(x > 0.7, "hi", "lo"), ["hi", "never", "lo"])}

    start = fit(rows(0), increasing="x").rule_base
    with pytest.warns(UserWarning, match="test on a file of new rows"):
        found = comparing.compare(rows(1), "compact", folds=2, increasing="x", start=start)
    assert [row.test.mean > 0.9 for row in found.tables[0].rows] == [True, True]
    assert repr(found).count("Directions refer to the chance of “hi”.") == 1


def test_a_table_of_counts_scores_as_its_cases_do():
    cells = {"sex": list("ffmm"), "saved": ["no", "yes"] * 2, "n": [300, 700, 900, 100]}
    found = scores_of(read_table(cells, target="saved", weight="n"), "linear", "tree", "mean")
    assert found == pytest.approx({"linear": 0.8, "tree": 0.8, "mean": 0.6, "guess": 0.6}, abs=0.01)


def test_a_survey_scores_as_its_population_does():
    x = np.random.default_rng(0).normal(size=400)
    y = np.where(np.arange(400) % 2, 10.0, 0.0) + x
    table = read_table({"x": x, "w": np.where(np.arange(400) % 2, 0.5, 49.5), "y": y}, weight="w")
    assert scores_of(table, "linear")["linear"] == pytest.approx(np.sqrt(0.99), abs=0.05)
    outcome = perform(Folds(table, Validation()), *Contender.grid("mean"), 0, 1)
    stored = Predictions.from_bytes(outcome.predictions.to_bytes())
    assert (stored.weights.values == table.weights.values[stored.rows]).all()
    with pytest.raises(InputError, match="wm counts all rows alike, but “w” gives them weights"):
        scores_of(table, "wm")


def test_baselines_learn_the_rate_and_are_judged_by_the_deviance():
    rng = np.random.default_rng(0)
    young, years = rng.random(600) < 0.3, rng.uniform(0.1, 30, 600)
    expected = years * np.where(young, 0.6, 0.2)
    claims = rng.poisson(expected)
    table = read_table({"young": young, "years": years, "claims": claims}, exposure="years")
    found = scores_of(table, "linear", "tree", "mean")
    best = 2 * np.mean(claims * np.log(np.maximum(claims, 1e-9) / expected) - claims + expected)
    assert [found["linear"], found["tree"]] == pytest.approx([best] * 2, rel=0.02)
    assert found["mean"] == pytest.approx(found["guess"])
    assert found["guess"] > 1.5 * best


def test_a_forest_of_rates_does_not_chase_single_claims():
    rng = np.random.default_rng(0)
    age, years = rng.uniform(18, 80, 1000), rng.uniform(0.1, 3, 1000)
    claims = rng.poisson(years * np.where(age < 30, 1, 0.3))
    table = read_table({"age": age, "years": years, "claims": claims}, exposure="years")
    found = scores_of(table, "forest", folds=2)
    assert found["forest"] < found["guess"]


def test_a_model_keeps_the_score_of_its_own_folds_when_another_is_stopped():
    [table] = compared({"a": [1, 2, 3, 4, 5], "b": [9, *[UNFINISHED] * 4]}).tables
    assert table.score_of(0).mean == 1
    assert table.on_own_folds(0).score_of(0).mean == 3


def test_the_verdict_gives_the_size_of_the_fit_on_all_rows():
    x = np.random.default_rng(0).lognormal(size=(3, 60))
    table = read_table({"a": x[0], "b": x[1], "y": x[0] + x[1]})
    n_rules = len(fit(table, "wm").rule_base.rules)
    assert f"wm, with {n_rules} rules" in str(comparison_of(table, "wm").verdict)


def test_a_model_that_has_learned_from_the_rows_gets_no_test_score_in_a_refit():
    def noise(seed):
        return read_table(
            dict(zip("aby", np.random.default_rng(seed).random((3, 150)), strict=True))
        )

    start = Start.of("mine", fit(noise(0), "wm", labels=3).rule_base)
    seen, new = (comparison_of(noise(seed), "refit", "mean", start=start) for seed in (0, 1))
    assert [row.rank for row in seen.tables[0].rows] == [1, None]
    assert "“mine” has already learned from these rows" in str(seen.verdict)
    assert not seen.ranking.offered and len(new.tables[0].compared) == 2


def visits(n_patients, each, seed):
    rng = np.random.default_rng(seed)
    who = np.repeat(range(n_patients), each)
    age, bmi, own = rng.normal(size=(3, n_patients)).round(2)[:, who]
    return {"who": 7 * who, "age": age, "bmi": bmi, "y": age + own}


@pytest.mark.parametrize("told", ["as a group", "by its name", "by copies"])
def test_the_interval_of_a_fit_holds_for_new_patients(told):
    """From 60 patients, one interval's share is 90% give or take 5, so several are averaged."""
    new, shares = visits(1000, 1, 99), []
    for seed in range(5):
        columns = visits(60, 8, seed)
        who = columns.pop("who")
        if told != "by copies":
            columns["y"] = columns["y"] + np.random.default_rng(2).normal(0, 0.1, len(who))
            columns = {"patient_id" if told == "by its name" else "who": who} | columns
        model = fit(read_table(columns), group="who" if told == "as a group" else None).rule_base
        lower, upper = model.interval(read_table(new))
        shares.append(np.mean((lower <= new["y"]) & (new["y"] <= upper)))
    assert np.mean(shares) > 0.85


def test_a_time_that_gives_no_order_is_refused():
    with pytest.raises(InputError, match="“shift” gives no order"):
        fit({"shift": ["early", "late"] * 20, "x": range(40), "y": np.arange(40) / 3}, time="shift")


def test_a_fit_on_a_log_promises_no_more_than_later_rows_give():
    a, b, level = np.random.default_rng(0).normal(size=(3, 600)).cumsum(axis=1)
    table = read_table({"time": np.arange(600) / 2, "a": a, "b": b, "level": level})
    ordered, shuffled = (fit(table, shuffle=each).rule_base for each in (False, True))
    assert "time" in [each.name for each in ordered.inputs]
    assert ordered.reference.expected.score > 2 * shuffled.reference.expected.score


def test_the_verdict_says_that_its_scores_are_weighted():
    x, weight, y = np.random.default_rng(0).random((3, 40))
    table = read_table({"x": x, "share": weight, "y": y}, weight="share")
    assert "count each row by “share”" in str(comparison_of(table, "mean").verdict)
