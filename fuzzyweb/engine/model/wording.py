"""Rules as sentences in the user's own words. All of it is plain text, for callers to escape."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fuzzyweb.engine.model.rules import Antecedent, Condition, Join, Rule
from fuzzyweb.engine.model.variables import CategoryInput, Input

if TYPE_CHECKING:
    from fuzzyweb.engine.model.rule_base import RuleBase


def number(value: float) -> str:
    """Four significant digits, and all the digits of a whole number that people can read."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def signed(value: float) -> str:
    return ("-" if value < 0 else "+") + number(abs(value))


def terms_phrase(variable: Input, terms: Sequence[int]) -> str:
    """What follows "is": "low", "at least medium", "low to medium", "red or blue", "not red"."""
    names = variable.term_names
    if len(terms) == len(names):
        return "anything"
    if isinstance(variable, CategoryInput):
        others = [name for index, name in enumerate(names) if index not in terms]
        if len(others) < len(terms):
            return ("not " if len(others) == 1 else "neither ") + " nor ".join(others)
        return " or ".join(names[term] for term in terms)
    first, last = names[terms[0]], names[terms[-1]]
    if len(terms) == 1:
        return first
    if terms[0] == 0:
        return f"at most {last}"
    return f"at least {first}" if terms[-1] == len(names) - 1 else f"{first} to {last}"


def antecedent_phrase(model: RuleBase, antecedent: Antecedent) -> str:
    if isinstance(antecedent, Condition):
        variable = model.inputs[antecedent.input]
        return f"{variable.name} is {terms_phrase(variable, antecedent.terms)}"
    phrases = [
        ("({})" if isinstance(inner, Join) else "{}").format(antecedent_phrase(model, inner))
        for inner in antecedent.parts
    ]
    return f" {antecedent.operator.upper()} ".join(phrases) or "anything"


def consequent_name(model: RuleBase, rule: Rule) -> str:
    """The output term, class or number that a rule concludes, or the amount that it adds."""
    if rule.consequent is None:
        return signed(rule.weight)
    if model.output:
        return model.output.terms[int(rule.consequent)].name
    return answer_name(model, rule.consequent)


def answer_name(model: RuleBase, answer: float) -> str:
    return model.classes[int(answer)] if model.classes else number(answer)


def sentence(model: RuleBase, rule: Rule) -> str:
    name = consequent_name(model, rule)
    if model.reasoning == "weighted_sum":
        conclusion = f"{model.target} {name}"
    elif model.reasoning == "weighted_vote":
        conclusion = f"evidence {signed(rule.weight)} for {name}"
    else:
        weight = f" (weight {rule.weight:.3g})" if rule.weight != 1 else ""
        conclusion = f"{model.target} is {name}{weight}"
    off = "" if rule.enabled else " (switched off)"
    return f"IF {antecedent_phrase(model, rule.antecedent)} THEN {conclusion}{off}"


def sentences(model: RuleBase) -> list[str]:
    """The whole model: its base if it has one, its rules, and "otherwise"."""
    lines = [sentence(model, rule) for rule in model.rules]
    if model.reasoning == "weighted_sum":
        lines.insert(0, f"START with {model.target} = {number(model.base[0])}")
    elif model.reasoning == "weighted_vote":
        bases = zip(model.classes, model.base, strict=True)
        lines.insert(
            0, "START with evidence " + ", ".join(f"{signed(b)} for {c}" for c, b in bases)
        )
    lines.append(f"OTHERWISE {model.target} is {answer_name(model, model.fallback)}")
    if model.threshold is not None:
        lines.append(f"ANSWER {model.classes[1]} where its share is above {model.threshold:g}")
    return lines
