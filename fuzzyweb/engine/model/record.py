"""What a model was told, and what it has seen. Every edit, refit and experiment starts from it."""

from dataclasses import KW_ONLY, field
from typing import Literal, TypeAlias

from fuzzyweb.engine.model.learned_rows import LearnedRows
from fuzzyweb.engine.model.parts import part
from fuzzyweb.engine.model.terms.shapes import Trapezoid

TermPlace: TypeAlias = tuple[int | None, int]  # an input's position or None for the output; a term


@part
class Record:
    """None of it changes an answer.

    Attributes:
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
    directions: dict[str, Literal[1, -1]] = field(default_factory=dict)
    own_terms: dict[str, tuple[Trapezoid, ...]] = field(default_factory=dict)
    locked_rules: tuple[int, ...] = ()
    locked_terms: tuple[TermPlace, ...] = ()
    limits: tuple[float, float] | None = None
    loss: str = ""
    learned: tuple[LearnedRows, ...] = ()
