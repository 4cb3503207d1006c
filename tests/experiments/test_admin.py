"""Experiments in the Django admin."""

from apps.experiments.models import Experiment, Run
from apps.rulebases.models import StoredModel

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
