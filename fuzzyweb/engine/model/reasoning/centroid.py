"""The Mamdani centroid: exact for straight sides, and within 0.01% of the range for curves."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import inplace_kernel, kernel
from fuzzyweb.engine.model.terms.membership import HALF, ZERO
from fuzzyweb.engine.model.terms.outline import GAUSS_POINTS
from fuzzyweb.engine.model.variables.output import Output

THREE = np.float32(3)
EARLY, LATE = GAUSS_POINTS.tolist()
CURVE_STEPS = 100  # across the range, besides each curve's own knots
LOWEST, HIGHEST, AREA, MOMENT = range(4)  # of a term over a span of pieces


class Pieces(NamedTuple):
    """The output's range in pieces, on each of which every term is a straight line."""

    edges: Floats
    starts: Floats  # pieces x terms: the degree at the start of the piece
    rises: Floats  # pieces x terms: how much the degree rises along the piece
    spans: Floats  # nodes x 4 x terms: a binary tree over the pieces, from `_spans`
    triangles: Floats  # terms x 3 if they are triangles that only overlap their neighbours

    @staticmethod
    @lru_cache(maxsize=64)
    def of(output: Output) -> "Pieces":
        outlines = [term.outline for term in output.terms]
        steps = 1 if all(outline.is_straight for outline in outlines) else CURVE_STEPS
        knots = [np.linspace(output.low, output.high, steps + 1), *(o.knots for o in outlines)]
        edges = np.unique(np.concatenate(knots).clip(output.low, output.high))
        # The lines go through two inner points, so a vertical side on an edge does not matter.
        early, late = (output.term_degrees(edges[:-1] + t * np.diff(edges)).T for t in GAUSS_POINTS)
        rises = (late - early) / (GAUSS_POINTS[1] - GAUSS_POINTS[0])
        starts = early - GAUSS_POINTS[0] * rises
        starts, rises = starts.copy(), rises.copy()
        spans = _spans(edges - edges[0], starts, rises)
        return Pieces(edges, starts, rises, spans, _neighbouring_triangles(output))

    def centroids(self, heights: Floats, is_cut: bool) -> Floats:
        """For each column of `heights`, terms x rows, the centroid of the largest term, or NaN."""
        if len(self.triangles) and is_cut:
            return self.edges[0] + _of_neighbours(heights, self.triangles - self.edges[0])
        return self.edges[0] + _of_any(self, np.ascontiguousarray(heights, np.float64), is_cut)


def _neighbouring_triangles(output: Output) -> Floats:
    outlines, none = [term.outline for term in output.terms], np.empty((0, 3))
    if not all(each.is_straight and each.core[0] == each.core[1] for each in outlines):
        return none
    corners = np.array([(each.support[0], each.core[0], each.support[1]) for each in outlines])
    left, peak, right = corners.T
    in_range = output.low <= left[0] and right[-1] <= output.high
    apart = (right[:-1] <= peak[1:]).all() and (peak[:-1] <= left[1:]).all()
    return corners if in_range and apart else none


@kernel
def piece(left: Any, first_peak: Any, last_peak: Any, right: Any) -> tuple[Any, ...]:
    """The triangle under a rising and a falling side, cut off at a height h up to its `top`, has
    the area h (a1 - h a2) and the moment h (m1 - h (m2 - h m3)). This is top, a1, a2, m1, m2, m3.
    """
    rise, fall = first_peak - left, right - last_peak
    a1, a2 = right - left, HALF * (rise + fall)
    m1, m2 = a1 * HALF * (right + left), HALF * (right * fall + left * rise)
    return a1 / (rise + fall) if a1 > ZERO else ZERO, a1, a2, m1, m2, a2 * (fall - rise) / THREE


@kernel
def _of_neighbours(heights: Floats, corners: Floats) -> Floats:
    """Where only neighbours overlap, the area is that of the terms less that of the overlaps."""
    n_terms, n_rows = heights.shape
    areas, moments = np.zeros(n_rows), np.zeros(n_rows)
    for index in range(2 * n_terms - 1):
        upper, lower = (index + 1) // 2, index // 2
        top, a1, a2, m1, m2, m3 = piece(
            corners[upper, 0], corners[upper, 1], corners[lower, 1], corners[lower, 2]
        )
        sign = 1.0 if upper == lower else -1.0
        for row in range(n_rows):
            h = min(heights[upper, row], heights[lower, row], top)
            areas[row] += sign * h * (a1 - h * a2)
            moments[row] += sign * h * (m1 - h * (m2 - h * m3))
    for row in range(n_rows):
        moments[row] /= areas[row]
    return moments


@kernel
def _spans(edges: Floats, starts: Floats, rises: Floats) -> Floats:
    """Each term's bounds and integrals over each node of a binary tree, whose leaves are pieces.

    Node 1 is the whole range, and node n has the halves 2n and 2n + 1. Spare leaves have no width.
    """
    n_pieces, n_terms = starts.shape
    n_leaves = 1
    while n_leaves < n_pieces:
        n_leaves *= 2
    spans = np.zeros((2 * n_leaves, 4, n_terms))
    spans[n_leaves + n_pieces :, LOWEST] = np.inf
    for index in range(n_pieces):
        width, leaf = edges[index + 1] - edges[index], spans[n_leaves + index]
        for term in range(n_terms):
            start, rise = starts[index, term], rises[index, term]
            leaf[LOWEST, term] = min(start, start + rise)
            leaf[HIGHEST, term] = max(start, start + rise)
            leaf[AREA, term] = width * (start + rise / 2)
            leaf[MOMENT, term] = edges[index] * leaf[AREA, term] + width**2 * (start / 2 + rise / 3)
    for node in range(n_leaves - 1, 0, -1):
        whole, left, right = spans[node], spans[2 * node], spans[2 * node + 1]
        for term in range(n_terms):
            whole[LOWEST, term] = min(left[LOWEST, term], right[LOWEST, term])
            whole[HIGHEST, term] = max(left[HIGHEST, term], right[HIGHEST, term])
            whole[AREA, term] = left[AREA, term] + right[AREA, term]
            whole[MOMENT, term] = left[MOMENT, term] + right[MOMENT, term]
    return spans


@kernel
def _of_any(pieces: Pieces, heights: Floats, is_cut: bool) -> Floats:
    """Each row's integral of (x - low) f(x) over that of f(x), where f is the largest of the
    terms, each cut off at its height or scaled by it."""
    n_terms, n_rows = heights.shape
    scales, ceilings = np.ones(n_terms), np.full(n_terms, np.inf)
    lines = np.empty((n_terms, 3))  # a start, a rise and a ceiling
    bends, centroids = np.empty(2 + 2 * n_terms**2), np.empty(n_rows)
    raised = ceilings if is_cut else scales
    area = moment = 0.0
    for row in range(n_rows):
        is_new = row == 0  # The same row without each of its rules often repeats these heights.
        for term in range(n_terms):
            is_new |= raised[term] != heights[term, row]
            raised[term] = heights[term, row]
        if is_new:
            area, moment = _over_range(pieces, scales, ceilings, lines, bends)
        centroids[row] = moment / area if area > 0 else np.nan
    return centroids


@inplace_kernel
def _over_range(
    pieces: Pieces, scales: Floats, ceilings: Floats, lines: Floats, bends: Floats
) -> tuple[float, float]:
    """Walk the tree from left to right. Where one term is on top all along a node, and is all
    below or all above its ceiling, the integrals are known. Otherwise the node is halved."""
    spans, edges = pieces.spans, pieces.edges
    n_leaves, n_pieces = len(spans) // 2, len(edges) - 1
    area = moment = 0.0
    node, first, size = 1, 0, n_leaves  # a node, its first piece, and its number of leaves
    while first < n_pieces:
        top, peak, rival = 0, 0.0, 0.0
        for term in range(len(scales)):
            highest = min(scales[term] * spans[node, HIGHEST, term], ceilings[term])
            top = term if highest > peak else top
            rival = max(rival, min(peak, highest))
            peak = max(peak, highest)
        scale, ceiling = scales[top], ceilings[top]
        lowest = scale * spans[node, LOWEST, top]
        if peak == 0:
            pass
        elif lowest >= ceiling:
            low, high = edges[first] - edges[0], edges[min(first + size, n_pieces)] - edges[0]
            area += ceiling * (high - low)
            moment += ceiling * (high - low) * (high + low) / 2
        elif lowest >= rival and peak < ceiling:
            area += scale * spans[node, AREA, top]
            moment += scale * spans[node, MOMENT, top]
        elif size > 1:
            node, size = 2 * node, size // 2
            continue
        else:
            count, floor = 0, min(lowest, ceiling)
            for term in range(len(scales)):
                scale, ceiling = scales[term], ceilings[term]
                if term == top or min(scale * spans[node, HIGHEST, term], ceiling) > floor:
                    lines[count, 0] = scale * pieces.starts[first, term]
                    lines[count, 1] = scale * pieces.rises[first, term]
                    lines[count, 2] = ceiling
                    count += 1
            width = edges[first + 1] - edges[first]
            own_area, own_moment = _over_piece(lines, count, bends)
            area += width * own_area
            moment += width * (own_area * (edges[first] - edges[0]) + own_moment * width)
        node, first = node + 1, first + size
        while node % 2 == 0:
            node, size = node // 2, size * 2
    return area, moment


@inplace_kernel
def _over_piece(lines: Floats, count: int, bends: Floats) -> tuple[float, float]:
    """The integrals of f(t) and t f(t) from 0 to 1, where f is the largest of the lines and 0."""
    area = moment = 0.0
    for bend in range(_find_bends(lines, count, bends) - 1):
        length = bends[bend + 1] - bends[bend]
        for share in (EARLY, LATE):
            t, top = bends[bend] + share * length, 0.0
            for line in range(count):
                top = max(top, min(lines[line, 0] + t * lines[line, 1], lines[line, 2]))
            area += top * length / 2
            moment += top * length / 2 * t
    return area, moment


@inplace_kernel
def _find_bends(lines: Floats, count: int, bends: Floats) -> int:
    """List in order, from 0 to 1, each point where a line meets another one or a ceiling."""
    bends[0], bends[1] = 0.0, 1.0
    n_bends = 2
    for a in range(count):
        start, rise = lines[a, 0], lines[a, 1]
        for b in range(count):
            n_bends = _insert(bends, n_bends, (lines[b, 2] - start) / rise)
            if b < a:
                n_bends = _insert(bends, n_bends, (lines[b, 0] - start) / (rise - lines[b, 1]))
    return n_bends


@inplace_kernel
def _insert(bends: Floats, n_bends: int, t: float) -> int:
    if not 0 < t < 1:
        return n_bends
    place = n_bends
    while bends[place - 1] > t:
        bends[place] = bends[place - 1]
        place -= 1
    bends[place] = t
    return n_bends + 1
