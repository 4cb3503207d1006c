"""The layers of a first-order Sugeno system, and the gradient of its error by its bells.

Inputs and target are shares of their ranges. The work is matrix products, which numpy does best.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.methods.examples import Examples

# Bells are 3 x inputs x terms. A bell's degree is 1 / (1 + |(x - peak) / width| ^ (2 steepness)).
PEAK, WIDTH, STEEPNESS = range(3)
PEAK_GAP = 0.01  # the least distance between two peaks
WIDTHS, STEEPNESSES = (0.01, 2.0), (0.5, 8.0)  # the limits of each
FIRST_STEEPNESS = 2


class RowBlock(NamedTuple):
    """Some of the training rows."""

    numbers: Floats  # inputs with bells x rows
    allowed: Bools | None  # rules x rows: where the rule's categories hold, if it has any
    regressors: Floats  # what a rule's coefficients multiply: each number less one half, and then 1
    y: Floats


class Signals(NamedTuple):
    """What the first three layers hold for some rows. The first two are inputs x terms x rows."""

    log_away: Floats  # the logarithm of |(x - peak) / width|
    odds: Floats  # against the bell's degree, which is 1 / (1 + odds)
    strengths: Floats  # rules x rows: each rule's product of degrees, as a share of their sum


class Network:
    """A grid over some inputs, with a rule for each cell whose categories occur together.

    Every rule's formula reads all number inputs.
    """

    def __init__(self, examples: Examples, labels: int, partitioned: Sequence[int]) -> None:
        self.examples, self.labels = examples, labels
        self.numbers = list(examples.numbers)
        self.with_bells = [at for at in sorted(partitioned) if at in self.numbers]
        self.with_categories = [at for at in sorted(partitioned) if at not in self.numbers]

    @cached_property
    def categories(self) -> Ints:
        """Each combination of categories that occurs, as combinations x inputs."""
        if not self.with_categories:
            return np.zeros((1, 0), np.int64)
        cells = self.examples.scaled[self.with_categories].astype(np.int64)
        codes = np.ravel_multi_index(tuple(cells), tuple(cells.max(axis=1) + 1))
        return cells[:, np.unique(codes, return_index=True)[1]].T

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        """For each rule, the terms of the inputs with bells, and the categories of the others."""
        shape = (len(self.categories), *[self.labels] * len(self.with_bells))
        combination, *terms = np.indices(shape).reshape(len(shape), -1)
        bells = np.array(terms, np.int64).reshape(len(terms), len(combination)).T
        return bells, self.categories[combination]

    @cached_property
    def incidence(self) -> Floats:
        """Rules x all bells: 1 where a rule names a bell."""
        bells, _ = self.cells
        return np.eye(self.labels)[bells].reshape(len(bells), len(self.with_bells) * self.labels)

    @property
    def n_coefficients(self) -> int:
        n_rules = len(self.categories) * self.labels ** len(self.with_bells)
        return int(n_rules * (len(self.numbers) + 1))

    def rows(self, chosen: slice | Ints) -> RowBlock:
        scaled = self.examples.scaled[:, chosen].astype(np.float64)
        y, allowed = self.examples.scaled_y[chosen].astype(np.float64), None
        if self.with_categories:
            allowed = (self.cells[1][:, :, None] == scaled[self.with_categories]).all(axis=1)
        regressors = np.vstack([scaled[self.numbers] - 0.5, np.ones(len(y))])
        return RowBlock(scaled[self.with_bells], allowed, regressors, y)

    def first_bells(self) -> Floats:
        """Evenly spaced, and crossing their neighbours at one half."""
        bells = np.empty((3, len(self.with_bells), self.labels))
        bells[PEAK] = np.linspace(0, 1, self.labels)
        bells[WIDTH], bells[STEEPNESS] = 0.5 / (self.labels - 1), FIRST_STEEPNESS
        return bells

    def signals(self, bells: Floats, rows: RowBlock) -> Signals:
        peaks, widths, steepnesses = bells[:, :, :, None]
        log_away = np.log(np.maximum(np.abs(rows.numbers[:, None] - peaks) / widths, 1e-12))
        odds = np.exp(2 * steepnesses * log_away)
        log_degrees = -np.log(1 + odds).reshape(self.incidence.shape[1], len(rows.y))
        strengths = np.exp(self.incidence @ log_degrees)
        if rows.allowed is not None:
            strengths *= rows.allowed
        return Signals(log_away, odds, strengths / strengths.sum(axis=0))

    def gradient(
        self, bells: Floats, coefficients: Floats, rows: RowBlock, signals: Signals
    ) -> tuple[float, Floats]:
        """The sum of squared errors, and half its gradient by the bells.

        `coefficients` is rules x regressors. An answer changes with the logarithm of a bell's
        degree by the sum, over the rules that name it, of strength x (rule's value - answer).
        """
        log_away, odds, strengths = signals
        values = coefficients @ rows.regressors
        answers = np.einsum("ij,ij->j", strengths, values)
        errors = answers - rows.y
        by_log_degree = (self.incidence.T @ (strengths * (values - answers))) * errors
        by_log_odds = -by_log_degree.reshape(odds.shape) * odds / (1 + odds)
        offsets = rows.numbers[:, None] - bells[PEAK, :, :, None]
        per_offset = by_log_odds / np.where(offsets == 0, np.inf, offsets)
        gradient = np.empty_like(bells)
        gradient[PEAK] = -2 * bells[STEEPNESS] * per_offset.sum(axis=2)
        gradient[WIDTH] = -2 * bells[STEEPNESS] / bells[WIDTH] * by_log_odds.sum(axis=2)
        gradient[STEEPNESS] = 2 * np.einsum("ijk,ijk->ij", by_log_odds, log_away)
        return float(errors @ errors), gradient


def kept_in_order(bells: Floats) -> Floats:
    """The bells, mended so that their peaks suit their names and they still reach every value."""
    gaps = PEAK_GAP * np.arange(bells.shape[2])
    peaks = np.maximum.accumulate(bells[PEAK] - gaps, axis=1) + gaps
    return np.array([peaks, bells[WIDTH].clip(*WIDTHS), bells[STEEPNESS].clip(*STEEPNESSES)])
