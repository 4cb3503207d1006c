"""The kernels that give the cost of a selection of rules on displaced terms."""

from typing import Any, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.compiling import inplace_kernel, kernel
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.farc_hd.mining import ANY, AssociationRules, Items
from fuzzyweb.engine.methods.grid import ROUNDING, Grid
from fuzzyweb.engine.model.terms.membership import ONE, ZERO
from fuzzyweb.engine.simd import (
    above,
    aligned_zeros,
    broadcast,
    load,
    maximum,
    minimum,
    store,
    total,
    where,
)

WIDTH = 32  # rows
NO_ROW = -1  # the class of the rows that fill up the last block
NEXT = np.uint64(1)  # An unsigned index needs no test of whether it counts from the end.

Pair = tuple[Any, Any]  # of vectors


class SelectionProblem(NamedTuple):
    """The prescreened rules in order of class, the terms that they name, and the training rows."""

    cells: Floats  # blocks x (inputs + 1) x WIDTH, where term t peaks at t; the classes come last
    inputs: Ints  # for each term
    peaks: Floats
    is_number: Bools  # a category is a triangle around its position, which is never displaced
    is_lowest: Bools  # the outer terms are shoulders
    is_highest: Bools
    itemsets: Ints  # rules x conditions: positions among these terms; the one after them is ANY
    class_starts: Ints  # where each class's rules start, and where the last one's end
    weights: Floats
    n_rows: int
    otherwise: int  # the class of a row that no rule covers

    @classmethod
    def of(cls, examples: Examples, labels: int, items: Items, rules: AssociationRules) -> Self:
        grid, used = Grid(examples, labels), np.setdiff1d(rules.itemsets, [ANY])
        inputs, terms = items.inputs[used], items.terms[used]
        n_blocks, n_lines = -(-examples.n_rows // WIDTH), len(examples.features) + 1
        cells = aligned_zeros(n_blocks * n_lines, WIDTH).reshape(n_blocks, n_lines, WIDTH)
        blocks, lanes = np.divmod(np.arange(examples.n_rows), WIDTH)
        for place in set(inputs.tolist()):
            cells[blocks, place, lanes] = grid.positions(place)
        cells[:, -1] = NO_ROW
        cells[blocks, -1, lanes] = examples.y
        is_number = np.array(grid.is_number)[inputs]
        itemsets = np.where(rules.itemsets == ANY, len(used), used.searchsorted(rules.itemsets))
        return cls(
            cells,
            inputs,
            peaks=terms.astype(np.float32),
            is_number=is_number,
            is_lowest=is_number & (terms == 0),
            is_highest=is_number & (terms == labels - 1),
            itemsets=itemsets.astype(np.uint32),
            class_starts=rules.classes.searchsorted(np.arange(len(examples.classes) + 1)),
            weights=rules.confidences.astype(np.float32),
            n_rows=examples.n_rows,
            otherwise=int(examples.otherwise),
        )


@kernel
def family_costs(
    problem: SelectionProblem, selections: Bools, shifts: Floats, size_penalty: float
) -> Floats:
    """Families x shifts x selections: the error rate + delta N / (N - n + 1), for n of N rules.

    Each uncovered row adds 1, and so does each class that has candidates and keeps none.
    """
    outcomes = count_outcomes(problem, selections, shifts)
    costs = np.empty((len(shifts), shifts.shape[1], selections.shape[1]))
    for family in range(len(selections)):
        for selection in range(selections.shape[1]):
            penalty = _penalty(selections[family, selection], problem.class_starts, size_penalty)
            for shift in range(shifts.shape[1]):
                right, uncovered = outcomes[family, shift, selection]
                costs[family, shift, selection] = 1 - right / problem.n_rows + uncovered + penalty
    return costs


@kernel
def _penalty(selection: Bools, class_starts: Ints, size_penalty: float) -> float:
    n_selected = n_classes_lost = 0
    for label in range(len(class_starts) - 1):
        own = selection[class_starts[label] : class_starts[label + 1]]
        count = 0
        for rule in range(len(own)):
            count += own[rule]
        n_selected += count
        n_classes_lost += len(own) > 0 and count == 0
    return size_penalty * len(selection) / (len(selection) - n_selected + 1) + n_classes_lost


class Selected(NamedTuple):
    """The rules of either of two selections, in order of class, and the terms that they name."""

    conditions: Ints  # each rule's terms, and then ANY to mark its end
    weights: Floats  # rules x 2: the weight in each selection, or 0 where that lacks the rule
    class_starts: Ints
    terms: Ints


@kernel
def count_outcomes(problem: SelectionProblem, selections: Bools, shifts: Floats) -> Ints:
    """Families x shifts x 2 selections x 2: the rows that are right, and those left uncovered.

    An individual selects rules, and shifts each term by a share of the distance between peaks. The
    first and the last selection of a family are scored together, since they share the degrees.
    """
    n_terms = len(problem.inputs)
    outcomes = np.zeros((len(shifts), shifts.shape[1], 2, 2), np.int64)
    degrees = aligned_zeros(n_terms, WIDTH)
    feet = np.empty((n_terms, 2), np.float32)
    for family in range(len(selections)):
        selected = _selected(problem, selections[family, 0], selections[family, -1])
        for shift in range(shifts.shape[1]):
            for term in range(n_terms):
                peak = problem.peaks[term] + shifts[family, shift, term] * problem.is_number[term]
                feet[term, 0] = -np.inf if problem.is_lowest[term] else peak - ONE
                feet[term, 1] = np.inf if problem.is_highest[term] else peak + ONE
            _count_both(problem, selected, feet, degrees, outcomes[family, shift])
    return outcomes


@kernel
def _selected(problem: SelectionProblem, first: Bools, second: Bools) -> Selected:
    itemsets, n_terms = problem.itemsets, len(problem.inputs)
    conditions = np.full(itemsets.size + len(itemsets), n_terms, np.uint32)
    weights = np.empty((len(first), 2), np.float32)
    class_starts = np.zeros(len(problem.class_starts), np.uint32)
    is_named = np.zeros(n_terms + 1, np.bool_)
    count = at = 0
    for label in range(len(class_starts) - 1):
        for rule in range(problem.class_starts[label], problem.class_starts[label + 1]):
            if first[rule] or second[rule]:
                for place in range(itemsets.shape[1]):
                    conditions[at] = itemsets[rule, place]
                    is_named[conditions[at]] = True
                    at += conditions[at] < n_terms
                at += 1
                weights[count, 0] = problem.weights[rule] * first[rule]
                weights[count, 1] = problem.weights[rule] * second[rule]
                count += 1
        class_starts[label + 1] = count
    terms = np.empty(len(is_named), np.uint32)
    count = 0
    for term in range(n_terms):
        terms[count] = term
        count += is_named[term]
    return Selected(conditions, weights, class_starts, terms[:count])


@inplace_kernel
def _count_both(
    problem: SelectionProblem, selected: Selected, feet: Floats, degrees: Floats, outcomes: Ints
) -> None:
    """A class's strength is the sum over its rules of weight x the product of their degrees."""
    cells = problem.cells
    conditions, weights, class_starts, terms = selected
    zeros = broadcast(ZERO, WIDTH)
    first_counts = second_counts = (zeros, zeros)
    for block in range(len(cells)):
        line = block * cells.shape[1]
        for term in terms:
            x = load(cells, line + problem.inputs[term], WIDTH)
            degree = minimum(minimum(x - feet[term, 0], feet[term, 1] - x), ONE)
            store(degrees, term, above(degree, np.float32(ROUNDING)))
        at = np.uint64(0)
        first_lead = second_lead = (zeros, broadcast(problem.otherwise, WIDTH))
        for label in range(len(class_starts) - 1):
            first = second = zeros
            for rule in range(class_starts[label], class_starts[label + 1]):
                degree = load(degrees, conditions[at], WIDTH)
                at += NEXT
                while conditions[at] < len(feet):
                    degree = degree * load(degrees, conditions[at], WIDTH)
                    at += NEXT
                at += NEXT
                first = first + degree * weights[rule, 0]
                second = second + degree * weights[rule, 1]
            first_lead = _stronger(first_lead, first, label)
            second_lead = _stronger(second_lead, second, label)
        truth = load(cells, line + cells.shape[1] - 1, WIDTH)
        first_counts = _counted(first_counts, first_lead, truth)
        second_counts = _counted(second_counts, second_lead, truth)
    for outcome in range(2):
        outcomes[0, outcome] = total(first_counts[outcome])
        outcomes[1, outcome] = total(second_counts[outcome])


@kernel
def _stronger(lead: Pair, strength: Any, label: int) -> Pair:
    """Each row's highest strength so far, and the class that has it."""
    highest, winner = lead
    return maximum(strength, highest), where(strength > highest, broadcast(label, WIDTH), winner)


@kernel
def _counted(counts: Pair, lead: Pair, truth: Any) -> Pair:
    """The counts of rows that are right and of those uncovered, with this block's added."""
    right, uncovered = counts
    highest, winner = lead
    ones = broadcast(ONE, WIDTH)
    is_row = where(truth > NO_ROW, ones, 0)
    return right + where(winner == truth, ones, 0), uncovered + where(highest == ZERO, is_row, 0)
