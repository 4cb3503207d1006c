"""The home page, and the lists of experiments and of runs."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from apps.core.access import Request, fetch, member, shareable
from apps.core.lists import owned_page, paginate
from apps.core.models import ACTIVE, State, Worker
from apps.core.query import whole_number
from apps.datasets.examples import EXAMPLES
from apps.datasets.models import Dataset, DatasetVersion
from apps.experiments.models import SEARCHED, Entry, Experiment, Run
from apps.experiments.progress import Progress, hold_up, with_progress
from fuzzyweb.engine.methods.registry import DEFAULT

SHOWN = 6
MODEL_FIELDS = [f"rule_base__{name}" for name in ("method", "task", "n_rules", "estimate")]
WITH_RUNS = {"active": ACTIVE, "failed": [State.FAILED], "stopped": [State.STOPPED]}


class ExperimentFilter(forms.Form):
    state = forms.ChoiceField(
        choices=[
            ("", "Any state"),
            ("active", "Running"),
            ("finished", "Finished"),
            ("failed", "With failed runs"),
            ("stopped", "Stopped"),
        ],
        required=False,
    )
    dataset = forms.IntegerField(required=False, widget=forms.HiddenInput)


def _with_runs(*states: str) -> QuerySet:
    return Run.objects.filter(state__in=states).values("experiment")


def _listed() -> QuerySet[Experiment]:
    return (
        Experiment.objects.select_related("owner", "test_version__dataset")
        .defer(*(f"test_version__{name}" for name in DatasetVersion.BULKY))
        .prefetch_related("entries")
        .order_by("-created")
    )


def _rows(experiments: Iterable[Experiment]) -> list[tuple[Experiment, Progress, Any]]:
    """Each with its progress and, if it is over and has one dataset, its model to use."""
    rows = with_progress(experiments)
    over = [each.pk for each, progress in rows if not progress.active and len(each.versions) == 1]
    finals = Run.objects.filter(experiment__in=over, fold=None)
    offered = finals.filter(contender=F("experiment__offered")).exclude(rule_base=None)
    models = {
        run.experiment_id: run.rule_base
        for run in offered.select_related("rule_base").only("experiment", *MODEL_FIELDS)
    }
    return [(each, progress, models.get(each.pk)) for each, progress in rows]


@member
def home(request: Request) -> HttpResponse:
    experiments = _listed().filter(archived=False)
    datasets = Dataset.objects.filter(archived=False).select_related("current").order_by("-created")
    running = _rows(experiments.filter(pk__in=_with_runs(*ACTIVE))[:SHOWN])
    context = {
        "running": running,
        "ended": _rows(experiments.exclude(pk__in=_with_runs(*ACTIVE))[:SHOWN]),
        "datasets": datasets.defer(*(f"current__{name}" for name in DatasetVersion.BULKY))[:SHOWN],
        "examples": EXAMPLES,
        "hold_up": hold_up(list(Worker.objects.alive()), [DEFAULT]),
    }
    return render(request, f"experiments/{'activity' if request.htmx else 'home'}.html", context)


@member
def index(request: Request) -> HttpResponse:
    experiments, form = _listed(), ExperimentFilter(request.GET)
    form.is_valid()
    if (state := form.cleaned_data.get("state")) == "finished":
        experiments = experiments.exclude(pk__in=_with_runs(*ACTIVE, State.STOPPED))
    elif state:
        experiments = experiments.filter(pk__in=_with_runs(*WITH_RUNS[state]))
    if dataset := form.cleaned_data.get("dataset"):
        used = Entry.objects.filter(experiment=OuterRef("pk"), version__dataset=dataset)
        experiments = experiments.filter(Exists(used))
    page = owned_page(request, experiments, *SEARCHED)
    context = {"page": page, "rows": _rows(page), "form": form}
    return render(request, "experiments/list.html", context)


@shareable
def runs(request: Request, pk: int) -> HttpResponse:
    experiment = fetch(request, Experiment, pk)
    rows = experiment.runs.defer("trace").order_by("dataset", "contender", "pk")
    if (state := request.GET.get("state")) in State.values:
        rows = rows.filter(state__in=[state, State.QUEUED] if state == State.WAITING else [state])
    chosen = {
        name: position
        for name in ("dataset", "contender")
        if (position := whole_number(request.GET.get(name))) is not None
    }
    page, metric = paginate(request, rows.filter(**chosen), 50), experiment.metric
    context = {
        "experiment": experiment,
        "page": page,
        "rows": [(run, run.score("test", metric), run.score("train", metric)) for run in page],
        "metric": metric,
        "chosen": chosen,
        "states": [each for each in State if each != State.QUEUED],
    }
    return render(request, "experiments/runs/list.html", context)
