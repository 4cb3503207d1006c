"""The rows of a refit, and the loss by which a model is fitted to them."""

from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.glm.losses import Loss, PoissonLoss, SoftmaxLoss, SquaredLoss
from fuzzyweb.engine.metrics import log_losses, poisson_deviances, regression_scores
from fuzzyweb.engine.model.reasoning.additive import Vote
from fuzzyweb.engine.model.reasoning.base import Evidence
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.table import Table

TINY = 1e-12  # of the mean rate


class RefitRows:
    """Rows whose answer is a point on an axis, judged by its squared error.

    Attributes:
        y: The numbers, or the positions of the classes.
        points: Where the rules' answers should lie on that axis, and `unit` their spread.
    """

    def __init__(self, model: RuleBase, table: Table) -> None:
        self.model = model
        self.table = table
        self.weights = table.weights
        self.columns = model.read(table)
        self.y = model.target_of(table).values
        self.points = self._on_axis(self.y) / (1 if table.exposures is None else table.exposures)
        self.unit = float(self.points.std() or abs(self.points).max() or 1)
        self.loss: Any = self._loss()

    @staticmethod
    def of(model: RuleBase, table: Table) -> "RefitRows":
        """A model goes on with the loss that it was fitted by."""
        if isinstance(model.reasoning, Vote):
            return VotedRows(model, table)
        return (CountedRows if _is_counted(model) else RefitRows)(model, table)

    def sums(self, evidence: Evidence) -> Floats:
        """What the loss takes: a number for each row, or rows x classes."""
        point = evidence.values[0]
        if self.model.classes:
            otherwise = self._on_axis(self.model.default_answer)
            point = np.where(evidence.covered, evidence.point, otherwise)
        return (point - self.loss.centre) / self.loss.unit

    def score(self, model: RuleBase) -> float:
        """The loss that people are shown, from the model's own answers."""
        answers = model.infer(self.columns).answers
        if model.classes:
            return self.mean(answers != self.y)
        return regression_scores(self.y, answers, self.weights.values)["rmse"]

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.weights.values))

    def _loss(self) -> Loss:
        return SquaredLoss(self.points, self.weights)

    def _on_axis(self, answers: Any) -> Any:
        output = self.model.output if self.model.classes else None
        return np.array(output.class_positions)[answers] if output else answers


class CountedRows(RefitRows):
    """Rows whose answer is a rate times an exposure, judged by the Poisson deviance."""

    def sums(self, evidence: Evidence) -> Floats:
        return np.log(np.maximum(evidence.values[0] / self.loss.rate, TINY))

    def score(self, model: RuleBase) -> float:
        answers, unit = model.infer(self.columns).answers, self.loss.unit
        return unit * self.mean(poisson_deviances(self.y / unit, answers / unit))

    def _loss(self) -> Loss:
        PoissonLoss.require_possible(self.y, self.model.target)
        return PoissonLoss(self.y, self.weights, self.table.exposures)


class VotedRows(RefitRows):
    """Rows whose answer is a chance for each class, judged by the log loss."""

    def sums(self, evidence: Evidence) -> Floats:
        return np.column_stack(np.broadcast_arrays(*evidence.values))

    def score(self, model: RuleBase) -> float:
        chances: Any = model.infer(self.columns, with_chances=True).chances
        return self.mean(log_losses(chances[np.arange(len(self.y)), self.y]))

    def _loss(self) -> Loss:
        return SoftmaxLoss(self.y[:, None] == np.arange(len(self.model.classes)), self.weights)


def _is_counted(model: RuleBase) -> bool:
    return bool(model.exposure) or model.record.loss == PoissonLoss.name


def score_name(model: RuleBase) -> str:
    if not model.classes:
        return "Training Poisson deviance" if _is_counted(model) else "Training RMSE"
    return "Training log loss" if isinstance(model.reasoning, Vote) else "Training error rate"
