"""Fit a baseline to a table, and answer for other rows."""

import time
import warnings
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.baselines.encoding import Encoded
from fuzzyweb.engine.evaluation.baselines.estimators import Baseline, mean
from fuzzyweb.engine.fitting import Observer, follow
from fuzzyweb.engine.methods.method import S
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.threads import one_thread

SCIKIT_LEARN = (
    "calibration",
    "compose",
    "dummy",
    "ensemble",
    "impute",
    "linear_model",
    "naive_bayes",
    "neural_network",
    "tree",
)
NEARLY_ONE = 1 - 1e-6  # as a power of the classes' sizes, it gives a tie to the commonest


class Trained(NamedTuple):
    rows: Encoded
    estimator: Any
    seconds: float

    def predict(self, table: Table, is_balanced: bool) -> tuple[np.ndarray, Floats | None]:
        """Numbers and no chances, or else positions in `rows.classes` and rows x classes.

        Args:
            table: The rows to answer.
            is_balanced: Whether to decide as if all classes were equally common. The chances stay.
        """
        x = self.rows.transform(table)
        with one_thread():
            if not self.rows.classes:
                return self.rows.in_target_units(self.estimator.predict(x).ravel(), table), None
            chances = self._chances(x)
        if not (is_balanced and hasattr(self.estimator, "predict_proba")):
            return chances.argmax(axis=1), chances
        cases = np.bincount(self.rows.y, self.rows.weights)
        return (chances / cases**NEARLY_ONE).argmax(axis=1), chances

    def _chances(self, x: Floats) -> Floats:
        """A plug-in may have only scores, which still rank the rows, or only answers."""
        from scipy.special import softmax

        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(x)
        if hasattr(self.estimator, "decision_function"):
            scores = self.estimator.decision_function(x)
            if scores.ndim == 1:
                scores = np.column_stack([np.zeros(len(x)), scores])
            return softmax(scores, axis=1)
        return np.eye(len(self.rows.classes))[self.estimator.predict(x)]


@cache
def load_libraries() -> None:
    """Import scikit-learn, so that no run waits a second for it."""
    for module in SCIKIT_LEARN:
        import_module(f"sklearn.{module}")


def train(
    table: Table, baseline: Baseline[S], settings: S, seed: int, on_progress: Observer | None = None
) -> Trained:
    """Fit a baseline, as `fitting.learn` fits a method."""
    if refusal := baseline.refusal(table, settings):
        raise InputError(refusal)
    load_libraries()
    start = time.perf_counter()
    rows = Encoded(table)
    # A fold can be left with one value of the target, which most estimators refuse.
    search = baseline.search if np.ptp(rows.y) else mean
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        estimator, _ = follow(search(rows, settings, seed), start, on_progress)
    return Trained(rows, estimator, time.perf_counter() - start)
