"""A result is the same, up to noise, on either side of each limit of size, sorted or shuffled.

To hold another part to that, add its limits to `LOWERED` and a function to `RESULTS`.
"""

import numpy as np
import pytest

from fuzzyweb.engine import fit, read_table
from fuzzyweb.engine.analysis.checking.check import check
from fuzzyweb.engine.analysis.checking.measuring import measured
from fuzzyweb.engine.tables.profiling.profile import report
from fuzzyweb.engine.tables.validation.outline import Outline

STORES, DAYS = 24, 350  # A stride through the rows would meet the same day of each store.
LOWERED = {
    "methods.compact.inputs.sample.SEARCH_ROWS": 900,
    "methods.refit.learner.MOST_ROWS": 1200,
    "model.checking.shares.MOST_DEGREES": 1,
    "model.checking.shares.FEWEST_ROWS": 1200,
    "tables.associations.SAMPLE_ROWS": 1200,
    "tables.profiling.leaks.SAMPLE_ROWS": 1200,
    "tables.validation.dependence.SAMPLE_ROWS": 1200,
}


def payments(seed):
    """Sorted by store and day, with a rare class and a rare plan."""
    rng, n_rows = np.random.default_rng(seed), STORES * DAYS
    day = np.arange(n_rows) % DAYS
    amount = rng.normal(size=n_rows)
    plan = np.where(rng.random(n_rows) < 0.004, "vip", "basic")
    risk = -6.5 + 2 * amount + 5 * (plan == "vip")
    return {
        "date": (np.datetime64("2024-01-01") + day).astype(str),
        "degrees": (15 - 12 * np.cos(day / DAYS * 2 * np.pi) + rng.normal(size=n_rows)).round(1),
        "amount": amount,
        "plan": plan,
        "sales": day / 100 + 3 * (day % 7 == 5) + amount + rng.normal(size=n_rows),
        "outcome": np.where(rng.logistic(size=n_rows) < risk, "fraud", "fine"),
    }


@pytest.fixture(scope="module")
def model():
    return fit(read_table(payments(0), target="outcome").without(["sales"])).rule_base


def reading(model, columns):
    table = read_table(columns, target="sales")
    found = report(table)
    strengths = {c["name"]: c["strength"] for c in found["columns"] if c["role"] == "input"}
    assert "weekday" in [column["date_part"] for column in found["columns"]]
    warnings = [each["kind"] for each in found["warnings"]]
    return strengths | {"time": Outline.of(table).time, "warnings": " ".join(warnings)}


def expected_score(model, columns):
    reference = measured(model.with_reference(None), read_table(columns)).reference
    shares = {f"rule {at}": np.log(count) for at, count in enumerate(reference.supports)}
    return shares | {
        "expected": f"{reference.expected.score:.6f}",
        "inputs": repr(reference.inputs),
    }


def checking(model, columns):
    result = check(model, columns)
    shares = {f"rule {each.rule}": np.log(each.now) for each in result.rules}
    return shares | {"headline": result.headline, "range": result.score.range_text}


def log_odds(model):
    """Those of fraud, for a few cases."""
    cases = payments(2) | {"amount": np.resize([1.0, 2, 0], STORES * DAYS)}
    cases["plan"] = np.resize(["basic", "basic", "vip"], STORES * DAYS)
    chances = model.probabilities(cases)[:, model.classes.index("fraud")].reshape(-1, 3)
    return dict(enumerate(np.log(chances / (1 - chances)).mean(axis=0)))


def fitting(model, columns):
    return log_odds(fit(read_table(columns, target="outcome").without(["sales"])).rule_base)


def refitting(model, columns):
    return log_odds(fit(read_table(columns, target="outcome"), start=model).rule_base)


# Each gives figures by name. A number may differ by the noise beside it, and the rest not at all.
RESULTS = {reading: 0.08, expected_score: 0.15, checking: 0.15, fitting: 0.3, refitting: 0.3}


@pytest.mark.parametrize("result", RESULTS, ids=lambda each: each.__name__)
def test_neither_a_limit_nor_the_order_of_the_rows_changes_a_result(result, model, monkeypatch):
    in_order = payments(1)
    order = np.random.default_rng(0).permutation(STORES * DAYS)
    shuffled = {name: cells[order] for name, cells in in_order.items()}

    def with_limits(limits, columns):
        for name, limit in limits.items():
            monkeypatch.setattr(f"fuzzyweb.engine.{name}", limit)
        return result(model, columns)

    lifted = dict.fromkeys(LOWERED, 10**9)
    whole = pytest.approx(with_limits(lifted, in_order), abs=RESULTS[result])
    assert with_limits(lifted, shuffled) == whole
    assert with_limits(LOWERED, in_order) == whole
    assert with_limits(LOWERED, shuffled) == whole
