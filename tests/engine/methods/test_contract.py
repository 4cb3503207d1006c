"""What every registered method promises."""

import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.engine import FuzzyClassifier, FuzzyRegressor, InputError, RuleBase, fit
from fuzzyweb.engine.analysis.checking.check import check
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.model.exports import export
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.engine.samples import smooth, table_of

CASES = [(name, task) for name, method in METHODS.items() for task in method.tasks]
every_case = pytest.mark.parametrize(("method", "task"), CASES)


def quick(method, columns, **settings):
    preset = "quick" if "quick" in METHODS[method].presets else None
    return fit(table_of(columns), method, preset=preset, **settings)


def tied(task):
    a, b = np.random.default_rng(3).integers(0, 3, (2, 60))
    y = (a + b) % 3
    return {"a": a, "b": [f"k{v}" for v in b], "y": y if task == "regression" else y.astype(str)}


def assert_same_answers(first, second, scale=1.0):
    if first.dtype == object:
        assert list(first) == list(second)
    else:
        np.testing.assert_allclose(first * scale, second, rtol=1e-5, atol=1e-6 * scale)


@every_case
def test_learns_a_smooth_signal_with_its_defaults(method, task):
    table = table_of(smooth(task))
    result = fit(table, method)
    assert result.rule_base.score(table)["r2" if task == "regression" else "accuracy"] > 0.7
    assert result.trace[-1].done == 1
    for before, after in pairwise(result.trace):
        assert 0 <= before.done <= after.done
        assert before.evaluations <= after.evaluations
        assert np.isfinite(after.objective)


@every_case
@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_units_do_not_matter(method, task, scale):
    columns = smooth(task)
    scaled = {name: c * scale if isinstance(c, np.ndarray) else c for name, c in columns.items()}
    plain, other = (quick(method, each).rule_base for each in (columns, scaled))
    assert [rule.antecedent for rule in plain.rules] == [rule.antecedent for rule in other.rules]
    assert_same_answers(plain.predict(table_of(columns)), other.predict(table_of(scaled)), scale)


@every_case
def test_predictions_depend_on_nothing_but_the_named_inputs(method, task):
    columns = smooth(task)
    model = quick(method, columns).rule_base
    expected = list(model.predict(table_of(columns)))
    shuffled = table_of({"extra": columns["a"] * 7, "b": columns["b"], "a": columns["a"]})
    assert list(model.predict(shuffled)) == expected
    assert list(replace(model, rules=model.rules[::-1]).predict(shuffled)) == expected
    with pytest.raises(InputError, match="“a”"):
        model.predict(table_of({"b": columns["b"]}))


@every_case
def test_terms_are_ordered_and_the_outer_ones_hold_beyond_the_range(method, task):
    model = quick(method, smooth(task)).rule_base
    far, further = (table_of({"a": [-x, x], "b": [x, -x]}) for x in (50.0, 1e9))
    assert list(model.predict(far)) == list(model.predict(further))
    for variable in model.inputs:
        centres = [term.outline.centre for term in variable.terms if term.name]
        assert all(low < high for low, high in pairwise(centres))


@every_case
def test_a_row_that_no_rule_covers_gets_the_otherwise_answer(method, task):
    columns = smooth(task)
    model, table = replace(quick(method, columns).rule_base, rules=()), table_of(columns)
    assert not model.covered(table).any()
    assert set(model.infer(model.read(table)).answers) == {model.default_answer}
    if task == "regression" and not model.wording.start:
        assert model.default_answer == pytest.approx(np.mean(columns["y"]))


@every_case
def test_untidy_columns(method, task):
    columns = smooth(task, labels=("-1", "01", "None", "sí"))
    a, y = columns["a"].copy(), list(columns["y"])
    a[:10] = np.nan
    y[-5:] = [np.nan if task == "regression" else None] * 5
    untidy = {
        "age (years)": a,
        "age-years": columns["b"],
        "colour": [("red", "blue", "green", None)[row % 4] for row in range(150)],
        "constant": np.ones(150),
        "empty": np.full(150, np.nan),
        "y": y,
    }
    result = quick(method, untidy)
    model = result.rule_base
    inputs = [(variable.name, isinstance(variable, NumberInput)) for variable in model.inputs]
    assert inputs[:2] == [("age (years)", True), ("age-years", True)]
    assert inputs[2:] in ([("colour", False)], [])  # a model need not keep what no rule reads
    assert "5" in result.notes[0]
    assert "“constant”, “empty”" in result.notes[1]
    answers = model.predict(table_of(untidy | {"colour": ["never seen"] * 150}))
    assert len(answers) == 150
    if task == "classification":
        assert set(answers) <= set(model.classes) == {"-1", "01", "None", "sí"}
    else:
        assert np.isfinite(answers).all()


@every_case
def test_tiny_tables_and_a_class_of_one_row(method, task):
    y = [1.0, 2.0, 2.0, 5.0] if task == "regression" else ["x", "x", "x", "rare"]
    columns = {"a": [1.0, 2.0, 3.0, 4.0], "y": y}
    assert len(quick(method, columns).rule_base.predict(table_of(columns))) == 4


@every_case
def test_only_categories(method, task):
    columns = tied(task)
    columns["a"] = [f"j{value}" for value in columns["a"]]
    assert len(quick(method, columns).rule_base.predict(table_of(columns))) == 60


@every_case
def test_a_model_and_its_estimator_pickle_after_any_use(method, task):
    X = pd.DataFrame(tied(task))
    y = X.pop("y")
    preset = "quick" if "quick" in METHODS[method].presets else None
    kind = FuzzyRegressor if task == "regression" else FuzzyClassifier
    estimator = kind(method, preset=preset).fit(X, y)
    model, answers = estimator.rule_base_, estimator.predict(X)
    explanation = model.explain(X.iloc[0])
    used = str(explanation), export(model, "python"), check(model, X), model.degrees(model.read(X))

    estimator, explanation = pickle.loads(pickle.dumps((estimator, explanation)))
    assert list(estimator.predict(X)) == list(answers)
    assert estimator.rule_base_.to_json() == model.to_json()
    assert str(explanation) == used[0]


@every_case
def test_an_observer_can_stop_the_search(method, task):
    def stop(snapshot):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quick(method, smooth(task), on_progress=stop)


@pytest.mark.parametrize(
    ("method", "task"), [c for c in CASES if "evaluations" in METHODS[c[0]].settings.model_fields]
)
def test_a_budget_of_evaluations_is_spent(method, task):
    assert 6000 <= quick(method, smooth(task, rows=40), evaluations=6000).evaluations <= 9000


@pytest.mark.parametrize("method", METHODS)
def test_settings_are_described_and_checked(method):
    chosen = METHODS[method]
    assert all(field.description for field in chosen.settings.model_fields.values())
    assert all(isinstance(chosen.configure(preset), chosen.settings) for preset in chosen.presets)
    with pytest.raises(InputError, match="no setting “colour”"):
        chosen.configure(colour=3)
    for task in {"regression", "classification"} - set(chosen.tasks):
        with pytest.raises(InputError, match="the target “y” holds"):
            fit(table_of(smooth(task)), method)


def models_as_json():
    return [quick(method, tied(task), seed=5).rule_base.to_json() for method, task in CASES]


def test_another_process_learns_the_same_models_and_they_load_whole():
    script = f"from {__name__} import *; print(*models_as_json(), sep='\\n')"
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    for (method, task), line in zip(CASES, lines, strict=True):
        table, model = table_of(tied(task)), quick(method, tied(task), seed=5).rule_base
        assert RuleBase.from_json(line) == model, method
        assert list(RuleBase.from_json(line).predict(table)) == list(model.predict(table))


@every_case
def test_a_terms_word_is_true_of_skewed_rows(method, task):
    columns = smooth(task)
    columns["a"] = np.exp(6 * columns["a"])
    model = quick(method, columns).rule_base
    for variable in (model.inputs[index] for index in model.used_inputs):
        low, below, above, high = np.quantile(columns[variable.name], [0.15, 0.45, 0.55, 0.85])
        for term, centre in zip(variable.terms, variable.centres, strict=True):
            assert not term.name.endswith("low") or centre <= above
            assert not term.name.endswith("high") or centre >= below
            assert term.name != "medium" or low <= centre <= high
