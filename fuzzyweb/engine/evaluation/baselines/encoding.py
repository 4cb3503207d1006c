"""Tables as the matrices that scikit-learn takes, by what the training rows alone say."""

from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.table import MISSING, Column, Table
from fuzzyweb.engine.tables.validation.folds import read_like

MAX_CATEGORIES = 100  # the commonest of an input's categories get a column each


class Encoded:
    """Training rows with numbers filled and standardised, and categories as columns of 0 and 1.

    Attributes:
        x: Rows x encoded inputs.
        y: Positions in `classes`, the standardised target, or with an exposure its rate.
        weights: How much each row counts, or None if all alike. A rate counts by its exposure.
        n_events: How many cases have a target other than 0.
        classes: Those that occur in these rows; none for a number.
    """

    def __init__(self, table: Table) -> None:
        target = table[table.target or ""]
        if (is_idle := target.missing | (table.weights.values == 0)).any():
            table = table.take(np.flatnonzero(~is_idle))
            target = table[target.name]
        self._inputs = [column for column in table.inputs if _varies(column)]
        if not self._inputs:
            raise InputError("Every input is constant or empty in the training rows.")
        self._by_frequency = {
            position: _by_frequency(column)
            for position, column in enumerate(self._inputs)
            if column.kind != "number"
        }
        self._transformer, self._order = self._make_transformer()
        self.x = self._transformer.fit_transform(self._cells(table)).take(self._order, axis=1)
        self._centre, self._spread = target.values.mean(), target.values.std() or 1.0
        self.classes: tuple[str, ...] = ()
        self.weights = table.row_weights
        self.n_events = table.weights.counts[target.values != 0].sum()
        self.exposure = table[table.exposure] if table.exposure else None
        if self.exposure:
            exposures = self.exposure.values
            self._centre, self._spread = 0.0, target.values.sum() / exposures.sum() or 1.0
            self.y = target.values / exposures / self._spread
            self.weights = table.weights.values * exposures / exposures.mean()
        elif target.kind == "number":
            self.y = (target.values - self._centre) / self._spread
        else:
            present, self.y = np.unique(target.values, return_inverse=True)
            self.classes = tuple(target.labels[each] for each in present)

    def transform(self, table: Table) -> Floats:
        """Other rows, encoded as `x` is."""
        return self._transformer.transform(self._cells(table)).take(self._order, axis=1)

    def in_target_units(self, answers: Floats, table: Table) -> Floats:
        """An estimator's answers for the rows of `table`."""
        answers = answers * self._spread + self._centre
        if not self.exposure:
            return answers
        usual = np.median(self.exposure.values)
        return np.maximum(answers, 0) * np.nan_to_num(read_like(self.exposure, table), nan=usual)

    def fitted(self, estimator: Any) -> Any:
        if self.weights is None:
            return estimator.fit(self.x, self.y)
        return estimator.fit(self.x, self.y, sample_weight=self.weights)

    def _make_transformer(self) -> tuple[Any, Ints]:
        """The transformer, and the order that puts its columns back in that of the inputs."""
        from sklearn.compose import ColumnTransformer
        from sklearn.impute import SimpleImputer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder, StandardScaler

        categories = list(self._by_frequency)
        numbers = [i for i in range(len(self._inputs)) if i not in self._by_frequency]
        widths = [min(len(each), MAX_CATEGORIES) for each in self._by_frequency.values()]
        standardise = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
        one_hot = OneHotEncoder(
            categories=[np.arange(width) for width in widths],
            handle_unknown="ignore",
            sparse_output=False,
            dtype=np.float32,
        )
        steps = [("numbers", standardise, numbers), ("categories", one_hot, categories)]
        sources = np.concatenate([numbers, np.repeat(categories, widths)])
        return ColumnTransformer(steps), np.argsort(sources, kind="stable")

    def _cells(self, table: Table) -> Floats:
        """Rows x inputs. A category is its rank by frequency, and a blank is the commonest."""
        cells = np.empty((table.n_rows, len(self._inputs)), order="F")
        for position, column in enumerate(self._inputs):
            values = read_like(column, table)
            if position in self._by_frequency:
                ranks = np.full(len(column.labels) + 2, -1)  # Negative codes index from the end.
                ranks[self._by_frequency[position]] = range(len(self._by_frequency[position]))
                ranks[MISSING] = 0
                values = ranks[values]
            cells[:, position] = values
        return cells


def _varies(column: Column) -> bool:
    known = column.values[~column.missing]
    return len(known) > 0 and known.min() < known.max()


def _by_frequency(column: Column) -> Ints:
    """The codes that occur, the commonest first."""
    counts = np.bincount(column.values[~column.missing])
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
