"""Rules, which refer to a rule base's inputs, terms and classes by position."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from fuzzyweb.engine.model.parts import part, require

Operator: TypeAlias = Literal["and", "or"]

MAX_DEPTH = 16


@part
class Condition:
    """An input is one of several categories, or lies within a run of adjacent terms.

    A run of terms has degree 1 from its first peak to its last, and those terms' outer sides.
    """

    input: int
    terms: tuple[int, ...]

    def __post_init__(self) -> None:
        require(self.terms, "A condition must name a term.")
        in_order = list(self.terms) == sorted(set(self.terms))
        require(in_order, "A condition must name its terms once each, in order.")


@part
class Join:
    """AND is the rule base's conjunction and OR is the maximum. AND of nothing always holds."""

    operator: Operator
    parts: tuple[Condition | Join, ...]

    def __post_init__(self) -> None:
        require(self.parts or self.operator == "and", "OR needs something to choose between.")
        require(depth(self) <= MAX_DEPTH, f"A rule may be nested {MAX_DEPTH} levels deep at most.")


Antecedent: TypeAlias = Condition | Join


@part
class Rule:
    """`RuleBase.concludes` says what the consequent is."""

    antecedent: Condition | Join
    consequent: int | float | None = None
    weight: float = 1.0
    secondary: bool = False  # the second of an antecedent's two consequents
    enabled: bool = True


def all_of(parts: Iterable[Antecedent]) -> Antecedent:
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else Join("and", parts)


def conditions(antecedent: Antecedent) -> Iterator[Condition]:
    if isinstance(antecedent, Condition):
        yield antecedent
    else:
        for inner in antecedent.parts:
            yield from conditions(inner)


def depth(antecedent: Antecedent) -> int:
    if isinstance(antecedent, Condition):
        return 0
    return 1 + max(map(depth, antecedent.parts), default=0)
