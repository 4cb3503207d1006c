"""A model's inputs and antecedents as those of a fuzzy system, whose inputs are plain numbers.

Categories are numbered from 1. Where a blank does not count as the typical value, a stated number
stands in for it, at which no term holds but "missing".
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formats.names import Names
from fuzzyweb.engine.model.formats.systems import shapes
from fuzzyweb.engine.model.formats.systems.description import (
    ALWAYS,
    Premise,
    Proposition,
    SystemTerm,
    SystemVariable,
    connected,
)
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.rules import Leaf
from fuzzyweb.engine.model.serialization.document import changed_fields
from fuzzyweb.engine.model.terms.outline import Outline

# fuzzylite's keywords, hedges and functions, and what it would read as a number.
RESERVED = """
    if is then and or with not any very somewhat seldom extremely x nan inf infinity
    gt ge eq neq le lt min max abs fabs ceil floor round fmod pow sqrt exp log log10 log1p
    cos sin tan acos asin atan atan2 cosh sinh tanh acosh asinh atanh
""".split()  # noqa: SIM905

FAR = 1e6  # times the largest number on any range
DUAL_NORMS = (("minimum", "maximum"), ("product", "probabilistic_sum"))


def fuzzy_term(name: str, outline: Outline, variable: str) -> SystemTerm:
    if (shape := shapes.shape_of(outline)) is None:
        raise InputError(
            f"A condition on “{variable}” rises and falls along two different curves, and other"
            " fuzzy tools have no such shape."
        )
    return SystemTerm(name, *shape)


class Premises:
    """The `Logic` that gives an antecedent's premise. It adds the terms that premises need."""

    def __init__(self, model: InferenceSystem, names: Names) -> None:
        self._model = model
        ranges = [variable.span for variable in model.inputs]
        ranges += [(model.output.low, model.output.high)] if model.output else []
        self.far = 10.0 ** math.ceil(math.log10(FAR * max(1, np.abs(ranges).max())))
        self.remarks: list[str] = []
        self.inputs = [SystemVariable(names.new(variable.name)) for variable in model.inputs]
        self._term_names = [type(names)([*RESERVED, "missing"]) for _ in model.inputs]
        self._positions: dict[tuple[int, tuple[int, ...]], int] = {}  # by input and run of terms
        self._used = set(model.used_inputs)
        for index, variable in enumerate(model.inputs):
            self.inputs[index].annotation = changed_fields(
                variable, without={"terms", "low", "high"}
            )
            (self._describe_labels if variable.labels else self._describe_numbers)(index)

    def condition(self, condition: Leaf) -> Premise:
        index, variable = condition.input, self._model.inputs[condition.input]
        if not condition.terms:
            return Proposition(index, (self._missing(index),))
        if variable.labels:
            return Proposition(index, condition.terms)
        if (index, condition.terms) not in self._positions:
            self._add_run(index, condition.terms, variable.phrase(condition.terms).words, "")
        self._require_false_of_blanks(index, self._positions[index, condition.terms])
        return Proposition(index, (self._positions[index, condition.terms],))

    def negation(self, part: Premise) -> Premise:
        if isinstance(part, Proposition):
            return part._replace(is_negated=not part.is_negated)
        if (self._model.conjunction, self._model.disjunction) not in DUAL_NORMS:
            raise InputError(
                "A rule has NOT around several conditions. Other fuzzy tools allow it before a term"
                " only, and with this model's AND and OR it cannot be moved there."
            )
        opposite = "or" if part.operator == "and" else "and"
        return connected(opposite, [self.negation(each) for each in part.parts])

    def conjunction(self, parts: Sequence[Premise]) -> Premise:
        return connected("and", list(parts) or [ALWAYS])

    def disjunction(self, parts: Sequence[Premise]) -> Premise:
        return connected("or", list(parts))

    def _describe_numbers(self, index: int) -> None:
        variable: Any = self._model.inputs[index]
        described = self.inputs[index]
        described.low, described.high = variable.span
        described.locks_range = variable.is_clamped
        for position, term in enumerate(variable.terms):
            self._add_run(index, (position,), variable.term_names[position], term.name)
        if index in self._used:
            blank = variable.fill if variable.fills_blanks else self._blank(index)
            self.remarks.append(f"For a blank in {self._title(index)} give {blank!r}.")
            if variable.unit:
                self.remarks.append(f"Give {described.name} in {variable.unit}.")

    def _describe_labels(self, index: int) -> None:
        variable: Any = self._model.inputs[index]
        described, names = self.inputs[index], self._term_names[index]
        labels = variable.labels
        described.low, described.high = (1 if variable.fills_blanks else -1), max(2, len(labels))
        described.terms = [_around(names.new(label), n) for n, label in enumerate(labels, 1)]
        if variable.fills_blanks:
            blank = unseen = variable.fill + 1
        else:
            blank, unseen = 0, -1
        if variable.blank >= 0:
            blank = variable.blank + 1
        self.remarks.append(
            f"For a blank in {self._title(index)} give {blank}, and for a category that is not"
            f" listed {unseen}:"
        )
        self.remarks += [f"  {number} = {label}" for number, label in enumerate(labels, 1)]

    def _title(self, index: int) -> str:
        name, column = self.inputs[index].name, self._model.inputs[index].name
        return name if name == column else f"{name} ({column})"

    def _add_run(self, index: int, terms: tuple[int, ...], words: str, own_name: str) -> None:
        variable, described = self._model.inputs[index], self.inputs[index]
        outline = variable.outline(terms)
        assert outline is not None
        term = fuzzy_term(self._term_names[index].new(words), outline, variable.name)
        if not variable.fills_blanks and term.parameters[0] == -math.inf:
            # The shoulder ends short of the number that stands for a blank.
            end = (-2 * self.far, -self.far) if outline.is_straight else (-self.far, 1.0)
            term = term._replace(parameters=(*end, *term.parameters[2:]))
        if term.name != own_name:
            described.annotation.setdefault("terms", {})[term.name] = own_name
        self._positions[index, terms] = len(described.terms)
        described.terms.append(term)

    def _blank(self, index: int) -> float:
        return 0 if self._model.inputs[index].labels else -10 * self.far

    def _missing(self, index: int) -> int:
        variable, described = self._model.inputs[index], self.inputs[index]
        if variable.fills_blanks:
            raise InputError(
                f"A blank in “{variable.name}” counts both as missing and as its typical value, and"
                " other fuzzy tools have no number that can stand for both."
            )
        if (index, ()) not in self._positions:
            self._positions[index, ()] = len(described.terms)
            width = 0.5 if variable.labels else self.far
            described.terms.append(_around("missing", self._blank(index), width))
            described.annotation["missing"] = "missing"
        return self._positions[index, ()]

    def _require_false_of_blanks(self, index: int, position: int) -> None:
        variable, term = self._model.inputs[index], self.inputs[index].terms[position]
        if variable.fills_blanks or term.shape in ("Triangle", "Trapezoid"):
            return
        if shapes.term_of(term).outline.membership(np.array([self._blank(index)]))[0] > 0:
            raise InputError(
                f"No term holds for a blank in “{variable.name}”, but one of its curves never"
                " reaches 0, so other fuzzy tools have no number that can stand for a blank."
            )


def _around(name: str, number: float, width: float = 0.5) -> SystemTerm:
    return SystemTerm(name, "Triangle", (number - width, float(number), number + width))
