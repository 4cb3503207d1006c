"""The kernels and the quadratic, each against a plain twin."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from fuzzyweb.engine.methods.compact.inputs.categories import prior_variances
from fuzzyweb.engine.methods.compact.inputs.clauses import OPEN, Clause, rising, trapezoids
from fuzzyweb.engine.methods.compact.inputs.knots import locate, round_knots
from fuzzyweb.engine.methods.compact.inputs.quadratic import moments
from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.search.draft import Draft, Part, prior_of
from fuzzyweb.engine.methods.compact.search.jumps import largest_jump
from fuzzyweb.engine.methods.compact.search.pieces import Pieces, best_pieces
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.glm.losses import PoissonLoss, SoftmaxLoss, SquaredLoss
from fuzzyweb.engine.methods.glm.newton import fit_weights
from fuzzyweb.engine.methods.glm.rounding import roundest
from fuzzyweb.engine.tables.weights import Weights
from tests.engine.methods.compact import plain
from tests.engine.samples import table_of

RIDGE = 0.04


@pytest.mark.parametrize(
    ("low", "value", "high", "expected"),
    [(43.1, 47.2, 52.9, 50), (0.012, 0.0131, 0.0149, 0.014), (-1, 0.4, 2, 0), (7.3, 7.3, 7.3, 7.3)],
)
def test_the_roundest_number(low, value, high, expected):
    assert roundest(low, value, high) == expected


@pytest.mark.parametrize("seed", range(4))
def test_knots_are_in_order_and_reach_just_the_ends_of_the_range(seed):
    cells = np.sort(np.random.default_rng(seed).lognormal(3, 0.5 + seed / 2, 500))
    knots = round_knots(cells, 5)
    assert (np.diff(knots) > 0).all() and cells[0] <= knots[0] and knots[-1] <= cells[-1]
    assert knots[[0, -1]] == pytest.approx(cells[[0, -1]], abs=0.003 * np.ptp(cells))


def test_trapezoids_and_levels():
    x = np.append(np.random.default_rng(0).uniform(-1, 11, 40), [1, 2, 4, 7])
    corners = np.array([[1, 2, 4, 7], [-OPEN, -OPEN, 4, 7], [1, 2, OPEN, OPEN], [1, 4, 4, 7]])
    assert trapezoids(corners, x) == pytest.approx(
        np.array([plain.trapezoid(c, x) for c in corners])
    )
    levels, fractions = locate(corners[0], np.append(x, np.nan))
    assert levels + fractions == pytest.approx([*np.interp(x, corners[0], range(4)), 4], abs=1e-6)


def draft_of(kind):
    """It has an effect of the first input and an exception, on a table with blanks."""
    rng = np.random.default_rng(0)
    a, b = rng.uniform(0, 10, (2, 80))
    town = rng.integers(4, size=80)
    y = a + b * (town == 1) + rng.gamma(2, 2, 80)
    y = np.where(y > 10, "p", "q") if kind == "class" else y
    b[:9] = np.nan
    table = table_of({"a": a, "b": b, "town": [f"t{each}" for each in town], "y": y})
    sample = Sample(Examples.of(table), table)
    draft = Draft.of(sample, sample.loss(PoissonLoss if kind == "multiply" else SquaredLoss))
    first, second = sample.axes[0].seeds[0], sample.axes[1].seeds[-1]
    for rule in [(first,), (second, Clause(2, categories=(1,)))]:
        draft = draft.replaced(None, Part((rule,), 0.0, np.array([[RIDGE]])))
    return draft


@pytest.mark.parametrize("kind", ["add", "multiply", "class"])
@pytest.mark.parametrize(("index", "gone"), [(1, None), (1, 1), (2, 0), (2, None)])
def test_a_condition_gains_what_least_squares_on_the_rows_would(kind, index, gone):
    draft = draft_of(kind)
    sample, old = draft.sample, None if gone is None else draft.parts[gone]
    parent = sample.degrees((sample.axes[0].seeds[-1],))
    axis, found = sample.axes[index].arranged(draft.quadratic(index, parent, old), is_effect=False)
    menu = axis.exception_menu(None)

    kept = [part for part in draft.parts if part is not old]
    columns = [sample.everywhere, *(sample.degrees(part.rules[0]) for part in kept)]
    rows = draft.solution.misfit.sums, draft.rows.residuals, draft.rows.curvatures
    without = plain.least_cost(columns, prior_of(kept), *rows)
    now = plain.least_cost(draft.degrees.T, prior_of(draft.parts), *rows)
    assert draft.without(old).worth == pytest.approx(without - now, rel=0.01, abs=0.02)
    for at in np.linspace(0, len(menu.costs) - 1, 12).astype(int):
        profile, added = menu.profiles[at], parent * sample.degrees((menu.clause(at),))
        gain = (profile @ found.scores) ** 2 / (2 * (profile @ found.hessian @ profile + RIDGE))
        ridges = np.diag([*prior_of(kept).diagonal(), RIDGE])
        expected = without - plain.least_cost([*columns, added], ridges, *rows)
        assert gain == pytest.approx(expected, rel=0.01, abs=0.002)


def test_the_moments_of_profiles_are_their_matrix_products():
    rng = np.random.default_rng(0)
    profiles, lines = rng.random((7, 13)), rng.normal(size=(2, 13))
    expected = np.array([lines @ profiles.T, lines @ profiles.T**2])
    assert moments(profiles, lines) == pytest.approx(expected)


@pytest.mark.parametrize("sign", [0, 1, -1])
@pytest.mark.parametrize("seed", range(3))
def test_the_pieces_are_about_the_best_of_all_that_do_not_overlap(seed, sign):
    rng, knots = np.random.default_rng(seed), np.array([0.0, 1, 2, 4, 7, 8])
    extents = np.array(list(combinations(range(6), 2)))
    profiles = trapezoids(rising(*knots[extents].T), knots)
    hessian = 30 * (np.eye(6) - 1 / 6)
    scores, costs = hessian @ rng.normal(size=6), rng.uniform(1, 3, len(extents))
    curved = profiles @ hessian
    squares = (curved * profiles).sum(axis=1) + RIDGE
    signs = np.full(len(costs), float(sign))
    pieces = Pieces(
        profiles, curved, profiles @ scores, squares, costs, signs, extents, np.ones(15), 0.7
    )

    values = {(): 0.0}
    for chosen in (each for size in (1, 2, 3) for each in combinations(range(15), size)):
        if all(extents[a, 1] <= extents[b, 0] for a, b in pairwise(chosen)):
            at = list(chosen)
            value, weights = plain.value_of_pieces(profiles[at], hessian, scores, costs[at], RIDGE)
            value -= 0.7 * np.count_nonzero(np.diff(np.sign(weights))) ** 2
            values |= {chosen: value} if (sign * weights >= 0).all() else {}
    for start in ([], [0, 5, 9, 12]):  # nothing, and more pieces than it may keep
        value, _, chosen = best_pieces(pieces, np.array(start, np.int64), 3)
        assert value == pytest.approx(values[tuple(sorted(chosen))])
        assert value >= 0.9 * max(values.values())


def test_the_largest_jump_is_that_of_a_plain_search():
    rng = np.random.default_rng(0)
    knots, cells = np.array([0, 2, 3.05, 7, 10]), np.sort(rng.uniform(-1, 11, 80).round(1))
    levels, ramp = np.divmod(np.interp(cells, knots, range(5)), 1)
    for _ in range(20):
        residuals, curvatures, jumps = rng.normal(size=80), rng.random(80), []
        for row in np.flatnonzero(np.diff(cells)):
            for level in levels[row : row + 2]:
                change = (levels == level) * ((cells > cells[row]) - ramp)
                gain = (residuals @ change) ** 2 / (2 * curvatures @ change**2 + 1)
                jumps.append((gain, cells[row], cells[row + 1]))
        assert largest_jump(knots, cells, residuals, curvatures) == pytest.approx(max(jumps))


def test_the_spread_of_categories_is_found_apart_from_their_noise():
    rng = np.random.default_rng(0)
    errors = rng.uniform(0.5, 8, 2000)
    estimates = rng.normal(0, np.sqrt(4 + errors))
    estimates[0] = 25
    variances, stand_out = prior_variances(estimates, errors)
    assert np.flatnonzero(stand_out).tolist() == [0] and variances[0] > 500
    assert variances[1] == pytest.approx(4, rel=0.15)


def test_many_classes_are_fitted_to_where_the_plain_loss_is_flat():
    rng = np.random.default_rng(0)
    y, counts = rng.integers(3, size=60), rng.integers(1, 5, 60).astype(float)
    degrees = np.column_stack([np.ones((60, 3)), rng.random((60, 3)) + (y == 1)[:, None]])
    outputs, prior = np.array([0, 1, 2, 0, 1, 1]), 0.1 * np.eye(6)
    loss = SoftmaxLoss(np.eye(3)[y], Weights(counts, counts)).with_outputs(outputs)
    solution = fit_weights(loss, degrees.astype(np.float32), prior, np.zeros(6))

    def cost(weights):
        odds = np.exp((degrees * weights) @ np.eye(3)[outputs])
        return -counts @ np.log(odds[range(60), y] / odds.sum(axis=1)) + 0.05 * weights @ weights

    assert solution.cost == pytest.approx(cost(solution.weights), rel=1e-4)
    for step in rng.normal(0, 0.05, (30, 6)):
        assert cost(solution.weights + step) > solution.cost - 0.02
