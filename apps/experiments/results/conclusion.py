"""Once no run is active, store what the list and the models' pages quote from the comparison."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from apps.experiments.models import Experiment, Run
from apps.experiments.results.outcomes import ComparedRuns, outcomes
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.evaluation.statistics.held_out import validated
from fuzzyweb.engine.evaluation.statistics.standings import Standings
from fuzzyweb.engine.model.rule_base import RuleBase

MOST_A_SWEEP = 5


def conclude(experiment_id: int) -> None:
    """Give each fit on all rows its held-out figures, and the experiment its model to use."""
    ended = _ended().filter(pk=experiment_id)
    if not (experiment := ended.first()):
        return
    found = outcomes(experiment)
    offered = found.comparison.ranking.offered
    _validate_models(experiment, found)
    with transaction.atomic():
        if not ended.update(is_concluded=True, offered=offered.position if offered else None):
            return
        for table in found.comparison.tables:
            for row in table.rows:
                if model := found.model_to_use(table.dataset, row.position):
                    StoredModel.objects.filter(pk=model).update(
                        estimate=_estimate(table, row.position)
                    )


def _validate_models(experiment: Experiment, found: ComparedRuns) -> None:
    """Their rules stay as they are. One that release 0.1.0 stored has no reference, and is left."""
    n_contenders = len(experiment.plan.contenders)  # It may have just been extended.
    for run in experiment.runs.filter(fold=None, contender__lt=n_contenders).defer("trace"):
        stored = StoredModel.objects.filter(pk=run.rule_base_id or 0)
        document = stored.values_list("document", flat=True).first()
        if not document or not (model := RuleBase.from_json(document)).reference:
            continue
        held_out = None if len(model.classes) > 2 else run.out_of_fold()
        model = validated(model, found.comparison.tables[run.dataset], run.contender, held_out)
        stored.update(document=model.to_json())


def conclude_overlooked() -> None:
    """For the sweep: those whose last run was lost, or was ended from outside its worker."""
    overlooked = _ended().filter(is_concluded=False)
    for pk in list(overlooked.order_by("-pk").values_list("pk", flat=True)[:MOST_A_SWEEP]):
        try:
            conclude(pk)
        finally:  # One that cannot be concluded must not hold up the others for ever.
            overlooked.filter(pk=pk).update(is_concluded=True)


def _ended() -> QuerySet[Experiment]:
    return Experiment.objects.exclude(
        Exists(Run.objects.active().filter(experiment=OuterRef("pk")))
    )


def _estimate(table: Standings, position: int) -> dict[str, Any]:
    table = table.on_own_folds(position)
    row = table.row_of(position)
    if not row.test:
        return {}
    validation, n_folds = str(table.validation), len(table.folds)
    if n_folds < table.validation.n_folds:
        validation += f" (only {n_folds} of them scored)"
    return {
        "metric": table.metric.name,
        "mean": row.test.mean,
        "spread": row.test.spread,
        "folds": n_folds,
        "validation": validation,
        "guess": table.guess.mean if table.guess else None,
        "beats_guessing": row.beats_guessing,
    }
