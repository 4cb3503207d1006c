"""A fuzzy system as other tools see it: numbers in, numbers out, and no blanks or labels.

Shapes and operators have fuzzylite's names, and parameters its order. Whatever was read from a file
knows its line, so that a refusal can point at it.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from pydantic import ValidationError

from fuzzyweb.engine.errors import InputError, plain_message

# fuzzylite's names for the operators that a model has.
OPERATORS = {
    "minimum": "Minimum",
    "product": "AlgebraicProduct",
    "maximum": "Maximum",
    "probabilistic_sum": "AlgebraicSum",
    "sum": "UnboundedSum",
}
UNNAMED = "fuzzyweb"  # what a system is called whose model has no name


class LineError(InputError):
    """A fault in a file, or a feature that a model cannot have."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@contextmanager
def refusing_at(line: int) -> Iterator[None]:
    """Point a model's own refusal of a part at the line that the part came from."""
    try:
        yield
    except ValidationError as error:
        is_worded = any(problem["type"] == "value_error" for problem in error.errors())
        message = plain_message(error) if is_worded else "A number here cannot be used."
        raise LineError(line, message) from None


class SystemTerm(NamedTuple):
    """An infinite corner is a shoulder."""

    name: str
    shape: str
    parameters: tuple[float, ...] = ()
    formula: str = ""  # of the shape "Function"
    line: int = 0


@dataclass
class Section:
    line: int = field(default=0, kw_only=True)
    lines: dict[str, int] = field(default_factory=dict, kw_only=True)  # by the name of a field

    def line_of(self, name: str) -> int:
        return self.lines.get(name, self.line)


@dataclass
class SystemVariable(Section):
    name: str
    low: float = -math.inf
    high: float = math.inf
    terms: list[SystemTerm] = field(default_factory=list)
    enabled: bool = True
    locks_range: bool = False  # whether a value beyond the range counts as the nearest end
    # What a model knows and the formats cannot say, such as labels. It travels in a comment.
    annotation: dict[str, Any] = field(default_factory=dict)


@dataclass
class SystemOutput(SystemVariable):
    defuzzifier: str = "none"
    aggregation: str = "none"
    default: float = math.nan  # where no rule fires
    locks_previous: bool = False  # whether the last answer stands where no rule fires

    @property
    def is_sugeno(self) -> bool:
        return self.defuzzifier in ("WeightedAverage", "WeightedSum")


class Proposition(NamedTuple):
    """An input is one of some terms, which exclude each other. With no term it is anything."""

    input: int
    terms: tuple[int, ...]
    is_negated: bool = False


class Connection(NamedTuple):
    operator: str  # "and" or "or"
    parts: tuple["Premise", ...]


Premise: TypeAlias = Proposition | Connection
ALWAYS = Proposition(0, ())


class Conclusion(NamedTuple):
    output: int
    term: int
    unsupported: str = ""  # a feature of it that this description cannot hold


class SystemRule(NamedTuple):
    premise: Premise
    conclusions: tuple[Conclusion, ...]
    weight: float = 1.0
    comment: str = ""
    unsupported: str = ""  # a feature of its premise that this description cannot hold
    line: int = 0


@dataclass
class RuleBlock(Section):
    rules: list[SystemRule] = field(default_factory=list)
    enabled: bool = True
    conjunction: str = "none"
    disjunction: str = "none"
    implication: str = "none"
    activation: str = "General"


@dataclass
class FuzzySystem:
    name: str = ""
    inputs: list[SystemVariable] = field(default_factory=list)
    outputs: list[SystemOutput] = field(default_factory=list)
    blocks: list[RuleBlock] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # for people, at the top of the file
    notes: list[str] = field(default_factory=list)  # on how its file was read
    far: float = 1e29  # a corner from here outward is only where a shoulder has to end


def connected(operator: str, parts: list[Premise]) -> Premise:
    """Join premises, with no brackets around those that have the same operator."""
    flat: list[Premise] = []
    for part in parts:
        is_alike = isinstance(part, Connection) and part.operator == operator
        flat += part.parts if is_alike else [part]  # type: ignore[union-attr]
    return flat[0] if len(flat) == 1 else Connection(operator, tuple(flat))


def propositions(premise: Premise) -> list[Proposition]:
    if isinstance(premise, Proposition):
        return [premise]
    return [each for part in premise.parts for each in propositions(part)]


def operators_in(premise: Premise) -> set[str]:
    if isinstance(premise, Proposition):
        return set()
    return {premise.operator}.union(*map(operators_in, premise.parts))
