"""What the exports to other languages share: safe names, safe comments and plain shapes."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import NamedTuple

from fuzzyweb.engine.model import wording
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Condition, Join, Rule, conditions
from fuzzyweb.engine.model.variables import Gaussian, NumberInput

LONGEST_NAME = 50  # PostgreSQL and MATLAB keep 63 characters


class Names:
    """Turns the user's words into identifiers that differ from each other and from `reserved`."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self.taken = {word.lower() for word in reserved}

    def new(self, words: str) -> str:
        letters = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[A-Za-z0-9]+", letters))[:LONGEST_NAME]
        stem = stem if stem[:1].isalpha() else f"v{stem}"
        candidates = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
        name = next(each for each in candidates if each.lower() not in self.taken)
        self.taken.add(name.lower())
        return name


def one_line(text: str) -> str:
    """Text that cannot leave the comment, or the line, that it is put in."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def comment(mark: str, text: str) -> str:
    return f"{mark} {one_line(text)}"


def title(model: RuleBase) -> str:
    if model.threshold is None:
        return f"Predicts {model.target}."
    return f"Predicts {model.target}. The numbers have the threshold {model.threshold:g} worked in."


class Outline(NamedTuple):
    """A run of terms: 1 from `first` to `last`, and a side of the given width beyond each.

    An infinite width is a shoulder. A Gaussian's width is its sigma.
    """

    first: float
    last: float
    below: float
    above: float
    is_gaussian: bool = False

    @classmethod
    def of(cls, variable: NumberInput, terms: Sequence[int]) -> "Outline":
        first, last = variable.terms[terms[0]], variable.terms[terms[-1]]
        below = first.widths[0] if terms[0] > 0 else math.inf
        above = last.widths[1] if terms[-1] < len(variable.terms) - 1 else math.inf
        return cls(first.peak, last.peak, below, above, isinstance(first, Gaussian))


def enabled_rules(model: RuleBase) -> list[Rule]:
    return [rule for rule in model.rules if rule.enabled]


def conditions_by_input(rule: Rule) -> dict[int, Condition] | None:
    """What a rule asks of each input, unless it has an OR, a bracket or an input twice."""
    whole = rule.antecedent
    parts = whole.parts if isinstance(whole, Join) and whole.operator == "and" else (whole,)
    asked = {part.input: part for part in parts if isinstance(part, Condition)}
    return asked if len(asked) == len(parts) else None


def used_conditions(model: RuleBase) -> list[Condition]:
    used = {each for rule in enabled_rules(model) for each in conditions(rule.antecedent)}
    return sorted(used, key=lambda each: (each.input, each.terms))


def used_inputs(model: RuleBase) -> list[int]:
    return sorted({condition.input for condition in used_conditions(model)})


def has_gaussians(model: RuleBase) -> bool:
    used = (model.inputs[index] for index in used_inputs(model))
    return any(isinstance(v, NumberInput) and isinstance(v.terms[0], Gaussian) for v in used)


def condition_names(model: RuleBase, names: Names) -> dict[Condition, str]:
    """An identifier such as `age_is_at_least_medium` for each condition in use."""

    def words(condition: Condition) -> str:
        variable = model.inputs[condition.input]
        return f"{variable.name[:24]} is {wording.terms_phrase(variable, condition.terms)}"

    return {condition: names.new(words(condition)) for condition in used_conditions(model)}


def conclusion(model: RuleBase, rule: Rule) -> float:
    """The number that a rule stands for, or else the position of its class or output term."""
    if model.reasoning == "weighted_average":
        return float(model.value_of(rule))
    return 1.0 if rule.consequent is None else rule.consequent


def class_borders(model: RuleBase) -> list[float]:
    """The points on the output axis past which the next class is the nearest."""
    assert model.output is not None
    return [(a + b) / 2 for a, b in pairwise(model.output.class_positions)]


def without_threshold(model: RuleBase) -> RuleBase:
    """A model with the same answers, whose numbers have the decision threshold worked in."""
    if (share := model.threshold) is None:
        return model
    if model.additive:
        base = (model.base[0] + math.log(share / (1 - share)), model.base[1])
        return replace(model, threshold=None, base=base)
    if model.output:
        low, high = model.output.class_positions
        shift = (share - 0.5) * (high - low)
        output = replace(model.output, class_positions=(low + shift, high + shift))
        return replace(model, threshold=None, output=output)
    rules = (
        replace(rule, weight=rule.weight * (1 - share if rule.consequent else share))
        for rule in model.rules
    )
    return replace(model, threshold=None, rules=tuple(rules))
