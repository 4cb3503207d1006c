"""Carrying rules over to inputs and terms that stand at other positions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fuzzyweb.engine.model.consequents import AnyConsequent, Linear, OutputTerm
from fuzzyweb.engine.model.rules import Antecedent, Condition, IsMissing, Join, Leaf, Not, Rule

Positions = Mapping[int, int]  # from the old position to the new one


@dataclass
class Renumbering:
    """Where the inputs and terms of a model have gone. It is the `Logic` that moves conditions."""

    inputs: Positions
    terms: Mapping[int | None, Positions]  # by old input, or None for the output; absent if unmoved

    def rule(self, rule: Rule) -> Rule | None:
        """The rule with the new positions, or None if something that it needs is gone."""
        try:
            antecedent = rule.antecedent.fold(self)
            return replace(rule, antecedent=antecedent, consequent=self._moved(rule.consequent))
        except (KeyError, ValueError):
            return None

    def condition(self, condition: Leaf) -> Antecedent:
        index, terms = self.inputs[condition.input], condition.terms
        if not terms:
            return IsMissing(index)
        if (moved := self.terms.get(condition.input)) is None:
            return condition if index == condition.input else Condition(index, terms)
        # Only a number's terms move, and only a run's ends give its shape.
        return Condition(index, tuple(range(moved[terms[0]], moved[terms[-1]] + 1)))

    def negation(self, part: Antecedent) -> Antecedent:
        return Not(part)

    def conjunction(self, parts: Sequence[Antecedent]) -> Antecedent:
        return Join("and", tuple(parts))

    def disjunction(self, parts: Sequence[Antecedent]) -> Antecedent:
        return Join("or", tuple(parts))

    def _moved(self, consequent: AnyConsequent) -> AnyConsequent:
        value, slopes = consequent.coefficients
        if slopes:
            return Linear(value, tuple((self.inputs[at], slope) for at, slope in slopes.items()))
        return OutputTerm(self.terms[None][int(value)]) if None in self.terms else consequent
