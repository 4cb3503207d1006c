"""Forms that narrow the list, take a model's file, or start an empty model."""

from django import forms
from django.contrib.auth.models import User
from django.db.models import QuerySet

from apps.datasets.models import Dataset
from apps.rulebases.limits import MOST_RULES
from apps.rulebases.models import BY_HAND, NAME_LENGTH, Origin, StoredModel
from fuzzyweb.engine.methods.by_hand import STYLES, empty_model
from fuzzyweb.engine.methods.registry import METHODS, plugged_methods
from fuzzyweb.engine.model.serialization.document import MAX_BYTES

USABLE_DATASETS = Dataset.objects.filter(archived=False, current__isnull=False).order_by("name")


def _method_choices() -> list[tuple[str, str]]:
    return [("", "Any method"), *((name, name) for name in [*METHODS, *plugged_methods().loaded])]


class ListFilter(forms.Form):
    task = forms.ChoiceField(
        choices=[
            ("", "Any task"),
            ("classification", "Classification"),
            ("regression", "Regression"),
        ],
        required=False,
    )
    method = forms.ChoiceField(choices=_method_choices, required=False)
    folds = forms.ChoiceField(
        choices=[("", "Models to use"), ("1", "Models of single folds")], required=False
    )

    def rows(self) -> QuerySet[StoredModel]:
        """A filter that is not valid is ignored."""
        self.is_valid()
        given = self.cleaned_data.get
        return StoredModel.listed(bool(given("folds")), given("task"), given("method", ""))


class ModelUpload(forms.Form):
    file = forms.FileField(
        label="Model file",
        help_text=f"A model’s JSON, or a .fis or .fll file, up to {MAX_BYTES // 10**6} MB"
        f" and {MOST_RULES:,} rules.",
        widget=forms.FileInput({"accept": ".json,.fis,.fll"}),
    )
    name = forms.CharField(
        max_length=NAME_LENGTH, required=False, help_text="Leave it empty to use the file’s name."
    )
    encoding = forms.CharField(
        max_length=40,
        required=False,
        help_text="Only for a .fis or .fll file whose names come out garbled: cp1251, say.",
    )


class EmptyModelForm(forms.Form):
    dataset = forms.ModelChoiceField(
        USABLE_DATASETS,
        empty_label=None,
        help_text="It gives the inputs, their ranges and first terms, and a score after each edit.",
    )
    style = forms.ChoiceField(
        label="How the rules give the answer",
        choices=list(STYLES.items()),
        initial="adding",
        widget=forms.RadioSelect,
    )
    name = forms.CharField(
        max_length=NAME_LENGTH,
        required=False,
        help_text="Leave it empty to name it after the dataset.",
    )

    def model(self, owner: User) -> StoredModel:
        """An unsaved model with no rules, or an `InputError` that says why there can be none."""
        given = self.cleaned_data
        version, name = given["dataset"].current, given["name"]
        return StoredModel.of(
            empty_model(version.table(), given["style"], version.terms),
            name=name or f"Rules by hand on {given['dataset']}",
            owner=owner,
            origin=Origin.STARTED,
            method=BY_HAND,
            dataset=version,
        )
