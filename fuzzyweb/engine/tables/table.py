"""A typed table: named columns, one of which may be the target."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells import conversion
from fuzzyweb.engine.tables.cells.dates import WEEKDAYS
from fuzzyweb.engine.tables.cells.labels import MISSING, TRUTH, UNSEEN, fold
from fuzzyweb.engine.tables.cells.numerals import spell
from fuzzyweb.engine.tables.cells.spellings import Spellings, mark_values
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.limits import require_within
from fuzzyweb.engine.tables.options import Kind, Role, Task
from fuzzyweb.engine.tables.weights import WeightKind, Weights

__all__ = ["MISSING", "UNSEEN", "Change", "Column", "Kind", "Origin", "Table", "Task"]


class NoColumnError(InputError):
    """A name that none of the table's columns has."""


class Change(NamedTuple):
    """A spelling that was merged into `label`, or taken as missing if that is None."""

    spelling: str
    cells: int
    label: str | None = None


class FarOffCode(NamedTuple):
    """A number such as -999 that was taken as missing on the evidence of the other rows."""

    value: float
    rows: Bools


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers with NaN for a missing cell, or else positions in `labels` with MISSING."""

    name: str
    kind: Kind
    values: np.ndarray
    labels: tuple[str, ...] = ()
    unused: str = ""  # why it is no input, if it is not
    fault: str = ""  # what stops it from being read as its kind, raised only when it is needed
    strays: tuple[str, ...] = ()  # the first few spellings that the fault is about
    declared: Kind | None = None  # the kind that the file or the user gave it
    guessed: Kind | None = None  # its kind before it became the target
    changes: tuple[Change, ...] = ()
    written: Spellings | None = None  # not kept for a column of very many distinct numbers
    format: ColumnFormat = field(default_factory=ColumnFormat)  # how its cells were read
    ordered: bool = False  # whether `labels` run from least to most
    code: FarOffCode | None = None
    value_labels: tuple[tuple[str, str], ...] = ()  # a statistics package's codes, and their names

    @property
    def missing(self) -> Bools:
        """For each row, whether its cell is missing."""
        return np.isnan(self.values) if self.kind == "number" else self.values == MISSING

    @property
    def label_counts(self) -> Ints:
        """For each label, how many cells hold it. The column must not be of numbers."""
        return np.bincount(self.values[~self.missing], minlength=len(self.labels))

    @property
    def has_order(self) -> bool:
        """Whether one cell can be more than another: a number, a grade, yes or no, or a mark."""
        if self.kind == "number" or self.ordered or len(self.labels) == 1:
            return True
        return len(self.labels) == 2 and {TRUTH.get(fold(x)) for x in self.labels} == {True, False}

    @property
    def spellings(self) -> Spellings:
        """The cells as they were written, or else as they would be."""
        if self.written is not None:
            return self.written
        if self.kind == "number":
            return Spellings.of_numbers(self._values_with_code())
        return Spellings((*self.labels, ""), np.where(self.missing, len(self.labels), self.values))

    def numbers(self, format: ColumnFormat | None = None) -> Floats:
        """The cells as numbers, with NaN for a missing one, whatever type was guessed for them.

        Args:
            format: How a model read this column when it learned. By default, the column's own.

        Raises:
            InputError: If a cell is a word, is ambiguous, or is in a unit that cannot be converted.
        """
        format = format or self.format
        if self.kind == "number":
            if format == self.format and not self.fault:
                return self.values
            if self.fault and (self.written is None or format == ColumnFormat()):
                raise InputError(self.fault)
        format, unit = self._with_given_marks(format), self.format.unit or ""
        if self.kind != "number" or self.written is not None:
            cells = self.spellings
            if self.value_labels:
                cells = cells.respelt(self._codes_of_labels())
            return conversion.to_numbers(self.name, cells, format, unit)[cells.positions]
        values = self._values_with_code()
        if marks := mark_values(format.missing, format.decimal or "."):
            values = np.where(np.isin(values, marks), np.nan, values)
        return conversion.in_unit(self.name, values, unit, format, is_native=True)

    def codes(self, labels: Sequence[str], format: ColumnFormat | None = None) -> Ints:
        """Each cell's position in `labels`, or MISSING or UNSEEN, whatever type was guessed.

        Args:
            labels: The labels that a model knows.
            format: How it read this column when it learned. By default, the column's own.
        """
        format = format or self.format
        if self.kind != "number" and tuple(labels) == self.labels and format == self.format:
            return self.values
        cells = self.spellings
        if self.value_labels:  # A model knows a value by its name, or else by its code.
            known = set(labels)
            codes = {name: c for name, c in self._codes_of_labels().items() if name not in known}
            names = {code: name for code, name in self.value_labels if name in known}
            cells = cells.respelt(names | {n: c for n, c in codes.items() if c in known})
        return conversion.to_codes(cells, labels, self._with_given_marks(format))[cells.positions]

    def date_part(self, name: str, format: ColumnFormat) -> "Column":
        """A column called `name`, with the part of each date that `format` asks for."""
        cells = self.spellings
        values = conversion.to_date_parts(self.name, cells, self._with_given_marks(format))
        if format.date_part != "weekday":
            return Column(name, "number", values[cells.positions], format=format)
        codes = np.nan_to_num(values, nan=MISSING).astype(np.int32)
        return Column(name, "category", codes[cells.positions], WEEKDAYS, format=format)

    def take(self, rows: Ints) -> Self:
        """The column with these rows only."""
        written = self.written and self.written.take(rows)
        code = self.code and FarOffCode(self.code.value, self.code.rows[rows])
        return replace(self, values=self.values[rows], written=written, code=code)

    def _codes_of_labels(self) -> dict[str, str]:
        """Each value label's code, where the cells hold labels and only one code has that one."""
        uses = Counter(name for _, name in self.value_labels)
        are_labels = self.kind != "number" and self.guessed != "number"
        return {name: code for code, name in self.value_labels if are_labels and uses[name] == 1}

    def _values_with_code(self) -> Floats:
        return np.where(self.code.rows, self.code.value, self.values) if self.code else self.values

    def _with_given_marks(self, format: ColumnFormat) -> ColumnFormat:
        """A guessed code is not added, since a model's answer must not depend on other rows."""
        guessed = spell(self.code.value) if self.code else None
        given = (mark for mark in self.format.missing if mark != guessed)
        return replace(format, missing=(*format.missing, *given))


@dataclass(frozen=True)
class Origin:
    """How a table was found in its file."""

    format: str = "frame"
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None
    sheets: Sequence[str] = ()
    notes: Sequence[str] = ()  # each line that was skipped, and each guess about the whole file


@dataclass(frozen=True, eq=False)
class Table:
    """A target is a number column for regression and a category column for classification."""

    columns: tuple[Column, ...]
    target: str | None = None
    task_reason: str = ""
    origin: Origin = field(default_factory=Origin)
    published: tuple[tuple[Ints, Ints], ...] = ()  # its own folds: training rows and test rows
    positive: str | None = None  # of two classes; if it is not settled, these rows decide
    weight: str | None = None  # the column that says how much each row counts
    weight_kind: WeightKind = "counts"
    exposure: str | None = None  # the column that the target is a rate of, such as years insured
    group: str | None = None  # the column that names the individual whom several rows are about
    time: str | None = None  # the column that says which rows came first
    stands_for: Floats | None = None  # in a sample: for each row, how many rows of the whole

    @property
    def n_rows(self) -> int:
        """How many rows it has."""
        return len(self.columns[0].values)

    @property
    def task(self) -> Task | None:
        """What its target calls for, if it has one."""
        if self.target is None:
            return None
        return "regression" if self[self.target].kind == "number" else "classification"

    @property
    def inputs(self) -> list[Column]:
        """The columns that a model may learn from."""
        taken = (self.target, self.weight, self.exposure)
        return [c for c in self.columns if not c.unused and c.name not in taken]

    @property
    def is_weighted(self) -> bool:
        """Whether its rows may count differently."""
        return self.weight is not None or self.stands_for is not None

    @property
    def has_counts(self) -> bool:
        """Whether a row may be several equal cases."""
        return self.weight is not None and self.weight_kind == "counts"

    @cached_property
    def weights(self) -> Weights:
        """How much each row counts, by the column of weights and as a row of a sample."""
        ones = np.ones(self.n_rows)
        given = ones if self.weight is None else self[self.weight].values
        stands_for = ones if self.stands_for is None else self.stands_for
        values = given * stands_for
        if self.weight_kind == "counts":
            return Weights(values, given)
        return Weights(values * (stands_for.sum() / (values.sum() or 1)), ones)

    @property
    def row_weights(self) -> Floats | None:
        """The values of `weights`, or None where all rows count alike."""
        return self.weights.values if self.is_weighted else None

    def role_of(self, column: Column) -> Role:
        """What one of its columns is for."""
        if column.name == self.target:
            return "target"
        if column.name == self.weight:
            return "weight"
        if column.name == self.exposure:
            return "exposure"
        return "unused" if column.unused else "input"

    def label_weights(self, column: Column) -> Floats:
        """For each label of one of its columns, how many cases hold it."""
        known = ~column.missing
        sums = np.bincount(column.values[known], self.weights.values[known], len(column.labels))
        return sums.astype(float)

    @property
    def exposures(self) -> Floats | None:
        """Each row's exposure, if the table has that column."""
        return None if self.exposure is None else self[self.exposure].values

    @property
    def input_names(self) -> list[str]:
        """The names of `inputs`."""
        return [column.name for column in self.inputs]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Column]]:
        found = defaultdict(list)
        for column in self.columns:
            found[fold(column.name)].append(column)
        return found

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            names = {other.casefold(): other for other in self._by_name}
            close = get_close_matches(str(name).casefold(), names, n=1, cutoff=0.8)
            hint = f" It has “{names[close[0]]}”." if close else ""
            raise NoColumnError(f"The table has no column named “{name}”.{hint}")
        return self._by_name[name]

    def find(self, name: str, format: ColumnFormat | None = None) -> Column:
        """The column that a model knows as `name`, though its letter case or encoding may differ.

        Args:
            name: The column's name when the model learned.
            format: How it was read then. A part such as the weekday is taken from its dates.
        """
        format = format or ColumnFormat()
        if not format.date_column and name in self._by_name:
            return self._by_name[name]
        column = self._spelt_like(name, format)
        if not format.date_column:
            return column or self[name]
        dates = self._spelt_like(format.date_column, format)
        # This table's own part may have been taken with the day and the month the other way round.
        if column and not (dates and column.format.date_column and column.format != format):
            return column
        return (dates or self[format.date_column]).date_part(name, format)

    def has(self, name: str, format: ColumnFormat, taken: Container[str] = ()) -> bool:
        """Whether `find` has a column to give.

        Args:
            name: The column's name when the model learned.
            format: How it was read then.
            taken: The names of the model's columns, so that its “t” never stands in for its “T”.
        """
        if column := self._spelt_like(name, format):
            return column.name == name or column.name not in taken
        return bool(format.date_column and self._spelt_like(format.date_column, format))

    def _spelt_like(self, name: str, format: ColumnFormat) -> Column | None:
        if name in self:
            return self[name]
        spellings = {fold(name), fold(format.misread(name))}
        alike = [column for folded in spellings for column in self._by_folded_name.get(folded, ())]
        return alike[0] if len(alike) == 1 else None

    def take(self, rows: Ints) -> Self:
        """The table with these rows only."""
        columns = tuple(column.take(rows) for column in self.columns)
        stands_for = None if self.stands_for is None else self.stands_for[rows]
        return replace(self, columns=columns, published=(), stands_for=stands_for)

    def with_notes(self, *notes: str) -> Self:
        """The same table, with more to say about how it was read."""
        return replace(self, origin=replace(self.origin, notes=[*self.origin.notes, *notes]))

    def without(self, names: Sequence[str]) -> Self:
        """The table with these columns no longer used as inputs."""
        left_out = {self[name].name for name in names}
        columns = (replace(c, unused="left out") if c.name in left_out else c for c in self.columns)
        return replace(self, columns=tuple(columns)) if left_out else self

    def with_dependence(self, group: str | None, time: str | None) -> Self:
        """The table whose held-out rows follow these two columns. The group is then no input."""
        for name, role in ((group, "group"), (time, "time")):
            if name and self[name].name == self.target:
                raise InputError(f"The target “{name}” cannot also be the {role}.")
        columns = (
            replace(c, unused=c.unused or "the group") if c.name == group else c
            for c in self.columns
        )
        return replace(self, columns=tuple(columns), group=group, time=time)

    def require_sound(self) -> None:
        """Refuse a table whose target or inputs could not be read."""
        for column in self.columns:
            if column.fault and (column.name == self.target or not column.unused):
                raise InputError(column.fault)

    def require_learnable(self, one_class_will_do: bool = False) -> None:
        """Refuse a table with nothing to learn from, or with too many classes."""
        self.require_sound()
        if lack := self._what_is_lacking(one_class_will_do):
            raise InputError(f"There is nothing to learn from: {lack}.")

    def _what_is_lacking(self, one_class_will_do: bool) -> str:
        if len(self.columns) == 1:
            return "the table has one column, and needs a target and at least one input"
        if self.target is None or not self.inputs:
            others = [column for column in self.columns if column.name != self.target]
            reasons = "; ".join(f"“{c.name}”: {c.unused or 'no target is set'}" for c in others[:4])
            besides = f" besides the target “{self.target}”" if self.target else ""
            return f"no column{besides} can be an input ({reasons})"
        target = self[self.target]
        known = target.values[~target.missing]
        if len(known) < 2:
            return f"fewer than two rows have a value for the target “{target.name}”"
        if target.kind != "number":
            n_classes = int(np.count_nonzero(target.label_counts))
            require_within("classes", n_classes, f"The target “{target.name}”, with {n_classes:,},")
        if known.min() == known.max() and not (one_class_will_do and target.kind != "number"):
            return f"the target “{target.name}” is the same in every row"
        return ""
