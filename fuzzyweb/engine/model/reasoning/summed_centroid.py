"""The Mamdani centroid where the rules' shapes are added up.

The area and the moment of a sum are those of its parts, and a term that is cut off at a height is
the stack of its slices below that height. So each term's integrals are tabulated by height, once.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.model.reasoning.centroid import Pieces
from fuzzyweb.engine.model.variables.output import Output


class Slices(NamedTuple):
    """One term, from 0 up to each height at which one of its straight pieces starts or ends."""

    levels: Floats  # those heights, in order, and then infinity
    cubics: Floats  # levels x (area, moment) x powers of the share of the way to the next level


@np.errstate(all="ignore")  # A row with no area divides by 0.
def summed_centroids(output: Output, terms: Sequence[int], heights: Floats, is_cut: bool) -> Floats:
    """For each column of `heights` (a line for each of `terms`) the centroid, or NaN."""
    slices = _slices_of(output)
    area, moment = integrals = np.zeros((2, heights.shape[1]))
    for term, line in zip(terms, np.ascontiguousarray(heights, np.float64), strict=True):
        if is_cut:
            _add_cut(*slices[term], line, integrals)
        else:
            integrals += slices[term].cubics[-1, :, :1] * line
    return output.low + np.where(area > 0, moment / area, np.nan)


@lru_cache(maxsize=16)
def _slices_of(output: Output) -> list[Slices]:
    pieces, slices = Pieces.of(output), []
    for starts, ends in zip(pieces.starts.T, (pieces.starts + pieces.rises).T, strict=True):
        levels = np.unique(np.concatenate([[0, np.inf], starts, ends]).clip(0))
        cubics = _cubics(levels, pieces.edges - output.low, starts.copy(), ends.copy())
        slices.append(Slices(levels, cubics))
    return slices


@kernel
def _cubics(levels: Floats, edges: Floats, starts: Floats, ends: Floats) -> Floats:
    """Integrate, over the height, the width and the moment of all that lies above that height.

    At a share u of the way between two levels, a piece that passes them is above for a length
    a - b u. That stretch adjoins its high end e, so its moment is e (a - b u) ± (a - b u)² / 2.
    """
    n_steps = len(levels) - 2
    wholes = np.zeros((n_steps + 1, 2))  # of the pieces whose lowest point is at each level
    cubics = np.zeros((n_steps + 1, 2, 4))
    for piece in range(len(starts)):
        width = edges[piece + 1] - edges[piece]
        low, high = min(starts[piece], ends[piece]), max(starts[piece], ends[piece])
        end, sign = (edges[piece], 1.0) if starts[piece] == high else (edges[piece + 1], -1.0)
        step = np.searchsorted(levels, low)
        wholes[step, 0] += width
        wholes[step, 1] += width * (end + sign * width / 2)
        while levels[step] < high:
            a = width * ((high - levels[step]) / (high - low))
            b = width * ((levels[step + 1] - levels[step]) / (high - low))
            cubics[step, 0, 1] += a
            cubics[step, 0, 2] -= b / 2
            cubics[step, 1, 1] += a * (end + sign * a / 2)
            cubics[step, 1, 2] -= b * (end + sign * a) / 2
            cubics[step, 1, 3] += sign * b * b / 6
            step += 1
    for integral in range(2):
        above = 0.0
        for step in range(n_steps - 1, -1, -1):
            above += wholes[step + 1, integral]
            cubics[step, integral, 1] += above
        for step in range(n_steps):
            cubics[step + 1, integral, 0] = cubics[step, integral, 0]
            for power in range(1, 4):
                cubics[step, integral, power] *= levels[step + 1] - levels[step]
                cubics[step + 1, integral, 0] += cubics[step, integral, power]
    return cubics


@kernel
def _add_cut(levels: Floats, cubics: Floats, heights: Floats, integrals: Floats) -> None:
    """Add each row's area and moment of the term, cut off at that row's height."""
    steps, span = np.zeros(len(heights), np.uint32), len(cubics)
    while span > 1:  # All rows bisect together, so that none waits for its own comparisons.
        half = np.uint32(span // 2)
        for row in range(len(heights)):
            steps[row] += half * np.uint32(levels[steps[row] + half] <= heights[row])
        span -= span // 2
    for row in range(len(heights)):
        step = steps[row]
        u = (heights[row] - levels[step]) / (levels[step + np.uint32(1)] - levels[step])
        for integral in range(2):
            c = cubics[step, integral]
            integrals[integral, row] += c[0] + u * (c[1] + u * (c[2] + u * c[3]))
