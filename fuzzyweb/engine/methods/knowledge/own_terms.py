"""A user's own names and corners for the terms of a number input."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from pydantic import TypeAdapter, ValidationError

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError, plain_message
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS
from fuzzyweb.engine.model.terms.shapes import Trapezoid

NAME_LENGTH = 60
LARGEST_CORNER = 1e30  # The searches work in single precision.

# For each name: where its term starts, is full from, is full up to, and ends. A shoulder has None.
NamedCorners: TypeAlias = Mapping[str, Sequence[float | None]]


def own_terms(column: str, given: NamedCorners) -> tuple[Trapezoid, ...]:
    """Check the terms of one input, and put them in order from low to high."""
    try:
        named = TypeAdapter(dict[str, list[float | None]]).validate_python(given)
    except ValidationError:
        raise InputError(f"Each term of “{column}” needs a name and four corners.") from None
    if not 0 < len(named) <= MAX_TERMS:
        raise InputError(f"“{column}” can have from 1 to {MAX_TERMS} terms.")
    if len({name.strip() for name in named}) < len(named):
        raise InputError(f"Each term of “{column}” needs a name of its own.")
    terms = (_term(name, corners) for name, corners in named.items())
    return tuple(sorted(terms, key=lambda term: (term.outline.core, term.name)))


def _term(name: str, corners: list[float | None]) -> Trapezoid:
    if not (0 < len(name.strip()) <= NAME_LENGTH and name.isprintable()):
        raise InputError(f"A term needs a name of 1 to {NAME_LENGTH} printable characters.")
    known = [corner for corner in corners if corner is not None]
    if len(corners) != 4 or not known or not np.isfinite(known).all():
        raise InputError(
            f"“{name}” needs four corners: its start, where it is full from and up to, and its"
            " end. The first two or the last two may be empty."
        )
    if np.abs(known).max() > LARGEST_CORNER:
        raise InputError(f"A corner of “{name}” is too large. For an open side, leave it empty.")
    try:
        return Trapezoid(name, *corners)
    except ValidationError as error:
        raise InputError(plain_message(error)) from None


def with_gaps_filled(terms: Sequence[Trapezoid], cells: Floats) -> tuple[Trapezoid, ...]:
    """A grid needs a term for every row, so each gap that holds one gets a term with no name."""
    uncovered = cells[~np.any([term.outline.membership(cells) > 0 for term in terms], axis=0)]
    gaps = np.searchsorted([term.outline.core[0] for term in terms], uncovered)
    filled = []
    for gap, (below, above) in enumerate(pairwise([None, *terms, None])):
        if len(inside := uncovered[gaps == gap]):
            left, first = (below.last, below.right) if below else (None, None)
            last, right = (above.left, above.first) if above else (None, None)
            # A value just on a vertical side belongs to the user's term alone.
            first = float(inside.min()) if below and left == first else first
            last = float(inside.max()) if above and last == right else last
            filled.append(Trapezoid("", left, first, last, right))
        if above:
            filled.append(above)
    return tuple(filled)
