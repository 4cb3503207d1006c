"""A singleton system and its chromosome (the text's steps 1 to 3).

A chromosome holds each number input's terms, and then each rule's consequent. A triangle's genes
are its peak and how far its two feet reach towards the neighbouring peaks; a Gaussian's are its
peak and its width. Every gene runs from 0 to 1 over limits within which the terms stay in order
and cover the range, so that no operator needs a repair.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.examples import Number
from fuzzyweb.engine.methods.grid import Grid, count_cells
from fuzzyweb.engine.model.consequents import Constant
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Rule
from fuzzyweb.engine.model.terms.partitions import term_names
from fuzzyweb.engine.model.terms.shapes import Gaussian, Triangle

FULL_GRID = 256  # cells; a larger grid has rules in its occupied cells only
# Each limit is the lowest value, the first value and the highest value.
SHIFT = (-0.45, 0.0, 0.45)  # of a peak, in even gaps, so that it stays nearest to its own place
REACH = (0.6, 1.0, 1.0)  # of a foot, in gaps, so that neighbours always overlap
SIGMA = (0.2, 0.5 / np.sqrt(2 * np.log(2)), 0.8)  # in gaps; at first, neighbours cross at one half
OVERSHOOT = 0.25  # how far a consequent may lie outside the target's range, as a share of it


@dataclass(frozen=True, eq=False)
class System:
    grid: Grid
    gaussian: bool

    @cached_property
    def cells(self) -> Ints:
        """Rules x inputs: each rule's terms, in dictionary order."""
        if count_cells(self.grid.shape, self.grid.labels) > FULL_GRID:
            return self.grid.occupied
        return np.array(list(product(*map(range, self.grid.sizes))), np.int64)

    @cached_property
    def term_limits(self) -> Floats:
        """One input's genes x 3: the peaks, then the sigmas or the two feet in each gap."""
        gaps = self.grid.labels - 1
        peaks = np.clip((np.arange(gaps + 1)[:, None] + SHIFT) / gaps, 0, 1)
        widths = [SIGMA] * (gaps + 1) if self.gaussian else [REACH] * (2 * gaps)
        return np.vstack([peaks, widths])

    def limits(self, consequents: Floats) -> Floats:
        """3 x genes, for a system that starts with even terms and these consequents."""
        terms = np.tile(self.term_limits.T, self.grid.shape.numbers)
        lowest, highest = np.full((2, len(consequents)), [[-OVERSHOOT], [1 + OVERSHOOT]])
        return np.hstack([terms, [lowest, consequents, highest]])

    def rule_base(self, values: Floats) -> RuleBase:
        """The model for a chromosome's decoded values."""
        examples, size = self.grid.examples, len(self.term_limits)
        genes = values[: -len(self.cells)].reshape(-1, size)
        parts = zip(examples.numbers.items(), genes, strict=True)
        inputs = examples.inputs_with(
            {at: number.with_partition(self._terms(number, own)) for (at, number), own in parts}
        )
        consequents = examples.y_range.unscaled(values[-len(self.cells) :]).tolist()
        rules = map(Rule, self._antecedents, map(Constant, consequents))
        return examples.rule_base(inputs, rules, "weighted_average", conjunction="product")

    @cached_property
    def _antecedents(self) -> list[Antecedent]:
        return self.grid.antecedents(self.cells)

    def _terms(self, feature: Number, values: Floats) -> list[Triangle | Gaussian]:
        shapes = np.empty((self.grid.labels, 3))
        shape_terms(values, self.gaussian, shapes)
        peaks, widths = feature.unscaled(shapes[:, 0]), shapes[:, 1:] * (feature.high - feature.low)
        return [
            Gaussian(name, peak, left)
            if self.gaussian
            else Triangle(name, peak - left, peak, peak + right)
            for name, peak, (left, right) in zip(term_names(len(peaks)), peaks, widths, strict=True)
        ]


@kernel
def shape_terms(values: Floats, gaussian: bool, shapes: Floats) -> None:
    """From one input's values, each term's peak, left width and right width."""
    labels = len(shapes)
    for term in range(labels):
        before, after = max(term - 1, 0), min(term, labels - 2)  # the gaps on its two sides
        left, right = values[before + 1] - values[before], values[after + 1] - values[after]
        if gaussian:
            left = right = (left + right) / 2 * values[labels + term]
        else:
            # A gap has two genes: the reach of the term below it, and that of the term above it.
            left *= values[labels + 2 * before + (term > 0)]
            right *= values[labels + 2 * after + (term > after)]
        shapes[term, 0], shapes[term, 1], shapes[term, 2] = values[term], left, right
