"""Directions in a refit. Rules that add up obey them if each rule does, and keeps its sign."""

from collections.abc import Mapping

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Join, Not, Rule
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.cells.labels import TRUTH, fold


def require_directed(model: RuleBase, directions: Mapping[str, int]) -> None:
    """Refuse a model with a rule that could move the answer against one of the directions."""
    for number, rule in enumerate(model.rules, 1):
        for index in sorted(rule.inputs) if rule.enabled else ():
            name = model.inputs[index].name
            if name in directions and not _obeys(model, rule, index, directions[name]):
                raise InputError(
                    f"Rule {number} can go against the direction that you gave “{name}”. Change"
                    " the rule, or leave the direction out."
                )


def _obeys(model: RuleBase, rule: Rule, index: int, direction: int) -> bool:
    if rule.consequent.inputs:
        return False
    wanted = direction * np.sign(model.reasoning.claim(model, rule).number)
    return _ways(rule.antecedent, index, model.inputs[index]) <= {wanted}


def _ways(antecedent: Antecedent, index: int, variable: Input) -> set[int]:
    """1 if its degree may rise anywhere along the input, and -1 if it may fall anywhere."""
    if isinstance(antecedent, Not):
        return {-way for way in _ways(antecedent.part, index, variable)}
    if isinstance(antecedent, Join):  # AND and OR never fall where a part rises.
        return {way for part in antecedent.parts for way in _ways(part, index, variable)}
    if antecedent.input != index or not antecedent.terms:
        return set()
    if outline := antecedent.outline(variable):
        return {way for way, side in ((1, outline.rising), (-1, outline.falling)) if side}
    degrees = variable.membership(antecedent.terms, variable.centres)
    is_reversed = not (variable.is_ordered or TRUTH.get(fold(variable.term_names[-1]), True))
    return set(np.sign(np.diff(degrees[::-1] if is_reversed else degrees)).tolist()) - {0}
