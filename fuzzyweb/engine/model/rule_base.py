"""The model that every fuzzy method returns."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.metrics import Scores, score_answers
from fuzzyweb.engine.model.cases import Case, read_for, table_of_rows
from fuzzyweb.engine.model.explaining.contributions import averaged, contributions
from fuzzyweb.engine.model.explaining.explanation import Explanation, explain
from fuzzyweb.engine.model.explaining.notebook import model_html
from fuzzyweb.engine.model.explaining.sentences import MOST_LABELS, reading
from fuzzyweb.engine.model.inference.assumptions import assumed
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.parts import part
from fuzzyweb.engine.model.record.system import RecordedSystem
from fuzzyweb.engine.model.serialization import document
from fuzzyweb.engine.tables.matching import require_known_class
from fuzzyweb.engine.tables.readers.frames import cells_of_row
from fuzzyweb.engine.tables.reading import Data
from fuzzyweb.engine.tables.table import NoColumnError

if TYPE_CHECKING:
    from fuzzyweb.engine.model.checking.results import CheckResult

PUBLIC_NAMES = """
    predict prediction probabilities interval covered score explain contributions
    check export save load to_json from_json
    target task classes positive_class inputs used_inputs rules n_conditions
""".split()  # noqa: SIM905


@part
class RuleBase(RecordedSystem):
    """Fuzzy rules over named inputs, and the reasoning that makes one answer of them.

    A `table` may also be a pandas or polars frame, a dict of columns or a path. Its columns are
    matched by name, and only those that the rules read are needed. Printing a model gives its
    rules as sentences.
    """

    def predict(self, table: Data) -> np.ndarray:
        """Give one answer for each row of `table`: a number, or a class label as it was written."""
        return self.labelled(self.infer(self.read(table)).answers)

    def prediction(self, table: Data, level: float = USUAL_LEVEL) -> Prediction:
        """Give all that the model says about the rows, and what it had to assume.

        Args:
            table: The rows to answer.
            level: The share of new rows that the interval should hold, if the model has one.
        """
        columns = self.read(table)
        found = self.infer(columns, with_chances=True)
        by_variable = (assumed(self, at, columns[at]) for at in self.used_variables)
        return replace(
            found,
            interval=self.bounds(found.answers, level) if self.calibration else None,
            assumptions=tuple(each for assumptions in by_variable for each in assumptions),
        )

    def covered(self, table: Data) -> Bools:
        """Say for each row of `table` whether a rule fired. The others get the default answer."""
        return self.infer(self.read(table)).covered

    def probabilities(self, table: Data) -> Floats:
        """Give the rows of `table` by `classes`, adding up to 1 in each row.

        Only a vote is fitted to be calibrated. Other reasoning gives shares of the support.
        """
        chances = self.infer(self.read(table), with_chances=True).chances
        if chances is None:
            raise InputError("A regression model has no class probabilities.")
        return chances

    def interval(self, table: Data, level: float = USUAL_LEVEL) -> tuple[Floats, Floats]:
        """Give the lower and the upper bound of each row's number.

        Args:
            table: The rows to answer.
            level: The share of new rows whose true value should lie within the bounds.
        """
        return self.bounds(self.infer(self.read(table)).answers, level)

    def score(self, table: Data) -> Scores:
        """Score the answers, by metric name, on the rows of `table` that have a target.

        Rows count by their weights, or by the column that weighted the training rows.
        """
        table = self.weighted(read_for(self, table))
        found = self.infer(self.read(table), with_chances=True)
        if not self.has_target(table):
            raise NoColumnError(f"The table has no column named “{self.target}”.")
        target = self.target_of(table)
        require_known_class(target, self.classes)
        weights, has_exposure = table.row_weights, bool(self.exposure)
        return score_answers(
            target, self.classes, found.answers, found.covered, found.chances, weights, has_exposure
        )

    def explain(self, row: Any) -> Explanation:
        """Give the answer for `row`, a dict by column name or a frame's row, with its reasons."""
        return explain(self, Case.of_row(self, table_of_rows(self, [cells_of_row(row)])))

    def contributions(self, table: Data) -> Floats:
        """Give how far each input moves each row of `table` from the average training row.

        The array is rows by `used_inputs`, in the units in which the rules add up: those of the
        target, its logarithm where rules multiply, or the log odds of the positive class. More
        than two classes get a last axis with the evidence for each. A model with no `averages`
        measures from the typical case. One whose rules compete raises `InputError`.
        """
        return contributions(self, self.read(table))

    def averaged_over(self, table: Data) -> Self:
        """The same model, measuring its contributions from the average row of `table`."""
        if not self.attribution:
            return self
        table = read_for(self, table)
        return averaged(self, self.read(table), table.weights.values)

    @classmethod
    def from_json(cls, text: str | bytes) -> "RuleBase":
        """Read the `text` that any release wrote. Anything else raises `InputError`."""
        model = document.load(cls, text)
        model.record.check(model)
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole model to `path`, as JSON."""
        if Path(path).suffix.lower() in (".fis", ".fll"):
            raise InputError("A model is saved as JSON. For a .fis or .fll file, use export.")
        Path(path).write_text(self.to_json(indent=1), encoding="utf-8")

    # The next three import late, so that fitting and predicting start without what they need.

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], output: str | None = None, encoding: str | None = None
    ) -> "RuleBase":
        """Read a saved model, or a .fis or .fll file. Whatever had to be assumed is a warning.

        Args:
            path: The file.
            output: Which output to take, if a fuzzy system has several.
            encoding: That of a fuzzy system's file, if it is neither Unicode nor Windows-1252.
        """
        try:
            with Path(path).open("rb") as file:
                data = file.read(document.MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"“{path}” cannot be read: {error.strerror}.") from None
        if document.is_json(data, Path(path).name):
            return cls.from_json(data)

        from fuzzyweb.engine.model.formats.system_reader import SystemReader

        model, notes = SystemReader(data, encoding).build(cls, output)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return model

    def export(self, format: str, *, prefix: str | None = None) -> str:
        """Write the model in another format. If that cannot express it, `InputError` says why.

        Args:
            format: "text", "csv", "python", "sql", "c", "fll", "fis" or "json".
            prefix: For C, what its names start with, so that two models link into one program.
        """
        from fuzzyweb.engine.model.formats.writers import write

        return write(self, format, prefix)

    def check(self, table: Data) -> "CheckResult":
        """Say whether the model still holds on the new rows of `table`, and what has changed.

        If the rows have the target, they are scored too.
        """
        from fuzzyweb.engine.model.checking.check import check

        return check(self, table)

    def __dir__(self) -> list[str]:
        """What Tab offers in a notebook. The other names serve fuzzyweb's own parts."""
        return [name for name in super().__dir__() if name in PUBLIC_NAMES or name[0] == "_"]

    def _repr_html_(self) -> str:
        return model_html(self, self.reference)

    def __repr__(self) -> str:
        return "\n".join(reading(self, MOST_LABELS))
