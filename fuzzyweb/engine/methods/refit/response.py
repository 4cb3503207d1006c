"""A model's outputs on some rows, kept rule by rule, so that a small change is quick to follow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.methods.compact.inputs.sample import ENOUGH_ROWS, FEWEST_ROWS, GROUNDING_SHARE
from fuzzyweb.engine.methods.refit.rows import RefitRows
from fuzzyweb.engine.model.inference.circuit import Circuit
from fuzzyweb.engine.model.reasoning.additive import Additive
from fuzzyweb.engine.model.reasoning.base import Reasoning
from fuzzyweb.engine.model.reasoning.tally import SUM
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule

# A little looser than the limits of `compact`, so that each of its rules passes them.
FULL_DEGREE, MOST_COVERED = 0.9, 0.6


class Response:
    """Its `degrees` and `gains` are rules x rows. A gain is what a rule puts into its bin."""

    def __init__(self, model: RuleBase, rows: RefitRows) -> None:
        self.model, self.rows = model, rows
        self.tally = model.reasoning.tally(model, model.rules)
        self.degrees = model.degrees(rows.columns)
        self.gains, self.strength = self._gains(model, model.rules, self.degrees)
        bins = range(len(self.tally.positions))
        self.totals = np.array([self._total(self.gains, at) for at in bins])
        self.outputs = self._outputs(model, model.reasoning, self.totals, self.strength)
        self.loss, self.residuals, self.variance = rows.misfit(self.outputs)

    def outputs_with(self, changes: dict[str, Any], touched: list[int]) -> Floats:
        """The outputs if the model had these fields, which matter only to the `touched` rules."""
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
        totals = self.totals.copy()
        if self.tally.aggregation == SUM:
            for at in np.unique(bins):
                totals[at] += (gains - self.gains[touched])[bins == at].sum(axis=0)
        else:
            every_gain = self.gains.copy()
            every_gain[touched] = gains
            for at in np.unique(bins):
                totals[at] = self._total(every_gain, at)
        reasoning = changes.get("reasoning", model.reasoning)
        return self._outputs(model, reasoning, totals, strength + own_strength)

    @cached_property
    def leanings(self) -> Floats:
        """For each rule that adds up: 1 if its rows lie above the others, and -1 if below."""
        centred = self.rows.targets - self.rows.targets.mean(axis=1, keepdims=True)
        return np.sign((self.degrees @ centred.T)[np.arange(len(self.degrees)), self.tally.bins])

    @cached_property
    def soundness(self) -> Bools:
        """Tests x rules: whether each is grounded, selective and agreeing, as `compact` means it.

        Only rules that add up are read as sentences on their own, so all others pass.
        """
        if not isinstance(self.model.reasoning, Additive):
            return np.ones((3, len(self.degrees)), bool)
        fewest = np.clip(GROUNDING_SHARE * len(self.rows.y), FEWEST_ROWS, ENOUGH_ROWS)
        grounded = (self.degrees >= FULL_DEGREE).sum(axis=1) >= fewest
        selective = self.degrees.mean(axis=1) <= MOST_COVERED
        return np.array([grounded, selective, self.gains.sum(axis=1) * self.leanings >= 0])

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

    def _outputs(
        self, model: RuleBase, reasoning: Reasoning, totals: Any, strength: Floats
    ) -> Floats:
        with np.errstate(all="ignore"):  # in the branches of a formula that are not taken
            evidence = reasoning.evidence(model, self.tally, totals, strength)
            return self.rows.outputs(reasoning, evidence)


def _weights(rules: Sequence[Rule]) -> Floats:
    return np.array([rule.weight * rule.enabled for rule in rules], float)
