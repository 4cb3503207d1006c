"""What the folds of its experiment found of a model's rules and effects."""

from typing import NamedTuple

import numpy as np

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.caches import remembered
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.analysis.like_rules import has_like_rule
from fuzzyweb.engine.arrays import Ints
from fuzzyweb.engine.model.explaining.effects import Effect, effects

MOST_FOLDS = 10
MOST_RULES = 250  # in each model; reading the folds of a larger one would slow the page
ROWS = 2_000


class FoldCounts(NamedTuple):
    found: Ints  # for each rule
    n_folds: int


def fold_counts(stored: StoredModel, document: str) -> FoldCounts | None:
    """For the model in `document`, which is the stored one or an edit of it."""
    analysis = ModelAnalysis.of(stored, document)
    if not analysis.source or not 0 < len(analysis.model.rules) <= MOST_RULES:
        return None
    if len(folds := _fold_models(stored)) < 2:
        return None

    def count() -> FoldCounts:
        table = analysis.training_table(ROWS)
        assert table is not None
        found = has_like_rule(analysis.model, _loaded(folds), table)
        return FoldCounts(np.sum(found, axis=0), len(found))

    key = ("folds", analysis.key, tuple(folds))
    return remembered(key, count, lambda counts: counts.found.nbytes)


def model_effects(stored: StoredModel, document: str) -> dict[int, Effect]:
    """By input, for the model in `document`, with the folds' effects as the `others`."""
    analysis = ModelAnalysis.of(stored, document)
    folds = _fold_models(stored) if analysis.source else []

    def measure() -> dict[int, Effect]:
        others = list(_loaded(folds))
        if rows := analysis.training_sample():
            table = analysis.training_table(ROWS)
            # Over the same rows, or the folds of a trend would each be centred on their own time.
            others = [each.averaged_over(table) for each in others]
            found = effects(analysis.averaged, rows.columns, rows.weights.values, others)
        else:
            found = effects(analysis.averaged)
        return {effect.input: effect for effect in found}

    def size(found: dict[int, Effect]) -> int:
        return sum((4 + len(folds)) * effect.curves.nbytes for effect in found.values())

    return remembered(("effects", analysis.key, tuple(folds)), measure, size)


def _loaded(folds: list[int]) -> list[RuleBase]:
    documents = StoredModel.objects.filter(pk__in=folds).values_list("document", flat=True)
    return [*map(RuleBase.from_json, documents)]


def _fold_models(stored: StoredModel) -> list[int]:
    """The ids of the folds' models. An edited version has those of the model that it came from."""
    if not (run := stored.root.learning_run):
        return []
    sizes = dict(run.models_of_other_folds().values_list("pk", "n_rules")[:MOST_FOLDS])
    return list(sizes) if max(sizes.values(), default=0) <= 2 * MOST_RULES else []
