"""From an experiment on a rare class to a threshold, and from one on a number to an interval."""

import numpy as np
import pytest

from apps.experiments import launching
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import InputError
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.model.editing import set_positive
from fuzzyweb.engine.model.record.reference import Costs, outcomes_of
from tests.engine.samples import loans, mixed, smooth
from tests.fixtures.experiments import work
from tests.rulebases.pages import form_fields, opened, shown, submit, url, words_of


def final_model(experiment):
    work()
    return experiment.runs.get(fold=None, contender=0).rule_base


@pytest.fixture
def lending(launch, store):
    return final_model(launch(store(loans(1500), "loans"), "compact", folds=3))


def held_out_at(stored, threshold, positive=0):
    found = stored.out_of_fold()
    return outcomes_of(found.actual == positive, found.chances[:, positive] > threshold)


def saved(client, stored):
    client.post(url("save", stored), {"name": "next"})
    return stored.versions.latest("pk")


def test_the_chooser_counts_held_out_rows_and_the_version_carries_them(lending, owner):
    assert lending.rule_base.reference.outcomes == held_out_at(lending, 0.5)
    assert "Choose a threshold" in words_of(opened(owner, "detail", lending), "#finds")[0]

    expected = held_out_at(lending, 0.08)
    preview = submit(owner, "threshold", lending, percent="8", action="preview")
    counts = [expected.found, expected.missed, expected.false_alarms]
    assert words_of(preview, ".stat-value")[:3] == [f"{count:,}" for count in counts]
    assert "1,500 held-out rows" in preview.text and not lending.edits.exists()

    submit(owner, "threshold", lending, percent="8")
    version = saved(owner, lending)
    reference = version.rule_base.reference
    assert (version.rule_base.threshold, reference.outcomes) == (0.08, expected)
    assert version.estimate == lending.estimate and reference.answers
    page = opened(owner, "detail", version)
    assert f"{expected.found} found, {expected.missed} missed" in words_of(page, "#finds")[0]
    assert "held-out rows" in opened(owner, "threshold", version).text


def test_costs_give_the_best_threshold(lending, owner):
    costs = {"miss": "12", "alarm": "1"}
    filled = form_fields(submit(owner, "threshold", lending, action="cheapest", **costs))
    assert not lending.edits.exists()
    cost = Costs(12, 1).of(held_out_at(lending, float(filled["percent"]) / 100))
    assert cost <= min(Costs(12, 1).of(held_out_at(lending, t / 100)) for t in range(1, 100))
    owner.post(url("threshold", lending), filled)
    assert shown(owner, lending).reference.costs == Costs(12, 1)
    for wrong in ({"miss": "0"}, {"alarm": ""}, {"miss": "1e99"}):
        assert (
            "Enter both costs"
            in submit(owner, "threshold", lending, action="cheapest", **wrong).text
        )
    for percent in ("0", "100", "nan", ""):
        assert "errorlist" in submit(owner, "threshold", lending, percent=percent).text


def test_a_trade_off_is_never_called_worse(launch, store, owner):
    noisy = smooth("classification", rows=300)
    noisy["a"] = noisy["a"] + np.random.default_rng(0).normal(0, 0.3, 300)
    stored = final_model(launch(store(noisy), "compact", folds=3))
    assert stored.metric.name == "accuracy"
    submit(owner, "threshold", stored, percent="5")
    pages = [opened(owner, "detail", stored), opened(owner, "detail", saved(owner, stored))]
    for page in pages:
        [changes] = words_of(page, ".changes")
        assert "worse" not in changes and "At 5%" in changes
        assert "text-danger" not in page.text
    assert "Expected AUC" in pages[1].text


def test_edited_rules_lose_the_held_out_figures_and_say_so(lending, owner):
    owner.post(url("switch_off", lending, 0))
    assert "new rows will probably fare worse" in opened(owner, "threshold", lending).text
    submit(owner, "threshold", lending, percent="8")
    version = saved(owner, lending)
    assert not version.estimate and not version.rule_base.reference.outcomes
    assert not version.rule_base.reference.expected.is_held_out


@pytest.mark.parametrize("chosen", [None, "down", "up"])
def test_every_model_and_page_of_an_experiment_has_one_positive_class(store, owner, chosen):
    """The classes are nearly even, so the rarer one differs from fold to fold."""
    rows = smooth("classification", rows=61)
    versions = [store(rows)]
    asked = {"validation": {"folds": 4, "time": "b"}, "positive": chosen}
    plan = launching.define(versions, Contender.grid("chi"), **asked)
    experiment = launching.launch(owner.user, versions, plan)
    work()
    positive = chosen or "up"
    assert {each.rule_base.positive_class for each in StoredModel.objects.all()} == {positive}
    page = owner.get(experiment.get_absolute_url())
    assert f"Finding the class “{positive}”" in page.text
    for each in (page, owner.get(experiment.runs.last().get_absolute_url())):
        assert f"{positive} positive" in words_of(each, "#confusion tbody th")
    with pytest.raises(InputError, match="no class “sideways”"):
        launching.define(versions, Contender.grid("chi"), positive="sideways")


def test_the_positive_class_of_a_model_can_be_turned(lending, owner):
    submit(owner, "threshold", lending, percent="8")
    before = shown(owner, lending)
    filled = form_fields(submit(owner, "threshold", lending, positive="1", action="turn"))
    assert filled["percent"] == "92"
    owner.post(url("threshold", lending), filled)
    version, table = saved(owner, lending), lending.dataset.table()
    assert (version.rule_base.predict(table) == before.predict(table)).all()
    assert version.changes[0] == "Positive class: “bad” → “good”"
    assert version.rule_base.reference.outcomes.found == before.reference.outcomes.passed


def test_any_method_gets_an_interval_from_its_folds_until_it_is_edited(launch, store, owner):
    stored = final_model(launch(store(mixed(400)), {"method": "wm", "labels": 3}, folds=4))
    model, found = stored.rule_base, stored.out_of_fold()
    lower, upper = model.bounds(found.answers, 0.9)
    assert np.mean((lower <= found.actual) & (found.actual <= upper)) == pytest.approx(
        0.9, abs=0.02
    )
    assert model.reference.expected.score == stored.estimate["mean"]
    assert "from 400 held-out rows" in words_of(opened(owner, "detail", stored), "#interval")[0]
    owner.post(url("switch_off", stored, 0))
    assert "The interval is gone" in opened(owner, "detail", stored).text


@pytest.mark.parametrize("rows", [mixed(400), loans(1500)], ids=["number", "classes"])
def test_a_saved_size_has_the_figures_of_the_folds_at_that_size(launch, store, owner, rows):
    run = final_model(launch(store(rows), "compact", folds=3)).run
    owner.post(f"/runs/{run.pk}/keep/", {"rules": 2})
    kept = StoredModel.objects.latest("pk")
    model, found = kept.rule_base, kept.out_of_fold()
    assert len(model.rules) == 2 and len(found.rows) == run.version.n_rows
    assert kept.estimate["validation"] == "3 folds, at this size"
    assert kept.estimate["mean"] != run.rule_base.estimate["mean"]
    assert model.reference.outcomes if model.classes else model.calibration


def test_new_costs_are_kept_and_turn_with_the_positive_class(lending, owner):
    submit(owner, "threshold", lending, miss="12", alarm="1")
    assert shown(owner, lending).reference.costs == Costs(12, 1)
    submit(owner, "threshold", lending, miss="20")
    version = saved(owner, lending)
    assert version.changes == ["Costs of a miss and a false alarm: none → 20 and 1"]
    assert version.estimate == lending.estimate

    typed = {"percent": "10", "miss": "30"}
    turned = form_fields(submit(owner, "threshold", version, positive="1", action="turn", **typed))
    assert (turned["percent"], turned["miss"], turned["alarm"]) == ("90", "1", "30")
    owner.post(url("threshold", version), turned)
    assert shown(owner, version).reference.costs == Costs(1, 30)
    assert set_positive(version.rule_base, "good").reference.costs == Costs(1, 20)
