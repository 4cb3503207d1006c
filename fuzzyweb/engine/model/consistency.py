"""The checks that a rule base's parts fit together. The kernels rely on them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fuzzyweb.engine.model.parts import require
from fuzzyweb.engine.model.rules import Condition, Rule, conditions
from fuzzyweb.engine.model.variables import CategoryInput

if TYPE_CHECKING:
    from fuzzyweb.engine.model.rule_base import RuleBase

_CONSEQUENTS = {
    ("weighted_average", "regression"): ("term", "number"),
    ("weighted_sum", "regression"): ("nothing",),
    ("centroid", "regression"): ("term",),
    ("single_winner", "classification"): ("class",),
    ("weighted_vote", "classification"): ("class",),
    ("centroid", "classification"): ("term",),
}


def check_consistency(model: RuleBase) -> None:
    names = [variable.name for variable in model.inputs]
    require(names, "A model needs at least one input.")
    require(len({model.target, *names}) > len(names), "Each column needs a name of its own.")
    require(len(set(model.classes)) == len(model.classes), "The classes must all differ.")
    _check_reasoning(model)
    for rule in model.rules:
        _check_conclusion(model, rule)
    for condition in {c for rule in model.rules for c in conditions(rule.antecedent)}:
        _check_condition(model, condition)


def _check_reasoning(model: RuleBase) -> None:
    suits = model.concludes in _CONSEQUENTS.get((model.reasoning, model.task), ())
    require(suits, f"The reasoning “{model.reasoning}” does not suit this kind of model.")
    if model.output:
        placed = len(model.output.class_positions) == len(model.classes)
        require(placed, "Each class needs one position on the output axis.")
    if model.additive:
        has_base = len(model.base) == (len(model.classes) or 1) and model.otherwise is None
        require(has_base, "Rules that add up need a base value, or one for each class.")
    else:
        require(model.otherwise is not None and not model.base, "“Otherwise” needs an answer.")
        known = not model.classes or _is_position(model.otherwise, len(model.classes))
        require(known, "“Otherwise” must be one of the classes.")
    if model.threshold is not None:
        require(len(model.classes) == 2, "Only a model of two classes has a threshold.")
        require(0 < model.threshold < 1, "The threshold must lie between 0 and 1.")


def _check_conclusion(model: RuleBase, rule: Rule) -> None:
    require(model.additive or 0 <= rule.weight <= 1, "A rule's weight must be from 0 to 1.")
    if choices := model.output.terms if model.output else model.classes:
        valid = _is_position(rule.consequent, len(choices))
    else:
        valid = (rule.consequent is None) == model.additive
    require(valid, f"A rule concludes {rule.consequent!r}, which this model does not offer.")


def _check_condition(model: RuleBase, condition: Condition) -> None:
    require(0 <= condition.input < len(model.inputs), "A rule names an input that does not exist.")
    variable, first, last = model.inputs[condition.input], condition.terms[0], condition.terms[-1]
    exists = first >= 0 and last < len(variable.term_names)
    require(exists, f"A rule names a term that “{variable.name}” does not have.")
    adjacent = isinstance(variable, CategoryInput) or last - first < len(condition.terms)
    require(adjacent, f"A condition on “{variable.name}” must name adjacent terms.")


def _is_position(value: object, count: int) -> bool:
    return isinstance(value, int) and 0 <= value < count
