"""How much each input says about the target on its own."""

from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.tables.equal_rows import row_digests
from fuzzyweb.engine.tables.sampling import sample
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.weights import Weights

SAMPLE_ROWS = 5000
ENOUGH_PAIRS = 8
N_BINS = 10
ROWS_A_BIN = 20
MOST_LABELS = 5


def informative(table: Table) -> Table:
    """The rows that have a target and a weight. With an exposure, the target becomes the rate."""
    is_used = ~table[table.target or ""].missing & (table.weights.values > 0)
    if not is_used.all():
        table = table.take(np.flatnonzero(is_used))
    if table.exposures is None:
        return table
    target = table[table.target or ""]
    rate = replace(target, values=target.values / table.exposures, written=None)
    return replace(table, columns=tuple(rate if c is target else c for c in table.columns))


def strengths(table: Table) -> dict[str, float]:
    """For each input, from 0 to 1, the share of the target's variation that it accounts for.

    Rows that are equal or neighbours in an input differ in the target by what the input cannot
    explain (Rice, 1984), so no model is fitted and any shape of relation counts. A number goes
    by its deciles, unless its neighbours explain clearly more.
    """
    if table.target is None or (table := informative(table)).n_rows < 2:
        return {}
    table = _shuffled(sample(table, SAMPLE_ROWS))
    target, weights = table[table.target or ""], table.weights
    if table.exposures is not None:
        weights = weights._replace(values=weights.values * table.exposures)
    elif target.kind == "number":
        target = replace(target, values=ranks(target.values, weights.values))
    whole = _variance_within(np.zeros(table.n_rows, np.intp), target, weights)
    if whole <= 0:
        return dict.fromkeys(table.input_names, 0.0)
    return {column.name: _strength(column, target, weights, whole) for column in table.inputs}


def _shuffled(table: Table) -> Table:
    """The rows in an order that says nothing, and that their order in the file does not change."""
    by_cells = np.argsort(row_digests([*table.inputs, table[table.target or ""]]))
    return table.take(np.random.default_rng(0).permutation(by_cells))


def _strength(column: Column, target: Column, weights: Weights, whole: float) -> float:
    """`whole` is the variance of the target among all rows."""
    # Missing cells go together, since a cell's absence can give the target away too.
    cells = np.nan_to_num(column.values, nan=np.inf)
    distinct, groups = np.unique(cells, return_inverse=True)
    if len(distinct) == 1:
        return 0.0
    n_cases = weights.counts.sum()
    shares = np.bincount(np.unique(target.values, return_inverse=True)[1], weights.counts) / n_cases
    unlike_by_chance = 1 - (shares**2).sum()
    if column.kind != "number" or 2 * len(distinct) <= len(cells):
        n_unlike_pairs = unlike_by_chance * (n_cases - len(distinct))
        unexplained = _variance_within(groups, target, weights)
    else:
        # Even classes that lie apart have borders.
        n_borders = 0 if target.kind == "number" else len(shares) - 1
        n_unlike_pairs = unlike_by_chance * (len(cells) - 1) - n_borders
        unexplained = _variance_of_neighbours(groups, target, weights.values, n_borders)
        whole *= 1 - n_borders / max(n_unlike_pairs + n_borders, 1)
    if n_unlike_pairs < ENOUGH_PAIRS:
        return 0.0
    strength = 1 - unexplained / whole
    if column.kind == "number" and len(distinct) > N_BINS and len(cells) >= N_BINS * ROWS_A_BIN:
        # Neighbours show any shape, but vary by about 1 / sqrt(n), which hides a modest effect.
        noise = unexplained / whole * np.sqrt(weights.squares.sum()) / weights.values.sum()
        places = ranks(cells, weights.values) / weights.values.sum()
        bins = np.unique(np.floor(N_BINS * places), return_inverse=True)[1]
        by_bins = 1 - _variance_within(bins, target, weights) / whole
        if strength < by_bins + 3 * noise:
            strength = by_bins
    if target.kind == column.kind == "number":
        # Neighbours lie far apart in a small table, where a steady trend is the better measure.
        moments = np.cov(ranks(cells, weights.values), target.values, aweights=weights.values)
        strength = max(strength, moments[0, 1] ** 2 / (moments[0, 0] * moments[1, 1]))
    return float(np.clip(strength, 0, 1))


def _variance_within(groups: Ints, target: Column, weights: Weights) -> float:
    """The pooled variance within the groups. That of classes is half their Gini impurity."""
    sizes = np.bincount(groups, weights.values)
    if target.kind == "number":
        means = np.bincount(groups, weights.values * target.values) / sizes
        squares = weights.values @ (target.values - means[groups]) ** 2
    else:
        cells = np.unique(groups * len(target.labels) + target.values, return_inverse=True)[1]
        alike = np.bincount(cells, weights.values)[cells] / sizes[groups]
        squares = weights.values @ (1 - alike) / 2
    freedom = (sizes - np.bincount(groups, weights.squares) / sizes).sum()
    return float(squares / freedom) if freedom > 0 else 0.0


def _variance_of_neighbours(places: Ints, target: Column, weights: Floats, n_borders: int) -> float:
    """Half the mean squared step from each row to the next. A step between classes is 1."""
    order = np.argsort(places, kind="stable")
    steps = np.diff(target.values[order])
    pair_weights = weights[order[1:]] * weights[order[:-1]]
    if target.kind == "number":
        return float(np.average(steps**2, weights=pair_weights) / 2)
    beyond_borders = 1 - n_borders / max(int(np.count_nonzero(steps)), 1)
    return float(beyond_borders * np.average(steps != 0, weights=pair_weights) / 2)


def as_numbers(column: Column) -> list[Floats]:
    """What a test of means can compare: a number's ranks, or a flag for each common label."""
    if column.kind == "number":
        return [ranks(column.values)]
    commonest = np.argsort(-column.label_counts, kind="stable")[:MOST_LABELS]
    return [1.0 * (column.values == code) for code in commonest]


def ranks(values: np.ndarray, weights: Floats | None = None) -> Floats:
    """Mean ranks less one half. scipy.stats has them too, but takes 0.7 s to import."""
    positions = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(positions, weights)
    return (np.cumsum(sizes) - sizes / 2)[positions]
