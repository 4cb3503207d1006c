"""The lists, the run page and the controls, for each role."""

import json

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from apps.core.models import State
from apps.experiments.models import Experiment, Run
from apps.operations.jobs import JOB_MODELS
from apps.rulebases.models import StoredModel
from tests.engine.samples import smooth
from tests.fixtures.experiments import work


def address(name, thing):
    return reverse(f"experiments:{name}", args=[thing.pk])


def chart(response, name):
    plot = BeautifulSoup(response.content, "html.parser").find(id=name)
    return json.loads(plot.parent.script.text)


@pytest.mark.parametrize("name", ["detail", "runs", "run"])
def test_who_may_read(name, experiment, launch, owner, teammate, link_holder, outsider):
    other = launch(experiment.versions, "wm")
    own, foreign = ((e.runs.last() if name == "run" else e) for e in (experiment, other))
    holder = link_holder(experiment)
    found = [
        each.get(address(name, own)).status_code for each in (owner, teammate, holder, outsider)
    ]
    assert found == [200, 200, 200, 302]
    assert holder.get(address(name, foreign)).status_code == 404


@pytest.mark.parametrize("name", ["stop", "continue", "retry", "rename", "extend"])
def test_who_may_change(name, experiment, owner, staff, teammate, link_holder, outsider):
    data = {"name": "Renamed", "tree-chosen": "on"}
    people = (teammate, link_holder(experiment), outsider)
    refusals = [each.post(address(name, experiment), data) for each in people]
    assert [each.status_code for each in refusals] == [403, 405, 302]
    assert all(
        each.post(address(name, experiment), data).status_code < 400 for each in (owner, staff)
    )
    assert (Experiment.objects.get().name == "Renamed") == (name == "rename")


def test_a_link_holder_gets_bins_where_a_member_gets_rows(experiment, owner, link_holder):
    url = experiment.runs.get(contender=0, fold=0).get_absolute_url()
    for name in ("predicted-against-actual", "residuals"):
        assert len(chart(owner.get(url), name)["data"][0]["x"]) == 50
        assert chart(link_holder(experiment).get(url), name)["data"][0]["type"] == "heatmap"


def test_only_members_read_why_a_run_failed(experiment, owner, link_holder):
    experiment.runs.update(state=State.FAILED, error="the cell “private”")
    for url in (address("runs", experiment), experiment.runs.first().get_absolute_url()):
        assert "private" in owner.get(url).text
        assert "private" not in link_holder(experiment).get(url).text


def test_the_confusion_matrix_counts_the_test_rows_and_keeps_labels_as_text(owner, launch, store):
    data = store(smooth("classification", labels=("<i>a</i>", "0", "None")))
    run = launch(data, "linear", folds=3).runs.first()
    work()
    run.refresh_from_db()
    table = BeautifulSoup(owner.get(run.get_absolute_url()).content, "html.parser").find(
        id="confusion"
    )
    right, wrong = (sum(int(c.text) for c in table.select(kind)) for kind in (".right", ".wrong"))
    assert (right + wrong, right / 50) == (50, run.figures["test"]["accuracy"])
    assert "<i>a</i>" in table.text


def test_a_teammate_keeps_the_model_at_another_size(teammate, launch, regression_data):
    run = launch(regression_data, "compact", folds=2).runs.get(fold=None)
    work()
    assert "Save that model" in teammate.get(run.get_absolute_url()).text
    teammate.post(address("keep_size", run), {"rules": "2"})
    assert len(StoredModel.objects.get(owner=teammate.user).rule_base.rules) == 2
    assert teammate.post(address("keep_size", run), {"rules": "999"}).status_code == 404


def test_a_run_page_outlives_its_model_and_undefined_scores(experiment, owner):
    StoredModel.objects.all().delete()
    for run in experiment.runs.all():
        del run.figures["train"]["r2"], run.figures["train"]["mae"]
        run.figures["test"].pop("rmse", None)
        run.save()
        assert owner.get(run.get_absolute_url()).status_code == 200


def test_the_list_searches_and_filters(owner, experiment, launch):
    launch(experiment.versions, "wrl")
    for query, expected in [
        ({"q": "WRL"}, ["wrl on heights"]),
        ({"state": "active"}, ["wrl on heights"]),
        ({"state": "finished"}, ["wm on heights"]),
        ({"state": "failed"}, []),
        ({"dataset": experiment.versions[0].dataset_id + 1}, []),
    ]:
        page = owner.get("/experiments/", query).context["page"]
        assert [each.name for each in page] == expected


@pytest.mark.parametrize("url", ["/", "/experiments/", "/status/"])
def test_queries_do_not_grow_with_the_experiments(
    url, staff, launch, experiment, django_assert_max_num_queries
):
    for _ in range(8):
        launch(experiment.versions, "wm")
    with django_assert_max_num_queries(11 + len(JOB_MODELS)):
        assert staff.get(url).status_code == 200


def test_the_pages_say_when_no_worker_is_alive(owner, staff, outsider, launch, regression_data):
    experiment = launch(regression_data, "wm")
    for url in ("/", experiment.get_absolute_url(), experiment.runs.first().get_absolute_url()):
        assert "No worker is running" in owner.get(url).text
    assert "wm, all rows" in staff.get("/status/").text
    assert owner.get("/status/").status_code == 403
    assert outsider.get("/health/").json().items() >= {"workers": 0, "waiting": 6}.items()


def test_a_deletion_lists_and_takes_the_runs_and_their_models(owner, experiment):
    url = reverse("core:delete", args=["experiment", experiment.pk])
    assert "4 rule bases" in " ".join(
        BeautifulSoup(owner.get(url).content, "html.parser").text.split()
    )
    owner.post(url)
    assert not Run.objects.exists()
    assert not StoredModel.objects.exists()


def test_a_dataset_is_not_deleted_from_under_its_experiments(owner, experiment):
    page = owner.post(reverse("core:delete", args=["dataset", experiment.versions[0].dataset_id]))
    assert page.status_code == 409
    assert experiment.name in page.text


def test_stop_and_continue_keep_the_chosen_metric_and_order(launch, regression_data, owner):
    address = launch(regression_data, "mean").get_absolute_url() + "?metric=mae&sort=-time"
    for button in ("#stop", "#continue"):
        page = BeautifulSoup(owner.get(address).content, "html.parser")
        assert owner.post(page.select_one(button)["formaction"]).url == address


def test_the_verdict_offers_no_deleted_model(experiment, owner):
    assert "The model to use is wm" in owner.get(experiment.get_absolute_url()).text
    experiment.runs.get(fold=None).rule_base.delete()
    page = owner.get(experiment.get_absolute_url()).text
    assert "The model to use" not in page and "has been deleted" in page
