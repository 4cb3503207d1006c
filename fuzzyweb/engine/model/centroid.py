"""The exact Mamdani centroid: triangles clipped by minimum and joined by maximum."""

from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.model.membership import HALF, ZERO, distance, slope, triangular

GAUSS = 0.5 / 3**0.5  # two-point Gauss-Legendre, exact for x times a straight line
THREE = np.float32(3)


def centroids(heights: Floats, corners: Floats, low: float, high: float) -> Floats:
    """For each column of `heights` (terms x rows), the centroid, or NaN where there is no area."""
    left, peak, right = corners.T
    in_range = low <= left[0] and right[-1] <= high
    if in_range and (right[:-1] <= peak[1:]).all() and (peak[:-1] <= left[1:]).all():
        return low + _by_pieces(heights, corners - low)
    return _by_outline(heights, corners, low, high)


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
def _by_pieces(heights: Floats, corners: Floats) -> Floats:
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
def _by_outline(heights: Floats, corners: Floats, low: float, high: float) -> Floats:
    """For any terms, such as edited ones: integrate the outline from bend to bend."""
    n_terms, n_rows = heights.shape
    answers = np.empty(n_rows)
    fired = np.empty((n_terms, 6))
    bends = np.empty(2 + n_terms * (2 + 4 * n_terms))  # the most that `_find_bends` can list
    for row in range(n_rows):
        count = 0
        for term in range(n_terms):
            if heights[term, row] > 0:
                left, peak, right = corners[term, 0], corners[term, 1], corners[term, 2]
                fired[count, 0], fired[count, 1], fired[count, 2] = left, peak, right
                fired[count, 3] = min(heights[term, row], 1.0)
                fired[count, 4], fired[count, 5] = slope(peak - left), slope(right - peak)
                count += 1
        n_bends = _find_bends(fired, count, low, high, bends)
        answers[row] = _integrate(fired, count, bends, n_bends)
    return answers


@kernel
def _find_bends(fired: Floats, count: int, low: float, high: float, bends: Floats) -> int:
    """List in order every point where the outline may bend. It is straight between them."""
    bends[0], bends[1] = low, high
    n = 2
    for a in range(count):
        left, peak, right = fired[a, 0], fired[a, 1], fired[a, 2]
        n = _insert(bends, _insert(bends, n, left), right)
        for b in range(count):
            other_left, other_peak, other_right = fired[b, 0], fired[b, 1], fired[b, 2]
            if other_right <= left or other_left >= right:
                continue
            if fired[b, 3] <= fired[a, 3]:
                n = _insert(bends, n, left + fired[b, 3] * (peak - left))
                n = _insert(bends, n, right - fired[b, 3] * (right - peak))
            if b < a:
                for foot in (left, right):
                    for other_foot in (other_left, other_right):
                        level = (other_foot - foot) / ((peak - foot) - (other_peak - other_foot))
                        if 0 < level < min(fired[a, 3], fired[b, 3]):
                            n = _insert(bends, n, foot + level * (peak - foot))
    return n


@kernel
def _insert(bends: Floats, n: int, x: float) -> int:
    if not bends[0] < x < bends[n - 1]:
        return n
    place = n
    while bends[place - 1] > x:
        bends[place] = bends[place - 1]
        place -= 1
    bends[place] = x
    return n + 1


@kernel
def _integrate(fired: Floats, count: int, bends: Floats, n_bends: int) -> float:
    area = moment = 0.0
    for bend in range(n_bends - 1):
        width = bends[bend + 1] - bends[bend]
        for share in (0.5 - GAUSS, 0.5 + GAUSS):
            x, outline = bends[bend] + share * width, 0.0
            for t in range(count):
                away = distance(x, fired[t, 1], fired[t, 1], fired[t, 4], fired[t, 5])
                outline = max(outline, min(fired[t, 3], triangular(away)))
            area += outline * width
            moment += outline * width * (x - bends[0])
    return bends[0] + moment / area if area > 0 else np.nan
