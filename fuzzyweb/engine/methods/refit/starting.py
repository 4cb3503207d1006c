"""A refit starts from its model's record, and hands that record on to what it finds."""

from dataclasses import replace

import numpy as np

from fuzzyweb.engine.methods.refit.settings import RefitSettings, scales_of
from fuzzyweb.engine.model.directions import direction_words, rules_against
from fuzzyweb.engine.model.editing import set_positive
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import number
from fuzzyweb.engine.tables.table import Table


def kept_directions(model: RuleBase, settings: RefitSettings) -> dict[str, int]:
    """The directions of a model that a refit follows: those that no edit has gone against."""
    given = model.record.directions if settings.keep_directions else {}
    broken = rules_against(model, given)
    return {name: direction for name, direction in given.items() if name not in broken}


def starting_point(
    model: RuleBase, settings: RefitSettings, table: Table
) -> tuple[RuleBase, list[str]]:
    """The model with the record that the refit must keep to, and notes on what it had to drop."""
    if table.positive:
        model = set_positive(model, table.positive)
    record, notes = model.record, []
    if settings.keep_directions:
        for name, position in rules_against(model, record.directions).items():
            words = direction_words(model, name, record.directions[name])
            notes.append(
                f"Rule {position + 1} goes against a direction, so it is dropped: {words}."
            )
    limits = record.limits if settings.keep_limits else None
    if limits and not _answers_within(model, table, *limits):
        low, high = map(number, limits)
        notes.append(f"The model already answers outside {low} to {high}, so that is no limit.")
        limits = None
    start = model.with_record(
        directions=kept_directions(model, settings),
        locked_rules=settings.locked_rules(model),
        locked_terms=settings.locked_terms(model),
        limits=limits,
    )
    return start, notes


def _answers_within(model: RuleBase, table: Table, low: float, high: float) -> bool:
    answers = np.append(model.predict(table), model.default_answer)
    slack = 1e-9 * (high - low)
    return bool(low - slack <= answers.min() and answers.max() <= high + slack)


def with_record_of(start: RuleBase, model: RuleBase) -> RuleBase:
    """What a refit found, with the record of its start. A locked term may have changed places."""
    before, after = scales_of(start), scales_of(model)
    locked = []
    for index, position in start.record.locked_terms:
        term, terms = before[index][1].terms[position], after[index][1].terms
        locked += [(index, terms.index(term))] if term in terms else []
    loss = model.record.loss or start.record.loss
    return replace(model, record=replace(start.record, locked_terms=tuple(locked), loss=loss))
