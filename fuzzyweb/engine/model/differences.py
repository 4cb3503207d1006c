"""What an edit changed, in sentences."""

from collections.abc import Iterator

from fuzzyweb.engine.model import wording
from fuzzyweb.engine.model.editing import idle_corners
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables import NumberInput, Output, Term

CORNERS = {"left": "start", "peak": "peak", "right": "end", "sigma": "width"}


def differences(old: RuleBase, new: RuleBase) -> list[str]:
    """`new` must come from `old` by editing or training, which keep everything in its place."""
    lines = []
    for index, rule in enumerate(new.rules):
        if index >= len(old.rules):
            lines.append(f"Added rule {index + 1}: {wording.sentence(new, rule)}")
        elif rule != old.rules[index]:
            changes = ", ".join(_rule_changes(new, old.rules[index], rule))
            where = wording.antecedent_phrase(new, rule.antecedent)
            lines.append(f"Rule {index + 1} (IF {where}): {changes}")
    for before, after in zip(old.inputs, new.inputs, strict=True):
        if isinstance(before, NumberInput) and isinstance(after, NumberInput):
            lines += _term_changes(after.name, before, after)
    if old.output and new.output:
        lines += _term_changes(new.target, old.output, new.output)
    if old.threshold != new.threshold:
        first, second = (f"{100 * (model.threshold or 0.5):g}%" for model in (old, new))
        lines.append(f"Threshold for “{new.classes[1]}”: {first} → {second}")
    return lines


def _rule_changes(model: RuleBase, old: Rule, new: Rule) -> Iterator[str]:
    if old.enabled != new.enabled:
        yield "switched on" if new.enabled else "switched off"
    if old.consequent != new.consequent:
        if model.concludes == "number":
            yield f"answer {_moved(old.consequent or 0, new.consequent or 0)}"
        else:
            first, second = (wording.consequent_name(model, rule) for rule in (old, new))
            yield f"answer “{first}” → “{second}”"
    if old.weight != new.weight:
        yield f"weight {_moved(old.weight, new.weight)}"


def _term_changes(name: str, old: NumberInput | Output, new: NumberInput | Output) -> Iterator[str]:
    pairs: Iterator[tuple[Term, Term]] = zip(old.terms, new.terms, strict=True)
    for at, (before, after) in enumerate(pairs):
        changes = [f"renamed “{after.name}”"] if before.name != after.name else []
        for corner, word in CORNERS.items():
            first, second = (getattr(term, corner, 0) for term in (before, after))
            if first != second and (at, corner) not in idle_corners(new):
                changes.append(f"{word} {_moved(first, second)}")
        if changes:
            yield f"Term “{before.name}” of {name}: {', '.join(changes)}"


def _moved(old: float, new: float) -> str:
    """With as many digits as it takes to tell the two apart."""
    first, second, digits = wording.number(old), wording.number(new), 5
    while first == second:
        first, second, digits = f"{old:,.{digits}g}", f"{new:,.{digits}g}", digits + 1
    return f"{first} → {second}"
