"""The curves along which a term fades from fully true to false."""

import math
from dataclasses import dataclass

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.formulas import Value, function, named

# A degree this small is the rounding error of a value on a corner, which must not fire a rule.
FAINT = 1e-9
GAUSSIAN_REACH = 40  # sigmas, beyond which a Gaussian's degree underflows to 0
# Straight lines between the points at these degrees follow a curve to within about 0.002.
CURVE_LEVELS = 1 / (1 + np.exp(-np.linspace(-14, 14, 71)))


class Side:
    """One side of a term. It is 1 on the inside, and falls to 0 on the way out."""

    is_straight = False

    def degree(self, x: Value) -> Value:
        raise NotImplementedError

    def at(self, level: float) -> float:
        """Where the degree is `level`. It is infinite for a level that the curve never reaches."""
        raise NotImplementedError

    @property
    def knots(self) -> Floats:
        """Points between which straight lines follow the side."""
        levels = (0.0, 1.0) if self.is_straight else (0.0, *CURVE_LEVELS.tolist(), 1.0)
        points = np.array([self.at(level) for level in levels])
        return points[np.isfinite(points)]


@function
def ramp(x: Value, foot: Value, top: Value) -> Value:
    """0 at the foot, 1 from the top on, and a straight line between them."""
    degree = named("degree", 1 - (x - top) * (1 / (foot - top)))
    return np.where(degree >= 1, 1.0, np.where(degree > FAINT, degree, 0.0))


@dataclass(frozen=True)
class StraightSide(Side):
    foot: float
    top: float
    outward: int  # -1 on a term's left and 1 on its right, which a vertical side cannot tell

    is_straight = True

    def degree(self, x: Value) -> Value:
        if self.foot == self.top:
            return np.where(x < self.top if self.outward < 0 else x > self.top, 0.0, 1.0)
        return ramp(x, self.foot, self.top)

    def at(self, level: float) -> float:
        return self.top if level == 1 else self.foot + level * (self.top - self.foot)


@function
def spline(x: Value, foot: Value, top: Value) -> Value:
    """0 at the foot, 1 from the top on, and two parabolas that meet halfway between them."""
    up = named("up", (x - foot) / (top - foot))
    curve = np.where(up < 0.5, 2 * up * up, 1 - 2 * (1 - up) * (1 - up))
    return np.where(up <= FAINT, 0.0, np.where(up >= 1, 1.0, curve))


@dataclass(frozen=True)
class SplineSide(Side):
    foot: float
    top: float

    def degree(self, x: Value) -> Value:
        return spline(x, self.foot, self.top)

    def at(self, level: float) -> float:
        if level < 0.5:
            return self.foot + math.sqrt(level / 2) * (self.top - self.foot)
        return self.top - math.sqrt((1 - level) / 2) * (self.top - self.foot)


@function
def gaussian(x: Value, top: Value, sigma: Value) -> Value:
    """Half of a Gaussian bell. A negative sigma gives its left half."""
    away = named("away", (x - top) * (1 / sigma))
    return np.where(
        away <= 0, 1.0, np.where(away < GAUSSIAN_REACH, np.exp(-0.5 * away * away), 0.0)
    )


@dataclass(frozen=True)
class GaussianSide(Side):
    top: float
    sigma: float  # negative on a term's left

    def degree(self, x: Value) -> Value:
        return gaussian(x, self.top, self.sigma)

    def at(self, level: float) -> float:
        return self.top + self.sigma * (math.sqrt(-2 * math.log(level)) if level else math.inf)


@function
def logistic(z: Value) -> Value:
    """The S-shaped curve from 0 to 1, which is one half at 0."""
    return np.where(z > -700, 1 / (1 + np.exp(-z)), 0.0)


@function
def bell(x: Value, top: Value, width: Value, steepness: Value) -> Value:
    """Half of the bell 1 / (1 + |(x - top) / width| ^ (2 steepness)), the left if width < 0."""
    away = named("away", (x - top) / width)
    return np.where(away <= 0, 1.0, logistic(-2 * steepness * np.log(away)))


@dataclass(frozen=True)
class BellSide(Side):
    top: float
    width: float  # negative on a term's left
    steepness: float

    def degree(self, x: Value) -> Value:
        return bell(x, self.top, self.width, self.steepness)

    def at(self, level: float) -> float:
        with np.errstate(divide="ignore", over="ignore"):
            away = (1 / np.float64(level) - 1) ** (0.5 / self.steepness)
        return float(self.top + self.width * away)


@dataclass(frozen=True)
class SigmoidSide(Side):
    middle: float
    slope: float

    def degree(self, x: Value) -> Value:
        return logistic((x - self.middle) * self.slope)

    def at(self, level: float) -> float:
        with np.errstate(divide="ignore"):
            return float(self.middle + (np.log(level) - np.log1p(-level)) / self.slope)
