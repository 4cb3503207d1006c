"""What new rows are compared with: counts from the training rows, and the score to expect.

It holds no row and no cell. Edges are round numbers, and every bin has several rows. Where
rows have weights, it counts the cases that they stand for.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from itertools import accumulate, pairwise
from typing import Annotated, Self, TypeAlias

from pydantic import Field

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.metrics import METRICS, Metric, confusion
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.tables.weights import WeightKind

Count: TypeAlias = Annotated[int, Field(ge=0, le=2**53)]
Cases: TypeAlias = Count | Annotated[float, Field(ge=0, le=100)]
Cost: TypeAlias = Annotated[float, Field(gt=0, le=1e100)]
DesignEffect: TypeAlias = Annotated[float, Field(ge=1, le=1e100)]

MOST_BINS = 101


@part
class Distribution:
    """How many rows lie in each bin of a column.

    A number's bins run from one edge up to, but not including, the next, and the outer two are
    open. Categories have a bin for each label, and a last one for all the others.
    """

    name: str
    counts: tuple[Count, ...]
    _: KW_ONLY
    edges: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    blanks: Count = 0
    # The rows that would be out of range, or of an unseen category, were each the only new one.
    unfamiliar: Count = 0
    design_effect: DesignEffect = 1.0  # Weights or groups make so many rows tell as much as one.

    def __post_init__(self) -> None:
        borders = self.edges or self.labels
        fits = len(self.counts) == len(borders) + 1 <= MOST_BINS
        require(fits and self.n_rows, f"The reference of “{self.name}” needs a count for each bin.")
        require(not (self.edges and self.labels), "Bins have edges or labels, not both.")
        require(all(a < b for a, b in pairwise(self.edges)), "The edges must be in order.")
        require(self.unfamiliar <= self.n_rows, "A reference counts more rows than it has.")

    @property
    def n_rows(self) -> int:
        return sum(self.counts) + self.blanks

    def suits(self, labels: Sequence[str]) -> bool:
        """Whether its bins can count a column with these labels, or of numbers if it has none."""
        return not (self.edges if labels else self.labels)


@part
class Expectation:
    """A score to compare new rows with. Unless it `is_held_out`, it flatters the model."""

    metric_name: str
    score: float
    n_rows: Count
    source: str  # such as "5 folds"
    _: KW_ONLY
    spread: float | None = None  # over the folds
    is_held_out: bool = True

    def __post_init__(self) -> None:
        require(self.metric_name in METRICS, f"There is no metric “{self.metric_name}”.")
        require(self.n_rows and abs(self.score) < 1e100, "An expected score must come from rows.")

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_name]


@part
class Outcomes:
    """What a threshold makes of some rows of two classes. A share that is undefined is None."""

    found: Cases
    missed: Cases
    false_alarms: Cases
    passed: Cases

    @classmethod
    def rounded(cls, *sums: float) -> Self:
        """From sums of weights. A rare class of a survey may come to less than one case."""
        if min(sum(sums[:2]), sum(sums[2:])) >= 100:
            # Rounding the running totals keeps the size of each class, and of both.
            totals = map(round, accumulate(sums, initial=0))
            return cls(*(after - before for before, after in pairwise(totals)))
        kept = (round(each) if each >= 100 else float(f"{round(each, 9):.3g}") for each in sums)
        return cls(*(int(each) if each % 1 == 0 else each for each in kept))

    @property
    def n_rows(self) -> int:
        return round(self.found + self.missed + self.false_alarms + self.passed)

    @property
    def positives(self) -> float:
        return self.found + self.missed

    @property
    def recall(self) -> float | None:
        return _share(self.found, self.positives)

    @property
    def precision(self) -> float | None:
        return _share(self.found, self.found + self.false_alarms)

    @property
    def flagged(self) -> float | None:
        return _share(self.found + self.false_alarms, self.n_rows)


def outcomes_of(is_positive: Bools, is_flagged: Bools, weights: Floats | None = None) -> Outcomes:
    counts = confusion(1 * is_positive, 1 * is_flagged, 2, weights)
    (passed, false_alarms), (missed, found) = counts.tolist()
    return Outcomes.rounded(found, missed, false_alarms, passed)


@part
class Costs:
    """Of one error of each kind, in any unit."""

    miss: Cost
    false_alarm: Cost

    def of(self, outcomes: Outcomes) -> float:
        return self.miss * outcomes.missed + self.false_alarm * outcomes.false_alarms


@part
class Reference:
    """A part is absent if an edit has made it untrue."""

    inputs: tuple[Distribution, ...]  # those that the rules read
    target: Distribution
    _: KW_ONLY
    answers: Distribution | None = None
    chances: Distribution | None = None  # of the positive class
    supports: tuple[Count, ...] = ()  # for each rule the sum of its degrees, in whole rows
    uncovered: Count | None = None
    expected: Expectation | None = None
    outcomes: Outcomes | None = None  # of the threshold, on held-out rows
    costs: Costs | None = None  # that were entered when the threshold was chosen
    design_effect: DesignEffect = 1.0  # of the model's errors
    weight: str | None = None  # the column that weighted the training rows, and so weights new ones
    weight_kind: WeightKind = "counts"

    def __post_init__(self) -> None:
        most = max(*self.supports, self.uncovered or 0, 0)
        require(most <= self.n_rows, "A reference counts more rows than it has.")

    @property
    def n_rows(self) -> int:
        return self.target.n_rows

    def of_data_only(self) -> Self:
        """What stays true whatever the rules say."""
        return type(self)(
            self.inputs,
            self.target,
            costs=self.costs,
            weight=self.weight,
            weight_kind=self.weight_kind,
        )

    def for_other_class(self) -> Self:
        """With the other class as the positive one, a miss becomes a false alarm."""
        costs = self.costs and Costs(self.costs.false_alarm, self.costs.miss)
        return replace(self, chances=None, outcomes=None, costs=costs)

    def without_decision(self) -> Self:
        """What stays true when the threshold moves."""
        stays = self.expected and self.expected.metric.judges_chances
        return replace(self, answers=None, outcomes=None, expected=self.expected if stays else None)


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
