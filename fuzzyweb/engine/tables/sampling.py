"""The one way to take fewer rows, where all are too many.

Each row gets a chance of being drawn, and a drawn row's weight is divided by that chance (Horvitz
and Thompson, 1952), so a sample is just a weighted table. A row's chance is higher if it is heavy,
or if it has a rare class, a rare category, a far-out number or a rare blank.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.tables.equal_rows import row_digests
from fuzzyweb.engine.tables.table import Column, Table

NUMBER_BINS = 16


class Draw(NamedTuple):
    rows: Ints  # in the table's order
    stands_for: Floats  # for each, how many of the table's rows


def sample(table: Table, most: int) -> Table:
    """The table itself, or at most `most` of its rows, weighted so that they stand for all."""
    if table.n_rows <= most:
        return table
    rows, stands_for = draw(table, most)
    if table.stands_for is not None:
        stands_for = stands_for * table.stands_for[rows]
    return replace(table.take(rows), stands_for=stands_for)


def draw(table: Table, most: int) -> Draw:
    """Choose at most `most` rows. The same rows in any order give the same choice.

    Half of the room is shared out by weight, a quarter equally among the target's strata, and a
    quarter among the inputs' strata. The inputs are the columns that are in use.
    """
    if table.n_rows <= most:
        return Draw(np.arange(table.n_rows), np.ones(table.n_rows))
    targets = [table[table.target]] if table.target else []
    strata = _strata(targets[0]) if targets else np.zeros(table.n_rows, np.intp)
    rarest = np.full(table.n_rows, table.n_rows)
    for column in table.inputs:
        np.minimum(rarest, _sizes(_strata(column)), out=rarest)
    weights = table.weights.values
    by_weight = _chances(weights, most / 2)
    by_target = _chances((weights > 0) / _sizes(strata), most / 4)
    by_inputs = _chances((weights > 0) / rarest, most / 4)
    chances = _chances(np.maximum(by_weight, np.maximum(by_target, by_inputs)), most)

    # Systematic sampling, along an order that the cells alone decide.
    roles = [table[name] for name in (table.weight, table.exposure) if name]
    digests = row_digests([*table.inputs, *targets, *roles] or table.columns)
    order = np.argsort(strata.astype(np.uint64) << 48 | digests >> 16)
    passed = np.floor(np.cumsum(chances[order]) + 0.5)
    rows = np.sort(order[np.diff(passed, prepend=0) > 0])

    # Each of the target's strata gets exactly the weight that it has in the table.
    drawn = np.bincount(strata[rows], weights[rows] / chances[rows])[strata[rows]]
    return Draw(rows, np.bincount(strata, weights)[strata[rows]] / drawn / chances[rows])


def _strata(column: Column) -> Ints:
    """0 for a blank. From 1 on, each category, or each of some equal parts of a number's range."""
    if column.kind != "number":
        return column.values + 1
    low, high = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
    places = (column.values - low) * (NUMBER_BINS / (high - low) if high > low else 0) + 1
    return np.fmax(places, 0, out=places).astype(np.intp)


def _sizes(strata: Ints) -> Ints:
    """For each row, how many rows its stratum has."""
    return np.bincount(strata)[strata]


def _chances(claims: Floats, total: float) -> Floats:
    """Chances in proportion to the claims, but at most 1, that add up to the total if they can."""
    n_certain = 0
    chances = claims * (total / claims.sum())
    while (count := int(np.sum(chances >= 1))) > n_certain:
        n_certain, rest = count, chances.sum(where=chances < 1)
        chances = np.where(chances >= 1, 1, chances * ((total - count) / (rest or 1)))
    return np.minimum(chances, 1)
