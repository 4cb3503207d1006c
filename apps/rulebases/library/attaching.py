"""Giving a model a dataset, or the next version of its own, to be scored and refitted on."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps.core.access import Request, member
from apps.datasets.models import DatasetVersion
from apps.rulebases.analysis.reference import with_reference
from apps.rulebases.library.forms import USABLE_DATASETS
from apps.rulebases.model_page import ModelPage
from apps.rulebases.models import Origin, StoredModel
from apps.rulebases.remembering import start_of
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.model.attaching import attached, likely_columns, require_target
from fuzzyweb.engine.model.words import listed, number
from fuzzyweb.engine.tables.table import Table

MOST_ASKED = 40  # inputs; in a wider model, those that have a column of their name are not asked
MOST_NOTED = 8


def store_attached(
    stored: StoredModel,
    version: DatasetVersion,
    columns: Mapping[str, str],
    owner: User,
    edited: RuleBase | None = None,
) -> StoredModel:
    """Store a copy of a model, or of an edit of it, that reads a dataset.

    An input that is not named in `columns` goes by its name.
    """
    if stored.dataset_id and version != stored.newer_dataset:
        raise InputError("This model has a dataset already. It can go only to its newest version.")
    original = start_of(stored, edited)
    table = version.table()
    model = attached(original, table, _by_name(original, table, columns) | dict(columns))
    notes = [] if stored.dataset_id else list(stored.notes)  # Those of a fit are of its rows.
    if model.has_learned_from(table):
        notes.append("The rules have learned from some of these rows, which flatters their score.")
    unread = [name for name in stored.unread_columns if name in table]
    where = f"version {version.number}" if stored.dataset_id else version
    copy = StoredModel.of(
        model,
        name=f"{stored} on {where}",
        owner=owner,
        dataset=version,
        validation={"left_out": unread} if unread else {},
        origin=Origin.ATTACHED,
        notes=[*notes, *_renamings(original, model)],
    )
    copy.document = with_reference(copy, model).to_json()
    copy.save()
    version.mark_used()
    return copy


def _by_name(model: RuleBase, table: Table, chosen: Mapping[str, str]) -> dict[str, str]:
    likely = likely_columns(model, table).items()
    return {name: column for name, column in likely if column not in chosen.values()}


def _renamings(before: RuleBase, after: RuleBase) -> list[str]:
    old, new = ([*(each.name for each in m.inputs), m.target] for m in (before, after))
    pairs = [f"“{b}” for “{a}”" for a, b in zip(old, new, strict=True) if a != b]
    if len(pairs) > MOST_NOTED:
        pairs[MOST_NOTED:] = [f"{len(pairs) - MOST_NOTED:,} more"]
    return [f"The rules use the dataset’s names: {listed(pairs)}."] if pairs else []


class DatasetChoice(forms.Form):
    dataset = forms.ModelChoiceField(USABLE_DATASETS, empty_label="Choose a dataset")


class ColumnsForm(forms.Form):
    """A choice of column for each input that the rules read."""

    def __init__(self, data: Any, model: RuleBase, table: Table) -> None:
        super().__init__(data)
        likely = likely_columns(model, table)
        asked = [model.inputs[index] for index in model.used_inputs]
        asked = [each for each in asked if not (each.format.date_column and each.name in likely)]
        if len(asked) > MOST_ASKED:
            asked = [variable for variable in asked if variable.name not in likely]
        if len(asked) > MOST_ASKED:
            raise InputError(
                f"{len(asked):,} of the model’s inputs, such as “{asked[0].name}”, have no column"
                " of their name. Rename the columns in the file first."
            )
        columns = [(c.name, _column_words(table, c.name)) for c in table.columns]
        choices = [("", "Choose a column"), *(c for c in columns if c[0] != table.target)]
        self._inputs = {f"input-{place}": variable.name for place, variable in enumerate(asked)}
        for key, variable in zip(self._inputs, asked, strict=True):
            low, high = map(variable.cell_words, variable.span)
            self.fields[key] = forms.ChoiceField(
                label=variable.name,
                choices=choices,
                initial=likely.get(variable.name),
                help_text=f"In the model: {low} to {high}" if variable.scale else "",
            )

    @property
    def columns(self) -> dict[str, str]:
        return {name: self.cleaned_data[key] for key, name in self._inputs.items()}


def _column_words(table: Table, name: str) -> str:
    """With its range, in which another unit than the model's shows at once."""
    column = table[name]
    known = column.values[~column.missing]
    if column.kind != "number" or not len(known):
        return name
    return f"{name} ({number(known.min())} to {number(known.max())})"


@member
def attach(request: Request, pk: int) -> HttpResponse:
    """`?dataset=ID` chooses the dataset, and the form below it matches the columns."""
    model_page = ModelPage.of(request, pk)
    stored, model = model_page.stored, model_page.model
    if stored.dataset_id and not stored.newer_dataset:
        return redirect(stored)
    newer = stored.newer_dataset
    choice = DatasetChoice({"dataset": newer.dataset_id} if newer else request.GET or None)
    context: dict[str, Any] = {**model_page.context, "choice": choice}
    context["has_datasets"] = USABLE_DATASETS.exists()
    if choice.is_valid():
        version = context["version"] = choice.cleaned_data["dataset"].current
        try:
            require_target(model, version.table())
            data = request.POST if request.method == "POST" else None
            form = context["form"] = ColumnsForm(data, model, version.table())
            if form.is_valid():
                return redirect(store_attached(stored, version, form.columns, request.user, model))
        except InputError as error:
            context["problem"] = str(error)
    return render(request, "rulebases/library/attach.html", context)
