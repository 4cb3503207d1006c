from itertools import pairwise

import numpy as np
import pytest

from fuzzyweb.engine.methods.compact import beam, tuning
from fuzzyweb.engine.methods.compact.axis import Axis, rank
from fuzzyweb.engine.methods.compact.draft import Draft
from fuzzyweb.engine.methods.compact.loss import measure
from fuzzyweb.engine.methods.compact.path import Path
from fuzzyweb.engine.methods.compact.publishing import Sizes
from fuzzyweb.engine.methods.compact.ramps import MOST_TERMS, make_room, on_offer
from fuzzyweb.engine.methods.examples import Examples
from tests.engine.methods.compact import plain
from tests.engine.samples import table_of

NONE = (-1, -1)
# Shared peaks, a span of terms, both directions and a group of categories.
RULES = np.array(
    [
        [(0.11, 0.43), NONE, NONE],
        [(0.43, 0.11), (2.21, 2.87), NONE],
        [(0.11, 0.43), (0.93, 0.43), (6, 7)],
        [(2.87, 2.21), (4.03, 4.31), (7, 6)],
        [(4.31, 4.03), NONE, NONE],
    ]
)


class Case:
    """More rows than one block, with uneven weights and a draft that is far from fitted."""

    def __init__(self, n_classes, n=700):
        rng = np.random.default_rng(n_classes)
        a, b, c = rng.random((3, n))
        kind = rng.integers(0, 6, n)
        y = np.sin(4 * a) * b + c**3 + kind % 2 + rng.normal(0, 0.2, n)
        if n_classes:
            y = [f"c{place * n_classes // n}" for place in y.argsort().argsort()]
        self.table = table_of({"a": a, "b": b, "c": c**3, "kind": kind.astype(str), "y": y})
        self.axis = Axis.of(Examples.of(self.table), np.arange(n))
        self.rows = self.axis.read(np.arange(n), rng.uniform(0.5, 2, n))
        self.path = Path(self.rows, self.axis.scale, rng)
        self.problem, n_scores = self.path.problem, self.rows.n_scores
        self.draft = Draft(RULES, np.arange(5) % n_scores, rng.normal(size=n_scores + 5))


@pytest.fixture(params=[0, 2, 4], ids=["number", "two classes", "four classes"])
def case(request):
    return Case(request.param)


def test_loss_gradient_and_hessian(case):
    rows, (ends, parameters) = case.rows, case.draft.wired()

    def totals(point):
        return plain.scores_of(rows, ends, case.draft.scores, point)

    found = measure(rows, ends, case.draft.scores, parameters, len(parameters))
    gradient = plain.derivatives(lambda point: plain.loss(rows, totals(point)), parameters)
    hessian = plain.gauss_newton(rows, totals(parameters), plain.derivatives(totals, parameters))
    assert found.total == pytest.approx(plain.loss(rows, totals(parameters)), rel=1e-5)
    # The last two peaks are the ends of a group's stretch, where all rows sit on a corner.
    np.testing.assert_allclose(-found.downhill[:-2], gradient[:-2], rtol=1e-3, atol=1e-2)
    np.testing.assert_allclose(found.hessian[:-2, :-2], hessian[:-2, :-2], rtol=1e-3, atol=1e-2)
    assert not found.hessian[-2:].any()

    known = len(case.draft.weights)
    by_weights = case.draft.loss(rows, by_weights=True)
    np.testing.assert_allclose(by_weights.hessian, hessian[:known, :known], rtol=1e-3, atol=1e-2)


def test_the_rule_base_has_the_loss_that_the_search_measured(case):
    model, n = Sizes(case.axis, [case.draft])[0], case.table.n_rows
    y = case.table["y"].values
    if model.classes:
        losses = -np.log(model.probabilities(case.table)[np.arange(n), y])
    else:
        losses = ((model.predict(case.table) - y) / y.std()) ** 2 / 2
    assert case.rows.weights[:n] @ losses == pytest.approx(case.draft.loss(case.rows).total, 1e-4)


@pytest.mark.parametrize("beside_parent", [False, True])
def test_the_scan_finds_the_best_newton_gain_on_each_stretch(case, beside_parent):
    cells, loss = case.rows.cells, case.draft.loss(case.rows)
    residuals = loss.residuals - loss.curvatures * (
        loss.residuals.sum(axis=1) / loss.curvatures.sum(axis=1)
    )[:, None]  # fmt: skip
    offers = on_offer(RULES, case.axis.scale, case.problem.penalties)
    parent, score = np.array([(2.21, 2.87), NONE, NONE]), case.rows.n_scores - 1
    parents = beam.Candidates(parent[None], np.array([score]), np.array([1.5]))
    gains = np.full((1, 2 * len(cells)), beam.HOPELESS)
    picks = np.empty(gains.shape, np.int64)
    fit = residuals, loss.curvatures, 0.5, 0.4
    beam._scan(cells, *fit, parents, offers, beside_parent, gains, picks)

    expected, own = np.full(gains.shape[1], beam.HOPELESS), plain.degree(cells, parent)
    for low, high, cost in offers:
        for down, ends in enumerate([(low, high), (high, low)]):
            if 2 <= low < 4 and not (down and low >= 2.87):
                continue
            columns = [own] * beside_parent + [own * plain.degree(cells, [ends])]
            gain = plain.newton_gain(residuals[score], loss.curvatures[score], columns, 0.2)
            column = 2 * int(low // 2) + down
            expected[column] = max(expected[column], gain / 0.5 - cost - 1.5)
    np.testing.assert_allclose(gains[0], expected, rtol=2e-3, atol=2e-2)


def test_each_level_of_the_beam_holds_distinct_rules(case):
    found, _ = beam.shortlist(case.problem, case.path.best[0], case.path.rng)
    distinct = {
        (frozenset(map(tuple, rule)), score)
        for rule, score in zip(found.rules.tolist(), found.scores, strict=True)
    }
    assert len(distinct) == len(found.rules)
    assert set((found.rules[:, :, 0] >= 0).sum(axis=1)) == {1, 2, 3}


def test_any_ramp_on_offer_leaves_one_partition_an_input():
    case = Case(0)
    offers, splits = on_offer(RULES, case.axis.scale, case.problem.penalties), 0
    for low, high, cost in offers:
        rule = np.array([(high, low), NONE, NONE])
        roomy = make_room(RULES, rule)
        splits += roomy is not RULES
        ramps = {tuple(sorted(ends)) for ends in [*roomy.reshape(-1, 2), rule[0]] if ends[0] >= 0}
        peaks = sorted({mark for ends in ramps for mark in ends})
        assert ramps <= set(pairwise(peaks))
        assert low // 2 == high // 2
        assert sum(mark // 2 == low // 2 for mark in peaks) <= MOST_TERMS
        in_use = [low, high] in np.sort(RULES).reshape(-1, 2).tolist()
        assert cost == 0 if in_use else cost > 0
    assert splits == 2 * 4  # each end of each ramp on a number


def test_rank_and_the_penalties():
    case = Case(0)
    scale, (ends, parameters) = case.axis.scale, case.draft.wired()
    lows = sorted(set(ends.min(axis=2)[ends[:, :, 0] >= 0].tolist()))[:-1]

    def plain_rank(mark):
        return plain.rank(case.axis.stretches[int(mark // 2)].knots, mark % 2)

    def penalty(point):
        widths = [plain_rank(point[low + 1]) - plain_rank(point[low]) for low in lows]
        squares = point[1:6] @ point[1:6] + tuning.BASE_RIDGE * point[0] ** 2
        return 0.3 * squares / 2 - 0.7 * np.log(widths).sum()

    for mark in parameters[6:]:
        assert rank(scale, mark)[0] == pytest.approx(plain_rank(mark))
    ramps = np.isin(range(len(parameters)), lows)
    downhill, hessian = np.zeros(len(ramps)), np.zeros((len(ramps),) * 2)
    total = tuning._penalise(scale, parameters, 1, 6, ramps, 0.3, 0.7, downhill, hessian)
    assert total == pytest.approx(penalty(parameters))
    np.testing.assert_allclose(-downhill, plain.derivatives(penalty, parameters), atol=1e-5)
    curvature = plain.derivatives(lambda p: plain.derivatives(penalty, p, 1e-4), parameters, 1e-4)
    np.testing.assert_allclose(hessian, curvature, rtol=1e-3, atol=1e-4)


def test_solve():
    rng = np.random.default_rng(0)
    design, extra, right, x = rng.normal(size=(9, 30)), rng.random(9), rng.random(9), np.empty(9)
    tuning.solve(design @ design.T, extra, right, x)
    np.testing.assert_allclose(x, np.linalg.solve(design @ design.T + np.diag(extra), right))


def test_tuning_lowers_the_loss_and_keeps_peaks_in_order_on_their_stretches(case):
    tuned = tuning.tune(case.problem, case.draft, 1.0, 20)
    start = case.draft.loss(case.rows, by_weights=True)
    assert tuned.loss.total < start.total
    slopes = tuned.loss.downhill[: len(start.downhill)]
    assert np.abs(slopes).max() < 0.05 * np.abs(start.downhill).max()
    before, after = RULES.ravel(), tuned.draft.rules.ravel()
    assert (before // 2 == after // 2).all()
    assert (after[after >= 0] % 2 <= 1).all()
    assert (np.diff(after[before.argsort()]) >= 0).all()
    assert not np.allclose(before, after)


def test_peaks_that_touch_become_one():
    case = Case(0)
    rules = np.array([[(0.1, 0.5), NONE, NONE], [(0.501, 0.9), NONE, NONE]])
    tuned = tuning.tune(case.problem, Draft(rules, np.zeros(2, int), np.zeros(3)), 1e6, 1)
    assert tuned.draft.rules[0, 0, 1] == tuned.draft.rules[1, 0, 0]
