"""What a model was told, and what it has seen. Every edit, refit and experiment starts from it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, field, replace
from typing import Any, Literal, Self, TypeAlias

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.consequents import AnyConsequent
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.parts import part
from fuzzyweb.engine.model.record.learned_rows import LearnedRows
from fuzzyweb.engine.model.terms.shapes import AnyTerm, Trapezoid

TermPlace: TypeAlias = tuple[int | None, int]  # an input's position or None for the output; a term


@part
class Record:
    """None of it changes an answer.

    Attributes:
        name: What the fuzzy system that it began as was called.
        named_answers: What that system called the numbers and formulas that its rules conclude.
        directions: By input: 1 if a larger value may only raise the answer, or the chance of the
            positive class, and -1 if it may only lower it.
        own_terms: By input, the terms that a person gave it, from low to high.
        locked_rules: The positions of the rules that a refit leaves as they are.
        locked_terms: The terms that a refit leaves as they are.
        limits: The lowest and the highest answer that a refit may give the model.
        loss: What the fit minimised, such as "poisson". It is empty if the method does not say.
        learned: The rows of each fit that the model has been through.
    """

    _: KW_ONLY
    name: str = ""
    named_answers: tuple[tuple[str, AnyConsequent], ...] = ()
    directions: dict[str, Literal[1, -1]] = field(default_factory=dict)
    own_terms: dict[str, tuple[Trapezoid, ...]] = field(default_factory=dict)
    locked_rules: tuple[int, ...] = ()
    locked_terms: tuple[TermPlace, ...] = ()
    limits: tuple[float, float] | None = None
    loss: str = ""
    learned: tuple[LearnedRows, ...] = ()

    def check(self, model: InferenceSystem) -> None:
        """Refuse a record that does not fit the model."""
        n_terms: dict[int | None, int] = {None: len(model.output.terms) if model.output else 0}
        n_terms |= {at: len(each.scale.terms) for at, each in enumerate(model.inputs) if each.scale}
        if not all(0 <= position < len(model.rules) for position in self.locked_rules):
            raise InputError("This model is not valid. A lock names a rule that does not exist.")
        if not all(0 <= term < n_terms.get(index, 0) for index, term in self.locked_terms):
            raise InputError("This model is not valid. A lock names a term that does not exist.")
        if self.limits and (model.classes or self.limits[0] >= self.limits[1]):
            raise InputError("This model is not valid. Limits must be of a number, and in order.")

    def without_rule(self, position: int) -> Self:
        """For the model from which that rule is deleted."""
        kept = (at - (at > position) for at in self.locked_rules if at != position)
        return replace(self, locked_rules=tuple(kept))

    def with_terms_moved(self, index: int | None, places: Mapping[int, int]) -> Self:
        """For the model in which one input's terms have these new positions, or are gone."""
        kept = (
            (at, places[term] if at == index else term)
            for at, term in self.locked_terms
            if at != index or term in places
        )
        return replace(self, locked_terms=tuple(kept))

    def with_own_terms_changed(self, name: str, changed: Mapping[str, AnyTerm | None]) -> Self:
        """For the model in which a person has changed or removed these terms of an input."""
        if name not in self.own_terms:
            return self
        terms = (changed.get(term.name, term) for term in self.own_terms[name])
        kept = tuple(term for term in terms if isinstance(term, Trapezoid) and term.name)
        own_terms = {key: own for key, own in (self.own_terms | {name: kept}).items() if own}
        return replace(self, own_terms=own_terms)

    def for_other_class(self) -> Self:
        """With the other class as the positive one, each direction turns."""
        turned: Any = {name: -direction for name, direction in self.directions.items()}
        return replace(self, directions=turned)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """For the model whose inputs have these new names."""
        directions = {names.get(name, name): each for name, each in self.directions.items()}
        own_terms = {names.get(name, name): each for name, each in self.own_terms.items()}
        return replace(self, directions=directions, own_terms=own_terms)
