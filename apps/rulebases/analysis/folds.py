"""In how many folds of its experiment each rule of a model was found again."""

from typing import NamedTuple

import numpy as np

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.caches import digest, remembered
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.analysis.like_rules import has_like_rule
from fuzzyweb.engine.arrays import Ints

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
        documents = StoredModel.objects.filter(pk__in=folds).values_list("document", flat=True)
        found = has_like_rule(analysis.model, [*map(RuleBase.from_json, documents)], table)
        return FoldCounts(np.sum(found, axis=0), len(found))

    key = ("folds", digest(document), analysis.source, tuple(folds))
    return remembered(key, count, lambda counts: counts.found.nbytes)


def _fold_models(stored: StoredModel) -> list[int]:
    """The ids of the folds' models. An edited version has those of the model that it came from."""
    if not (run := stored.root.learning_run):
        return []
    sizes = dict(run.models_of_other_folds().values_list("pk", "n_rules")[:MOST_FOLDS])
    return list(sizes) if max(sizes.values(), default=0) <= 2 * MOST_RULES else []
