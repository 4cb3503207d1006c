"""The results on the experiment page."""

import json

import pytest
from bs4 import BeautifulSoup
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.core.models import State
from tests.engine.samples import smooth
from tests.experiments.made_up import make_up
from tests.fixtures.experiments import work

POLL = {"HX-Request": "true"}


def look(client, experiment, query="", **headers):
    response = client.get(experiment.get_absolute_url() + query, headers=headers)
    assert response.status_code == 200
    return BeautifulSoup(response.content, "html.parser")


def chart(page, name):
    return json.loads(page.find(id=name).parent.script.string)


def names(page):
    return [next(cell.stripped_strings) for cell in page.select("#methods tbody th")]


def test_who_sees_the_verdict_and_the_model_to_use(
    experiment, owner, teammate, link_holder, outsider
):
    model = experiment.runs.get(fold=None).rule_base
    holder = link_holder(experiment)
    for client, prefix in ((owner, ""), (teammate, ""), (holder, holder.prefix), (owner, "")):
        page = look(client, experiment)
        assert "wm is best" in page.find(id="verdict").text
        assert page.find(id="offered")["href"] == prefix + model.get_absolute_url()
        assert ("predictions.csv" in str(page)) == (client is not holder)
    assert outsider.get(experiment.get_absolute_url()).status_code == 302
    model.delete()
    assert not look(owner, experiment).find(id="offered")


def test_the_address_holds_the_metric_and_the_order(experiment, owner):
    assert names(look(owner, experiment)) == ["wm", "mean"]
    page = look(owner, experiment, "?metric=r2&sort=test")
    assert names(page) == ["mean", "wm"]
    assert "test R²" in page.find(id="verdict").text
    assert page.find(id="sort-test")["href"] == "?metric=r2&sort=-test"
    assert names(look(owner, experiment, "?sort=-rules")) == ["wm", "mean"]
    nonsense = "?metric=accuracy&sort=-&dataset=9&objective=²&x=%00&positive=-1"
    assert "test RMSE" in look(owner, experiment, nonsense).text


def test_the_page_follows_an_experiment_from_launch_to_end(launch, regression_data, owner):
    experiment = launch(regression_data, "wm", "mean", folds=3)
    page = look(owner, experiment)
    assert "Scores appear once" in page.text
    assert page.find(id="experiment").has_attr("data-live")
    work()
    page = look(owner, experiment, **POLL)
    assert "wm is best" in page.text
    assert not page.find(id="experiment").has_attr("data-live")


def test_failed_runs_are_counted_but_not_quoted(experiment, link_holder):
    lost = experiment.runs.filter(contender=0, fold=0)
    lost.update(state=State.FAILED, error="secret cell", finished=timezone.now())
    page = look(link_holder(experiment), experiment)
    assert "1 failed" in page.find(id="methods").text
    assert "only 2 of the 3 folds" in page.text
    assert "secret" not in str(page)


def test_a_grid_is_drawn_against_its_settings_and_its_size(launch, regression_data, owner):
    experiment = launch(regression_data, {"method": "wm", "labels": [7, 3, 5]}, "mean")
    page = look(owner, make_up(experiment))
    line, selected = chart(page, "wm-by-labels")["data"]
    assert (line["x"], selected["x"]) == ([3, 5, 7], [7])
    assert selected["y"] == pytest.approx([min(line["y"])], rel=1e-4)
    assert page.find(id="methods").text.count("selected on these folds") == 1
    assert chart(page, "score-against-size")["data"][-1]["x"] == [14, 16, 18]
    assert [len(trace["x"]) for trace in chart(page, "scores-by-fold")["data"]] == [5, 5, 5, 5, 4]


def test_only_searches_with_one_objective_share_a_chart(launch, classification_data, owner):
    experiment = launch(classification_data, "compact", "gp", "gp-sa", "mean", folds=3)
    make_up(experiment, share=0.9, metric="accuracy")
    figure = chart(look(owner, experiment), "convergence")
    assert {trace["name"] for trace in figure["data"]} == {"gp", "gp-sa"}
    line, stage = figure["data"][-2:]
    assert (line["x"][-1], line["y"][-1]) == pytest.approx((6000, 1 / 60), rel=1e-4)
    assert (stage["text"], stage["x"]) == (["late"], [3000])
    other = chart(look(owner, experiment, "?objective=2&x=seconds"), "convergence")
    assert {trace["name"] for trace in other["data"]} == {"compact"}
    assert other["data"][1]["x"][-1] == 6


def test_several_datasets_get_ranks_and_a_critical_difference(launch, store, owner):
    versions = [store(smooth("regression", seed=seed), f"set {seed}") for seed in range(6)]
    page = look(owner, make_up(launch(versions, "wm", "linear", "mean", folds=2)), "?dataset=4")
    assert "Friedman" in page.find(id="verdict").text
    assert chart(page, "critical-difference")["data"][-1]["x"] == [1, 2, 3]
    assert "Methods on set 3" in page.text
    assert len(page.select("#by-dataset td.best")) == 6


def test_two_classes_get_curves_for_the_chosen_class(launch, store, link_holder):
    version = store(smooth("classification", rows=300, labels=["<b>rare", "usual", "usual"]))
    experiment = launch(version, "linear", "mean", folds=3)
    work()
    holder = link_holder(experiment)
    for query, label, recall in (("", "<b>rare", "0%"), ("?positive=2", "usual", "100%")):
        page = look(holder, experiment, query)
        assert f"Finding the class “{label}”" in page.text
        assert page.select("#detection tbody tr")[1].select("td")[1].text == recall
        assert len(chart(page, "roc")["data"][1]["x"]) == 101
        assert sum(chart(page, "calibration")["data"][1]["text"]) == 300
    matrix = look(holder, experiment, "?confusion=2").select("#confusion :is(.right, .wrong)")
    assert [cell.text for cell in matrix] == ["100", "200"]


def test_more_classes_get_a_recall_each(launch, store, owner):
    experiment = launch(store(smooth("classification", labels="aabc")), "mean", folds=3)
    work()
    assert [cell.text for cell in look(owner, experiment).select("#recalls td")] == [
        "100%",
        "0%",
        "0%",
    ]


def test_many_classes_get_one_method_s_matrix(launch, store, owner):
    version = store(smooth("classification", labels="abcdefghijklmno"))
    experiment = launch(version, "linear", "mean", folds=2)
    work()
    page = look(owner, experiment, "?confusion=2")
    assert not page.find(id="recalls")
    assert len(page.select("#confusion tbody tr")) == 15
    assert page.select_one("#confusion-of [selected]").text == "mean"


def test_a_live_update_is_small_and_its_queries_do_not_grow(launch, regression_data, owner):
    grid = {"method": "wrl", "labels": list(range(2, 8)), "generations": list(range(10, 20))}
    counts = []
    for experiment in (
        launch(regression_data, "wrl", folds=2),
        launch(regression_data, grid, folds=11, repeats=3),
    ):
        make_up(experiment, share=0.9)
        cache.clear()
        with CaptureQueriesContext(connection) as queries:
            response = owner.get(experiment.get_absolute_url(), headers=POLL)
        counts.append(len(queries))
        assert b"convergence" in response.content
        assert len(response.content) < 100_000
    assert counts[0] == counts[1]


def test_a_finished_page_is_rendered_once_for_all(experiment, owner, teammate):
    look(owner, experiment)
    with CaptureQueriesContext(connection) as queries:
        assert "wm is best" in look(teammate, experiment).text
    assert not any("figures" in query["sql"] for query in queries)
