"""Rules and their antecedents, which refer to a model's inputs and terms by position."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field
from functools import cached_property
from typing import Annotated, Literal, Protocol, TypeAlias, TypeVar

import numpy as np
from pydantic import Field

from fuzzyweb.engine.model.consequents import AnyConsequent
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.terms.outline import Outline
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.words import Phrase

T = TypeVar("T")
Operator: TypeAlias = Literal["and", "or"]

MAX_DEPTH = 16


class Logic(Protocol[T]):
    """One way to read an antecedent from its conditions up: as degrees, code, HTML or a set."""

    def condition(self, condition: Leaf) -> T: ...

    def negation(self, part: T) -> T: ...

    def conjunction(self, parts: Sequence[T]) -> T: ...

    def disjunction(self, parts: Sequence[T]) -> T: ...


class _Leaf:
    """An antecedent that speaks of one input."""

    input: int

    depth = 0

    @property
    def conditions(self) -> tuple[Leaf, ...]:
        return (self,)  # type: ignore[return-value]

    @property
    def conjuncts(self) -> tuple[Leaf, ...] | None:
        return self.conditions

    def fold(self, logic: Logic[T]) -> T:
        return logic.condition(self)  # type: ignore[arg-type]

    def degree_at(self, variable: Input, cell: float) -> float:
        with np.errstate(all="ignore"):  # in the branches of a formula that are not taken
            return float(self.conditions[0].degree(variable, np.float64(cell)))

    def words(self, of_condition: Callable[[Leaf], str]) -> str:
        return of_condition(self.conditions[0])


@part
class Condition(_Leaf):
    """An input is one of several categories, or lies within a term or a run of terms."""

    kind: Literal["terms"] = field(default="terms", kw_only=True)
    input: int
    terms: tuple[int, ...]

    def __post_init__(self) -> None:
        require(self.terms, "A condition must name a term.")
        in_order = list(self.terms) == sorted(set(self.terms))
        require(in_order, "A condition must name its terms once each, in order.")

    @cached_property
    def key(self) -> tuple:
        return self.input, self.terms

    def check(self, variable: Input) -> None:
        exists = self.terms[0] >= 0 and self.terms[-1] < variable.n_terms
        require(exists, f"A rule names a term that “{variable.name}” does not have.")
        variable.check_terms(self.terms)

    def outline(self, variable: Input) -> Outline | None:
        return variable.outline(self.terms)

    def degree(self, variable: Input, x: Value) -> Value:
        return variable.degree(self.terms, x)

    def phrase(self, variable: Input) -> Phrase:
        return variable.phrase(self.terms)

    def fact(self, variable: Input, cell: float) -> str:
        """What is true of a cell in view of this condition, however little the condition holds."""
        return variable.fact(self.terms, cell)


@part
class IsMissing(_Leaf):
    """An input's cell is blank."""

    kind: Literal["missing"] = field(default="missing", kw_only=True)
    input: int

    @property
    def terms(self) -> tuple[int, ...]:
        return ()

    @property
    def key(self) -> tuple:
        return self.input, ()

    def check(self, variable: Input) -> None:
        pass

    def outline(self, variable: Input) -> Outline | None:
        return None

    def degree(self, variable: Input, x: Value) -> Value:
        return np.where(np.isnan(x), 1.0, 0.0)

    def phrase(self, variable: Input) -> Phrase:
        return Phrase(variable.name, "missing")

    def fact(self, variable: Input, cell: float) -> str:
        contrast = "" if np.isnan(cell) else ", not missing"
        return f"{variable.name} is {variable.value_words(cell)}{contrast}"


@part
class Not:
    """One less the degree of its part."""

    kind: Literal["not"] = field(default="not", kw_only=True)
    part: Antecedent

    def __post_init__(self) -> None:
        _require_shallow(self)

    @cached_property
    def depth(self) -> int:
        return 1 + self.part.depth

    @property
    def conditions(self) -> tuple[Leaf, ...]:
        return self.part.conditions

    @property
    def conjuncts(self) -> tuple[Leaf, ...] | None:
        return None

    @property
    def key(self) -> tuple:
        return -1, ("not", self.part.key)

    def fold(self, logic: Logic[T]) -> T:
        return logic.negation(self.part.fold(logic))

    def words(self, of_condition: Callable[[Leaf], str]) -> str:
        return f"NOT ({self.part.words(of_condition)})"


@part
class Join:
    """AND is the model's conjunction, and OR its disjunction. AND of nothing always holds."""

    kind: Literal["join"] = field(default="join", kw_only=True)
    operator: Operator
    parts: tuple[Antecedent, ...]

    def __post_init__(self) -> None:
        require(self.parts or self.operator == "and", "OR needs something to choose between.")
        _require_shallow(self)

    @cached_property
    def depth(self) -> int:
        return 1 + max([each.depth for each in self.parts], default=0)

    @cached_property
    def conditions(self) -> tuple[Leaf, ...]:
        """All the conditions in it, however deeply they are nested."""
        if self.depth == 1:
            return self.parts  # type: ignore[return-value]
        return tuple(condition for each in self.parts for condition in each.conditions)

    @property
    def conjuncts(self) -> tuple[Leaf, ...] | None:
        """Its conditions, if it only joins them by AND."""
        return self.conditions if self.operator == "and" and self.depth == 1 else None

    @property
    def key(self) -> tuple:
        """What antecedents are sorted by. It is equal for joins that differ only in order."""
        return -1, (self.operator, *sorted(each.key for each in self.parts))

    def fold(self, logic: Logic[T]) -> T:
        parts = [each.fold(logic) for each in self.parts]
        return logic.conjunction(parts) if self.operator == "and" else logic.disjunction(parts)

    def words(self, of_condition: Callable[[Leaf], str]) -> str:
        phrases = []
        for each in self.parts:
            words = each.words(of_condition)
            phrases.append(f"({words})" if isinstance(each, Join) else words)
        return f" {self.operator.upper()} ".join(phrases) or "anything"


Leaf: TypeAlias = Condition | IsMissing
Antecedent: TypeAlias = Annotated[Condition | IsMissing | Not | Join, Field(discriminator="kind")]


def _require_shallow(antecedent: Not | Join) -> None:
    message = f"A rule may be nested {MAX_DEPTH} levels deep at most."
    require(antecedent.depth <= MAX_DEPTH, message)


def all_of(parts: Iterable[Antecedent]) -> Antecedent:
    """The parts joined by AND, or the only one as it is."""
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else Join("and", parts)


@part
class Rule:
    """IF the antecedent THEN the consequent, for which a plain number may be given.

    A rule's *strength* in a case is its weight times the degree of its antecedent.

    A *centred* rule counts by its degree less its degree at the input's typical value. So it adds
    nothing to a typical case, and moves the answer the other way for a case that matches it less.
    """

    antecedent: Antecedent
    consequent: AnyConsequent
    weight: float = 1.0
    secondary: bool = False  # the second of an antecedent's two consequents
    enabled: bool = True
    is_centred: bool = False

    @property
    def is_active(self) -> bool:
        return self.enabled and self.weight != 0

    def can_be_centred(self, inputs: Sequence[Input]) -> bool:
        """Whether it has one condition, on a number, and concludes the same in every case."""
        condition = self.antecedent
        is_on_a_number = isinstance(condition, Condition) and any(
            variable.scale for at, variable in enumerate(inputs) if at == condition.input
        )
        return is_on_a_number and not self.consequent.inputs

    def neutral_degree(self, inputs: Sequence[Input]) -> float:
        """The degree at which it adds nothing: 0, unless it is centred."""
        if not self.is_centred:
            return 0.0
        [condition] = self.antecedent.conditions
        variable = inputs[condition.input]
        return condition.degree_at(variable, variable.fill)

    @property
    def inputs(self) -> set[int]:
        """The inputs that it reads."""
        return {each.input for each in self.antecedent.conditions} | set(self.consequent.inputs)

    @property
    def conditions_by_input(self) -> dict[int, Leaf] | None:
        """What it asks of each input, if it only joins conditions on different inputs by AND."""
        if (conjuncts := self.antecedent.conjuncts) is None:
            return None
        asked = {condition.input: condition for condition in conjuncts}
        return asked if len(asked) == len(conjuncts) else None
