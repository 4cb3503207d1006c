"""Directions and own terms, from the launch to the bundle."""

import numpy as np
import pytest

from apps.datasets import drafts
from apps.datasets.fields import TableFile
from apps.datasets.storage import add_dataset
from apps.datasets.terms import change_terms
from apps.experiments.models import Experiment, Run
from tests.datasets.test_api import script_of
from tests.engine.samples import mixed, smooth
from tests.experiments.test_downloads import download, fuzzyweb
from tests.experiments.test_launch_form import NEW, fields_of, only
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.experiments import work


def test_an_experiment_keeps_what_it_was_launched_with(owner, regression_data, tmp_path):
    dataset = regression_data.dataset
    change_terms(dataset, {"b": {"warm": [0, 0.6, None, None]}})
    form = only(fields_of(owner.get(NEW, {"dataset": regression_data.pk})), "compact", "mean")
    owner.post(NEW, form | {"direction": ["-a", ""], "folds": 2})
    change_terms(dataset, {"b": {}})
    work()
    experiment = Experiment.objects.get()
    run = experiment.runs.get(fold=None)
    assert [each.term_names for each in run.rule_base.rule_base.inputs] == [("warm",)]
    assert "The data disagree with the direction of “a”" in owner.get(run.get_absolute_url()).text
    page = owner.get(experiment.get_absolute_url()).text
    assert "Decreasing: “a”. These directions are followed by compact only." in page
    assert "The own terms of “b” are used by compact only." in page
    assert fields_of(owner.get(f"/experiments/{experiment.pk}/clone/"))["direction"] == ["-a", ""]
    (path := tmp_path / "all.zip").write_bytes(download(owner, "bundle", experiment).getvalue())
    assert fuzzyweb("repeat", path)["same"]


def outcomes_file(share_high, first_input="a"):
    a, b, y = smooth("regression").values()
    classes = np.where(y > np.quantile(y, 1 - share_high), "high", "low")
    return csv_bytes({first_input: a, "b": b, "w": 1 + b.round(1), "y": classes})


def next_version(version, content, **options):
    file = TableFile("next.csv", content)
    return drafts.upload(version.author, file, version.dataset, options, skips_preview=True).version


def new_form(owner, version):
    return fields_of(owner.get(NEW, {"dataset": version.pk}))


@pytest.fixture
def directed(owner):
    """An experiment in which “a” raises the chance of the rarer class, “high”."""
    version = add_dataset(owner.user, "first.csv", outcomes_file(0.3), weight="w")
    change_terms(version.dataset, {"b": {"warm": [0, 0.6, None, None]}})
    owner.post(NEW, only(new_form(owner, version), "compact") | {"direction": ["+a", ""]})
    return Experiment.objects.get()


@pytest.mark.parametrize("way", ["new", "clone"])
def test_the_next_version_keeps_directions_terms_and_weights(owner, directed, way):
    [first] = directed.versions
    second = next_version(first, outcomes_file(0.7, "area"))  # Now “low” is the rarer.
    if way == "new":
        form = new_form(owner, second)
    else:
        clone = fields_of(owner.get(f"/experiments/{directed.pk}/clone/"))
        del clone["launch"]
        form = fields_of(owner.post(NEW, clone | {"newest": first.pk}))
    owner.post(NEW, only(form, "compact"))
    experiment = Experiment.objects.latest("pk")
    Run.objects.exclude(experiment=experiment, fold=None).stop()
    work()
    model = experiment.runs.get(fold=None).rule_base.rule_base
    assert experiment.versions == [second] and second.outline.weight == "w"
    assert (model.record.directions, model.positive_class) == ({"area": 1}, "high")
    assert list(model.record.own_terms) == ["b"]


def test_directions_last_until_they_are_taken_away_or_the_target_changes(owner, directed, launch):
    [first] = directed.versions
    launch(first, "linear")
    assert new_form(owner, first)["direction"] == ["+a", ""]
    assert not any(new_form(owner, next_version(first, first.content(), target="b"))["direction"])
    launch(first, "compact")
    assert new_form(owner, first)["direction"] == ["", ""]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"increasing": ["c"]}, "no input named “c”"),
        ({"increasing": ["kind"]}, "have no order"),
        ({"increasing": ["a"], "decreasing": ["a"]}, "both increasing and decreasing"),
        ({"decreasing": ["a"], "methods": ["wm", "linear"]}, "None of these methods can follow"),
    ],
)
def test_the_api_refuses_directions_that_cannot_be_followed(owner, store, asked, cause):
    asked = asked | {"versions": [store(mixed()).pk]}
    response = script_of(owner).post("/api/experiments", asked, "application/json")
    assert response.status_code == 422 and cause in response.json()["detail"]
