"""Rules that join two or three inputs, for what the effects cannot say.

Pairs of rough conditions are screened all at once, much as in GA²M (Lou et al., 2013). Each
promising pair is then refined, one condition at a time, with every other weight free to adapt. So
an exception is credited only with what the effects could not have said.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.methods.compact.inputs.clauses import Clause, Clauses
from fuzzyweb.engine.methods.compact.inputs.quadratic import Totals, moments
from fuzzyweb.engine.methods.compact.search.draft import Draft, Part, rules_of
from fuzzyweb.engine.methods.compact.search.effects import Proposal
from fuzzyweb.engine.methods.compact.search.prices import Prices
from fuzzyweb.engine.methods.glm.soundness import FULL_DEGREE, MOST_ALIKE, MOST_COVERED

MOST_SEEDS = 160
MOST_ROUNDS = 3
MOST_SHARE = 0.3  # of the rows, that an exception may hold for
MANY_BLANKS = 0.05  # of a rule's rows; so many may not pass as the typical cell
MOST_KEPT = 0.8  # of a rule's rows, by a condition that was turned round to save another rule
MOST_LIKE_PARENT = MOST_ALIKE - 0.02  # with room for the roughness of the levels
HOPE = 0.25  # of its price, by which an exception may fall short and still be tried
THIRDS = 2  # so many inputs are tried for a third condition


class Joint(NamedTuple):
    """An exception while it is refined."""

    clauses: Clauses
    costs: dict[int, float]  # of each condition, by its input
    gain: float = -math.inf
    inflation: float = 1.0


class Seeds:
    """Rough conditions on the inputs, and those that the draft has, with their degrees."""

    def __init__(self, draft: Draft, inputs: Sequence[int]) -> None:
        """Take the seeds of as many of the `inputs` as there is room for, in their order."""
        sample = draft.sample
        clauses = [each for rule in rules_of(draft.parts) for each in rule]
        for index in inputs:
            axis, has_blanks = sample.axes[index], np.isnan(sample.cells(index)).any()
            if len(clauses) < MOST_SEEDS:
                clauses += [*axis.seeds, *[axis.blank] * int(has_blanks)]
        self.clauses = list(dict.fromkeys(clauses))
        self.inputs = np.array([clause.input for clause in self.clauses])
        self.degrees = np.array([sample.degrees((clause,)) for clause in self.clauses])

    def pairs(self, draft: Draft) -> Iterator[tuple[float, Clause, Clause]]:
        """For each pair of inputs its best pair of seeds, with about what it gains. Best first."""
        rows = draft.rows
        centred = self.degrees - (self.degrees @ rows.curvatures / rows.curvatures.sum())[:, None]
        scores = centred @ (centred * rows.residuals).T
        centred *= centred * np.sqrt(rows.curvatures)
        gains = np.triu(scores**2 / (2 * (centred @ centred.T + 1)))
        gains[self.inputs[:, None] == self.inputs] = 0
        seen = set()
        for flat in np.argsort(-gains, axis=None, kind="stable")[: np.count_nonzero(gains)]:
            first, second = (self.clauses[at] for at in divmod(flat, len(gains)))
            if (inputs := frozenset((first.input, second.input))) not in seen:
                seen.add(inputs)
                yield float(gains.flat[flat]), first, second

    def thirds(self, draft: Draft, clauses: Clauses) -> list[int]:
        """The inputs that best split the rows of a rule which the draft does not have yet."""
        parent, rows = draft.sample.degrees(clauses), draft.rows
        curvatures = rows.curvatures * parent**2
        means = self.degrees @ curvatures / (curvatures.sum() + 1e-12)
        residuals = rows.residuals * parent
        scores = self.degrees @ residuals - means * residuals.sum()
        gains = scores**2 / (self.degrees**2 @ curvatures - means**2 * curvatures.sum() + 1)
        inputs = dict.fromkeys(self.inputs[np.argsort(-gains, kind="stable")].tolist())
        return [each for each in inputs if each not in {c.input for c in clauses}][:THIRDS]


class Refiner:
    """Finds exceptions that would be added to a draft, or take the place of its `old` one."""

    def __init__(self, draft: Draft, prices: Prices, old: Part | None = None) -> None:
        self.draft = draft
        self.prices = prices
        self.old = old

    def from_pair(self, first: Clause, second: Clause, seeds: Seeds) -> Proposal | None:
        starts = [
            self._with_best(Joint((parent,), {}), other.input)
            for seed, other in ((first, second), (second, first))
            for parent in self._minorities(seed)
        ]
        if not (start := max(filter(None, starts), key=self._value, default=None)):
            return None
        if self.is_hopeless(self.proposal(start)) or not (pair := self._refined(start)):
            return None
        joints = [pair]
        if self.proposal(pair).gain > 0:
            thirds = seeds.thirds(self.draft, pair.clauses)
            for triple in filter(None, (self._with_best(pair, index) for index in thirds)):
                if self._value(triple) > self._value(pair) - self.prices.choice:
                    joints += filter(None, [self._refined(triple)])
        return max(map(self.proposal, joints), key=lambda each: each.gain)

    def revised(self) -> Proposal | None:
        """The old exception with its conditions chosen afresh, and perhaps one of three dropped."""
        assert self.old
        (clauses,) = self.old.rules
        shorter = [clauses[:at] + clauses[at + 1 :] for at in range(3)] if len(clauses) > 2 else []
        joints = filter(None, (self._refined(Joint(each, {})) for each in [clauses, *shorter]))
        return max(map(self.proposal, joints), key=lambda each: each.gain, default=None)

    def proposal(self, joint: Joint) -> Proposal:
        draft = self.draft
        new = Part((joint.clauses,), self._price(joint), np.array([[draft.loss.ridge]]))
        gain = joint.gain - draft.without(self.old).worth
        return Proposal(gain - self.prices.change(draft.parts, self.old, new), self.old, new)

    def is_hopeless(self, proposal: Proposal) -> bool:
        """One that falls only a little short may still pay, by making an effect needless."""
        return proposal.gain < -self.prices.change(self.draft.parts, None, proposal.new) * HOPE

    def _price(self, joint: Joint) -> float:
        joins = (len(joint.clauses) - 1) * self.prices.choice
        return joint.inflation * (sum(joint.costs.values()) + joins)

    def _value(self, joint: Joint) -> float:
        reading = self.prices.reading * len(joint.clauses)
        return joint.gain - self.prices.caution * (self._price(joint) + reading)

    def _minorities(self, seed: Clause) -> list[Clause]:
        """The seed and its opposite, as far as each is a condition that leaves enough out."""
        sample = self.draft.sample
        share = sample.degrees((seed,)) @ sample.shares
        opposite = sample.axes[seed.input].opposite(seed)
        sides = (seed, share), (opposite, 1 - share)
        return [clause for clause, own in sides if clause and own <= MOST_COVERED] or [seed]

    def _refined(self, joint: Joint) -> Joint | None:
        """Choose each condition in turn, given the others, until none changes."""
        inputs = sorted((each.input for each in joint.clauses), key=lambda at: at in joint.costs)
        n_settled = min(len(joint.costs), 1)
        for index in inputs * MOST_ROUNDS:
            if not (better := self._with_best(joint, index)):
                return None
            n_settled = n_settled + 1 if better.clauses == joint.clauses else 1
            joint = better
            if n_settled >= len(inputs) == len(joint.costs):
                break
        return joint

    def _with_best(self, joint: Joint, index: int) -> Joint | None:
        """The rule with the best condition on this input, in place of any that it has."""
        sample = self.draft.sample
        others = tuple(each for each in joint.clauses if each.input != index)
        near = next((each for each in joint.clauses if each.input == index), None)
        parent = sample.degrees(others)
        found = self.draft.quadratic(index, parent, self.old)
        axis, found = sample.axes[index].arranged(found, is_effect=False)
        menu = axis.exception_menu(near)
        offered = np.flatnonzero(_are_selective(menu.profiles, found.totals))
        profiles = menu.profiles[offered]

        scores = profiles @ found.scores
        squares = np.einsum("pl,pl->p", profiles @ found.hessian, profiles)
        gains = scores**2 / (2 * (np.abs(squares) + self.draft.loss.ridge))
        inflation = found.inflation(profiles)
        paid = self._price(Joint((*others, axis.blank), joint.costs | {index: 0.0}))
        values = gains - self.prices.caution * inflation * (menu.costs[offered] + paid)
        signs = menu.ways[offered] * axis.direction
        obeys = (scores * sample.sign(others) >= 0) & (scores * signs >= 0)

        # The levels tell only roughly how many cases match fully, so the rows have the last word.
        n_full = (profiles >= FULL_DEGREE) @ found.totals.full_cases
        for margin in (1, 2):
            if not (allowed := obeys & (n_full >= margin * sample.fewest_cases)).any():
                break
            best = np.where(allowed, values, -np.inf).argmax()
            clause = menu.clause(offered[best])
            if sample.is_grounded(parent * sample.degrees((clause,))):
                costs = joint.costs | {index: float(menu.costs[offered[best]])}
                clauses = tuple(sorted((*others, clause)))
                return Joint(clauses, costs, float(gains[best]), float(inflation[best]))
        return None


def _are_selective(profiles: Floats, totals: Totals) -> Bools:
    """Which conditions narrow a rule's other ones enough, and pass off few blanks as typical."""
    parent, parent_square = totals.weights.sum(), totals.squared_weights.sum()
    lines = np.array([totals.weights, totals.squared_weights])
    (share, product), (_, square) = moments(profiles, lines)
    covariance = product - share * parent
    variances = (square - share**2) * (parent_square - parent**2)
    has_few_blanks = profiles[:, -1] * totals.weights[-1] <= MANY_BLANKS * parent
    has_few_blanks[-1] = True  # which is "is missing" itself
    is_narrow = share <= min(MOST_COVERED * parent, MOST_SHARE)
    return is_narrow & has_few_blanks & (covariance**2 <= MOST_LIKE_PARENT**2 * variances)


def turned(draft: Draft, part: Part) -> Iterator[Part]:
    """A pair with one condition turned round, which may make an effect of the other one needless.

    "a AND NOT b" says the same as "a" less "a AND b".
    """
    sample, (clauses,) = draft.sample, part.rules
    for kept, other in permutations(clauses) if len(clauses) == 2 else ():
        opposite = sample.axes[other.input].opposite(other)
        if opposite and draft.effect_of(kept.input):
            rule = tuple(sorted((kept, opposite)))
            share, whole = (sample.degrees(each) @ sample.shares for each in (rule, (kept,)))
            if share <= min(MOST_KEPT * whole, MOST_COVERED):
                yield replace(part, rules=(rule,))
