"""Keep mine, learn the rest: on the pages, in the API and in an experiment."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from threading import Barrier, BrokenBarrierError

import numpy as np
import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.urls import reverse

from apps.accounts.models import ApiToken
from apps.core.viewer import Viewer
from apps.datasets.models import Dataset
from apps.datasets.terms import change_terms
from apps.experiments import launching
from apps.experiments.models import Experiment, Run
from apps.experiments.runs.attempt import RunAttempt
from apps.rulebases import downloads
from apps.rulebases.models import Refit, StoredModel
from apps.rulebases.refitting import jobs
from apps.rulebases.refitting.jobs import RefitAttempt
from apps.rulebases.remembering import start_of
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.fitting import fit, learn
from fuzzyweb.engine.methods.by_hand import empty_model
from fuzzyweb.engine.model.editing import add_rule
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.record import Record
from tests.engine.model.random_models import random_model
from tests.engine.samples import smooth, table_of
from tests.fixtures.experiments import work
from tests.fixtures.jobs import broker_down, forget_tables
from tests.rulebases.pages import opened, url, words_of

BOTH = {"tune_weights": "on", "tune_terms": "on", "seen": ""}


@pytest.fixture
def mine(keep, regression_data):
    """Two rules written by hand, with amounts that are too small."""
    model = add_rule(empty_model(regression_data.table()), {0: [2]}, 0.2)
    model = add_rule(model, {1: [0]}, -0.1)
    return keep(model, name="<b>mine</b>", method="by-hand", dataset=regression_data)


def refitted(client, stored, **fields):
    job = client.post(url("new_refit", stored), fields, follow=True).context["job"]
    RefitAttempt.claim(job.pk).perform()
    return client.get(job.get_absolute_url())


def test_a_refit_keeps_the_locks_and_gives_a_cross_validated_version(mine, teammate):
    assert "Refit" in words_of(opened(teammate, "detail", mine), "a#refit")
    page = refitted(teammate, mine, **BOTH, add_rules=2, lock_rules=[2], lock_terms=["a is high"])
    job, version = page.context["job"], page.context["stored"]
    start, model = mine.rule_base, version.rule_base
    assert (version.parent, version.owner, version.origin) == (mine, teammate.user, "refitted")
    assert model.rules[1] == start.rules[1] and model.rules[0] != start.rules[0]
    assert model.inputs[0].terms[2] == start.inputs[0].terms[2]
    assert version.estimate["mean"] < job.start_score and model.calibration and version.has_learned
    assert "test score is too good" in words_of(page, "#validated")[0]
    assert any(line.startswith("Added rule 3") for line in version.changes)
    assert page.context["convergence"] and "<b>" not in page.text

    assert ticked(opened(teammate, "new_refit", version)) == ["2", "a is high"]
    again = refitted(teammate, version, **BOTH)
    assert "no test score" in again.text and not again.context["stored"].estimate


def test_the_terms_of_an_input_named_items_can_be_locked(mine, keep, owner):
    first, *others = mine.rule_base.inputs
    model = replace(mine.rule_base, inputs=(replace(first, name="items"), *others))
    stored = keep(model, dataset=mine.dataset)
    assert 'value="items is high"' in opened(owner, "new_refit", stored).text


def test_training_further_is_a_refit_of_the_terms(stored, keep, owner):
    mamdani = replace(stored.rule_base, reasoning=Mamdani(stored.rule_base.default_answer))
    network = keep(mamdani, dataset=stored.dataset, validation=stored.validation, fold=0)
    assert "Train further" in opened(owner, "network", network).text
    assert "Train further" not in opened(owner, "network", keep(mamdani)).text
    page = refitted(owner, network, tune_terms="on")
    assert page.context["model_page"].comparison.scores[-1].verdict == "better"
    assert page.context["model"].rules == mamdani.rules


def test_a_refit_keeps_the_datasets_own_terms_and_the_experiments_directions(store, owner):
    version = store(smooth("regression"))
    change_terms(version.dataset, {"a": {"large": (0.4, 0.7, None, None)}})
    plan = launching.define([version], Contender.grid("compact"), increasing=["b"])
    run = launching.launch(owner.user, [version], plan).runs.get(fold=None)
    RunAttempt.claim(run.pk).perform()
    stored = StoredModel.objects.get(run=run)
    model = refitted(owner, stored, tune_weights="on", tune_terms="on", add_rules=5).context[
        "model"
    ]
    a = next(each for each in model.inputs if each.name == "a")
    assert a.terms[a.term_names.index("large")].outline.half_true[0] == pytest.approx(0.55)
    along_b = table_of({"a": np.full(50, 0.5), "b": np.linspace(0, 1, 50)})
    assert (np.diff(model.predict(along_b)) >= 0).all()


def ticked(page):
    boxes = BeautifulSoup(page.text, "html.parser").select("[name^=lock_][checked]")
    return [box["value"] for box in boxes]


def test_locks_outlive_edits_and_are_shown(mine, owner):
    page = refitted(owner, mine, **BOTH, lock_rules=[2], lock_terms=["a is high"])
    job, version = page.context["job"], page.context["stored"]
    assert ticked(owner.get(url("new_refit", mine), {"like": job.pk})) == ["2", "a is high"]
    owner.post(url("switch_off", version, 0))
    assert ticked(opened(owner, "new_refit", version)) == ["2", "a is high"]
    rules = opened(owner, "detail", version)
    assert (
        "locked" in words_of(rules, "#rule-2")[0] and "a is high" in words_of(rules, "#record")[0]
    )
    assert (
        "a is high"
        in words_of(owner.get(reverse("reports:model", args=[version.pk])), "#the-rules .facts")[0]
    )
    trained = refitted(owner, version, tune_terms="on", tune_weights="on", add_rules=2)
    assert trained.context["model"].rules[1] == mine.rule_base.rules[1]

    form = owner.post(reverse("experiments:refit", args=[mine.pk]), {"like": job.pk})
    assert form.context["proposal"].picker.copies[0].contender.settings["lock_rules"] == (2,)


def test_an_experiment_keeps_a_persons_directions_and_the_datasets_terms(store, keep, owner):
    version = store(smooth("regression"))
    terms = {"a": {"large": (0.1, 0.2, None, None)}}
    change_terms(version.dataset, terms)
    model = add_rule(empty_model(version.table(), terms=terms), {0: [0]}, 0.2)
    stored = keep(model.with_record(directions={"b": 1}), method="by-hand", dataset=version)
    asked = {"dataset": version.pk, "start": stored.pk, "compact-chosen": "on", "folds": 2}
    owner.post(reverse("experiments:new"), asked | {"launch": "chosen"})
    work()
    along_b = table_of({"a": np.full(50, 0.5), "b": np.linspace(0, 1, 50)})
    compact, refit = (run.rule_base.rule_base for run in Run.objects.filter(fold=None))
    assert compact.record.directions == {"b": 1} and (np.diff(compact.predict(along_b)) >= 0).all()
    assert refit.inputs[0].terms == model.inputs[0].terms and refit.rules != model.rules


def test_a_model_from_before_the_record_keeps_its_runs_directions(store, owner):
    version = store(smooth("regression"))
    plan = launching.define([version], Contender.grid("compact"), increasing=["b"])
    run = launching.launch(owner.user, [version], plan).runs.get(fold=None)
    RunAttempt.claim(run.pk).perform()
    bare = replace(StoredModel.objects.get(run=run).rule_base, record=Record())
    StoredModel.objects.update(document=bare.to_json())
    start = start_of(StoredModel.objects.get())
    assert start.record.directions == {"b": 1} and start.has_learned_from(version.table())


def test_a_fits_notes_reach_the_verdict_and_every_version(store, owner):
    x = np.linspace(0, 1, 100)
    version = store({"other": np.cos(40 * x), "copy": 2 * x, "y": x})
    experiment = launching.launch(owner.user, [version], launching.usual_plan(version))
    work()
    stored = StoredModel.objects.get(run__fold=None, is_fold=False)
    owner.post(url("switch_off", stored, 0))
    edited = owner.post(url("save", stored), follow=True)
    for page in (owner.get(experiment.get_absolute_url()), opened(owner, "detail", stored), edited):
        assert "“copy” gives the target away" in words_of(page, "#notes")[0]


def test_a_link_holders_file_has_no_hash_of_a_row(keep, regression_data):
    stored = keep(fit(regression_data.table()).rule_base)
    assert b"hashes" not in downloads.exported(stored, "json", Viewer()).content
    assert b"hashes" in downloads.exported(stored, "json", Viewer.of(stored.owner)).content


def test_unsaved_edits_are_saved_first_and_a_stale_form_does_nothing(mine, owner):
    owner.post(url("switch_off", mine, 0))
    assert "another tab" in owner.post(url("new_refit", mine), BOTH).text
    assert "Choose something" in owner.post(url("new_refit", mine)).text
    assert not Refit.objects.exists() and not mine.versions.exists()
    version = refitted(owner, mine, tune_weights="on").context["stored"]
    assert version.parent.parent == mine and not version.rule_base.rules[0].enabled


def test_a_refit_that_is_stopped_or_finds_nothing_saves_no_version(mine, owner, teammate):
    assert "nothing to improve" in refitted(owner, mine, **BOTH, lock_rules=[1, 2]).text
    for _ in range(2):
        job = owner.post(url("new_refit", mine), BOTH, follow=True).context["job"]
    assert mine.refits.count() == 2
    attempt = RefitAttempt.claim(job.pk)
    assert teammate.post(url("stop_refit", job)).status_code == 403
    assert "was stopped" in owner.post(url("stop_refit", job), follow=True).text
    attempt.perform()
    assert not mine.versions.exists()


def test_the_api_refits_and_refuses_with_the_reason(mine, keep, owner, regression_data):
    headers = {"Authorization": f"Bearer {ApiToken.issue(user=owner.user, name='job')}"}

    def post(path, **body):
        return owner.post(f"/api/{path}", body, "application/json", headers=headers)

    job = post(f"models/{mine.pk}/refits", lock_rules=[1]).json()
    RefitAttempt.claim(job["id"]).perform()
    job = owner.get(f"/api/refits/{job['id']}", headers=headers).json()
    assert (job["state"], job["version_id"]) == ("finished", mine.versions.get().pk)
    assert "no rule 3" in post(f"models/{mine.pk}/refits", lock_rules=[3]).text
    assert "no dataset" in post(f"models/{keep(mine.rule_base).pk}/refits").text
    winner = keep(random_model("single_winner", "class", 0), dataset=regression_data)
    assert "add up or average" in post(f"models/{winner.pk}/refits").text

    methods = [{"method": "refit", "start": mine.pk, "settings": {"lock_rules": [1, 2]}}]
    launched = post("experiments", versions=[regression_data.pk], methods=methods).json()
    assert launched["definition"]["contenders"][0]["settings"]["lock_rules"] == [1, 2]
    assert "too good" in launched["warnings"][0]
    left_out = post("experiments", versions=[regression_data.pk], methods=methods, left_out=["a"])
    assert "cannot be left out" in left_out.text


def test_a_persons_model_stands_in_an_experiment(mine, owner, regression_data):
    new = reverse("experiments:new")
    assert "Your own rules" in owner.get(new, {"dataset": regression_data.pk}).text
    form = owner.post(reverse("experiments:refit", args=[mine.pk]), BOTH | {"lock_rules": [2]})
    [copy] = form.context["proposal"].picker.copies
    asked = {"dataset": regression_data.pk, "copy": copy.value, "start": mine.pk, "folds": 2}
    owner.post(new, asked | {"launch": "chosen"})
    work()
    experiment = Experiment.objects.get()
    page = owner.get(experiment.get_absolute_url())
    assert "refit of <b>mine</b> (1 lock)" in words_of(page)[0] and "<b>mine" not in page.text
    assert "test score is too good" in words_of(page, "#verdict")[0]
    for run in experiment.runs.filter(contender=1):
        assert run.rule_base.rule_base.rules[1] == mine.rule_base.rules[1]
    assert owner.get(run.get_absolute_url()).status_code == 200
    clone = owner.get(reverse("experiments:clone", args=[experiment.pk]))
    assert clone.context["proposal"].picker.contenders == list(experiment.plan.contenders)


def test_a_model_that_learned_from_the_rows_gets_no_score_in_an_experiment(
    keep, owner, regression_data
):
    learned = fit(regression_data.table(), "wm", labels=3).rule_base
    stored = keep(learned, dataset=regression_data)
    asked = {"dataset": regression_data.pk, "start": stored.pk, "folds": 2, "mean-chosen": "on"}
    owner.post(reverse("experiments:new"), asked | {"launch": "chosen"})
    work()
    experiment = Experiment.objects.get()
    page = owner.get(experiment.get_absolute_url())
    assert "has already learned from these rows" in words_of(page, "#verdict")[0]
    refitted = experiment.runs.get(fold=None).rule_base
    assert experiment.offered is None and not refitted.estimate
    assert not refitted.rule_base.calibration
    assert owner.get(refitted.get_absolute_url()).status_code == 200
    fold = owner.get(experiment.runs.get(contender=1, fold=0).get_absolute_url())
    assert "this fold was not fitted" in words_of(fold)[0]
    for name in ("predictions", "bundle"):
        assert owner.get(reverse(f"experiments:{name}", args=[experiment.pk])).getvalue()


def test_a_refit_outlives_the_deletion_of_its_dataset(mine, teammate, monkeypatch):
    def learn_and_delete(*arguments):
        Dataset.objects.get().delete()
        forget_tables(monkeypatch)
        return learn(*arguments)

    monkeypatch.setattr("apps.rulebases.refitting.jobs.learn", learn_and_delete)
    job = refitted(teammate, mine, **BOTH).context["job"]
    assert (job.state, job.error) == ("finished", "")
    assert job.version.dataset is None and job.version.estimate


def test_equal_requests_at_once_make_one_refit(transactional_db, mine, owner, monkeypatch):
    """Each request waits a moment for the other to come as far as creating its job."""
    both, save = Barrier(2, timeout=0.5), Refit.save

    def save_together(job, **options):
        with suppress(BrokenBarrierError):
            both.wait()
        save(job, **options)

    def ask(_):
        with closing(connection):
            return jobs.submit(StoredModel.objects.get(), owner.user, {}).pk

    monkeypatch.setattr(Refit, "save", save_together)
    with broker_down(), ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(ask, range(2)))) == 1


def test_the_launch_form_says_that_learned_rules_get_no_test_score(stored, owner):
    form = owner.post(reverse("experiments:refit", args=[stored.pk]), BOTH)
    [summary] = words_of(form, "#summary")
    assert "gets no test score" in summary and "too good" not in summary
