"""Edits gather unsaved, for their author alone, until they are saved as a new version."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import (
    HttpResponseClientRedirect,
    HttpResponseClientRefresh,
    trigger_client_event,
)

from apps.core.access import Request, fetch, member
from apps.rulebases.display.rules import fingerprint
from apps.rulebases.editor.forms import DefaultForm, EditForm, InputForm, NameForm
from apps.rulebases.editor.rule_form import RuleForm
from apps.rulebases.editor.table_form import TableForm
from apps.rulebases.editor.terms_form import TermsForm
from apps.rulebases.editor.threshold_form import ThresholdForm
from apps.rulebases.model_page import STALE_FORM, ModelPage, edits
from apps.rulebases.models import NAME_LENGTH, StoredModel
from fuzzyweb.engine import InputError
from fuzzyweb.engine.model.editing import change_rule

STALE_PAGE = "The model was edited in another tab or window, so nothing was done. Here it is now."


@member
@edits
def rule(model_page: ModelPage, index: int | None = None) -> HttpResponse:
    if index is not None and index >= len(model_page.model.rules):
        return _gone(model_page)
    if index is not None and model_page.request.method == "GET" and not _shows(model_page, index):
        return _stale(model_page)
    title = "Add a rule" if index is None else f"Edit rule {index + 1}"
    return _edit(model_page, title, RuleForm, index, model_page.request.GET)


@member
@edits
def terms(model_page: ModelPage, index: int | None = None) -> HttpResponse:
    return _edit(model_page, "Edit the terms", TermsForm, index)


@member
@edits
def table(model_page: ModelPage) -> HttpResponse:
    return _edit(model_page, "Fill in the table", TableForm)


@member
@edits
def default(model_page: ModelPage) -> HttpResponse:
    return _edit(model_page, f"Edit the {model_page.model.wording.default_title}", DefaultForm)


@member
@edits
def new_input(model_page: ModelPage) -> HttpResponse:
    return _edit(model_page, "Add an input from the dataset", InputForm)


@member
@edits
def threshold(model_page: ModelPage) -> HttpResponse:
    return _edit(model_page, "Choose the threshold", ThresholdForm, model_page.edits)


@member
@require_POST
@edits
def switch(model_page: ModelPage, index: int, enabled: bool) -> HttpResponse:
    if index >= len(model_page.model.rules):
        return _gone(model_page)
    if not _shows(model_page, index):
        return _stale(model_page)
    model_page.edits.add(change_rule(model_page.model, index, enabled=enabled))
    return _done(model_page)


@member
@require_POST
@edits
def undo(model_page: ModelPage, everything: bool) -> HttpResponse:
    if not model_page.has_seen(model_page.edits.revision):
        return _stale(model_page)
    if everything:
        model_page.edits.discard()
    else:
        model_page.edits.undo()
    return _done(model_page)


@member
@require_POST
@edits
def save(model_page: ModelPage) -> HttpResponse:
    unsaved, form = model_page.edits, NameForm(model_page.request.POST)
    if not unsaved:  # A second click, or another tab, has saved them meanwhile.
        return redirect(unsaved.newest_version)
    if not model_page.has_seen(unsaved.revision):
        return _stale(model_page)
    name = form.cleaned_data["name"] if form.is_valid() else f"{model_page.stored}, edited"
    return redirect(unsaved.save_version(unsaved.model, name))


@member
@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    """The name is no part of the rules, so it changes in place."""
    stored, form = fetch(request, StoredModel, pk, change=True), NameForm(request.POST)
    if form.is_valid():
        StoredModel.objects.filter(pk=pk).update(name=form.cleaned_data["name"])
    else:
        messages.error(request, f"A name needs from 1 to {NAME_LENGTH} characters.")
    return redirect(stored)


def _edit(model_page: ModelPage, title: str, kind: type[EditForm], *about: Any) -> HttpResponse:
    """Show a form, or take it in."""
    request = model_page.request

    def form_of(page: ModelPage, data: QueryDict | None) -> EditForm:
        try:
            return kind(page.analysis, data, *about)
        except InputError:
            raise Http404 from None

    def shown(page: ModelPage, form: EditForm, problem: str = "") -> HttpResponse:
        return page.render("editor/page", "editor/form", form=form, title=title, problem=problem)

    form = form_of(model_page, request.POST if request.method == "POST" else None)
    if form.action == "preview":
        form.full_clean()
        return model_page.render(form.preview, form=form)
    if form.is_stale:
        return _refreshing(shown(model_page, form_of(model_page, None), STALE_FORM))
    if not form.is_valid() or form.action in form.revisions:
        return shown(model_page, form)
    model_page.edits.add(form.edited)
    if form.action in ("apply", "delete"):
        return _done(model_page)
    model_page = ModelPage(request, model_page.stored)  # The dialog stays open for more.
    return _refreshing(shown(model_page, form_of(model_page, None)))


def _shows(model_page: ModelPage, index: int) -> bool:
    """Whether the page that sent the request has the rule that now stands at `index`."""
    found = model_page.model.rules[index]
    return model_page.has_seen(fingerprint(found.antecedent, found.consequent))


def _done(model_page: ModelPage) -> HttpResponse:
    """Close the dialog, and let the page behind it show the edit where it stands."""
    htmx = model_page.request.htmx
    if not htmx:
        return redirect(model_page.stored)
    if "/edit/" in (htmx.current_url or ""):  # The form was a page of its own.
        return HttpResponseClientRedirect(model_page.stored.get_absolute_url())
    closing = trigger_client_event(HttpResponse(status=204), "editorDone", {"target": "body"})
    return _refreshing(closing)


def _refreshing(response: HttpResponse) -> HttpResponse:
    return trigger_client_event(response, "modelEdited", {"target": "body"})


def _stale(model_page: ModelPage) -> HttpResponse:
    messages.warning(model_page.request, STALE_PAGE)
    return HttpResponseClientRefresh() if model_page.request.htmx else redirect(model_page.stored)


def _gone(model_page: ModelPage) -> HttpResponse:
    """A page that offers a rule which is not there has missed its deletion."""
    if not model_page.request.htmx:
        raise Http404
    return _stale(model_page)
