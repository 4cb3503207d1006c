"""The launch form: its fields, the datasets that it offers, and what it starts with."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from django import forms
from django.db.models import F
from django.http import QueryDict
from pydantic import BaseModel

from apps.core.forms import FreshForm
from apps.core.query import whole_numbers
from apps.datasets.fields import TableField
from apps.datasets.models import DatasetVersion
from apps.experiments import launching
from apps.experiments.forms.picker import as_form_data, ticked
from apps.experiments.models import Experiment
from fuzzyweb.engine.evaluation.experiments.defining import (
    has_exposure,
    usual_metric,
    usual_settings,
)
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.evaluation.experiments.learners import suitable
from fuzzyweb.engine.metrics import metrics_for
from fuzzyweb.engine.tables.validation.folds import Validation
from fuzzyweb.engine.tables.validation.outline import Outline

FEW_ROWS = 1000
NO_COLUMN = "(none)"  # An empty choice leaves it to the data.
SCHEMES = {
    "published": "Published folds",
    "folds": "Folds",
    "holdout": "Hold-out",
    "test_file": "Test file",
}
SPLITTING = ("repeats", "group", "time", "duplicates_together", "seed")
USED_BY = {"folds": ("folds", *SPLITTING), "holdout": ("test_share", *SPLITTING)}


def _number(model: type[BaseModel], name: str, label: str) -> forms.Field:
    """A field with the bounds and the description that the engine gives it."""
    schema = model.model_json_schema()["properties"][name]
    kind = forms.IntegerField if schema["type"] == "integer" else forms.FloatField
    return kind(
        label=label,
        required=False,
        min_value=schema["minimum"],
        max_value=schema.get("maximum", 2**31 - 1),
        help_text=schema.get("description", ""),
    )


def _column(name: str, label: str) -> forms.Field:
    description = Validation.model_fields[name].description or ""
    return forms.ChoiceField(label=label, required=False, help_text=description)


class ManyChoicesField(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        """Django's own search would take a second over 2,000 ticked columns."""
        if not hasattr(self, "_values"):
            self._values = {choice for choice, _ in self.choices}  # type: ignore[union-attr,misc]
        return value in self._values


class NameForm(FreshForm):
    class Meta:
        model = Experiment
        fields = ["name", "notes"]
        widgets = {"notes": forms.Textarea({"rows": 3})}


class LaunchForm(forms.Form):
    """All of the launch form but the datasets and the methods."""

    key = forms.UUIDField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(max_length=200, required=False)
    notes = forms.CharField(max_length=10_000, required=False, widget=forms.Textarea({"rows": 2}))
    left_out = ManyChoicesField(label="Inputs to leave out", required=False)
    direction = ManyChoicesField(label="Directions", required=False)
    metric = forms.ChoiceField(required=False, help_text="The score that decides the verdict.")
    positive = forms.ChoiceField(
        label="Positive class", required=False, help_text="The class that you want to find."
    )
    scheme = forms.ChoiceField(required=False)
    folds = _number(Validation, "folds", "Folds")
    test_share = _number(Validation, "test_share", "Test share")
    repeats = _number(Validation, "repeats", "Repeats")
    seeds = _number(Definition, "seeds", "Seeds")
    first_seed = _number(Definition, "first_seed", "First seed")
    seed = _number(Validation, "seed", "Seed of the split")
    group = _column("group", "Keep groups together")
    time = _column("time", "Follow time order")
    duplicates_together = forms.BooleanField(label="Copies of a row share a fold", required=False)
    test = forms.ModelChoiceField(DatasetVersion.objects.all(), label="Test file", required=False)
    test_upload = TableField(label="Or upload one", required=False)

    def __init__(self, data: QueryDict, versions: Sequence[DatasetVersion]) -> None:
        super().__init__(data := data.copy())
        outlines = [version.outline for version in versions]
        inputs = {column.name: column.name for each in outlines for column in each.inputs}
        self._offer("left_out", inputs)
        self._offer_directions(outlines, data)
        schemes = dict(SCHEMES)
        if not any(each.published_folds for each in outlines):
            del schemes["published"]
            if data.get("scheme") == "published":  # Its dataset has just been unticked.
                data["scheme"] = "folds"
        self._offer("scheme", schemes)
        usual = usual_metric(outlines)
        offered = metrics_for(outlines[0].task, has_exposure=has_exposure(outlines))
        metrics = {metric.name: metric.heading for metric in offered}
        self._offer("metric", {"": f"Automatic: {usual.title}"} | metrics)
        self._offer_classes(outlines)
        shared = set.intersection(*(set(each.names) for each in outlines))
        columns = [column for column in outlines[0].columns if column.name in shared]
        times = [column.name for column in columns if column.kind in ("date", "number")]
        self._offer_columns("group", [c.name for c in columns], {each.group for each in outlines})
        self._offer_columns("time", times, {each.time for each in outlines})

    def _offer(self, field: str, choices: dict[str, str]) -> None:
        self.fields[field].choices = choices  # type: ignore[attr-defined]

    def _offer_directions(self, outlines: Sequence[Outline], data: QueryDict) -> None:
        """A choice is a sign and an input's name. Many classes have no direction."""
        ordered = [column.name for each in outlines for column in each.inputs if column.has_order]
        has_many_classes = any(len(each.occurring_classes) > 2 for each in outlines)
        self.directable = [] if has_many_classes else list(dict.fromkeys(ordered))
        choices = {sign + name: name for name in self.directable for sign in "+-"}
        self._offer("direction", choices)
        # Empty choices go, as do those of a dataset that has just been unticked.
        chosen = [each for each in data.getlist("direction") if each in choices]
        data.setlist("direction", chosen)

    def _offer_classes(self, outlines: Sequence[Outline]) -> None:
        """The field is there only for two classes."""
        if not (positives := {each.positive() for each in outlines} - {None}):
            del self.fields["positive"]
            return
        usual = positives.pop() if len(positives) == 1 else "by dataset"
        labels = {c: c for each in outlines for c in each.classes if each.positive(c) == c}
        self._offer("positive", {"": f"Automatic: {usual}"} | labels)

    def _offer_columns(self, field: str, names: list[str], suggested: set[str | None]) -> None:
        usual = "by dataset" if len(suggested) > 1 else suggested.pop() or "no"
        self._offer(field, {"": f"Automatic: {usual}", NO_COLUMN: "No"} | {n: n for n in names})

    @property
    def inputs(self) -> list[tuple[str, bool]]:
        """Each input, and whether it is left out."""
        left_out = set(self["left_out"].value())
        return [(name, name in left_out) for name, _ in self.fields["left_out"].choices]  # type: ignore[attr-defined]

    @property
    def directions(self) -> list[tuple[str, str]]:
        """Each input that can have a direction, and its sign if it has one."""
        signs = {each[1:]: each[0] for each in self["direction"].value()}
        return [(name, signs.get(name, "")) for name in self.directable]

    @property
    def has_details_to_show(self) -> bool:
        """Whether a folded field is in use or in error."""
        has_errors = any(self[name].errors for name in ("seed", "seeds", "first_seed"))
        has_seeds = self["seeds"].value() not in ("1", "", None)
        return bool(has_errors or has_seeds or self["group"].value() or self["time"].value())

    def clean(self) -> None:
        data = self.cleaned_data
        data["scheme"] = data.get("scheme") or "folds"
        for hidden in set(Validation.model_fields) - {"scheme", *USED_BY.get(data["scheme"], ())}:
            data.pop(hidden, None)
            self.errors.pop(hidden, None)
        if data["scheme"] != "test_file":
            data["test"] = None
        elif not data.get("test"):
            self.add_error("test", "Choose the test file, or upload it.")

    def without_test_file(self, reason: str) -> None:
        """Say why the uploaded file is not the test file, if one is needed."""
        if self.errors.pop("test", None):
            self.add_error("test", reason)

    def asked(self) -> dict[str, Any]:
        """The arguments for `define`. A field that is left empty is chosen there."""
        given = {k: v for k, v in self.cleaned_data.items() if v is not None and v != ""}
        validation = {
            name: None if given[name] == NO_COLUMN else given[name]
            for name in Validation.model_fields
            if name in given
        }
        others = ("metric", "positive", "seeds", "first_seed", "left_out")
        return {name: given[name] for name in others if name in given} | {
            "validation": validation,
            "increasing": [name for name, sign in self.directions if sign == "+"],
            "decreasing": [name for name, sign in self.directions if sign == "-"],
        }


def chosen_versions(data: QueryDict) -> list[DatasetVersion]:
    """The datasets that the form names, in its order. One that has been deleted drops out."""
    pks = whole_numbers(data.getlist("dataset"))
    light = DatasetVersion.objects.select_related("dataset").defer(*DatasetVersion.BULKY)
    found = light.in_bulk(pks[: launching.MAX_DATASETS + 1])
    return [found[pk] for pk in dict.fromkeys(pks) if pk in found]


def offered_versions(chosen: Sequence[DatasetVersion]) -> list[tuple[int, str]]:
    """The newest version of each dataset with the same task as those chosen, newest first."""
    versions = DatasetVersion.objects.filter(dataset__archived=False, dataset__current=F("pk"))
    if chosen:
        versions = versions.filter(task=chosen[0].task).exclude(pk__in=[v.pk for v in chosen])
    return list(versions.values_list("pk", "dataset__name"))


def starting_data(versions: Sequence[DatasetVersion]) -> QueryDict:
    """The form as it is first shown."""
    values = Validation().model_dump() | {"seeds": 1, "first_seed": 1}
    if any(version.outline.published_folds for version in versions):
        values["scheme"] = "published"
    return _as_query(values, ticked(launching.usual_methods(versions)))


def cloned_data(original: Experiment) -> QueryDict:
    """The form as a copy of an experiment. What was chosen for it is left to be chosen again."""
    plan = original.plan
    values = plan.validation.model_dump() | plan.model_dump(
        include={"metric", "positive", "seeds", "first_seed"}
    )
    values |= {"name": f"{original.name} (copy)"[:200], "notes": original.notes}
    values["test"] = original.test_version_id
    if any(each.scheme == "published" for each in plan.own_validations.values()):
        values["scheme"] = "published"
    for name in ("metric", "group", "time"):
        values[name] = (values[name] or NO_COLUMN) if name in plan.chosen_by_user else None
    lists = {"left_out": list(plan.left_out), "direction": signed_directions(plan)}
    if lists["direction"] and len(original.versions) == 1:
        # In a newer version the other class may be the rarer, which would turn each direction.
        values["positive"] = original.positive_class(0)
    outlines = [version.outline for version in original.versions]
    kept = {  # Left empty, these would follow the metric.
        f"{each.method}-{name}": [str(each.settings.get(name, ""))]
        for each in plan.contenders
        for name in usual_settings(each.method, outlines, plan.metric)
    }
    return _as_query(values, kept | as_form_data(plan.contenders) | lists)


def signed_directions(plan: Definition) -> list[str]:
    """As the form has them."""
    return [f"+{name}" for name in plan.increasing] + [f"-{name}" for name in plan.decreasing]


def _as_query(values: dict[str, Any], lists: dict[str, list[str]]) -> QueryDict:
    data = QueryDict(mutable=True)
    data.update({name: str(value) for name, value in values.items() if value is not None})
    data["key"] = str(uuid4())
    for name, own in lists.items():
        data.setlist(name, own)
    return data


def choose_all_suitable(data: QueryDict, versions: Sequence[DatasetVersion]) -> None:
    """Among so many methods one round of folds tells few apart, so a small table gets three."""
    names = [learner.name for learner in suitable(*(version.table() for version in versions))]
    for field, values in ticked(names).items():
        data.setlist(field, values)
    time = data.get("time") or versions[0].outline.time or NO_COLUMN
    once = (data.get("scheme"), data.get("repeats"), time) == ("folds", "1", NO_COLUMN)
    if once and len(versions) == 1 and versions[0].n_rows <= FEW_ROWS:
        data["repeats"] = "3"
