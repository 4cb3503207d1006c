"""Upload a file, check and correct how it was read, and save it."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, get_args

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from apps.core.access import Request, fetch, member
from apps.core.disk import all_or_nothing
from apps.core.query import whole_numbers
from apps.datasets import corrections, drafts
from apps.datasets.encodings import ENCODINGS, samples
from apps.datasets.examples import EXAMPLES, add_example
from apps.datasets.fields import TableFile
from apps.datasets.forms import (
    TASKS,
    WEIGHT_KINDS,
    ColumnForm,
    LayoutForm,
    NameForm,
    SeenForm,
    UploadForm,
)
from apps.datasets.many_files import MOST_DATASETS, Refused, only_file, table_files, upload_all
from apps.datasets.models import Dataset, DatasetVersion, Draft
from apps.datasets.storage import copies
from apps.datasets.views.pages import columns_context, version_of
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.options import Kind


@member
def upload(request: Request, pk: int | None = None) -> HttpResponse:
    dataset = None if pk is None else fetch(request, Dataset, pk, change=True)
    form, draft = UploadForm({}), None
    if request.method == "POST":
        uploads, paths = request.FILES.getlist("file"), request.POST.getlist("path")
        files = table_files(uploads, paths)
        first_two = list(islice(files, 2))
        if len(first_two) > 1 and not dataset:
            return _upload_all(request, chain(first_two, files))
        try:
            draft = drafts.upload(request.user, only_file(first_two), dataset)
            if draft.is_active or draft.n_columns > 1:
                return _go(request, draft)
            form.add_error("file", draft.error)
        except InputError as error:
            form.add_error("file", str(error))
    context = {"form": form, "dataset": dataset, "draft": draft, "examples": EXAMPLES}
    return render(request, "datasets/upload.html", context)


def _upload_all(request: Request, files: Iterator[TableFile | Refused]) -> HttpResponse:
    ids = []
    for outcome in upload_all(request.user, files):
        if isinstance(outcome, Refused):
            messages.error(request, f"{outcome.filename}: {outcome.error}")
        else:
            ids.append(outcome.pk)
    address = reverse("datasets:outcomes", query={"id": ids})
    return HttpResponseClientRedirect(address) if request.htmx else redirect(address)


@member
def outcomes(request: Request) -> HttpResponse:
    """What became of each of several files, and the way to launch them together."""
    ids = whole_numbers(request.GET.getlist("id"))
    own = Draft.objects.filter(owner=request.user, pk__in=ids[:MOST_DATASETS]).order_by("pk")
    bulky = ("profile", "first_rows", *(f"version__{name}" for name in DatasetVersion.BULKY))
    uploads = list(own.select_related("version").defer(*bulky))
    launches: dict[str, list[int]] = {}
    for version in dict.fromkeys(draft.version for draft in uploads if draft.version):
        launches.setdefault(version.task, []).append(version.pk)
    is_reading = any(draft.is_active for draft in uploads)
    context = {"uploads": uploads, "launches": launches, "is_reading": is_reading}
    return render(request, f"datasets/outcomes{'_table' if request.htmx else ''}.html", context)


@member
@require_POST
def example(request: Request, key: str) -> HttpResponse:
    if key not in EXAMPLES:
        raise Http404
    try:
        return redirect(add_example(request.user, key).dataset)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("datasets:upload")


@member
@require_POST
def reopen(request: Request, pk: int, number: int) -> HttpResponse:
    return redirect(drafts.reopen(request.user, version_of(request, pk, number)))


@member
def preview(request: Request, pk: int) -> HttpResponse:
    """Show a draft. A POST makes one correction, or keeps the name and description."""
    draft = _own(request, pk)
    if draft.version:
        if draft.found_existing and draft.skips_preview:
            messages.info(request, "You already have this file, so nothing was added.")
        return _go(request, draft.version.dataset)
    if request.method != "POST" or _keep_naming(request, draft):
        return _show(request, draft)
    is_layout = "column" not in request.POST
    form = (LayoutForm if is_layout else ColumnForm)(draft, request.POST)
    if not form.is_valid():
        return _show(request, draft, **{"layout" if is_layout else "refused": form})
    return _show(request, drafts.correct(draft, form.options()))


@member
@require_POST
def start_over(request: Request, pk: int) -> HttpResponse:
    draft = _own(request, pk)
    _keep_naming(request, draft)
    return redirect(drafts.correct(draft, {}))


def _keep_naming(request: Request, draft: Draft) -> bool:
    """Store the name and description if the request has them, and tell whether it does."""
    form = NameForm(request.POST)
    form.is_valid()
    sent = [name for name in form.fields if name in request.POST]
    kept = {name: form.cleaned_data[name] for name in sent if name in form.cleaned_data}
    Draft.objects.filter(pk=draft.pk).update(**kept)
    vars(draft).update(kept)
    return bool(sent)


@member
@require_POST
def save(request: Request, pk: int) -> HttpResponse:
    draft = _own(request, pk)
    naming, seen = NameForm(request.POST), SeenForm(request.POST)
    if not (draft.dataset or naming.is_valid()):
        return _show(request, draft, naming=naming)
    _keep_naming(request, draft)
    try:
        with all_or_nothing():
            version = drafts.save(pk, **(seen.cleaned_data if seen.is_valid() else {}))
    except drafts.NotOwnerError as error:
        Draft.objects.filter(pk=pk).update(dataset=None)
        messages.error(request, f"{error} You can save the file as a dataset of your own.")
        return redirect(draft)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(draft)
    if draft.dataset and version.pk == draft.dataset.current_id and not draft.version:
        messages.info(request, "Nothing has changed, so no new version was made.")
    return redirect(version.dataset)


@member
@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    draft = _own(request, pk)
    draft.delete()
    return redirect(draft.dataset or "datasets:list")


def _own(request: Request, pk: int) -> Draft:
    return get_object_or_404(Draft, pk=pk, owner=request.user)


def _go(request: Request, thing: Any) -> HttpResponse:
    return HttpResponseClientRedirect(thing.get_absolute_url()) if request.htmx else redirect(thing)


def _newer_version(draft: Draft) -> DatasetVersion | None:
    """The current version, if saving would put an older file or an older reading in its place."""
    if draft.dataset and (current := draft.dataset.current):
        is_older_file = draft.dataset.versions.filter(checksum=draft.checksum).exists()
        if is_older_file and current.checksum != draft.checksum:
            return current
    return drafts.overtaken_by(draft)


def _show(request: Request, draft: Draft, **forms: Any) -> HttpResponse:
    # Corrections that were not applied: of columns that are gone, or roles that were refused.
    waiting = corrections.columns_named(draft.asked) - corrections.columns_named(draft.options)
    refused_roles = [
        role
        for role in ("weight", "exposure")
        if draft.asked.get(role) in draft.own_names and role not in draft.options
    ]
    context: dict[str, Any] = columns_context(draft, request.GET.get("page")) | {
        "draft": draft,
        "layout": LayoutForm(draft),
        "naming": NameForm(initial=vars(draft)),
        "tasks": TASKS,
        "weight_kinds": WEIGHT_KINDS,
        "refused_roles": [(role, draft.asked[role]) for role in refused_roles],
        "waiting": sorted(waiting.difference(draft.own_names)),
        "copy": None if draft.dataset else copies(draft.checksum).first(),
        "shown": corrections.digest(draft.options),
        "newer": _newer_version(draft),
        "kinds": get_args(Kind),
        "encodings": ENCODINGS,
        "samples": samples(draft.raw_preview.get("words", ())),
    }
    context["faulty"] = [c for c in context["all_columns"] if c["fault"] and c["role"] != "unused"]
    return render(request, "datasets/preview.html", context | forms)
