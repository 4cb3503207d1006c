"""The main reasons for each row's answer. Pages, files, the API and `explain` all give these.

Where rules add up, a reason is an input and how far it moves the row from the average one. Where
they compete, it is a rule that decided.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.model.explaining.contributions import moves
from fuzzyweb.engine.model.explaining.facts import PLACES, Facts
from fuzzyweb.engine.model.explaining.phrasebook import BLANK, Phrasebook
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.words import percentages

MAIN_REASONS = 3
MOST_FACTS = 6  # of one rule
NONE = -1
LEAST_SHARE = 0.05  # of the strongest pull on the row, either way; less is no main reason
FAINT_MATCH = 0.05  # A rule that matches less is a reason only if it is the strongest.
DEGREES_AT_ONCE = 2**22
UNCOVERED = "No rule covers this case, so it gets the default"


class Reason(NamedTuple):
    """One reason for an answer, or against it. It is either an input or a rule."""

    text: str
    input: int | None  # the position of the input
    rule: int | None  # the position of the rule
    size: float  # the input's push, in the units in which rules add up, or the rule's degree


class Reasons(NamedTuple):
    """Each array is ranks x rows, with the strongest reason first."""

    are_inputs: bool
    sources: Ints  # positions of inputs or of rules, or NONE where a row has fewer reasons
    sizes: Floats
    phrases: Ints  # the numbers in `book` of each text's phrases, along a first axis
    book: Phrasebook

    def of_row(self, row: int) -> list[Reason]:
        texts = map(self.book.text, self.phrases[:, :, row].T)
        found = zip(self.sources[:, row].tolist(), self.sizes[:, row].tolist(), texts, strict=True)
        return [
            Reason(text, source, None, size)
            if self.are_inputs
            else Reason(text, None, source, size)
            for source, size, text in found
            if source != NONE
        ]


def main_reasons(
    model: InferenceSystem,
    columns: Sequence[Floats],
    answers: np.ndarray,
    against: bool = False,
    facts: Facts | None = None,
) -> Reasons:
    """Find up to three reasons for each row.

    Args:
        model: The model that gave the answers.
        columns: The rows' cells, as `RuleBase.read` gives them.
        answers: What `infer` gave for them.
        against: Whether to give what pulls against each answer instead.
        facts: Those of earlier rows, whose phrases then need not be worded again.
    """
    facts = facts or Facts(model)
    step = max(16, DEGREES_AT_ONCE // (1 + len(model.rules) + len(model.classes) * len(columns)))
    runs = [slice(start, start + step) for start in range(0, len(answers), step)]
    pieces = [([cells[rows] for cells in columns], answers[rows], against) for rows in runs]
    if model.attribution:
        found = zip(*(_by_inputs(facts, *piece) for piece in pieces), strict=True)
        inputs, pushes, phrases = (np.concatenate(each, axis=-1) for each in found)
        return Reasons(True, inputs, pushes, phrases, facts.book)
    deciding = (_deciding_rules(model, *piece) for piece in pieces)
    rules, degrees = map(np.hstack, zip(*deciding, strict=True))
    phrases = _rule_phrases(facts, columns, rules, degrees, against)
    return Reasons(False, rules, degrees, phrases, facts.book)


def _by_inputs(
    facts: Facts, columns: Sequence[Floats], answers: np.ndarray, against: bool
) -> tuple[Ints, Floats, Ints]:
    """Such as "rate is 29, above the usual 12" + ": price " + "+200"."""
    model, book, wording = facts.model, facts.book, facts.model.wording
    found = moves(model, columns, answers)
    ranked = _ranked(found.pushes * found.line.sides * (-1 if against else 1))
    sizes = _taken(found.pushes, ranked)
    phrases = np.full((PLACES + 2, *ranked.shape), BLANK, np.int32)
    for at, ranks, rows in _places(ranked):
        phrases[:PLACES, ranks, rows] = facts.of_input(columns, found, at, rows)
    phrases[-2] = book.numbers("moved", found.line.labels, lambda at: f": {wording.moved(at)} ")
    phrases[-1] = book.numbers("push", wording.push_figures(sizes), wording.figure_words)
    phrases *= ranked != NONE
    return np.array([*model.used_inputs, NONE])[ranked], sizes, phrases


def _deciding_rules(
    model: InferenceSystem, columns: Sequence[Floats], answers: np.ndarray, against: bool
) -> tuple[Ints, Floats]:
    """Ranks x rows: the rules, and their degrees."""
    degrees = model.degrees(columns)
    weights = np.array([rule.weight * rule.enabled for rule in model.rules])
    strengths = degrees * weights[:, None]
    if model.classes:
        spoken = np.array([model.reasoning.spoken_class(model, rule) for rule in model.rules])
        strengths *= np.where((spoken[:, None] == answers) != against, 1, -1)
    elif against:
        strengths *= -1
    ranked = _ranked(strengths, always_one=not against)
    sizes = _taken(degrees, ranked)
    is_strongest = np.arange(MAIN_REASONS)[:, None] < (not against)
    is_kept = is_strongest | (sizes >= FAINT_MATCH)
    if model.reasoning.one_rule_decides:
        is_kept[1:] = False
    order = np.argsort(~is_kept, axis=0, kind="stable")
    ranked = np.take_along_axis(np.where(is_kept, ranked, NONE), order, axis=0)
    return ranked, _taken(degrees, ranked)


def _rule_phrases(
    facts: Facts, columns: Sequence[Floats], ranked: Ints, sizes: Floats, against: bool
) -> Ints:
    """Such as "Rule 3, " + "90% match" + ": ", and then the facts."""
    model, book = facts.model, facts.book
    most_facts = max((len(rule.antecedent.conditions) for rule in model.rules), default=0)
    most_facts = min(most_facts, MOST_FACTS)
    phrases = np.full((3 + most_facts * (1 + PLACES) + 1, *ranked.shape), BLANK, np.int32)
    phrases[1] = book.numbers("match", percentages(sizes.clip(1e-6, None)), "{:g}% match".format)
    phrases[2] = book.number(": ")
    if not against:
        weak = book.number(", which is weak but the best for this answer: ")
        tied = book.number(", in a tie that goes to the earlier class: ")
        phrases[2, 0, sizes[0] < FAINT_MATCH] = weak
        phrases[2, 0, ties(model, columns)] = tied
    for index, ranks, rows in _places(ranked):
        grounds = facts.of_antecedent(columns, model.rules[index].antecedent, rows)
        phrases[0, ranks, rows] = book.number(f"Rule {index + 1}, ")
        phrases[3:, ranks, rows] = _joined(book, grounds, most_facts, len(rows))
    phrases *= ranked != NONE
    return phrases


def ties(model: InferenceSystem, columns: Sequence[Floats]) -> Bools:
    """Which rows get their class only because it comes before another that is as strong."""
    found = model.infer(columns, with_chances=True)
    if found.chances is None or model.threshold is not None:
        return np.zeros(len(found.answers), bool)
    chances = found.chances * (model.class_weights or 1)
    return (chances == chances.max(axis=1, keepdims=True)).sum(axis=1) > 1


def _ranked(pulls: Floats, always_one: bool = False) -> Ints:
    """Ranks x rows: the lines of `pulls` with the largest positive ones, the earlier of equals."""
    ranked = np.full((MAIN_REASONS, pulls.shape[1]), NONE)
    if not len(pulls):
        return ranked
    left, each_row = pulls.T.copy(), np.arange(pulls.shape[1])
    least = LEAST_SHARE * np.abs(pulls).max(axis=0)
    for rank in range(MAIN_REASONS):
        best = left.argmax(axis=1)
        is_reason = left[each_row, best] > (0 if always_one and not rank else least)
        ranked[rank] = np.where(is_reason, best, NONE)
        left[each_row, best] = 0
    return ranked


def _taken(values: Floats, ranked: Ints) -> Floats:
    """The values at these lines, with 0 for NONE."""
    taken, where = np.zeros(ranked.shape), np.nonzero(ranked != NONE)
    taken[where] = values[ranked[where], where[1]]
    return taken


def _places(ranked: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Each source that is a reason somewhere, with the ranks and the rows at which it is."""
    for source in np.flatnonzero(np.bincount(ranked[ranked != NONE])).tolist():
        ranks, rows = np.divmod(np.flatnonzero(ranked == source), ranked.shape[1])
        yield source, ranks, rows


def _joined(
    book: Phrasebook, grounds: Iterable[tuple[Bools, Ints]], most_facts: int, n_rows: int
) -> Ints:
    """The phrases of each row's first facts, with semicolons between them, and a last phrase."""
    phrases = np.full((most_facts, 1 + PLACES, n_rows), BLANK, np.int32)
    counts = np.zeros(n_rows, int)
    for helps, facts in grounds:
        rows = np.flatnonzero(helps)
        has_room = counts[rows] < most_facts
        rows = rows[has_room]
        phrases[counts[rows], 1:, rows] = facts.T[has_room]
        counts += helps
    phrases[1:, 0] = np.where(phrases[1:, 1] == BLANK, BLANK, book.number("; "))
    last = book.numbers("count", counts, _last_words)
    return np.vstack([*phrases, last], dtype=np.int32)


def _last_words(n_facts: int) -> str:
    if not n_facts:
        return "it holds for every case"
    return f"; and {n_facts - MOST_FACTS} more" if n_facts > MOST_FACTS else ""
