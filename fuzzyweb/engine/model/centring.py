"""Measure rules from their input's typical value, or from zero, without changing an answer."""

from collections.abc import Collection
from dataclasses import replace

from fuzzyweb.engine.model.record.system import Model


def centred(model: Model, positions: Collection[int]) -> Model:
    """Measure the rules at `positions` from their input's typical value. No answer changes.

    The start takes up what they added to a typical case. A rule that cannot be centred stays plain.
    """
    able = [at for at in positions if model.reasoning.can_centre(model, model.rules[at])]
    return _with_centring(model, set(able), is_centred=True)


def uncentred(model: Model, positions: Collection[int] | None = None) -> Model:
    """Make the rules at `positions`, or all, plain ones again. No answer changes."""
    chosen = range(len(model.rules)) if positions is None else positions
    return _with_centring(model, chosen, is_centred=False)


def _with_centring(model: Model, positions: Collection[int], is_centred: bool) -> Model:
    rules = tuple(
        replace(rule, is_centred=is_centred) if at in positions else rule
        for at, rule in enumerate(model.rules)
    )
    if rules == model.rules:
        return model
    reasoning = model.reasoning.for_centring(model, model.rules, rules)
    changed = replace(model, rules=rules, reasoning=reasoning)
    if model.reference and model.reference.uncovered is not None:
        uncovered = 0 if changed.aggregator.tally.offsets else None  # Centred rules cover all rows.
        if uncovered == 0 or model.aggregator.tally.offsets:
            return changed.with_reference(replace(model.reference, uncovered=uncovered))
    return changed
