"""What an edit changed, in sentences."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar

from fuzzyweb.engine.model.directions import newly_broken
from fuzzyweb.engine.model.editing import set_positive
from fuzzyweb.engine.model.explaining.sentences import MOST_LABELS
from fuzzyweb.engine.model.record.reference import Costs
from fuzzyweb.engine.model.renumbering import Positions, Renumbering
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.terms.shapes import PARAMETER_TITLES, Term
from fuzzyweb.engine.model.variables.scale import Scale
from fuzzyweb.engine.model.wording.records import Entry
from fuzzyweb.engine.model.words import number

T = TypeVar("T")


def differences(old: RuleBase, new: RuleBase) -> list[str]:
    """List what was changed. A rule has its new number, unless it was deleted.

    Args:
        old: The model before.
        new: What editing or training made of it.
    """
    turned = []
    if old.classes == new.classes and old.positive_class != new.positive_class:
        turned = [f"Positive class: “{old.positive_class}” → “{new.positive_class}”"]
        old = set_positive(old, new.classes[new.positive])
    inputs = _pair(old.inputs, new.inputs, lambda variable: variable.name)
    scales: dict[int | None, tuple[str, Scale, Scale]] = {}
    for before, after in inputs.items():
        first, second = old.inputs[before].scale, new.inputs[after].scale
        if first and second and first.terms != second.terms:
            scales[before] = old.inputs[before].name, first, second
    if old.output and new.output and old.output != new.output:
        scales[None] = old.target, old.output, new.output
    terms = {index: _pair_terms(first, second) for index, (_, first, second) in scales.items()}

    lines = [*_rule_lines(old, new, inputs, terms), *_input_lines(old, new, inputs)]
    for index, (name, before_scale, after_scale) in scales.items():
        lines += _term_lines(name, before_scale, after_scale, terms[index])
    return [
        *lines,
        *turned,
        *_decision_lines(old, new),
        *newly_broken(old, new, new.record.directions),
    ]


def _pair(
    old: Sequence[T | None],
    new: Sequence[T],
    *keys: Callable[[T], Hashable],
    in_place: Sequence[Callable[[T], Hashable]] = (),
) -> dict[int, int]:
    """Match old items with new ones: those that agree in the first key, then in the next.

    A key of None matches nothing. The keys `in_place` come last, and match only items that stand
    between the same matched neighbours.
    """
    pairs: dict[int, int] = {}
    for key in (*keys, *in_place):
        taken = set(pairs.values())
        old_places = _matched_before(len(old), pairs if key in in_place else ())
        new_places = _matched_before(len(new), taken if key in in_place else ())
        waiting = defaultdict[Hashable, deque[int]](deque)
        for at, item in enumerate(new):
            if at not in taken and (found := key(item)) is not None:
                waiting[new_places[at], found].append(at)
        for at, earlier in enumerate(old):
            is_free = earlier is not None and at not in pairs
            if is_free and (matches := waiting.get((old_places[at], key(earlier)))):  # type: ignore[arg-type]
                pairs[at] = matches.popleft()
    return pairs


def _matched_before(count: int, matched: Container[int]) -> list[int]:
    """For each of `count` items, how many of those up to it are matched."""
    return list(accumulate(int(at in matched) for at in range(count)))


def _pair_terms(old: Scale, new: Scale) -> Positions:
    keys = (lambda term: term, lambda term: term.name or None, lambda term: term.outline)
    return _pair(old.terms, new.terms, *keys, in_place=[_form])


def _form(term: Term) -> tuple:
    """What stays the same while a term's corners move."""
    return type(term), *term.parameters, bool(term.outline.rising), bool(term.outline.falling)


def _rule_lines(
    old: RuleBase, new: RuleBase, inputs: Positions, terms: dict[int | None, Positions]
) -> Iterator[str]:
    earlier: Sequence[Rule | None] = old.rules
    if not _stay(inputs, len(old.inputs)) or terms:
        earlier = list(map(Renumbering(inputs, terms).rule, old.rules))
    pairs = _pair(
        earlier,
        new.rules,
        lambda rule: rule,
        lambda rule: (rule.antecedent.key, rule.consequent),
        lambda rule: rule.antecedent.key,
        in_place=[lambda rule: (rule.consequent, rule.weight), lambda rule: frozenset(rule.inputs)],
    )
    for index, rule in enumerate(old.rules):
        if index not in pairs:
            yield f"Deleted rule {index + 1} of the original: {old.sentence(rule, False)}"
    origins = {after: before for before, after in pairs.items()}
    for index, rule in enumerate(new.rules):
        if index not in origins or (origin := earlier[origins[index]]) is None:
            yield f"Added rule {index + 1}: {new.sentence(rule, with_numbers=False)}"
            continue
        trends = _trend(old, old.rules[origins[index]]), _trend(new, rule)
        if origin != rule and (changes := ", ".join(_rule_changes(new, origin, rule, trends))):
            # A list of categories that has changed is given whole, so that the change shows.
            most = MOST_LABELS if origin.antecedent == rule.antecedent else None
            premise = new.wording.premise(rule, with_numbers=False, most_labels=most)
            yield f"Rule {index + 1} ({premise}): {changes}"


def _stay(positions: Positions, count: int) -> bool:
    return positions == {at: at for at in range(count)}


def _trend(model: RuleBase, rule: Rule) -> str:
    """The figure that a rule's sentence states, if that is not the one entered for it."""
    if not (slope := model.wording.slope(rule)) or slope.share == 1:
        return ""
    words = model.wording.conclusion_parts(rule).words
    return f"{words} for each {slope.step}" if slope.step else words


def _rule_changes(model: RuleBase, old: Rule, new: Rule, trends: tuple[str, str]) -> Iterator[str]:
    if old.enabled != new.enabled:
        yield "switched on" if new.enabled else "switched off"
    if old.is_centred != new.is_centred:
        yield f"{'now' if new.is_centred else 'no longer'} measured from the typical value"
    if old.antecedent != new.antecedent:
        yield f"was {model.wording.premise(old, with_numbers=False)}"
    if (old.consequent, old.weight) == (new.consequent, new.weight):
        return
    before, after = (model.wording.entries(rule) for rule in (old, new))
    if model.wording.subject(old) != model.wording.subject(new):  # The class has changed too.
        trends = "", ""
    if all(trends) and trends[0] != trends[1]:
        yield " → ".join(trends)
    elif len(before) == len(after):
        whole = " from no match to a full one" if any(trends) else ""
        yield from (change + whole for change in _entry_changes(before, after))
    else:
        first, second = (model.wording.conclusion(rule) for rule in (old, new))
        yield f"{first} → {second}"


def _entry_changes(old: list[Entry], new: list[Entry]) -> Iterator[str]:
    for before, after in zip(old, new, strict=True):
        if before.value == after.value:
            continue
        if after.choices:
            first, second = (each.choices[int(each.value or 0)] for each in (before, after))
            yield f"{after.title} “{first}” → “{second}”"
        else:
            yield f"{after.title} {_moved(before.value, after.value)}"


def _input_lines(old: RuleBase, new: RuleBase, pairs: Positions) -> Iterator[str]:
    kept = set(pairs.values())
    yield from (f"Removed the input {v.name}" for at, v in enumerate(old.inputs) if at not in pairs)
    yield from (f"Added the input {v.name}" for at, v in enumerate(new.inputs) if at not in kept)


def _term_lines(name: str, old: Scale, new: Scale, pairs: Positions) -> Iterator[str]:
    for at, before in enumerate(old.terms):
        if at not in pairs:
            yield f"Removed the term “{old.term_names[at]}” of {name}"
            continue
        after = new.terms[pairs[at]]
        changes = []
        if before.name != after.name:
            changes.append(f"renamed “{after.name}”" if after.name else "name taken away")
        if _form(before) == _form(after):
            changes += [
                f"{PARAMETER_TITLES[parameter]} {_parameter_moved(new, before, parameter, value)}"
                for parameter, value in after.parameters.items()
                if value != before.parameters[parameter]
            ]
        elif replace(before, name=after.name) != after:
            changes.append(f"new shape, {new.meaning(after.outline) or 'always true'}")
        if changes:
            yield f"Term “{old.term_names[at]}” of {name}: {', '.join(changes)}"
    for at in sorted(set(range(len(new.terms))) - set(pairs.values())):
        term = new.terms[at]
        meaning = new.meaning(term.outline) if term.name else new.fading_words(term.outline)
        added = f"Added the term “{new.term_names[at]}” to {name}"
        yield f"{added}: {meaning}" if meaning else added


def _parameter_moved(scale: Scale, before: Term, parameter: str, value: float) -> str:
    old = before.parameters[parameter]
    if scale.calendar and parameter in before.corners:
        return f"{scale.cell_words(old)} → {scale.cell_words(value)}"
    return _moved(old, value)


def _decision_lines(old: RuleBase, new: RuleBase) -> Iterator[str]:
    before, after = (model.wording.default_entries() for model in (old, new))
    for change in _entry_changes(before, after):
        yield change[0].upper() + change[1:]
    if old.class_weights and not new.class_weights:
        yield "The classes’ weights no longer move the decision."
    if old.positive_class and old.deciding_chance != new.deciding_chance:
        first, second = (f"{100 * model.deciding_chance:.6g}%" for model in (old, new))
        yield f"Threshold for “{new.positive_class}”: {first} → {second}"
    if costs_of(old) != costs_of(new):
        first, second = (_cost_words(costs_of(model)) for model in (old, new))
        yield f"Costs of a miss and a false alarm: {first} → {second}"
    if old.calibration and not new.calibration:
        yield "The interval is gone: it was calibrated for the rules as they were."


def costs_of(model: RuleBase) -> Costs | None:
    """They change no answer, so two models that differ only in them are equal."""
    return model.reference.costs if model.reference else None


def _cost_words(costs: Costs | None) -> str:
    return f"{number(costs.miss)} and {number(costs.false_alarm)}" if costs else "none"


def _moved(old: float | None, new: float | None) -> str:
    """With as many digits as it takes to tell the two apart."""
    if old is None or new is None:
        return " → ".join("none" if each is None else number(each) for each in (old, new))
    digits = next((d for d in range(4, 17) if number(old, d) != number(new, d)), 17)
    return f"{number(old, digits)} → {number(new, digits)}"
