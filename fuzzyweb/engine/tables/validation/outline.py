"""All that defining an experiment needs of a table, so that a form need not load its rows."""

from collections.abc import Iterable
from itertools import compress
from typing import Self

import numpy as np
from pydantic import BaseModel

from fuzzyweb.engine.tables.equal_rows import few_values, row_digests, rows_must_repeat
from fuzzyweb.engine.tables.positive import positive_among
from fuzzyweb.engine.tables.table import Table, Task
from fuzzyweb.engine.tables.validation.dependence import dependence_of

SKETCH_ROWS = 128
SHARED_ROWS = 0.1  # Tables that share this much of the smaller one's rows are parts of one.


class ColumnOutline(BaseModel):
    name: str
    kind: str
    is_input: bool
    categories: int
    few_values: int | None
    missing: int  # among the rows that have a target
    has_order: bool


class Outline(BaseModel):
    target: str
    n_rows: int
    n_labelled: int  # the rows that have a target
    classes: list[str]
    class_counts: list[int]  # of cases, where rows have weights
    columns: list[ColumnOutline]  # all but the target
    group: str | None  # an identifier that repeats
    time: str | None  # a time along which the target wanders
    weight: str | None = None
    exposure: str | None = None
    has_counts: bool = False  # whether a row is several equal cases
    published_folds: int
    sketch: list[int]  # the smallest digests of rows, which are a sample that tables agree on

    @classmethod
    def of(cls, table: Table) -> Self:
        """The outline of a table that has something to learn from."""
        target, inputs = table[table.target or ""], set(table.input_names)
        labelled = ~target.missing
        cases = table.label_weights(target).tolist() if target.labels else []
        columns = [
            ColumnOutline(
                name=column.name,
                kind=column.kind,
                is_input=column.name in inputs,
                categories=len(column.labels),
                few_values=few_values(column),
                missing=int(np.count_nonzero(column.missing & labelled)),
                has_order=column.has_order,
            )
            for column in table.columns
            if column is not target
        ]
        group, time = dependence_of(table)
        # 52 bits, which any reader of JSON keeps exactly.
        digests = np.sort(row_digests([*table.inputs, target]) >> 12)
        return cls(
            target=target.name,
            n_rows=table.n_rows,
            n_labelled=int(labelled.sum()),
            classes=list(target.labels),
            class_counts=[max(round(each), 1) if each else 0 for each in cases],
            columns=columns,
            group=group,
            time=time,
            weight=table.weight,
            exposure=table.exposure,
            has_counts=table.has_counts,
            published_folds=len(table.published),
            sketch=np.unique(digests[: 100 * SKETCH_ROWS])[:SKETCH_ROWS].tolist(),
        )

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def occurring_classes(self) -> list[str]:
        """A file or a frame may declare a class that no row has."""
        return list(compress(self.classes, self.class_counts))

    @property
    def inputs(self) -> list[ColumnOutline]:
        return [column for column in self.columns if column.is_input]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows_must_repeat(self) -> bool:
        return rows_must_repeat((column.few_values for column in self.inputs), self.n_labelled)

    @property
    def has_many_distinct_rows(self) -> bool:
        return len(self.sketch) == SKETCH_ROWS and self.n_rows - self.n_labelled < SKETCH_ROWS / 2

    def positive(self, chosen: str | None = None, prefers_yes: bool = True) -> str | None:
        """Of two classes, the chosen one if it is among them, or else the usual one."""
        return positive_among(self.classes, self.class_counts, chosen, prefers_yes)

    def without(self, names: Iterable[str]) -> Self:
        """The outline with these columns no longer used as inputs."""
        left_out = set(names)
        columns = [
            column.model_copy(update={"is_input": False}) if column.name in left_out else column
            for column in self.columns
        ]
        return self.model_copy(update={"columns": columns})

    def overlaps(self, other: Self) -> bool:
        """Whether two tables have more rows in common than chance would give."""
        if self.rows_must_repeat or self.names != other.names:
            return False
        reach = min(self.sketch[-1], other.sketch[-1])
        own, theirs = ({d for d in each.sketch if d <= reach} for each in (self, other))
        return len(own & theirs) > SHARED_ROWS * min(len(own), len(theirs))
