from dataclasses import asdict

import numpy as np
import pytest

from fuzzyweb.engine.model.reasoning.centroid import Pieces
from fuzzyweb.engine.model.reasoning.summed_centroid import summed_centroids
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.output import Output
from tests.engine.model import plain_inference
from tests.engine.model.random_models import every_shape, random_triangles


def integrated(terms, heights, low, high, combine):
    """By the midpoint rule, in fine steps between the corners, where the outline may jump."""
    corners = [(term.left, term.peak, term.right) for term in terms]
    knots = np.unique(np.clip([low, high, *np.ravel(corners)], low, high))
    edges = np.interp(np.arange(5000 * len(knots)) / 5000, range(len(knots)), knots)
    x, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    degrees = np.array([np.interp(x, each, [0, 1, 0], left=0, right=0) for each in corners])
    areas = combine(np.minimum(degrees, heights[:, None]), axis=0) * widths
    return x @ areas / areas.sum() if areas.any() else np.nan


def centroids(heights, corners, low, high, combine):
    output = Output(low, high, tuple(Triangle("", *each) for each in corners.tolist()))
    if combine is np.sum:
        return summed_centroids(output, range(len(corners)), heights, is_cut=True)
    return Pieces.of(output).centroids(heights, is_cut=True)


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


@pytest.mark.parametrize("combine", [np.max, np.sum])
@pytest.mark.parametrize("make", [any_terms, neighbourly_terms])
@pytest.mark.parametrize("seed", range(20))
def test_the_centroid_matches_numerical_integration(combine, make, seed):
    rng = np.random.default_rng(seed)
    terms = make(rng, 1 + seed % 6)
    heights = rng.random((len(terms), 4)) * (rng.random((len(terms), 4)) < 0.8)
    heights[:, 0] = heights[:, 0].round()
    corners = np.array([(term.left, term.peak, term.right) for term in terms])
    expected = [integrated(terms, column, 0.0, 1.0, combine) for column in heights.T]
    for scale, shift in ((1, 0), (1e-9, 0), (1e12, 0), (1, 1e6)):
        ends = float(shift), float(scale + shift)
        found = centroids(heights, corners * scale + shift, *ends, combine)
        np.testing.assert_allclose((found - shift) / scale, expected, atol=1e-6)


@pytest.mark.parametrize("combine", [np.max, np.sum])
def test_a_whole_triangle_a_faint_one_and_none(combine):
    found = centroids(np.array([[1.0, 1e-12, 0.0]]), np.array([[0.0, 0.0, 3.0]]), 0.0, 3.0, combine)
    np.testing.assert_allclose(found, [1.0, 1.5, np.nan])


@pytest.mark.parametrize("implication", ["minimum", "product"])
@pytest.mark.parametrize("aggregation", ["maximum", "sum"])
def test_curved_terms_balance_within_a_ten_thousandth_of_the_range(implication, aggregation):
    rng = np.random.default_rng(0)
    for _ in range(5):
        output = Output(0, 1, every_shape(rng))
        terms = rng.integers(len(output.terms), size=4).tolist()
        heights = rng.random((4, 3)) ** [1, 3, 8]
        expected = [
            plain_inference.centroid(
                asdict(output), zip(terms, column, strict=True), implication, aggregation
            )
            for column in heights.T
        ]
        if aggregation == "sum":
            found = summed_centroids(output, terms, heights, implication == "minimum")
        else:
            highest = np.zeros((len(output.terms), 3))
            np.maximum.at(highest, terms, heights)
            found = Pieces.of(output).centroids(highest, implication == "minimum")
        np.testing.assert_allclose(found, expected, atol=1e-4)
