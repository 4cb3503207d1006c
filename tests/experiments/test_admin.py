"""Experiments in the Django admin."""

from bs4 import BeautifulSoup

from apps.experiments.models import Experiment, Run
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.methods.by_hand import empty_model

LIST = "/admin/experiments/experiment/"


def test_staff_search_and_change_the_owner(staff, teammate, experiment):
    assert "wm on heights" in staff.get(LIST, {"q": "heights"}).text
    staff.post(f"{LIST}{experiment.pk}/change/", {"name": "Theirs", "owner": teammate.user.pk})
    assert Experiment.objects.get(name="Theirs").owner == teammate.user
    assert teammate.get(LIST).status_code == 302


def test_staff_stop_experiments(staff, launch, regression_data):
    staff.post(LIST, {"action": "stop", "_selected_action": launch(regression_data, "wm").pk})
    assert set(Run.objects.values_list("state", flat=True)) == {"stopped"}


def test_a_deletion_counts_the_rule_bases_that_go_with_it(staff, experiment):
    choice = {"action": "delete_selected", "_selected_action": experiment.pk}
    assert "Rule bases: 4" in staff.post(LIST, choice).text
    staff.post(LIST, choice | {"post": "yes"})
    assert not StoredModel.objects.exists()


def test_a_stale_form_overwrites_no_newer_edit(staff, owner, launch, regression_data):
    experiment = launch(regression_data, "mean")
    model = StoredModel.of(empty_model(regression_data.table()), owner=owner.user)
    model.save()
    dataset = regression_data.dataset
    forms = [
        (experiment, f"{LIST}{experiment.pk}/change/", "name"),
        (experiment, f"/experiments/{experiment.pk}/rename/", "name"),
        (model, f"/admin/rulebases/storedmodel/{model.pk}/change/", "name"),
        (dataset, f"/admin/datasets/dataset/{dataset.pk}/change/", "name"),
        (owner.user, f"/admin/auth/user/{owner.user.pk}/change/", "username"),
    ]
    for number, (thing, address, field) in enumerate(forms):
        rows = type(thing).objects.filter(pk=thing.pk)
        page = BeautifulSoup(staff.get(address).content, "html.parser")
        shown = {each["name"]: each.get("value", "") for each in page.select("form input[name]")}
        rows.update(**{field: f"newer{number}"})
        assert "since you opened" in staff.post(address, shown).text, address
        assert getattr(rows.get(), field) == f"newer{number}"
