"""Changes by hand. Each gives a new model, and leaves the one that it is given as it was."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pydantic import ValidationError

from fuzzyweb.engine.errors import InputError, plain_message
from fuzzyweb.engine.model.centring import uncentred
from fuzzyweb.engine.model.consequents import AnyConsequent, consequent_of
from fuzzyweb.engine.model.directions import newly_broken
from fuzzyweb.engine.model.record import Record
from fuzzyweb.engine.model.renumbering import Renumbering
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, Rule, all_of
from fuzzyweb.engine.model.terms.partitions import GRADED_NAMES
from fuzzyweb.engine.model.terms.shapes import AnyTerm
from fuzzyweb.engine.model.variables.scale import Scale
from fuzzyweb.engine.model.variables.vocabulary import AnyInput
from fuzzyweb.engine.model.wording.records import Entered
from fuzzyweb.engine.tables.wording import first_few


@contextmanager
def refusing() -> Iterator[None]:
    """Turn a part's refusal to be made into an `InputError`."""
    try:
        yield
    except ValidationError as error:
        raise InputError(plain_message(error)) from None
    except ValueError as error:
        raise InputError(str(error)) from None


def with_other_answers(model: RuleBase, **changes: Any) -> RuleBase:
    """Give `model` these fields, and drop what was measured of its answers as they were."""
    if all(getattr(model, name) == value for name, value in changes.items()):
        return model
    return _unmeasured(model, **changes)


def _unmeasured(model: RuleBase, **changes: Any) -> RuleBase:
    reference = model.reference and model.reference.of_data_only()
    edited = replace(model, calibration=None, reference=reference, **changes)
    for sentence in newly_broken(model, edited, model.record.directions):
        warnings.warn(sentence, stacklevel=2)
    return edited


@refusing()
def change_rule(model: RuleBase, index: int, **changes: Any) -> RuleBase:
    """Change one rule.

    Args:
        model: The model to start from.
        index: The rule's position, from 0.
        changes: New values for `enabled`, `weight`, `antecedent` or `consequent`. A consequent may
            be a plain number, or the position of a class or an output term. A centred rule that
            gets a second condition becomes a plain one, and the start moves to make up for that.
    """
    _require_rule(model, index)
    if isinstance(changes.get("consequent"), int | float):
        changes["consequent"] = consequent_of(model, changes["consequent"])
    old = model.rules[index]
    rule = replace(old, **changes)
    if old.is_centred and not rule.can_be_centred(model.inputs):
        model, rule = uncentred(model, [index]), replace(rule, is_centred=False)
    subject = model.wording.subject
    if rule.antecedent != old.antecedent or subject(rule) != subject(old):
        _require_new(model, rule, itself=index)
    return with_other_answers(model, rules=(*model.rules[:index], rule, *model.rules[index + 1 :]))


@refusing()
def add_rule(
    model: RuleBase,
    terms: Mapping[int, Sequence[int]] | Antecedent,
    consequent: float | AnyConsequent,
    weight: float = 1.0,
) -> RuleBase:
    """Add a rule after the others.

    Args:
        model: The model to start from.
        terms: For the position of each input that the rule reads, the terms that it allows. These
            conditions are joined by AND. For any other rule, give its antecedent.
        consequent: A consequent, a plain number, or the position of a class or an output term.
        weight: The rule's weight.
    """
    if isinstance(terms, Mapping):
        terms = all_of(Condition(index, tuple(sorted(terms[index]))) for index in sorted(terms))
    if not terms.conditions:
        raise InputError("A rule needs at least one condition.")
    if isinstance(consequent, int | float):
        consequent = consequent_of(model, consequent)
    rule = Rule(terms, consequent, weight)
    _require_new(model, rule)
    return with_other_answers(model, rules=(*model.rules, rule))


@refusing()
def delete_rule(model: RuleBase, index: int) -> RuleBase:
    """Delete the rule of `model` at `index`, from 0. The later rules move up by one."""
    _require_rule(model, index)
    rules = (*model.rules[:index], *model.rules[index + 1 :])
    record = model.record.without_rule(index)
    if model.rules[index].is_active:
        return with_other_answers(model, rules=rules, record=record)
    if reference := model.reference:
        supports = (*reference.supports[:index], *reference.supports[index + 1 :])
        reference = replace(reference, supports=supports)
    return replace(model, rules=rules, reference=reference, record=record)


def _require_rule(model: RuleBase, index: int) -> None:
    if not 0 <= index < len(model.rules):
        raise InputError(f"The model has no rule {index + 1}.")


def _require_new(model: RuleBase, rule: Rule, itself: int | None = None) -> None:
    subject = model.wording.subject
    key = rule.antecedent.key
    for index, other in enumerate(model.rules):
        if index != itself and other.antecedent.key == key and subject(other) == subject(rule):
            raise InputError(f"Rule {index + 1} already says this. Change that rule instead.")


@refusing()
def add_input(model: RuleBase, variable: AnyInput) -> RuleBase:
    """Add `variable` after the inputs of `model`, so that rules can speak of it."""
    return replace(model, inputs=(*model.inputs, variable))


def scale_of(model: RuleBase, index: int | None) -> Scale:
    """The input of `model` at `index`, or the output for None, if it has terms with corners."""
    variable = model.output if index is None else dict(enumerate(model.inputs)).get(index)
    if not (scale := variable.scale if variable else None):
        raise InputError("Only the terms of a number can be changed.")
    return scale


@refusing()
def change_terms(
    model: RuleBase, index: int | None, changes: Mapping[int, Mapping[str, Any]]
) -> RuleBase:
    """Rename terms or move their corners. A term that passes another takes its place in the list.

    Words such as "low" and "high" cannot pass each other, nor can the ends of a rule's run.

    Args:
        model: The model to start from.
        index: The position of the input, or None for the output.
        changes: For the position of each term, its new `name` or parameters, such as `peak`.
    """
    scale = scale_of(model, index)
    changed = scale.with_changes(changes)
    record = _with_own_terms(
        model, index, {scale.terms[at].name: changed.terms[at] for at in changes}
    )
    named = [at for at, term in enumerate(scale.terms) if term.name]
    if scale.are_in_order(named) and not changed.are_in_order(named):
        _require_free_to_pass(model, index, changed)
        moved = _reordered(_unmeasured(model, record=record), index, changed, changed.in_order)
        return _unless_a_term_is_idle(model, moved)
    pairs = zip(scale.terms, changed.terms, strict=True)
    change = (
        replace if all(old.outline == new.outline for old, new in pairs) else with_other_answers
    )
    edited = change(model, record=record, **_with_scale(model, index, changed))
    return _unless_a_term_is_idle(model, edited)


def _with_own_terms(
    model: RuleBase, index: int | None, changed: Mapping[str, AnyTerm | None]
) -> Record:
    name = model.target if index is None else model.inputs[index].name
    return model.record.with_own_terms_changed(name, changed)


def _require_free_to_pass(model: RuleBase, index: int | None, changed: Scale) -> None:
    graded = [at for at, term in enumerate(changed.terms) if term.name in GRADED_NAMES]
    runs = (each.terms for each in model.distinct_conditions if each.input == index)
    for first, second in (*pairwise(graded), *((run[0], run[-1]) for run in runs if run)):
        if not changed.are_in_order([first, second]):
            names = changed.term_names
            raise InputError(f"“{names[first]}” and “{names[second]}” must stay in order.")


@refusing()
def add_term(model: RuleBase, index: int | None, term: AnyTerm) -> RuleBase:
    """Add a term where it keeps the terms in order, or else last. Every rule keeps its meaning.

    Args:
        model: The model to start from.
        index: The position of the input, or None for the output.
        term: The new term, such as `Triangle("fever", 37.5, 38.5, None)`.
    """
    scale: Any = scale_of(model, index)
    count = len(scale.terms)
    grown = replace(scale, terms=(*scale.terms, term))
    orders = ([*range(at), count, *range(at, count)] for at in reversed(range(count + 1)))
    order = next(filter(grown.are_in_order, orders), list(range(count + 1)))
    return _unless_a_term_is_idle(model, _reordered(model, index, grown, order))


def _unless_a_term_is_idle(old: RuleBase, new: RuleBase) -> RuleBase:
    if len(new.reasoning.idle_terms(new)) > len(old.reasoning.idle_terms(old)):
        raise InputError(
            "A centroid would ignore this term: it needs some width within the output’s range."
        )
    return new


@refusing()
def remove_term(model: RuleBase, index: int | None, position: int) -> RuleBase:
    """Remove a term that no rule needs.

    Args:
        model: The model to start from.
        index: The position of the input, or None for the output.
        position: The position of the term.
    """
    scale = scale_of(model, index)
    if not 0 <= position < len(scale.terms):
        raise InputError(f"There is no term {position + 1}.")
    if users := rules_using(model, index, position):
        numbers = first_few([str(at + 1) for at in users])
        raise InputError(
            f"“{scale.term_names[position]}” is used by rule{'s' if users[1:] else ''}"
            f" {numbers}. Change or delete {'those' if users[1:] else 'that'} first."
        )
    return _reordered(model, index, scale, [at for at in range(len(scale.terms)) if at != position])


def rules_using(model: RuleBase, index: int | None, position: int) -> list[int]:
    """The rules of `model` that depend on a term of the input at `index`, or of the output."""

    def uses(rule: Rule) -> bool:
        if index is None:
            return rule.consequent.choice == position
        runs = (each.terms for each in rule.antecedent.conditions if each.input == index)
        return any(position in run[:1] + run[-1:] for run in runs)

    return [at for at, rule in enumerate(model.rules) if uses(rule)]


def _reordered(model: RuleBase, index: int | None, scale: Any, order: list[int]) -> RuleBase:
    """The model with these terms of the scale, and with its rules following them."""
    scale = replace(scale, terms=tuple(scale.terms[at] for at in order))
    inputs = {at: at for at in range(len(model.inputs))}
    places = {old: new for new, old in enumerate(order)}
    rules: Any = tuple(map(Renumbering(inputs, {index: places}).rule, model.rules))
    gone = {
        term.name: None for at, term in enumerate(scale_of(model, index).terms) if at not in places
    }
    record = _with_own_terms(model, index, gone).with_terms_moved(index, places)
    return replace(model, rules=rules, record=record, **_with_scale(model, index, scale))


def _with_scale(model: RuleBase, index: int | None, scale: Scale) -> dict[str, Any]:
    if index is None:
        return {"output": scale}
    return {"inputs": (*model.inputs[:index], scale, *model.inputs[index + 1 :])}


@refusing()
def set_default(model: RuleBase, entered: Entered) -> RuleBase:
    """Change the start, or the answer where no rule applies.

    Args:
        model: The model to start from.
        entered: New values by the names in `model.wording.default_entries()`, such as
            `start` or `otherwise`.
    """
    given = {entry.name: entry.value for entry in model.wording.default_entries()}
    return with_other_answers(model, reasoning=model.wording.with_default({**given, **entered}))


@refusing()
def set_threshold(model: RuleBase, threshold: float | None) -> RuleBase:
    """Answer the positive class of `model` where its chance is above `threshold`."""
    if threshold == model.threshold and not model.class_weights:
        return model
    reference = model.reference and model.reference.without_decision()
    return replace(model, threshold=threshold, class_weights=(), reference=reference)


@refusing()
def set_positive(model: RuleBase, label: str) -> RuleBase:
    """State the chances and the threshold of `model` for the class `label`."""
    if not model.positive_class or label not in model.classes:
        raise InputError(f"“{label}” is not one of two classes of this model.")
    if label == model.positive_class:
        return model
    threshold = None if model.threshold is None else round(1 - model.threshold, 15)
    reference = model.reference and model.reference.for_other_class()
    record = model.record.for_other_class()
    return replace(
        model, positive=1 - model.positive, threshold=threshold, reference=reference, record=record
    )
