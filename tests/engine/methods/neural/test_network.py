"""The network is held to the rule base's own inference, in double precision."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.neural.descent import order_terms
from fuzzyweb.engine.methods.neural.network import (
    BLOCK,
    OUTPUT,
    defuzzify,
    empty_network,
    fire_rules,
    prepare,
)
from fuzzyweb.engine.model.rules import all_of
from fuzzyweb.engine.simd import store
from tests.engine.methods.neural.trainee import Trainee
from tests.engine.model.random_models import random_columns, random_model

ROWS = 100


@kernel
def answers_of(network, n_pieces, layers):
    answers = np.empty(BLOCK, np.float32)
    for half in range(2):
        store(answers, half, defuzzify(network, n_pieces, layers, half)[0])
    return answers


def random_trainee(seed):
    """With weights, runs of terms, sets of categories, missing cells and uncovered rows."""
    model = random_model("centroid", "term", 4 * seed)
    rules = (replace(r, antecedent=all_of([*r.antecedent.conditions][:2])) for r in model.rules)
    model = replace(model, rules=tuple(rules))
    columns = [cells[4:] for cells in random_columns(model, ROWS + 4, seed)]  # none on a peak
    y = np.random.default_rng(seed).random(ROWS)
    return Trainee(model, columns, y), columns, y


@pytest.mark.parametrize("seed", range(8))
def test_the_network_gives_the_rule_bases_answers(seed):
    trainee, columns, _ = random_trainee(seed)
    network, layers, n_rules = trainee.network, trainee.layers, len(trainee.network.weights)
    n_pieces, by_block = prepare(network, n_rules, layers), []
    for block in trainee.blocks:
        fire_rules(n_rules, block, layers)
        by_block.append(answers_of(network, n_pieces, layers))
    answers = np.transpose(by_block).ravel()[:ROWS]  # the rows were dealt out in turn
    np.testing.assert_allclose(answers, trainee.rule_base().infer(columns).answers, atol=2e-5)


@pytest.mark.parametrize("seed", range(8))
def test_the_gradient_matches_finite_differences(seed):
    trainee, columns, y = random_trainee(seed)
    network = trainee.network
    inner = np.diff(network.corners[OUTPUT, :3, 1]) * 0.02  # off the limits, where there is a kink
    network.corners[OUTPUT, 1:3, 0] += inner
    network.corners[OUTPUT, :2, 2] -= inner
    trainee.find_gradient()
    corners = network.corners.astype(np.float64)
    trainee.network = network._replace(corners=corners)

    def error(place, shift):
        corners[place] += shift
        answers = trainee.rule_base().infer(columns).answers
        corners[place] -= shift
        return np.sum((answers - y) ** 2) / 2

    places = [p for p in np.ndindex(corners.shape) if p[1] < network.n_terms[p[0]]]
    differences = [(error(place, 1e-8) - error(place, -1e-8)) / 2e-8 for place in places]
    assert np.count_nonzero(np.abs(differences) > 1e-3) >= 6
    gradient = [trainee.layers.gradient[place] for place in places]
    np.testing.assert_allclose(gradient, differences, rtol=2e-3, atol=2e-4)


def test_any_corners_become_ordered_terms_of_which_only_neighbours_overlap():
    network = empty_network(200, 11, 1, 1, 0.0)
    rng = np.random.default_rng(0)
    network.corners[:], network.n_terms[:] = (
        rng.normal(0.5, 1, (201, 11, 3)),
        rng.integers(2, 12, 201),
    )
    for variable in range(len(network.corners)):
        order_terms(network, variable)
    for corners, count in zip(network.corners, network.n_terms, strict=True):
        for (left, peak, right), (next_left, next_peak, next_right) in pairwise(corners[:count]):
            assert left < peak <= next_left < right <= next_peak < next_right
