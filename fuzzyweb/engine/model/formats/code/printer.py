"""What the printers share: formulas in infix notation, with no more brackets than they need."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import ClassVar

from fuzzyweb.engine.model.formats.code.program import (
    Call,
    Cell,
    Centroid,
    Node,
    Operation,
    Total,
    Variable,
)
from fuzzyweb.engine.model.formats.names import comment, one_line

WIDTH = 96

# How tightly an operation binds. Any other one is written as a call.
CHOICE, LOGIC, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(7)
BINDING = {
    "where": CHOICE,
    "logical_not": LOGIC,
    **dict.fromkeys(("less", "less_equal", "greater", "greater_equal", "equal"), COMPARISON),
    "isin": COMPARISON,
    **dict.fromkeys(("add", "subtract"), SUM),
    **dict.fromkeys(("multiply", "divide"), PRODUCT),
    "negative": SIGN,
}
INFIX = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
}


class Printer:
    """A language gives its signs and the names of its functions, and writes what has neither."""

    binding: ClassVar[dict[str, int]] = BINDING
    infix: ClassVar[dict[str, str]] = INFIX
    prefix: ClassVar[dict[str, str]]
    functions: ClassVar[dict[str, str]]

    def formula(self, node: Node | None) -> str:
        match node:
            case Variable(name):
                return name
            case Operation(name, operands):
                return self.operation(name, operands)
            case Call(function, operands):
                return f"{function.name}({self.listed(operands)})"
            case Cell():
                return self.cell(node)
            case Total(bin):
                return self.total(bin)
            case Centroid():
                return self.centroid(node)
        assert node is not None
        return self.number(node)

    def operation(self, name: str, operands: Sequence[Node]) -> str:
        if name == "where":
            return self.choice(*_branches(operands))
        if name == "isin":
            return self.is_among(self.operand(operands[0], SUM), operands[1:])
        if name in self.prefix:
            return self.prefix[name] + self.operand(operands[0], ATOM)
        if name in self.infix:
            return self._chain(name, operands)
        return f"{self.functions[name]}({self.listed(operands)})"

    def operand(self, node: Node, least_binding: int) -> str:
        binding = self.binding.get(node.name, ATOM) if isinstance(node, Operation) else ATOM
        return self.formula(node) if binding >= least_binding else f"({self.formula(node)})"

    def listed(self, nodes: Iterable[Node]) -> str:
        return ", ".join(map(self.formula, nodes))

    def number(self, value: float) -> str:
        return repr(float(value))

    def total(self, bin: int) -> str:
        return f"totals[{bin}]"

    def centroid(self, centroid: Centroid) -> str:
        return "balance_point(totals)"

    def cell(self, cell: Cell) -> str:
        raise NotImplementedError

    def choice(self, branches: Sequence[tuple[Node, Node]], otherwise: Node) -> str:
        """The value of the first branch whose test holds. No other branch may be computed."""
        raise NotImplementedError

    def is_among(self, value: str, options: Sequence[Node]) -> str:
        raise NotImplementedError

    def _chain(self, name: str, operands: Sequence[Node]) -> str:
        """Arithmetic goes from left to right, as in the engine, so that it rounds alike."""
        binding = self.binding[name]
        text = self.operand(operands[0], binding if binding >= SUM else binding + 1)
        for operand in operands[1:]:
            sign = self.infix[name]
            if binding == SUM and isinstance(operand, int | float) and operand < 0:
                sign, operand = "-" if sign == "+" else "+", -operand
            text += f" {sign} {self.operand(operand, binding + 1)}"
        return text


def _branches(operands: Sequence[Node]) -> tuple[list[tuple[Node, Node]], Node]:
    """A choice whose last resort is another choice is one list of tests and values."""
    test, value, otherwise = operands
    branches = [(test, value)]
    while isinstance(otherwise, Operation) and otherwise.name == "where":
        test, value, otherwise = otherwise.operands
        branches.append((test, value))
    return branches, otherwise


def paragraph(mark: str, text: str) -> str:
    """A comment over as many lines as it needs."""
    return "\n".join(comment(mark, line) for line in textwrap.wrap(one_line(text), WIDTH))


def filled_lines(items: Iterable[str], indent: str = "    ") -> str:
    """Items with a comma after each, as many to a line as fit."""
    lines = [indent]
    for item in items:
        if len(lines[-1]) + len(item) > WIDTH and lines[-1] != indent:
            lines.append(indent)
        lines[-1] += f"{item}, "
    return "\n".join(line.rstrip() for line in lines).removesuffix(",")
