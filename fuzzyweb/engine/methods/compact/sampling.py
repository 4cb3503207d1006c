"""Which rows a search sees and what they weigh, and which it is checked on."""

import math
from collections.abc import Iterator

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.examples import Examples

FOLDS = 5
ENOUGH_CHECKS = 150  # no further fold is run once this many rows have been held out


def sample(examples: Examples, most: int, rng: np.random.Generator) -> Ints:
    """Up to about `most` rows in a random order within each class. Rare classes keep all theirs."""
    rows = rng.permutation(examples.n_rows)
    if not examples.classes:
        return rows[:most]
    counts = np.bincount(examples.y)
    by_class = np.split(rows[examples.y[rows].argsort(kind="stable")], counts.cumsum()[:-1])
    quotas = np.maximum(counts * most // len(rows), most // (4 * len(counts)))
    return np.concatenate([own[:quota] for own, quota in zip(by_class, quotas, strict=True)])


def weigh(examples: Examples, rows: Ints, balanced: bool) -> Floats:
    """Weights that give each class its share of all rows, or else an equal share."""
    if not examples.classes:
        return np.ones(len(rows))
    y, totals = examples.y[rows], np.bincount(examples.y)
    if balanced:
        weights = 1 / np.bincount(y)[y]
        # They add up to Kish's effective number of rows, so that one rare row is not many.
        return weights * weights.sum() / (weights @ weights)
    weights = totals[y] / np.bincount(y)[y]
    return weights / weights.min()


def inner_folds(n_rows: int) -> Iterator[tuple[Ints, Ints]]:
    """Positions to fit on and to hold out. Taking every fifth keeps the classes' shares."""
    positions, count = np.arange(n_rows), math.ceil(ENOUGH_CHECKS * FOLDS / n_rows)
    for fold in range(min(count, FOLDS, n_rows)):
        held = positions % FOLDS == fold
        yield positions[~held], positions[held]
