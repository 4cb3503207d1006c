"""Where the rows lie along one input, as the small pictures and the editor draw it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.variables.scale import Scale
from fuzzyweb.engine.tables.weights import quantiles

MOST_BARS = 26
SLICES = 8  # of a bar, so that a condition's degree can vary within it
TAIL = 0.01  # the share of the rows at each end that may lie outside the picture


class Histogram(NamedTuple):
    """Groups of rows with much the same cell, and the bar in which each group is drawn."""

    window: tuple[float, float]  # the cells at the picture's two edges
    ends: tuple[str, str]  # what is written under them
    n_bars: int
    cells: Floats
    counts: Floats
    bars: Ints
    n_blank: float

    def heights(self, degrees: Floats | float = 1.0) -> Floats:
        """The rows in each bar, with each group counted by its degree."""
        return np.bincount(self.bars, self.counts * degrees, self.n_bars).astype(float)


def histogram_of(variable: Input, cells: Floats | None, weights: Floats | None = None) -> Histogram:
    """Each cell counts by its weight. With None for `cells`, it has only its window."""
    if variable.scale:
        return number_histogram(variable.scale, cells, weights)
    names = variable.term_names
    known, weights, n_blank = _known(cells, weights, lambda cells: cells >= 0)
    counts = np.bincount(known.astype(int), weights, len(names)).astype(float)
    ends = names[0], names[-1]
    ranks = np.arange(len(names))
    if len(names) > 2 and not variable.is_ordered:
        ranks, ends = (
            np.argsort(-counts, kind="stable").argsort(),
            (f"{len(names):,} categories", ""),
        )
    n_bars = min(len(names), MOST_BARS)
    bars = ranks * n_bars // len(names)
    return Histogram((0, n_bars), ends, n_bars, variable.centres, counts, bars, n_blank)


def number_histogram(
    scale: Scale, cells: Floats | None, weights: Floats | None = None, all_corners: bool = False
) -> Histogram:
    """It shows most rows, and the terms' corners within the range, or else `all_corners`."""
    known, weights, n_blank = _known(cells, weights, np.isfinite)
    low, high = _extent(scale, known, weights, all_corners)
    is_whole = bool(known.size) and bool((known % 1 == 0).all())
    if is_whole and high - low < MOST_BARS - 2:  # a bar for each whole number
        first, last = math.floor(low), math.ceil(high)
        window, n_bars = (first - 0.5, last + 0.5), last - first + 1
        ends = scale.cell_words(first), scale.cell_words(last)
    elif scale.calendar:  # A round number is no round date.
        if not all_corners:
            low, high = scale.low, scale.high
        window, n_bars = (float(low), float(high)), MOST_BARS - 2
        ends = scale.calendar.words(low, is_short=True), scale.calendar.words(high, is_short=True)
    else:
        step = round_step((high - low) / (MOST_BARS - 2), is_whole)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        window, n_bars = (first * step, last * step), last - first
        ends = scale.cell_words(window[0]), scale.cell_words(window[1])
    places = ((known - window[0]) / (window[1] - window[0]) * n_bars * SLICES).round(6)
    inside = (places >= 0) & (places <= n_bars * SLICES)
    slices = np.minimum(np.floor(places), n_bars * SLICES - 1)
    used, groups = np.unique(slices[inside], return_inverse=True)
    counts = np.bincount(groups, weights[inside])
    means = np.bincount(groups, (known * weights)[inside]) / counts
    bars = used.astype(int) // SLICES
    return Histogram(window, ends, n_bars, means, counts.astype(float), bars, n_blank)


def _known(
    cells: Floats | None, weights: Floats | None, is_known: Callable[[Floats], Bools]
) -> tuple[Floats, Floats, float]:
    """The known cells that count, their weights, and the weight of the blanks."""
    if cells is None:
        return np.empty(0), np.empty(0), 0.0
    weights = np.ones(len(cells)) if weights is None else weights
    kept = is_known(cells) & (weights > 0)
    return cells[kept], weights[kept], float(weights[~kept].sum())


def _extent(scale: Scale, known: Floats, weights: Floats, all_corners: bool) -> tuple[float, float]:
    corners = np.array([corner for term in scale.terms for corner in term.corners.values()])
    if not all_corners and all(len(term.outline.sides) < 2 for term in scale.terms):
        # A trend runs to the ends of the range, and its far end would squeeze the rows together.
        corners = corners[(scale.low < corners) & (corners < scale.high)]
    tails = np.array([TAIL, 1 - TAIL])
    low, high = quantiles(known, tails, weights) if known.size else (scale.low, scale.high)
    margin = 0.05 * np.ptp([low, high, *corners.clip(scale.low, scale.high)])
    around = np.append(corners - margin, corners + margin)
    points = [low, high, *(around if all_corners else around.clip(scale.low, scale.high))]
    return (min(points), max(points)) if np.ptp(points) else (scale.low, scale.high)


def round_step(least: float, is_whole: bool = False) -> float:
    """The smallest of 1, 2, 2.5 and 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    steps = (factor * power for factor in (1, 2, 2.5, 5, 10))
    return next((s for s in steps if s >= least and not (is_whole and s % 1)), 1.0)
