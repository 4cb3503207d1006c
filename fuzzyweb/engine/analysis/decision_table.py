"""The rules laid out over two inputs, after figure 5 of Alcalá et al. (2003)."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.reasoning.base import Competing
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import IsMissing, Leaf
from fuzzyweb.engine.model.variables.input import Input

MOST_VALUES = 9  # along an axis that shows values in place of terms
PROBES = (np.arange(8) + 0.5) / 8  # across a cell, each way, to find how much of it rules reach


class Level(NamedTuple):
    """A row or a column of the table, or the value at which another input is held."""

    cell: float  # its centre, as round as its heading says
    term: int | None = None  # the term that it stands for, if it is more than a single value
    stretch: tuple[float, float] | None = None  # the numbers that are nearer to it than to others
    n_alike: int = 0  # how many more categories it stands for


Place = Mapping[int, Level]  # by the position of the input


def levels(model: RuleBase, index: int, is_grid: bool = False) -> list[Level]:
    """The levels of an input: its terms if they share out its range, and else telling values.

    A blank is a level too where a rule asks about one.
    """
    variable = model.inputs[index]
    if variable.labels:
        found = [Level(cell, term) for term, cell in enumerate(variable.centres.tolist())]
    elif (is_grid and variable.term_names) or variable.is_partitioned:
        order = variable.centres.argsort(kind="stable")
        found = _along(
            variable, variable.as_shown(variable.centres[order]).tolist(), order.tolist()
        )
    else:
        cells = np.unique(variable.as_shown(variable.landmarks))
        picked = np.unique(np.linspace(0, len(cells) - 1, MOST_VALUES).round().astype(int))
        found = _along(variable, cells[picked].tolist(), [None] * len(picked))
    return [*found, Level(math.nan)] if IsMissing(index) in model.distinct_conditions else found


def joined(model: RuleBase, index: int, found: Sequence[Level]) -> list[Level]:
    """Of categories that no rule tells apart, the first stands for all."""
    lists = [set(each.terms) for each in model.distinct_conditions if each.input == index]
    groups = defaultdict[object, list[Level]](list)
    for level in found:
        key = None if level.term is None else tuple(level.term in each for each in lists)
        groups[key].append(level)
    return [first._replace(n_alike=len(others)) for first, *others in groups.values()]


def _along(variable: Input, cells: list[float], terms: Sequence[int | None]) -> list[Level]:
    low, high = variable.span
    middles = ((a + b) / 2 for a, b in pairwise(cells))
    borders = [min(low, cells[0]), *middles, max(high, cells[-1])]
    return list(map(Level, cells, terms, pairwise(borders)))


def level_of(model: RuleBase, index: int, cell: float, is_grid: bool = False) -> Level:
    """The level of an input that is held at one value.

    Where rules compete, it stands for its truest term. Where they add up, every one counts.
    """
    variable = model.inputs[index]
    has_terms = is_grid or (variable.is_partitioned and isinstance(model.reasoning, Competing))
    if not (variable.scale and has_terms and variable.is_known(cell)):
        return Level(cell)
    degrees = variable.term_degrees(np.array([cell]))[:, 0]
    return Level(cell, int(degrees.argmax()) if degrees.any() else None)


def places(axes: Mapping[int, Sequence[Level]]) -> list[Place]:
    """Each combination of the axes' levels, the last axis changing fastest."""
    return [dict(zip(axes, each, strict=True)) for each in product(*axes.values())]


def rules_in(model: RuleBase, cells: Sequence[Place], held: Place) -> list[tuple[int, ...]]:
    """For each cell, the rules that name it, or that ignore an axis and so span it.

    `held` has the levels of other inputs. An input that is in neither may be anything.
    """
    logic = _Extents(model, cells, held)
    extents = [rule.antecedent.fold(logic).can_hold for rule in model.rules]
    found = [(index, bits) for index, bits in enumerate(extents) if bits]
    return [tuple(index for index, bits in found if bits >> at & 1) for at in range(len(cells))]


def reach(model: RuleBase, case: Case, cells: Sequence[Place]) -> Floats:
    """For each cell, the share of it in which some rule fires. Other inputs are as in `case`."""
    if not cells:
        return np.empty(0)
    return model.infer(_probes(case, cells)).covered.reshape(len(cells), -1).mean(axis=1)


def rules_reaching(model: RuleBase, case: Case, cell: Place) -> list[int]:
    """The active rules that fire somewhere in a cell, the strongest first."""
    sizes = [abs(rule.weight) * rule.enabled for rule in model.rules]
    strengths = model.degrees(_probes(case, [cell])).mean(axis=1) * sizes
    return [index for index in np.argsort(-strengths, kind="stable").tolist() if strengths[index]]


def _probes(case: Case, cells: Sequence[Place]) -> list[Floats]:
    """Rows that are spread evenly over each cell in turn."""
    axes = list(cells[0])
    columns = case.columns(len(cells) * len(PROBES) ** len(axes))
    for index, shares in zip(axes, np.meshgrid(*[PROBES] * len(axes)), strict=True):
        stretches = [cell[index].stretch or (cell[index].cell,) * 2 for cell in cells]
        starts, ends = np.array(stretches).T[:, :, None]
        columns[index] = (starts + (ends - starts) * shares.ravel()).ravel()
    return columns


class Extent(NamedTuple):
    """The cells where an antecedent can be true, and those where it can be false, as bits."""

    can_hold: int
    can_fail: int


class _Extents:
    """The `Logic` that finds an antecedent's extent."""

    def __init__(self, model: RuleBase, cells: Sequence[Place], held: Place) -> None:
        self.model, self.everywhere = model, (1 << len(cells)) - 1
        self.bits = {index: {level: self.everywhere} for index, level in held.items()}
        for at, cell in enumerate(cells):
            for index, level in cell.items():
                by_level = self.bits.setdefault(index, {})
                by_level[level] = by_level.get(level, 0) | 1 << at
        self.known: dict[Leaf, Extent] = {}

    def condition(self, condition: Leaf) -> Extent:
        if (extent := self.known.get(condition)) is None:
            extent = self.known[condition] = self._extent(condition)
        return extent

    def _extent(self, condition: Leaf) -> Extent:
        if condition.input not in self.bits:
            return Extent(self.everywhere, self.everywhere)
        can_hold = can_fail = 0
        for level, bits in self.bits[condition.input].items():
            if level.term is None:
                degree = condition.degree_at(self.model.inputs[condition.input], level.cell)
            else:
                degree = float(level.term in condition.terms)
            can_hold |= bits if degree > 0 else 0
            can_fail |= bits if degree < 1 else 0
        return Extent(can_hold, can_fail)

    def negation(self, part: Extent) -> Extent:
        return Extent(part.can_fail, part.can_hold)

    def conjunction(self, parts: Sequence[Extent]) -> Extent:
        can_hold, can_fail = self.everywhere, 0
        for part in parts:
            can_hold, can_fail = can_hold & part.can_hold, can_fail | part.can_fail
        return Extent(can_hold, can_fail)

    def disjunction(self, parts: Sequence[Extent]) -> Extent:
        return self.negation(self.conjunction([self.negation(part) for part in parts]))
