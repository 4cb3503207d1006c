"""The cases that fire no rule, as boxes, for a format that has no "otherwise" of its own."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from fuzzyweb.engine.model.formats.systems.description import Proposition, SystemVariable
from fuzzyweb.engine.model.formats.systems.shapes import term_of
from fuzzyweb.engine.model.terms.outline import Span

MOST_STEPS, MOST_GAPS = 100_000, 5_000

Box = dict[int, Span]  # by input, with both ends; the other inputs may have any value
Piece = tuple[Span, int]  # with the set of the rules that it allows, as the bits of a number


def gaps(
    inputs: Sequence[SystemVariable], rules: Sequence[dict[int, Proposition]]
) -> list[Box] | None:
    """The boxes that reach into the inputs' ranges, or None if they are too many to go through.

    Args:
        inputs: The system's inputs.
        rules: What each rule asks of each input, all joined by AND.
    """
    read = sorted({index for rule in rules for index in rule})
    pieces = [_pieces(inputs[index], [rule.get(index) for rule in rules]) for index in read]
    # At each depth, the rules that have no condition left to fail.
    complete = [
        _bits(max(rule, default=-1) < index for rule in rules) for index in (*read, math.inf)
    ]
    found: list[Box] = []
    pending: list[tuple[int, int, Box]] = [(0, 2 ** len(rules) - 1, {})]
    for _ in range(MOST_STEPS):
        if not pending:
            return found
        if len(found) > MOST_GAPS:
            break
        depth, firing, box = pending.pop()
        if not firing:
            found.append(box)
        elif not firing & complete[depth]:
            for span, allowed in _merged(pieces[depth], firing):
                if is_category(inputs[read[depth]]) or _reaches_into(span, inputs[read[depth]]):
                    pending.append((depth + 1, allowed, box | {read[depth]: span}))
    return None


def is_category(variable: SystemVariable) -> bool:
    return "categories" in variable.annotation


def _reaches_into(span: Span, variable: SystemVariable) -> bool:
    return span[0] < variable.high and variable.low < span[1]


def _pieces(variable: SystemVariable, asked: Sequence[Proposition | None]) -> list[Piece]:
    """An input's axis in pieces: its categories, or else the corners and the stretches between."""
    rules_by_ask: dict[Proposition | None, int] = {}
    for place, proposition in enumerate(asked):
        rules_by_ask[proposition] = rules_by_ask.get(proposition, 0) | 1 << place
    always = rules_by_ask.pop(None, 0)
    # A term holds within its support, and its negation outside its core.
    borders = {
        each: term_of(variable.terms[each.terms[0]]).outline.cut(1 if each.is_negated else 0)
        for each in rules_by_ask
        if each
    }
    spans: list[Span] = []
    if is_category(variable):
        spans += [(number, number) for number in range(int(variable.low), int(variable.high) + 1)]
    else:
        corners = sorted({-math.inf, math.inf, *(end for span in borders.values() for end in span)})
        for low, high in pairwise(corners):
            spans += [(low, low), (low, high)] if math.isfinite(low) else [(low, high)]

    def allowed(span: Span) -> int:
        holding = (each for each, border in borders.items() if _holds(each, border, span))
        return always + sum(rules_by_ask[each] for each in holding)

    return [(span, allowed(span)) for span in spans]


def _holds(proposition: Proposition, border: Span, span: Span) -> bool:
    is_inside = border[0] <= span[0] and span[1] <= border[1]
    if proposition.is_negated:
        return not is_inside
    return is_inside and (span[0] < span[1] or span[0] not in border)


def _merged(pieces: Sequence[Piece], firing: int) -> list[Piece]:
    """Join neighbours that allow the same rules. A corner allows no more than its neighbours."""
    merged: list[Piece] = []
    for (low, high), allowed in pieces:
        if merged and merged[-1][1] == allowed & firing:
            low = merged.pop()[0][0]
        merged.append(((low, high), allowed & firing))
    return merged


def _bits(flags: Iterable[bool]) -> int:
    return sum(1 << place for place, flag in enumerate(flags) if flag)
