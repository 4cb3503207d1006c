import numpy as np
import pytest
from scipy.integrate import quad

from fuzzyweb.engine.model.centroid import centroids
from tests.engine.model.plain_inference import triangle
from tests.engine.model.random_models import random_triangles


def integrated(terms, heights, low, high):
    """By adaptive quadrature, which is told of the corners but not of the other bends."""

    def outline(x):
        return max(min(h, triangle(x, vars(t))) for t, h in zip(terms, heights, strict=True))

    corners = [x for t in terms for x in (t.left, t.peak, t.right) if low < x < high]
    area, moment = (
        quad(f, low, high, points=corners, limit=500, epsabs=1e-7, epsrel=0)[0]
        for f in (outline, lambda x: x * outline(x))
    )
    return moment / area if area else np.nan


@pytest.mark.parametrize("seed", range(12))
def test_the_centroid_matches_numerical_integration(seed):
    """Terms that overlap in any way, have vertical sides, tie, or stick out of the range."""
    rng = np.random.default_rng(seed)
    terms = random_triangles(rng, 2 + seed % 5, vertical=0.2 * (seed % 2))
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
