"""The training rows as methods see them: arrays with no missing cell and no constant input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.partitions import even_triangles
from fuzzyweb.engine.model.rule_base import Reasoning, RuleBase
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables import CategoryInput, Input, NumberInput, Term
from fuzzyweb.engine.tables.table import MISSING, Column, Table


@dataclass(frozen=True)
class Number:
    """A number input that has no terms yet."""

    name: str
    low: float
    high: float
    fill: float

    def unscaled(self, shares: Floats) -> Floats:
        """From shares of the range, as in `Examples.scaled`, to the user's units."""
        return self.low + np.asarray(shares, np.float64) * (self.high - self.low)

    def with_terms(self, terms: Iterable[Term]) -> NumberInput:
        return NumberInput(self.name, self.low, self.high, self.fill, tuple(terms))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Examples:
    target: str
    features: tuple[Number | CategoryInput, ...]
    columns: tuple[Floats, ...]  # for each feature its numbers, or its categories' positions
    y: np.ndarray  # numbers, or positions in `classes`
    classes: tuple[str, ...]  # those that occur in these rows; none for regression
    notes: tuple[str, ...]  # what was left out

    @classmethod
    def of(cls, table: Table) -> Self:
        assert table.target is not None
        notes = []
        if (unlabelled := table[table.target].missing).any():
            notes.append(f"Rows left out for having no “{table.target}”: {unlabelled.sum():,}.")
            table = table.take(np.flatnonzero(~unlabelled))
        described = {column.name: _describe(column) for column in table.inputs}
        if constant := [f"“{name}”" for name, found in described.items() if not found]:
            notes.append(f"Inputs left out for being constant or empty: {', '.join(constant)}.")
        kept = [found for found in described.values() if found]
        target = table[table.target or ""]
        classes, y = ((), target.values) if target.kind == "number" else _occurring(target)
        features, columns = tuple(f for f, _ in kept), tuple(c for _, c in kept)
        return cls(target.name, features, columns, y, classes, tuple(notes))

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def otherwise(self) -> int | float:
        """The position of the commonest class, or the mean."""
        return int(np.bincount(self.y).argmax()) if self.classes else float(self.y.mean())

    @cached_property
    def scaled(self) -> Floats:
        """Features x rows in single precision: numbers as shares of their range, and positions.

        The rounding makes it the same array whatever the units, and so makes the search the same.
        """
        scaled = np.empty((len(self.features), self.n_rows), np.float32)
        for row, feature, column in zip(scaled, self.features, self.columns, strict=True):
            is_number = isinstance(feature, Number)
            row[:] = (column - feature.low) / (feature.high - feature.low) if is_number else column  # type: ignore[union-attr]
        return scaled

    @cached_property
    def y_range(self) -> Number:
        return Number(self.target, float(self.y.min()), float(self.y.max()), self.otherwise)

    @cached_property
    def scaled_y(self) -> Floats:
        """A number target as `scaled` has the inputs; `y_range.unscaled` is the way back."""
        low, high = self.y_range.low, self.y_range.high
        return ((self.y - low) / (high - low)).astype(np.float32)

    def even_inputs(self, labels: int) -> tuple[Input, ...]:
        """The inputs, each number with evenly spaced triangles over its range."""
        return tuple(
            f.with_terms(even_triangles(f.low, f.high, labels)) if isinstance(f, Number) else f
            for f in self.features
        )

    def rule_base(
        self, inputs: Sequence[Input], rules: Iterable[Rule], reasoning: Reasoning, **rest: Any
    ) -> RuleBase:
        """A rule base for these rows' target and classes, with their "otherwise" answer."""
        fallback: dict[str, Any] = {} if "base" in rest else {"otherwise": self.otherwise}
        fields = {"classes": self.classes, **fallback, **rest}
        return RuleBase(self.target, tuple(inputs), tuple(rules), reasoning, **fields)


def _describe(column: Column) -> tuple[Number | CategoryInput, Floats] | None:
    """The feature and its filled cells, or None for a column that tells rows apart in no way."""
    missing = column.missing
    if missing.all():
        return None
    if column.kind != "number":
        categories, codes = _occurring(column)
        fill = int(np.bincount(codes[~missing]).argmax())
        feature = CategoryInput(column.name, categories, fill)
        return (feature, np.where(missing, float(fill), codes)) if len(categories) > 1 else None
    complete = not missing.any()
    known = column.values if complete else column.values[~missing]
    number = Number(column.name, float(known.min()), float(known.max()), float(np.median(known)))
    filled = column.values if complete else np.where(missing, number.fill, column.values)
    return (number, filled) if number.low < number.high else None


def _occurring(column: Column) -> tuple[tuple[str, ...], np.ndarray]:
    """The labels that occur, and each cell's position among them."""
    counts = np.bincount(column.values[column.values != MISSING], minlength=len(column.labels))
    labels = tuple(label for label, count in zip(column.labels, counts, strict=True) if count)
    return labels, np.append(np.cumsum(counts > 0) - 1, MISSING)[column.values]
