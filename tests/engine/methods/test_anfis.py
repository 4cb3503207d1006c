import numpy as np
import pytest

from fuzzyweb.engine import InputError, fit, read_table
from fuzzyweb.engine.methods.anfis import learner
from fuzzyweb.engine.methods.anfis.decoding import rule_base_of
from fuzzyweb.engine.methods.anfis.learner import step_factor
from fuzzyweb.engine.methods.anfis.least_squares import NormalEquations, linear_model
from fuzzyweb.engine.methods.anfis.network import Network
from fuzzyweb.engine.methods.examples import Examples
from tests.data import shared
from tests.engine.samples import mixed, table_of

TABLE = table_of(mixed(rows=80))
EXAMPLES = Examples.of(TABLE)


def random_network(partitioned):
    network, rng = Network(EXAMPLES, 3, partitioned), np.random.default_rng(0)
    bells = network.first_bells()
    bells += rng.normal(0, 0.04, bells.shape)
    return network, bells, rng.normal(size=(len(network.incidence), 3)), network.rows(slice(None))


@pytest.mark.parametrize("partitioned", [(0, 1, 2), (2,), (1,)])
def test_the_error_and_its_gradient_are_those_of_the_finished_model(partitioned):
    network, bells, coefficients, rows = random_network(partitioned)

    def squares(shift):
        errors = rule_base_of(network, bells + shift, coefficients).predict(TABLE) - EXAMPLES.y
        return np.sum((errors / np.ptp(EXAMPLES.y)) ** 2)

    found, gradient = network.gradient(bells, coefficients, rows, network.signals(bells, rows))
    assert found == pytest.approx(squares(0), rel=1e-5)
    shifts = (1e-6 * unit.reshape(bells.shape) for unit in np.eye(bells.size))
    differences = [(squares(shift) - squares(-shift)) / 4e-6 for shift in shifts]
    np.testing.assert_allclose(gradient.ravel(), differences, rtol=1e-3, atol=1e-4)


def test_the_forward_pass_and_its_cross_validation_agree_with_refitting():
    network, bells, _, rows = random_network((0, 2))
    strengths, line = network.signals(bells, rows).strengths, linear_model([rows])
    equations = NormalEquations(line, network.n_coefficients)
    equations.add(rows, strengths)
    score, ridge = equations.cross_validate(rows, strengths, np.ones(len(rows.y)))
    design = np.array([np.kron(*each) for each in zip(strengths.T, rows.regressors.T, strict=True)])
    residuals = rows.y - line @ rows.regressors

    def refit(kept, ridge):
        padded = np.vstack([design[kept], ridge**0.5 * np.eye(27)])
        return np.linalg.lstsq(padded, np.append(residuals[kept], np.zeros(27)))[0]

    def left_out(ridge):
        fitted = [design[row] @ refit(np.arange(80) != row, ridge) for row in range(80)]
        return np.sum((fitted - residuals) ** 2)

    np.testing.assert_allclose((equations.solve(ridge) - line).ravel(), refit(slice(None), ridge))
    assert score == pytest.approx(left_out(ridge))
    assert score < min(left_out(ridge / 10), left_out(ridge * 10))


@pytest.mark.parametrize(
    ("errors", "factor"),
    [([5, 4, 3, 2, 1], 1.1), ([4, 3, 2, 1], 1), ([2, 3, 2, 3, 2], 0.9), ([3, 2, 3, 2, 3], 1)],
)
def test_the_step_follows_jangs_rules(errors, factor):
    assert step_factor(errors) == factor


def test_training_lowers_the_error_whatever_the_chunks(monkeypatch):
    result = fit(TABLE, "anfis", epochs=20)
    error = result.rule_base.score(TABLE)["rmse"]
    assert result.trace[-1].objective == pytest.approx(error, rel=1e-5)
    assert error < result.learned.untuned.score(TABLE)["rmse"]
    monkeypatch.setattr(learner, "CELLS_AT_ONCE", 300)
    assert fit(TABLE, "anfis", epochs=20).rule_base.score(TABLE)["rmse"] == pytest.approx(error)


def test_on_a_wide_table_only_the_inputs_that_bend_the_target_get_terms():
    x = np.random.default_rng(0).random((15, 600))
    y = np.abs(x[3] - 0.5) * x[8] * 8 + x[12]
    table = table_of({f"x{i}": cells for i, cells in enumerate(x)} | {"y": y})
    model = fit(table, "anfis", max_coefficients=70).rule_base
    assert [variable.name for variable in model.inputs if variable.terms] == ["x3", "x8"]
    assert model.score(table)["r2"] > 0.97
    with pytest.raises(InputError, match=r"too wide.*compact"):
        fit(table, "anfis", max_coefficients=30)


def test_a_value_beyond_the_range_counts_as_its_end_and_the_explanation_says_so():
    model, row = fit(TABLE, "anfis", epochs=3).rule_base, {"a": 0.5, "kind": "k1"}
    at_end, beyond = model.explain(row | {"b": 9}), model.explain(row | {"b": 900})
    assert beyond.prediction == at_end.prediction
    assert beyond.notes == [
        "b is above the training range, 0 to 9, so it counts as the nearer end."
    ]


def test_the_error_on_ele_2_is_as_documented():
    train, test = (read_table(shared(f"data/ele-2/ele-2-{n}.csv")) for n in ("train", "test"))
    assert fit(train, "anfis").rule_base.score(test)["rmse"] == pytest.approx(96.6, rel=0.05)
