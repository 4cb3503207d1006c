"""Rules that add up, grouped as people read them: input by input, and then the exceptions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fuzzyweb.engine.model.inference.system import InferenceSystem


class Grouping(NamedTuple):
    """Rules are given by their positions."""

    by_input: dict[int, list[int]]  # the rules that read only that input, the strongest input first
    exceptions: list[int]  # those that read several

    @property
    def in_order(self) -> list[int]:
        return [index for rules in (*self.by_input.values(), self.exceptions) for index in rules]


def grouping(model: InferenceSystem, ranking: Sequence[int] | None = None) -> Grouping | None:
    """Group the rules, those that are switched off too. Rules that compete have no such groups.

    Args:
        model: The model.
        ranking: Its inputs, the strongest first. By default, as its training rows ranked them.
            Any others follow by the size of their rules.
    """
    if not model.attribution:
        return None
    if ranking is None:
        ranking = model.averages.ranking if model.averages else ()
    sizes = [model.reasoning.size(model, rule) for rule in model.rules]
    own: dict[int, list[int]] = defaultdict(list)
    exceptions: list[int] = []
    for index, rule in enumerate(model.rules):
        (own[min(rule.inputs)] if len(rule.inputs) == 1 else exceptions).append(index)
    by_size = sorted(own, key=lambda input: -sum(sizes[index] for index in own[input]))
    ranked = dict.fromkeys(input for input in (*ranking, *by_size) if input in own)
    by_input = {
        input: sorted(own[input], key=lambda index: _place(model, input, index)) for input in ranked
    }
    return Grouping(by_input, exceptions)


def _place(model: InferenceSystem, input: int, index: int) -> tuple[int, float]:
    """For each class: from low values to high, or categories by their figure, and blanks last."""
    rule, variable = model.rules[index], model.inputs[input]
    label, push = model.reasoning.claim(model, rule)
    first = next(iter(rule.antecedent.conditions), None)
    if not (first and first.terms):
        return label, math.inf
    if outline := first.outline(variable):
        return label, min((side.at(0.5) for side in outline.sides), default=-math.inf)
    return label, first.terms[0] if variable.is_ordered else -push
