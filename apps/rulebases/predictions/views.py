"""Taking a model away, and predicting for a file. Both use the model as it was saved."""

import json
import shlex

from django import forms
from django.http import HttpResponse, HttpResponseBase, HttpResponseNotFound
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.core.access import Request, fetch, full_url, member, shareable
from apps.core.lists import paginate
from apps.datasets.fields import TableField
from apps.rulebases import downloads
from apps.rulebases.files.forms import ReadingForm
from apps.rulebases.model_page import ModelPage
from apps.rulebases.models import Batch, StoredModel
from apps.rulebases.predictions.jobs import BatchAttempt
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.model.cases import needed_columns, parts_told_by_trends

BATCHES_A_PAGE = 5


class BatchForm(ReadingForm):
    file = TableField(label="File to predict for")
    with_reasons = forms.BooleanField(label="Add each row’s main reasons", required=False)


@shareable
def use(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    stored, model = model_page.stored, model_page.stored.rule_base
    form = BatchForm(request.POST, request.FILES) if request.method == "POST" else BatchForm()
    if form.is_valid():
        options = {"reading": form.reading(), "with_reasons": form.cleaned_data["with_reasons"]}
        try:
            BatchAttempt.submit(stored, request.user, form.cleaned_data["file"], options)
        except InputError as error:
            form.add_error("file", str(error))
        else:
            return redirect("rulebases:use", pk)
    own = stored.batches.filter(owner=request.viewer.member or 0)
    return model_page.render(
        "predictions/use",
        form=form,
        saved=model,
        needed=needed_columns(model),
        batches=paginate(request, own.order_by("-pk"), BATCHES_A_PAGE),
        kept_days=Batch.kept_for.days,
        formats=downloads.offered_formats(stored),
        stem=downloads.stem(stored),
        api_url=full_url(request, reverse("api:predict", args=[pk])),
        example=shlex.quote(json.dumps({"rows": [_typical_row(model)]}, ensure_ascii=False)),
    )


@shareable
def export(request: Request, pk: int, format: str) -> HttpResponse:
    try:
        prefix = request.GET.get("prefix", "")
        return downloads.exported(fetch(request, StoredModel, pk), format, request.viewer, prefix)
    except InputError as error:
        return HttpResponseNotFound(str(error), content_type="text/plain; charset=utf-8")


@member
def batch(request: Request, pk: int) -> HttpResponse:
    return render(request, "rulebases/predictions/batch.html", {"batch": fetch(request, Batch, pk)})


@member
def download(request: Request, pk: int) -> HttpResponseBase:
    return downloads.predictions(fetch(request, Batch, pk))


def _typical_row(model: RuleBase) -> dict[str, float | str]:
    """A date stands in for its trend, and for the parts that follow from that."""
    told = parts_told_by_trends(model)
    row: dict[str, float | str] = {}
    for index, each in enumerate(model.variables):
        if each.calendar and each.calendar.has_years:
            row[each.format.date_column] = each.calendar.iso(each.fill)
        elif index not in told:
            row[each.name] = each.written(each.fill)
    return row
