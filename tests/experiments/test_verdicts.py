"""What is chosen for the user, and the one model and figure that every page names."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from apps.core.jobs.dispatch import MAX_LOSSES
from apps.datasets.storage import add_dataset
from apps.experiments import launching
from apps.experiments.models import Experiment, State
from apps.experiments.runs.attempt import RunAttempt
from apps.operations.sweep import sweep
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.metrics import auc
from tests.engine.evaluation.test_defaults import noise, visits
from tests.engine.samples import smooth
from tests.experiments.test_api import post, script_of
from tests.experiments.test_downloads import fuzzyweb
from tests.experiments.test_launch_form import NEW, fields_of, only
from tests.experiments.test_results import chart, look
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.experiments import work


def words(response):
    return " ".join(response.text.split())


@pytest.fixture
def loans(store):
    is_bad = noise(0) + 0.5 * noise(1) > 1.4
    return store({"rate": noise(0), "age": noise(2), "y": np.where(is_bad, "bad", "good")}, "loans")


def test_the_form_the_api_and_the_command_line_choose_alike(owner, store, tmp_path):
    table = visits()
    version = store(table | {"y": np.where(table["y"] > 1, "ill", "well")})
    page = owner.get(NEW, {"dataset": version.pk})
    owner.post(NEW, only(fields_of(page), "mean"))
    served = post(script_of(owner), "/experiments", versions=[version.pk], methods=["mean"]).json()
    (path := tmp_path / "visits.csv").write_bytes(version.content())
    local = fuzzyweb("compare", path, "--method", "mean", "--jobs", 1)
    from_form, from_api = (each.plan for each in Experiment.objects.all())
    assert from_form == from_api
    assert (from_form.metric, from_form.validation.group) == ("auc", "patient_id")
    assert local["reasons"] == served["reasons"] == list(from_form.reasons)
    assert all(reason in words(page) for reason in local["reasons"])


def test_the_user_can_rule_a_choice_out_and_a_clone_remembers(owner, store):
    form = fields_of(owner.get(NEW, {"dataset": store(visits()).pk}))
    owner.post(NEW, only(form, "mean") | {"group": "(none)", "metric": "mae"})
    original = Experiment.objects.get()
    assert (original.plan.validation.group, original.plan.metric) == (None, "mae")
    owner.post(NEW, fields_of(owner.get(reverse("experiments:clone", args=[original.pk]))))
    assert [each.plan for each in Experiment.objects.all()] == [original.plan] * 2


def test_the_list_the_experiment_and_the_model_name_one_model_and_figure(owner, launch, loans):
    experiment = launch(loans, {"method": "compact", "max_rules": [2, 3]}, "linear", folds=3)
    work()
    offer = look(owner, experiment).select_one(".offer")
    model = experiment.runs.get(fold=None, contender=Experiment.objects.get().offered).rule_base
    assert offer.a["href"] == model.get_absolute_url()
    figure = model.expected_score[0]
    assert f"AUC was {figure}" in offer.text
    listed = words(owner.get("/experiments/"))
    assert f'"{model.get_absolute_url()}"' in listed
    assert f"test AUC {figure}" in listed
    page = words(owner.get(model.get_absolute_url()))
    assert "Expected AUC" in page
    assert figure in page
    assert figure in owner.get(reverse("rulebases:list")).text


def test_out_of_fold_chances_come_with_their_truths(launch, loans):
    experiment = launch(loans, "compact", folds=3, repeats=2)
    model = experiment.runs.get(fold=None)
    assert model.out_of_fold() is None
    work()
    stored = experiment.runs.get(fold=None).rule_base
    rows, actual, _, _, chances, _ = stored.out_of_fold()
    assert sorted(rows) == list(range(loans.n_rows))
    assert (actual == loans.table()["y"].codes(stored.rule_base.classes)[rows]).all()
    assert auc(actual == 0, chances[:, 0]) == pytest.approx(stored.estimate["mean"], abs=0.03)


def test_no_model_is_offered_for_noise(owner, launch, store):
    experiment = launch(store({"a": noise(0), "y": noise(1)}), "wm", folds=3)
    work()
    page = look(owner, experiment)
    assert "wm does not beat guessing" in page.text
    assert not page.find(id="offered")
    assert "no model to offer" in owner.get("/experiments/").text


@pytest.mark.parametrize("ending", ["time limit", "lost"])
def test_a_last_run_that_ends_badly_does_not_lose_the_figure(launch, regression_data, ending):
    experiment = launch(regression_data, "wm", folds=4)
    last = RunAttempt.claim(experiment.runs.get(fold=3).pk)
    work()
    if ending == "time limit":
        last.fail("It ran past the time limit.")
    else:
        long_ago = timezone.now() - timedelta(hours=1)
        experiment.runs.filter(fold=3).update(heartbeat=long_ago, losses=MAX_LOSSES)
        sweep()
    assert experiment.runs.get(fold=None).rule_base.estimate["folds"] == 3
    assert Experiment.objects.get().offered == 0


def test_results_name_the_test_file_and_the_inputs_left_out(owner, regression_data, store):
    test = store(smooth("regression", seed=5), "next month")
    asked = {"validation": {"scheme": "test_file"}, "left_out": ["b"]}
    plan = launching.define([regression_data], Contender.grid("linear"), **asked)
    experiment = launching.launch(owner.user, [regression_data], plan, test)
    work()
    verdict = look(owner, experiment).find(id="verdict").text
    assert "Tested on the file “next month”. Inputs left out: “b”." in verdict


def test_an_undefined_r2_is_not_called_unfinished(owner, launch, store):
    content = csv_bytes({"a": noise(0, 120), "y": [7.5, 2.5] + [0.5] * 118})
    version = add_dataset(owner.user, "flat.csv", content, task="regression")
    experiment = launch(version, "linear")
    work()
    verdict = look(owner, experiment, "?metric=r2").find(id="verdict").text
    assert "where the test rows all have the same target" in verdict
    assert "finished" not in verdict


def test_the_size_chart_shows_the_whole_path_in_conditions(owner, launch, regression_data):
    experiment = launch(regression_data, "compact", folds=3)
    work()
    path, chosen = chart(look(owner, experiment), "score-against-size")["data"]
    runs = experiment.runs.exclude(fold=None)
    guess = np.mean([run.figures["guess"]["rmse"] for run in runs])
    assert (path["x"][0], path["y"][0]) == pytest.approx((0, guess), rel=1e-3)
    assert path["x"] == sorted(path["x"])
    assert chosen["x"] == pytest.approx(
        [np.mean([run.figures["conditions"] for run in runs])], 1e-4
    )
    assert path["x"][-1] >= chosen["x"][0]


def test_a_changed_method_is_not_continued_but_can_be_cloned(owner, experiment, monkeypatch):
    experiment.runs.filter(fold=2).update(state=State.STOPPED)
    definition = experiment.definition
    definition["contenders"][0]["settings"]["since_dropped"] = 1
    Experiment.objects.update(definition=definition)
    monkeypatch.setitem(METHODS, "wm", replace(METHODS["wm"], version=99))
    owner.post(reverse("experiments:continue", args=[experiment.pk]))
    work()
    assert experiment.runs.get(state=State.STOPPED).contender == 0
    page = look(owner, experiment)
    assert "to version 99" in page.find(id="obstacles").text
    assert not page.find(id="continue")
    assert owner.get(experiment.runs.first().get_absolute_url()).status_code == 200
    owner.post(NEW, fields_of(owner.get(page.find(id="obstacles").a["href"])))
    assert Experiment.objects.latest("pk").plan.contenders[0].version == 99
