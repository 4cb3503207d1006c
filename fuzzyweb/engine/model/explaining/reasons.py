"""The main reasons for each row's answer. Pages, files, the API and `explain` all give these.

Where rules add up, a reason is an input and how far it moves the row from the average one. Where
they compete, it is a rule that decided.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.model.explaining.contributions import moves
from fuzzyweb.engine.model.explaining.facts import Facts, Texts, worded
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.words import percent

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
    texts: Texts

    def of_row(self, row: int) -> list[Reason]:
        found = zip(*(each[:, row].tolist() for each in self[1:]), strict=True)
        return [
            Reason(text, source, None, size)
            if self.are_inputs
            else Reason(text, None, source, size)
            for source, size, text in found
            if source != NONE
        ]


def main_reasons(
    model: InferenceSystem, columns: Sequence[Floats], answers: np.ndarray, against: bool = False
) -> Reasons:
    """Find up to three reasons for each row.

    Args:
        model: The model that gave the answers.
        columns: The rows' cells, as `RuleBase.read` gives them.
        answers: What `infer` gave for them.
        against: Whether to give what pulls against each answer instead.
    """
    step = max(16, DEGREES_AT_ONCE // (1 + len(model.rules) + len(model.classes) * len(columns)))
    runs = [slice(start, start + step) for start in range(0, len(answers), step)]
    pieces = [([cells[rows] for cells in columns], answers[rows], against) for rows in runs]
    if model.adds_up:
        found = (_by_inputs(model, *piece) for piece in pieces)
        return Reasons(True, *map(np.hstack, zip(*found, strict=True)))
    deciding = (_deciding_rules(model, *piece) for piece in pieces)
    rules, degrees = map(np.hstack, zip(*deciding, strict=True))
    return Reasons(False, rules, degrees, _rule_texts(model, columns, rules, degrees, against))


def _by_inputs(
    model: InferenceSystem, columns: Sequence[Floats], answers: np.ndarray, against: bool
) -> tuple[Ints, Floats, Texts]:
    found = moves(model, columns, answers)
    line, pushes = found.line, found.pushes
    ranked = _ranked(pushes * line.sides * (-1 if against else 1))
    sizes, texts = _taken(pushes, ranked), np.full(ranked.shape, "", object)
    facts = Facts(model, columns)
    for at in range(len(model.used_inputs)):
        if len(rows := np.nonzero(where := ranked == at)[1]):
            about = facts.of_input(found, at, rows)
            subjects = worded(line.labels[rows], lambda at: f": {model.wording.moved(at)} ")
            figures = model.wording.push_figures(sizes[where])
            texts[where] = about + subjects + worded(figures, model.wording.figure_words)
    return np.array([*model.used_inputs, NONE])[ranked], sizes, texts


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


def _rule_texts(
    model: InferenceSystem, columns: Sequence[Floats], ranked: Ints, sizes: Floats, against: bool
) -> Texts:
    texts, remarks = np.full((2, *ranked.shape), "", object)
    if not against:
        remarks[0, sizes[0] < FAINT_MATCH] = ", which is weak but the best for this answer"
        remarks[0, ties(model, columns)] = ", in a tie that goes to the earlier class"
    shown = np.where(np.abs(sizes - 0.5) < 0.4, sizes.round(2), sizes.round(6).clip(1e-6, None))
    matches = worded(shown.ravel(), lambda degree: f"{percent(degree)} match").reshape(sizes.shape)
    facts = Facts(model, columns)
    for index in np.unique(ranked[ranked != NONE]).tolist():
        where = np.nonzero(ranked == index)
        grounds = _joined(
            facts.of_antecedent(model.rules[index].antecedent, where[1]), len(where[1])
        )
        texts[where] = f"Rule {index + 1}, " + matches[where] + remarks[where] + ": " + grounds
    return texts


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


def _joined(grounds: Iterable[tuple[Bools, Texts]], n_rows: int) -> Texts:
    texts = np.full(n_rows, "it holds for every case", object)
    counts = np.zeros(len(texts), int)
    for rows, facts in grounds:
        so_far, earlier = texts[rows], counts[rows]
        longer = np.where(earlier < MOST_FACTS, so_far + "; " + facts, so_far)
        texts[rows] = np.where(earlier, longer, facts)
        counts += rows
    more = worded(counts - MOST_FACTS, lambda count: f"; and {count} more" if count > 0 else "")
    return texts + more
