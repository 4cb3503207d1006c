"""The first two stages: list the frequent fuzzy association rules, and prescreen them.

An item is one term of one input, and an itemset is an antecedent. Degrees join by product.
"""

from collections.abc import Generator
from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.farc_hd.settings import FarcSettings
from fuzzyweb.engine.methods.grid import ROUNDING, Grid

ANY = -1  # fills up a short itemset; it is the last row of the degrees, which holds ones
WORK_AT_ONCE = 2 * 10**9  # rows x itemsets, about 0.1 s
CELLS_AT_ONCE = 2**22


class Items(NamedTuple):
    inputs: Ints
    terms: Ints
    degrees: Floats  # (items + 1) x rows, with the rows in order of class
    bounds: Ints  # where each class's rows start, and where the last one's end

    @classmethod
    def of(cls, examples: Examples, settings: FarcSettings) -> Self:
        """Every term of the numbers, and the categories that are frequent in some class."""
        grid, counts = Grid(examples, settings.labels), np.bincount(examples.y)
        by_class = np.argsort(examples.y, kind="stable")
        inputs: list[int] = []
        terms: list[int] = []
        for place, feature in enumerate(examples.features):
            own = list(range(grid.sizes[place]))
            if feature.categories:
                in_class = np.zeros((len(own), len(counts)))
                np.add.at(in_class, (examples.columns[place].astype(np.intp), examples.y), 1)
                own = np.flatnonzero((in_class >= settings.support * counts).any(axis=1)).tolist()
            inputs += [place] * len(own)
            terms += own
        degrees = np.ones((len(terms) + 1, examples.n_rows), np.float32)
        for place in set(inputs):
            positions = grid.positions(place)[by_class]
            for item in np.flatnonzero(np.equal(inputs, place)):
                degree = 1 - np.abs(positions - terms[item])
                degrees[item] = np.where(degree > ROUNDING, degree, 0)
        bounds = np.append(0, counts.cumsum())
        return cls(np.array(inputs, np.int64), np.array(terms, np.int64), degrees, bounds)

    def rows_of(self, label: int) -> slice:
        return slice(self.bounds[label], self.bounds[label + 1])


class AssociationRules(NamedTuple):
    itemsets: Ints  # rules x max_conditions, filled up with ANY
    classes: Ints
    own: Floats  # the summed degree of the rows of the rule's class
    others: Floats  # and that of all other rows

    @property
    def confidences(self) -> Floats:
        return self.own / (self.own + self.others)

    def take(self, chosen: Ints) -> Self:
        return type(self)._make(field[chosen] for field in self)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def frequent_rules(items: Items, settings: FarcSettings) -> Generator[None, None, AssociationRules]:
    """Search the tree of itemsets a level at a time, as Apriori does, for all classes at once.

    An itemset is extended for a class while it is frequent there and not yet confident. It is a
    rule for that class if it is frequent and the class is commoner under it than overall.
    """
    n_items, n_rows, counts = len(items.inputs), items.bounds[-1], np.diff(items.bounds)
    parents = np.full((1, settings.max_conditions), ANY, np.int32)
    is_open = np.ones((1, len(counts)), bool)  # parents x classes
    size = max(1, min(CELLS_AT_ONCE // n_rows, CELLS_AT_ONCE // (len(counts) * (n_items + 1))))
    found, work = [], 0
    for level in range(settings.max_conditions):
        children, still_open = [parents[:0]], [is_open[:0]]
        for start in range(0, len(parents), size):
            batch, open_for = parents[start : start + size], is_open[start : start + size]
            sums = _sums_by_class(items, batch[:, :level])  # parents x items x classes
            last_input = items.inputs[batch[:, level - 1]] if level else np.array([-1])
            is_frequent = (sums >= settings.support * counts) & open_for[:, None]
            is_frequent &= (items.inputs > last_input[:, None])[:, :, None]
            parent, item = np.nonzero(is_frequent.any(axis=2))
            sums, is_frequent = sums[parent, item], is_frequent[parent, item]
            itemsets = batch[parent]
            itemsets[:, level] = item
            totals = sums.sum(axis=1, keepdims=True)
            at, label = np.nonzero(is_frequent & (sums > totals * counts / n_rows))
            found.append(
                AssociationRules(itemsets[at], label, sums[at, label], (totals - sums)[at, label])
            )
            extends = is_frequent & (sums <= settings.confidence * totals)
            children.append(itemsets[extends.any(axis=1)])
            still_open.append(extends[extends.any(axis=1)])
            work += len(batch) * n_items * max(n_rows, 100 * len(counts))
            if work > WORK_AT_ONCE:
                work = 0
                yield
        parents, is_open = np.concatenate(children), np.concatenate(still_open)
    return AssociationRules.join(found)


def _sums_by_class(items: Items, parents: Ints) -> Floats:
    """Parents x items x classes: the summed degree of each parent joined with each item."""
    sums = []
    for label in range(len(items.bounds) - 1):
        degrees = items.degrees[:, items.rows_of(label)]
        sums.append(degrees[parents].prod(axis=1) @ degrees[:ANY].T)
    return np.stack(sums, axis=2)


def prescreen(
    items: Items, rules: AssociationRules, coverings: int
) -> Generator[None, None, AssociationRules]:
    """For each class, take the rule with the best weighted relative accuracy, again and again.

    A row that i chosen rules cover weighs 1 / (i + 1), and is dropped once i exceeds `coverings`.
    """
    chosen = []
    for label in range(len(items.bounds) - 1):
        candidates = np.flatnonzero(rules.classes == label)
        itemsets, _, sums, others = rules.take(candidates)
        degrees = np.ascontiguousarray(items.degrees[:, items.rows_of(label)])
        prior = degrees.shape[1] / items.bounds[-1]
        times_covered = np.zeros(degrees.shape[1], np.int64)
        while len(times_covered):
            weights = (1 / (times_covered + 1)).astype(np.float32)
            best = best_rule(degrees, weights, itemsets, sums, others, prior)
            if best < 0:
                break
            chosen.append(candidates[best])
            sums[best] = 0
            times_covered += degrees[itemsets[best]].prod(axis=0) > 0
            is_left = times_covered <= coverings
            degrees, times_covered = degrees.compress(is_left, axis=1), times_covered[is_left]
            if len(candidates) * len(weights) > WORK_AT_ONCE // 100:
                yield
    return rules.take(np.array(chosen, np.intp))


@finite_kernel
def best_rule(
    degrees: Floats, weights: Floats, itemsets: Ints, sums: Floats, others: Floats, prior: float
) -> int:
    """The rule with the highest s (s / (s + others) - prior), or -1 if s is 0 for all.

    s is the weighted sum of its degrees on its class's rows, and `sums` keeps each rule's last one.
    Weights only fall, so s is worked out again only if the rule could still beat the best so far.
    """
    best, highest, joined = -1, -1e30, np.empty(len(weights), np.float32)
    for rule in range(len(itemsets)):
        if (
            sums[rule] == 0
            or max(_relative_accuracy(sums[rule], others[rule], prior), 0) <= highest
        ):
            continue
        for row in range(len(weights)):
            joined[row] = weights[row]
        for place in range(1, itemsets.shape[1]):
            factor = degrees[itemsets[rule, place]]
            for row in range(len(weights)):
                joined[row] *= factor[row]
        first, total = degrees[itemsets[rule, 0]], np.float32(0)
        for row in range(len(weights)):
            total += joined[row] * first[row]
        sums[rule] = total
        quality = _relative_accuracy(sums[rule], others[rule], prior)
        if total > 0 and quality > highest:
            best, highest = rule, quality
    return best


@finite_kernel
def _relative_accuracy(own: float, others: float, prior: float) -> float:
    return own * (own / (own + others) - prior)
