"""Which rows train a model and which rows test it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.equality import patterns_of
from fuzzyweb.engine.tables.copies import repeats_in
from fuzzyweb.engine.tables.equal_rows import few_values, rows_must_repeat
from fuzzyweb.engine.tables.matching import matched, require_testable
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing.dates import timestamps
from fuzzyweb.engine.tables.validation import splitters
from fuzzyweb.engine.tables.validation.time_order import moments

FEWEST_CASES_TO_SCORE = 20  # in a fold; the root of a mean of fewer squares is clearly too small


class Validation(BaseModel):
    """How a table is split into training and test rows."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    scheme: Literal["folds", "holdout", "test_file", "published"] = "folds"
    folds: int = Field(
        default=5, ge=2, le=100, description="How many parts of the rows are tested in turn."
    )
    repeats: int = Field(
        default=1, ge=1, le=100, description="How often the rows are split afresh."
    )
    test_share: float = Field(
        default=0.25, ge=0.05, le=0.9, description="The share of rows held out."
    )
    group: str | None = Field(default=None, description="Rows with one value here stay together.")
    time: str | None = Field(
        default=None, description="Train on earlier rows and test on later ones."
    )
    duplicates_together: bool = Field(
        default=True, description="Exact copies of a row share a fold."
    )
    seed: int = Field(default=1, ge=0, lt=2**31, description="The same seed gives the same folds.")
    published_folds: int = Field(
        default=0, ge=0, le=100, description="How many folds the dataset brings. It is filled in."
    )
    splitter: Literal[1, 2, 3] = Field(
        default=3, description="The version of the splitter: 1 in release 0.1.0, and 2 in 0.2.0."
    )

    @model_validator(mode="after")
    def _is_one_way_to_split(self) -> Self:
        if self.is_fixed and (self.group or self.time or self.repeats > 1):
            what = "A test file is one" if self.scheme == "test_file" else "Published folds are a"
            raise ValueError(f"{what} fixed split, with no groups, order or repeats.")
        if self.time and self.repeats > 1:
            raise ValueError("Folds in time order are always the same, so they cannot be repeated.")
        return self

    @property
    def is_fixed(self) -> bool:
        """Whether files say which rows are for testing."""
        return self.scheme in ("test_file", "published")

    @property
    def per_repeat(self) -> int:
        return {"folds": self.folds, "published": self.published_folds}.get(self.scheme, 1)

    @property
    def n_folds(self) -> int:
        """Folds are numbered from 0, one repeat after another."""
        return self.per_repeat * self.repeats

    @property
    def columns(self) -> list[str]:
        """The columns that decide the folds."""
        return [name for name in (self.group, self.time) if name]

    @property
    def tested_share(self) -> float:
        """About what share of the rows one repeat tests, unless files decide that."""
        if self.scheme == "holdout":
            return self.test_share ** (2 if self.group and self.time else 1)
        if not self.time:
            return 1.0
        return (1 if self.group else self.folds) / (self.folds + 1)

    def fold_name(self, fold: int) -> str:
        """Such as "fold 2, repeat 3" or "hold-out"."""
        repeat, part = divmod(fold, self.per_repeat)
        only_split = {"holdout": "hold-out", "test_file": "test file"}
        name = only_split.get(self.scheme, f"fold {part + 1}")
        return f"{name}, repeat {repeat + 1}" if self.repeats > 1 else name

    def __str__(self) -> str:
        several = self.published_folds > 1
        splits = {
            "folds": f"{self.folds} folds",
            "holdout": f"{self.test_share:.0%} of rows held out",
            "test_file": "a separate test file",
            "published": f"{self.published_folds} published folds" if several else "its own split",
        }
        phrases = [splits[self.scheme]]
        if self.repeats > 1:
            phrases.append(f"repeated {self.repeats} times")
        if self.group:
            phrases.append(f"keeping each “{self.group}” together")
        if self.time:
            phrases.append(f"in order of “{self.time}”")
        return ", ".join(phrases)


class Selection(NamedTuple):
    """The training rows or the test rows of a fold. All have a target, and a weight above 0."""

    rows: Ints
    counts: Floats | None = None  # in a table of counts, how many of each row's cases

    def of(self, table: Table) -> Table:
        """These rows of the table that was split, with these counts."""
        table = table.take(self.rows)
        if self.counts is None:
            return table
        own = replace(table[table.weight or ""], values=self.counts, written=None)
        return replace(
            table, columns=tuple(own if c.name == own.name else c for c in table.columns)
        )


class Folds:
    """A table split for validation. It remembers its splits, so keep it between runs.

    Attributes:
        table: The table, with its group no longer as an input.
        tested: The table that test rows come from: the test file, or else `table`.
    """

    def __init__(self, table: Table, validation: Validation, test: Table | None = None) -> None:
        if (test is None) == (validation.scheme == "test_file"):
            raise InputError("Validation on a test file needs that file, and no other kind does.")
        if validation.scheme == "published" and len(table.published) != validation.n_folds:
            raise InputError(f"The table does not come with {validation}.")
        if table.target in validation.columns:
            raise InputError(f"The target “{table.target}” cannot also decide the folds.")
        self.validation = validation
        self.table = table
        if not validation.is_fixed:
            self.table = table.with_dependence(validation.group, validation.time)
        self.table.require_learnable()
        self.target = self.table[table.target or ""]
        self._test = test
        self.tested = self.table if test is None else matched(test, self.table)
        self._parts_by_repeat: dict[int, Ints] = {}

    def split(self, fold: int) -> tuple[Selection, Selection]:
        """What a fold trains on, of `table`, and what it tests on, of `tested`."""
        validation = self.validation
        if validation.scheme == "test_file":
            return Selection(self._usable), Selection(
                np.flatnonzero(_is_usable(self.tested, self.target))
            )
        if validation.scheme == "published":
            is_usable = _is_usable(self.table, self.target)
            train, test = self.table.published[fold]
            return Selection(train[is_usable[train]]), Selection(test[is_usable[test]])
        repeat, part = divmod(fold, validation.per_repeat)
        if self.shares_counts:
            return self._shared_counts(repeat, part)
        is_train = is_test = np.ones(len(self._usable), bool)
        if validation.group or not validation.time:
            is_test = self._parts(repeat) == part
            is_train = ~is_test
        if validation.time:
            is_train = is_train & (self._periods <= part)
            is_test = is_test & (self._periods == part + 1)
        return Selection(self._usable[is_train]), Selection(self._usable[is_test])

    def rows(self, fold: int) -> tuple[Ints, Ints]:
        """The rows of `split`. In a table of counts, most are on both sides."""
        train, test = self.split(fold)
        return train.rows, test.rows

    @property
    def shares_counts(self) -> bool:
        """Whether a fold tests a share of each row's cases, and trains on the others."""
        return self.table.has_counts and not (self.validation.is_fixed or self.validation.columns)

    @property
    def n_independent(self) -> int:
        """How many cases, groups or periods the folds take to be independent of each other."""
        if self.validation.time:
            return int(self._periods.max()) + 1
        if self.shares_counts:
            return int(self._counts.sum())
        return int(self._units.max()) + 1

    @cached_property
    def are_too_small_to_score(self) -> bool:
        """Whether a fold tests very few cases, or lacks a class, in the first repeat."""
        if self.validation.n_folds == 1:
            return False
        tests = [self.split(fold)[1] for fold in range(self.validation.per_repeat)]
        cases = self.table.weights.counts
        sizes = [(cases[t.rows] if t.counts is None else t.counts).sum() for t in tests]
        if min(sizes) < FEWEST_CASES_TO_SCORE:
            return True
        if not self.target.labels:
            return False
        n_classes = np.count_nonzero(self.target.label_counts)
        return any(len(np.unique(self.target.values[t.rows])) < n_classes for t in tests)

    def tested_in(self, repeat: int) -> Ints:
        """For each row of `table`: the fold that tests it, from 1; 0 if it only trains; else -1."""
        per_repeat, numbers = self.validation.per_repeat, np.full(self.table.n_rows, -1, np.int16)
        numbers[self._usable] = 0
        if self.tested is self.table:
            for fold in range(repeat * per_repeat, (repeat + 1) * per_repeat):
                numbers[self.rows(fold)[1]] = fold + 1
        return numbers

    def unseen(self, train: Ints, test: Ints) -> Bools:
        """For each test row, whether no training row has the same inputs."""
        own, tested = self._input_patterns
        seen = np.zeros(max(own.max(), tested.max()) + 1, bool)
        seen[own[train]] = True
        return ~seen[tested[test]]

    def check(self) -> None:
        """Refuse a split that cannot be made. The first repeat stands for all."""
        validation = self.validation
        if self._test is not None:
            require_testable(self._test, self.table)
        if not len(self._usable):
            raise InputError("No row has both a target and a place in the folds.")
        for fold in range(validation.per_repeat):
            train, test = self.rows(fold)
            if len(train) < 2 or not len(test):
                columns = " and ".join(f"“{name}”" for name in validation.columns)
                what = f"values of {columns}" if columns else "distinct rows with a target"
                raise InputError(f"There are too few {what} for {validation}.")

    @cached_property
    def _usable(self) -> Ints:
        is_usable = _is_usable(self.table, self.target)
        if self.validation.time:
            is_usable &= ~self.table[self.validation.time].missing
        return np.flatnonzero(is_usable)

    @cached_property
    def _counts(self) -> Ints:
        return self.table.weights.counts[self._usable].astype(np.int64)

    def _shared_counts(self, repeat: int, part: int) -> tuple[Selection, Selection]:
        """A row's first case goes where a plain row would, and each other to a fold by chance.

        Equal shares would make the test cases a copy of the training cases.
        """
        validation, left = self.validation, self._counts - 1
        rng = np.random.default_rng([validation.seed, repeat, 1])
        for done in range(part + 1):
            is_holdout = validation.scheme == "holdout"
            share = validation.test_share if is_holdout else 1 / (validation.folds - done)
            drawn = rng.binomial(left, share)
            left = left - drawn
        tested = drawn + (self._parts(repeat) == part)
        train, test = (
            Selection(self._usable[counts > 0], counts[counts > 0].astype(float))
            for counts in (self._counts - tested, tested)
        )
        return train, test

    @cached_property
    def _input_patterns(self) -> tuple[Ints, Ints]:
        """A number for each row of `table` and of `tested`, equal where the inputs are."""
        inputs = self.table.inputs
        if self.tested is self.table:
            patterns = patterns_of([column.values for column in inputs])
            return patterns, patterns
        patterns = patterns_of([np.append(c.values, read_like(c, self.tested)) for c in inputs])
        return patterns[: self.table.n_rows], patterns[self.table.n_rows :]

    @cached_property
    def _units(self) -> Ints:
        """A number from 0 for each usable row, equal for rows that must share a fold."""
        rows = self._usable
        if self.validation.group:
            return group_numbers(self.table[self.validation.group].take(rows))
        value_counts = map(few_values, self.table.inputs)
        keeps_copies = self.validation.duplicates_together and not self.shares_counts
        if not keeps_copies or rows_must_repeat(value_counts, len(rows)):
            return np.arange(len(rows))
        inputs = self._input_patterns[0]
        if inputs.max() + 1 == len(inputs):
            return np.arange(len(rows))
        # Separate cases must be parted. Otherwise a fold tests just the outcomes that its training
        # rows lack for those inputs, and a sound model scores below guessing.
        if self.validation.splitter > 2 and repeats_in(self.table).by_chance:
            return np.arange(len(rows))
        copies = patterns_of([inputs[rows], self.target.values[rows]])
        # Numbered by first row, not by value, so that leaving out an input keeps the same folds.
        return patterns_of([np.unique(copies, return_index=True)[1][copies]])

    def _parts(self, repeat: int) -> Ints:
        """For each usable row, the fold of this repeat that holds it out."""
        if repeat not in self._parts_by_repeat:
            self._parts_by_repeat[repeat] = self._split(repeat)
        return self._parts_by_repeat[repeat]

    def _split(self, repeat: int) -> Ints:
        validation, units = self.validation, self._units
        is_holdout, share = validation.scheme == "holdout", validation.test_share
        classes = self.target.values[self._usable] if self.target.labels else np.zeros_like(units)
        rng = np.random.default_rng([validation.seed, repeat])
        if validation.splitter == 1:
            shares = [share, 1 - share] if is_holdout else [1.0] * validation.folds
            return splitters.version_1_parts(units, classes, shares, rng)
        if is_holdout:
            return splitters.hold_out(units, classes, share, rng)
        # Only classes need balancing, for which scikit-learn takes a second to load.
        balances = validation.group and (self.target.labels or validation.splitter == 2)
        split = splitters.group_folds if balances else splitters.stratified_folds
        return split(units, classes, validation.folds, rng)

    @cached_property
    def _periods(self) -> Ints:
        validation = self.validation
        ends = np.array([1 - validation.test_share])
        if validation.scheme == "folds":
            ends = np.arange(1, validation.folds + 1) / (validation.folds + 1)
        column = self.table[validation.time or ""]
        times = moments(column, self.table) if validation.splitter > 2 else timestamps(column)
        return splitters.periods(times[self._usable], ends)


def held_out_folds(table: Table, n_folds: int, seed: int) -> Folds | None:
    """Folds for a fit to test itself on, which follow the table's groups, time, copies and counts.

    There are fewer than `n_folds` where the table allows no more, and None if it allows not two.
    """
    for count in range(n_folds, 1, -1):
        validation = Validation(folds=count, group=table.group, time=table.time, seed=seed)
        with suppress(InputError):
            folds = Folds(table, validation)
            folds.check()
            return folds
    return None


def group_numbers(column: Column) -> Ints:
    """A number from 0 for each row, equal within a group. A row with a blank is a group of one."""
    alone = -1 - np.arange(len(column.values))
    return patterns_of([np.where(column.missing, alone, patterns_of([column.values]))])


def _is_usable(table: Table, target: Column) -> Bools:
    """For each row, whether it has a target and any weight."""
    is_known = ~table[target.name].missing
    return is_known & (table.weights.values > 0) if table.is_weighted else is_known


def read_like(column: Column, table: Table) -> np.ndarray:
    """The column of this name in another table, as values that mean what this column's do."""
    other = table[column.name]
    if other is column:
        return column.values
    if column.kind == "number":
        return other.numbers(column.format)
    return other.codes(column.labels, column.format)
