"""The forward pass: with the bells fixed, the consequents are a linear least-squares problem.

A grid soon has more coefficients than the rows can settle. So each rule is one linear model of all
rows plus a deviation of its own, and the deviations pay a ridge penalty.
"""

from collections.abc import Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.anfis.network import RowBlock

RIDGES = np.logspace(-7, 3, 41)  # those that cross-validation chooses from


def linear_model(chunks: Sequence[RowBlock]) -> Floats:
    """The coefficients of the least-squares line through all rows."""
    gram = np.sum([rows.regressors @ rows.regressors.T for rows in chunks], axis=0)
    moments = np.sum([rows.regressors @ rows.y for rows in chunks], axis=0)
    return np.linalg.lstsq(gram, moments, rcond=1e-8)[0]


class NormalEquations:
    """The equations for the rules' deviations from a line, to which rows are added in chunks."""

    def __init__(self, line: Floats, n_coefficients: int) -> None:
        self.line = line
        self.gram, self.moments = np.zeros((n_coefficients,) * 2), np.zeros(n_coefficients)

    def add(self, rows: RowBlock, strengths: Floats) -> None:
        design, residuals = self._design(rows, strengths)
        self.gram += design @ design.T
        self.moments += design @ residuals

    def solve(self, ridge: float) -> Floats:
        """The coefficients, as rules x regressors."""
        shifted = self.gram + ridge * np.eye(len(self.gram))
        return self.line + np.linalg.solve(shifted, self.moments).reshape(-1, len(self.line))

    def cross_validate(
        self, rows: RowBlock, strengths: Floats, weights: Floats
    ) -> tuple[float, float]:
        """The least leave-one-out squared error on some rows that were added, and its ridge.

        Left out, a row's error is its residual / (1 - its leverage). One eigendecomposition gives
        both for every ridge.
        """
        design, residuals = self._design(rows, strengths)
        eigenvalues, vectors = np.linalg.eigh(self.gram)
        inverses = 1 / (eigenvalues.clip(0) + RIDGES[:, None])
        projected = vectors.T @ design
        fitted = (inverses * (vectors.T @ self.moments)) @ projected
        leverages = inverses @ projected**2
        squares = ((residuals - fitted) / (1 - leverages).clip(1e-12)) ** 2 @ weights
        return float(squares.min()), float(RIDGES[squares.argmin()])

    def _design(self, rows: RowBlock, strengths: Floats) -> tuple[Floats, Floats]:
        """Coefficients x rows, and what the line leaves of the rows' targets."""
        design = (strengths[:, None] * rows.regressors).reshape(-1, len(rows.y))
        return design, rows.y - self.line @ rows.regressors
