"""How a file for a model is read, as a page asks it."""

from typing import Any

from django import forms
from django.forms import BoundField

from apps.datasets import corrections
from apps.datasets.forms import DECIMALS, SEPARATOR_CHOICES, LinesField, MarksField

AUTOMATIC = {"": "Automatic"}


class ReadingForm(forms.Form):
    """The corrections of how a file for a model is read."""

    sheet = forms.CharField(required=False, max_length=200)
    header = forms.IntegerField(label="Header on line", required=False, min_value=0)
    skip = LinesField(label="Skip lines", required=False)
    separator = forms.ChoiceField(choices=AUTOMATIC | SEPARATOR_CHOICES, required=False)
    decimal = forms.ChoiceField(label="Decimal mark", choices=AUTOMATIC | DECIMALS, required=False)
    encoding = forms.CharField(
        required=False, max_length=40, widget=forms.TextInput({"placeholder": "windows-1250"})
    )
    missing = MarksField(label="Also count as missing", required=False, max_length=2000)

    def reading_fields(self) -> list[BoundField]:
        return [self[name] for name in ReadingForm.base_fields]

    def reading(self) -> dict[str, Any]:
        """The corrections that were given, as `read_table` takes them."""
        given = {field.name: self.cleaned_data[field.name] for field in self.reading_fields()}
        return corrections.changed(given)
