"""Experiments through the REST API."""

from uuid import uuid4

import pytest
from django.test import Client

from apps.accounts.models import ApiToken
from apps.experiments.models import Experiment
from tests.engine.samples import smooth
from tests.fixtures.experiments import work


def script_of(person):
    token = ApiToken.issue(user=person.user, name="script")
    return Client(headers={"Authorization": f"Bearer {token}"})


def post(script, path, **body):
    return script.post(f"/api{path}", body, "application/json")


def test_launch_follow_stop_and_continue(owner, teammate, regression_data):
    script = script_of(owner)
    wanted = {
        "versions": [regression_data.pk],
        "methods": ["mean", {"method": "wm", "settings": {"labels": [3, 5]}}],
        "validation": {"folds": 3},
        "key": str(uuid4()),
    }
    launched = post(script, "/experiments", **wanted).json()
    path = f"/experiments/{launched['id']}"
    assert (launched["state"], launched["runs"]) == ("waiting", {"waiting": 11})
    assert post(script, "/experiments", **wanted).json()["id"] == launched["id"]
    assert post(script_of(teammate), f"{path}/stop").status_code == 403
    assert post(script, f"{path}/stop").json()["state"] == "stopped"
    post(script, f"{path}/continue")
    work()
    assert script.get(f"/api{path}").json()["state"] == "finished"
    runs = script.get(f"/api{path}/runs", {"limit": 2}).json()
    assert (runs["count"], [run["label"] for run in runs["items"]]) == (
        11,
        ["wm (labels=3)", "wm (labels=5)"],
    )
    assert [each["id"] for each in script.get("/api/experiments").json()["items"]] == [
        launched["id"]
    ]


@pytest.mark.parametrize(
    ("asked", "class_weights"),
    [
        ({}, "balanced"),
        ({"methods": ["compact"]}, "balanced"),
        ({"methods": [{"method": "compact", "settings": {"max_rules": 3}}]}, "balanced"),
        ({"methods": [{"method": "compact", "settings": {"class_weights": "none"}}]}, "none"),
        ({"metric": "accuracy"}, "none"),
    ],
)
def test_compact_is_balanced_where_the_metric_is(owner, store, asked, class_weights):
    version = store(smooth("classification", rows=400, labels="a" * 10 + "b" * 9 + "c"))
    launched = post(script_of(owner), "/experiments", versions=[version.pk], **asked).json()
    assert launched["definition"]["contenders"][0]["settings"]["class_weights"] == class_weights


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"versions": [10**30]}, "There is no dataset"),
        ({"versions": []}, "Choose from 1 to"),
        ({"methods": ["wn"]}, "There is no method"),
        ({"methods": ["naive-bayes"]}, "predicts classes"),
        ({"methods": [{"method": "wm", "settings": {"labels": 0}}]}, "Bad setting for wm"),
        ({"left_out": ["c"]}, "no column named"),
        ({"validation": {"scheme": "test_file"}}, "needs that file"),
        ({"seeds": 0}, "seeds"),
        ({"method": "wm"}, "Extra inputs"),
    ],
)
def test_bad_input_is_refused_with_its_cause(owner, regression_data, changes, message):
    wanted = {"versions": [regression_data.pk]} | changes
    answer = post(script_of(owner), "/experiments", **wanted)
    assert answer.status_code == 422
    assert message in str(answer.json())
    assert not Experiment.objects.exists()


def test_the_methods_come_with_the_schema_of_their_settings(owner):
    methods = {each["name"]: each for each in script_of(owner).get("/api/methods").json()}
    assert methods["walm-cc"]["settings"]["properties"]["population"]["default"] == 31
