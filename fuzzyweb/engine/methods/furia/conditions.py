"""Crisp conditions on the training rows, and the kernel that grows a rule from them."""

from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.examples import Examples

AT_MOST, AT_LEAST, EQUALS = range(3)


class Selector(NamedTuple):
    """A crisp condition. Its `rank` is a position among the input's distinct values."""

    input: int
    relation: int
    rank: int


CrispRule = tuple[Selector, ...]  # in the order in which they were learned


class RankedRows(NamedTuple):
    """The training rows as ranks, which do not depend on the inputs' units."""

    ranks: Ints  # inputs x rows
    order: Ints  # inputs x rows: the rows from the lowest rank to the highest
    values: list[Floats]  # for each input, the value of each rank
    is_number: Bools
    logs: Floats  # log2 of each count of rows

    @classmethod
    def of(cls, examples: Examples) -> Self:
        ranks = np.empty((len(examples.columns), examples.n_rows), np.uint32)
        order, values = np.empty_like(ranks), []
        for place, column in enumerate(examples.columns):
            order[place] = np.argsort(column)
            ordered = column[order[place]]
            is_new = np.append(True, ordered[1:] != ordered[:-1])
            ranks[place, order[place]] = np.cumsum(is_new) - 1
            values.append(ordered[is_new])
        is_number = np.equal(examples.n_categories, 0)
        return cls(ranks, order, values, is_number, np.log2(np.arange(examples.n_rows + 1).clip(1)))

    @property
    def n_possible_selectors(self) -> int:
        return int(np.dot([len(values) for values in self.values], 1 + self.is_number))

    def passing(self, selector: Selector) -> Bools:
        ranks = self.ranks[selector.input]
        if selector.relation == EQUALS:
            return ranks == selector.rank
        return ranks <= selector.rank if selector.relation == AT_MOST else ranks >= selector.rank

    def covered_by(self, rule: CrispRule) -> Bools:
        covered = np.ones(self.ranks.shape[1], bool)
        for selector in rule:
            covered &= self.passing(selector)
        return covered

    def grow(self, rule: CrispRule, among: Bools, is_positive: Bools, fewest: int) -> CrispRule:
        """Add selectors to a rule until it covers no negative row of those `among`, or none gains.

        It keeps covering at least `fewest` positive rows.
        """
        covered = among & self.covered_by(rule)
        order = _keep(self.order, covered)
        while True:
            gain, *found = best_selector(
                self.ranks, order, self.is_number, is_positive, fewest, self.logs
            )
            if gain <= 0:
                return rule
            rule = (*rule, Selector(*found))
            order = _keep(order, self.passing(rule[-1]))


@kernel
def _keep(order: Ints, is_kept: Bools) -> Ints:
    """Each input's order, with only the rows that are kept."""
    count = 0
    for row in order[0]:
        count += is_kept[row]
    kept, end = np.empty(len(order) * count + 1, np.uint32), np.uint64(0)
    for place in range(len(order)):
        for at in range(order.shape[1]):
            kept[end] = row = order[place, at]  # written either way, to save a branch
            end += np.uint64(is_kept[row])
    return kept[:-1].reshape(len(order), count)


@kernel
def best_selector(
    ranks: Ints, order: Ints, is_number: Bools, is_positive: Bools, fewest: int, logs: Floats
) -> tuple[float, int, int, int]:
    """The largest information gain on the rows in `order`, and the selector that has it.

    A selector that keeps p positive rows among t, out of P among T, gains
    p (log2(p / t) - log2(P / T)), as in FOIL (Quinlan, 1990). Its bound is a value that it keeps.
    """
    n_rows, n_positive = order.shape[1], 0
    for row in order[0]:
        n_positive += is_positive[row]
    best, before = (0.0, 0, 0, 0), logs[n_positive] - logs[n_rows]
    for place in range(len(order)):
        # The counts of the rows with a lower rank, and of those up to this one.
        positive_below = below = positive = 0
        for count in range(1, n_rows + 1):
            row = order[place, count - 1]
            positive += is_positive[row]
            rank = ranks[place, row]
            if count < n_rows and ranks[place, order[place, count]] == rank:
                continue
            # A bound is never best on a value that has no positive row.
            if positive > positive_below:
                at_most = (positive, count, AT_MOST)
                at_least = (n_positive - positive_below, n_rows - below, AT_LEAST)
                equals = (positive - positive_below, count - below, EQUALS)
                for p, t, relation in (at_most, at_least, equals):
                    if p >= fewest and (relation == EQUALS) != is_number[place]:
                        gain = p * (logs[p] - logs[t] - before)
                        if gain > best[0] + 1e-9:
                            best = (gain, place, relation, int(rank))
            positive_below, below = positive, count
    return best
