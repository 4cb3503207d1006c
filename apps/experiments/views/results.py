"""The experiment page."""

from django.http import HttpResponse
from django.shortcuts import render

from apps.accounts.access import Request, fetch, shareable
from apps.experiments.models import Experiment
from apps.experiments.progress import progress_of


@shareable
def detail(request: Request, pk: int) -> HttpResponse:
    experiment = fetch(request, Experiment, pk)
    context = {"experiment": experiment, "progress": progress_of(experiment)}
    return render(request, f"experiments/{'live' if request.htmx else 'detail'}.html", context)
