"""What all forms of the editor share, and the small ones. A valid form holds the `edited` model."""

import math
from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import QueryDict
from django.utils.text import capfirst

from apps.datasets.models import DatasetVersion
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.rules import fingerprint
from apps.rulebases.limits import require_within_limits
from apps.rulebases.models import NAME_LENGTH
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.by_hand import input_for
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.calendars import Calendar
from fuzzyweb.engine.model.wording.records import Entry

LARGEST = 1e100  # so that no sum of them overflows


def number_field(label: str, value: float | None, digits: int = 6, **options: Any) -> forms.Field:
    """It shows a rounded value, which does no harm: an edit takes only the fields that changed."""
    initial = None if value is None else float(f"{value:.{digits}g}")
    shown = (
        int(initial)
        if initial is not None and initial % 1 == 0 and abs(initial) < 1e15
        else initial
    )
    field = forms.FloatField(label=label, initial=shown, **options)
    field.validators += [MinValueValidator(-LARGEST), MaxValueValidator(LARGEST)]
    return field


class DayField(forms.Field):
    """A day in words, which is cleaned to the number that stands for it."""

    def __init__(self, label: str, value: float | None, calendar: Calendar) -> None:
        self.calendar = calendar
        about = {
            "data-origin-day": calendar.origin.isoformat(),
            "data-has-years": "yes" * calendar.has_years,
        }
        initial = "" if value is None else calendar.words(value)
        super().__init__(
            label=label, initial=initial, required=bool(initial), widget=forms.TextInput(about)
        )

    def to_python(self, value: str | None) -> float | None:
        if not value:
            return None
        if math.isnan(cell := self.calendar.cell_of(value)) or abs(cell) > LARGEST:
            raise forms.ValidationError(f"Enter a day such as {self.calendar.words(74)}.")
        return cell

    def has_changed(self, initial: Any, data: Any) -> bool:
        return initial != (data or "").strip()


def with_column(analysis: ModelAnalysis, model: RuleBase, name: str) -> RuleBase:
    """The model with a further input, which is described from its training rows only."""
    if name not in analysis.other_columns:
        raise InputError(f"The dataset has no further input “{name}”.")
    assert analysis.source
    # An analysis is cached, so its dataset may have earlier terms.
    terms = DatasetVersion.objects.get(pk=analysis.source.dataset.pk).terms
    table = analysis.parts["training"].table()
    return editing.add_input(model, input_for(model, table, name, terms))


class EditForm(forms.Form):
    """`action` says which of its buttons was pressed. Only "apply" closes the dialog."""

    template = ""  # if its fields need more than a list
    in_page = False  # whether it takes the place of a part of the page, and opens no dialog
    preview = "editor/curves"  # what the action "preview" shows
    revisions: tuple[str, ...] = ()  # the actions that only fill the form in
    edited: RuleBase

    def __init__(self, analysis: ModelAnalysis, data: QueryDict | None) -> None:
        super().__init__(data, auto_id="edit-%s")
        self.analysis, self.model = analysis, analysis.model
        self.action = data.get("action", "apply") if data else ""

    @property
    def subject(self) -> object:
        """The part of the model that the form was filled in from."""
        return None

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.subject)

    @property
    def is_stale(self) -> bool:
        """Whether another tab has changed its subject since the form was shown."""
        return self.data.get("seen", self.fingerprint) != self.fingerprint

    def apply(self, changed: dict[str, Any]) -> RuleBase:
        """Give the model with the fields that were changed, or raise `InputError`."""
        raise NotImplementedError

    def clean(self) -> None:
        if self.errors:
            return
        try:
            with editing.refusing():
                edited = self.apply({name: self.cleaned_data[name] for name in self.changed_data})
            if edited.n_conditions > self.model.n_conditions or edited.inputs != self.model.inputs:
                require_within_limits(edited)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        self.edited = edited

    def add_entries(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            label = capfirst(entry.title)
            options: dict[str, Any] = {"help_text": entry.help, "required": not entry.is_optional}
            if entry.choices:
                options |= {"choices": list(enumerate(entry.choices)), "coerce": int}
                initial = None if entry.value is None else int(entry.value)
                field = forms.TypedChoiceField(label=label, initial=initial, **options)
                self.fields[entry.name] = field
            else:
                self.fields[entry.name] = number_field(label, entry.value, **options)


class DefaultForm(EditForm):
    """The start, or the answer where no rule applies."""

    def __init__(self, analysis: ModelAnalysis, data: QueryDict | None) -> None:
        super().__init__(analysis, data)
        self.add_entries(self.model.wording.default_entries())

    @property
    def subject(self) -> object:
        return self.model.reasoning

    def apply(self, changed: dict[str, Any]) -> RuleBase:
        return editing.set_default(self.model, changed) if changed else self.model


class InputForm(EditForm):
    column = forms.ChoiceField(
        help_text="A number starts with the terms low, medium and high, which you can then move."
    )

    def __init__(self, analysis: ModelAnalysis, data: QueryDict | None) -> None:
        super().__init__(analysis, data)
        field: Any = self.fields["column"]
        field.choices = [("", "Choose a column…"), *((n, n) for n in analysis.other_columns)]

    def apply(self, changed: dict[str, Any]) -> RuleBase:
        return with_column(self.analysis, self.model, changed["column"])


class NameForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH)
