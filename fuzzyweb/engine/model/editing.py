"""Changes by hand. Each gives a new model, in which the old rules keep their positions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from fuzzyweb.engine.errors import InputError, plain_message
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Condition, Join, Rule, all_of
from fuzzyweb.engine.model.variables import NumberInput, Output, Triangle


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(plain_message(error)) from None


@_refusing()
def change_rule(model: RuleBase, index: int, **changes: Any) -> RuleBase:
    """Set a rule's `enabled`, `weight` or `consequent`."""
    if not 0 <= index < len(model.rules):
        raise InputError(f"The model has no rule {index + 1}.")
    rule = replace(model.rules[index], **changes)
    if rule.consequent != model.rules[index].consequent:
        _require_new(model, rule, itself=index)
    return replace(model, rules=(*model.rules[:index], rule, *model.rules[index + 1 :]))


@_refusing()
def add_rule(
    model: RuleBase,
    terms: Mapping[int, Sequence[int]],
    consequent: float | None,
    weight: float = 1.0,
) -> RuleBase:
    """Add a rule that asks each input in `terms` to be one of its terms there."""
    if not terms:
        raise InputError("A rule needs at least one condition.")
    antecedent = all_of(Condition(index, tuple(sorted(terms[index]))) for index in sorted(terms))
    rule = Rule(antecedent, consequent, weight)
    _require_new(model, rule)
    return replace(model, rules=(*model.rules, rule))


def _require_new(model: RuleBase, rule: Rule, itself: int | None = None) -> None:
    def meaning(each: Rule) -> object:
        antecedent = each.antecedent
        if isinstance(antecedent, Join):
            return antecedent.operator, frozenset(antecedent.parts)
        return antecedent

    for index, other in enumerate(model.rules):
        if (
            other.consequent == rule.consequent
            and index != itself
            and meaning(other) == meaning(rule)
        ):
            raise InputError(f"Rule {index + 1} already says this. Change that rule instead.")


def partition(model: RuleBase, index: int | None) -> NumberInput | Output:
    """The input at `index`, or the output for None, if it has terms with corners."""
    if index is None and model.output:
        return model.output
    if index is not None and 0 <= index < len(model.inputs):
        variable = model.inputs[index]
        if isinstance(variable, NumberInput):
            return variable
    raise InputError("Only the terms of a number can be changed.")


def idle_corners(variable: NumberInput | Output) -> set[tuple[int, str]]:
    """An input's outer triangles stay at 1 outward, so their outer corners have no effect."""
    has_shoulders = isinstance(variable, NumberInput) and isinstance(variable.terms[0], Triangle)
    return {(0, "left"), (len(variable.terms) - 1, "right")} if has_shoulders else set()


@_refusing()
def change_terms(
    model: RuleBase, index: int | None, changes: dict[int, dict[str, Any]]
) -> RuleBase:
    """Set the `name`, `left`, `peak`, `right` or `sigma` of terms, given by their positions."""
    variable = partition(model, index)
    terms: list[Any] = list(variable.terms)
    for position, fields in changes.items():
        term = terms[position]
        if "peak" in fields:
            # A corner that has no effect just keeps out of the peak's way.
            for corner, outermost in (("left", min), ("right", max)):
                if (position, corner) in idle_corners(variable):
                    fields = {corner: outermost(getattr(term, corner), fields["peak"])} | fields
        terms[position] = replace(term, **fields)
    changed: Any = replace(variable, terms=tuple(terms))
    if index is None:
        return replace(model, output=changed)
    return replace(model, inputs=(*model.inputs[:index], changed, *model.inputs[index + 1 :]))


@_refusing()
def set_threshold(model: RuleBase, threshold: float | None) -> RuleBase:
    """Answer the second of two classes where its share is above `threshold`."""
    return replace(model, threshold=threshold)
