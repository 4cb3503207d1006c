"""The grid that even partitions lay over the inputs, for the methods that put a rule in a cell."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.method import Method, Settings, Shape
from fuzzyweb.engine.model.rules import Antecedent, Condition, all_of
from fuzzyweb.engine.model.terms.partitions import even_triangles
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.vocabulary import AnyInput
from fuzzyweb.engine.tables.table import Table

MAX_INPUTS, MAX_CELLS = 20, 5000
FEWEST_RULES_FIRED = 0.01  # by a new row, on average, if the inputs were independent
# Single precision leaves a value on one term's peak this far inside the next term at most.
ROUNDING = 1e-6
# In a kernel "otherwise" fires for every row, too faintly to count beside a rule, to save a test.
FAINTEST = np.float32(1e-30)
WIDE_METHOD = "the method compact, which suits wide tables."
WAY_OUT = f"Use fewer labels or inputs, or {WIDE_METHOD}"


class GridSettings(Settings):
    def labels_for(self, shape: Shape) -> int:
        """How many terms each number input has."""
        raise NotImplementedError


G = TypeVar("G", bound=GridSettings)


def shape_of(examples: Examples) -> Shape:
    categories = tuple(filter(None, examples.n_categories))
    return Shape(examples.n_rows, len(examples.numbers), categories, 0)


def count_cells(shape: Shape, labels: int) -> int:
    return int(labels**shape.numbers * math.prod(shape.categories))


def too_sparse(shape: Shape, settings: GridSettings) -> str | None:
    """A rule needs every input to be near its cell, which a new row of a wide table never is."""
    if shape.inputs > MAX_INPUTS:
        return (
            f"The table is too wide for a grid of rules: it has {shape.inputs:,} inputs, and the"
            f" limit is {MAX_INPUTS}. Use fewer inputs, or {WIDE_METHOD}"
        )
    labels = settings.labels_for(shape)
    # An inner term holds on two of the gaps between peaks; an outer one, half as likely, on one.
    reach = (2 * labels - 3) / (labels - 1) ** 2
    chance = reach**shape.numbers * math.prod(1 / max(count, 1) for count in shape.categories)
    if shape.rows * chance >= FEWEST_RULES_FIRED:
        return None
    return (
        f"The table is too wide for a grid of rules: with {shape.inputs:,} inputs and"
        f" {labels} labels, rules from {shape.rows:,} rows would cover few new ones. {WAY_OUT}"
    )


class GridMethod(Method[G]):
    """Also refuses rows that fill too many cells, which a table's shape alone does not tell."""

    def refusal(self, table: Table, settings: G) -> str | None:
        if refusal := super().refusal(table, settings):
            return refusal
        shape = Shape.of(table)
        labels = settings.labels_for(shape)
        if min(shape.rows, count_cells(shape, labels)) <= MAX_CELLS:
            return None
        if (count := _count_occupied(table, labels)) <= MAX_CELLS:
            return None
        return (
            f"The grid is too large: with {labels} labels the rows fill {count:,} cells,"
            f" and the limit is {MAX_CELLS:,}. {WAY_OUT}"
        )


# A form asks each of these methods about the same table.
_counted: WeakKeyDictionary[Table, dict[int, int]] = WeakKeyDictionary()


def _count_occupied(table: Table, labels: int) -> int:
    counts = _counted.setdefault(table, {})
    if labels not in counts:
        counts[labels] = int(Grid(Examples.of(table), labels).cell_of_row.max()) + 1
    return counts[labels]


def nearest_term(positions: Floats) -> Ints:
    """For positions counted in terms. Halfway between two, the lower one is taken."""
    return np.ceil(positions - 0.5).astype(np.int32)


def nearest_degree(positions: Floats) -> Floats:
    return 1 - np.abs(positions - nearest_term(positions))


def _scaled(variable: NumberInput) -> NumberInput:
    """Its corners are rounded as the cells are, so that a cell on a corner stays on it."""
    low, width = variable.low, variable.high - variable.low
    corners = {
        at: {name: float(np.float32((x - low) / width)) for name, x in term.corners.items()}
        for at, term in enumerate(variable.terms)
    }
    return variable.with_changes(corners)


@dataclass(frozen=True, eq=False)
class Grid:
    """A cell is one term of each input. Cells are kept in dictionary order."""

    examples: Examples
    labels: int

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.examples)

    @cached_property
    def is_number(self) -> list[bool]:
        return [not count for count in self.examples.n_categories]

    @cached_property
    def sizes(self) -> list[int]:
        """How many terms each input has."""
        return [len(each.term_names) for each in self.examples.even_inputs(self.labels)]

    @cached_property
    def scaled_inputs(self) -> tuple[AnyInput, ...]:
        """The inputs with their terms, for cells as `Examples.scaled` has them."""
        even = even_triangles(0.0, 1.0, self.labels)
        numbers = {
            at: replace(number, low=0.0, high=1.0).with_partition(even)
            for at, number in self.examples.numbers.items()
        }
        own = {at: _scaled(each) for at, each in self.examples.own_inputs.items()}
        return self.examples.inputs_with(numbers | own)

    def own_degrees(self, feature: int) -> Floats:
        """Terms x rows, for an input that has its own terms."""
        cells = self.examples.scaled[feature].astype(np.float64)
        return self.scaled_inputs[feature].term_degrees(cells)

    def positions(self, feature: int) -> Floats:
        """Each row's place on an input, where the terms' peaks are at 0, 1, 2...

        Own terms may lie anyhow, so a row is put on the one that it matches best, or on the
        narrowest of several.
        """
        if feature in self.examples.own_inputs:
            degrees = self.own_degrees(feature)
            narrowest_first = np.argsort(degrees.sum(axis=1), kind="stable")
            return narrowest_first[degrees[narrowest_first].argmax(axis=0)].astype(np.float64)
        gaps = self.labels - 1 if self.is_number[feature] else 1
        return self.examples.scaled[feature].astype(np.float64) * gaps

    def memberships(self, feature: int) -> Floats:
        """Each row's degree in its nearest term."""
        if feature in self.examples.own_inputs:
            return self.own_degrees(feature).max(axis=0)
        return nearest_degree(self.positions(feature))

    @cached_property
    def cell_of_row(self) -> Ints:
        """Each row's nearest cell, as a position in `occupied`."""
        return self.group_rows(nearest_term)

    def group_rows(self, rounding: Callable[[Floats], np.ndarray]) -> Ints:
        """Number the rows by their rounded positions, in dictionary order."""
        # A row's terms are the digits of its code. Codes are renumbered before they overflow.
        codes, possible = np.zeros(self.examples.n_rows, np.int64), 1
        for feature, size in enumerate(self.sizes):
            if possible * size >= 2**63:
                codes, possible = np.unique(codes, return_inverse=True)[1], len(codes)
            terms = rounding(self.positions(feature)).astype(np.int64)
            codes, possible = codes * size + terms, possible * size
        return np.unique(codes, return_inverse=True)[1]

    @cached_property
    def occupied(self) -> Ints:
        """Cells x inputs: the terms of each cell that is some row's nearest."""
        rows = np.empty(self.cell_of_row.max() + 1, np.intp)
        if self.examples.own_inputs and len(rows) > MAX_CELLS:  # `refusal` counts even terms
            raise InputError(
                f"The grid is too large: with your own terms the rows fill {len(rows):,} cells,"
                f" and the limit is {MAX_CELLS:,}. {WAY_OUT}"
            )
        rows[self.cell_of_row] = np.arange(self.examples.n_rows)
        cells = np.empty((len(rows), len(self.sizes)), np.int64)
        for feature in range(len(self.sizes)):
            cells[:, feature] = nearest_term(self.positions(feature)[rows])
        return cells

    def antecedents(self, cells: Ints) -> list[Antecedent]:
        """For each cell, its terms joined by AND. The cells share their conditions."""
        named = [[Condition(i, (term,)) for term in range(n)] for i, n in enumerate(self.sizes)]
        return [all_of(named[i][term] for i, term in enumerate(cell)) for cell in cells.tolist()]


@dataclass(frozen=True, eq=False)
class Points:
    """The distinct rows of inputs. Those between the same peaks fire the same rules, and adjoin.

    Rows with equal inputs get one answer, which a search need not work out twice.
    """

    scaled: Floats  # inputs x points; copies of the last point fill the last block
    point_of_row: Ints
    counts: Ints  # how many rows each point has; a copy has none
    means: Floats  # of those rows' scaled targets

    @classmethod
    def of(cls, grid: Grid, block: int) -> Self:
        scaled = grid.examples.scaled
        # A hash of the inputs brings equal rows together; comparing them decides if they are.
        hashes = np.zeros(grid.examples.n_rows, np.uint32)
        for column in scaled:
            hashes = (hashes ^ (hashes >> 15) ^ column.view(np.uint32)) * np.uint32(0x9E3779B1)
        between_peaks = grid.group_rows(np.floor)
        order = np.argsort(between_peaks << 32 | hashes)
        ordered = scaled[:, order]
        is_new = np.append(True, (ordered[:, 1:] != ordered[:, :-1]).any(axis=0))
        point_of_row = np.empty(len(order), np.uint32)
        point_of_row[order] = np.cumsum(is_new) - 1
        padding = ((0, 0), (0, -int(is_new.sum()) % block))
        scaled = np.ascontiguousarray(np.pad(ordered[:, is_new], padding, "edge"))
        counts = np.bincount(point_of_row, minlength=scaled.shape[1])
        sums = np.bincount(point_of_row, grid.examples.scaled_y, len(counts))
        return cls(scaled, point_of_row, counts, sums / np.maximum(counts, 1))
