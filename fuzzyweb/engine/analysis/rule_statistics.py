"""What each rule does for a model, measured on rows. A row counts by degree and weight."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.metrics import METRICS, Metric, auc, poisson_deviances
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.weights import Weights

CHUNK_CELLS = 2**19
MOST_RANKED = 100  # rules; an AUC takes a sort for each


class RuleStatistics(NamedTuple):
    """Arrays with an entry for each rule.

    An outcome is the mean or the rate of the target, or the share of the class that the rule
    speaks of.
    """

    support: Floats  # the sum of its degrees, in cases
    fewest: Floats  # the cases that were observed on its smaller side: inside it or outside
    inside: Floats  # the outcome among the rows that match it; NaN if none does
    outside: Floats  # the outcome among the rest; NaN if there is no rest
    without: Floats  # the model's score with this rule switched off
    score: float  # the model's score as it is
    metric: Metric
    n_rows: int  # that were measured
    n_cases: float  # that those rows stand for

    @property
    def score_text(self) -> str:
        return self.metric.format(self.score)


def rule_statistics(
    model: RuleBase,
    columns: Sequence[Floats],
    truth: np.ndarray,
    metric: str = "accuracy",
    weights: Weights | None = None,
) -> RuleStatistics:
    """Measure every rule.

    Args:
        model: The model, whose rules count whether they are on or off.
        columns: The rows, as `model.read` gives them.
        truth: Their targets in the form of the model's answers, with none missing.
        metric: For classes: "accuracy", "balanced_accuracy" or "auc". Balanced accuracy stands in
            for the AUC of many classes or of very many rules. For a number it is the RMSE, or
            with an exposure the Poisson deviance.
        weights: How much each row counts.
    """
    n_rules, n_rows = len(model.rules), len(truth)
    spoken = [model.reasoning.spoken_class(model, rule) for rule in model.rules if model.classes]
    weights = weights or Weights.equal(n_rows)
    exposures = model.exposure.filled(columns[len(model.inputs)]) if model.exposure else None
    rows = _Rows(columns, truth, weights.values, exposures)
    classes, scorer = np.array(spoken), _scorer(model, rows, metric)
    sizes = weights.values if exposures is None else weights.values * exposures
    measures = np.column_stack([weights.values, weights.counts, sizes])
    matched, inside, everywhere = np.zeros((n_rules, 3)), np.zeros(n_rules), np.zeros(n_rules)
    size = max(16, CHUNK_CELLS // max(n_rules * len(model.aggregator.tally.positions), 1))
    for start in range(0, n_rows, size):
        part = slice(start, start + size)
        cells = [column[part] for column in columns]
        degrees = model.degrees(cells)
        outcomes = classes[:, None] == truth[part] if model.classes else truth[None, part]
        matched += degrees @ measures[part]
        inside += (degrees * outcomes) @ weights.values[part]
        everywhere += outcomes @ weights.values[part]
        rules, firing, totals = model.aggregator.totals_without_each(cells)
        scorer.add(rules, start + firing, model.evidence(totals).values)
    *without, score = scorer.scores().tolist()
    support, observed, extent = matched.T
    return RuleStatistics(
        support,
        np.minimum(observed, weights.counts.sum() - observed),
        _mean(inside, extent),
        _mean(everywhere - inside, sizes.sum() - extent),
        np.array(without),
        score,
        scorer.metric,
        n_rows,
        float(weights.values.sum()),
    )


class _Rows(NamedTuple):
    columns: Sequence[Floats]
    truth: np.ndarray
    weights: Floats
    exposures: Floats | None


class _MeanLoss:
    """A score that is made of one loss for each row, so that only the rows that change count."""

    def __init__(self, model: RuleBase, rows: _Rows, metric: str) -> None:
        self.model, self.rows, self.metric = model, rows, METRICS[metric]
        self.weights = rows.weights / rows.weights.sum()
        if metric == "balanced_accuracy":
            counts = np.bincount(rows.truth, rows.weights)
            self.weights = rows.weights / np.where(counts, counts, 1)[rows.truth]
            self.weights /= np.count_nonzero(counts)
        answers = model.infer(rows.columns[: len(model.inputs)]).answers
        self.losses = self._losses(answers, np.arange(len(answers)))
        self.changes = np.zeros(len(model.rules) + 1)

    def add(self, rules: Ints, rows: Ints, evidence: Sequence[Floats]) -> None:
        """Take in, for pairs of a rule and a row, the row's evidence without that rule."""
        worse = self._losses(self.model.decide(evidence), rows) - self.losses[rows]
        self.changes += np.bincount(rules, worse, len(self.changes))

    def scores(self) -> Floats:
        """The score without each rule and, last, with all of them."""
        loss = np.maximum(self.losses.sum() + self.changes, 0)
        if self.model.classes:
            return 1 - loss
        return np.sqrt(loss) if self.rows.exposures is None else loss

    def _losses(self, answers: np.ndarray, rows: Ints) -> Floats:
        """Where there is an exposure, the answers are rates."""
        truth = self.rows.truth[rows]
        if self.rows.exposures is not None:
            losses = poisson_deviances(truth, answers * self.rows.exposures[rows])
        else:
            losses = answers != truth if self.model.classes else (answers - truth) ** 2
        return losses * self.weights[rows]


class _Ranking:
    """The AUC, which needs every row's chance. Its methods are those of `_MeanLoss`."""

    metric = METRICS["auc"]

    def __init__(self, model: RuleBase, rows: _Rows) -> None:
        chances: Any = model.infer(rows.columns, with_chances=True).chances
        self.model, self.is_positive = model, rows.truth == model.positive
        self.weights = rows.weights if np.ptp(rows.weights) else None
        self.chances = np.tile(chances[:, model.positive], (len(model.rules) + 1, 1))

    def add(self, rules: Ints, rows: Ints, evidence: Sequence[Floats]) -> None:
        self.chances[rules, rows] = self.model.reasoning.chances(evidence)[self.model.positive]

    def scores(self) -> Floats:
        # Rounded, or sums taken in another order would break the ties between rows.
        lines = self.chances.round(12)
        return np.array([auc(self.is_positive, line, self.weights) for line in lines])


def _scorer(model: RuleBase, rows: _Rows, metric: str) -> _MeanLoss | _Ranking:
    if not model.classes:
        return _MeanLoss(model, rows, "rmse" if rows.exposures is None else "poisson_deviance")
    if metric == "auc" and model.positive_class and len(model.rules) <= MOST_RANKED:
        return _Ranking(model, rows)
    return _MeanLoss(model, rows, "accuracy" if metric == "accuracy" else "balanced_accuracy")


def _mean(sums: Floats, counts: Floats) -> Floats:
    return np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 1e-6)
