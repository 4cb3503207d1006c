"""A fuzzy system's inputs and premises as those of a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzyweb.engine.model.formats.systems import comments
from fuzzyweb.engine.model.formats.systems.description import (
    LineError,
    Premise,
    Proposition,
    SystemVariable,
    operators_in,
    propositions,
)
from fuzzyweb.engine.model.formats.systems.shapes import (
    OTHER_HEIGHT,
    height_of,
    term_of,
    without_height,
)
from fuzzyweb.engine.model.rules import Antecedent, Condition, IsMissing, Join, Not
from fuzzyweb.engine.model.serialization.document import validated
from fuzzyweb.engine.model.terms.shapes import AnyTerm
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.vocabulary import AnyInput

ANYTHING = Join("and", ())
UNBOUNDED = 1e30  # a range that reaches this far is none


def distinct(names: Iterable[str], unnamed: str) -> list[str]:
    """The formats allow two things one name, or none. A later one gets its number after it."""
    found: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = name or f"{unnamed} {place}"
        while name in found:
            name = f"{name} ({place})"
        found[name] = None
    return list(found)


class Terms:
    """The terms of a variable that a model can have. Another is refused once a rule uses it."""

    def __init__(self, variable: SystemVariable, far: float) -> None:
        self.kept: list[AnyTerm] = []
        self.left_out: list[str] = []
        self._places: list[int | LineError] = []
        own_names = annotated(variable, "terms", dict[str, str], {})
        special = {
            *annotated(variable, "added", list[str], []),
            annotated(variable, "missing", str),
        }
        names = distinct((term.name for term in variable.terms), "term")
        for name, term in zip(names, variable.terms, strict=True):
            try:
                if term.name in special:
                    raise comments.damaged(variable.line_of("annotation"))
                self.kept.append(term_of(term._replace(name=own_names.get(name, name)), far))
                self._places.append(len(self.kept) - 1)
            except LineError as error:
                self._places.append(error)
                if term.name not in special:
                    self.left_out.append(name)

    def place(self, position: int) -> int:
        if isinstance(found := self._places[position], LineError):
            raise found
        return found


def annotated(variable: SystemVariable, key: str, kind: Any, otherwise: Any = None) -> Any:
    """A field of the comment that fuzzyweb wrote on this variable."""
    if variable.annotation.get(key) is None:
        return otherwise
    try:
        return validated(kind, variable.annotation[key])
    except ValueError:
        raise comments.damaged(variable.line_of("annotation")) from None


class ImportedInput:
    def __init__(self, index: int, name: str, variable: SystemVariable, far: float) -> None:
        self._index, self.variable, self._far = index, variable, far
        # A term with the height 0 never holds. It keeps its shape, and its rules are switched off.
        self.flat = {at for at, term in enumerate(variable.terms) if height_of(term) == 0}
        shaped = [
            without_height(t) if at in self.flat else t for at, t in enumerate(variable.terms)
        ]
        self.terms = Terms(replace(variable, terms=shaped), far)
        self._antecedents: dict[int, Antecedent] = {}
        self._missing = annotated(variable, "missing", str)
        self._added = set(annotated(variable, "added", list[str], []))
        low, high = _range(variable, self.terms.kept)
        terms = tuple(self.terms.kept)
        if not variable.annotation:
            middle, clamps = (low + high) / 2, _is_clamped(variable)
            self.input: Any = NumberInput(
                name, low, high, middle, terms, clamps=clamps, is_stated=True
            )
            return
        own = ("terms", "added", "missing")
        fields = {key: value for key, value in variable.annotation.items() if key not in own}
        if "categories" not in fields:
            fields |= {"low": low, "high": high, "terms": terms}
        try:
            self.input = validated(AnyInput, fields)
        except ValueError:
            raise comments.damaged(variable.line_of("annotation")) from None

    def antecedent(self, position: int) -> Antecedent:
        """That the input is this term of the file's."""
        if position not in self._antecedents:
            self.require_enabled()
            self._antecedents[position] = self._antecedent(position)
        return self._antecedents[position]

    def require_enabled(self) -> None:
        if not self.variable.enabled:
            line = self.variable.line_of("enabled")
            raise LineError(line, "A rule that reads a disabled input is not supported.")

    def _antecedent(self, position: int) -> Antecedent:
        written = self.variable.terms[position]
        if written.name == self._missing:
            return IsMissing(self._index)
        if written.name in self._added and not term_of(written, self._far).outline.sides:
            return ANYTHING
        place = self.terms.place(position)
        if not self.input.labels:
            return Condition(self._index, (place,))
        degrees = self.terms.kept[place].outline.membership(self.input.centres + 1)
        if not degrees.any() or not np.isin(degrees, (0, 1)).all():
            raise LineError(written.line, "A category's term must be true or false of each number.")
        return Condition(self._index, tuple(np.flatnonzero(degrees).tolist()))


def antecedent_of(premise: Premise, inputs: Sequence[ImportedInput]) -> Antecedent:
    if isinstance(premise, Proposition):
        own = inputs[premise.input]
        own.require_enabled()
        found = own.antecedent(premise.terms[0]) if premise.terms else ANYTHING
        return Not(found) if premise.is_negated else found
    parts = [antecedent_of(part, inputs) for part in premise.parts]
    conditions = [part for part in parts if isinstance(part, Condition)]
    read = {condition.input for condition in conditions}
    if premise.operator == "or" and conditions == parts and len(read) == 1:
        index = read.pop()
        if inputs[index].input.labels:  # One condition lists several categories.
            return Condition(index, tuple(sorted({t for each in conditions for t in each.terms})))
    return Join(premise.operator, tuple(parts))  # type: ignore[arg-type]


def can_hold(premise: Premise, inputs: Sequence[ImportedInput]) -> bool:
    """Whether it is free of terms with the height 0, which may only be joined by AND."""
    flat = [each for each in propositions(premise) if inputs[each.input].flat & set(each.terms)]
    if flat and ("or" in operators_in(premise) or any(each.is_negated for each in flat)):
        raise LineError(inputs[flat[0].input].variable.terms[flat[0].terms[0]].line, OTHER_HEIGHT)
    return not flat


def _range(variable: SystemVariable, terms: Sequence[AnyTerm]) -> tuple[float, float]:
    """Its own range or, for an end that it does not state, that of its terms."""
    points = [x for term in terms for x in (*term.outline.core, *term.outline.half_true)]
    points += [variable.low, variable.high]
    points = [x for x in points if abs(x) < UNBOUNDED / 10] or [0.0]
    low = variable.low if abs(variable.low) < UNBOUNDED else min(points)
    high = variable.high if abs(variable.high) < UNBOUNDED else max(points)
    return (low, high) if low < high else (low, low + max(1.0, abs(low)))


def _is_clamped(variable: SystemVariable) -> bool:
    """Whether its range is locked. One with no ends locks nothing."""
    has_end = [abs(end) < UNBOUNDED for end in (variable.low, variable.high)]
    if variable.locks_range and any(has_end) and not all(has_end):
        raise LineError(variable.line_of("locks_range"), "A locked range needs two ends.")
    return variable.locks_range and all(has_end)
