"""The statistics on a model's pages honour weights and exposure, and lose nothing to a sample."""

from dataclasses import replace

import numpy as np
import pytest

from apps.datasets.storage import add_dataset
from apps.rulebases.analysis import model_analysis
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.reasoning.additive import Vote
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.reasoning.winner import Poll
from fuzzyweb.engine.model.rules import Condition, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.exposure import Exposure
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.fixtures.datasets import csv_bytes
from tests.rulebases.pages import SHARED, opened, words_of

AMOUNT = NumberInput("amount", 0, 9, 4, (Triangle("", 0, 9, None), Triangle("", None, 0, 9)))
PLAN = CategoryInput("plan", ("usual", "rare"), 0)
HIGH, LOW, RARE = Condition(0, (0,)), Condition(0, (1,)), Condition(1, (1,))
ADDING = RuleBase(
    "y",
    (AMOUNT, PLAN),
    (Rule(HIGH, ClassLabel(1), 3.0), Rule(RARE, ClassLabel(1), 4.0)),
    Vote((0, -7)),
    classes=("fine", "fraud"),
)
COMPETING = replace(
    ADDING,
    rules=(Rule(HIGH, ClassLabel(1), 0.1), Rule(RARE, ClassLabel(1)), Rule(LOW, ClassLabel(0))),
    reasoning=Poll(0),
)
both_kinds = pytest.mark.parametrize("model", [ADDING, COMPETING], ids=["adding", "competing"])


def payments(n_rows=12_000):
    """About 1% are frauds, and one row in 200 has the rare plan."""
    rng = np.random.default_rng(0)
    amount, is_rare = rng.integers(10, size=n_rows), rng.random(n_rows) < 0.005
    is_fraud = rng.logistic(size=n_rows) < -7 + amount / 3 + 4 * is_rare
    plan, y = np.where(is_rare, "rare", "usual"), np.where(is_fraud, "fraud", "fine")
    return np.rec.fromarrays([amount, plan, y], names=["amount", "plan", "y"])


@pytest.fixture
def upload(owner):
    def uploaded(rows, more=(), **roles):
        columns = dict(more) | {name: rows[name] for name in rows.dtype.names}
        return add_dataset(owner.user, "rows.csv", csv_bytes(columns), **roles)

    return uploaded


def figures(stored):
    analysis = ModelAnalysis.of(stored, stored.document)
    found, histograms = analysis.statistics, analysis.histograms([0, 1])
    return {
        "support": found.support,
        "outcomes": np.r_[found.inside, found.outside],
        "scores": np.r_[found.score, found.without],
        "importances": analysis.importances,
        "histograms": np.r_[histograms[0].heights(), histograms[1].heights()],
    }


@both_kinds
@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_sample_gives_the_figures_of_all_rows(model, is_sorted, upload, keep, monkeypatch):
    rows = payments()
    monkeypatch.setattr(model_analysis, "SHUFFLED_ROWS", len(rows))
    whole = figures(keep(model, dataset=upload(rows)))
    monkeypatch.setattr(model_analysis, "MOST_ROWS", 1500)
    monkeypatch.setattr(model_analysis, "SHUFFLED_ROWS", 1000)
    stored = keep(model, dataset=upload(np.sort(rows, order="amount") if is_sorted else rows))
    sampled = figures(stored)
    assert ModelAnalysis.of(stored, stored.document).statistics.n_rows <= 1500
    assert sampled["support"] == pytest.approx(whole["support"], rel=0.05)
    assert sampled["outcomes"] == pytest.approx(whole["outcomes"], rel=0.05)
    assert sampled["scores"] == pytest.approx(whole["scores"], abs=0.015)
    assert sampled["importances"] == pytest.approx(whole["importances"], abs=0.03)
    assert sampled["histograms"] == pytest.approx(whole["histograms"], rel=0.25)


@both_kinds
def test_a_table_of_counts_gives_the_figures_of_its_cases(model, upload, keep, owner):
    rows = payments(1900)
    distinct, counts = np.unique(rows, return_counts=True)
    stored = keep(model, dataset=upload(distinct, {"n": counts}, weight="n"))
    counted, each = figures(stored), figures(keep(model, dataset=upload(rows)))
    for name, expected in each.items():
        noise = 0.03 if name == "importances" and model is COMPETING else 1e-9  # of a shuffle
        assert counted[name] == pytest.approx(expected, abs=noise), name
    page = words_of(opened(owner, "detail", stored))[0]
    assert "Each row counts by its weight" in page and "on 1,900 rows" in page


def test_with_an_exposure_an_outcome_is_a_rate(upload, keep, owner):
    years = np.tile([1.0, 9, 2.5], 20)
    plan = np.repeat(["usual", "rare"], 30)
    claims = years * np.where(plan == "rare", 6, 2)
    rows = np.rec.fromarrays([np.arange(60) % 10, plan, claims], names=["amount", "plan", "y"])
    exposure = Exposure("years", 1, 9, 2.5, ())
    model = RuleBase("y", (AMOUNT, PLAN), (Rule(RARE, 3.0),), Product(2), exposure=exposure)
    stored = keep(
        model, dataset=upload(rows, {"years": years}, exposure="years", task="regression")
    )
    found = ModelAnalysis.of(stored, stored.document).statistics
    assert (*found.inside, *found.outside, found.score) == pytest.approx((6, 2, 0), abs=1e-9)
    assert found.without[0] > 1 and found.metric.name == "poisson_deviance"
    pages = {page: opened(owner, page, stored) for page in (*SHARED, "errors")}
    assert "Multiply this rate by years" in words_of(pages["detail"], "#rules .frame")
    assert words_of(opened(owner, "errors", stored), "#errors thead th")[-1] == "years"
