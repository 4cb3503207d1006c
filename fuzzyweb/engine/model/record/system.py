"""A model as the check and the formats need it. `RuleBase` extends it, and calls them."""

from copy import copy
from dataclasses import field, replace
from typing import Any, Self, TypeVar

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.cases import read_columns, read_for
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.parts import part
from fuzzyweb.engine.model.record import Record
from fuzzyweb.engine.model.record.learned_rows import LearnedRows
from fuzzyweb.engine.model.record.reference import Reference
from fuzzyweb.engine.model.serialization import document
from fuzzyweb.engine.tables.matching import matched_target, weighted_like
from fuzzyweb.engine.tables.reading import Data
from fuzzyweb.engine.tables.table import Column, Table


@part
class RecordedSystem(InferenceSystem):
    """An inference system with what it was told, and what is known of its training rows."""

    reference: Reference | None = field(default=None, kw_only=True, compare=False)
    record: Record = field(default_factory=Record, kw_only=True, compare=False)

    def read(self, table: Data) -> list[Floats]:
        """Turn `table` into the columns that `infer` and `degrees` take."""
        return read_columns(self, read_for(self, table))

    def weighted(self, table: Table) -> Table:
        """`table`, weighted by the column that weighted the training rows, if it has that."""
        known = self.reference
        return weighted_like(table, known.weight, known.weight_kind) if known else table

    def has_target(self, table: Table) -> bool:
        """Say whether `table` has a column of true values to score the answers by."""
        inputs = {variable.name for variable in self.variables}
        return table.has(self.target, self.target_format, taken=inputs)

    def target_of(self, table: Table) -> Column:
        """The true values in `table`, read as those of the training rows were."""
        return matched_target(table, self.target, self.classes, self.target_format)

    def with_reference(self, reference: Reference | None) -> Self:
        """The same model with another `reference`. Unlike `replace`, it keeps its circuits."""
        model = copy(self)
        object.__setattr__(model, "reference", reference)
        return model

    def with_record(self, **changes: Any) -> Self:
        """The same model with these fields of its `record` changed."""
        model = copy(self)
        object.__setattr__(model, "record", replace(self.record, **changes))
        return model

    def having_learned(self, table: Table) -> Self:
        """The same model, with the rows of `table` among those that it has learned from."""
        rows = LearnedRows.of(table, *self._cells_and_target(table))
        return self.with_record(learned=tuple(dict.fromkeys((*self.record.learned, rows))))

    def has_learned_from(self, table: Table) -> bool:
        """Say whether `table` holds rows that the model has learned from.

        If it does, a score on it flatters the model. Of a large fit the model keeps a sample of
        256 rows' hashes, so a table that holds under 1% of those rows may go unnoticed.
        """
        if not (self.record.learned and self.has_target(table)):
            return False
        columns, target = self._cells_and_target(table)
        return any(rows.are_among(table, columns, target) for rows in self.record.learned)

    def _cells_and_target(self, table: Table) -> tuple[list[Floats], Floats]:
        return self.read(table)[: len(self.inputs)], self.target_of(table).values

    def to_json(self, *, indent: int | None = None) -> str:
        """Write the whole model, on one line unless `indent` gives the spaces for each level."""
        return document.dump(self, indent)


Model = TypeVar("Model", bound=RecordedSystem)
