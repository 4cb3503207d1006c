"""Categories as the search sees them: in an order, with a step between any two neighbours.

Categories that have no order are sorted by their effects, so that alike ones become neighbours
(Fisher, 1958). Those effects are first drawn towards each other by empirical Bayes, so that a rare
category is not placed by its luck.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.methods.compact.inputs.axis import SEED_SHARES, Axis, Menu
from fuzzyweb.engine.methods.compact.inputs.clauses import Clause
from fuzzyweb.engine.methods.compact.inputs.quadratic import Located, Quadratic

MOST_BLOCKS = 40
COMMONEST = 4  # so many categories are seeds
GROUP = 0.5  # the cost of parting two blocks, in log likelihood


@dataclass(frozen=True, eq=False)
class StepAxis(Axis):
    """A flag or an ordered category. Its `fill` is the position of the typical level."""

    members: tuple[tuple[int, ...], ...]  # the categories of each level
    shares: Floats  # of the known rows, for each level

    fills_blanks = True

    @property
    def n_levels(self) -> int:
        return len(self.members) + 1

    @property
    def ranks(self) -> Floats:
        return self.shares.cumsum() - self.shares / 2

    @cached_property
    def seeds(self) -> list[Clause]:
        count = len(self.members)
        starts = (np.searchsorted(self.shares.cumsum(), SEED_SHARES) + 1).clip(1, count - 1)
        return [self._run(start, count) for start in np.unique(starts)]

    def locate(self, cells: Floats) -> Located:
        levels = np.where(cells >= 0, cells, len(self.members)).astype(np.uint16)
        return Located(levels, np.zeros(len(cells), np.float32))

    def degrees(self, clause: Clause, cells: Floats) -> Floats:
        return self.profile(clause)[self.locate(cells).levels]

    def profile(self, clause: Clause) -> Floats:
        if clause.is_blank:
            return np.eye(1, self.n_levels, self.n_levels - 1)[0]
        named = set(clause.categories)
        holds = [each[0] in named for each in self.members]
        return np.array([*holds, self.fills_blanks and holds[int(self.fill)]], float)

    def way(self, clause: Clause) -> int:
        first, last = self.profile(clause)[[0, -2]]
        return int(last - first)

    def opposite(self, clause: Clause) -> Clause | None:
        if clause.is_blank:
            return None
        others = set(chain(*self.members)) - set(clause.categories)
        return Clause(self.input, categories=tuple(sorted(others)))

    def pieces(self) -> Menu:
        count = len(self.members)
        starts = np.arange(1, count)
        menu = self._menu(starts, np.full(count - 1, count))
        menu.profiles[:, -1] = menu.profiles[:, int(self.fill)]
        extents = np.column_stack([starts - 1, starts])
        return menu._replace(costs=np.full(count - 1, self._step_cost), extents=extents)

    def effect(self, pieces: Sequence[Clause]) -> list[Clause]:
        """Each run of levels gets its own rule. Under a direction each step does, since the signs
        of the rules are what guarantees it."""
        count = len(self.members)
        starts = [int(self.profile(each).argmax()) for each in pieces]
        if self.direction:
            runs = [(0, start) if start <= self.fill else (start, count) for start in starts]
        else:
            runs = list(pairwise([0, *sorted(starts), count]))
        return [self._run(first, end) for first, end in runs if not first <= self.fill < end]

    def conditions(self, near: Clause | None) -> Menu:
        count = len(self.members)
        firsts, ends = np.triu_indices(count + 1, 1)
        n_sides = (firsts > 0).astype(int) + (ends < count)
        allowed = (n_sides == 1) | ((n_sides == 2) & self._has_bands)
        return self._menu(firsts[allowed], ends[allowed])

    @property
    def _step_cost(self) -> float:
        return math.log(len(self.members) - 1)

    @property
    def _has_bands(self) -> bool:
        return not self.direction and len(self.members) <= MOST_BLOCKS

    def _menu(self, firsts: Ints, ends: Ints) -> Menu:
        count = len(self.members)
        levels = np.append(np.arange(count), self.fill if self.fills_blanks else -1)
        profiles = ((firsts[:, None] <= levels) & (levels < ends[:, None])).astype(float)
        rises, falls = (firsts > 0).astype(float), (ends < count).astype(float)
        costs = self._step_cost * (rises + falls)
        return Menu(profiles, costs, rises - falls, lambda at: self._run(firsts[at], ends[at]))

    def _run(self, first: int, end: int) -> Clause:
        return Clause(self.input, categories=tuple(sorted(chain(*self.members[first:end]))))


@dataclass(frozen=True, eq=False)
class Blocks(StepAxis):
    """Categories in the order of their effects. A blank or a new one goes with the typical block.

    Attributes:
        evidence: What letting each category have its own effect gains by chance (MacKay, 1992).
    """

    evidence: float
    inflation: float

    fills_blanks = False
    _has_bands = False

    @property
    def _step_cost(self) -> float:
        return GROUP

    def prior(self, clauses: Sequence[Clause], found: Quadratic) -> Floats | float:
        assert found.penalty is not None
        profiles = np.array([self.profile(clause) for clause in clauses])
        return profiles @ found.penalty @ profiles.T

    def price(self, clauses: Sequence[Clause]) -> float:
        """Where a few categories stand out, it is cheaper to pay for naming just those."""
        sizes = [len(clause.categories) for clause in clauses]
        return min(self.evidence, self.inflation * self._log_choices(sizes))

    def conditions(self, near: Clause | None) -> Menu:
        menu = super().conditions(near)
        sizes = menu.profiles[:, :-1] @ [len(each) for each in self.members]
        return menu._replace(costs=np.array([self._log_choices([size]) for size in sizes]))

    def _log_choices(self, sizes: Sequence[float]) -> float:
        """The log of how many ways there are to take groups of these sizes from the categories."""
        count = sum(map(len, self.members))
        return math.lgamma(count + 1) - sum(
            math.lgamma(n + 1) for n in [*sizes, count - sum(sizes)]
        )


@dataclass(frozen=True, eq=False)
class CategoryAxis(StepAxis):
    fills_blanks = False

    @cached_property
    def seeds(self) -> list[Clause]:
        commonest = np.argsort(-self.shares, kind="stable")[:COMMONEST]
        return [self._run(level, level + 1) for level in commonest]

    def arranged(self, found: Quadratic, is_effect: bool) -> tuple[Axis, Quadratic]:
        count = len(self.members)
        scores, explained = found.scores[:-1], found.explained[:-1]
        curvatures = found.totals.curvatures[:-1] + 1e-9
        inflations = np.maximum(found.variances[:-1] / curvatures, found.usual_inflation)
        free = np.maximum(curvatures - (explained**2).sum(axis=1), 1e-3 * curvatures)
        variances, stand_out = prior_variances(scores / free, inflations / free)
        ridges = inflations / variances
        groups = _blocks(_ridge_estimates(scores, curvatures + ridges, explained))

        members = tuple(tuple(np.flatnonzero(groups == at).tolist()) for at in np.unique(groups))
        shares = np.bincount(groups, self.shares).astype(float)
        typical = int(np.searchsorted(shares.cumsum(), 0.5))
        choices = np.log1p(free / ridges) / 2 + stand_out * math.log(count)
        inflation = float(np.average(inflations, weights=curvatures))
        blocks = Blocks(self.input, 0, typical, members, shares, inflations @ choices, inflation)
        merged = found.merged(np.append(groups, len(members)))
        if not is_effect:
            return blocks, merged
        pulls = np.append(np.bincount(groups, ridges), 0)
        return blocks, replace(
            merged, penalty=np.diag(pulls) - np.outer(pulls, pulls) / pulls.sum()
        )


def prior_variances(estimates: Floats, errors: Floats) -> tuple[Floats, Bools]:
    """The variance of each category's true effect, and whether it stands out from the others.

    They share one variance, found by the method of moments (DerSimonian and Laird, 1986). One that
    lies further out than the largest of so many would has its own.

    Args:
        estimates: Each category's effect, as its own rows show it.
        errors: The variance of each of those estimates.
    """
    excess = max(np.sum(estimates**2 / errors) - len(errors), 0.01 * len(errors))
    shared = excess / np.sum(1 / errors)
    stand_out = estimates**2 > (2 * math.log(len(errors)) + 4) * (shared + errors)
    return np.where(stand_out, estimates**2, shared), stand_out


def _ridge_estimates(scores: Floats, diagonal: Floats, explained: Floats) -> Floats:
    """Solve (diagonal - explained x explainedᵀ) x = scores, by Woodbury's identity."""
    scaled = explained / diagonal[:, None]
    core = (1 + 1e-5) * np.eye(explained.shape[1]) - explained.T @ scaled
    return scores / diagonal + scaled @ np.linalg.solve(core, scaled.T @ scores)


def _blocks(estimates: Floats) -> Ints:
    """Each category's place in the order. Very many share places, cut by both rank and value."""
    if len(estimates) <= MOST_BLOCKS:
        return np.argsort(np.argsort(estimates, kind="stable"))
    shares = np.linspace(0, 1, MOST_BLOCKS // 2 + 1)[1:-1]
    cuts = np.append(np.quantile(estimates, shares), estimates.min() + shares * np.ptp(estimates))
    return np.unique(np.searchsorted(np.sort(cuts), estimates), return_inverse=True)[1]
