"""The rows of a refit, and how badly a model fits them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.model.reasoning.additive import Vote
from fuzzyweb.engine.model.reasoning.base import Evidence, Reasoning
from fuzzyweb.engine.model.rule_base import RuleBase

SMALLEST_CHANCE = 1e-12
SMALLEST_VARIANCE = 1e-8  # of the target's


class RefitRows:
    """Rows whose answer is a point on an axis, judged by its squared error.

    Attributes:
        y: The numbers, or the positions of the classes.
        targets: A line for each of the model's `outputs`.
    """

    def __init__(self, model: RuleBase, columns: Sequence[Floats], y: np.ndarray) -> None:
        self.model, self.columns, self.y = model, columns, y
        self.targets = self._targets()
        self.unit = float(self.targets.std() or abs(self.targets).max() or 1)

    @staticmethod
    def of(model: RuleBase, columns: Sequence[Floats], y: np.ndarray) -> "RefitRows":
        return (VotedRows if isinstance(model.reasoning, Vote) else RefitRows)(model, columns, y)

    def take(self, rows: Ints) -> "RefitRows":
        return type(self)(self.model, [cells[rows] for cells in self.columns], self.y[rows])

    def _targets(self) -> Floats:
        return self._on_axis(self.y)[None]

    def _on_axis(self, answers: Any) -> Any:
        output = self.model.output if self.model.classes else None
        return np.array(output.class_positions)[answers] if output else answers

    def outputs(self, reasoning: Reasoning, evidence: Evidence) -> Floats:
        """Lines x rows, on a scale on which the loss is nearly a sum of squares."""
        if not self.model.classes:
            return np.array(evidence.values)
        otherwise = self._on_axis(self.model.default_answer)
        return np.where(evidence.covered, evidence.point, otherwise)[None]

    def misfit(self, outputs: Floats) -> tuple[float, Floats, float]:
        """The negative log likelihood, the residuals, and the variance of one of those."""
        residuals = self.targets - outputs
        variance = float(np.mean((residuals / self.unit) ** 2)) + SMALLEST_VARIANCE
        return len(self.y) / 2 * math.log(variance), residuals, variance * self.unit**2

    def score(self, model: RuleBase) -> float:
        """The loss that people are shown, from the model's own answers."""
        answers = model.infer(self.columns).answers
        if model.classes:
            return float(np.mean(answers != self.y))
        return math.sqrt(np.mean((answers - self.y) ** 2))


class VotedRows(RefitRows):
    """Rows whose answer is a chance for each class, judged by the log loss.

    The outputs are twice the roots of the chances, for which a Gauss-Newton step is Fisher scoring.
    """

    def _targets(self) -> Floats:
        return (np.arange(len(self.model.classes))[:, None] == self.y).astype(float)

    def outputs(self, reasoning: Reasoning, evidence: Evidence) -> Floats:
        return 2 * np.sqrt(np.array(reasoning.chances(evidence.values)) + SMALLEST_CHANCE)

    def misfit(self, outputs: Floats) -> tuple[float, Floats, float]:
        roots = outputs / 2
        return -2 * float(np.log(roots[self.targets > 0]).sum()), self.targets / roots - roots, 1.0

    def score(self, model: RuleBase) -> float:
        chances: Any = model.infer(self.columns, with_chances=True).chances
        return -float(np.log(chances.T[self.targets > 0] + SMALLEST_CHANCE).mean())


def score_name(model: RuleBase) -> str:
    if not model.classes:
        return "Training RMSE"
    return "Training log loss" if isinstance(model.reasoning, Vote) else "Training error rate"
