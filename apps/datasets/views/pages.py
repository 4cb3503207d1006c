"""The list of datasets and the page of one."""

import io
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.core.access import Request, fetch, member
from apps.core.lists import owned_page, paginate
from apps.datasets import corrections
from apps.datasets.charts import Relations
from apps.datasets.examples import EXAMPLES
from apps.datasets.forms import NameForm
from apps.datasets.models import Dataset, DatasetVersion, Draft, Reading
from apps.datasets.terms import terms_in_words
from fuzzyweb.engine.tables.cells.numerals import is_number

COLUMNS_A_PAGE = 50
CHARTS_A_PAGE = 12
NOTES_SHOWN = 10
SEARCHED = ("name", "description", "current__filename")


@member
def index(request: Request) -> HttpResponse:
    page = owned_page(request, Dataset.listed(), *SEARCHED)
    unsaved = Draft.objects.filter(owner=request.user, version=None).defer(*Reading.BULKY)
    unsaved = unsaved.filter(Q(is_large=True) | Q(error="")).order_by("-pk")[:3]
    context = {"page": page, "examples": EXAMPLES, "unsaved": unsaved}
    return render(request, "datasets/list.html", context)


@member
def detail(request: Request, pk: int, number: int | None = None) -> HttpResponse:
    version = version_of(request, pk, number)
    history = version.dataset.versions.select_related("author").defer(*Reading.BULKY)
    context: dict[str, Any] = {
        "dataset": version.dataset,
        "version": version,
        "history": list(history[:50]),
        "own_terms": terms_in_words(version),
    }
    # A correction makes a version too, but is no upload.
    uploads = (v for v in reversed(context["history"]) if v.checksum == version.checksum)
    context["upload"] = next(uploads, version)
    context |= columns_context(version, request.GET.get("page"))
    return render(request, "datasets/detail.html", context)


def version_of(request: Request, pk: int, number: int | None) -> DatasetVersion:
    dataset = fetch(request, Dataset.objects.select_related("owner"), pk)
    which = {"pk": dataset.current_id} if number is None else {"number": number}
    return get_object_or_404(dataset.versions.select_related("author"), **which)


def columns_context(reading: Reading, number: str | None = None) -> dict[str, Any]:
    """A page of the columns, and the first rows of just those."""
    kept = reading.options.get("keep", {})
    columns = [
        column
        | {
            "index": index,
            "key": corrections.digest(column["name"]),  # for ids, which then follow the name
            "could_weigh": _holds_numbers(column) and not column.get("from_date"),
            "kept": kept.get(column["name"]),
            "parts": column["kind"] == "date" and reading.parts_of(column),
        }
        for index, column in enumerate(reading.profile)
    ]
    page = Paginator(columns, COLUMNS_A_PAGE).get_page(number)
    return {
        "reading": reading,
        "notes": reading.origin.get("notes", [])[:NOTES_SHOWN],
        "more_notes": max(0, len(reading.origin.get("notes", [])) - NOTES_SHOWN),
        "all_columns": columns,
        "columns": page,
        **{role: reading.role(role) for role in corrections.ROLES},
        "suggested": next((column for column in columns if column.get("suggested_role")), None),
        "rows": [[(row[c["index"]], c) for c in page] for row in reading.first_rows],
        "missing_cells": sum(c["missing"] for c in columns if c["role"] != "unused"),
    }


def _holds_numbers(column: dict[str, Any]) -> bool:
    """A target of a few whole numbers has them as its labels."""
    labels = column.get("labels")
    return column["kind"] == "number" or bool(labels and all(map(is_number, labels)))


@member
def relations(request: Request, pk: int, number: int) -> HttpResponse:
    """Fetched after the page, which so never waits for a large table."""
    version = version_of(request, pk, number)
    inputs = [column for column in enumerate(version.profile) if column[1]["role"] == "input"]
    inputs.sort(key=lambda column: -(column[1].get("strength") or 0))
    page, drawn = paginate(request, inputs, CHARTS_A_PAGE), Relations(version.table())
    plots = [(f"input-{index}", column, drawn.figure(column)) for index, column in page]
    context = {"version": version, "page": page, "plots": plots, "relations": drawn}
    return render(request, "datasets/relations.html", context)


@member
def download(request: Request, pk: int, number: int) -> FileResponse:
    return original(version_of(request, pk, number))


def original(version: DatasetVersion) -> FileResponse:
    return FileResponse(
        io.BytesIO(version.content()),
        as_attachment=True,
        filename=version.filename,
        content_type="application/octet-stream",
    )


@member
def rename(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk, change=True)
    form = NameForm(request.POST or None, initial=vars(dataset))
    if form.is_valid():
        Dataset.objects.filter(pk=pk).update(**form.cleaned_data)
        return redirect(dataset)
    return render(request, "datasets/rename.html", {"dataset": dataset, "form": form})
