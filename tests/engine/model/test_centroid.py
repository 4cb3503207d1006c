import numpy as np
import pytest

from fuzzyweb.engine.model.centroid import centroids
from fuzzyweb.engine.model.variables import Triangle
from tests.engine.model.random_models import random_triangles


def integrated(terms, heights, low, high):
    """By the midpoint rule, in fine steps between the corners, where the outline may jump."""
    corners = [(term.left, term.peak, term.right) for term in terms]
    knots = np.unique(np.clip([low, high, *np.ravel(corners)], low, high))
    edges = np.interp(np.arange(5000 * len(knots)) / 5000, range(len(knots)), knots)
    x, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    degrees = np.array([np.interp(x, each, [0, 1, 0], left=0, right=0) for each in corners])
    areas = np.minimum(degrees, heights[:, None]).max(axis=0) * widths
    return x @ areas / areas.sum() if areas.any() else np.nan


def any_terms(rng, count):
    """They overlap in any way, have vertical sides, or stick out of the range."""
    return random_triangles(rng, count, vertical=rng.choice([0, 0.2]))


def neighbourly_terms(rng, count):
    """Each foot stops at the next peak or before, which gives the centroid a closed form."""
    peaks = np.array([0, *np.sort(rng.random(count)), 1])
    reach = np.clip(rng.uniform(-0.1, 1.3, (2, count)), 0, 1)
    left, right = (
        peaks[1:-1] * (1 - r) + r * p for r, p in zip(reach, (peaks[:-2], peaks[2:]), strict=True)
    )
    return [Triangle("t", *corners) for corners in zip(left, peaks[1:-1], right, strict=True)]


@pytest.mark.parametrize("make", [any_terms, neighbourly_terms])
@pytest.mark.parametrize("seed", range(20))
def test_the_centroid_matches_numerical_integration(make, seed):
    rng = np.random.default_rng(seed)
    terms = make(rng, 1 + seed % 6)
    heights = rng.random((len(terms), 4)) * (rng.random((len(terms), 4)) < 0.8)
    heights[:, 0] = heights[:, 0].round()
    corners = np.array([(term.left, term.peak, term.right) for term in terms])
    expected = [integrated(terms, column, 0.0, 1.0) for column in heights.T]
    for scale, shift in ((1, 0), (1e-9, 0), (1e12, 0), (1, 1e6)):
        found = centroids(heights, corners * scale + shift, float(shift), float(scale + shift))
        np.testing.assert_allclose((found - shift) / scale, expected, atol=1e-6)


def test_a_whole_triangle_a_faint_one_and_none():
    found = centroids(np.array([[1.0, 1e-12, 0.0]]), np.array([[0.0, 0.0, 3.0]]), 0.0, 3.0)
    np.testing.assert_allclose(found, [1.0, 1.5, np.nan])
