"""Define an experiment, or add methods to one."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from apps.core.access import Request, fetch, member
from apps.core.query import whole_number
from apps.datasets import drafts
from apps.datasets.examples import EXAMPLES, add_example
from apps.datasets.models import DatasetVersion, Draft
from apps.experiments import launching
from apps.experiments.forms.inheriting import follow_renames, inherit_directions
from apps.experiments.forms.launch import (
    LaunchForm,
    choose_all_suitable,
    chosen_versions,
    cloned_data,
    offered_versions,
    starting_data,
)
from apps.experiments.forms.picker import as_form_data
from apps.experiments.forms.proposals import ExtensionProposal, NewProposal, Proposal
from apps.experiments.models import Experiment
from apps.rulebases.model_page import ModelPage
from apps.rulebases.refitting.forms import RefitForm
from apps.rulebases.refitting.views import named_refit, show_form
from apps.rulebases.remembering import start_of
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments.contenders import Contender, Start
from fuzzyweb.engine.methods.refit.learner import REFIT


@member
def new(request: Request) -> HttpResponse:
    versions = chosen_versions(request.POST or request.GET)
    if not versions:
        context = {"offered": offered_versions([]), "examples": EXAMPLES}
        return render(request, "experiments/choose_dataset.html", context)
    if not request.POST:
        data = starting_data(versions)
        if len(versions) == 1:
            inherit_directions(data, versions[0])
        return _show_new(request, NewProposal(data, versions))
    data = request.POST.copy()
    versions = _with_newest(data, versions)
    if data.get("launch") == "suitable":
        choose_all_suitable(data, versions)
    draft, refusal = _uploaded_test_file(request, versions)
    if draft and draft.version_id:
        data["test"] = str(draft.version_id)
    elif draft or refusal:
        data["test"] = ""
    proposal = NewProposal(data, versions)
    if refusal:
        proposal.form.without_test_file(refusal)
    elif draft and draft.is_active:
        proposal.form.without_test_file(f"“{draft.filename}” is still being read.")
    if "launch" not in data or proposal.errors or not proposal.plan:
        return _show_new(request, proposal, draft=draft, refusal=refusal)
    try:
        experiment = launching.launch(
            request.user,
            versions,
            proposal.plan,
            proposal.test,
            name=proposal.form.cleaned_data["name"],
            notes=proposal.form.cleaned_data["notes"],
            key=proposal.launch_key,
        )
    except InputError as error:
        proposal.errors.append(str(error))
        return _show_new(request, proposal)
    return redirect(experiment)


def _with_newest(data: QueryDict, versions: list[DatasetVersion]) -> list[DatasetVersion]:
    """The versions, after a click on "Use the newest" beside one of them."""
    old = next((each for each in versions if str(each.pk) == data.get("newest")), None)
    if not old or not (newest := old.dataset.current):
        return versions
    if len(versions) == 1:
        follow_renames(data, old, newest)
    return list(dict.fromkeys(newest if each == old else each for each in versions))


def _uploaded_test_file(
    request: Request, versions: Sequence[DatasetVersion]
) -> tuple[Draft | None, str]:
    """The file that comes with the form, or that a worker was still reading, and any refusal.

    It is stored at once as a dataset, since a browser forgets a file when the form comes back.
    """
    data, draft = request.POST, None
    if (upload := request.FILES.get("test_upload")) and not request.htmx:
        try:
            file = LaunchForm.base_fields["test_upload"].clean(upload)
            draft = drafts.upload_test_file(request.user, file, versions, data.getlist("left_out"))
        except ValidationError as error:
            return None, error.messages[0]
        except InputError as error:
            return None, str(error)
    elif not data.get("test") and (pk := whole_number(data.get("test_draft"))):
        draft = Draft.objects.filter(owner=request.user, pk=pk).exclude(to_test={}).first()
    return draft, draft.error if draft else ""


@member
def test_file(request: Request, pk: int) -> HttpResponse:
    """The form's choice of a test file, once a worker has read the one that was uploaded."""
    draft = get_object_or_404(Draft, pk=pk, owner=request.user)
    if draft.is_active:
        return HttpResponse(status=204)
    context = _test_choices(offered_versions(draft.tested_versions), draft.version)
    context |= {"draft": draft, "refusal": draft.error}
    response = render(request, "experiments/launch/test_file.html", context)
    return trigger_client_event(response, "test-file-read", after="swap")


def _test_choices(offered: list[tuple[int, str]], test: DatasetVersion | None) -> dict[str, Any]:
    return {"tests": dict(offered) | ({test.pk: str(test)} if test else {}), "test": test}


@member
def clone(request: Request, pk: int) -> HttpResponse:
    original = fetch(request, Experiment, pk)
    proposal = NewProposal(cloned_data(original), original.versions)
    return _show_new(request, proposal, obstacles=list(dict.fromkeys(original.obstacles.values())))


@member
@require_POST
def refit(request: Request, pk: int) -> HttpResponse:
    """From a model's refit, or its form, to the launch form with that refit among the methods."""
    model_page = ModelPage.of(request, pk)
    stored, form = model_page.stored, RefitForm(model_page, request.POST)
    job = named_refit(stored, request.POST)
    if (job or form.is_valid()) and stored.dataset:
        try:
            model, settings = (
                (start_of(stored), job.settings) if job else (form.model, form.settings)
            )
            [contender] = Contender.grid(REFIT, settings, Start.of(stored.name, model))
            data = starting_data([stored.dataset])
            data.setlist("copy", as_form_data([contender])["copy"])
            data.setlist("left_out", stored.validation.get("left_out", []))
            return _show_new(request, NewProposal(data, [stored.dataset]))
        except InputError as error:
            form.add_error(None, str(error))
    return show_form(model_page, form)


def _show_new(request: Request, proposal: NewProposal, **context: Any) -> HttpResponse:
    if request.htmx:
        return _show(request, "", proposal)
    offered = offered_versions(proposal.versions)
    proposal.form.is_valid()
    context |= {"offered": offered} | _test_choices(offered, proposal.form.cleaned_data.get("test"))
    return _show(request, "experiments/launch/new.html", proposal, **context)


@member
def extend(request: Request, pk: int) -> HttpResponse:
    experiment = fetch(request, Experiment, pk, change=True)
    proposal = ExtensionProposal(request.POST, experiment)
    if "launch" in request.POST and not proposal.errors:
        try:
            launching.extend(experiment, proposal.picker.contenders)
            return redirect(experiment)
        except InputError as error:
            proposal.errors.append(str(error))
    return _show(request, "experiments/launch/extend.html", proposal, experiment=experiment)


def _show(request: Request, page: str, proposal: Proposal, **context: Any) -> HttpResponse:
    """The page, or for htmx only the summary that follows each change."""
    template = "experiments/launch/summary.html" if request.htmx else page
    return render(request, template, {"proposal": proposal, **context})


@member
@require_POST
def example(request: Request, key: str) -> HttpResponse:
    if key not in EXAMPLES:
        raise Http404
    try:
        version = add_example(request.user, key)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("experiments:home")
    return redirect(launching.launch(request.user, [version], launching.usual_plan(version)))
