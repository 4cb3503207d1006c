"""Statements about rows' own values, as arrays of text.

A rule's own words will not do: "area is at most 27" is false of an area of 190, although the rule
may still hold a little there.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.model.explaining.contributions import Moves
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.rules import Antecedent, Leaf
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary

Texts: TypeAlias = NDArray[np.object_]


def worded(values: np.ndarray, words: Callable[[Any], str]) -> Texts:
    """The words for each value. Equal values are worded once."""
    distinct, positions = np.unique(values, return_inverse=True)
    return np.array([words(value) for value in distinct.tolist()], object)[positions]


class Facts:
    """The facts of some rows. What many of them share is worded only once."""

    def __init__(self, model: InferenceSystem, columns: Sequence[Floats]) -> None:
        self.model, self.columns = model, columns
        self._openings: dict[int, Texts] = {}
        self._remarks: dict[tuple[Leaf, float], tuple[bool, str]] = {}

    def of_input(self, moves: Moves, at: int, rows: Ints) -> Texts:
        """Such as "rate is 29, far above the usual 12", for the used input at this place.

        The comparison is left out where it would not explain the push, and so would mislead.
        """
        index, yardstick = self.model.used_inputs[at], moves.yardsticks[at]
        variable, facts = self.model.inputs[index], self._opening(index)[rows]
        if not (yardstick and (usual := variable.usual_cells)):
            return facts
        cells, pushes = variable.as_shown(self.columns[index][rows]), moves.pushes[at, rows]
        other = variable.as_shown(yardstick.cell)
        explains = (pushes - yardstick.pushes[rows]) * np.sign(pushes) > 1e-9 * np.abs(pushes)
        is_above, is_below = explains & (cells > other), explains & (cells < other)
        sides = {
            "far above": is_above & (cells > usual[1]),
            "above": is_above,
            "far below": is_below & (cells < usual[0]),
            "below": is_below,
        }
        remarks = [f", {side} the {yardstick.word} {variable.cell_words(other)}" for side in sides]
        return facts + np.array([*remarks, ""], object)[np.select([*sides.values()], range(4), 4)]

    def of_antecedent(self, antecedent: Antecedent, rows: Ints) -> Iterator[tuple[Bools, Texts]]:
        """For each condition: in which of these rows it helps the whole to hold, and how."""
        columns = {each.input: self.columns[each.input][rows] for each in antecedent.conditions}
        grounds: dict[Leaf, Bools] = {}
        for condition, helps in antecedent.fold(_Grounding(self.model, columns)).for_holding:
            grounds[condition] = helps | grounds.get(condition, False)
        for condition, helps in grounds.items():
            if helps.any():
                yield helps, self._of_condition(condition, rows[helps])

    def _of_condition(self, condition: Leaf, rows: Ints) -> Texts:
        variable, cells = self.model.inputs[condition.input], self.columns[condition.input][rows]
        openings, kinds = self._opening(condition.input)[rows], _kinds(variable, condition, cells)
        distinct, firsts, positions = np.unique(kinds, return_index=True, return_inverse=True)
        found = []
        for kind, first in zip(distinct.tolist(), firsts.tolist(), strict=True):
            if (condition, kind) not in self._remarks:
                fact, opening = condition.fact(variable, cells[first].item()), openings[first]
                self._remarks[condition, kind] = (
                    fact.startswith(opening),
                    fact.removeprefix(opening),
                )
            found.append(self._remarks[condition, kind])
        has_opening, remarks = np.array(found, object)[positions].T
        return np.where(has_opening, openings, "") + remarks

    def _opening(self, index: int) -> Texts:
        if index not in self._openings:
            variable = self.model.inputs[index]
            self._openings[index] = worded(
                variable.as_shown(self.columns[index]),
                lambda cell: f"{variable.name} is {variable.value_words(cell)}",
            )
        return self._openings[index]


def _kinds(variable: Input, condition: Leaf, cells: Floats) -> np.ndarray:
    """Equal for cells whose facts differ only in their own words.

    Those are numbers that lie between the same corners, and match by the same percentage.
    """
    if not variable.scale:
        return np.nan_to_num(cells, nan=-9)
    if not (outline := condition.outline(variable)):
        return 1 * np.isnan(cells)
    corners = np.unique([*variable.span, *outline.knots, *outline.core])
    places = corners.searchsorted(cells, "left") + corners.searchsorted(cells, "right")
    degrees = variable.membership(condition.terms, cells)
    nearest_end = np.minimum(degrees, 1 - degrees).clip(1e-6, None)
    decimals = np.where(nearest_end >= 0.095, 2, np.maximum(3, -np.floor(np.log10(nearest_end))))
    shown = np.round(degrees * 10**decimals) / 10**decimals + (degrees > 0) + (degrees == 1)
    return np.where(np.isnan(cells), -1, places) * 4 + shown


class _Grounds(NamedTuple):
    """An antecedent that holds partly has grounds of both kinds."""

    holds: Bools  # at all, in each row
    fails: Bools
    for_holding: list[tuple[Leaf, Bools]]
    for_failing: list[tuple[Leaf, Bools]]


@dataclass
class _Grounding:
    """The `Logic` that gathers the grounds. Branches that add nothing are left out."""

    model: Vocabulary
    columns: Mapping[int, Floats]

    def condition(self, condition: Leaf) -> _Grounds:
        cells = self.columns[condition.input]
        with np.errstate(all="ignore"):  # in the branches of a formula that are not taken
            degrees = condition.degree(self.model.inputs[condition.input], cells)
        degrees = np.broadcast_to(degrees, cells.shape)
        holds, fails = degrees > 0, degrees < 1
        return _Grounds(holds, fails, [(condition, holds)], [(condition, fails)])

    def negation(self, part: _Grounds) -> _Grounds:
        return _Grounds(part.fails, part.holds, part.for_failing, part.for_holding)

    def conjunction(self, parts: Sequence[_Grounds]) -> _Grounds:
        holds = np.all([part.holds for part in parts], axis=0)
        return _Grounds(
            holds,
            np.any([part.fails for part in parts], axis=0),
            [(leaf, rows & holds) for part in parts for leaf, rows in part.for_holding],
            [ground for part in parts for ground in part.for_failing],
        )

    def disjunction(self, parts: Sequence[_Grounds]) -> _Grounds:
        return self.negation(self.conjunction([self.negation(part) for part in parts]))
