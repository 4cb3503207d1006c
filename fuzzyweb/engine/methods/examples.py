"""The training rows as methods see them: arrays with no missing cell and no constant input."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.methods.knowledge.given import NO_KNOWLEDGE, Knowledge
from fuzzyweb.engine.methods.knowledge.own_terms import with_gaps_filled
from fuzzyweb.engine.model.reasoning.kinds import AnyReasoning
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.terms.partitions import even_triangles, with_outer_shoulders
from fuzzyweb.engine.model.terms.shapes import AnyTerm, Gaussian, Trapezoid, Triangle
from fuzzyweb.engine.model.variables.categories import (
    CategoryInput,
    FlagInput,
    OrderedInput,
    flag_categories,
)
from fuzzyweb.engine.model.variables.exposure import Exposure
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.vocabulary import AnyInput
from fuzzyweb.engine.tables.cells.labels import TRUTH, fold
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.positive import positive_among
from fuzzyweb.engine.tables.table import MISSING, Column, Table
from fuzzyweb.engine.tables.weights import Weights, quantiles

# The nine deciles and the median, each from just above, and then the median from just below.
SHARES = np.append(np.arange(1, 10) / 10 + 1e-12, 0.5 - 1e-12)
MOST_VALUES = 10  # that a number records
LEAST_REPEATS = 5  # of each, so that none gives away a cell


@dataclass(frozen=True)
class Number:
    """A number input that has no terms yet."""

    name: str
    low: float
    high: float
    fill: float
    whole: bool = False
    deciles: tuple[float, ...] = ()
    format: ColumnFormat = field(default_factory=ColumnFormat)
    values: tuple[float, ...] = ()

    categories: ClassVar[tuple[str, ...]] = ()

    def unscaled(self, shares: Floats) -> Floats:
        """From shares of the range, as in `Examples.scaled`, to the user's units."""
        return self.low + np.asarray(shares, np.float64) * (self.high - self.low)

    def with_terms(self, terms: Iterable[AnyTerm], **changes: Any) -> NumberInput:
        """The input with these terms, just as they are."""
        return NumberInput(**vars(self) | changes, terms=tuple(terms))

    def with_partition(self, terms: Sequence[Triangle | Gaussian]) -> NumberInput:
        """The input with these terms from low to high, of which the outer two become shoulders."""
        return self.with_terms(with_outer_shoulders(terms))


@dataclass(frozen=True, eq=False)
class Examples:
    target: str
    features: tuple[Number | CategoryInput, ...]
    columns: tuple[Floats, ...]  # for each feature its numbers, or its categories' positions
    y: np.ndarray  # numbers, or positions in `classes`
    classes: tuple[str, ...]  # those that occur in these rows; none for regression
    notes: tuple[str, ...]  # what was left out
    table: Table  # the same rows as they were read, blanks and all
    knowledge: Knowledge = NO_KNOWLEDGE

    @classmethod
    def of(cls, table: Table, knowledge: Knowledge = NO_KNOWLEDGE) -> Self:
        assert table.target is not None
        notes = []
        if (unlabelled := table[table.target].missing).any():
            notes.append(f"Rows left out for having no “{table.target}”: {unlabelled.sum():,}.")
            table = table.take(np.flatnonzero(~unlabelled))
        if table.exposures is not None and not (exposed := table.exposures > 0).all():
            count = np.count_nonzero(~exposed)
            notes.append(f"Rows left out for having no “{table.exposure}” above 0: {count:,}.")
            table = table.take(np.flatnonzero(exposed))
        if table.is_weighted and not table.weights.values.all():
            table = table.take(np.flatnonzero(table.weights.values))
        weights = table.weights.values
        described = {column.name: _describe(column, weights) for column in table.inputs}
        if constant := [f"“{name}”" for name, found in described.items() if not found]:
            notes.append(f"Inputs left out for being constant or empty: {', '.join(constant)}.")
        kept = [found for found in described.values() if found]
        target = table[table.target or ""]
        classes, y = ((), target.values) if target.kind == "number" else _occurring(target)
        features, columns = tuple(f for f, _ in kept), tuple(c for _, c in kept)
        return cls(target.name, features, columns, y, classes, tuple(notes), table, knowledge)

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def weights(self) -> Weights:
        """How much each row counts. None counts for nothing."""
        return self.table.weights

    @property
    def exposures(self) -> Floats | None:
        """Each row's exposure, above 0, if the table has that column. `y` is then rate x this."""
        return self.table.exposures

    @property
    def rates(self) -> np.ndarray:
        """`y` for an exposure of 1, which is what the rules speak of."""
        return self.y if self.exposures is None else self.y / self.exposures

    @cached_property
    def numbers(self) -> dict[int, Number]:
        """The features that are numbers, by position."""
        return {at: each for at, each in enumerate(self.features) if isinstance(each, Number)}

    @cached_property
    def n_categories(self) -> list[int]:
        """For each feature how many categories it has, which is 0 for a number."""
        return [len(each.categories) for each in self.features]

    @property
    def otherwise(self) -> int | float:
        """The position of the commonest class, or the mean, or the rate of all rows together."""
        if self.classes:
            return int(np.bincount(self.y, self.weights.values).argmax())
        return self._mean(self.y) / (1 if self.exposures is None else self._mean(self.exposures))

    def _mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.weights.values))

    @cached_property
    def guessing_error(self) -> float:
        """The error rate of giving every row the commonest class."""
        return self._mean(self.y != self.otherwise)

    @cached_property
    def positive(self) -> int:
        """Of two classes, the position of the table's positive one, or else of the usual one."""
        if len(self.classes) != 2:
            return 1
        counts = np.bincount(self.y, self.weights.values, 2).tolist()
        label = positive_among(self.classes, counts, self.table.positive)
        return int(label != self.classes[0])

    def blanks(self, index: int, rows: Ints) -> Bools:
        """In which of these rows a feature's cell was filled in. A flag's blank is its "no"."""
        feature = self.features[index]
        if isinstance(feature, FlagInput) and feature.mark:
            return np.zeros(len(rows), bool)
        return self.table[feature.name].take(rows).missing

    def direction(self, index: int) -> int:
        """1 if a larger cell in `columns` may only raise the answer, -1 if only lower it, or 0."""
        feature = self.features[index]
        direction = self.knowledge.directions.get(feature.name, 0)
        if isinstance(feature, Number) or feature.is_ordered:
            return direction
        # Yes is more than no, whichever comes first.
        return direction if TRUTH.get(fold(feature.term_names[-1]), True) else -direction

    def own_terms(self, index: int) -> tuple[Trapezoid, ...]:
        """The terms that the user gave a feature, if any."""
        number = self.numbers.get(index)
        return self.knowledge.terms.get(number.name, ()) if number else ()

    @cached_property
    def own_inputs(self) -> dict[int, NumberInput]:
        """The features that have own terms, by position, with a term for every row."""
        return {
            index: feature.with_terms(with_gaps_filled(terms, self.columns[index]))
            for index, feature in self.numbers.items()
            if (terms := self.own_terms(index))
        }

    @cached_property
    def scaled(self) -> Floats:
        """Features x rows in single precision: numbers as shares of their range, and positions.

        The rounding makes it the same array whatever the units, and so makes the search the same.
        """
        scaled = np.empty((len(self.features), self.n_rows), np.float32)
        for at, cells in enumerate(self.columns):
            number = self.numbers.get(at)
            scaled[at] = (cells - number.low) / (number.high - number.low) if number else cells
        return scaled

    @cached_property
    def y_range(self) -> Number:
        return Number(self.target, float(self.y.min()), float(self.y.max()), self.otherwise)

    @cached_property
    def scaled_y(self) -> Floats:
        """A number target as `scaled` has the inputs; `y_range.unscaled` is the way back."""
        low, high = self.y_range.low, self.y_range.high
        return ((self.y - low) / (high - low)).astype(np.float32)

    def even_inputs(self, labels: int) -> tuple[AnyInput, ...]:
        """The inputs, each number with its own terms, or else evenly spaced triangles."""
        even = {
            at: number.with_partition(even_triangles(number.low, number.high, labels))
            for at, number in self.numbers.items()
        }
        return self.inputs_with(even | self.own_inputs)

    def inputs_with(self, numbers: Mapping[int, NumberInput]) -> tuple[AnyInput, ...]:
        """The inputs: each of the `numbers` with its terms, and the categories as they are."""
        return tuple(
            numbers[at] if isinstance(feature, Number) else feature
            for at, feature in enumerate(self.features)
        )

    def rule_base(
        self,
        inputs: Sequence[AnyInput],
        rules: Iterable[Rule],
        reasoning: AnyReasoning | str,
        **fields: Any,
    ) -> RuleBase:
        """Make a rule base for these rows' target, classes and exposure.

        Args:
            inputs: The inputs that the rules refer to.
            rules: The rules.
            reasoning: The reasoning, or the name of a kind that needs only an "otherwise" answer:
                "weighted_average", "single_winner" or "centroid".
            fields: Any other fields of the `RuleBase`.
        """
        given: Any = reasoning
        if isinstance(reasoning, str):
            given = {"kind": reasoning, "otherwise": self.otherwise}
        return RuleBase(
            self.target,
            tuple(inputs),
            tuple(rules),
            given,
            classes=self.classes,
            positive=self.positive,
            target_format=self.table[self.target].format,
            exposure=self._exposure,
            **fields,
        )

    @cached_property
    def _exposure(self) -> Exposure | None:
        if self.table.exposure is None:
            return None
        number, _ = _describe_number(self.table[self.table.exposure], self.weights.values)
        return Exposure(number.name, 0.0, number.high, number.fill, (), format=number.format)


def _describe(column: Column, weights: Floats) -> tuple[Number | CategoryInput, Floats] | None:
    """The feature and its filled cells, or None for a column that tells rows apart in no way."""
    missing = column.missing
    if missing.all():
        return None
    known = column.values[~missing] if missing.any() else column.values
    if known.min() == known.max():
        return _describe_mark(column, weights) if missing.any() else None
    describe = _describe_number if column.kind == "number" else _describe_labels
    return describe(column, weights)


def _describe_number(column: Column, weights: Floats) -> tuple[Number, Floats]:
    missing = column.missing
    known = column.values
    if missing.any():
        known, weights = known[~missing], weights[~missing]
    low, high = float(known.min()), float(known.max())
    *deciles, lower_median = quantiles(known, SHARES, weights).tolist()
    median = (lower_median + deciles[4]) / 2
    whole = bool((known == np.floor(known)).all())
    rounded = tuple(min(max(each, low), high) for each in _rounded(deciles))
    number = Number(column.name, low, high, median, whole, rounded, column.format, _values(known))
    return number, np.where(missing, median, column.values) if missing.any() else known


def _values(cells: Floats) -> tuple[float, ...]:
    """All the values of a column that holds only a few, such as terms of 36 and 60 months."""
    if len(np.unique(cells[:1000])) > MOST_VALUES:  # which spares most columns the sorting
        return ()
    values, counts = np.unique(cells, return_counts=True)
    are_few = len(values) <= MOST_VALUES and counts.min() >= LEAST_REPEATS
    return tuple(values.tolist()) if are_few else ()


def _rounded(deciles: list[float]) -> list[float]:
    """To about a hundredth of their spread, so that they give away no cell."""
    if (spread := deciles[-1] - deciles[0]) == 0:
        return deciles
    decimals = 2 - math.floor(math.log10(spread))
    return [round(each, decimals) for each in deciles]


def _describe_labels(column: Column, weights: Floats) -> tuple[CategoryInput, Floats]:
    labels, codes = _occurring(column)
    fill = int(np.bincount(codes[codes != MISSING], weights[codes != MISSING]).argmax())
    feature: CategoryInput
    if answers := flag_categories(labels):
        feature = FlagInput(column.name, answers, fill, format=column.format)
    else:
        kind = OrderedInput if column.ordered else CategoryInput
        feature = kind(column.name, labels, fill, format=column.format)
    return feature, np.where(codes == MISSING, float(fill), codes)


def _describe_mark(column: Column, weights: Floats) -> tuple[FlagInput, Floats]:
    """A column that holds one value or nothing."""
    marked = ~column.missing
    value = column.values[marked.argmax()]
    written = column.spellings
    mark = (
        column.labels[value] if column.labels else written.texts[written.positions[marked.argmax()]]
    )
    fill = int(np.average(marked, weights=weights) > 0.5)
    feature = FlagInput(column.name, ("no", "yes"), fill, format=column.format, mark=mark)
    return feature, marked.astype(float)


def _occurring(column: Column) -> tuple[tuple[str, ...], np.ndarray]:
    """The labels that occur, and each cell's position among them."""
    counts = np.bincount(column.values[column.values != MISSING], minlength=len(column.labels))
    labels = tuple(label for label, count in zip(column.labels, counts, strict=True) if count)
    return labels, np.append(np.cumsum(counts > 0) - 1, MISSING)[column.values]
