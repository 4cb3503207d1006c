"""How strongly antecedents hold for rows: a circuit of conditions and joins, and its kernels.

Rules share their conditions and often their first few joins, so each is computed once, for a
block of rows at a time, into a slot of its own.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Literal, NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.model.membership import VERTICAL, distance, gaussian, triangular
from fuzzyweb.engine.model.rules import Antecedent, Condition, conditions
from fuzzyweb.engine.model.variables import CategoryInput, Gaussian, Input, NumberInput

Conjunction = Literal["minimum", "product"]

TRIANGLE, GAUSSIAN, CATEGORY = range(3)
MINIMUM, PRODUCT, MAXIMUM = range(3)
ALWAYS = 0  # the slot that holds 1; the conditions' slots follow it, and then the joins'
BLOCK = 128
CHUNK_CELLS = 2**16
LARGEST = 1e300


class Circuit(NamedTuple):
    inputs: Ints  # the rule base's inputs that the conditions read
    fills: Floats
    tests: Ints  # for each condition: its position in `inputs`, its shape, its start in `members`
    sides: Floats  # for each condition: first peak, last peak, rising slope, falling slope
    members: Floats  # 1 for each category that a condition names, else 0
    joins: Ints  # for each join: its operator and two slots
    slots: Ints  # the slot of each antecedent


def wire(
    inputs: Sequence[Input], antecedents: Sequence[Antecedent], conjunction: Conjunction
) -> Circuit:
    distinct = dict.fromkeys(c for antecedent in antecedents for c in conditions(antecedent))
    condition_slots = {condition: slot for slot, condition in enumerate(distinct, 1)}
    join_slots: dict[tuple[int, int, int], int] = {}
    operators = {"and": MINIMUM if conjunction == "minimum" else PRODUCT, "or": MAXIMUM}

    def slot_of(antecedent: Antecedent) -> int:
        if isinstance(antecedent, Condition):
            return condition_slots[antecedent]
        operator = operators[antecedent.operator]

        def join(a: int, b: int) -> int:
            return join_slots.setdefault((operator, a, b), 1 + len(distinct) + len(join_slots))

        return reduce(join, map(slot_of, antecedent.parts)) if antecedent.parts else ALWAYS

    slots = [slot_of(antecedent) for antecedent in antecedents]
    used = {index: place for place, index in enumerate(sorted({c.input for c in distinct}))}
    tests, sides = np.zeros((len(distinct), 3), np.int64), np.zeros((len(distinct), 4))
    members: list[bool] = []
    for row, condition in enumerate(distinct):
        variable, place = inputs[condition.input], used[condition.input]
        if isinstance(variable, CategoryInput):
            tests[row] = place, CATEGORY, len(members)
            members += np.isin(range(len(variable.categories)), condition.terms).tolist()
        else:
            tests[row] = place, GAUSSIAN if isinstance(variable.terms[0], Gaussian) else TRIANGLE, 0
            sides[row] = sides_of(variable, condition.terms)
    return Circuit(
        np.array(list(used), np.int64),
        np.array([inputs[index].fill for index in used], np.float64),
        tests,
        sides,
        np.array(members, np.float64),
        np.array(list(join_slots), np.int64).reshape(-1, 3),
        np.array(slots, np.int64),
    )


def sides_of(variable: NumberInput, terms: Sequence[int]) -> tuple[float, float, float, float]:
    """The arguments of `distance` for a run of terms."""
    first, last = variable.terms[terms[0]], variable.terms[terms[-1]]
    rise, fall = (1 / w if w else float(VERTICAL) for w in (first.widths[0], last.widths[1]))
    open_below, open_above = terms[0] == 0, terms[-1] == len(variable.terms) - 1
    return first.peak, last.peak, 0.0 if open_below else rise, 0.0 if open_above else fall


def chunks(circuit: Circuit, columns: Sequence[Floats]) -> Iterator[tuple[int, Floats]]:
    """The circuit's inputs side by side, in pieces that stay in the cache, each with its start."""
    n_rows, size = len(columns[0]), max(BLOCK, CHUNK_CELLS // max(len(circuit.inputs), 1))
    for start in range(0, n_rows, size):
        cells = np.empty((len(circuit.inputs), min(size, n_rows - start)))
        for place, index in enumerate(circuit.inputs):
            cells[place] = columns[index][start : start + size]
        yield start, cells


def degrees(circuit: Circuit, columns: Sequence[Floats]) -> Floats:
    """Antecedents x rows."""
    matched = np.empty((len(circuit.slots), len(columns[0])))
    for start, cells in chunks(circuit, columns):
        _copy_degrees(circuit, cells, matched, start)
    return matched


@kernel
def _copy_degrees(circuit: Circuit, cells: Floats, matched: Floats, offset: int) -> None:
    values = new_slots(circuit)
    for start in range(0, cells.shape[1], BLOCK):
        size = run_block(circuit, cells, start, values)
        for index, slot in enumerate(circuit.slots):
            source, target = values[slot], matched[index, offset + start :]
            for row in range(size):
                target[row] = source[row]


@kernel
def new_slots(circuit: Circuit) -> Floats:
    values = np.empty((1 + len(circuit.tests) + len(circuit.joins), BLOCK))
    for row in range(BLOCK):
        values[ALWAYS, row] = 1.0
    return values


@kernel
def run_block(circuit: Circuit, cells: Floats, start: int, values: Floats) -> int:
    """Fill every slot for the block of rows at `start`, and return how many rows it has."""
    size = min(BLOCK, cells.shape[1] - start)
    tests, sides, members, joins = circuit.tests, circuit.sides, circuit.members, circuit.joins
    for place, fill in enumerate(circuit.fills):
        x = cells[place, start:]
        for row in range(size):
            x[row] = fill if np.isnan(x[row]) else min(max(x[row], -LARGEST), LARGEST)
    for test in range(len(tests)):
        x, slot = cells[tests[test, 0], start:], 1 + test
        first, last, rise, fall = sides[test, 0], sides[test, 1], sides[test, 2], sides[test, 3]
        if tests[test, 1] == TRIANGLE:
            for row in range(size):
                values[slot, row] = triangular(distance(x[row], first, last, rise, fall))
        elif tests[test, 1] == GAUSSIAN:
            for row in range(size):
                values[slot, row] = gaussian(distance(x[row], first, last, rise, fall))
        else:
            for row in range(size):
                values[slot, row] = members[tests[test, 2] + int(x[row])]
    for join in range(len(joins)):
        slot, a, b = 1 + len(tests) + join, joins[join, 1], joins[join, 2]
        if joins[join, 0] == MINIMUM:
            for row in range(size):
                values[slot, row] = min(values[a, row], values[b, row])
        elif joins[join, 0] == PRODUCT:
            for row in range(size):
                values[slot, row] = values[a, row] * values[b, row]
        else:
            for row in range(size):
                values[slot, row] = max(values[a, row], values[b, row])
    return size
