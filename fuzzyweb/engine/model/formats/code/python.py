"""One Python file with no dependencies, which defines `predict(row)` and its relatives."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from fuzzyweb.engine.model.formats.code import python_cells
from fuzzyweb.engine.model.formats.code.lowering import lower
from fuzzyweb.engine.model.formats.code.printer import LOGIC, Printer, filled_lines, paragraph
from fuzzyweb.engine.model.formats.code.program import Cell, Centroid, Node, Program, layers
from fuzzyweb.engine.model.formats.names import comment
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.inference.system import InferenceSystem

HEAD = '''\
"""A fuzzy rule model, exported by fuzzyweb. It needs Python 3.9 or newer, and no package.

Give `predict` a dict by column name. A cell that is None, NaN or empty counts as missing.
"""

import math
import re
import unicodedata
from datetime import datetime
'''

ADD_UP = '''\
def add_up(row: dict) -> tuple:
    """Each bin's total, and the strength of all rules together."""
    totals, strength = [0.0] * {n_bins}, 0.0
    for degree, weight, place, amount in rules(row):
        totals[place] = {total}
        strength += degree * abs(weight)
    return totals, strength'''

BALANCE_POINT = '''\
def balance_point(totals: list) -> float:
    """The centroid of the output terms, each raised to its bin's total. NaN if there is no area."""
    raised = [(TERMS[term], total) for term, total in zip(TERM_OF_BIN, totals) if total > 0]
    early, late = 0.5 - 0.5 / 3**0.5, 0.5 + 0.5 / 3**0.5  # Gauss points, exact on a straight line
    area = moment = 0.0
    for shape in {shapes}:
        for x, end in zip(EDGES, EDGES[1:]):
            width, lines = end - x, []  # each with its start, its rise and its ceiling
            for term, total in shape:
                first, second = term(x + early * width), term(x + late * width)
                rise = (second - first) / (late - early)
                start = first - early * rise
                if first or second:
                    lines.append({line})
            bends = {{0.0, 1.0}}  # where a line meets another one, or a ceiling
            for start, rise, _ in lines:
                bends.update((c - start) / rise for _, _, c in lines if rise)
                bends.update((s - start) / (rise - r) for s, r, _ in lines if r != rise)
            stops = sorted(t for t in bends if 0 <= t <= 1)
            for low, high in zip(stops, stops[1:]):
                for t in (low + early * (high - low), low + late * (high - low)):
                    height = max([0.0] + [min(s + t * r, c) for s, r, c in lines])
                    area += height * (high - low) * width
                    moment += height * (high - low) * width * (x - EDGES[0] + t * width)
    return EDGES[0] + moment / area if area > 0 else math.nan'''


class PythonPrinter(Printer):
    prefix = {"negative": "-", "logical_not": "not "}
    functions = {"minimum": "min", "maximum": "max", "absolute": "abs"} | {
        name: f"math.{name}" for name in ("exp", "log", "isnan")
    }

    def number(self, value: float) -> str:
        return repr(value)

    def cell(self, cell: Cell) -> str:
        return python_cells.cell(cell.input)

    def choice(self, branches: Sequence[tuple[Node, Node]], otherwise: Node) -> str:
        cases = (
            f"{self.operand(value, LOGIC)} if {self.operand(test, LOGIC)} else "
            for test, value in branches
        )
        return "".join(cases) + self.formula(otherwise)

    def is_among(self, value: str, options: Sequence[Node]) -> str:
        if len(options) == 1:
            return f"{value} == {self.listed(options)}"
        return f"{value} in ({self.listed(options)})"


_printer = PythonPrinter()
_formula = _printer.formula


def as_python(model: InferenceSystem) -> str:
    """The source of a module that gives the answers of `model`."""
    program = lower(model)
    head = HEAD + "\n" + paragraph("#", program.title)
    if program.classes:
        head += f"\nCLASSES = {program.classes!r}"
    gain = "degree * (weight * amount)"
    total = f"max(totals[place], {gain})" if program.keeps_largest else f"totals[place] + {gain}"
    blocks = [
        head,
        *_results(program),
        _rules(program),
        ADD_UP.format(n_bins=program.n_bins, total=total),
        *_functions(program),
        *(_centroid(program.centroid) if program.centroid else ()),
        *python_cells.definitions([model.variables[index] for index in model.used_variables]),
    ]
    return "\n\n\n".join(blocks) + "\n"


def _results(program: Program) -> Iterator[str]:
    def from_totals(signature: str, summary: str, nodes: Sequence[Node], result: str) -> str:
        lines = ["totals, strength = add_up(row)", *_assignments(nodes), f"return {result}"]
        return _definition(signature, summary, lines)

    answer = _formula(program.prediction)
    yield from_totals(
        f"predict(row: dict) -> {'str' if program.classes else 'float'}",
        "The model's answer for a row.",
        [program.prediction],
        f"CLASSES[{answer}]" if program.classes else answer,
    )
    yield from_totals(
        "covered(row: dict) -> bool",
        "Whether any rule had a say. If none did, `predict` gives the model's default.",
        [program.covered],
        _formula(program.covered),
    )
    if program.chances:
        yield from_totals(
            "chances(row: dict) -> dict",
            "Each class's share of the evidence. They add up to 1.",
            program.chances,
            f"dict(zip(CLASSES, [{_printer.listed(program.chances)}]))",
        )
    if program.interval:
        bounds = f"return {_printer.listed(program.interval)}"
        yield _definition(
            "interval(row: dict) -> tuple",
            f"The lower and the upper bound that hold the truth for {USUAL_LEVEL:.0%} of new rows.",
            ["answer = predict(row)", *_assignments(program.interval), bounds],
        )


def _rules(program: Program) -> str:
    lines = [*_assignments(program.rule_values, between_layers=[""]), "return ["]
    for rule in program.rules:
        lines.append("    " + comment("#", rule.sentence))
        lines.append(f"    ({_printer.listed([rule.degree, rule.weight, rule.bin, rule.amount])}),")
    summary = "For each rule: how well it holds, its weight, its bin, and what it puts there."
    return _definition("rules(row: dict) -> list", summary, [*lines, "]"])


def _functions(program: Program) -> Iterator[str]:
    for function in program.functions:
        parameters = ", ".join(f"{each.name}: float" for each in function.parameters)
        lines = [*_assignments([function.body]), f"return {_formula(function.body)}"]
        yield _definition(f"{function.name}({parameters}) -> float", function.summary, lines)


def _centroid(centroid: Centroid) -> Iterator[str]:
    yield BALANCE_POINT.format(
        shapes="[[each] for each in raised]" if centroid.is_summed else "[raised]",
        line="(start, rise, total)"
        if centroid.is_cut
        else "(total * start, total * rise, math.inf)",
    )
    terms = (f"    lambda x: {_formula(y)},  {comment('#', name)}" for name, y in centroid.terms)
    lines = [
        "TERMS = [",
        *terms,
        "]",
        f"TERM_OF_BIN = [\n{filled_lines(map(str, centroid.term_of_bin))}\n]",
        "# Between these points, each term is taken as a straight line.",
        f"EDGES = [\n{filled_lines(map(repr, centroid.edges))}\n]",
    ]
    yield "\n".join(lines)


def _assignments(nodes: Iterable[Node], between_layers: Sequence[str] = ()) -> Iterator[str]:
    for layer in layers(nodes):
        yield from (f"{variable.name} = {_formula(variable.value)}" for variable in layer)
        yield from between_layers


def _definition(signature: str, summary: str, lines: Iterable[str]) -> str:
    body = "\n".join([f'"""{summary}"""', *lines])
    return f"def {signature}:\n{textwrap.indent(body, '    ')}"
