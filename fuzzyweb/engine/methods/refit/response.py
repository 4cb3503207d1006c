"""A model's sums on some rows, kept rule by rule, so that a small change is quick to follow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.methods.glm.soundness import FULL_DEGREE, MOST_COVERED, fewest_cases
from fuzzyweb.engine.methods.refit.rows import RefitRows
from fuzzyweb.engine.model.inference.circuit import Circuit
from fuzzyweb.engine.model.reasoning.additive import Additive, Vote
from fuzzyweb.engine.model.reasoning.base import Reasoning
from fuzzyweb.engine.model.reasoning.tally import SUM
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule


class Response:
    """Its `degrees` and `gains` are rules x rows. A gain is what a rule puts into its bin."""

    def __init__(self, model: RuleBase, rows: RefitRows) -> None:
        self.model, self.rows = model, rows
        self.tally = model.reasoning.tally(model, model.rules)
        self.degrees = model.degrees(rows.columns)
        self.gains, self.strength = self._gains(model, model.rules, self.degrees)
        bins = range(len(self.tally.positions))
        self.totals = np.array([self._total(self.gains, at) for at in bins])
        self.sums = self._sums(model, model.reasoning, self.totals, self.strength)
        self.misfit = rows.loss.misfit(self.sums)

    def shifts(self, changes: dict[str, Any], touched: list[int]) -> dict[int, Floats]:
        """How the sums would change with these fields, which matter only to the `touched` rules.

        Returns:
            The change of the one sum under 0, or that of each class whose evidence changes.
        """
        model, degrees, bins = self.model, self.degrees[touched], self.tally.bins[touched]
        rules = [changes.get("rules", model.rules)[at] for at in touched]
        strength = self.strength - abs(_weights([model.rules[at] for at in touched])) @ degrees
        if "inputs" in changes:
            antecedents = [rule.antecedent for rule in rules]
            circuit = Circuit(changes["inputs"], antecedents, model.conjunction, model.disjunction)
            degrees = circuit.degrees(self.rows.columns)
        elif "output" in changes:
            model = replace(model, rules=(), output=changes["output"])
        gains, own_strength = self._gains(model, rules, degrees)
        added = {at: (gains - self.gains[touched])[bins == at].sum(axis=0) for at in set(bins)}
        reasoning = changes.get("reasoning", model.reasoning)
        if isinstance(model.reasoning, Vote):  # Its sums are its totals and its starts.
            starts = np.subtract(reasoning.start, model.reasoning.start)
            return added | {at: np.full(len(strength), starts[at]) for at in starts.nonzero()[0]}

        totals = self.totals.copy()
        if self.tally.aggregation == SUM:
            for at, change in added.items():
                totals[at] += change
        else:
            every_gain = self.gains.copy()
            every_gain[touched] = gains
            for at in added:
                totals[at] = self._total(every_gain, at)
        strength = strength + own_strength
        rows: Any = slice(None)
        if self.tally.aggregation != SUM and "output" not in changes:
            # A maximum changes in few rows, and a centroid is slow.
            rows = (totals != self.totals).any(axis=0)
        shift = np.zeros(len(strength))
        shift[rows] = (
            self._sums(model, reasoning, totals[:, rows], strength[rows]) - self.sums[rows]
        )
        return {0: shift}

    @cached_property
    def soundness(self) -> Bools:
        """Tests x rules: whether enough rows match each fully, and whether it leaves enough out.

        Only rules that add up are read as sentences on their own, so all others pass.
        """
        if not isinstance(self.model.reasoning, Additive):
            return np.ones((2, len(self.degrees)), bool)
        values, counts = self.rows.weights
        is_grounded = (self.degrees >= FULL_DEGREE) @ counts >= fewest_cases(counts.sum())
        return np.array([is_grounded, self.degrees @ values <= MOST_COVERED * values.sum()])

    def _gains(
        self, model: RuleBase, rules: Sequence[Rule], degrees: Floats
    ) -> tuple[Floats, Floats]:
        """Also the strength of these rules together."""
        weights = _weights(rules)
        gains = degrees * weights[:, None]
        for line, rule in zip(gains, rules, strict=True):
            line *= model.reasoning.amount(model, rule, self.rows.columns)
        return gains, abs(weights) @ degrees

    def _total(self, gains: Floats, bin: int) -> Floats:
        return self.tally.aggregation.combine.reduce(gains[self.tally.bins == bin], initial=0.0)

    def _sums(self, model: RuleBase, reasoning: Reasoning, totals: Any, strength: Floats) -> Floats:
        with np.errstate(all="ignore"):  # in the branches of a formula that are not taken
            evidence = reasoning.evidence(model, self.tally, totals, strength)
            return self.rows.sums(evidence)


def _weights(rules: Sequence[Rule]) -> Floats:
    return np.array([rule.weight * rule.enabled for rule in rules], float)
