"""The numbers of a model that a refit may move, and how far each may go."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import ValidationError

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.methods.glm.naming import names_for
from fuzzyweb.engine.methods.refit.response import Response
from fuzzyweb.engine.methods.refit.settings import Locks, TermPlace, scales_of, terms_of_rule
from fuzzyweb.engine.model.consequents import Constant, Linear, OutputTerm
from fuzzyweb.engine.model.editing import scale_of
from fuzzyweb.engine.model.reasoning.additive import Additive, Sum, Vote
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.variables.output import Output
from fuzzyweb.engine.model.variables.scale import SAME_PLACE, Scale

# How far each kind of number is expected to move. An amount's is a multiple of the target's spread.
EVIDENCE, WEIGHT, AMOUNT, CORNER = 2.0, 0.3, 1.0, 0.1
SMALLEST_WEIGHT = 0.05  # A rule that competes keeps some say, so that it still covers its rows.
SMALLEST_FACTOR = 1e-3  # of what it was
MOST_STRETCHED = 2.5  # a width or a slope, either way
CLOSEST_CORNERS = 0.01  # of the range


class Parameter(NamedTuple):
    part: Literal["rule", "terms", "start"]
    # Of the rule, the input or the class. None for the output, or for a lone start.
    position: int | None
    # A rule's "weight", its "number" or an input's slope; or pairs of a term and its parameter.
    fields: Any
    value: float
    spread: float  # the prior's standard deviation
    low: float = -math.inf
    high: float = math.inf
    rules: tuple[int, ...] = ()  # those that depend on it
    is_whole: bool = False


class Parameters:
    """A model as a vector. Terms that share a corner share its parameter, and so stay joined.

    Attributes:
        gaps: For neighbouring corners: the lower, the upper, and the least distance between them.
    """

    def __init__(self, response: Response, locks: Locks, with_terms: bool) -> None:
        self.model = model = response.model
        self.list: list[Parameter] = []
        self.gaps: list[tuple[int, int, float]] = []
        users: dict[TermPlace, list[int]] = defaultdict(list)
        for at in (at for at, rule in enumerate(model.rules) if rule.enabled):
            if at not in locks.rules:
                self.list += _of_rule(response, at, locks)
            for place in terms_of_rule(model, at):
                users[place].append(at)
        if self.list or not model.rules:
            self.list += _of_start(response)
        for index, (_, scale) in scales_of(model).items() if with_terms else ():
            self._add_terms(index, scale, users, locks)
        self.start, self.spreads, self.lows, self.highs = (
            np.array([getattr(each, name) for each in self.list], float)
            for name in ("value", "spread", "low", "high")
        )
        self.shapes_a_term = np.array([each.part == "terms" for each in self.list], bool)
        self._response = response
        self._earned_names = self._true_names(model) if with_terms else set()

    def _add_terms(
        self, index: int | None, scale: Scale, users: dict[TermPlace, list[int]], locks: Locks
    ) -> None:
        """A locked corner is listed too, with no room to move, since no other may pass it."""
        is_whole = index is not None and self.model.inputs[index].is_whole
        corners = []
        for fields in _joined_parameters(scale):
            places = {(index, at) for at, _ in fields}
            rules = tuple(sorted({at for place in places for at in users.get(place, ())}))
            term, name = scale.terms[fields[0][0]], fields[0][1]
            value = term.parameters[name]
            if name in term.corners:
                spread, (low, high) = CORNER * scale.usual_width, _room(scale, fields, value)
                corners.append((value, len(self.list)))
            else:
                spread = WEIGHT * abs(value)
                low, high = sorted((value / MOST_STRETCHED, value * MOST_STRETCHED))
            if places & locks.terms or not rules:
                low = high = value
            stays_whole = is_whole and name in term.corners and value % 1 == 0
            self.list.append(
                Parameter("terms", index, fields, value, spread, low, high, rules, stays_whole)
            )
        closest = max(CLOSEST_CORNERS * scale.usual_width, is_whole)
        for (below, lower), (above, upper) in pairwise(sorted(corners)):
            self.gaps.append((lower, upper, min(closest, above - below)))
            if above - below < SAME_PLACE * (scale.high - scale.low):  # as good as a sharp limit
                for at, value in ((lower, below), (upper, above)):
                    self.list[at] = self.list[at]._replace(low=value, high=value)

    def changes(self, model: RuleBase, values: Floats, moved: Iterable[int]) -> dict[str, Any]:
        """The fields of `model` that differ when the `moved` parameters take these values."""
        changes: dict[str, Any] = {}
        terms: dict[int | None, Any] = defaultdict(lambda: defaultdict(dict))
        for at in moved:
            (part, index, fields, *_), value = self.list[at], float(values[at])
            if part == "terms":
                for term, name in fields:
                    terms[index][term][name] = value
            elif part == "rule":
                rules = changes.setdefault("rules", list(model.rules))
                rules[index] = _with_number(rules[index], fields, value)
            else:
                reasoning = changes.get("reasoning", model.reasoning)
                start: Any = value
                if index is not None:
                    start = tuple(value if c == index else s for c, s in enumerate(reasoning.start))
                changes["reasoning"] = replace(reasoning, start=start)
        for index, own in terms.items():
            scale = scale_of(model, index).with_changes(own)
            if index is None:
                changes["output"] = scale
            else:
                changes.setdefault("inputs", list(model.inputs))[index] = scale
        return changes

    def model_at(self, values: Floats, moved: Bools) -> RuleBase:
        return replace(self.model, **self.changes(self.model, values, np.flatnonzero(moved)))

    def tried(self, values: Floats, moved: Bools) -> tuple[Response | None, Bools]:
        """The response at these values or, if they may not stand, the parameters that offend.

        A corner may not pass its neighbour, make a sound rule unsound, or make a true name false.
        """
        offends = np.zeros(len(values), bool)
        for lower, upper, gap in self.gaps:
            if values[upper] - values[lower] < gap / 4:
                offends[[lower, upper]] = True
        if offends.any():
            return None, offends
        try:
            model = self.model_at(values, moved)
        except ValidationError:  # A sigmoid's core also moves with its slope, and may leave a run.
            return None, self.shapes_a_term
        response = Response(model, self._response.rows)
        rules = set(np.flatnonzero((self._response.soundness & ~response.soundness).any(axis=0)))
        names = self._earned_names and self._earned_names - self._true_names(model)
        for at in np.flatnonzero(self.shapes_a_term & (values != self.start)):
            each = self.list[at]
            belies_name = any((each.position, term) in names for term, _ in each.fields)
            offends[at] = belies_name or not rules.isdisjoint(each.rules)
        return None if offends.any() else response, offends

    def _true_names(self, model: RuleBase) -> set[TermPlace]:
        """The terms whose name, such as "very high", is the word for their share of the rows.

        In a partition a name tells only a term's place among the others. An output term that is
        named for a class is true while it answers the same one.
        """
        found = set[TermPlace]()
        for at in range(len(model.output.terms)) if model.output and model.classes else ():
            before, now = (m.reasoning.lone_answer(m, OutputTerm(at)) for m in (self.model, model))
            found.update([(None, at)] if now == before else [])
        for index in model.used_inputs:
            scale, cells = model.inputs[index].scale, self._response.rows.columns[index]
            if not scale or self.model.inputs[index].is_partitioned:
                continue
            named = {at: term for at, term in enumerate(scale.terms) if term.name}
            outlines = [term.outline for term in named.values()]
            names = names_for(outlines, cells, self._response.rows.weights.values, is_whole=False)
            words = zip(named, names, strict=True)
            found.update((index, at) for at, word in words if word == named[at].name)
        return found


def _of_rule(response: Response, at: int, locks: Locks) -> Iterator[Parameter]:
    """A rule that adds up keeps its sign if one of its inputs has a direction."""
    model, rows = response.model, response.rows
    rule, reasoning, low, high = model.rules[at], model.reasoning, -math.inf, math.inf
    value, slopes = rule.consequent.coefficients
    adds_up = isinstance(reasoning, Additive)
    name, neutral, spread = "number", 0.0, AMOUNT * rows.unit + abs(value) * adds_up
    if rule.consequent.choice is not None:
        name, value, spread = "weight", rule.weight, EVIDENCE
        if not adds_up:
            spread, low, high = WEIGHT, min(SMALLEST_WEIGHT, value), 1.0
    elif isinstance(reasoning, Product):
        neutral, spread, low = 1.0, AMOUNT * max(value, 1), SMALLEST_FACTOR * value
    elif not adds_up and not slopes:  # An average stays within its limits if each answer does.
        low = min(reasoning.limited(low), value)
        high = max(reasoning.limited(high), value)
    if any(model.inputs[index].name in locks.directed for index in rule.inputs):
        low, high = neutral if value >= neutral else low, neutral if value <= neutral else high
    for index, slope in slopes.items():
        cells = model.inputs[index].filled(rows.columns[index])
        own = AMOUNT * rows.unit / (cells.std() or scale_of(model, index).usual_width)
        spread += own * abs(cells.mean())  # The intercept must be free to follow the slopes.
        yield Parameter("rule", at, index, slope, own, rules=(at,))
    if response.degrees[at].any():
        yield Parameter("rule", at, name, value, spread, low, high, (at,))


def _with_number(rule: Rule, field: str | int, value: float) -> Rule:
    if field == "weight":
        return replace(rule, weight=value)
    number, slopes = rule.consequent.coefficients
    if isinstance(field, int):
        slopes[field] = value
    else:
        number = value
    consequent = Linear(number, tuple(slopes.items())) if slopes else Constant(number)
    return replace(rule, consequent=consequent)


def _of_start(response: Response) -> list[Parameter]:
    """The answer where no competing rule applies is a person's to choose, and so stays."""
    reasoning = response.model.reasoning
    if isinstance(reasoning, Vote):
        classes = [response.model.positive] if len(reasoning.start) == 2 else None
        classes = classes or list(range(len(reasoning.start)))
        return [Parameter("start", at, (), reasoning.start[at], 2 * EVIDENCE) for at in classes]
    if not isinstance(reasoning, Sum):
        return []
    low = min(reasoning.limited(-math.inf), reasoning.start)
    high = max(reasoning.limited(math.inf), reasoning.start)
    if isinstance(reasoning, Product):
        low = max(low, SMALLEST_FACTOR * reasoning.start)
    spread = AMOUNT * response.rows.unit + abs(reasoning.start - response.rows.points.mean())
    return [Parameter("start", None, (), reasoning.start, 2 * spread, low, high)]


def _joined_parameters(scale: Scale) -> list[list[tuple[int, str]]]:
    """Each parameter of each term, with those corners together that lie in one place."""
    shared = scale.shared_corners
    taken, others = {field for fields in shared for field in fields}, defaultdict(list)
    for at, term in enumerate(scale.terms):
        for name, value in term.parameters.items():
            if (at, name) not in taken:
                others[at, value if name in term.corners else name].append((at, name))
    return [*shared, *others.values()]


def _room(scale: Scale, fields: list[tuple[int, str]], value: float) -> tuple[float, float]:
    """How far a corner may go: not out of the range, and for a named term not over halfway to the
    next one's place, as in lateral tuning (Alcalá, Alcalá-Fdez and Herrera, 2007)."""
    terms, names = [scale.terms[at] for at, _ in fields], {name for _, name in fields}
    if any(side.at(0) == side.at(1) == value for term in terms for side in term.outline.sides):
        return value, value  # a sharp limit
    reach = scale.high - scale.low
    if any(term.name for term in terms):
        reach /= 2 * max(sum(bool(term.name) for term in scale.terms) - 1, 2)
    elif isinstance(scale, Output) or (isinstance(scale, Input) and scale.is_partitioned):
        reach /= 2 * max(len(scale.terms) - 1, 2)  # a row whose words have given way to numbers
    low, high = value - reach, value + reach
    low = max(low, scale.low) if value >= scale.low else low
    high = min(high, scale.high) if value <= scale.high else high
    # A foot that came in from the end of the range would leave that end with no term.
    if "left" in names and value <= scale.low:
        high = min(high, scale.low)
    if "right" in names and value >= scale.high:
        low = max(low, scale.high)
    return low, high
