"""A fuzzy system from nothing, and one as an example. Neither needs a dataset."""

from itertools import product
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.core.access import Request, member
from apps.rulebases.limits import require_within_limits
from apps.rulebases.models import BY_HAND, NAME_LENGTH, Origin, StoredModel
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.methods.by_hand import SYSTEM_KINDS, Variable, empty_system
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS

USUAL_INPUTS, MOST_INPUTS = 2, 6
EXAMPLE_NAME = "Cruise control"


class SystemForm(forms.Form):
    name = forms.CharField(label="The system’s name", max_length=NAME_LENGTH)
    kind = forms.ChoiceField(
        label="How the rules give the answer",
        choices=list(SYSTEM_KINDS.items()),
        initial="mamdani",
        widget=forms.RadioSelect,
    )
    model: RuleBase

    def __init__(self, data: QueryDict | None) -> None:
        """Asked for more inputs, it is not bound, so that what is still blank is no error."""
        given, wants_more = data or QueryDict(), bool(data and "more" in data)
        super().__init__(None if wants_more else data, initial=given.dict())
        n_shown = sum(f"{place}-name" in given for place in range(1, MOST_INPUTS + 1))
        n_inputs = min(max(n_shown + wants_more, USUAL_INPUTS), MOST_INPUTS)
        self.takes_more = n_inputs < MOST_INPUTS
        self.titles = {str(place): f"Input {place}" for place in range(1, n_inputs + 1)}
        self.titles["output"] = "Output"
        for key in self.titles:
            is_needed = key in ("1", "output") or bool(self.data.get(f"{key}-name", "").strip())
            self.fields |= {f"{key}-{name}": field for name, field in _fields(is_needed).items()}

    @property
    def variables(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (title, [self[f"{key}-{name}"] for name in Variable._fields])
            for key, title in self.titles.items()
        ]

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        *inputs, output = (
            Variable(*(given[f"{key}-{name}"] for name in Variable._fields))
            for key in self.titles
            if given[f"{key}-name"]
        )
        try:
            self.model = empty_system(given["name"], inputs, output, given["kind"])
            require_within_limits(self.model)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


def _fields(required: bool) -> dict[str, Any]:
    return {
        "name": forms.CharField(label="Name", max_length=60, required=required),
        "low": forms.FloatField(label="From", required=required),
        "high": forms.FloatField(label="To", required=required),
        "n_terms": forms.IntegerField(
            label="Terms", initial=5, min_value=2, max_value=MAX_TERMS, required=required
        ),
    }


@member
def new(request: Request) -> HttpResponse:
    form = SystemForm(request.POST or None)
    if form.is_valid():
        return redirect("rulebases:table", _store(form.model, request.user).pk)
    return render(request, "rulebases/library/system.html", {"form": form})


@member
@require_POST
def example(request: Request) -> HttpResponse:
    """The member's copy, made the first time that they ask for it."""
    model = cruise_control()
    mine = StoredModel.objects.filter(owner=request.user, archived=False, name=EXAMPLE_NAME)
    stored = mine.filter(document=model.to_json()).first() or _store(model, request.user)
    return redirect("rulebases:table", stored.pk)


def cruise_control() -> RuleBase:
    """The classic table: the faster the car is, or is getting, the more the throttle closes."""
    inputs = Variable("excess speed", -20, 20, 5), Variable("acceleration", -2, 2, 5)
    model = empty_system(EXAMPLE_NAME, inputs, Variable("throttle change", -10, 10, 5), "mamdani")
    for speed, acceleration in product(range(5), repeat=2):
        answer = min(max(6 - speed - acceleration, 0), 4)
        model = editing.add_rule(model, {0: [speed], 1: [acceleration]}, answer)
    return model


def _store(model: RuleBase, owner: User) -> StoredModel:
    name = model.record.name
    stored = StoredModel.of(model, name=name, owner=owner, origin=Origin.STARTED, method=BY_HAND)
    stored.save()
    return stored
