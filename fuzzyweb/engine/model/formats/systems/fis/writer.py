"""A fuzzy system as a .fis file.

A rule there has one term at most for each input, so a rule that allows several categories becomes a
rule for each. They exclude each other, so together they say the same. Where no rule fires, MATLAB
answers with the middle of the output's range and Octave with nothing, so "otherwise" becomes rules
too, whose crisp terms mark out those cases.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formats.names import Names
from fuzzyweb.engine.model.formats.systems import comments, shapes
from fuzzyweb.engine.model.formats.systems.description import (
    FuzzySystem,
    Proposition,
    SystemOutput,
    SystemRule,
    SystemTerm,
    SystemVariable,
)
from fuzzyweb.engine.model.formats.systems.fis.gaps import gaps, is_category
from fuzzyweb.engine.model.formats.systems.fis.vocabulary import LISTS, METHODS, SHAPES
from fuzzyweb.engine.model.terms.outline import Span

MOST_RULES = 100_000
EDGE = 1e-9  # of the range: the width of a vertical side, since Octave needs a slope
OTHERWISE_WIDTH = 0.05  # of the range, on each side: wide enough for a few of 101 samples
SHOULDER = 100  # times the system's `far`, and so past the number that stands for a blank
EVERYWHERE = (-math.inf, math.inf)
PLAIN_NAME = re.compile(r"\w+(?:[ -]\w+)*", re.ASCII)

METHOD_NAMES = {known: name for name, known in METHODS.items()}
SHAPE_NAMES = {known: name for name, (known, _) in SHAPES.items()}
SHAPE_NAMES |= {known: name for name, known in LISTS.items()}

COARSE_CENTROID = (
    "The toolboxes take a centroid from 101 samples, so their answers are coarser than fuzzyweb's"
    " exact ones.",
    "Ask for more: evalfis(rows, fis, 10001) in Octave, or NumSamplePoints in MATLAB's"
    " evalfisOptions.",
)


class FlatRule(NamedTuple):
    asked: dict[int, Proposition]  # by input, each with one term
    operator: str
    term: int
    weight: float


def write(system: FuzzySystem) -> str:
    """It adds to the system the terms that only this format needs."""
    output = system.outputs[-1]
    if "multiplies" in system.outputs[0].annotation:
        raise InputError("The rules of a .fis system cannot multiply. Learn with effects=add.")
    if len(system.outputs) > 1 or output.defuzzifier not in METHOD_NAMES:
        raise InputError("A .fis system answers with a number, and cannot choose a class.")
    for variable in (*system.inputs, output):
        if any(shapes.is_blurred(term, variable) for term in variable.terms):
            raise InputError(
                f"A term of “{variable.annotation['name']}” has a side narrower than"
                f" {shapes.NARROWEST_SIDE:g}, which not every reader of .fis gets right."
            )
    rules = _flat_rules(system.blocks[0].rules)
    if output.locks_range:
        _require_within_limits(output, rules)
    if output.defuzzifier != "WeightedSum":
        rules += _otherwise(system, rules)
    if output.defuzzifier == "Centroid":
        system.remarks += COARSE_CENTROID
    else:
        _centre_range_on_default(output)
    for rule in rules:
        if not rule.asked:
            rule.asked[0] = _crisp(system, 0, EVERYWHERE)
    if locked := [variable.name for variable in system.inputs if variable.locks_range]:
        system.remarks.append(
            f"For a value outside its Range, give the nearer end: {', '.join(locked)}."
        )
    if len(locked) < len(system.inputs):
        system.remarks.append(
            f"Shoulders reach {system.far:g}. Octave refuses a value outside an input's Range, so"
            " widen it for those."
        )
    return "".join(f"{line}\n" for line in _lines(system, rules))


def _flat_rules(rules: Sequence[SystemRule]) -> list[FlatRule]:
    flat: list[FlatRule] = []
    for rule in rules:
        operator, parts = _flat_premise(rule)
        choices = [[part._replace(terms=(term,)) for term in part.terms] for part in parts]
        if len(flat) + math.prod(map(len, choices)) > MOST_RULES:
            raise InputError(f"It would take more than {MOST_RULES:,} rules in .fis.")
        for chosen in product(*choices):
            asked = {part.input: part for part in chosen}
            flat.append(FlatRule(asked, operator, rule.conclusions[0].term, rule.weight))
    return flat


def _flat_premise(rule: SystemRule) -> tuple[str, list[Proposition]]:
    premise = rule.premise
    operator, parts = ("and", (premise,)) if isinstance(premise, Proposition) else premise
    asked: dict[int, Proposition] = {}
    for part in parts:
        if isinstance(part, Proposition):
            is_plain = operator == "and" and not part.is_negated
            if is_plain and not part.terms:
                continue  # It always holds.
            if part.input not in asked and (is_plain or len(part.terms) == 1):
                asked[part.input] = part
                continue
        raise InputError("A .fis rule can only join one term for each input, all by AND or by OR.")
    return operator, list(asked.values())


def _require_within_limits(output: SystemOutput, rules: Sequence[FlatRule]) -> None:
    """The format has no limits, so the rules must be unable to pass them."""
    lowest = highest = 0.0 if output.defuzzifier == "WeightedSum" else output.default
    for rule in rules:
        term = output.terms[rule.term]
        values = term.parameters if term.shape == "Constant" else EVERYWHERE
        if output.defuzzifier == "WeightedSum":
            amounts = [rule.weight * value for value in values] + [0.0] * bool(rule.asked)
            lowest, highest = lowest + min(amounts), highest + max(amounts)
        else:
            lowest, highest = min(lowest, *values), max(highest, *values)
    if lowest < output.low or highest > output.high:
        limit = f"below {output.low:g}" if lowest < output.low else f"above {output.high:g}"
        raise InputError(f"The model never answers {limit}, and a .fis system has no such limit.")


def _otherwise(system: FuzzySystem, rules: Sequence[FlatRule]) -> list[FlatRule]:
    output, default = system.outputs[0], system.outputs[0].default
    output.annotation["otherwise"] = default
    is_middle = default == (output.low + output.high) / 2
    width = min(
        OTHERWISE_WIDTH * (output.high - output.low), default - output.low, output.high - default
    )
    boxes = None if is_middle else _gaps(system, rules)
    if boxes is None or (boxes and width <= 0):
        if not output.is_sugeno and not is_middle:
            raise InputError(
                "A .fis system has no “otherwise” answer for the cases that these rules leave out."
            )
        system.remarks.append(
            f"Where no rule fires the answer is {default!r}, the middle of the output's Range."
            " Octave and fuzzylite give none."
        )
    if not boxes:
        return []
    if output.is_sugeno:
        output.terms.append(SystemTerm("otherwise", "Constant", (default,)))
    else:
        corners = default - width, default, default + width
        output.terms.append(SystemTerm("otherwise", "Triangle", corners))
    output.annotation["added"] = ["otherwise"]
    term = len(output.terms) - 1
    return [
        FlatRule(
            {index: _crisp(system, index, span) for index, span in box.items()}, "and", term, 1
        )
        for box in boxes
    ]


def _gaps(system: FuzzySystem, rules: Sequence[FlatRule]) -> list[dict[int, Span]] | None:
    branches: list[dict[int, Proposition]] = []
    for rule in (rule for rule in rules if rule.weight):
        is_or = rule.operator == "or"
        branches += [{index: part} for index, part in rule.asked.items()] if is_or else [rule.asked]
    found = gaps(system.inputs, branches)
    terms = (shapes.term_of(term) for variable in system.inputs for term in variable.terms)
    has_steps = any(side.at(0) == side.at(1) for term in terms for side in term.outline.sides)
    return None if found and has_steps else found  # On a step, a rule and its gap would both hold.


def _crisp(system: FuzzySystem, index: int, span: Span) -> Proposition:
    """That an input lies in a span. It is given a term for that, unless it has one."""
    variable, (low, high) = system.inputs[index], span
    side = 0.5 if is_category(variable) else 0.0
    corners = (low - side, float(low), float(high), high + side)
    added = variable.annotation.setdefault("added", [])
    for position, term in enumerate(variable.terms):
        if term.parameters == corners and term.name in added:
            return Proposition(index, (position,))
    name = Names(term.name for term in variable.terms).new(
        "anything" if span == EVERYWHERE else "gap"
    )
    added.append(name)
    variable.terms.append(SystemTerm(name, "Trapezoid", corners))
    return Proposition(index, (len(variable.terms) - 1,))


def _centre_range_on_default(output: SystemOutput) -> None:
    """A Sugeno output's range limits nothing. MATLAB plots it, and falls back on its middle."""
    reach = max((abs(term.parameters[-1] - output.default) for term in output.terms), default=0)
    output.low, output.high = output.default - (reach or 1.0), output.default + (reach or 1.0)


def _lines(system: FuzzySystem, rules: Sequence[FlatRule]) -> Iterator[str]:
    block, output = system.blocks[0], system.outputs[0]
    disjunction = (
        METHOD_NAMES[block.disjunction] if any(r.operator == "or" for r in rules) else "max"
    )
    if disjunction == "probor":
        system.remarks.append("For Octave, write OrMethod='algebraic_sum', its name for probor.")
    name = system.name if PLAIN_NAME.fullmatch(system.name) else Names().new(system.name)
    yield from comments.header(system, "%", name)
    yield from (
        "[System]",
        f"Name='{name}'",
        f"Type='{'mamdani' if output.defuzzifier == 'Centroid' else 'sugeno'}'",
        "Version=2.0",
        f"NumInputs={len(system.inputs)}",
        "NumOutputs=1",
        f"NumRules={len(rules)}",
        f"AndMethod='{METHOD_NAMES[block.conjunction]}'",
        f"OrMethod='{disjunction}'",
        f"ImpMethod='{METHOD_NAMES[block.implication]}'",
        f"AggMethod='{METHOD_NAMES.get(output.aggregation, 'sum')}'",
        f"DefuzzMethod='{METHOD_NAMES[output.defuzzifier]}'",
    )
    for place, variable in enumerate(system.inputs, 1):
        yield from _variable(f"Input{place}", variable, system.far)
    yield from _variable("Output1", output, system.far)
    yield from ("", "[Rules]")
    for rule in rules:
        codes = ["0"] * len(system.inputs)
        for index, part in rule.asked.items():
            codes[index] = f"{'-' if part.is_negated else ''}{part.terms[0] + 1}"
        operator = 1 if rule.operator == "and" else 2
        yield f"{' '.join(codes)}, {rule.term + 1} ({rule.weight!r}) : {operator}"


def _variable(section: str, variable: SystemVariable, far: float) -> Iterator[str]:
    yield from ("", f"[{section}]", f"Name='{variable.name}'")
    yield from (f"Range=[{variable.low!r} {variable.high!r}]", f"NumMFs={len(variable.terms)}")
    for place, term in enumerate(variable.terms, 1):
        shape = SHAPE_NAMES[term.shape]
        values = _finite(term, variable, far)
        if shape in SHAPES:
            values = [value for _, value in sorted(zip(SHAPES[shape][1], values, strict=True))]
        yield f"MF{place}='{term.name}':'{shape}',[{' '.join(map(repr, values))}]"


def _finite(term: SystemTerm, variable: SystemVariable, far: float) -> list[float]:
    """A term's parameters, with an end to each shoulder and a slope to each side."""
    values = [
        math.copysign(SHOULDER * far, each) if math.isinf(each) else each
        for each in term.parameters
    ]
    if term.shape in ("Triangle", "Trapezoid", "PiShape"):
        for foot, top, outward in ((0, 1, -1), (-1, -2, 1)):
            if math.isinf(term.parameters[foot]):
                values[foot] *= 2
            elif values[foot] == values[top]:
                edge = max(EDGE * (variable.high - variable.low), 4 * math.ulp(values[top]))
                values[foot] += outward * edge
    return values
