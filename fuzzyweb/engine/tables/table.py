"""A typed table: named columns, one of which may be the target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError

Task = Literal["regression", "classification"]
Kind = Literal["number", "category", "date", "text"]

MISSING = -1
UNSEEN = -2


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers with NaN for a missing cell, or else positions in `labels` with MISSING."""

    name: str
    kind: Kind
    values: np.ndarray
    labels: tuple[str, ...] = ()
    unused: str = ""  # why it is no input, if it is not

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values) if self.kind == "number" else self.values == MISSING

    def numbers(self) -> Floats:
        """The cells as numbers, whatever type was guessed for them."""
        if self.kind == "number":
            return self.values
        try:
            return np.array([*map(float, self.labels), np.nan])[self.values]
        except ValueError as error:
            raise InputError(f"Column “{self.name}” must hold numbers: {error}.") from None

    def codes(self, labels: Sequence[str]) -> Ints:
        """Each cell's position in `labels`, or MISSING or UNSEEN, whatever type was guessed."""
        own, cells = self.labels, self.values
        if self.kind == "number":
            distinct, cells = np.unique(self.values, return_inverse=True)
            own, cells = tuple(f"{v:g}" for v in distinct), np.where(self.missing, MISSING, cells)
        position = {label: index for index, label in enumerate(labels)}
        return np.array([*(position.get(label, UNSEEN) for label in own), MISSING])[cells]

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Table:
    """A target is a number column for regression and a category column for classification."""

    columns: tuple[Column, ...]
    target: str | None = None

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def task(self) -> Task | None:
        if self.target is None:
            return None
        return "regression" if self[self.target].kind == "number" else "classification"

    @property
    def inputs(self) -> list[Column]:
        return [c for c in self.columns if not c.unused and c.name != self.target]

    @property
    def input_names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            raise InputError(f"The table has no column named “{name}”.")
        return self._by_name[name]

    def take(self, rows: Ints) -> Self:
        """The table with these rows only."""
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))

    def without(self, names: Sequence[str]) -> Self:
        """The table with these columns no longer used as inputs."""
        left_out = {self[name].name for name in names}
        columns = (replace(c, unused="left out") if c.name in left_out else c for c in self.columns)
        return replace(self, columns=tuple(columns))

    def require_learnable(self) -> None:
        """Refuse a table with nothing to learn from."""
        if self.target is None or not self.inputs:
            raise InputError("There is nothing to learn from: a target and an input are needed.")
