"""`Function` terms, which say exactly what fuzzylite's own shapes would blur."""

import math
import re

import numpy as np

from fuzzyweb.engine.model.formats.systems.description import SystemTerm

SHARP = "10 ^ 200"  # makes any difference far larger than fuzzylite's tolerance
STRAIGHT, GAUSSIAN = "max(0, 1 - ({}))", "exp(~0.5 * (({})) ^ 2)"

_NUMBER = r"[0-9]{1,400}(?:\.[0-9]{1,400})?"
_SIGNED = rf"{_NUMBER}|\(~{_NUMBER}\)"
_WIDTH = rf"(?:/ ({_NUMBER})|\* {re.escape(SHARP)})"
_SIDES = re.compile(
    rf"(?:max\(0, ({_SIGNED}) - x\) {_WIDTH})?(?: \+ )?(?:max\(0, x - ({_SIGNED})\) {_WIDTH})?"
)


def formula_of(term: SystemTerm) -> str | None:
    """The formula of a straight or Gaussian term, by how many widths x lies outside its core."""
    if term.shape == "GaussianProduct":
        first, below, last, above = term.parameters
    elif term.shape in ("Triangle", "Trapezoid"):
        left, *core, right = term.parameters
        first, last = core[0], core[-1]
        below, above = first - left, right - last
    else:
        return None
    sides = []
    if math.isfinite(first):
        sides.append(f"max(0, {_literal(first)} - x) {_divided_by(below)}")
    if math.isfinite(last):
        sides.append(f"max(0, x - {_literal(last)}) {_divided_by(above)}")
    return (GAUSSIAN if term.shape == "GaussianProduct" else STRAIGHT).format(" + ".join(sides))


def with_shape(term: SystemTerm) -> SystemTerm:
    """The term that `formula_of` wrote this formula for. Any other one is left as it is."""
    for pattern in (STRAIGHT, GAUSSIAN):
        before, after = pattern.split("{}")
        if not (term.formula.startswith(before) and term.formula.endswith(after)):
            continue
        found = _SIDES.fullmatch(term.formula[len(before) : -len(after)])
        if not found or not (found[1] or found[3]):
            continue
        first, last = _number(found[1], -math.inf), _number(found[3], math.inf)
        below, above = _number(found[2], 0.0), _number(found[4], 0.0)
        if pattern == GAUSSIAN:
            return term._replace(shape="GaussianProduct", parameters=(first, below, last, above))
        corners = first - below, first, last, last + above
        return term._replace(shape="Trapezoid", parameters=corners)
    return term


def steps(term: SystemTerm) -> str:
    """From 1, and one more for each border that the variable in `term.formula` has passed."""
    passed = (f" + gt(({term.formula} - {_literal(at)}) * {SHARP}, 0)" for at in term.parameters)
    return f"1{''.join(passed)}"


def exponential(term: SystemTerm) -> str:
    """Its one parameter, times e to the power of the variable in `term.formula`."""
    return f"{_literal(term.parameters[0])} * exp({term.formula})"


def _divided_by(width: float) -> str:
    return f"/ {_literal(width)}" if width else f"* {SHARP}"


def _literal(value: float) -> str:
    """A formula reads every minus sign as a subtraction, even in an exponent."""
    digits = np.format_float_positional(abs(float(value)), trim="-")
    return f"(~{digits})" if value < 0 else digits


def _number(literal: str | None, otherwise: float) -> float:
    return float(literal.strip("()").replace("~", "-")) if literal else otherwise
