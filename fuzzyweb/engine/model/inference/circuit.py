"""How strongly antecedents hold for rows: a circuit of conditions and joins, and its kernels.

Rules share their conditions and often their first few joins, so each is computed once, for a block
of rows at a time, into a slot of its own. The kernels compute the usual conditions themselves:
straight sides, Gaussians, categories and blanks. Any other is computed by its own numpy formula.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.model.consequents import Cells
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.inference.norms import Conjunction, Disjunction
from fuzzyweb.engine.model.rules import Antecedent, IsMissing, Leaf
from fuzzyweb.engine.model.terms.membership import VERTICAL, distance, triangular
from fuzzyweb.engine.model.terms.outline import Outline
from fuzzyweb.engine.model.terms.sides import FAINT, GAUSSIAN_REACH
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.simd import above, aligned_zeros, load, maximum, minimum, store
from fuzzyweb.engine.tables.cells.labels import UNSEEN

Gate = tuple[int, int, int]  # an operator and two slots
Formula = Callable[[Cells], Value]

MINIMUM, PRODUCT, MAXIMUM, PROBABILISTIC_SUM, COMPLEMENT = range(5)
OPERATORS = {
    "minimum": MINIMUM,
    "product": PRODUCT,
    "maximum": MAXIMUM,
    "probabilistic_sum": PROBABILISTIC_SUM,
}
ALWAYS = 0  # the slot that holds 1
BLOCK = 16  # rows; a slot is then a few vector registers, and all slots fit the nearest cache
FEWEST_BLOCKS = 64
CHUNK_CELLS = 2**18
LARGEST = 1e300


class Wiring(NamedTuple):
    """A circuit as its kernels take it.

    A chunk has a line of cells for each input, and then a line of degrees for each Gaussian, each
    lookup and each formula. The slots are ALWAYS, the tests, those lines of degrees and the gates,
    in that order: a store to a slot that is looked up holds up the loads behind it.
    """

    tests: Ints  # for each condition with straight sides, its line
    sides: Floats  # for each of those: first peak, last peak, rising slope, falling slope
    n_given: int  # the lines of degrees
    gates: Ints  # for each inner join: its operator and two slots
    roots: Ints  # for each antecedent its last gate, which is used at once and needs no slot


class Recipes(NamedTuple):
    """How `_complete` makes lines of degrees from lines of cells."""

    fills: Floats  # for each line of cells, what a blank counts as
    gaussians: Floats  # for each: its line, first peak, last peak, and 1 / sigma on either side
    lookups: Ints  # for each: its line, where it starts in `degrees`, and its number of categories
    degrees: Floats  # for each lookup: of a blank, of any other cell, and of each category


class Circuit:
    """It is built by folding antecedents, for which it is the `Logic`.

    `multipliers` has a formula, by position, for each antecedent whose degree is to be scaled.
    """

    def __init__(
        self,
        inputs: Sequence[Input],
        antecedents: Sequence[Antecedent],
        conjunction: Conjunction = "minimum",
        disjunction: Disjunction = "maximum",
        multipliers: Mapping[int, Formula] = {},
    ) -> None:
        self._inputs = inputs
        self._and, self._or = OPERATORS[conjunction], OPERATORS[disjunction]
        self._n_slots = 1
        self._conditions: dict[Leaf, Gate] = {}
        self._lines: dict[int, int] = {}  # by input
        self._tests: dict[int, int] = {}  # each one's line, by slot
        self._sides: list[tuple[float, ...]] = []
        self._gaussians: dict[int, tuple[float, ...]] = {}  # by slot
        self._lookups: dict[int, tuple[int, int, int]] = {}  # by slot
        self._looked_up: list[float] = []
        self._formulas: dict[int, Formula] = {}  # by slot
        self._gates: dict[Gate, int] = {}
        roots = [self._root(antecedent.fold(self)) for antecedent in antecedents]
        for at, formula in multipliers.items():
            roots[at] = PRODUCT, self._slot(roots[at]), self._add_formula(formula)
        self.inputs_read = sorted({condition.input for condition in self._conditions})
        self._recipes = Recipes(
            np.array([inputs[index].fill for index in self._lines], np.float64),
            np.array(list(self._gaussians.values()), np.float64).reshape(-1, 5),
            np.array(list(self._lookups.values()), np.int64).reshape(-1, 3),
            np.array(self._looked_up, np.float64),
        )

        given = [*self._gaussians, *self._lookups, *self._formulas]
        final_slots = np.argsort([ALWAYS, *self._tests, *given, *self._gates.values()])
        gates = np.array([*self._gates, *roots], np.int64).reshape(-1, 3)
        gates[:, 1:] = final_slots[gates[:, 1:]]
        self.wiring = Wiring(
            np.array(list(self._tests.values()), np.int64),
            np.array(self._sides, np.float64).reshape(-1, 4),
            len(given),
            *np.split(gates, [len(self._gates)]),
        )
        self._n_lines = len(self._lines) + len(given)
        self._most_rows = BLOCK * max(FEWEST_BLOCKS, CHUNK_CELLS // BLOCK // (self._n_lines or 1))

    def degrees(self, columns: Sequence[Floats]) -> Floats:
        """Antecedents x rows."""
        matched = np.empty((len(self.wiring.roots), len(columns[0])))
        for rows, chunk in self.chunks(columns):
            _copy_degrees(self.wiring, chunk, matched, rows.start)
        return matched

    def chunks(self, columns: Sequence[Floats]) -> Iterator[tuple[slice, Floats]]:
        """Runs of rows that stay in a cache, each as lines x blocks x BLOCK."""
        n_rows, n_lines, size = len(columns[0]), self._n_lines, self._most_rows
        for start in range(0, n_rows, size):
            count = min(size, n_rows - start)
            rows = slice(start, start + count)
            blocks = -(-count // BLOCK)
            chunk = np.empty((n_lines, blocks * BLOCK))
            for index, line in self._lines.items():
                chunk[line, :count] = columns[index][rows]
            if not _complete(chunk, count, *self._recipes):
                for index in self._lines:
                    self._inputs[index].check_cells(np.asarray(columns[index][rows], np.float64))
            if self._gaussians:  # numpy's exp is several times as fast as a kernel's.
                exponents = chunk[len(self._lines) : len(self._lines) + len(self._gaussians)]
                np.exp(exponents, out=exponents)
            if self._formulas:
                cells = _Rows(columns, rows)
                with np.errstate(all="ignore"):  # in the branches of a formula that are not taken
                    for line, formula in enumerate(self._formulas.values(), -len(self._formulas)):
                        chunk[line, :count] = formula(cells)
            yield rows, chunk.reshape(n_lines, blocks, BLOCK)

    def condition(self, condition: Leaf) -> Gate:
        if (gate := self._conditions.get(condition)) is None:
            gate = self._conditions[condition] = self._wire(condition)
        return gate

    def negation(self, part: Gate) -> Gate:
        return COMPLEMENT, self._slot(part), ALWAYS

    def conjunction(self, parts: Sequence[Gate]) -> Gate:
        return self._join(self._and, parts or [_same_as(ALWAYS)])

    def disjunction(self, parts: Sequence[Gate]) -> Gate:
        return self._join(self._or, parts)

    def _join(self, operator: int, parts: Sequence[Gate]) -> Gate:
        """A minimum is taken by halves, which more rules share. A product keeps its rounding."""
        if operator == MINIMUM and len(parts) > 3:
            half = len(parts) // 2
            parts = [self._join(operator, parts[:half]), self._join(operator, parts[half:])]
        joined = parts[0]
        for part in parts[1:]:
            joined = operator, self._slot(joined), self._slot(part)
        return joined

    def _wire(self, condition: Leaf) -> Gate:
        index, variable = condition.input, self._inputs[condition.input]
        outline = condition.outline(variable)
        if outline is None:
            return _same_as(self._add_lookup(condition))
        if variable.is_clamped or not (outline.is_straight or outline.is_gaussian):
            return _same_as(self._add_formula(lambda row: condition.degree(variable, row[index])))
        slot = self._new_slot()
        line = self._lines.setdefault(index, len(self._lines))
        if outline.is_straight:
            self._tests[slot] = line
            self._sides.append(_peaks_and_slopes(outline))
        else:
            self._gaussians[slot] = (line, *_peaks_and_narrownesses(outline))
        if variable.fills_blanks:
            return _same_as(slot)
        return PRODUCT, slot, self._slot(self.negation(self.condition(IsMissing(index))))

    def _root(self, gate: Gate) -> Gate:
        """The kernels' inner loop is a fifth faster for having only the two kinds of AND."""
        return gate if gate[0] in (MINIMUM, PRODUCT) else _same_as(self._slot(gate))

    def _add_lookup(self, condition: Leaf) -> int:
        variable = self._inputs[condition.input]
        slot = self._new_slot()
        line = self._lines.setdefault(condition.input, len(self._lines))
        self._lookups[slot] = line, len(self._looked_up), len(variable.labels)
        cells = np.array([np.nan, UNSEEN, *range(len(variable.labels))])
        self._looked_up += np.broadcast_to(condition.degree(variable, cells), len(cells)).tolist()
        return slot

    def _add_formula(self, formula: Formula) -> int:
        self._formulas[slot := self._new_slot()] = formula
        return slot

    def _slot(self, gate: Gate) -> int:
        operator, first, second = gate
        if second == ALWAYS and operator == MINIMUM:  # made by `_same_as`
            return first
        if (slot := self._gates.get(gate)) is None:
            slot = self._gates[gate] = self._new_slot()
        return slot

    def _new_slot(self) -> int:
        self._n_slots += 1
        return self._n_slots - 1


class _Rows(dict[int, Floats]):
    """Some rows of each column, cut out when they are first asked for."""

    def __init__(self, columns: Sequence[Floats], rows: slice) -> None:
        self.columns, self.rows = columns, rows

    def __missing__(self, index: int) -> Floats:
        self[index] = np.asarray(self.columns[index][self.rows], np.float64)
        return self[index]


def _same_as(slot: int) -> Gate:
    return MINIMUM, slot, ALWAYS


def _peaks_and_slopes(outline: Outline) -> tuple[float, ...]:
    """The arguments of `distance`. A shoulder has the slope 0."""
    peaks, slopes = [], []
    for side in (outline.rising, outline.falling):
        width = abs(side.at(1) - side.at(0)) if side else np.inf
        peaks.append(side.at(1) if side else 0.0)
        slopes.append(1 / width if width else float(VERTICAL))
    return *peaks, *slopes


def _peaks_and_narrownesses(outline: Outline) -> tuple[float, ...]:
    """For Gaussian sides: their tops, and 1 / sigma. That of a shoulder is 0."""
    sides: Any = outline.rising, outline.falling
    peaks = (side.top if side else 0.0 for side in sides)
    return *peaks, *(1 / side.sigma if side else 0.0 for side in sides)


@kernel
def _complete(
    chunk: Floats, count: int, fills: Floats, gaussians: Floats, lookups: Ints, degrees: Floats
) -> bool:
    """Make the lookups, fill the blanks, and give each Gaussian its exponent -(away ^ 2) / 2.

    The first `count` cells of each line are rows. False if one holds no valid category.
    """
    is_valid = True
    chunk[:, count:] = 0.0
    for at in range(len(lookups)):
        cells, start, size = chunk[lookups[at, 0]], lookups[at, 1], lookups[at, 2]
        found = chunk[len(fills) + len(gaussians) + at]
        if not size:  # A number is only blank or not.
            of_blank, of_number = degrees[start], degrees[start + 1]
            for row in range(count):
                found[row] = of_blank if np.isnan(cells[row]) else of_number
            continue
        for row in range(count):
            x = cells[row]
            if 0 <= x < size and x == int(x):
                found[row] = degrees[np.uint64(start + 2 + int(x))]
            else:
                found[row] = degrees[start if np.isnan(x) else start + 1]
                is_valid &= np.isnan(x) or x == UNSEEN
    for line, fill in enumerate(fills):
        for row in range(chunk.shape[1]):
            x = chunk[line, row]
            chunk[line, row] = fill if np.isnan(x) else min(max(x, -LARGEST), LARGEST)
    for at in range(len(gaussians)):
        cells, exponents = chunk[int(gaussians[at, 0])], chunk[len(fills) + at]
        first, last, left, right = gaussians[at, 1:]
        for row in range(len(cells)):
            away = max((cells[row] - first) * left, (cells[row] - last) * right, 0.0)
            exponents[row] = -0.5 * away * away if away < GAUSSIAN_REACH else -np.inf
    return is_valid


@kernel
def _copy_degrees(wiring: Wiring, chunk: Floats, matched: Floats, offset: int) -> None:
    values, root = new_slots(wiring), aligned_zeros(1, BLOCK, np.float64)
    for block in range(chunk.shape[1]):
        run_block(wiring, chunk, block, values)
        start = offset + block * BLOCK
        for index in range(len(wiring.roots)):
            store(root, 0, conjunction_output(wiring.roots, index, values))
            for row in range(min(BLOCK, matched.shape[1] - start)):
                matched[index, np.uint64(start + row)] = root[0, row]


@kernel
def new_slots(wiring: Wiring) -> Floats:
    n_slots = 1 + len(wiring.tests) + wiring.n_given + len(wiring.gates)
    values = aligned_zeros(n_slots, BLOCK, np.float64)
    for row in range(BLOCK):
        values[ALWAYS, row] = 1.0
    return values


@kernel
def run_block(wiring: Wiring, chunk: Floats, block: int, values: Floats) -> None:
    """Fill every slot for one block of rows."""
    tests, sides, n_given, gates, _ = wiring
    n_blocks = chunk.shape[1]
    for test in range(len(tests)):
        x = load(chunk, tests[test] * n_blocks + block, BLOCK)
        away = distance(x, sides[test, 0], sides[test, 1], sides[test, 2], sides[test, 3])
        store(values, 1 + test, triangular(away))
    for given in range(n_given):
        line = len(chunk) - n_given + given
        store(values, 1 + len(tests) + given, load(chunk, line * n_blocks + block, BLOCK))
    for gate in range(len(gates)):
        operator, slot = gates[gate, 0], 1 + len(tests) + n_given + gate
        if operator <= PRODUCT:
            store(values, slot, conjunction_output(gates, gate, values))
            continue
        a, b = load(values, gates[gate, 1], BLOCK), load(values, gates[gate, 2], BLOCK)
        if operator == MAXIMUM:
            store(values, slot, maximum(a, b))
        elif operator == PROBABILISTIC_SUM:
            store(values, slot, a + b - a * b)
        else:
            store(values, slot, above(b - a, FAINT))


@kernel
def conjunction_output(gates: Ints, gate: Any, values: Floats) -> Any:
    """The degrees that a MINIMUM or PRODUCT gate gives for a block of rows, as a vector."""
    a, b = load(values, gates[gate, 1], BLOCK), load(values, gates[gate, 2], BLOCK)
    return minimum(a, b) if gates[gate, 0] == MINIMUM else a * b
