"""Whether a model is fair and calibrated: observed against predicted, for groups of rows."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.analysis.thresholds import TradeOff
from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.metrics import Metric, chance_scores, classification_scores, regression_scores
from fuzzyweb.engine.model.checking import binning
from fuzzyweb.engine.model.checking.losses import OfShare, loss_of, misses, score_of, uncertainty
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.words import stretches
from fuzzyweb.engine.tables.cells.numerals import spell
from fuzzyweb.engine.tables.table import Column
from fuzzyweb.engine.tables.typing.dates import timestamps

FEWEST_CASES = 20  # in a group; smaller ones are pooled
MOST_GROUPS = 40
MISSES = 0.05  # the share of intervals that miss, and of tables with a false alarm
NOTABLE = 0.05  # a gap, against the prediction or the outcomes' spread, whichever is smaller


class Estimate(NamedTuple):
    """A figure with its 95% interval. What is undefined is NaN."""

    value: float
    low: float
    high: float


class GroupErrors(NamedTuple):
    """The outcome is the number or its rate, the positive one of two classes, or a right answer."""

    name: str
    n_cases: int
    predicted: float  # the mean answer, or the mean chance of the outcome
    observed: Estimate
    is_off: bool  # whether they differ notably, and by more than chance among this many groups
    flagged: float  # of two classes, the share that is answered with the positive one
    score: Estimate


class Judged:
    """Rows with a model's answers and their truths.

    Args:
        model: Whose classes and exposure these are.
        truth: In the form of the model's answers, with none missing.
        found: The answers, with the chances if they are classes.
        rows: The rows' weights, and the individuals that they belong to.
        exposures: The rows' own, if the model has an exposure.
    """

    def __init__(
        self,
        model: Vocabulary,
        truth: np.ndarray,
        found: Prediction,
        rows: Observations,
        exposures: Floats | None = None,
    ) -> None:
        self.model, self.truth, self.found, self.rows = model, truth, found, rows
        self.exposures = np.ones(len(truth)) if exposures is None else exposures
        self._trade_offs: dict[int, TradeOff] = {}

    def trade_off(self, positive: int) -> TradeOff:
        """What each threshold makes of these rows, for the class at this position."""
        if positive not in self._trade_offs:
            assert self.found.chances is not None
            self._trade_offs[positive] = TradeOff(
                self.truth == positive, self.found.chances[:, positive], self.rows.row_weights
            )
        return self._trade_offs[positive]

    def by_column(self, column: Column, metric: Metric) -> list[GroupErrors]:
        """For each group of a column that has a cell for each of the rows."""
        return self._of_groups(self._grouped(column), metric)

    def overall(self, metric: Metric) -> list[GroupErrors]:
        """For all rows together, unless they are too few."""
        return self._of_groups({"All rows": np.arange(len(self.truth))}, metric)

    def calibration(self) -> list[GroupErrors]:
        """For each tenth of the rows by what was predicted, and each tenth of the chances."""
        predicted = self._rates(self._predicted)
        edges = binning.of_numbers("", predicted, self.rows).edges
        tenths = np.arange(1, 10 if self.model.classes else 0) / 10
        stretches = self._stretches(predicted, np.union1d(edges, tenths).tolist())
        return self._of_groups(stretches, None)

    @cached_property
    def _predicted(self) -> Floats:
        chances = self.found.chances
        if chances is None:
            return self.found.answers
        labels = self.model.positive if self.model.positive_class else self.found.answers
        return chances[np.arange(len(chances)), labels].astype(float)

    @cached_property
    def _outcomes(self) -> Floats:
        if not self.model.classes:
            return self.truth
        labels = self.model.positive if self.model.positive_class else self.found.answers
        return 1.0 * (self.truth == labels)

    @cached_property
    def _spread(self) -> float:
        rates = self._rates(self._outcomes)
        return math.sqrt(np.cov(rates, aweights=self.rows.weights.values, ddof=0))

    def _rates(self, values: Floats) -> Floats:
        return values / np.where(self.exposures > 0, self.exposures, 1)

    # The groups, as the positions of their rows by name

    def _grouped(self, column: Column) -> dict[str, Ints]:
        blanks = np.flatnonzero(column.missing)
        if column.kind == "number":
            edges = binning.of_numbers("", column.values, self.rows).edges
            groups = self._stretches(column.values, edges)
        elif periods := _periods(column):
            groups = periods
        else:
            cases = np.bincount(column.values + 1, self.rows.weights.counts)[1:]
            kept = np.argsort(-cases, kind="stable")[:MOST_GROUPS]
            kept = np.sort(kept) if column.ordered else kept
            groups = {column.labels[at]: np.flatnonzero(column.values == at) for at in kept}
        return self._pooled(groups | {"(missing)": blanks})

    def _stretches(self, values: Floats, edges: Sequence[float]) -> dict[str, Ints]:
        """An edge is dropped where it would leave too few cases on either side."""
        counts, kept = self.rows.weights.counts, [-math.inf]
        for edge in edges:
            sides = (kept[-1] <= values) & (values < edge), values >= edge
            if min(counts.sum(where=side) for side in sides) >= FEWEST_CASES:
                kept.append(edge)
        groups: dict[str, Ints] = {}
        names = stretches([*map(spell, kept[1:])]) if kept[1:] else ["any"]
        for name, (low, high) in zip(names, pairwise([*kept, math.inf]), strict=True):
            rows = np.flatnonzero((low <= values) & (values < high))
            is_one_value = len(rows) and not np.ptp(values[rows])
            groups[spell(values[rows[0]]) if is_one_value else name] = rows
        return groups

    def _pooled(self, groups: dict[str, Ints]) -> dict[str, Ints]:
        """All other rows make one group, which takes in the smallest until it is large enough."""
        counts = self.rows.weights.counts
        sizes = {name: counts[rows].sum() for name, rows in groups.items()}
        kept = {name: rows for name, rows in groups.items() if sizes[name] >= FEWEST_CASES}
        while kept and 0 < counts.sum() - sum(map(sizes.__getitem__, kept)) < FEWEST_CASES - 1e-6:
            del kept[min(kept, key=sizes.__getitem__)]
        is_other = np.ones(len(counts), bool)
        for rows in kept.values():
            is_other[rows] = False
        return kept | {"(all others)": np.flatnonzero(is_other)}

    # Their figures

    def _of_groups(self, groups: dict[str, Ints], metric: Metric | None) -> list[GroupErrors]:
        weights = self.rows.weights
        large = {
            name: rows
            for name, rows in groups.items()
            if weights.counts[rows].sum() >= FEWEST_CASES and weights.values[rows].any()
        }
        return [self._errors(name, rows, metric, len(large)) for name, rows in large.items()]

    def _errors(self, name: str, at: Ints, metric: Metric | None, n_groups: int) -> GroupErrors:
        rows = self.rows.take(at)
        weights, answers = rows.weights.values, self.found.answers[at]
        predicted = self._mean(self._predicted, at)
        _, low, high = self._observed(at, rows, MISSES / n_groups)
        observed = self._observed(at, rows, MISSES)
        size = min(predicted, 1 - predicted) if self.model.classes else abs(predicted)
        is_notable = abs(observed.value - predicted) > NOTABLE * min(size, self._spread)
        return GroupErrors(
            name,
            rows.n_observed,
            predicted,
            observed,
            bool(is_notable and not low <= predicted <= high),
            float(np.average(answers == self.model.positive, weights=weights)),
            self._score(at, rows, metric) if metric else Estimate(*[math.nan] * 3),
        )

    def _mean(self, values: Floats, at: Ints) -> float:
        """For each unit of exposure."""
        weights = self.rows.weights.values[at]
        return float(weights @ values[at]) / (float(weights @ self.exposures[at]) or math.nan)

    def _observed(self, at: Ints, rows: Observations, missing: float) -> Estimate:
        """A number's interval comes from the errors, since the rows' inputs are given."""
        from scipy.special import stdtrit

        weights, errors = rows.weights, self._outcomes[at] - self._predicted[at]
        exposure = float(weights.values @ self.exposures[at]) or math.nan
        value, effect = self._mean(self._outcomes, at), rows.group_effect(errors)
        size = weights.effective_size / effect
        z = float(stdtrit(max(size - 1, 1), 1 - missing / 2))
        if self.model.classes:
            return Estimate(value, *(OfShare(size).end(value, size, each) for each in (-z, z)))
        errors = errors - self.exposures[at] * (weights.values @ errors) / exposure
        variance = float(weights.squares @ errors**2)
        if self.model.exposure:  # A few counts that are all 0 still vary as Poisson's do.
            variance = max(variance, float(weights.squares @ self._predicted[at]))
        margin = z * math.sqrt(effect * variance) / exposure
        lowest = 0.0 if self.truth.min() >= 0 else -math.inf
        return Estimate(value, max(value - margin, lowest), value + margin)

    def _score(self, at: Ints, rows: Observations, metric: Metric) -> Estimate:
        truth, found = self.truth[at], self.found.take(at)
        if found.chances is None:
            scores = regression_scores(
                truth, found.answers, rows.row_weights, metric.needs_exposure
            )
        elif metric.judges_chances:
            scores = chance_scores(truth, found.chances, rows.row_weights)
        else:
            scores = classification_scores(truth, found.answers, rows.row_weights)
        value = scores[metric.name]
        is_known = not self.model.classes or truth.max() < len(self.model.classes)
        if not (math.isfinite(value) and is_known) or metric.name == "max_error":
            return Estimate(value, math.nan, math.nan)
        spread = uncertainty(metric, truth, found, rows, rows.group_effect(misses(truth, found)))
        losses = (spread.end(loss_of(metric, value), spread.size, z) for z in (-1.96, 1.96))
        return Estimate(value, *sorted(score_of(metric, loss) for loss in losses))


def _periods(column: Column) -> dict[str, Ints]:
    """Clear dates by day, by month or by year: the finest that gives few enough groups."""
    if column.kind != "date":
        return {}
    try:
        moments = timestamps(column)
    except InputError:
        return {}
    is_known = np.isfinite(moments)
    instants = moments[is_known].astype("datetime64[s]")
    for unit in "DMY":
        periods, places = np.unique(instants.astype(f"datetime64[{unit}]"), return_inverse=True)
        if len(periods) <= MOST_GROUPS:
            break
    rows = np.flatnonzero(is_known)
    return {str(period): rows[places == at] for at, period in enumerate(periods)}
