"""Conditions as the search holds them: in the input's own values, and so valid on any rows."""

import math
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import kernel

OPEN = math.inf


class Clause(NamedTuple):
    """A trapezoid on a number, or some categories. With neither, it holds for a blank."""

    input: int
    corners: tuple[float, ...] = ()  # four; those of an open side are infinite
    categories: tuple[int, ...] = ()

    @property
    def is_blank(self) -> bool:
        return not (self.corners or self.categories)

    @property
    def sides(self) -> list[tuple[float, ...]]:
        """The lower and the higher corner of each side that is not open."""
        sides = self.corners[:2], self.corners[2:]
        return [side for side in sides if side and math.isfinite(side[0])]


Clauses = tuple[Clause, ...]  # joined by AND, in the order of their inputs


def rising(lows: Floats | float, highs: Floats | float) -> Floats:
    """The corners of ramps that rise between these values, a line for each."""
    corners = np.full((np.size(lows), 4), OPEN)
    corners[:, 0], corners[:, 1] = lows, highs
    return corners


def falling(lows: Floats | float, highs: Floats | float) -> Floats:
    corners = np.full((np.size(lows), 4), -OPEN)
    corners[:, 2], corners[:, 3] = lows, highs
    return corners


@kernel
def trapezoids(corners: Floats, points: Floats) -> Floats:
    """Trapezoids x points: min((x - left) / (first - left), (right - x) / (right - last)), kept
    from 0 to 1."""
    degrees = np.ones((len(corners), len(points)))
    for at in range(len(corners)):
        left, first, last, right = corners[at]
        line = degrees[at]
        if left > -OPEN:
            slope = 1 / (first - left)
            for point in range(len(points)):
                x = points[point]
                line[point] = 1.0 if x >= first else (x - left) * slope if x > left else 0.0
        if right < OPEN:
            slope = 1 / (right - last)
            for point in range(len(points)):
                x = points[point]
                line[point] *= 1.0 if x <= last else (right - x) * slope if x < right else 0.0
    return degrees
