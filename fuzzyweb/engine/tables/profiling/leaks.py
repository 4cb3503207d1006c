"""Find inputs that give the target away together, as the parts of a total do."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.tables.associations import informative, strengths
from fuzzyweb.engine.tables.sampling import sample
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.weights import quantiles
from fuzzyweb.engine.threads import one_thread

GIVES_AWAY = 0.99  # the strength of one input, or of two that are joined by arithmetic
EXACT = 0.9995  # the R² of a formula, which leaves room for rounding
SAMPLE_ROWS = 2000
MOST_INPUTS = 100
MOST_PARTS = 12
SPARE_ROWS = 20  # With fewer rows than this beyond its inputs, any formula fits.
SLIPS = 0.02  # the share of rows that may break the formula


def joint_giveaway(table: Table, single_strengths: Mapping[str, float]) -> list[str]:
    """The fewest inputs of which the target is a sum or a product, or which decide its class."""
    table = sample(informative(table), SAMPLE_ROWS)
    numbers = [
        column
        for column in table.inputs
        if column.kind == "number" and single_strengths.get(column.name, 0) < GIVES_AWAY
    ]
    numbers = [column for column in numbers if len(np.unique(column.values[~column.missing])) > 1]
    numbers.sort(key=lambda column: -single_strengths.get(column.name, 0))
    numbers = numbers[: min(MOST_INPUTS, max(0, table.n_rows - SPARE_ROWS) // 2)]
    if len(numbers) < 2:
        return []
    target = table[table.target or ""]
    weights = table.weights.values
    x = np.column_stack([column.values for column in numbers])
    with np.errstate(all="ignore"), one_thread():
        if target.kind == "number":
            # A product or a ratio is a sum of logarithms.
            y = target.values
            parts = _sum_parts(x, y, weights) or _sum_parts(np.log(x), np.log(y), weights)
        else:
            parts = _deciding_pair(x, target, weights)
    found = {numbers[each].name for each in parts}
    return [name for name in table.input_names if name in found]


def _sum_parts(x: Floats, y: Floats, weights: Floats) -> list[int]:
    """The fewest columns of x of which y is a weighted sum, or none."""
    if np.average(is_finite := np.isfinite(y), weights=weights) < 0.5 or not np.ptp(y[is_finite]):
        return []
    x, y, weights = _standardised(x[is_finite]), _standardised(y[is_finite]), weights[is_finite]
    order = _by_coefficient(x, y, weights)
    for count in range(2, min(MOST_PARTS, len(order)) + 1):
        parts = x[:, order[:count]]
        complete = np.isfinite(parts).all(axis=1)
        is_enough = complete.sum() >= count + SPARE_ROWS
        if is_enough and _is_exact(parts[complete], y[complete], weights[complete]):
            return order[:count]
    return []


def _is_exact(x: Floats, y: Floats, weights: Floats) -> bool:
    x = np.column_stack([x, np.ones(len(y))])
    kept = weights
    for _ in range(2):
        errors = np.abs(x @ _least_squares(x, y, kept) - y)
        kept = weights * (errors <= quantiles(errors, np.array(1 - SLIPS), weights))
    variance = np.cov(y, aweights=kept, ddof=0)
    return bool(np.average(errors**2, weights=kept) < (1 - EXACT) * variance)


def _deciding_pair(x: Floats, target: Column, weights: Floats) -> list[int]:
    """Two columns of x whose sum, difference, product or ratio tells the class, or none."""
    is_commonest = target.values == np.bincount(target.values).argmax()
    order = _by_coefficient(_standardised(x), _standardised(is_commonest), np.ones(len(x)))
    pairs: list[list[int]] = []
    joined: list[Column] = []
    for pair in combinations(order[:3], 2):
        a, b = x[:, pair].T
        for values in (a + b, a - b, a * b, a / b):
            if _may_tell(values, is_commonest):
                pairs.append(list(pair))
                joined.append(Column(f"{target.name} {len(joined)}", "number", values))
    found = strengths(Table((*joined, target), target.name, stands_for=weights)) if joined else {}
    telling = (pair for pair, c in zip(pairs, joined, strict=True) if found[c.name] >= GIVES_AWAY)
    return next(telling, [])


def _may_tell(values: Floats, is_class: Bools) -> bool:
    """A quick first test: in their order, the class changes far less often than by chance.

    Where values recur, it may change from any one to the next, so only equal values count.
    """
    order = np.argsort(values)
    changes, are_equal = np.diff(is_class[order]), np.diff(values[order]) == 0
    if 2 * are_equal.sum() >= len(values):
        changes = changes[are_equal]
    by_chance = 2 * len(changes) * is_class.mean() * (1 - is_class.mean())
    return bool(changes.sum() <= by_chance / 4 + 2)


def _by_coefficient(x: Floats, y: Floats, weights: Floats) -> list[int]:
    """The columns of x by their coefficient in a least-squares fit of y, the largest first."""
    with_ones = np.column_stack([np.nan_to_num(x), np.ones(len(y))])
    coefficients = _least_squares(with_ones, np.nan_to_num(y), weights)[:-1]
    return np.argsort(-np.abs(coefficients)).tolist()


def _least_squares(x: Floats, y: Floats, weights: Floats) -> Floats:
    scales = np.sqrt(weights)
    return np.linalg.lstsq(scales[:, None] * x, scales * y)[0]


def _standardised(values: np.ndarray) -> Floats:
    """Each column with mean 0 and variance 1, and NaN for a cell that is not finite."""
    masked = np.ma.masked_invalid(values.astype(float))
    return ((masked - masked.mean(axis=0)) / masked.std(axis=0)).filled(np.nan)
