"""The outline of a term, or of a run of terms: a rising side, a core and a falling side."""

import math
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.terms.sides import GaussianSide, Side

NEARLY_FULL = 0.99  # a sigmoid never reaches 1, so its core starts here
GAUSS_POINTS = 0.5 + np.array([-0.5, 0.5]) / math.sqrt(3)  # exact for x times a straight line

Span = tuple[float, float]


@dataclass(frozen=True)
class Outline:
    """A side that is None is a shoulder: the degree stays 1 from the core outward."""

    rising: Side | None
    falling: Side | None

    @property
    def sides(self) -> list[Side]:
        return [side for side in (self.rising, self.falling) if side]

    @property
    def is_straight(self) -> bool:
        return all(side.is_straight for side in self.sides)

    @property
    def is_gaussian(self) -> bool:
        return all(isinstance(side, GaussianSide) for side in self.sides)

    def degree(self, x: Value) -> Value:
        """The formula of the membership."""
        degrees = [side.degree(x) for side in self.sides]
        return reduce(np.minimum, degrees) if degrees else 1.0

    def membership(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):  # in the branches of a formula that are not taken
            return np.broadcast_to(self.degree(values), np.shape(values))

    def cut(self, level: float) -> Span:
        """The values whose degree is at least `level`, from the lowest to the highest."""
        return (
            self.rising.at(level) if self.rising else -math.inf,
            self.falling.at(level) if self.falling else math.inf,
        )

    @cached_property
    def core(self) -> Span:
        """Where it is fully true."""
        reaches_one = all(math.isfinite(side.at(1)) for side in self.sides)
        return self.cut(1 if reaches_one else NEARLY_FULL)

    @property
    def support(self) -> Span:
        """Where it is true at all."""
        return self.cut(0)

    @property
    def half_true(self) -> Span:
        return self.cut(0.5)

    @property
    def centre(self) -> float | None:
        """The middle of the core, or its one end beside a shoulder. None if it has no end."""
        ends = [end for end in self.core if math.isfinite(end)]
        return (ends[0] + ends[-1]) / 2 if ends else None

    @cached_property
    def knots(self) -> Floats:
        """Points in order, between which straight lines follow the outline."""
        return np.unique(np.concatenate([[], *(side.knots for side in self.sides)]))

    @cached_property
    def centre_of_gravity(self) -> float | None:
        """Where the area under the outline balances. A shoulder has only its centre."""
        centre, widths = self.centre, np.diff(self.knots)[:, None]
        if centre is None or len(self.sides) < 2 or not widths.size:
            return centre
        x = self.knots[:-1, None] + widths * GAUSS_POINTS
        areas = self.membership(x) * widths
        shift = float(np.sum(areas * (x - centre)) / areas.sum())
        # Rounding must not move a symmetric term off its peak.
        return centre if abs(shift) < 1e-12 * widths.sum() else centre + shift
