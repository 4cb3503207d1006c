"""Counts at a threshold, and the cheapest one."""

import numpy as np
import pytest

from fuzzyweb.engine.analysis.thresholds import CANDIDATES, TradeOff
from fuzzyweb.engine.model.record.reference import Costs, Outcomes, outcomes_of


@pytest.mark.parametrize("miss", [0.2, 1, 10, 500])
def test_no_threshold_costs_less_than_the_cheapest(miss):
    rng = np.random.default_rng(0)
    chances = rng.beta(0.5, 6, 2000).round(3)
    is_positive, costs = rng.random(2000) < chances, Costs(miss, 1)
    rows = TradeOff(is_positive, chances)
    counted = [outcomes_of(is_positive, chances > each) for each in CANDIDATES]
    assert [rows.at(each) for each in CANDIDATES] == counted
    assert costs.of(rows.at(rows.cheapest(costs))) == pytest.approx(min(map(costs.of, counted)))


def test_among_equally_cheap_ones_the_costs_decide():
    rows = TradeOff(np.array([False, True]), np.array([0.01, 0.99]))
    assert [rows.cheapest(Costs(miss, 1)) for miss in (1, 9)] == [0.5, 0.1]


def test_weighted_outcomes_add_up_to_the_rows_and_a_rare_class_keeps_its_digits():
    assert Outcomes.rounded(529.6, 126.7, 827.8, 1515.9) == Outcomes(530, 126, 828, 1516)
    rare = Outcomes.rounded(0.2512, 0.1237, 40.3, 959.3251)
    assert (rare.found, rare.missed, rare.n_rows) == (0.251, 0.124, 1000)
