"""Bins for a column, and how many rows fall into each."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.record.reference import MOST_BINS, Distribution
from fuzzyweb.engine.tables.weights import quantiles

N_BINS, MOST_LABELS = 10, 15
N_RANKS = 2000  # the quantiles of weighted rows, among which edges are sought
FEWEST_ROWS = 5  # in a bin, so that none tells of a single row
RAREST_LABEL = 0.005


def of_numbers(
    name: str, cells: Floats, rows: Observations, span: tuple[float, float] | None = None
) -> Distribution:
    """About ten bins with equally many cases. `span` is the range that the model knows."""
    is_known = ~np.isnan(cells)
    known, observed = _in_order(cells[is_known], rows.take(is_known) if rows.is_weighted else rows)
    ranked = known
    if rows.is_weighted and len(known):
        shares = (np.arange(N_RANKS) + 0.5) / N_RANKS
        ranked = quantiles(cells[is_known], shares, rows.weights.values[is_known])
    edges, done = [], 0
    candidates = sorted(set(_edges(ranked)))
    for edge, below in zip(candidates, observed[known.searchsorted(candidates)], strict=True):
        if min(below - done, observed[-1] - below) >= FEWEST_ROWS:
            edges.append(edge)
            done = below
    *counts, blanks = _whole(_number_counts(cells, edges, rows))
    unfamiliar = 0
    if span:
        # Had it not been there, the lowest row would have been out of range, as would the highest.
        unfamiliar = min(round(rows.cases((cells < span[0]) | (cells > span[1]))) + 2, sum(counts))
    return Distribution(
        name,
        tuple(counts),
        edges=tuple(edges),
        blanks=blanks,
        unfamiliar=unfamiliar,
        design_effect=round(rows.design_effect(cells), 2),
    )


def of_categories(
    name: str, cells: Floats, rows: Observations, labels: Sequence[str], are_classes: bool = False
) -> Distribution:
    """A bin for each of the commonest. A cell is a position in `labels`, NaN, or else unseen."""
    cases = _label_counts(cells, len(labels), rows.row_weights)
    observed = _label_counts(cells, len(labels), rows.weights.counts) if rows.is_weighted else cases
    most = MOST_BINS - 1 if are_classes else MOST_LABELS
    commonest = np.argsort(-cases[:-2], kind="stable")[:most]
    is_common = are_classes | (cases[commonest] >= RAREST_LABEL * rows.n_cases)
    kept = np.sort(commonest[is_common & (observed[commonest] >= FEWEST_ROWS)])
    *counts, blanks = _whole(_with_rest(cases, kept))
    unfamiliar = round(cases[-2] + cases[:-2].sum(where=observed[:-2] == 1))  # Good (1953)
    return Distribution(
        name,
        tuple(counts),
        labels=tuple(labels[at] for at in kept),
        blanks=blanks,
        unfamiliar=min(unfamiliar, sum(counts)),
        design_effect=round(rows.design_effect(cells), 2),
    )


def recount(
    before: Distribution, cells: Floats, rows: Observations, labels: Sequence[str] = ()
) -> Floats:
    """Other rows in the same bins, with the blanks last. Categories come with their `labels`."""
    if not labels:
        return _number_counts(cells, before.edges, rows)
    cases = _label_counts(cells, len(labels), rows.row_weights)
    by_label = dict(zip(labels, cases[:-2].tolist(), strict=True))
    own = [by_label.pop(label, 0) for label in before.labels]
    return np.array([*own, sum(by_label.values()) + cases[-2], cases[-1]], float)


def _in_order(known: Floats, rows: Observations) -> tuple[Floats, np.ndarray]:
    """The numbers from low to high, and for each place among them the cases observed below it."""
    if not rows.is_weighted:
        return np.sort(known), np.arange(len(known) + 1)
    order = np.argsort(known)
    return known[order], np.append(0, rows.weights.counts[order].cumsum())


def _number_counts(cells: Floats, edges: Sequence[float], rows: Observations) -> Floats:
    """The cases between each two edges, and last the blank ones."""
    at_least = [rows.cases(cells >= edge) for edge in (-np.inf, *edges)]
    between = np.maximum(-np.diff([*at_least, 0]), 0)
    return np.append(between, rows.cases(np.isnan(cells)))


def _label_counts(cells: Floats, n_labels: int, weights: Floats | None) -> np.ndarray:
    """The cases of each label, then those of none, and last the blank ones."""
    bins = np.where((cells >= 0) & (cells < n_labels), cells, n_labels + np.isnan(cells))
    return np.bincount(bins.astype(np.intp), weights, n_labels + 2)


def _with_rest(cases: np.ndarray, kept: Ints) -> Floats:
    """Of `_label_counts`: those of the kept labels, of all others together, and the blanks."""
    return np.array([*cases[kept], np.delete(cases[:-1], kept).sum(), cases[-1]], float)


def _whole(cases: Floats) -> list[int]:
    """Rounded so that their sum stays as it is."""
    return np.diff(np.rint(cases.cumsum()), prepend=0).astype(int).tolist()


def _edges(known: Floats) -> Iterator[float]:
    """A round number near each decile. A value that many rows share gets a bin of its own."""
    n_rows = len(known)
    leeway = max(1, n_rows // (4 * N_BINS))
    for decile in range(1, N_BINS if n_rows >= 2 * FEWEST_ROWS else 0):
        at = n_rows * decile // N_BINS
        low, high = known.item(at - leeway), known.item(min(at + leeway, n_rows) - 1)
        if low < high:
            yield roundest(low, high)
            continue
        first, end = int(known.searchsorted(low)), int(known.searchsorted(low, "right"))
        if first:
            yield roundest(known.item(first - 1 - min(leeway, first // 4)), low)
        if end < n_rows:
            yield roundest(low, known.item(end + min(leeway, (n_rows - end) // 4)))


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    power = 10.0 ** math.floor(math.log10(min(max(high - low, 1e-300), 1e300)))
    for step in (10 * power, 5 * power, 2 * power, power):
        if low < (edge := float(f"{math.floor(high / step) * step:.15g}")) <= high:
            return edge
    return high
