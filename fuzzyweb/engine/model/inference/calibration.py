"""Intervals for a number, by split conformal prediction (Papadopoulos et al., 2008).

Held-out errors are divided by the usual error at their answer, so that the interval is wider where
the model errs more. Its two ends are quantiles of those signed, scaled errors.
"""

import math
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formulas import Value, named
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.tables.weights import Weights, quantiles

USUAL_LEVEL = 0.9
FEWEST_ROWS = 19  # for the usual level
ROWS_A_GROUP, MOST_GROUPS = 100, 10
MOST_ERRORS = 201
SMALLEST_SCALE = 0.02  # of the mean error, for a group that happens to have none


@part
class Calibration:
    answers: tuple[float, ...]  # in order
    scales: tuple[float, ...]  # the mean size of the error at each of those answers
    errors: tuple[float, ...]  # truth less answer, over the scale, at evenly spaced ranks
    n_rows: int  # of weighted rows, their effective number
    rmse: float
    is_never_negative: bool = False  # as far as the held-out truth showed

    def __post_init__(self) -> None:
        in_order = all(a < b for a, b in pairwise(self.answers))
        fits = 0 < len(self.answers) == len(self.scales) and min(self.scales) >= 0
        require(in_order and fits, "A calibration needs a scale for each answer, in order.")
        are_ranked = len(self.errors) > 1 and list(self.errors) == sorted(self.errors)
        require(are_ranked, "A calibration needs its errors in order.")
        require(self.n_rows >= FEWEST_ROWS, f"A calibration needs {FEWEST_ROWS} rows or more.")

    @classmethod
    def of(cls, answers: Floats, truth: Floats, weights: Weights | None = None) -> Self | None:
        """Calibrate on rows that the model did not learn from. None if they are too few.

        Args:
            answers: The answers for held-out rows.
            truth: The true values of those rows.
            weights: How much each of them counts, which must be more than 0.
        """
        weights = weights or Weights.equal(len(answers))
        if (n_rows := round(weights.effective_size)) < FEWEST_ROWS:
            return None
        errors, mass = truth - answers, weights.values
        n_groups = np.clip(n_rows // ROWS_A_GROUP, 1, MOST_GROUPS)
        borders = quantiles(answers, np.arange(1, n_groups) / n_groups, mass)
        groups = np.unique(np.searchsorted(borders, answers), return_inverse=True)[1]
        centres = np.bincount(groups, mass * answers) / np.bincount(groups, mass)
        scales = np.bincount(groups, mass * abs(errors)) / np.bincount(groups, mass)
        centres, firsts = np.unique(centres, return_index=True)
        scales = np.maximum(scales[firsts], SMALLEST_SCALE * np.average(abs(errors), weights=mass))
        scaled = errors / np.interp(answers, centres, scales) if errors.any() else errors
        kept = quantiles(scaled, np.linspace(0, 1, min(n_rows, MOST_ERRORS)), mass).round(4)
        rmse = float(np.sqrt(np.average(errors**2, weights=mass)))
        return cls(tuple(centres), tuple(scales), tuple(kept), n_rows, rmse, truth.min() >= 0)

    @cached_property
    def for_counts(self) -> Self:
        """Beyond the answers that were held out, a count's error grows as its square root does."""
        if self.answers[0] <= 0:
            return self
        below, above = 4.0 ** np.arange(-3, 0), 4.0 ** np.arange(1, 11)
        answers = (0.0, *self.answers[0] * below, *self.answers, *self.answers[-1] * above)
        scales = (0.0, *self.scales[0] * below**0.5, *self.scales, *self.scales[-1] * above**0.5)
        return replace(self, answers=answers, scales=scales)

    def bounds(self, answer: Value, level: float) -> tuple[Value, Value]:
        """The formulas for the two ends of an interval that holds this share of new rows."""
        if not 0 < level < 1:
            raise InputError("The level of an interval must lie between 0 and 1.")
        rank = math.ceil((self.n_rows + 1) * (1 + level) / 2 - 1e-9)
        if rank > self.n_rows:
            raise InputError(
                f"The model was calibrated on {self.n_rows:,} rows, which is too few for an"
                f" interval of {100 * level:g}%."
            )
        share, ranks = (rank - 1) / (self.n_rows - 1), np.linspace(0, 1, len(self.errors))
        below, above = np.interp([1 - share, share], ranks, self.errors).tolist()
        scale = named("usual_error", np.interp(answer, self.answers, self.scales))
        lower, upper = answer + scale * min(below, 0.0), answer + scale * max(above, 0.0)
        if self.is_never_negative:
            lower = np.maximum(lower, np.minimum(answer, 0.0))
        return lower, upper
