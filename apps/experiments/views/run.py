"""The run page: what happened in this fit, and where the model errs."""

from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.core.access import Request, fetch, member, shareable
from apps.core.models import State
from apps.core.viewer import Viewer
from apps.experiments.models import Run, RunDetail
from apps.experiments.progress import progress_of
from apps.experiments.runs import error_charts, search_charts, sizes, storage
from apps.rulebases.display.charts import terms_figure
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.scale import Scale
from fuzzyweb.engine.model.words import counted

MOST_TUNED = 12


@shareable
def detail(request: Request, pk: int) -> HttpResponse:
    run = fetch(request, Run.objects.select_related("experiment", "rule_base"), pk)
    if request.htmx and not run.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    context: dict[str, Any] = {
        "run": run,
        "experiment": run.experiment,
        "convergence": search_charts.convergence(run),
        "hold_up": progress_of(run.experiment).hold_up if run.is_active else "",
    }
    if run.state == State.FINISHED:
        context |= _findings(run, request.viewer)
    return render(request, f"experiments/runs/{'live' if request.htmx else 'detail'}.html", context)


def _findings(run: Run, viewer: Viewer) -> dict[str, Any]:
    kept = get_object_or_404(RunDetail.objects.defer("sizes", "size_scores"), run=run)
    metric, recorded = run.experiment.metric, (run.figures or {})["train"]
    scores = [
        (each, run.score("test", each), run.score("train", each))
        for each in run.experiment.metrics
        if each.name in recorded
    ]
    return {
        "detail": kept,
        "metric": metric,
        "test_score": run.score("test", metric),
        "training_score": run.score("train", metric),
        "scores": scores,
        "charts": [(each, search_charts.drawn(each, run)) for each in storage.charts_of(kept)],
        "sizes": list(zip_longest(kept.size_choices, kept.size_conditions)),
        "errors": error_charts.errors_of(run, kept, viewer),
        "tuned": _tuned_terms(run, kept),
    }


def _tuned_terms(run: Run, kept: RunDetail) -> list[tuple[str, Any]]:
    if not (kept.untuned and run.rule_base):
        return []
    before, after = map(_scales, (RuleBase.from_json(kept.untuned), run.rule_base.rule_base))
    tuned = [name for name, each in after.items() if each != before.get(name, each)]
    return [(name, terms_figure(after[name], before=before[name])) for name in tuned[:MOST_TUNED]]


def _scales(model: RuleBase) -> dict[str, Scale]:
    return {each.name: each.scale for each in model.inputs if each.scale}


@member
@require_POST
def keep_size(request: Request, pk: int) -> HttpResponse:
    """Save the model at another number of rules, as a rule base of this member's own."""
    run = fetch(request, Run, pk)
    kept = get_object_or_404(RunDetail, run=run)
    if request.POST.get("rules", "") not in map(str, kept.size_choices):
        raise Http404
    model = sizes.keep(run, int(request.POST["rules"]), request.user)
    messages.success(request, f"Saved the model with {counted(model.n_rules, 'rule')}.")
    return redirect(model)
