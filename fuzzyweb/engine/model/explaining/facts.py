"""Statements about rows' own values.

A rule's own words will not do: "area is at most 27" is false of an area of 190, although the rule
may still hold a little there.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.model.explaining.contributions import Moves
from fuzzyweb.engine.model.explaining.phrasebook import BLANK, Phrasebook
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.rules import Antecedent, Leaf
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.words import percentages

PLACES = 3  # of a fact: its subject, the row's value and a remark


class Facts:
    """Each fact is given as the numbers of its phrases in `book`, in an array of PLACES x rows."""

    def __init__(self, model: InferenceSystem) -> None:
        self.model = model
        self.book = Phrasebook()
        self._remarks: dict[tuple[Leaf, float], tuple[bool, int]] = {}

    def of_input(self, columns: Sequence[Floats], moves: Moves, at: int, rows: Ints) -> Ints:
        """Such as "rate is 29, far above the usual 12", for the used input at this place.

        The comparison is left out where it would not explain the push, and so would mislead.
        """
        index, yardstick = self.model.used_inputs[at], moves.yardsticks[at]
        variable = self.model.inputs[index]
        cells, pushes = variable.as_shown(columns[index][rows]), moves.pushes[at, rows]
        facts = self._plain(index, cells)
        if not (yardstick and (usual := variable.usual_cells)):
            return facts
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
        facts[-1] = np.select([*sides.values()], [*map(self.book.number, remarks)], BLANK)
        return facts

    def of_antecedent(
        self, columns: Sequence[Floats], antecedent: Antecedent, rows: Ints
    ) -> Iterator[tuple[Bools, Ints]]:
        """For each condition: in which of these rows it helps the whole to hold, and how."""
        cells = {each.input: columns[each.input][rows] for each in antecedent.conditions}
        grounds: dict[Leaf, Bools] = {}
        for condition, helps in antecedent.fold(_Grounding(self.model, cells)).for_holding:
            grounds[condition] = helps | grounds.get(condition, False)
        for condition, helps in grounds.items():
            if helps.any():
                yield helps, self._of_condition(condition, cells[condition.input][helps])

    def _of_condition(self, condition: Leaf, cells: Floats) -> Ints:
        variable = self.model.inputs[condition.input]
        kinds, positions = np.unique(_kinds(variable, condition, cells), return_inverse=True)
        examples = np.empty(len(kinds))
        examples[positions] = cells
        found = [
            self._remark(condition, kind, cell)
            for kind, cell in zip(kinds.tolist(), examples.tolist(), strict=True)
        ]
        follows_value, remarks = np.array(found).T[:, positions]
        subjects, values, _ = self._plain(condition.input, variable.as_shown(cells))
        return np.stack([subjects, np.where(follows_value, values, BLANK), remarks])

    def _remark(self, condition: Leaf, kind: float, cell: float) -> tuple[bool, int]:
        """Whether the facts of this kind give the cell's own words, and the phrase after those."""
        if (condition, kind) not in self._remarks:
            variable = self.model.inputs[condition.input]
            said = condition.fact(variable, cell).removeprefix(f"{variable.name} is ")
            value = variable.value_words(cell)
            remark = self.book.number(said.removeprefix(value))
            self._remarks[condition, kind] = said.startswith(value), remark
        return self._remarks[condition, kind]

    def _plain(self, index: int, shown: Floats) -> Ints:
        """Such as "rate is 29", with no remark."""
        variable = self.model.inputs[index]
        facts = np.full((PLACES, len(shown)), BLANK)
        facts[0] = self.book.number(f"{variable.name} is ")
        facts[1] = self.book.numbers(index, shown, variable.value_words)
        return facts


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
    shown = percentages(degrees) / 100 + (degrees > 0) + (degrees == 1)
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
