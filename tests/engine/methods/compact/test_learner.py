from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from fuzzyweb.engine import InputError, fit, read_table
from fuzzyweb.engine.methods.compact.inputs import sample
from fuzzyweb.engine.methods.glm.naming import names_for
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.tables.validation.folds import Folds, Validation
from tests.data import shared
from tests.engine.methods.compact.plain import assert_sound
from tests.engine.samples import smooth, table_of

both_tasks = pytest.mark.parametrize("task", ["regression", "classification"])


def numbered(x, y):
    return table_of({f"x{index}": cells for index, cells in enumerate(x)} | {"y": y})


def named(positions):
    return [f"c{int(position)}" for position in positions]


def read(model):
    return {model.inputs[index].name for index in model.used_inputs}


def test_it_recovers_the_rules_behind_a_table():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100, (6, 1500))
    a, b, c = (
        np.interp(x[i], ends, [0, 1]) for i, ends in enumerate([(20, 50), (60, 90), (30, 40)])
    )
    model = fit(numbered(x, 7 + 30 * a * b - 12 * c + rng.normal(0, 1, 1500))).rule_base
    amounts = sorted(abs(rule.consequent.number) for rule in model.rules)
    assert amounts == pytest.approx([12, 30], abs=1)
    corners = [sorted(term.parameters.values()) for each in model.inputs for term in each.terms]
    assert np.ravel(corners) == pytest.approx([20, 50, 60, 90, 30, 40], abs=2)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_every_rule_is_sound_on_an_untidy_table(n_classes):
    rng = np.random.default_rng(n_classes)
    size, age = rng.gamma(2, 40, 1500), rng.integers(18, 80, 1500).astype(float)
    town, member = rng.integers(8, size=1500), rng.random(1500) < 0.3
    y = np.sqrt(size) * (1 + member) + 4 * (town % 3) - np.abs(age - 45) / 4 + rng.normal(size=1500)
    age[(y > 12) & (rng.random(1500) < 0.3)] = np.nan
    if n_classes:
        y = named(np.digitize(y + rng.normal(0, 2, 1500), [12, 20][: n_classes - 1]))
    columns = {"size": size, "near size": size + rng.normal(0, 20, 1500), "age": age}
    table = table_of(columns | {"town": named(town), "member": member.astype(int), "y": y})
    model = fit(table).rule_base
    assert read(model) >= {"size", "age", "town", "member"}
    assert_sound(model, table)
    assert "member is yes" in str(model) or "member is no" in str(model)
    corners = [c for term in model.inputs[-3].terms for c in term.parameters.values()]
    assert model.inputs[-3].name == "age" and all(corner % 1 == 0 for corner in corners)


def test_separate_effects_get_separate_rules_and_a_copy_gets_none():
    rng = np.random.default_rng(0)
    flags, minutes = (rng.random((4, 2000)) < 0.2).astype(int), rng.gamma(9, 20, 2000)
    y = flags.sum(axis=0) + np.maximum(minutes - 200, 0) / 20 + rng.normal(size=2000)
    model = fit(numbered([*flags, minutes, (0.17 * minutes).round(2)], y)).rule_base
    assert model.n_conditions == len(model.rules) <= 6
    assert len(read(model)) == 5


def test_a_blank_speaks_for_itself_only_where_it_tells_something():
    rng = np.random.default_rng(0)
    x, blank = rng.normal(50, 10, (2, 2000)), rng.random((2, 2000)) < 0.2
    y = 5.0 * blank[0] + x[1] / 10 + rng.normal(size=2000)
    model = fit(numbered(np.where(blank, np.nan, x), y)).rule_base
    rows = table_of({"x0": [50, np.nan, 50], "x1": [50, 50, np.nan]})
    assert model.predict(rows) == pytest.approx([5, 10, 5], abs=0.3)
    assert "x0 is missing" in str(model) and "x1 is missing" not in str(model)


def test_no_trend_stands_in_for_a_cell_being_known():
    """The risk rises with DEBTINC, but is highest where it is blank."""
    model = fit(read_table(shared("everyday/equity.csv"))).rule_base
    assert "IF DEBTINC is missing THEN evidence +" in str(model)


def test_a_number_with_two_values_makes_no_trend():
    rng = np.random.default_rng(0)
    doors = rng.choice([2, 4], 400)
    model = fit(table_of({"doors": doors, "y": doors + rng.normal(size=400)})).rule_base
    assert "IF doors is " in str(model)


@pytest.mark.parametrize("decimals", [1, 8])
def test_a_sharp_threshold_is_stated_and_not_patched_with_other_inputs(decimals):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100, (3, 1500)).round(decimals)
    model = fit(numbered(x, 10 + 8 * (x[0] > 73.3) + rng.normal(0, 0.1, 1500))).rule_base
    assert model.n_conditions == 1
    rows = table_of({"x0": [73.0, 73.6]})
    assert model.predict(rows) == pytest.approx([10, 18], abs=0.1)


@pytest.mark.parametrize("thresholds", [[437.3], [212.8, 730.6]])
def test_thresholds_stay_sharp_where_the_search_sees_a_sample(thresholds, monkeypatch):
    monkeypatch.setattr(sample, "SEARCH_ROWS", 3000)
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1000, (2, 6000))
    y = sum(100 * (cells > at) for cells, at in zip(x, thresholds, strict=False))
    table = numbered(x, y + rng.normal(size=6000))
    assert fit(table).rule_base.score(table)["rmse"] < 3


def test_the_start_is_an_ordinary_case():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8, 3000))
    table = numbered(x, named(x.sum(axis=0) / 2 + rng.logistic(size=3000) > 2))
    model = fit(table).rule_base
    start = replace(model, rules=()).probabilities(table)[0, 1]
    assert 0.1 < (model.probabilities(table)[:, 1] < start).mean() < 0.9


def test_words_are_true_of_the_rows():
    cells, weights = np.arange(1000.0), np.ones(1000)
    ramps = [(880, 960), (650, 750), (150, 250), (700, 720)]
    terms = [Triangle("", foot, top, None) for foot, top in ramps]
    terms += [Triangle("", None, 400, 500), Triangle("", 200, 500, 800), Triangle("", 0, 99, 300)]
    names = names_for([term.outline for term in terms], cells, weights, is_whole=False)
    assert names == ["very high", "", "", "", "fairly low", "medium", ""]
    assert names_for([terms[1].outline], cells, weights, False) == ["high"]
    assert names_for([Triangle("", 19, 21, None).outline], cells % 24, weights, True) == [""]


@pytest.mark.parametrize(("effects", "kind"), [("auto", Product), ("add", Sum)])
def test_counts_multiply_and_are_never_negative(effects, kind):
    rng = np.random.default_rng(0)
    hour, warmth, rain = rng.integers(0, 24, 2000), rng.random(2000), rng.random(2000) < 0.2
    y = rng.poisson(400 * np.exp(-((hour - 16) ** 2) / 30) * warmth * np.where(rain, 0.2, 1))
    table = numbered([hour, warmth, rain.astype(int)], y.astype(float))
    model = fit(table, effects=effects).rule_base
    assert type(model.reasoning) is kind
    assert model.predict(table).min() >= 0 and model.interval(table)[0].min() >= 0
    assert model.score(table)["r2"] > 0.93


def test_a_target_with_negative_values_cannot_multiply():
    with pytest.raises(InputError, match="has negative values"):
        fit(numbered([np.arange(9.0)], np.arange(9.0) - 1), effects="multiply")


def test_an_interval_holds_nine_in_ten_new_rows():
    def rows(seed):
        rng = np.random.default_rng(seed)
        x = rng.random((3, 3000))
        return numbered(x, 10 * x[0] + x[1] + rng.normal(0, 0.2 + 2 * x[0]))

    model, new = fit(rows(0)).rule_base, rows(1)
    lower, upper = model.interval(new)
    assert 0.88 < np.mean((lower <= new["y"].values) & (new["y"].values <= upper)) < 0.92


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_noise_gets_almost_no_rules(n_classes):
    rng, sizes = np.random.default_rng(n_classes), []
    for rows, inputs in [(60, 5), (100, 40), (300, 10), (1000, 20)] * 2:
        y = named(rng.integers(0, n_classes, rows)) if n_classes else rng.normal(size=rows)
        sizes.append(len(fit(numbered(rng.random((inputs, rows)), y)).rule_base.rules))
    assert np.mean(sizes) <= 0.5


@both_tasks
def test_the_path_has_a_sound_model_for_each_number_of_rules(task):
    table = table_of(smooth(task, rows=300, labels="pqr"))
    learned = fit(table, max_rules=6).learned
    chart, sizes = learned.charts[0], list(learned.sizes)
    assert sorted(len(model.rules) for model in sizes) == list(range(7))
    assert [model.n_conditions for model in sizes] == list(chart.x)
    assert learned.rule_base in sizes and learned.rule_base.n_conditions == chart.chosen
    (scores,) = chart.lines.values()
    with_no_rules = table["y"].values.std() if task == "regression" else np.log(3)
    assert scores[0] == pytest.approx(with_no_rules, rel=0.1)
    assert scores[-1] < 0.4 * scores[0]
    for model in sizes:
        assert_sound(model, table)


def test_a_ceiling_on_conditions_is_kept_and_used():
    table = table_of(smooth("regression", rows=2000))
    assert fit(table, max_conditions=4).rule_base.n_conditions in (3, 4)


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(4, 4000))
    chances = 1 / (1 + np.exp(0.5 - 1.5 * x[0] + x[1]))
    table = numbered(x, named(rng.random(4000) < chances))
    assert np.abs(fit(table).rule_base.probabilities(table)[:, 1] - chances).mean() < 0.04


def test_balanced_weights_find_the_rare_class():
    rng = np.random.default_rng(2)
    rare = rng.random(3000) < 0.05
    table = numbered(rng.normal(size=(2, 3000)) + rare, named(rare))
    plain, balanced = (fit(table, class_weights=each).rule_base for each in ("none", "balanced"))
    scores = [model.score(table)["balanced_accuracy"] for model in (plain, balanced)]
    assert scores[1] > 0.72 > 0.62 > scores[0]
    assert balanced.probabilities(table)[:, 1].mean() == pytest.approx(rare.mean(), abs=0.002)


def test_one_condition_names_several_categories():
    rng = np.random.default_rng(3)
    towns = rng.integers(0, 30, 900)
    y = 10.0 * (towns % 3 == 0) + rng.normal(size=900)
    model = fit(table_of({"town": named(towns), "y": y})).rule_base
    (rule,) = model.rules
    group = {model.inputs[0].categories[term] for term in rule.antecedent.terms}
    assert set(named(range(0, 30, 3))) in (group, set(named(range(30))) - group)


def test_many_categories_of_noise_are_not_learned_by_heart():
    rng = np.random.default_rng(4)
    columns = smooth("regression", rows=600)
    columns["y"] += rng.normal(0, 0.5, 600)
    model = fit(table_of({"code": named(rng.integers(0, 150, 600))} | columns)).rule_base
    assert read(model) == {"a", "b"}


@pytest.mark.parametrize("wild", [-1e12, 1e12])
def test_skew_and_wild_cells_do_not_hide_the_signal(wild):
    clean, test = smooth("regression", rows=400), smooth("regression", seed=1)
    for columns in (clean, test):
        columns["a"] = np.exp(6 * columns["a"])
    clean["b"][0] = clean["y"][1] = wild
    model = fit(table_of(clean)).rule_base
    assert model.score(table_of(test))["r2"] > 0.98
    assert "from 0 to 0)" not in str(model) and "0 and 0)" not in str(model)


def test_a_code_in_a_tenth_of_the_rows_does_not_hide_the_rest():
    rng = np.random.default_rng(0)
    x, is_code = rng.random(1000), rng.random(1000) < 0.1
    table = numbered([np.where(is_code, 9.97e36, x)], np.where(is_code, -1, 5 * x))
    assert fit(table).rule_base.score(table)["r2"] > 0.99


def test_a_wide_table_yields_its_few_useful_inputs():
    rng = np.random.default_rng(5)
    x = rng.random((300, 400))
    model = fit(numbered(x, 4 * x[7] * x[250] + x[99] + rng.normal(0, 0.2, 400))).rule_base
    assert {"x7", "x99", "x250"} <= read(model)
    assert len(model.used_inputs) <= 6


def test_many_classes_get_more_rules():
    x = np.random.default_rng(6).random((2, 1200))
    table = numbered(x, named(5 * (x[0] * 5).astype(int) + (x[1] * 3).astype(int)))
    model = fit(table).rule_base
    assert model.score(table)["accuracy"] > 0.9
    assert_sound(model, table)


def test_a_large_model_does_not_depend_on_the_number_of_threads():
    x = np.random.default_rng(8).random((6, 1500))
    table, models = numbered(x, named(4 * (x[0] * x[1] + x[2]))), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            models.append(fit(table, max_rules=40).rule_base)
    assert models[0] == models[1]


def test_a_sampled_table_keeps_its_rare_class_and_that_class_its_share(monkeypatch):
    monkeypatch.setattr(sample, "SEARCH_ROWS", 400)
    rng = np.random.default_rng(7)
    x = rng.random((3, 20_000))
    rare = (x[0] > 0.9) & (x[1] > 0.9) & (rng.random(20_000) < 0.8)
    table = numbered(x, named(rare))
    model = fit(table).rule_base
    assert model.score(table)["balanced_accuracy"] > 0.8
    assert model.probabilities(table)[:, 1].mean() == pytest.approx(rare.mean(), rel=0.3)


@pytest.mark.parametrize("y", [[1.0, 2.0], ["p", "q"], ["p", "q", "r"], [0.0] * 9 + [1.0]])
def test_the_smallest_tables(y):
    result = fit(numbered([np.arange(len(y), dtype=float)], y))
    assert np.isfinite(*result.learned.charts[0].lines.values()).all()


@pytest.mark.parametrize(
    ("train", "test", "max_rules", "half_mse"),
    [
        ("ele-1/ele-1-5-5tra.dat", "ele-1/ele-1-5-5tst.dat", 9, 176_057),
        ("ele-2/ele-2-train.csv", "ele-2/ele-2-test.csv", None, 3_700),
    ],
)
def test_the_electrical_problems(train, test, max_rules, half_mse):
    model = fit(read_table(shared(f"data/{train}")), max_rules=max_rules).rule_base
    assert model.score(read_table(shared(f"data/{test}")))["half_mse"] < half_mse
    assert_sound(model, read_table(shared(f"data/{train}")))


@pytest.mark.parametrize(
    ("name", "least_kappa"),
    [("german/german.arff", 0.27), ("crx/crx.arff", 0.65), ("sonar/sonar.arff", 0.42)],
)
def test_public_tables_with_categories_gaps_and_many_inputs(name, least_kappa):
    table = read_table(shared(f"data/{name}"))
    folds = Folds(table, Validation(folds=5))
    kappas = []
    for train, test in map(folds.rows, range(5)):
        model = fit(table.take(train)).rule_base
        kappas.append(model.score(table.take(test))["kappa"])
        assert_sound(model, table.take(train))
    assert np.mean(kappas) > least_kappa  # guessing the commonest class gives 0
