"""What any condition on one input would gain, from one pass over the rows.

An input has a few *levels*: its knots or its categories, and then one for blanks. A condition is a
*profile*, its degree at each level, and a cell between two knots gets the line between theirs. With
all other weights free to adapt, a profile p gains (p · scores)² / (2 pᵀ hessian p) in log
likelihood. That is the score test (Rao, 1948), and it is exact for the squared error.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel
from fuzzyweb.engine.methods.glm.soundness import FULL_DEGREE

ROUNDING = 1e-5  # of the curvature, which may be lost when that of the other rules is taken from it


class Located(NamedTuple):
    levels: Ints
    fractions: Floats  # how far each cell lies towards the next level


class Rows(NamedTuple):
    """A fitted draft, row by row. The first three are in units of log likelihood."""

    residuals: Floats
    curvatures: Floats
    variances: Floats
    weights: Floats  # which add up to 1
    cases: Floats
    degrees: Floats  # rows x rules


class Totals(NamedTuple):
    """For each level, a sum over its rows. `parent` is the degree of a rule's other conditions."""

    residuals: Floats  # parent x residual
    curvatures: Floats  # parent² x curvature
    variances: Floats  # parent² x variance
    weights: Floats  # parent x weight
    squared_weights: Floats  # parent² x weight
    cases: Floats  # parent x cases
    full_cases: Floats  # cases, where the parent holds fully
    overlaps: Floats  # parent² x curvature x fraction x (1 - fraction): shared with the next level


@finite_kernel
def level_sums(located: Located, n_levels: int, parent: Floats, rows: Rows) -> Floats:
    """Levels x sums: those of `Totals`, then for each rule that of parent x curvature x degree.

    A row gives 1 - fraction of each to its level, and the fraction to the next.
    """
    n_rules = rows.degrees.shape[1]
    sums = np.zeros((n_levels + 1, 8 + n_rules))
    own = np.zeros(8)
    for row in range(len(parent)):
        degree = parent[row]
        if degree == 0:
            continue
        level = np.int64(located.levels[row])
        fraction = np.float64(located.fractions[row])
        curvature = degree * np.float64(rows.curvatures[row])
        own[0] = degree * rows.residuals[row]
        own[1] = degree * curvature
        own[2] = degree * degree * rows.variances[row]
        own[3] = degree * rows.weights[row]
        own[4] = degree * own[3]
        own[5] = degree * rows.cases[row]
        own[6] = rows.cases[row] * (degree >= FULL_DEGREE)
        _add(sums[level], 1 - fraction, own, curvature, rows.degrees[row])
        if fraction > 0:
            _add(sums[level + 1], fraction, own, curvature, rows.degrees[row])
            sums[level, 7] += own[1] * fraction * (1 - fraction)
    return sums[:-1]


@finite_kernel
def _add(sums: Floats, share: float, own: Floats, curvature: float, degrees: Floats) -> None:
    for at in range(8):
        sums[at] += share * own[at]
    for rule in range(len(degrees)):
        sums[8 + rule] += share * curvature * degrees[rule]


@finite_kernel
def moments(profiles: Floats, lines: Floats) -> Floats:
    """Σ profile x line and Σ profile² x line, over the levels. Each is lines x profiles."""
    sums = np.empty((2, len(lines), len(profiles)))
    for at in range(len(profiles)):
        for line in range(len(lines)):
            first = second = 0.0
            for level in range(profiles.shape[1]):
                term = profiles[at, level] * lines[line, level]
                first += term
                second += term * profiles[at, level]
            sums[0, line, at], sums[1, line, at] = first, second
    return sums


@dataclass(frozen=True)
class Quadratic:
    """The loss near a fitted draft, as a function of a profile that is added to it.

    Attributes:
        scores: For each level, the residuals that the other rules cannot take up.
        explained: Levels x rules. The other rules take up explained x explainedᵀ of the curvature.
        curvature: That of all rows together, and `variance` likewise.
        penalty: Levels x levels: the prior that draws categories towards each other.
    """

    totals: Totals
    scores: Floats
    explained: Floats
    curvature: float
    variance: float
    penalty: Floats | None = None

    @cached_property
    def hessian(self) -> Floats:
        overlaps = self.totals.overlaps
        beside = np.arange(len(overlaps) - 1)
        hessian = -self.explained @ self.explained.T
        hessian[beside, beside + 1] += overlaps[:-1]
        hessian[beside + 1, beside] += overlaps[:-1]
        diagonal = (1 + ROUNDING) * self.totals.curvatures - overlaps
        diagonal[1:] -= overlaps[:-1]
        hessian.flat[:: len(overlaps) + 1] += diagonal
        return hessian if self.penalty is None else hessian + self.penalty

    @property
    def usual_inflation(self) -> float:
        return max(self.variance / self.curvature, 1.0)

    @cached_property
    def variances(self) -> Floats:
        """For each level, that of its residuals around their own mean. What two of its rows have in
        common is signal, but what one row shows alone may be scatter."""
        totals = self.totals
        shared = np.maximum(totals.residuals**2 - totals.variances, 0)
        return np.maximum(totals.variances - shared / np.maximum(totals.cases, 1), 0)

    def inflation(self, profiles: Floats) -> Floats:
        """How many times more each profile gains by chance than it would with even scatter.

        This is the sandwich estimate of its variance, over the model's own (White, 1980).
        """
        if self.variance == self.curvature:
            return np.ones(len(profiles))
        firsts, seconds = moments(profiles, np.array([self.variances, self.totals.curvatures]))
        means = firsts[1] / self.curvature
        wholes = np.array([[self.variance], [self.curvature]])
        variances, curvatures = seconds - means * (2 * firsts - means * wholes)
        return np.maximum(variances / (curvatures + 1e-12), self.usual_inflation)

    def merged(self, groups: Ints) -> Self:
        """With one level for each group of categories. `groups` gives each level its group."""
        members = (groups == np.arange(groups.max() + 1)[:, None]).astype(float)
        totals = Totals(*(np.array(self.totals) @ members.T))
        explained = members @ self.explained
        return replace(self, totals=totals, scores=members @ self.scores, explained=explained)
