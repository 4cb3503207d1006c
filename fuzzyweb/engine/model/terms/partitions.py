"""Rows of named terms that share out a range among them."""

from collections.abc import Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.terms.shapes import Gaussian, Triangle

MAX_TERMS = 11
MAX_SIGNED = 7

_DEGREES = (
    (),
    ("",),
    ("very ", ""),
    ("extremely ", "very ", ""),
    ("extremely ", "very ", "", "fairly "),
    ("extremely ", "very ", "", "fairly ", "slightly "),
)


def term_names(count: int) -> list[str]:
    """Names from the lowest term to the highest: low, medium, high."""
    degrees = _DEGREES[count // 2]
    lows, highs = [f"{d}low" for d in degrees], [f"{d}high" for d in reversed(degrees)]
    return lows + ["medium"] * (count % 2) + highs


def signed_names(count: int) -> list[str]:
    """Names for a range around zero: negative, zero, positive. It may have up to seven terms."""
    sizes = ((), ("",), (" small", " large"), (" small", " medium", " large"))[count // 2]
    negatives = [f"negative{size}" for size in reversed(sizes)]
    return negatives + ["zero"] * (count % 2) + [f"positive{size}" for size in sizes]


# Words that have an order of their own.
GRADED_NAMES = frozenset({*term_names(MAX_TERMS), *signed_names(3), *signed_names(MAX_SIGNED)})


def triangles(peaks: Sequence[float] | Floats) -> tuple[Triangle, ...]:
    """Each triangle reaches its neighbours' peaks. The outer two are symmetric."""
    corners = [2 * peaks[0] - peaks[1], *peaks, 2 * peaks[-1] - peaks[-2]]
    return tuple(
        Triangle(name, *corners[index : index + 3])
        for index, name in enumerate(term_names(len(peaks)))
    )


def even_triangles(low: float, high: float, count: int) -> tuple[Triangle, ...]:
    return triangles(np.linspace(low, high, count).tolist())


def with_outer_shoulders(terms: Sequence[Triangle | Gaussian]) -> tuple[Triangle | Gaussian, ...]:
    """Let the first and the last term stay fully true outward, for values beyond the range."""
    last = len(terms) - 1
    return tuple(
        term.with_shoulders(left=at == 0, right=at == last) if at in (0, last) else term
        for at, term in enumerate(terms)
    )
