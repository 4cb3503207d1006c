"""The pages on which a refit is asked for and followed."""

from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from apps.core.access import Request, fetch, member
from apps.core.models import Worker
from apps.core.query import whole_number
from apps.rulebases.model_page import ModelPage, edits
from apps.rulebases.models import Refit, StoredModel
from apps.rulebases.refitting import jobs
from apps.rulebases.refitting.forms import RefitForm
from apps.ui.traces import convergence
from fuzzyweb.engine import InputError
from fuzzyweb.engine.methods.refit.learner import FLATTERY, REFIT
from fuzzyweb.engine.methods.refit.rows import score_name

MOST_LISTED = 5


@member
@edits
def new(model_page: ModelPage) -> HttpResponse:
    """Unsaved edits are first saved as a version, so that the refit's changes are its own."""
    request, stored, unsaved = model_page.request, model_page.stored, model_page.edits
    earlier = None if unsaved else named_refit(stored, request.GET)  # Its locks go by number.
    form = RefitForm(model_page, request.POST if request.method == "POST" else None, earlier)
    if form.is_valid():
        try:
            settings = form.settings
            if not any(settings[name] for name in ("tune_weights", "tune_terms", "add_rules")):
                raise InputError("Choose something to learn: weights, terms or new rules.")
            if unsaved:
                stored = unsaved.save_version(unsaved.model, f"{stored}, edited")
            return redirect(jobs.submit(stored, request.user, settings))
        except InputError as error:
            form.add_error(None, str(error))
    return show_form(model_page, form)


def named_refit(stored: StoredModel, asked: QueryDict) -> Refit | None:
    """The model's refit that `like=ID` names, if any."""
    pk = whole_number(asked.get("like"))
    return stored.refits.filter(pk=pk).defer("trace").first() if pk else None


def show_form(model_page: ModelPage, form: RefitForm) -> HttpResponse:
    earlier = model_page.stored.refits.defer("trace").select_related("owner").order_by("-pk")
    return model_page.render("refitting/new", form=form, earlier=earlier[:MOST_LISTED])


@member
def detail(request: Request, pk: int) -> HttpResponse:
    job = fetch(request, Refit.objects.select_related("model", "version"), pk)
    if request.htmx and not job.is_active:
        return HttpResponseClientRefresh()
    context: dict[str, Any] = {
        "job": job,
        "flattery": FLATTERY,
        "convergence": convergence(job.trace, REFIT, REFIT, score_name(job.model.rule_base)),
        "has_no_worker": job.is_active and not Worker.objects.alive().exists(),
    }
    if job.version:
        context |= ModelPage.of(request, job.version.pk).context
    return render(
        request, f"rulebases/refitting/{'live' if request.htmx else 'page'}.html", context
    )


@member
@require_POST
def stop(request: Request, pk: int) -> HttpResponse:
    job = fetch(request, Refit, pk, change=True)
    Refit.objects.filter(pk=pk).stop()
    return redirect(job)
