"""Between a model's terms and the shapes of other tools."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import Any

from fuzzyweb.engine.model.formats.systems.description import (
    LineError,
    SystemTerm,
    SystemVariable,
    refusing_at,
)
from fuzzyweb.engine.model.terms import shapes, sides
from fuzzyweb.engine.model.terms.outline import Outline

Shape = tuple[str, tuple[float, ...]]  # a name and its parameters

# fuzzylite takes numbers within 1e-6 of each other as equal, so its own shapes blur narrower sides.
NARROWEST_SIDE = 1e-3
OTHER_HEIGHT = "A term with a height other than 1 is not supported here."
VERTICAL = 1e-8  # of the range: a side this narrow is a step, and no slope is lost by blurring it


def shape_of(outline: Outline) -> Shape | None:
    """None if its two sides are curves that no one shape has."""
    slopes = [side for side in outline.sides if side.at(0) != side.at(1)]
    curves = {type(side) for side in slopes} or {sides.StraightSide}
    write = SHAPE_OF_CURVE.get(curves.pop())
    return write(outline.rising, outline.falling) if write and not curves else None


def _corners(rising: Any, falling: Any) -> tuple[float, ...]:
    left = (rising.foot, rising.top) if rising else (-math.inf, -math.inf)
    right = (falling.top, falling.foot) if falling else (math.inf, math.inf)
    return *left, *right


def _straight(rising: Any, falling: Any) -> Shape:
    left, first, last, right = corners = _corners(rising, falling)
    return ("Triangle", (left, first, right)) if first == last else ("Trapezoid", corners)


def _spline(rising: Any, falling: Any) -> Shape:
    corners = _corners(rising, falling)
    if rising and falling:
        return "PiShape", corners
    return ("SShape", corners[:2]) if rising else ("ZShape", corners[2:])


def _gaussian(rising: Any, falling: Any) -> Shape | None:
    if any(side and side.is_straight for side in (rising, falling)):
        return None
    left = (rising.top, -rising.sigma) if rising else (-math.inf, 1.0)
    right = (falling.top, falling.sigma) if falling else (math.inf, 1.0)
    return ("Gaussian", left) if left == right else ("GaussianProduct", (*left, *right))


def _bell(rising: Any, falling: Any) -> Shape | None:
    if not falling or falling.is_straight:
        return None
    is_whole = rising == sides.BellSide(falling.top, -falling.width, falling.steepness)
    return ("Bell", (falling.top, falling.width, falling.steepness)) if is_whole else None


def _sigmoid(rising: Any, falling: Any) -> Shape | None:
    side = rising or falling
    return None if rising and falling else ("Sigmoid", (side.middle, side.slope))


SHAPE_OF_CURVE: dict[type, Callable[[Any, Any], Shape | None]] = {
    sides.StraightSide: _straight,
    sides.SplineSide: _spline,
    sides.GaussianSide: _gaussian,
    sides.BellSide: _bell,
    sides.SigmoidSide: _sigmoid,
}


def _trapezoid(name: str, left: float, first: float, last: float, right: float) -> shapes.AnyTerm:
    """A side with an infinite corner is a shoulder, and a core of one point makes a triangle."""
    rises, falls = left > -math.inf, right < math.inf
    if rises != falls or (rises and first == last):
        peak = first if rises else last
        return shapes.Triangle(name, left if rises else None, peak, right if falls else None)
    return shapes.Trapezoid(name, *((left, first, last, right) if rises else (None,) * 4))


def _ramp(name: str, foot: float, top: float) -> shapes.AnyTerm:
    if foot == top:
        raise ValueError(f"The ramp “{name}” needs two different corners.")
    return shapes.Triangle(name, *((foot, top, None) if foot < top else (None, top, foot)))


def _two_gaussians(name: str, first: float, left: float, last: float, right: float) -> Any:
    if first == -math.inf:
        return shapes.Gaussian(name, last, abs(right), left_shoulder=True)
    if last == math.inf:
        return shapes.Gaussian(name, first, abs(left), right_shoulder=True)
    return shapes.TwoSidedGaussian(name, abs(left), first, last, abs(right))


def _through_points(name: str, *parameters: float) -> shapes.AnyTerm:
    """Straight lines through pairs of a value and a degree, if they make a trapezoid."""
    xs, ys = parameters[::2], parameters[1::2]
    levels = tuple(level for level, _ in groupby(ys))
    in_order = len(xs) == len(ys) and all(a <= b for a, b in pairwise(xs))
    if not in_order or levels not in ((0, 1), (1, 0), (0, 1, 0)):
        raise ValueError(
            f"The points of “{name}” must make a triangle, a trapezoid or a ramp, from 0 to 1."
        )
    core = [place for place, y in enumerate(ys) if y == 1]
    stops = (-math.inf, *xs, math.inf)
    return _trapezoid(name, stops[core[0]], xs[core[0]], xs[core[-1]], stops[core[-1] + 2])


# For each shape, how many parameters it has, and the term that they make after a name.
TERM_OF_SHAPE: dict[str, tuple[int | None, Callable[..., shapes.AnyTerm]]] = {
    "Triangle": (3, lambda name, left, peak, right: _trapezoid(name, left, peak, peak, right)),
    "Trapezoid": (4, _trapezoid),
    "Rectangle": (2, lambda name, first, last: _trapezoid(name, first, first, last, last)),
    "Ramp": (2, _ramp),
    "Discrete": (None, _through_points),
    "Gaussian": (2, lambda name, peak, sigma: shapes.Gaussian(name, peak, abs(sigma))),
    "GaussianProduct": (4, _two_gaussians),
    "Bell": (3, lambda name, peak, width, steep: shapes.Bell(name, peak, abs(width), steep)),
    "Sigmoid": (2, shapes.Sigmoid),
    "SShape": (2, shapes.SShape),
    "ZShape": (2, shapes.ZShape),
    "PiShape": (4, shapes.PiShape),
}


def without_height(term: SystemTerm) -> SystemTerm:
    """One more number than a shape takes is its height, by which every degree is multiplied."""
    count = TERM_OF_SHAPE[term.shape][0] if term.shape in TERM_OF_SHAPE else None
    has_height = count and len(term.parameters) == count + 1
    return term._replace(parameters=term.parameters[:-1]) if has_height else term


def height_of(term: SystemTerm) -> float:
    return 1.0 if without_height(term) is term else term.parameters[-1]


def term_of(term: SystemTerm, far: float = math.inf) -> shapes.AnyTerm:
    """The model's term for a shape, in which a corner beyond `far` is a shoulder."""
    if term.shape not in TERM_OF_SHAPE:
        raise LineError(
            term.line,
            f"The shape “{term.shape}” is not supported here. A term can be a triangle, a"
            " trapezoid, a ramp, a Gaussian, a bell, a sigmoid, or S-, Z- or Pi-shaped.",
        )
    count, make = TERM_OF_SHAPE[term.shape]
    if height_of(term) != 1:
        raise LineError(term.line, OTHER_HEIGHT)
    parameters: Sequence[float] = without_height(term).parameters
    if any(map(math.isnan, parameters)):
        raise LineError(term.line, "A term needs numbers, and this one has NaN.")
    if count and len(parameters) != count:
        raise LineError(term.line, f"This shape needs {count} numbers.")
    if term.shape in ("Trapezoid", "GaussianProduct"):
        parameters = [math.copysign(math.inf, p) if abs(p) >= far else p for p in parameters]
    try:
        with refusing_at(term.line):
            return make(term.name, *parameters)
    except ValueError as error:
        raise LineError(term.line, str(error)) from None


def is_blurred(term: SystemTerm, variable: SystemVariable) -> bool:
    """Whether fuzzylite would get the degrees of this term wrong."""
    if term.shape not in TERM_OF_SHAPE or term.shape in ("Gaussian", "Bell", "Sigmoid"):
        return False  # Their formulas compare no numbers.
    span = variable.high - variable.low
    widths = (2 * abs(side.at(1) - side.at(0.5)) for side in term_of(term).outline.sides)
    return any((width if width > VERTICAL * span else span) < NARROWEST_SIDE for width in widths)
