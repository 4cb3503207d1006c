"""The best effect of one input, given the rest of a draft."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.methods.compact.search import prices as pr
from fuzzyweb.engine.methods.compact.search.draft import RIDGE, Draft, Part
from fuzzyweb.engine.methods.compact.search.pieces import IMPOSSIBLE, Pieces, best_pieces
from fuzzyweb.engine.methods.compact.search.prices import Prices
from fuzzyweb.engine.methods.glm.soundness import FEWEST_CASES


class Proposal(NamedTuple):
    """One part in place of another. Either may be None."""

    gain: float  # by the quadratic, less the rise in the prices
    old: Part | None
    new: Part | None


def best_effect(draft: Draft, index: int, prices: Prices, most: int) -> Proposal:
    """Propose an effect of at most `most` rules for the input at `index`."""
    old = draft.effect_of(index)
    found = draft.quadratic(index, draft.sample.everywhere, old)
    axis, found = draft.sample.axes[index].arranged(found, is_effect=True)
    menu = axis.with_blank(axis.pieces())
    profiles, cases = menu.profiles, found.totals.cases

    inflation = found.inflation(profiles)
    chance = (menu.costs + pr.SHAPE) * inflation
    if not old:
        chance += (inflation - 1) * prices.choice
    is_grounded = np.minimum((profiles > 0) @ cases, (profiles < 1) @ cases) > FEWEST_CASES - 0.5
    costs = np.where(is_grounded, prices.caution * (chance + prices.reading), -IMPOSSIBLE / 1e50)
    curved = profiles @ found.hessian
    squares = np.einsum("pl,pl->p", curved, profiles) + RIDGE
    signs = menu.ways * axis.direction
    pieces = Pieces(profiles, curved, profiles @ found.scores, squares, costs, signs, menu.extents)

    held = [rule[0] for rule in old.rules] if old else []
    first = axis.positions(held) + [len(costs) - 1] * (axis.blank in held)
    value, chosen = best_pieces(pieces, np.array(first, np.int64), most)
    new = None
    if len(chosen):
        clauses = [menu.clause(at) for at in np.sort(chosen)]
        blanks = [clause for clause in clauses if clause.is_blank]
        clauses = axis.effect([clause for clause in clauses if not clause.is_blank]) + blanks
        price = chance[chosen].sum() + axis.price(clauses)
        prior = RIDGE * np.eye(len(clauses)) + axis.prior(clauses, found)
        new = Part(tuple((clause,) for clause in clauses), float(price), prior)
    if (new and new.rules) == (old and old.rules):
        return _or_none(draft, prices, Proposal(0.0, old, old))
    gain = value + costs[chosen].sum() - draft.without(old).worth
    return _or_none(draft, prices, Proposal(gain - prices.change(draft.parts, old, new), old, new))


def dropping(draft: Draft, part: Part, prices: Prices) -> Proposal:
    return Proposal(-draft.without(part).worth - prices.change(draft.parts, part, None), part, None)


def _or_none(draft: Draft, prices: Prices, proposal: Proposal) -> Proposal:
    """An effect's pieces may each be worth their cost, and yet not the price of the input."""
    if not proposal.old:
        return proposal
    return max(proposal, dropping(draft, proposal.old, prices), key=lambda each: each.gain)
