"""The page on which one input gets its own terms."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from apps.core.access import Request, fetch, member
from apps.datasets.corrections import digest
from apps.datasets.models import Dataset
from apps.datasets.terms import ChangedMeanwhileError, change_terms
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.knowledge.own_terms import NAME_LENGTH, NamedCorners, own_terms
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS

CORNERS = ("left", "first", "last", "right")


class TermForm(forms.Form):
    name = forms.CharField(label="Name", max_length=NAME_LENGTH, required=False)
    left = forms.FloatField(label="Starts at", required=False)
    first = forms.FloatField(label="Full from", required=False)
    last = forms.FloatField(label="Full up to", required=False)
    right = forms.FloatField(label="Ends at", required=False)


TermForms = forms.formset_factory(TermForm, extra=5, max_num=MAX_TERMS, absolute_max=MAX_TERMS)


@member
def edit(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk, change=True)
    version = dataset.versions.get(pk=dataset.current_id or 0)
    columns = [*version.number_inputs, *dataset.terms]
    if (column := request.GET.get("column", next(iter(columns), ""))) not in columns:
        raise Http404
    given = own_terms(column, dataset.terms[column]) if column in dataset.terms else ()
    initial = [{"name": t.name} | {k: f"{x:.15g}" for k, x in t.corners.items()} for t in given]
    rows, error = TermForms(request.POST or None, initial=initial), ""
    seen = request.POST.get("seen") or digest(dataset.terms.get(column, {}))
    if "remove" in request.POST or rows.is_valid():
        try:
            named = {} if "remove" in request.POST else _named(rows.cleaned_data)
            change_terms(dataset, {column: named}, seen={column: seen})
        except ChangedMeanwhileError as refusal:
            error, seen = str(refusal), refusal.digest
        except InputError as refusal:
            error = str(refusal)
        else:
            messages.success(request, f"{'Saved' if named else 'Removed'} the terms of “{column}”.")
            return redirect(f"{dataset.get_absolute_url()}#own-terms")
    profile = next((each for each in version.profile if each["name"] == column), None)
    context = {"dataset": dataset, "name": column, "column": profile, "rows": rows, "error": error}
    return render(request, "datasets/edit_terms.html", context | {"seen": seen})


def _named(rows: list[dict[str, Any]]) -> NamedCorners:
    """A row that is left empty is no term."""
    named: dict[str, list[float | None]] = {}
    for row in rows:
        name, corners = row.get("name", ""), [row.get(corner) for corner in CORNERS]
        if name in named:
            raise InputError("Each term needs a name of its own.")
        if name or corners != [None] * len(CORNERS):
            named[name] = corners
    return named
