"""The best effect of one input, given the rest of a draft."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.methods.compact.inputs.axis import Axis, Menu
from fuzzyweb.engine.methods.compact.inputs.quadratic import Quadratic
from fuzzyweb.engine.methods.compact.search.draft import RIDGE, Draft, Part
from fuzzyweb.engine.methods.compact.search.pieces import Pieces, best_pieces
from fuzzyweb.engine.methods.compact.search.prices import Prices
from fuzzyweb.engine.methods.glm.soundness import FEWEST_CASES

FORBIDDEN = 1e30


class Proposal(NamedTuple):
    """One part in place of another. Either may be None."""

    gain: float  # by the quadratic, less the rise in the prices
    old: Part | None
    new: Part | None


def best_effect(draft: Draft, index: int, prices: Prices, most: int) -> Proposal:
    """Propose an effect of at most `most` rules for the input at `index`, or none at all."""
    old = draft.effect_of(index)
    found = draft.quadratic(index, draft.sample.everywhere, old)
    axis, found = draft.sample.axes[index].arranged(found, is_effect=True)
    menu = axis.effect_menu()
    pieces = _priced(axis, menu, found, prices, is_new=not old)
    held = [rule[0] for rule in old.rules] if old else []
    first = axis.positions(held) + [len(menu.costs) - 1] * (axis.blank in held)
    value, gain, chosen = best_pieces(pieces, np.array(first, np.int64), most)

    none = dropping(draft, old, prices) if old else Proposal(0.0, None, None)
    if not len(chosen):
        return none
    clauses = [menu.clause(at) for at in np.sort(chosen)]
    blanks = [clause for clause in clauses if clause.is_blank]
    clauses = axis.effect([clause for clause in clauses if not clause.is_blank]) + blanks
    if clauses == held:
        return max(Proposal(0.0, old, old), none, key=lambda each: each.gain)
    price = (gain - value) / prices.caution - len(chosen) * prices.reading + axis.price(clauses)
    prior = RIDGE * np.eye(len(clauses)) + axis.prior(clauses, found)
    new = Part(tuple((clause,) for clause in clauses), price, prior)
    gain -= draft.without(old).worth + prices.change(draft.parts, old, new)
    return Proposal(gain, old, new) if gain > none.gain or not old else none


def dropping(draft: Draft, part: Part, prices: Prices) -> Proposal:
    return Proposal(-draft.without(part).worth - prices.change(draft.parts, part, None), part, None)


def _priced(axis: Axis, menu: Menu, found: Quadratic, prices: Prices, is_new: bool) -> Pieces:
    """Uneven scatter raises what a piece gains by chance, and what the choice of a new input does.

    A curve that turns is both less likely and harder to read than one that keeps its way.
    """
    profiles, cases = menu.profiles, found.totals.cases
    inflation = found.inflation(profiles)
    chance = menu.costs * inflation + is_new * (inflation - 1) * prices.choice
    is_grounded = np.abs(profiles @ cases - cases.sum() / 2) < cases.sum() / 2 - (FEWEST_CASES - 1)
    curved = profiles @ found.hessian
    return Pieces(
        profiles,
        curved,
        scores=profiles @ found.scores,
        squares=np.einsum("pl,pl->p", curved, profiles) + RIDGE,
        costs=np.where(is_grounded, prices.caution * (chance + prices.reading), FORBIDDEN),
        signs=menu.ways * axis.direction,
        extents=menu.extents,
        ways=menu.ways,
        turn=prices.caution * (found.usual_inflation + prices.reading),
    )
