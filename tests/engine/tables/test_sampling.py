"""A sample is a weighted table that keeps what is rare."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine.tables.sampling import sample
from fuzzyweb.engine.tables.table import Column, Table

ROWS = 50_000


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    month = np.arange(ROWS) % 12 + 1.0
    plan = np.where(np.arange(ROWS) % 1000 == 7, 2, rng.integers(2, size=ROWS))
    amount = np.where(np.arange(ROWS) % 2500 == 3, np.nan, rng.lognormal(size=ROWS))
    fraud = (np.arange(ROWS) % 1250 == 5).astype(np.int32)
    columns = (
        Column("month", "number", month),
        Column("plan", "category", plan.astype(np.int32), ("basic", "plus", "vip")),
        Column("amount", "number", amount),
        Column("people", "number", rng.poisson(month).astype(float), unused="left out"),
        Column("fraud", "category", fraud, ("no", "yes")),
    )
    return Table(columns, "fraud")


def mean(table, name):
    return np.average(np.nan_to_num(table[name].values), weights=table.weights.values)


def test_a_small_table_is_its_own_sample(table):
    assert sample(table, ROWS) is table


def test_what_is_rare_is_kept_and_weighs_what_it_did(table):
    some = sample(table, 4000)
    assert 3990 <= some.n_rows <= 4000
    assert some["fraud"].values.sum() == 40 and (some["plan"].values == 2).sum() == 50
    assert some["amount"].missing.sum() == 20
    assert np.nanmax(some["amount"].values) == np.nanmax(table["amount"].values)
    assert some.weights.values.sum() == pytest.approx(ROWS)
    assert mean(some, "fraud") == pytest.approx(mean(table, "fraud"))
    for name in ("month", "plan", "amount"):
        assert mean(some, name) == pytest.approx(mean(table, name), rel=0.05)


def test_the_order_of_the_rows_changes_nothing(table):
    by_month = table.take(np.argsort(table["month"].values))
    one, other = (sample(each, 1000) for each in (table, by_month))
    assert np.array_equal(*(np.sort(each["amount"].values) for each in (one, other)), True)


def test_equal_rows_are_drawn_in_proportion(table):
    few_kinds = table.without(["amount"])
    assert mean(sample(few_kinds, 500), "month") == pytest.approx(6.5, rel=0.02)


@pytest.mark.parametrize("kind", ["counts", "survey"])
def test_a_sample_of_a_sample_of_weighted_rows_stands_for_their_population(table, kind):
    weighted = replace(table, weight="people", weight_kind=kind)
    some = sample(sample(weighted, 10_000), 3000)
    assert some["people"].values.min() > 0
    assert mean(some, "month") == pytest.approx(mean(weighted, "month"), rel=0.03)
    assert some.weights.values.sum() == pytest.approx(weighted.weights.values.sum(), rel=0.1)
    assert some.weights.effective_size < some.weights.counts.sum()


def test_counts_are_as_sure_as_their_cases_and_a_survey_as_its_rows():
    table = Table((Column("people", "number", np.array([300.0, 100.0])),), weight="people")
    assert table.weights.effective_size == 400
    assert replace(table, weight_kind="survey").weights.effective_size == pytest.approx(1.6)
