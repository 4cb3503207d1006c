"""Test a way of making a model on a dataset's folds, outside an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from fuzzyweb.engine.analysis.checking.measuring import expecting
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.evaluation.experiments.runs import (
    perform,
    predictions_of,
    score_predictions,
    tally,
)
from fuzzyweb.engine.evaluation.experiments.tallies import POOLED_METRICS
from fuzzyweb.engine.evaluation.statistics.held_out import with_held_out
from fuzzyweb.engine.evaluation.statistics.standings import Score
from fuzzyweb.engine.fitting import Observer
from fuzzyweb.engine.methods.method import Snapshot
from fuzzyweb.engine.metrics import Metric
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.validation.folds import Folds


@dataclass(frozen=True)
class CrossValidation:
    """The answers for the test rows of each fold of the first repeat, so that none counts twice."""

    folds: Folds
    by_fold: Sequence[Predictions]

    @classmethod
    def of_models(cls, folds: Folds, models: Sequence[RuleBase]) -> Self:
        """Each fold is answered by the model at its position."""
        return cls(folds, [predictions_of(each, folds, at) for at, each in enumerate(models)])

    @classmethod
    def of_fits(cls, folds: Folds, contender: Contender, seed: int, on_progress: Observer) -> Self:
        """Fit the contender in each fold. A snapshot's `done` is the share of all these fits."""
        n_folds = folds.validation.per_repeat

        def observe(fold: int, snapshot: Snapshot) -> None:
            on_progress(snapshot._replace(done=(fold + snapshot.done) / n_folds))

        fits = (perform(folds, contender, at, seed, partial(observe, at)) for at in range(n_folds))
        return cls(folds, [fit.predictions for fit in fits if fit.predictions])

    def score(self, metric: Metric) -> Score | None:
        """Over the folds in which the metric is defined, if there are any."""
        folds = self.folds
        trials = [(fold, 0) for fold in range(len(self.by_fold))]
        if folds.are_too_small_to_score and metric.name in POOLED_METRICS:
            return Score.pooled(metric, trials, [tally(each, folds) for each in self.by_fold])
        scores = enumerate(score_predictions(each, folds) for each in self.by_fold)
        defined = {(fold, 0): own[metric.name] for fold, own in scores if metric.name in own}
        return Score.of(list(defined), list(defined.values())) if defined else None

    def pooled(self, model: RuleBase) -> Predictions:
        """All the answers, with classes as positions among the model's."""
        pooled = Predictions.pooled(self.by_fold)
        if not model.classes:
            return pooled
        labels = self.folds.target.labels
        return pooled.among([labels.index(each) for each in model.classes], len(labels))

    def validated(self, model: RuleBase, metric: Metric, remark: str = "") -> RuleBase:
        """A model that was made in the same way from all rows, with the figures to expect of it.

        Args:
            model: That model.
            metric: The score that it is to expect.
            remark: Follows the words for the folds, wherever that score is quoted.
        """
        pooled = self.pooled(model)
        model = with_held_out(model, pooled)
        if not (score := self.score(metric)):
            return model
        source = str(self.folds.validation.model_copy(update={"repeats": 1})) + remark
        return expecting(model, metric, score.mean, pooled.n_cases, source, score.spread)
