"""Statements about rows' own values, as arrays of text.

A rule's own words will not do: "area is at most 27" is false of an area of 190, although the rule
may still hold a little there.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.model.rules import Antecedent, Leaf
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.words import percent

Texts: TypeAlias = NDArray[np.object_]


def worded(values: np.ndarray, words: Callable[[Any], str]) -> Texts:
    """The words for each value. Equal values are worded once."""
    distinct, positions = np.unique(values, return_inverse=True)
    return np.array([words(value) for value in distinct.tolist()], object)[positions]


def value_facts(variable: Input, cells: Floats) -> Texts:
    """Each cell beside the usual one: "rate is 29, far above the usual 12"."""
    facts = f"{variable.name} is " + worded(cells, variable.value_words)
    if not (stops := variable.usual_cells):
        return facts
    low, usual, high = stops
    words = variable.cell_words(usual)
    sides = [cells > high, cells > usual, cells < low, cells < usual]
    remarks = [
        f", {side} the usual {words}" for side in ("far above", "above", "far below", "below")
    ]
    compared = facts + np.array([*remarks, ""], object)[np.select(sides, range(4), 4)]
    is_usual = facts == f"{variable.name} is {words}"
    return np.where(is_usual, f"{variable.name} is the usual {words}", compared)


def rule_facts(
    model: Vocabulary, antecedent: Antecedent, columns: Sequence[Floats]
) -> Iterator[tuple[Bools, Texts]]:
    """For each condition, the rows where it helps the antecedent hold, and the facts there."""
    grounds: dict[Leaf, Bools] = {}
    for condition, rows in antecedent.fold(_Grounding(model, columns)).for_holding:
        grounds[condition] = rows | grounds.get(condition, False)
    for condition, rows in grounds.items():
        if rows.any():
            cells = columns[condition.input][rows]
            yield rows, _condition_facts(model.inputs[condition.input], condition, cells)


def _condition_facts(variable: Input, condition: Leaf, cells: Floats) -> Texts:
    """Numbers that match equally, between the same corners, differ only in their own words."""
    distinct, positions = np.unique(cells, return_inverse=True)
    if (outline := condition.outline(variable)) is None:
        return worded(distinct, lambda cell: condition.fact(variable, cell))[positions]
    corners = np.unique([*variable.span, *outline.knots, *outline.core])
    places = corners.searchsorted(distinct, "left") + corners.searchsorted(distinct, "right")
    degrees = variable.membership(condition.terms, distinct).tolist()
    samples: dict[tuple, tuple[str, str]] = {}
    facts = []
    for cell, place, degree in zip(distinct.tolist(), places.tolist(), degrees, strict=True):
        opening = f"{variable.name} is {variable.value_words(cell)}"
        key = place, percent(degree), degree in (0, 1), variable.is_known(cell)
        if key not in samples:
            samples[key] = opening, condition.fact(variable, cell)
        sample_opening, fact = samples[key]
        facts.append(fact.replace(sample_opening, opening, 1))
    return np.array(facts, object)[positions]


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
    columns: Sequence[Floats]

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
