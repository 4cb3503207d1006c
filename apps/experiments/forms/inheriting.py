"""What the launch form takes over from a dataset's earlier experiments and versions."""

from django.http import QueryDict

from apps.datasets.corrections import renamed
from apps.datasets.models import DatasetVersion
from apps.experiments.forms.launch import signed_directions
from apps.experiments.models import Entry


def inherit_directions(data: QueryDict, version: DatasetVersion) -> None:
    """Fill in those of the dataset's latest experiment, with the class that they refer to."""
    if not (entry := _latest_with_same_target(version)):
        return
    positive = entry.experiment.positive_class(entry.position)
    directions = signed_directions(entry.experiment.plan)
    if not directions or version.outline.positive(positive) != positive:
        return
    data.setlist("direction", directions)
    follow_renames(data, entry.version, version)
    if positive and positive != version.outline.positive():
        data["positive"] = positive


def _latest_with_same_target(version: DatasetVersion) -> Entry | None:
    """An experiment whose methods cannot follow directions says nothing about them."""
    entries = Entry.objects.filter(
        version__dataset=version.dataset_id, version__task=version.task, experiment__archived=False
    )
    for entry in entries.select_related("experiment").order_by("-experiment").iterator():
        earlier = entry.version
        target = renamed(earlier.own_names, version.own_names).get(earlier.target, earlier.target)
        can_follow = any(each.follows_directions for each in entry.experiment.plan.contenders)
        if can_follow and target == version.target:
            return entry
    return None


def follow_renames(data: QueryDict, earlier: DatasetVersion, later: DatasetVersion) -> None:
    """Have the form name each column as the later version does."""
    now = renamed(earlier.own_names, later.own_names)
    directions = data.getlist("direction")
    data.setlist("direction", [each[:1] + now.get(each[1:], each[1:]) for each in directions])
    for field in ("left_out", "group", "time"):
        if field in data:
            data.setlist(field, [now.get(name, name) for name in data.getlist(field)])
