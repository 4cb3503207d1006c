from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest

from fuzzyweb.engine import InputError, fit, read_table
from fuzzyweb.engine.methods.method import Shape
from fuzzyweb.engine.methods.michigan import MULTISTEP, progress
from fuzzyweb.engine.methods.michigan.multistep import Step, finished, repeatability
from fuzzyweb.engine.methods.michigan.settings import MultistepSettings
from tests.data import shared
from tests.engine.methods.mixed import mixed
from tests.engine.samples import table_of

both = pytest.mark.parametrize("method", ["michigan-pittsburgh", "multistep"])


def stages(result):
    return [stage for stage, _ in groupby(snapshot.stage for snapshot in result.trace)]


@both
@pytest.mark.parametrize("limit", [1, 4, 12])
def test_the_model_keeps_to_the_limit_and_has_the_error_that_was_reported(method, limit):
    table = mixed(300)
    result = fit(table, method, preset="quick", max_rules=limit)
    assert 1 <= len(result.rule_base.rules) <= limit
    assert 1 - result.rule_base.score(table)["accuracy"] == pytest.approx(
        result.trace[-1].objective
    )


def test_one_design_reports_its_stages_and_islands():
    table = mixed(300)
    result = fit(table, "michigan-pittsburgh")
    assert stages(result) == ["Seeding", "Michigan", "Pittsburgh"]
    assert result.evaluations == 26 * 200 + 100 * 2700
    seeded, evolved, chosen = result.learned.facts.values()
    assert seeded <= evolved < chosen == pytest.approx(result.rule_base.score(table)["accuracy"])
    assert len(result.trace[-1].details) == 27
    for chart, total in zip(result.learned.charts, (200, 2700, 2700), strict=True):
        assert set(np.sum(list(chart.lines.values()), axis=0)) == {total}
        assert any(sizes[0] != sizes[-1] for sizes in chart.lines.values())


def test_pooling_raises_the_mean_and_the_repeatability():
    table = mixed(300)
    result = fit(table, "multistep", designs=6, island_size=20, generations=40, max_rules=10)
    accuracy, deviation, repeated = (chart.lines for chart in result.learned.charts[:3])
    assert stages(result) == [f"Step {n + 1}" for n in range(len(accuracy["Mean"]))]
    assert accuracy["Mean"][-1] > accuracy["Mean"][0]
    assert deviation["Deviation"][-1] < deviation["Deviation"][0]
    assert repeated["Repeatability"][-1] > repeated["Repeatability"][0]
    assert result.rule_base.score(table)["accuracy"] == pytest.approx(max(accuracy["Best"]))


@pytest.mark.parametrize(("distinct", "expected"), [(200, 0), (105, 0.5), (10, 1), (7, 1)])
def test_repeatability(distinct, expected):
    assert repeatability(20, 10, distinct) == expected


@pytest.mark.parametrize(
    ("settings", "mean", "deviation", "rules", "stops"),
    [
        ({}, 0.81, 0.02, 100, False),
        ({}, 0.804, 0.01, 50, True),
        ({}, 0.9, 0.0, 50, True),
        ({"max_steps": 2}, 0.9, 0.01, 50, True),
        ({"criterion": "deviation"}, 0.8, 0.01, 100, False),
        ({"criterion": "deviation"}, 0.9, 0.019, 50, True),
        ({"criterion": "rules"}, 0.8, 0.02, 90, False),
        ({"criterion": "rules"}, 0.9, 0.01, 100, True),
    ],
)
def test_when_the_steps_end(settings, mean, deviation, rules, stops):
    def step(mean, deviation, rules):
        return Step(None, mean, deviation, 0, SimpleNamespace(genes=range(rules)))

    steps = [step(0.8, 0.02, 100), step(mean, deviation, rules)]
    assert finished(steps, MultistepSettings(**settings)) == stops


@both
def test_a_slow_search_reports_between_the_pieces_of_a_table(method, monkeypatch):
    monkeypatch.setattr(progress, "LONGEST_SILENCE", -1)
    small, large = (fit(mixed(rows), method, preset="quick") for rows in (1000, 5000))
    assert len(large.trace) / large.evaluations > 2 * len(small.trace) / small.evaluations


@both
def test_inputs_that_say_nothing_leave_only_the_otherwise_answer(method):
    table = table_of({"a": [0, 0, 1, 1], "y": ["p", "q", "p", "q"]})
    assert not fit(table, method, preset="quick").rule_base.rules


def test_rules_for_a_wide_table_still_cover_new_rows():
    x = np.random.default_rng(0).normal(size=(150, 600))
    x[:40] += 1.5 * (y := np.arange(600) % 2)
    table = table_of({f"x{i}": column for i, column in enumerate(x)} | {"y": y.astype(str)})
    model = fit(table.take(np.arange(400)), "michigan-pittsburgh").rule_base
    assert model.score(table.take(np.arange(400, 600)))["accuracy"] > 0.85
    with pytest.raises(InputError, match="over 100 conditions"):
        fit(table, "michigan-pittsburgh", preset="paper")


def test_a_pool_too_large_for_memory_is_refused():
    settings = MULTISTEP.configure(max_rules=200)
    assert "250,000 rows" in MULTISTEP.too_large(Shape(300_000, 5, (), 2), settings)
    assert MULTISTEP.too_large(Shape(250_000, 5, (), 2), settings) is None


@pytest.mark.parametrize(
    ("name", "limit", "published"), [("iris", 6, 0.975), ("bupa", 20, 0.692), ("glass", 30, 0.781)]
)
def test_one_step_reaches_the_published_accuracy(name, limit, published):
    table = read_table(shared(f"data/{name}/{name}.dat"))
    runs = [fit(table, "michigan-pittsburgh", seed=seed, max_rules=limit) for seed in range(1, 6)]
    assert np.mean([run.rule_base.score(table)["accuracy"] for run in runs]) > published - 0.02


def seed_as_printed(x, y, rng):
    """Section 2.2 of the paper, for two classes: the accuracy and the coverage of 200 rules."""
    x = 4 * (x - x.min(axis=0)) / np.ptp(x, axis=0)
    examples = np.concatenate([rng.choice(np.flatnonzero(y == label), 100) for label in (0, 1)])
    terms = np.rint(x[examples])[:, None]
    is_ignored = rng.random(terms.shape) < 1 / 6
    degrees = np.where(is_ignored, 1, np.maximum(1 - abs(x - terms), 0)).prod(axis=2)
    sums = degrees @ np.eye(2)[y]
    strengths = degrees * (np.ptp(sums, axis=1) / sums.sum(axis=1))[:, None]
    is_covered = strengths.any(axis=0)
    winners = sums.argmax(axis=1)[strengths.argmax(axis=0)]
    return np.mean(np.where(is_covered, winners, np.bincount(y).argmax()) == y), is_covered.mean()


def test_the_papers_preset_seeds_as_the_paper_prints_it():
    table = read_table(shared("data/australian/australian.csv"))
    x = np.column_stack([column.values for column in table.inputs])
    rng = np.random.default_rng(0)
    plain = [seed_as_printed(x, table["Class"].values, rng) for _ in range(12)]
    accuracy, coverage = np.mean(plain, axis=0)
    brief = {"preset": "paper", "michigan_generations": 0, "generations": 1}
    fits = [fit(table, "michigan-pittsburgh", seed=seed, **brief) for seed in range(12)]
    ours = np.mean([each.learned.facts["Accuracy after seeding"] for each in fits])
    assert ours == pytest.approx(accuracy, abs=0.012)
    assert coverage == pytest.approx(5 / 6, abs=0.03)
