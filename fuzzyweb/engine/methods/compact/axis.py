"""The inputs as the search sees them: stretches of one axis, laid end to end.

Stretch s runs from 2 s to 2 s + 1, so one number, a *mark*, names an input and a value of it.
A number input is one stretch. A category input has one for each group of categories that a
condition may name, with the rows in the group at its far end and the others at its start.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.examples import Examples, Number

KNOTS = 6
FENCE = 10  # an outlier lies this many times the span of the middle 90% beyond it
SINGLES = 12  # how many of an input's commonest categories a condition may name alone
GROUPS = 8
LANES = 32  # rows are padded to a multiple of this, so that no loop has a slow remainder


class Stretch(NamedTuple):
    input: int
    knots: Floats  # quantiles from 0 to 1, where new terms may peak
    low: float = 0.0
    high: float = 1.0
    group: tuple[int, ...] = ()
    cost: float = 0.0  # what a group would gain on noise, having been picked by the target


class Scale(NamedTuple):
    """For the kernels: each stretch's knots as marks, how many it has, and its cost."""

    knots: Floats
    counts: Ints
    costs: Floats


class Rows(NamedTuple):
    cells: Floats  # stretches x rows, from 0 to 1
    y: Floats  # a class's position, or the target in standard deviations from its mean
    weights: Floats
    n_scores: int  # one for each class, but only one for two classes or a number
    classify: bool


@dataclass(frozen=True)
class Axis:
    examples: Examples
    stretches: tuple[Stretch, ...]
    scale: Scale

    @classmethod
    def of(cls, examples: Examples, rows: Ints) -> Self:
        """The axis that these rows alone suggest."""
        stretches: list[Stretch] = []
        for index, feature in enumerate(examples.features):
            x = examples.columns[index][rows]
            if isinstance(feature, Number):
                stretches.append(_number(index, feature, x))
            else:
                stretches += _groups(index, x.astype(np.intp), examples, rows)
        knots = np.ones((len(stretches), KNOTS))
        for place, stretch in enumerate(stretches):
            knots[place, : len(stretch.knots)] = stretch.knots + 2.0 * place
        counts = np.array([len(stretch.knots) for stretch in stretches])
        costs = np.array([stretch.cost for stretch in stretches])
        return cls(examples, tuple(stretches), Scale(knots, counts, costs))

    def read(self, rows: Ints, weights: Floats) -> Rows:
        examples, n = self.examples, len(rows)
        table = np.zeros((len(self.stretches) + 2, n + -n % LANES), np.float32)
        for cells, stretch in zip(table, self.stretches, strict=False):
            x = examples.columns[stretch.input][rows]
            cells[:n] = np.isin(x, stretch.group) if stretch.group else _shares(x, *stretch[2:4])
        n_classes = len(examples.classes)
        if n_classes:
            table[-2, :n] = examples.y[rows]
        else:
            y = examples.scaled_y
            table[-2, :n] = (y[rows] - y.mean()) / y.std()
        table[-1, :n] = weights
        n_scores = n_classes if n_classes > 2 else 1
        return Rows(table[:-2], table[-2], table[-1], n_scores, n_classes > 0)


def _shares(x: Floats, low: float, high: float) -> Floats:
    return np.clip((x - low) / (high - low), 0, 1).astype(np.float32)


def _number(index: int, feature: Number, x: Floats) -> Stretch:
    x = np.sort(x)
    low, high = x[len(x) // 20], x[-1 - len(x) // 20]
    if low < high:
        x = x[(x >= low - FENCE * (high - low)) & (x <= high + FENCE * (high - low))]
    if x[0] == x[-1]:
        x = np.array([feature.low, feature.high])
    shares = _shares(x, x[0], x[-1])
    knots = _quantiles(shares)
    if len(knots) < 4:  # most rows have one value, and the knots are for telling the rest apart
        knots = _quantiles(np.unique(shares))
    return Stretch(index, knots, float(x[0]), float(x[-1]))


def _quantiles(ordered: Floats) -> Floats:
    picked = ordered[np.arange(KNOTS) * (len(ordered) - 1) // (KNOTS - 1)].astype(np.float64)
    return np.unique(picked.round(9))


def _groups(index: int, codes: Ints, examples: Examples, rows: Ints) -> Iterator[Stretch]:
    """Common categories alone, and runs of the categories in the order of their mean target."""
    counts, ends = np.bincount(codes), np.array([0.0, 1.0])
    present = np.flatnonzero(counts)
    commonest = present[np.argsort(-counts[present], kind="stable")]
    costs = {(int(code),): 0.0 for code in commonest[: SINGLES if len(present) > 2 else 1]}
    if len(present) > 3:
        targets = _targets(examples, rows)
        for y in targets:
            means = np.bincount(codes, y - y.mean())[present] / (counts[present] + 5)
            order = present[np.argsort(-means, kind="stable")]
            steps = np.linspace(0, len(codes), GROUPS // len(targets) + 2)[1:-1]
            cuts = [(means > 0).sum(), *np.searchsorted(counts[order].cumsum(), steps) + 1]
            for cut in cuts:
                if 1 < cut < len(order) - 1:
                    costs[tuple(sorted(order[:cut].tolist()))] = len(present) / 2
    return (Stretch(index, ends, group=group, cost=cost) for group, cost in costs.items())


def _targets(examples: Examples, rows: Ints) -> list[Floats]:
    if len(examples.classes) <= 2:
        return [examples.y[rows] if examples.classes else examples.scaled_y[rows]]
    y = examples.y[rows]
    return [1.0 * (y == k) for k in np.argsort(-np.bincount(y), kind="stable")[: 2 * GROUPS]]


@kernel
def rank(scale: Scale, mark: float) -> tuple[float, float]:
    """About what share of the rows lies below a mark, and how fast that share grows there."""
    stretch = int(mark / 2)
    knots, gaps, gap = scale.knots, scale.counts[stretch] - 1, 0
    while gap < gaps - 1 and mark > knots[stretch, gap + 1]:
        gap += 1
    density = 1 / ((knots[stretch, gap + 1] - knots[stretch, gap]) * gaps)
    return gap / gaps + (mark - knots[stretch, gap]) * density, density
