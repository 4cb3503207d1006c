"""Conformal intervals hold their share of new rows."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.model.inference.calibration import Calibration
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Condition, Rule
from fuzzyweb.engine.tables.weights import Weights
from tests.engine.model.random_models import even_input
from tests.engine.samples import table_of

MODEL = RuleBase("y", (even_input("x", 0, 10, 5, 2),), (Rule(Condition(0, (1,)), 10.0),), Sum(0, 0))


def rows(count, seed):
    """The errors are skewed, and grow with the answer."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, count)
    return x, x * rng.gamma(4, 1 / 4, count)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_an_interval_holds_its_level_at_low_and_high_answers(level):
    model, (x, y) = replace(MODEL, calibration=Calibration.of(*rows(5000, 0))), rows(20_000, 1)
    lower, upper = model.interval(table_of({"x": x}), level)
    held = (lower <= y) & (y <= upper)
    margin = 0.01 + 0.1 * (1 - level)
    assert [held[x < 3].mean(), held[x > 7].mean()] == pytest.approx([level] * 2, abs=margin)
    assert lower.min() >= 0


def test_few_rows_still_hold_the_level_on_average():
    x, y = rows(2000, 0)
    bounds = (Calibration.of(*rows(25, seed)).bounds(x, 0.9) for seed in range(1, 200))
    assert np.mean([(lower <= y) & (y <= upper) for lower, upper in bounds]) > 0.895


def test_counts_give_the_interval_of_the_rows_that_they_stand_for():
    x, y = rows(300, 0)
    counts = np.where(y > x, 9, 1)
    counted = Calibration.of(x, y, Weights(1.0 * counts, 1.0 * counts))
    repeated = Calibration.of(x.repeat(counts), y.repeat(counts))
    assert counted.n_rows == repeated.n_rows
    assert np.allclose(counted.bounds(x, 0.9), repeated.bounds(x, 0.9))


def test_what_cannot_be_promised_is_refused():
    table = table_of({"x": [1.0]})
    assert Calibration.of(*rows(18, 0)) is None
    with pytest.raises(InputError, match="has no interval"):
        MODEL.interval(table)
    with pytest.raises(InputError, match="30 rows, which is too few"):
        replace(MODEL, calibration=Calibration.of(*rows(30, 0))).interval(table, 0.99)


def test_an_interval_for_counts_holds_far_beyond_the_exposures_that_it_saw():
    rng = np.random.default_rng(0)
    expected = rng.uniform(5, 50, 3000)
    calibration = Calibration.of(expected, rng.poisson(expected)).for_counts
    lower, upper = calibration.bounds(np.full(3000, 5000.0), 0.9)
    truth = rng.poisson(5000, 3000)
    assert 0.85 < np.mean((lower <= truth) & (truth <= upper)) < 0.95
    assert calibration.bounds(0.0, 0.9) == (0, 0)
