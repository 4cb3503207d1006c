"""Every method as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from fuzzyweb.engine.analysis.importance import importances
from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.fitting import learn, warn_of
from fuzzyweb.engine.methods.knowledge.given import Knowledge
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners
from fuzzyweb.engine.methods.registry import DEFAULT, method_named
from fuzzyweb.engine.model.inference.assumptions import assumptions
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.reading import read_table
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing.dates import with_telling_parts
from fuzzyweb.engine.tables.typing.target import with_target
from fuzzyweb.engine.tables.typing.weighting import with_weight_kind, with_weighting
from fuzzyweb.engine.tables.weights import WeightKind

SETTING = "settings__"
MAIN_SETTINGS = ("max_rules", "max_conditions", "effects", "class_weights")


class FuzzyEstimator(BaseEstimator):
    """Learns a rule base, which is `rule_base_` after `fit`.

    A frame may hold text and categories, and any table missing cells. `feature_importances_` has
    each column's share of how far the answers move.

    Args:
        method: The name of a method.
        max_rules: The most rules that the model may have. None leaves it to the method, as it does
            for the next three.
        max_conditions: The most conditions that all the rules together may have.
        effects: For a number: "add" or "multiply".
        class_weights: "balanced" moves the decision so that each class counts the same.
        settings: The method's other settings, over those of `preset`. A search can vary one of
            them as `settings__NAME`.
        preset: The name of one of the method's sets of settings, such as "quick".
        increasing: The columns in which the answer, or the chance of `classes_[1]`, never falls.
            Those of an array are named "x0", "x1" and so on.
        decreasing: The columns in which it never rises.
        terms: Your own terms for some columns, as in `fit`.
        weight_kind: Whether `sample_weight` holds "counts" of equal cases, or "survey" weights. By
            default the weights decide, and a warning says how.
        random_state: The seed, or a `RandomState` or None to draw one from.
    """

    def __init__(
        self,
        method: str = DEFAULT,
        *,
        max_rules: int | None = None,
        max_conditions: int | None = None,
        effects: str | None = None,
        class_weights: str | None = None,
        settings: Mapping[str, Any] | None = None,
        preset: str | None = None,
        increasing: Sequence[str] = (),
        decreasing: Sequence[str] = (),
        terms: Mapping[str, NamedCorners] | None = None,
        weight_kind: WeightKind | None = None,
        random_state: Any = 1,
    ) -> None:
        self.method = method
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.effects = effects
        self.class_weights = class_weights
        self.settings = settings
        self.preset = preset
        self.increasing = increasing
        self.decreasing = decreasing
        self.terms = terms
        self.weight_kind = weight_kind
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        """Set the estimator's parameters, or one of its method's settings as `settings__NAME`."""
        names = [name for name in params if name.startswith(SETTING)]
        single = {name.removeprefix(SETTING): params.pop(name) for name in names}
        super().set_params(**params)
        if single:
            self.settings = {**(self.settings or {}), **single}
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the rules, and return the estimator.

        Args:
            X: An array of numbers, or a pandas or polars frame.
            y: The target of each row.
            sample_weight: How much each row counts. Only `compact` takes it.
        """
        method, seed = method_named(self.method), self.random_state
        settings = method.configure(self.preset, **self._settings())
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        inputs = self._table(X, y, fitting=True)
        name = getattr(y, "name", None)
        name = _unused_name(name if isinstance(name, str) and name else "y", inputs)
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(X, y)
        target = self._target(name, y)
        table = Table((*map(_as_input, inputs.columns), target), name)
        if sample_weight is not None:
            table = self._weighted(table, sample_weight)
        table = with_telling_parts(table, Options())
        if np.ptp(target.values):
            table.require_learnable()
        knowledge = Knowledge.of(self.increasing, self.decreasing, self.terms)
        if knowledge.directions and len(target.labels) == 2:  # as in scikit-learn's own
            table = replace(table, positive=target.labels[1])
        result = learn(table, method, settings, int(seed), knowledge=knowledge, on_note=warn_of)
        self.rule_base_ = result.rule_base
        self.notes_ = result.notes
        self.feature_importances_ = self._importances(table, inputs)
        return self

    def covered(self, X: Any) -> Bools:
        """For each row, whether a rule fired. The others get the "otherwise" answer."""
        return self._infer(X).covered

    def assumptions(self, X: Any) -> list[str]:
        """Sentences that count the blanks, unseen categories and values out of range in `X`."""
        check_is_fitted(self)
        table = self._table(X, "no_validation", fitting=False)
        return assumptions(self.rule_base_, table, self.rule_base_.read(table))

    def _weighted(self, table: Table, sample_weight: Any) -> Table:
        weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
        if weights.shape != (table.n_rows,):
            raise InputError(f"sample_weight needs one number for each of {table.n_rows:,} rows.")
        if not weights.any():
            raise InputError("Every weight is zero, so no row would count.")
        if (weights == 1).all():
            return table
        column = Column(_unused_name("sample_weight", table), "number", weights)
        table = with_weighting(replace(table, columns=(*table.columns, column)), column.name, None)
        Options(weight_kind=self.weight_kind).require_valid()
        return with_weight_kind(table, self.weight_kind)

    def _importances(self, table: Table, given: Table) -> Floats:
        """For each of the `given` columns its share. A date has those of its parts together."""
        model = self.rule_base_
        shares = dict.fromkeys((column.name for column in given.columns), 0.0)
        found = importances(model, model.read(table), table.row_weights)
        for each, share in zip(model.inputs, found, strict=True):
            shares[each.format.date_column or each.name] += share
        return np.array(list(shares.values()))

    def _settings(self) -> dict[str, Any]:
        main = {name: value for name in MAIN_SETTINGS if (value := getattr(self, name)) is not None}
        if twice := main.keys() & (self.settings or {}):
            raise InputError(f"“{twice.pop()}” is given twice: by itself, and among the settings.")
        return {**(self.settings or {}), **main}

    def _target(self, name: str, y: np.ndarray) -> Column:
        raise NotImplementedError

    def _infer(self, X: Any, with_chances: bool = False) -> Prediction:
        check_is_fitted(self)
        model = self.rule_base_
        columns = model.read(self._table(X, "no_validation", fitting=False))
        # Blanks and values out of range are too usual in a cross-validation to warn of.
        for index in model.used_inputs:
            if model.inputs[index].is_unseen(columns[index]).any():
                for found in model.inputs[index].assumptions(columns[index]):
                    if found.cause == "unseen":
                        warnings.warn(found.sentence, stacklevel=3)
        return model.infer(columns, with_chances=with_chances)

    def _table(self, X: Any, y: Any, fitting: bool) -> Table:
        """The columns in order, under the names that they had in `fit`."""
        is_frame = hasattr(X, "iloc") or hasattr(X, "get_columns")
        if not is_frame:
            limits = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2 if fitting else 1}
            X = check_array(X, input_name="X", estimator=self, **limits)
        elif len(X.shape) != 2:
            raise ValueError("X must have two dimensions. Reshape your data with to_frame().")
        validate_data(self, X, y, reset=fitting, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        series: Any
        if not is_frame:
            series = np.asarray(X.T, np.float64)
        else:
            series = X.get_columns() if hasattr(X, "get_columns") else (s for _, s in X.items())
        table = with_target(read_table(dict(zip(names, series, strict=True)), verbatim=True), None)
        if fitting:
            for note in table.origin.notes:
                warnings.warn(note, stacklevel=3)
        return table

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _unused_name(name: str, table: Table) -> str:
    while name in table:
        name += "_"
    return name


def _as_input(column: Column) -> Column:
    """Every column of numbers is an input, since the caller chose it; dates and prose are not."""
    return replace(column, unused="") if column.kind == "number" else column


class FuzzyRegressor(RegressorMixin, FuzzyEstimator):
    __doc__ = FuzzyEstimator.__doc__

    def _target(self, name: str, y: np.ndarray) -> Column:
        return Column(name, "number", check_array(y, ensure_2d=False, dtype=np.float64))

    def predict(self, X: Any) -> Floats:
        """Give a number for each row of `X`, which has the columns that `fit` was given."""
        return self._infer(X).answers

    def predict_interval(self, X: Any, level: float = USUAL_LEVEL) -> Floats:
        """Give the rows of `X` by their lower and upper bound. Only `compact` has them.

        Args:
            X: The rows, with the columns that `fit` was given.
            level: The share of new rows whose true value should lie within the bounds.
        """
        answers = self._infer(X).answers
        return np.column_stack(self.rule_base_.bounds(answers, level))


class FuzzyClassifier(ClassifierMixin, FuzzyEstimator):
    __doc__ = FuzzyEstimator.__doc__

    def _target(self, name: str, y: np.ndarray) -> Column:
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        return Column(name, "category", positions, tuple(map(str, self.classes_)))

    def predict(self, X: Any) -> np.ndarray:
        """Give a class for each row of `X`, which has the columns that `fit` was given."""
        answers = self._infer(X).answers
        return self.classes_[self._learned_classes()[answers]]

    def predict_proba(self, X: Any) -> Floats:
        """Give the rows of `X` by `classes_`, adding up to 1 in each row.

        Only `compact` is fitted to be calibrated; other methods give shares of the support.
        """
        found = self._infer(X, with_chances=True)
        chances = np.zeros((len(found.answers), len(self.classes_)))
        chances[:, self._learned_classes()] = found.chances
        return chances

    def _learned_classes(self) -> Ints:
        """The model's classes as positions in `classes_`. It lacks one whose rows had no weight."""
        labels = list(map(str, self.classes_))
        return np.array([labels.index(label) for label in self.rule_base_.classes])
