"""The lowered form of a model, which each language prints.

A program reads a row's cells, finds each rule's degree, totals the rules in bins, and draws its
results from the totals. It speaks of operations on numbers alone, and of no kind of part.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fuzzyweb.engine.model.variables.input import Input


class Operation(NamedTuple):
    """A numpy function, by its name. "isin" takes a value and then each of its options."""

    name: str
    operands: tuple["Node", ...]


@dataclass(frozen=True, eq=False)
class Variable:
    """A named value. One that has no `value` is given: it is a parameter, or a total."""

    name: str
    value: "Node | None" = None


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    summary: str
    parameters: tuple[Variable, ...]
    body: "Node"


class Call(NamedTuple):
    function: Function
    operands: tuple["Node", ...]


@dataclass(frozen=True, eq=False)
class Cell:
    """An input's cell in the row: a number or the position of a category, and NaN for a blank."""

    position: int
    input: Input


@dataclass(frozen=True)
class Total:
    """The sum, or the largest, of strength times amount over the rules of one bin."""

    bin: int


@dataclass(frozen=True, eq=False)
class Centroid:
    """The balance point of the output terms, each raised to its bin's total. NaN with no area."""

    edges: tuple[float, ...]  # between these, every term can be taken as a straight line
    x: Variable
    terms: tuple[tuple[str, "Node"], ...]  # the name of each, and its degree at x
    term_of_bin: tuple[int, ...]
    is_cut: bool  # a term is cut off at the total, or else scaled by it
    is_summed: bool  # the shapes are added up, or else their maximum is taken


Node: TypeAlias = float | Operation | Variable | Call | Cell | Total | Centroid

STRENGTH = Variable("strength")  # the sum of the sizes of all rules' strengths
ANSWER = Variable("answer")


class RuleRow(NamedTuple):
    """A rule's strength is its degree times its weight."""

    sentence: str
    degree: Node
    weight: float
    bin: int
    amount: Node


class Program(NamedTuple):
    title: str
    inputs: tuple[Input, ...]
    classes: tuple[str, ...]
    functions: tuple[Function, ...]  # each after those that it calls
    rules: tuple[RuleRow, ...]
    n_bins: int
    keeps_largest: bool  # whether a bin's total is a maximum, and not a sum
    centroid: Centroid | None
    answer: Node  # a number, or the position of a class
    default_answer: float  # where no rule fires
    covered: Node
    chances: tuple[Node, ...]  # of each class
    interval: tuple[Node, ...]  # the bounds around ANSWER, if the model has them
    exposure: Node | None  # what the answer is multiplied by, if it is a rate

    @property
    def prediction(self) -> Node:
        """What ANSWER stands for."""
        if self.exposure is None:
            return self.answer
        return Operation("multiply", (self.answer, self.exposure))

    @property
    def rule_values(self) -> list[Node]:
        return [node for rule in self.rules for node in (rule.degree, rule.amount)]


def walk(node: Node | None) -> Iterator[Node]:
    """A node and all that stands in it, without going into variables."""
    if node is not None:
        yield node
    if isinstance(node, Operation | Call):
        for operand in node.operands:
            yield from walk(operand)


def variables_in(node: Node | None) -> list[Variable]:
    """The variables that a node reads directly, other than the given ones."""
    return [each for each in walk(node) if isinstance(each, Variable) and each.value is not None]


def layers(nodes: Iterable[Node]) -> list[list[Variable]]:
    """The variables that these nodes need, in groups that each read only the groups before them."""
    depths: dict[Variable, int] = {}
    pending = [variable for node in nodes for variable in variables_in(node)][::-1]
    while pending:
        variable = pending.pop()
        if variable in depths:
            continue
        needs = variables_in(variable.value)
        if unknown := [each for each in needs if each not in depths]:
            pending += [variable, *reversed(unknown)]
        else:
            depths[variable] = 1 + max((depths[each] for each in needs), default=-1)
    found: list[list[Variable]] = [[] for _ in set(depths.values())]
    for variable, depth in depths.items():
        found[depth].append(variable)
    return found
