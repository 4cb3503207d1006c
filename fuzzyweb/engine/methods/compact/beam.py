"""Find promising new rules by adding one condition at a time to the best so far."""

import math
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel, kernel
from fuzzyweb.engine.methods.compact.draft import EMPTY, Problem, Tuned
from fuzzyweb.engine.methods.compact.loss import match, ramp
from fuzzyweb.engine.methods.compact.ramps import on_offer
from fuzzyweb.engine.methods.compact.slopes import SLOTS
from fuzzyweb.engine.model.membership import ZERO

WIDTH = 4
SHORTLIST = 8  # from each level of the search
RELATIVES = 8
MOST_SCORES = 8  # with more classes than this, each search looks at some of them
MOST_STRETCHES = 24  # on a wide table, only those that do best alone are combined
HOPELESS = -1e30


class Candidates(NamedTuple):
    rules: Floats  # as in a draft
    scores: Ints
    costs: Floats  # what each would add to the penalties

    def take(self, which: slice | Ints) -> "Candidates":
        return Candidates(self.rules[which], self.scores[which], self.costs[which])


def shortlist(problem: Problem, tuned: Tuned, rng: np.random.Generator) -> tuple[Candidates, int]:
    """Rules that match the residuals well, and how many were scored to find them."""
    penalties, cells, loss = problem.penalties, problem.rows.cells, tuned.loss
    offers, scored = on_offer(tuned.draft.rules, problem.scale, penalties), 0
    offers[:, 2] += penalties.condition

    def extend(parents: Candidates, beside_parent: bool = False) -> tuple[Candidates, Floats]:
        nonlocal scored
        scored += 2 * len(parents.rules) * len(offers)
        gains = np.full((len(parents.rules), 2 * len(cells)), HOPELESS)
        picks = np.empty(gains.shape, np.int64)
        fit = loss.residuals, loss.curvatures, tuned.noise, penalties.ridge
        _scan(cells, *fit, parents, offers, beside_parent, gains, picks)
        ranking = (-gains).ravel().argsort(kind="stable")[: np.count_nonzero(gains > HOPELESS)]
        best = _blank(np.zeros(SHORTLIST, np.int64))
        return best.take(slice(_pick(parents, offers, picks, ranking, best))), gains

    singles, gains = extend(_blank(_scores_to_search(loss.residuals, rng)))
    if len(cells) > MOST_STRETCHES:
        merits = gains.max(axis=0).reshape(-1, 2).max(axis=1)
        kept = np.zeros(len(cells), np.bool_)
        kept[np.argsort(-merits, kind="stable")[:MOST_STRETCHES]] = True
        kept[(tuned.draft.rules[tuned.draft.rules >= 0] / 2).astype(np.intp)] = True
        offers = offers[kept[(offers[:, 0] / 2).astype(np.intp)]]
    found = [singles]
    for _ in range(SLOTS - 1):
        found.append(extend(found[-1].take(slice(WIDTH)))[0])
    if tuned.draft.size:
        relatives = _relatives(tuned, penalties.condition, rng)
        found += [relatives, extend(relatives, beside_parent=True)[0]]
    return Candidates(*map(np.concatenate, zip(*found, strict=True))), scored


def _blank(scores: Ints) -> Candidates:
    return Candidates(np.full((len(scores), SLOTS, 2), EMPTY), scores, np.zeros(len(scores)))


def _scores_to_search(residuals: Floats, rng: np.random.Generator) -> Ints:
    if len(residuals) <= MOST_SCORES:
        return np.arange(len(residuals))
    errors = np.einsum("ij,ij->i", residuals, residuals)
    return np.argsort(-errors * rng.random(len(errors)))[:MOST_SCORES]


def _relatives(tuned: Tuned, cost: float, rng: np.random.Generator) -> Candidates:
    """Some of the draft's rules with a slot free, which may take leaving out a condition."""
    draft = tuned.draft
    picked = rng.permutation(draft.size * SLOTS)[:RELATIVES]
    rules = draft.rules[picked // SLOTS]
    each = np.arange(len(picked))
    rules[each, picked % SLOTS] = EMPTY
    rules = rules[each[:, None], (rules[:, :, 0] < 0).argsort(axis=1, kind="stable")]
    lengths = (rules[:, :, 0] >= 0).sum(axis=1)
    return Candidates(rules, draft.scores[picked // SLOTS], cost * lengths).take(lengths > 0)


@finite_kernel
def _scan(
    cells: Floats,
    residuals: Floats,
    curvatures: Floats,
    noise: float,
    ridge: float,
    parents: Candidates,
    offers: Floats,
    beside_parent: bool,
    gains: Floats,
    picks: Ints,
) -> None:
    """For each parent, stretch and direction (up, down), the best ramp to add and its gain.

    That is the gain of a Newton step on its weight, a base and, if asked, the parent's weight.
    """
    n = cells.shape[1]
    work = np.empty((4, n), np.float32)
    pull, mass, square, part = work[0], work[1], work[2], work[3]
    for parent in range(len(parents.rules)):
        rule, score = parents.rules[parent], parents.scores[parent]
        for row in range(n):
            pull[row], mass[row] = residuals[score, row], curvatures[score, row]
            square[row] = mass[row]
        everything = np.float32(1e-20)
        for row in range(n):
            everything += mass[row]
        for slot in range(SLOTS):
            if rule[slot, 0] >= 0:
                match(cells, rule[slot, 0], rule[slot, 1], np.int64(0), part)
                for row in range(n):
                    pull[row] *= part[row]
                    mass[row] *= part[row]
                    square[row] *= part[row] * part[row]
        all_pull = all_mass = all_square = ZERO
        for row in range(n):
            all_pull += pull[row]
            all_mass += mass[row]
            all_square += square[row]
        parent_spread = max(all_square - all_mass * all_mass / everything, ZERO) + ridge * noise
        for offer in range(len(offers)):
            low, high, stretch = offers[offer, 0], offers[offer, 1], int(offers[offer, 0] / 2)
            up = down = True
            for slot in range(SLOTS):
                zero, one = rule[slot, 0], rule[slot, 1]
                if zero >= 0 and int(zero / 2) == stretch:  # the two must make one span of terms
                    up &= high <= one < zero
                    down &= zero < one <= low
            if not (up or down):
                continue
            x, foot, slope = (
                cells[stretch],
                np.float32(low - 2 * stretch),
                np.float32(1 / (high - low)),
            )
            pulled = weighed = shared = squared = ZERO
            for row in range(n):
                degree = ramp(x[row], foot, slope)
                overlap = square[row] * degree
                pulled += pull[row] * degree
                weighed += mass[row] * degree
                shared += overlap
                squared += overlap * degree
            for direction in range(2):
                if direction:  # the sums for 1 - degree follow from those for degree
                    pulled, weighed = all_pull - pulled, all_mass - weighed
                    shared, squared = all_square - shared, all_square - 2 * shared + squared
                link = shared - weighed * all_mass / everything if beside_parent else 0.0
                spread = squared - weighed * weighed / everything - link * link / parent_spread
                rest = pulled - link * all_pull / parent_spread
                gain = rest * rest / (2 * noise * (np.maximum(spread, 0.0) + ridge * noise))
                gain -= parents.costs[parent] + offers[offer, 2]
                column = 2 * stretch + direction
                if (down if direction else up) and gain > gains[parent, column]:
                    gains[parent, column], picks[parent, column] = gain, offer


@kernel
def _pick(parents: Candidates, offers: Floats, picks: Ints, ranking: Ints, best: Candidates) -> int:
    """Fill `best` with the distinct extensions that rank first, and count them."""
    count, keys = 0, np.empty(len(best.rules))
    for place in ranking:
        parent, column = divmod(place, picks.shape[1])
        offer, down, rule = offers[picks[parent, column]], column % 2, best.rules[count]
        keys[count], placed = parents.scores[parent], False
        for slot in range(SLOTS):
            zero, one = parents.rules[parent, slot, 0], parents.rules[parent, slot, 1]
            if zero < 0 and not placed:
                zero, one, placed = offer[down], offer[1 - down], True
            rule[slot, 0], rule[slot, 1] = zero, one
            keys[count] += math.sin(13 * zero + 29 * one)  # the same in any order of the slots
        best.scores[count] = parents.scores[parent]
        best.costs[count] = parents.costs[parent] + offer[2]
        fresh = True
        for earlier in range(count):
            fresh &= abs(keys[earlier] - keys[count]) > 1e-12
        count += fresh
        if count == len(keys):
            break
    return count
