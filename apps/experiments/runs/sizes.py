"""Keep a run's model at another size, with what the folds' models of that size show about it."""

from django.contrib.auth.models import User

from apps.experiments.models import Run, RunDetail
from apps.experiments.runs import storage
from apps.rulebases.analysis.reference import with_reference
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.evaluation.statistics.cross_validation import CrossValidation
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import counted

NEAR_IN_SIZE = 0.2  # A fold's model may have this share more or fewer rules, or one.


def keep(run: Run, n_rules: int, owner: User) -> StoredModel:
    """Store the model with this many rules, as one of the owner's."""
    model = storage.at_size(run.detail, n_rules)
    stored = storage.as_stored(run, model, run.detail.notes, counted(n_rules, "rule"))
    model = with_reference(stored, model)
    held_out = None
    if run.fold is None and (alike := _models_of_folds(run, n_rules)):
        tested = CrossValidation.of_models(run.experiment.folds(run.dataset), alike)
        model = tested.validated(model, run.experiment.metric, ", at this size")
        held_out = tested.pooled(model)
        stored.take_estimate(model)
    stored.owner = owner
    stored.parent = run.rule_base
    stored.document = model.to_json()
    stored.save_with(held_out)
    return stored


def _models_of_folds(run: Run, n_rules: int) -> list[RuleBase]:
    """Each fold's model of about this size. None at all, unless every fold has one."""
    models = []
    for pk in run.held_out_runs():
        kept = RunDetail.objects.defer("predictions").get(run=pk)
        nearest = min(kept.size_choices, key=lambda size: abs(size - n_rules), default=None)
        if nearest is None or abs(nearest - n_rules) > max(1, NEAR_IN_SIZE * n_rules):
            return []
        models.append(storage.at_size(kept, nearest))
    return models
