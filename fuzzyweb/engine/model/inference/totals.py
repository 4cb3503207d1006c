"""Each bin's total for each row: the one place where rules are aggregated."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.model.inference.circuit import (
    ALWAYS,
    BLOCK,
    Circuit,
    Wiring,
    conjunction_output,
    new_slots,
    run_block,
)
from fuzzyweb.engine.model.inference.norms import Conjunction, Disjunction
from fuzzyweb.engine.model.reasoning.base import Reasoning
from fuzzyweb.engine.model.reasoning.tally import MAXIMUM, SUM
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.simd import load, maximum, store


class Totals(NamedTuple):
    bins: Floats  # bins x rows
    strength: Floats  # for each row, the sum of the sizes of the rules' strengths


class Gains(NamedTuple):
    """For each output of the circuit: its bin, and what it counts for there and in the strength."""

    bins: Ints
    factors: Floats
    weights: Floats  # never negative
    offsets: Floats  # for each bin, as in `Tally`


class Aggregator:
    """A model's active rules, made ready for the kernels."""

    def __init__(
        self,
        model: Vocabulary,
        rules: Sequence[Rule],
        reasoning: Reasoning,
        norms: tuple[Conjunction, Disjunction],
    ) -> None:
        # Sums are taken in one fixed order, so that the order of the rules changes no digit.
        def order(index: int) -> tuple:
            rule = rules[index]
            amount = rule.consequent.typical_answer(model)
            return bins[index], amount, rule.antecedent.key, rule.weight

        bins = reasoning.tally(model, rules).bins.tolist()
        self.positions = sorted((i for i, rule in enumerate(rules) if rule.enabled), key=order)
        self.rules = [rules[index] for index in self.positions]
        self.tally = reasoning.tally(model, self.rules)
        self.neutral_degrees = np.array([rule.neutral_degree(model.inputs) for rule in self.rules])

        # A rule whose amount varies has two outputs: its degree, and its degree times the amount.
        antecedents, factors, weights, multipliers = [], [], [], {}
        for rule in self.rules:
            amount, varies = partial(reasoning.amount, model, rule), bool(rule.consequent.inputs)
            antecedents.append(rule.antecedent)
            factors.append(0.0 if varies else rule.weight * amount(()))
            weights.append(abs(rule.weight))
            if varies:
                multipliers[len(antecedents)] = amount
                antecedents.append(rule.antecedent)
                factors.append(rule.weight)
                weights.append(0.0)
        n_outputs = np.array([1 + bool(rule.consequent.inputs) for rule in self.rules], np.intp)
        self._degrees_at, self._gains_at = n_outputs.cumsum() - n_outputs, n_outputs.cumsum() - 1
        self._degrees_in_order = self._degrees_at[np.argsort(self.positions)]
        self.circuit = Circuit(model.inputs, antecedents, *norms, multipliers)
        self.gains = Gains(
            self.tally.bins.repeat(n_outputs),
            np.array(factors),
            np.array(weights),
            np.array(self.tally.offsets, np.float64),
        )
        # numba takes a microsecond longer to find the types of named tuples.
        self._add_up = partial(
            _add_up,
            tuple(self.circuit.wiring),
            tuple(self.gains),
            len(self.tally.positions),
            self.tally.aggregation == MAXIMUM,
        )

    def totals(self, columns: Sequence[Floats]) -> Iterator[tuple[slice, Totals]]:
        """The totals of a run of rows at a time."""
        for rows, chunk in self.circuit.chunks(columns):
            bins, strength = self._add_up(chunk, rows.stop - rows.start)
            yield rows, Totals(np.ascontiguousarray(bins), strength)

    def degrees(self, columns: Sequence[Floats]) -> Floats:
        """Rules x rows, for the rules that are on, in the model's order."""
        return self.circuit.degrees(columns)[self._degrees_in_order]

    def contributions(self, columns: Sequence[Floats]) -> tuple[Floats, Floats]:
        """Rules x rows, in the order of `positions`: each degree, and what goes into the bin."""
        outputs = self.circuit.degrees(columns)
        moves = outputs[self._gains_at] - self.neutral_degrees[:, None]
        return outputs[self._degrees_at], moves * self.gains.factors[self._gains_at, None]

    def totals_without_each(self, columns: Sequence[Floats]) -> tuple[Ints, Ints, Totals]:
        """Each pair of a rule's position and a row that it has a say in, with that row's totals as
        they would be if only that rule were switched off."""
        outputs = self.circuit.degrees(columns)
        if self.tally.offsets:
            outputs[self._degrees_at] -= self.neutral_degrees[:, None]
        fires = np.take(outputs.any(axis=1), self._degrees_at)
        firing = np.flatnonzero(fires)  # On a grid they are few.
        degrees_at, gains_at = self._degrees_at[firing], self._gains_at[firing]
        degrees, own_bins = outputs[degrees_at], self.tally.bins[firing]
        gains = outputs[gains_at] * self.gains.factors[gains_at, None]
        every_total = np.hstack([totals.bins for _, totals in self.totals(columns)])
        for index in np.unique(own_bins):
            own = own_bins == index
            gains[own] = self.tally.aggregation.of_all_but_each(gains[own])
        # A maximum changes only without its strongest rule.
        keeps_largest = self.tally.aggregation == MAXIMUM
        rows, rules = np.nonzero((gains < every_total[own_bins] if keeps_largest else degrees).T)
        bins = every_total.take(rows, axis=1)
        bins[own_bins[rules], np.arange(len(rules))] = gains[rules, rows]
        weights = self.gains.weights[degrees_at, None]
        strength = SUM.of_all_but_each(np.abs(degrees) * weights)[rules, rows]
        return np.array(self.positions, np.intp)[firing[rules]], rows, Totals(bins, strength)


@kernel
def _add_up(
    wires: tuple, gains: tuple, n_bins: int, keep_largest: bool, chunk: Floats, count: int
) -> tuple[Floats, Floats]:
    """Each bin's sum, or maximum, of degree x gain, and the sum of degree x weight over all rules.

    They are given for the first `count` rows, as the last block has rows to spare.
    Both are centred as by `Tally.centred`. The rules of a bin must be adjacent, so that its total
    stays in registers.
    """
    wiring, n_blocks = Wiring(*wires), chunk.shape[1]
    bins, factors, weights, offsets = gains
    totals, strengths = np.empty((n_bins, n_blocks * BLOCK)), np.empty(n_blocks * BLOCK)
    values, roots = new_slots(wiring), wiring.roots
    zero = load(values, ALWAYS, BLOCK) * 0
    firsts = np.searchsorted(bins, np.arange(n_bins + 1)).astype(np.uint64)
    for block in range(n_blocks):
        run_block(wiring, chunk, block, values)
        strength = zero
        for index in range(n_bins):
            total = zero
            rules = range(firsts[index], firsts[index + 1])
            if keep_largest:  # asked inside one loop, it would cost a tenth of the time
                for rule in rules:
                    degree = conjunction_output(roots, rule, values)
                    strength = strength + degree * weights[rule]
                    total = maximum(total, degree * factors[rule])
            else:
                for rule in rules:
                    degree = conjunction_output(roots, rule, values)
                    strength = strength + degree * weights[rule]
                    total = total + degree * factors[rule]
            if len(offsets):
                total = total - offsets[index]
            store(totals, index * n_blocks + block, total)
        store(strengths, block, strength + 1.0 if len(offsets) else strength)
    return totals[:, :count], strengths[:count]
