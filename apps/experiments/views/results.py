"""The experiment page, and its downloads."""

from typing import Any

from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.vary import vary_on_headers

from apps.core.access import Request, fetch, member, shareable
from apps.core.models import State
from apps.experiments.models import Experiment
from apps.experiments.progress import progress_of
from apps.experiments.results import downloads
from apps.experiments.results.choices import Choices, position
from apps.experiments.results.page import results_html


@shareable
@vary_on_headers("HX-Request")
def detail(request: Request, pk: int) -> HttpResponse:
    experiment = fetch(request, Experiment, pk)
    progress = progress_of(experiment)
    results = results_html(request, experiment, progress)
    context: dict[str, Any] = {"experiment": experiment, "progress": progress, "results": results}
    if progress.counts[State.STOPPED] or progress.counts[State.FAILED]:
        context |= _what_can_run_again(experiment)
    return render(request, f"experiments/{'live' if request.htmx else 'detail'}.html", context)


def _what_can_run_again(experiment: Experiment) -> dict[str, Any]:
    """The states of the runs that can, and why the others cannot."""
    unfinished = experiment.runs.filter(state__in=[State.STOPPED, State.FAILED])
    groups = set(unfinished.values_list("contender", "state").distinct())
    obstacles = experiment.obstacles
    return {
        "resumable": {state for contender, state in groups if contender not in obstacles},
        "obstacles": sorted({obstacles[each] for each, _ in groups if each in obstacles}),
    }


@shareable
def table(request: Request, pk: int, extension: str) -> FileResponse:
    experiment = fetch(request, Experiment, pk)
    choices = Choices.of(request.GET)
    metric, control = choices.metric_of(experiment), choices.control_of(experiment)
    return downloads.table(experiment, extension, metric.name, control)


@shareable
def bundle(request: Request, pk: int) -> StreamingHttpResponse:
    experiment = fetch(request, Experiment, pk)
    control = Choices.of(request.GET).control_of(experiment)
    return downloads.bundle(experiment, request.viewer.sees_rows, control)


@shareable
def traces(request: Request, pk: int) -> StreamingHttpResponse:
    return downloads.traces(fetch(request, Experiment, pk))


@member
def predictions(request: Request, pk: int) -> StreamingHttpResponse:
    experiment = fetch(request, Experiment, pk)
    dataset = position(Choices.of(request.GET).dataset, len(experiment.versions))
    return downloads.predictions(experiment, dataset)
