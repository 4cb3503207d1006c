"""The launch form, as a browser submits it."""

import numpy as np
import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils.datastructures import MultiValueDict

from apps.datasets import drafts
from apps.datasets.fields import TableFile
from apps.datasets.models import DatasetVersion
from apps.datasets.storage import add_dataset
from apps.experiments import launching
from apps.experiments.forms.methods import MethodForm
from apps.experiments.forms.picker import as_form_data
from apps.experiments.launching import usual_plan
from apps.experiments.models import Experiment
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.learners import LEARNERS
from fuzzyweb.engine.methods.method import options_of
from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.experiments import work

NEW = "/experiments/new/"


def fields_of(response):
    """What a browser would send from the page's launch form."""
    form, data = BeautifulSoup(response.content, "html.parser").select_one("form.launch"), {}
    for field in form.select("input[name]:not([type=file]), select, textarea"):
        if field.name == "select":
            value = (field.select_one("[selected]") or field.option)["value"]
        elif field.get("type") in ("checkbox", "radio"):
            if not field.has_attr("checked"):
                continue
            value = field.get("value", "on")
        else:
            value = field.get("value", field.text.strip())
        data.setdefault(field["name"], []).append(value)
    return data | {"launch": "chosen"}


def errors_of(response):
    return [e.text for e in BeautifulSoup(response.content, "html.parser").select(".errorlist li")]


@pytest.fixture
def form(owner, regression_data):
    return fields_of(owner.get(NEW, {"dataset": regression_data.pk}))


def only(form, *methods):
    kept = {name: value for name, value in form.items() if not name.endswith("-chosen")}
    return kept | {f"{name}-chosen": "on" for name in methods}


def test_the_defaults_need_one_click_and_a_second_click_adds_nothing(owner, form):
    first, second = owner.post(NEW, form), owner.post(NEW, form)
    experiment = Experiment.objects.get()
    assert first.url == second.url == experiment.get_absolute_url()
    assert experiment.methods == ["compact", "linear", "forest"]
    assert (experiment.name, experiment.owner) == ("compact on heights", owner.user)
    assert experiment.runs.count() == 3 * 5 + 1
    assert experiment.plan.validation.duplicates_together


def test_only_methods_for_the_task_are_offered(owner, classification_data):
    page = owner.get(NEW, {"dataset": classification_data.pk})
    assert "naive-bayes-chosen" in page.text
    assert "walm-cc-chosen" not in page.text


def test_only_methods_that_take_weights_are_offered_for_counts(owner):
    cells = {"sex": list("ffmm"), "n": [30, 70, 90, 10], "saved": ["no", "yes"] * 2}
    version = add_dataset(owner.user, "cells.csv", csv_bytes(cells), weight="n")
    page = owner.get(reverse("experiments:new"), {"dataset": version.pk})
    assert "Only these can take “n” into account" in page.text
    assert "linear-chosen" in page.text and "furia-chosen" not in page.text


def test_a_rare_third_class_gets_a_model_that_finds_it(store):
    version = store(smooth("classification", rows=400, labels="a" * 10 + "b" * 9 + "c"))
    plan = usual_plan(version)
    assert plan.metric == "balanced_accuracy"
    assert plan.contenders[0].settings["class_weights"] == "balanced"


def test_a_method_for_the_other_task_is_refused_by_name(owner, form, classification_data):
    page = owner.post(NEW, only(form, "wm") | {"dataset": classification_data.pk})
    assert errors_of(page) == ["wm predicts numbers, but the target “y” holds categories."]


def test_lists_of_values_expand_into_a_grid(owner, form):
    owner.post(NEW, only(form, "wrl") | {"wrl-labels": "3,5 7", "wrl-blend": "0.2; 0.4"})
    contenders = Experiment.objects.get().plan.contenders
    assert len(contenders) == 6
    assert contenders[1].label == "wrl (labels=3, blend=0.4)"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"wrl-labels": "1"}, "greater than or equal to 2"),
        ({"wrl-labels": "many"}, "“many” is not a whole number"),
        ({"wrl-blend": "0,5"}, "no comma"),
        ({"wrl-blend": "nan"}, "“nan” is not a number"),
        ({"wrl-blend": "0.1-0.5"}, "“0.1-0.5” is not a number"),
        ({"wrl-generations": "10,000"}, "no comma"),
        ({"wrl-generations": " ".join(map(str, range(1, 70)))}, "69 versions of wrl"),
        ({"folds": "1"}, "greater than or equal to 2"),
        ({"scheme": "test_file"}, "Choose the test file"),
    ],
)
def test_a_bad_value_gets_one_message_beside_it_and_the_rest_is_kept(owner, form, changes, message):
    page = owner.post(NEW, only(form, "wrl") | {"name": "Mine", "wrl-population": "9"} | changes)
    [error] = errors_of(page)
    assert message in error
    assert (fields_of(page)["name"], fields_of(page)["wrl-population"]) == (["Mine"], ["9"])
    assert not Experiment.objects.exists()


def test_what_is_hidden_does_not_count(owner, form):
    owner.post(NEW, only(form, "wm") | {"wrl-labels": "x", "scheme": "holdout", "folds": "0"})
    assert Experiment.objects.get().runs.count() == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "6 runs"),
        ({"repeats": "100", "seeds": "100"}, "an experiment may have 20,000"),
        ({"left_out": ["a", "b"]}, "nothing to learn from"),
        ({"time": "b", "repeats": "2"}, "cannot be repeated"),
    ],
)
def test_the_summary_follows_each_change_and_launches_nothing(owner, form, changes, message):
    data = only(form, "wm") | changes
    del data["launch"]
    assert message in owner.post(NEW, data, headers={"HX-Request": "true"}).text
    assert not Experiment.objects.exists()


def test_a_rare_class_is_named_before_the_launch(owner, store):
    data = smooth("classification")
    data["y"][0] = "<b>odd</b>"
    page = owner.get(NEW, {"dataset": store(data).pk}).text
    assert "rare classes: “&lt;b&gt;odd&lt;/b&gt;” (1)" in page


def test_an_uploaded_test_file_survives_a_mistake_elsewhere(owner, form):
    file = SimpleUploadedFile("later.csv", csv_bytes(smooth("regression", rows=40, seed=5)))
    data = only(form, "wm") | {"scheme": "test_file", "test_upload": file, "wm-labels": "0"}
    owner.post(NEW, fields_of(owner.post(NEW, data)) | {"wm-labels": "3"})
    work()
    figures = Experiment.objects.get().runs.get(fold=0).figures
    assert (figures["train_rows"], figures["test_rows"]) == (150, 40)


def test_one_click_launches_all_that_suits(owner, form):
    owner.post(NEW, form | {"launch": "suitable"})
    regressors = {name for name, each in LEARNERS.items() if "regression" in each.tasks}
    assert set(Experiment.objects.get().methods) == regressors
    assert Experiment.objects.get().plan.validation.repeats == 3


def test_a_teammate_clones_an_experiment_whole(teammate, launch, regression_data, store):
    other = store(smooth("regression", seed=3))
    grid = {"method": "wm", "labels": [3, 4]}
    original = launch([other, regression_data], grid, "mean", seeds=2, folds=3, repeats=2, seed=9)
    teammate.post(NEW, fields_of(teammate.get(reverse("experiments:clone", args=[original.pk]))))
    copy = Experiment.objects.get(owner=teammate.user)
    assert (copy.plan, copy.versions) == (original.plan, original.versions)


def test_a_setting_is_offered_only_for_the_task_that_uses_it(
    owner, classification_data, regression_data
):
    names = {"compact-class_weights", "compact-effects"}
    classes, numbers = (
        names.intersection(fields_of(owner.get(NEW, {"dataset": data.pk})))
        for data in (classification_data, regression_data)
    )
    assert (classes, numbers) == ({"compact-class_weights"}, {"compact-effects"})


@pytest.mark.parametrize(("given", "used"), [("", "balanced"), ("none", "none")])
def test_class_weights_follow_the_metric_unless_they_are_set(
    owner, form, classification_data, given, used
):
    choices = {"metric": "balanced_accuracy", "compact-class_weights": given}
    owner.post(NEW, only(form, "compact") | choices | {"dataset": classification_data.pk})
    original = Experiment.objects.get()
    assert original.plan.contenders[0].settings["class_weights"] == used
    owner.post(NEW, fields_of(owner.get(reverse("experiments:clone", args=[original.pk]))))
    assert Experiment.objects.exclude(pk=original.pk).get().plan == original.plan


def test_the_owner_adds_a_method_once(owner, experiment):
    address = reverse("experiments:extend", args=[experiment.pk])
    data = only(fields_of(owner.get(address)), "linear")
    assert owner.post(address, data).status_code == 302
    assert "has these methods already" in owner.post(address, data).text
    assert experiment.runs.filter(contender=2).count() == 3


@pytest.mark.parametrize("name", LEARNERS)
def test_every_setting_of_every_method_goes_through_the_form(name):
    learner = LEARNERS[name]
    grids = [Contender.grid(name, {"preset": preset}) for preset in (None, *learner.presets)]
    for setting, info in learner.settings.model_fields.items():
        assert info.description
        grids += [Contender.grid(name, {setting: options_of(info)})] if options_of(info) else []
    for grid in grids:
        form = MethodForm(learner, MultiValueDict(as_form_data(grid)), [])
        assert form.is_valid()
        assert [each.settings for each in form.contenders] == [each.settings for each in grid]


def test_an_example_is_one_click_from_a_result(owner):
    assert "/examples/iris/" in owner.get("/").text
    assert owner.post("/examples/iris/").url == Experiment.objects.get().get_absolute_url()
    assert owner.post("/examples/none/").status_code == 404


def test_going_back_and_changing_a_setting_launches_another_experiment(owner, form):
    first, second = owner.post(NEW, form), owner.post(NEW, form | {"folds": "3"})
    assert first.url != second.url
    assert Experiment.objects.latest("pk").plan.validation.folds == 3


def test_a_clone_of_an_extended_experiment_has_just_its_methods(owner, launch, regression_data):
    original = launch(regression_data, {"method": "wrl", "labels": 3, "blend": 0.2}, "mean")
    for labels, blend in ((4, 0.3), (5, 0.4)):
        more = Contender.grid("wrl", {"labels": labels, "blend": blend})
        launching.extend(Experiment.objects.get(), more)
    owner.post(NEW, fields_of(owner.get(reverse("experiments:clone", args=[original.pk]))))
    first, second = (
        sorted(each.label for each in one.plan.contenders) for one in Experiment.objects.all()
    )
    assert first == second


def test_the_only_dataset_cannot_be_unticked(owner, regression_data):
    page = BeautifulSoup(owner.get(NEW, {"dataset": regression_data.pk}).content, "html.parser")
    assert page.select_one("input[name=dataset]")["type"] == "hidden"


def test_nearly_all_of_the_most_columns_can_be_left_out(owner, store):
    names = [f"x{number}" for number in range(1999)]
    cells = np.random.default_rng(0).random((2000, 12)).round(2)
    version = store(dict(zip([*names, "y"], cells, strict=True)))
    form = fields_of(owner.get(NEW, {"dataset": version.pk}))
    owner.post(NEW, only(form, "linear") | {"left_out": names[1:]})
    assert len(Experiment.objects.get().plan.left_out) == 1998


def test_the_form_of_a_large_table_loads_no_rows(owner, regression_data, monkeypatch):
    DatasetVersion.objects.update(n_rows=1_000_000)
    monkeypatch.delattr(DatasetVersion, "table")
    page = owner.get(NEW, {"dataset": regression_data.pk})
    assert "11 runs" in page.text
    assert owner.post(NEW, fields_of(page)).status_code == 302


def test_a_decimal_setting_takes_the_range_that_its_help_suggests():
    name, setting = next(
        (name, setting)
        for name, learner in LEARNERS.items()
        for setting, schema in learner.settings.model_json_schema()["properties"].items()
        if schema.get("type") == "number" and schema.get("maximum", 9) >= 3
    )
    data = {f"{name}-chosen": "on", f"{name}-{setting}": "1-3"}
    form = MethodForm(LEARNERS[name], data, [])
    assert form.is_valid(), form.errors
    assert [each.settings[setting] for each in form.contenders] == [1, 2, 3]


def test_a_clone_says_that_its_dataset_has_a_newer_version(owner, launch, regression_data):
    clone = reverse("experiments:clone", args=[launch(regression_data, "mean").pk])
    assert "newer version" not in owner.get(clone).text
    file = TableFile("heights.csv", csv_bytes(smooth("regression", seed=2)))
    newest = drafts.upload(owner.user, file, regression_data.dataset, skips_preview=True).version
    page = owner.get(clone)
    assert "newer version" in page.text
    fields = fields_of(page) | {"newest": regression_data.pk}
    del fields["launch"]
    again = owner.post(NEW, fields)
    assert again.context["proposal"].versions == [newest] and "newer version" not in again.text
