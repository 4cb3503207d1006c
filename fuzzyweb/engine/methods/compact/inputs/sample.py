"""The rows that a search sees, and the degrees of conditions on them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.compact.inputs.axis import Axis
from fuzzyweb.engine.methods.compact.inputs.categories import CategoryAxis, StepAxis
from fuzzyweb.engine.methods.compact.inputs.clauses import Clause, Clauses
from fuzzyweb.engine.methods.compact.inputs.groups import groupings_of
from fuzzyweb.engine.methods.compact.inputs.knots import round_knots
from fuzzyweb.engine.methods.compact.inputs.numbers import NumberAxis, TermAxis
from fuzzyweb.engine.methods.compact.inputs.quadratic import Located
from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.methods.glm.losses import (
    LogisticLoss,
    Loss,
    PoissonLoss,
    SoftmaxLoss,
    SquaredLoss,
)
from fuzzyweb.engine.methods.glm.soundness import FULL_DEGREE, fewest_cases
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.weights import quantiles

SEARCH_ROWS, SEARCH_CELLS, ROWS_TIMES_CLASSES = 25_000, 4_000_000, 1_000_000
MOST_STEPS = 200  # an ordered input with more categories is searched as if it had no order
COPY_CORRELATION = 0.97
MOST_REPEATS = 200_000


def most_rows(examples: Examples) -> int:
    """How many rows a search sees."""
    n_classes = max(len(examples.classes), 1)
    return min(SEARCH_ROWS, SEARCH_CELLS // len(examples.features), ROWS_TIMES_CLASSES // n_classes)


class Sample:
    """Some of the training rows, as a weighted table.

    Attributes:
        y: The numbers, or the positions of the classes.
        axes: One for each of the examples' features. The search may give one more knots.
    """

    def __init__(self, examples: Examples, table: Table, axes: Sequence[Axis] = ()) -> None:
        self.examples = examples
        self.table = table
        self.weights = table.weights
        self.shares = (self.weights.values / self.weights.values.sum()).astype(np.float32)
        self.cases = self.weights.counts.astype(np.float32)
        self.everywhere = np.ones(table.n_rows, np.float32)
        self.fewest_cases = fewest_cases(examples.weights.counts.sum())
        target = table[examples.target]
        self.y: np.ndarray = target.codes(examples.classes) if examples.classes else target.values
        self.groupings = groupings_of(examples, table)
        self._cells: dict[int, Floats] = {}
        self._located: dict[Axis, Located] = {}
        self._copies: dict[int, set[int]] = {}
        self.axes = list(axes) or [self._axis(index) for index in range(len(examples.features))]

    def loss(self, kind: type[Loss] = SquaredLoss) -> Loss:
        """That of these rows. Only a number has a choice of `kind`."""
        examples = self.examples
        if len(examples.classes) > 2:
            return SoftmaxLoss(self.y[:, None] == np.arange(len(examples.classes)), self.weights)
        if examples.classes:
            return LogisticLoss(self.y == examples.positive, self.weights)
        if kind is SquaredLoss:
            return SquaredLoss(self.y, self.weights)
        PoissonLoss.require_possible(examples.y, examples.target)
        return PoissonLoss(self.y, self.weights, self.table.exposures)

    def cells(self, index: int) -> Floats:
        """An input's numbers, or the positions of its categories, with NaN for a blank."""
        if index not in self._cells:
            feature = self.examples.features[index]
            column = self.table[feature.name]
            cells = column.values if isinstance(feature, Number) else feature.read(column)
            self._cells[index] = np.ascontiguousarray(cells, float)
        return self._cells[index]

    def known(self, index: int) -> Floats:
        """An input's cells that are not blank, in order, and in a table of counts once a case."""
        cells, counts = self.cells(index), self.weights.counts
        if counts.max() > 1:
            share = min(MOST_REPEATS / counts.sum(), 1)
            cells = np.repeat(cells, np.ceil(share * counts).astype(np.intp))
        return np.sort(cells[~np.isnan(cells)])

    def located(self, index: int) -> Located:
        if (axis := self.axes[index]) not in self._located:
            self._located[axis] = axis.locate(self.cells(index))
        return self._located[axis]

    def degrees(self, clauses: Clauses) -> Floats:
        degrees = self.everywhere
        for clause in clauses:
            degrees = degrees * self._degrees(clause).astype(np.float32)
        return degrees

    def design(self, rules: Sequence[Clauses]) -> Floats:
        """Rows x rules: their degrees."""
        return np.ascontiguousarray(np.array([self.degrees(rule) for rule in rules]).T)

    def is_grounded(self, degrees: Floats) -> bool:
        """Whether enough cases match an exception with these degrees fully."""
        return bool(self.cases @ (degrees >= FULL_DEGREE) >= self.fewest_cases)

    def sign(self, clauses: Sequence[Clause]) -> float:
        """The sign that a rule's weight needs, to keep to the directions. 0 if any will do, and NaN
        if none will."""
        axes = [self.axes[clause.input] for clause in clauses]
        pairs = zip(axes, clauses, strict=True)
        signs = {axis.direction * axis.way(clause) for axis, clause in pairs if axis.direction}
        return sum(signs) if len(signs - {0}) < 2 else np.nan

    def copies(self, index: int) -> set[int]:
        """The numbers that rank the rows as this one does, such as a price and its tax."""
        if index not in self._copies:
            are_alike = np.abs(self._ranks @ self._ranks[index]) > COPY_CORRELATION
            self._copies[index] = set(np.flatnonzero(are_alike).tolist()) - {index}
        return self._copies[index]

    def _degrees(self, clause: Clause) -> Floats:
        cells = self.cells(clause.input)
        return (
            np.isnan(cells) if clause.is_blank else self.axes[clause.input].degrees(clause, cells)
        )

    @cached_property
    def _ranks(self) -> Floats:
        """Inputs x rows, scaled so that their products are correlations."""
        ranks = np.zeros((len(self.axes), len(self.y)), np.float32)
        for axis in self.axes:
            if isinstance(axis, NumberAxis | StepAxis) and not isinstance(axis, CategoryAxis):
                levels, fractions = self.located(axis.input)
                at_levels = np.append(axis.ranks, [0.5, 0.5])
                ranks[axis.input] = at_levels[levels] + fractions * np.diff(at_levels)[levels]
        ranks = (ranks - (ranks @ self.shares)[:, None]) * np.sqrt(self.shares)
        return ranks / (np.linalg.norm(ranks, axis=1, keepdims=True) + 1e-20)

    def _axis(self, index: int) -> Axis:
        feature, direction = self.examples.features[index], self.examples.direction(index)
        cells = self.cells(index)
        if isinstance(feature, Number):
            ordered = self.known(index)
            if not len(ordered) or ordered[0] == ordered[-1]:  # in a part of the table
                ordered = np.array([feature.low, feature.high])
            if terms := self.examples.own_terms(index):
                return TermAxis.of_terms(index, direction, feature.fill, terms, ordered)
            knots = round_knots(ordered, self.fewest_cases)
            typical = float(knots[np.abs(knots - feature.fill).argmin()])
            axis = NumberAxis.of(index, direction, typical, knots, ordered)
            if feature.format.date_part == "trend":
                # A forecast rests on its last piece, so a corner must beat the luck of every knot.
                return replace(axis, corner_cost=np.log(len(knots)))
            return axis

        count, is_known = len(feature.categories), cells >= 0
        shares = np.bincount(cells[is_known].astype(np.intp), self.shares[is_known], count) + 1e-12
        shares /= shares.sum()
        members = tuple((position,) for position in range(count))
        median = quantiles(np.arange(float(count)), np.array([0.5]), shares)[0]
        if count == 2 or (feature.is_ordered and count <= MOST_STEPS):
            return StepAxis(index, direction, median, members, shares)
        if direction:
            raise InputError(f"“{feature.name}” has too many categories to have a direction.")
        return CategoryAxis(index, 0, feature.fill, members, shares)
