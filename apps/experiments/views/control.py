"""Stop, continue, retry and rename an experiment."""

from copy import copy

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.core.access import Request, fetch, member
from apps.core.models import State
from apps.experiments import launching
from apps.experiments.forms.launch import NameForm
from apps.experiments.models import Experiment
from apps.experiments.results.choices import Choices


@member
@require_POST
def stop(request: Request, pk: int) -> HttpResponse:
    experiment = fetch(request, Experiment, pk, change=True)
    launching.stop(experiment)
    return _back(request, experiment)


@member
@require_POST
def run_again(request: Request, pk: int, state: State) -> HttpResponse:
    experiment = fetch(request, Experiment, pk, change=True)
    launching.run_again(experiment, state)
    return _back(request, experiment)


def _back(request: Request, experiment: Experiment) -> HttpResponse:
    """To the experiment's page, as the reader had arranged it."""
    return redirect(experiment.get_absolute_url() + Choices.of(request.GET).query().rstrip("?"))


@member
def rename(request: Request, pk: int) -> HttpResponse:
    experiment = fetch(request, Experiment, pk, change=True)
    form = NameForm(request.POST or None, instance=copy(experiment))
    if form.is_valid():
        form.instance.save(update_fields=form.changed_data)
        return redirect(experiment)
    return render(request, "experiments/rename.html", {"experiment": experiment, "form": form})
