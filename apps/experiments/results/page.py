"""The results on the experiment page, rendered once for all who look at the same thing."""

import hashlib
import re
import time
from typing import Any, NamedTuple

from django.core.cache import cache
from django.db.models import Count, Max
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from apps.core.access import Request
from apps.experiments.models import Experiment
from apps.experiments.progress import Progress
from apps.experiments.results.charts import scores
from apps.experiments.results.charts.convergence import convergence
from apps.experiments.results.charts.ranks import by_lead, by_rank
from apps.experiments.results.charts.sizes import by_size
from apps.experiments.results.charts.style import styles
from apps.experiments.results.choices import Choices, position
from apps.experiments.results.classes import by_class
from apps.experiments.results.methods_table import methods_table
from apps.experiments.results.outcomes import outcomes
from apps.rulebases.models import StoredModel
from apps.ui.charts import Style
from fuzzyweb.engine.evaluation.reports.sheets import datasets_by_methods
from fuzzyweb.engine.evaluation.statistics.comparison import Comparison
from fuzzyweb.engine.evaluation.statistics.wording import p_cell

# Polls reuse a rendering for this many times as long as it took, so that watching a large
# experiment takes little from its workers.
PATIENCE = 25
LONGEST_REUSE = 5  # seconds
MOST_LIVE_CELLS = 400
INDENTATION = re.compile(r"\n\s+")


class Rendering(NamedTuple):
    html: str
    stamp: object  # of the runs that it shows
    reuse_until: float


def results_html(request: Request, experiment: Experiment, progress: Progress) -> SafeString:
    """It holds nothing of one member's own. A link has its own path, and so its own key."""
    choices, is_live = Choices.of(request.GET), bool(progress.active)
    names = [str(version) for version in (*experiment.versions, experiment.test_version)]
    about = request.path, experiment.created, experiment.definition, names, choices
    key = "results-" + hashlib.sha256(repr((about, is_live)).encode()).hexdigest()
    kept: Rendering | None = cache.get(key)
    if kept and is_live and request.htmx:
        if time.time() < kept.reuse_until:
            return SafeString(kept.html)
        cache.set(key, kept._replace(reuse_until=time.time() + 1))  # Other polls need not join in.
    stamp = None if is_live else _stamp(experiment)
    if kept and stamp and kept.stamp == stamp:
        return SafeString(kept.html)
    start = time.thread_time()
    context = _context(experiment, choices, is_live) | {"viewer": request.viewer}
    html = INDENTATION.sub("\n", render_to_string("experiments/results/all.html", context))
    reuse = min(PATIENCE * (time.thread_time() - start), LONGEST_REUSE)
    cache.set(key, Rendering(html, stamp, time.time() + reuse))
    return SafeString(html)


def _stamp(experiment: Experiment) -> dict[str, Any]:
    """It changes when a run ends or is put back, and when a model is deleted."""
    return experiment.runs.aggregate(Max("finished"), Count("finished"), Count("rule_base"))


def _context(experiment: Experiment, choices: Choices, is_live: bool) -> dict[str, Any]:
    dataset = position(choices.dataset, len(experiment.versions))
    metric, looks = choices.metric_of(experiment), styles(experiment.plan)
    found = outcomes(experiment, metric.name, choices.control_of(experiment))
    comparison, table = found.comparison, found.comparison.tables[dataset]
    ranking = comparison.ranking
    context = {
        "experiment": experiment,
        "url": experiment.get_absolute_url(),
        "choices": choices,
        "is_live": is_live,
        "metric": metric,
        "metrics": experiment.metrics,
        "dataset": dataset,
        "comparison": comparison,
        "ranking": ranking,
        "table": table,
        "colors": {
            c.label: s.color for c, s in zip(experiment.plan.contenders, looks, strict=True)
        },
        **methods_table(found, dataset, choices),
        "by_fold": scores.by_fold(table, looks),
        "by_size": by_size(found, dataset, looks),
        "by_setting": scores.by_setting(table),
        "convergence": convergence(found, dataset, looks, choices),
        "by_class": None if is_live else by_class(experiment, found, dataset, looks, choices),
    }
    if ranking.is_across:
        context |= _across(comparison, looks, is_live)
    elif offered := ranking.offered:
        score = table.score_of(offered.position)
        context["offered"] = offered.contender
        context["offered_model"] = found.model_to_use(dataset, offered.position)
        offered_model = StoredModel.objects.filter(pk=context["offered_model"])
        context["notes"] = offered_model.values_list("notes", flat=True).first()
        context["offered_score"] = " ± ".join(metric.rounded(score.mean, score.spread))
    return context


def _across(comparison: Comparison, looks: list[Style], is_live: bool) -> dict[str, Any]:
    """The ranking and its chart, and each dataset's mean scores."""
    ranking = comparison.ranking
    context: dict[str, Any] = {
        "places": [(each, p_cell(each.p_value), p_cell(each.control_p)) for each in ranking.places],
        "has_rules": any(place.rules is not None for place in ranking.places),
        "by_rank": by_rank(ranking, looks),
        "by_lead": by_lead(ranking, looks),
    }
    if not is_live or len(ranking.places) * len(comparison.tables) <= MOST_LIVE_CELLS:
        context["matrix"] = datasets_by_methods(comparison)
    return context
