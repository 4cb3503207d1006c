"""The best effect of one input, given the rest of a draft."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.methods.compact.inputs.axis import Axis, Menu
from fuzzyweb.engine.methods.compact.inputs.numbers import NumberAxis
from fuzzyweb.engine.methods.compact.inputs.quadratic import Quadratic
from fuzzyweb.engine.methods.compact.search.draft import Draft, Part, Sketch
from fuzzyweb.engine.methods.compact.search.pieces import Pieces, best_pieces
from fuzzyweb.engine.methods.compact.search.prices import Prices
from fuzzyweb.engine.methods.glm.soundness import FEWEST_CASES

FORBIDDEN = 1e30
MOST_LINES, CASES_A_LINE = 100, 20
CLEAR = 4  # times its price, that a line must gain to be in the first draft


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
    pieces = _priced(axis, menu, found, prices, draft.loss.ridge, is_new=not old)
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
    prior = draft.loss.ridge * np.eye(len(clauses)) + axis.prior(clauses, found)
    new = Part(tuple((clause,) for clause in clauses), price, prior)
    gain -= draft.without(old).worth + prices.change(draft.parts, old, new)
    return Proposal(gain, old, new) if gain > none.gain or not old else none


def clear_lines(empty: Draft, prices: Prices) -> Draft:
    """A first draft: the straight lines that are clear in a linear model of all the numbers.

    It is needed only where inputs hide each other, as two do that matter by their difference.
    Neither would be proposed alone, and a category could come to stand in for them.
    """
    sample, rows, ridge = empty.sample, empty.rows, empty.loss.ridge
    lines = [axis.line for axis in sample.axes if type(axis) is NumberAxis]
    if not 1 < len(lines) <= min(MOST_LINES, sample.cases.sum() / CASES_A_LINE):
        return empty
    centred = sample.design([(line,) for line in lines])
    centred -= sample.shares @ centred
    curvatures = rows.curvatures @ centred**2 + ridge
    inflations = np.maximum(rows.variances @ centred**2 / curvatures, 1)
    inflations *= [empty.design_effect(line.input) for line in lines]
    parts = [
        Part(((line,),), (inflation - 1) * prices.choice, np.array([[ridge]]))
        for line, inflation in zip(lines, inflations.tolist(), strict=True)
    ]
    weights = np.append(empty.solution.weights, np.zeros(len(parts)))
    linear = Draft.of(sample, empty.loss, Sketch(tuple(parts), weights))
    # A direction may have ruled some out.
    kept = [lines.index(part.rules[0][0]) for part in linear.parts]
    together = linear.certainties[1:] / 2
    alone = (rows.residuals @ centred) ** 2 / (2 * curvatures)
    is_clear = together > CLEAR * (prices.reading + inflations[kept] * prices.choice)
    is_hidden = together > CLEAR * alone[kept]
    return linear.only(np.append(True, is_clear)) if (is_clear & is_hidden).sum() > 1 else empty


def dropping(draft: Draft, part: Part, prices: Prices) -> Proposal:
    return Proposal(-draft.without(part).worth - prices.change(draft.parts, part, None), part, None)


def _priced(
    axis: Axis, menu: Menu, found: Quadratic, prices: Prices, ridge: float, is_new: bool
) -> Pieces:
    """Uneven scatter raises what a piece gains by chance, and what the choice of a new input does.

    A curve that turns is both less likely and harder to read than one that keeps its way, and a
    zigzag far more so.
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
        squares=np.einsum("pl,pl->p", curved, profiles) + ridge,
        costs=np.where(is_grounded, prices.caution * (chance + prices.reading), FORBIDDEN),
        signs=menu.ways * axis.direction,
        extents=menu.extents,
        ways=menu.ways,
        turn=prices.caution * (found.usual_inflation + prices.reading),
    )
