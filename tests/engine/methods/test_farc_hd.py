from itertools import combinations

import numpy as np
import pytest

from fuzzyweb.engine import fit
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.farc_hd import chc, mining
from fuzzyweb.engine.methods.farc_hd.fitness import SelectionProblem, count_outcomes
from fuzzyweb.engine.methods.farc_hd.learner import LateralTuning
from fuzzyweb.engine.methods.farc_hd.mining import ANY, Items, frequent_rules, prescreen
from fuzzyweb.engine.methods.farc_hd.settings import FarcSettings, too_large
from fuzzyweb.engine.methods.method import Shape
from fuzzyweb.engine.search.rng import stream_from
from tests.engine.methods.mixed import mixed
from tests.engine.methods.published import mean_accuracy_and_rules
from tests.engine.samples import outcome_of, table_of

TABLE, SETTINGS = mixed(150, classes=3), FarcSettings(labels=4)
EXAMPLES, Y = Examples.of(TABLE), TABLE["y"].values


def plain_degrees(antecedent):
    """Of pairs of an input and a term."""
    smooth, steps, kinds = (column.values for column in TABLE.inputs)
    places = [3 * (smooth - smooth.min()) / np.ptp(smooth), 3 * steps / 8, kinds]
    return np.prod([np.maximum(1 - abs(places[at] - term), 0) for at, term in antecedent], axis=0)


def named(items, rules):
    return [
        (tuple((items.inputs[item], items.terms[item]) for item in itemset if item != ANY), label)
        for itemset, label in zip(rules.itemsets, rules.classes, strict=True)
    ]


def mined():
    items = Items.of(EXAMPLES, SETTINGS)
    return items, outcome_of(frequent_rules(items, SETTINGS))


@pytest.mark.parametrize("cells_at_once", [mining.CELLS_AT_ONCE, 1000])
def test_mining_lists_the_frequent_rules_that_extend_no_confident_one(monkeypatch, cells_at_once):
    monkeypatch.setattr(mining, "CELLS_AT_ONCE", cells_at_once)

    def confidence(antecedent, label):
        return np.average(label == Y, weights=plain_degrees(antecedent))

    every_item, expected = [(at, term) for at in range(3) for term in range(4)], {}
    for antecedent in (each for size in (1, 2, 3) for each in combinations(every_item, size)):
        for label in range(3):
            if (
                len(dict(antecedent)) == len(antecedent)
                and plain_degrees(antecedent)[label == Y].mean() >= 0.05
                and confidence(antecedent, label) > np.mean(label == Y)
                and all(confidence(antecedent[:n], label) <= 0.8 for n in range(1, len(antecedent)))
            ):
                expected[antecedent, label] = confidence(antecedent, label)
    items, rules = mined()
    found = dict(zip(named(items, rules), rules.confidences, strict=True))
    assert found == pytest.approx(expected, abs=1e-5)
    assert {len(antecedent) for antecedent, _ in found} == {1, 2, 3}


def test_prescreening_takes_the_best_weighted_relative_accuracy_until_the_rows_are_covered():
    (items, rules), expected = mined(), []
    for label in range(3):
        own, times = label == Y, np.zeros(len(Y))
        left = {rule: plain_degrees(rule[0]) for rule in named(items, rules) if rule[1] == label}
        while True:
            weights, qualities = np.where(times <= 2, 1 / (times + 1), 0), {}
            for rule, degrees in left.items():
                if right := (weights * degrees)[own].sum():
                    qualities[rule] = right * (right / (weights @ degrees) - own.mean())
            if not qualities:
                break
            expected.append(max(qualities, key=qualities.get))
            times += own & (left.pop(expected[-1]) > 1e-6)
    assert named(items, outcome_of(prescreen(items, rules, 2))) == expected


def test_the_kernel_counts_as_the_finished_model_does():
    items, rules = mined()
    problem = SelectionProblem.of(EXAMPLES, 4, items, outcome_of(prescreen(items, rules, 2)))
    tuning, rng = LateralTuning(EXAMPLES, SETTINGS, problem), np.random.default_rng(0)
    n_rules = len(problem.weights)
    selections = rng.random((6, 2, n_rules)) < np.linspace(0, 1, 12).reshape(6, 2, 1) ** 2
    shifts = rng.uniform(-0.5, 0.5, (6, 2, len(problem.inputs))).astype(np.float32)
    outcomes = count_outcomes(problem, selections, shifts)
    costs = tuning.evaluate(selections, shifts)
    for family, shift, selection in np.ndindex(costs.shape):
        model = tuning.rule_base(selections[family, selection], shifts[family, shift])
        scores = model.score(TABLE)
        right, uncovered = outcomes[family, shift, selection]
        assert right / 150 == pytest.approx(scores["accuracy"])
        assert uncovered / 150 == pytest.approx(1 - scores["coverage"])
        size = 0.2 * n_rules / (n_rules - len(model.rules) + 1)
        lost = 3 - len({rule.consequent for rule in model.rules})
        cost = 1 - scores["accuracy"] + size + uncovered + lost
        assert costs[family, shift, selection] == pytest.approx(cost)
    assert any(0 < uncovered < 150 for uncovered in outcomes[..., 1].flat)


def test_crossover_swaps_half_of_what_differs_and_stays_near_a_parent():
    rng = np.random.default_rng(0)
    stream, children = stream_from(rng), np.empty((2, 21), bool)
    for mother, father in rng.random((50, 2, 21)) < 0.5:
        chc.half_uniform(stream, mother, father, children, np.empty(21, np.int64))
        assert (children[0] != mother).sum() == (mother != father).sum() // 2
        assert (children.sum(axis=0) == mother.astype(int) + father).all()
    near_mother, near_father = children = np.empty((2, 999), np.float32)
    chc.parent_centric(stream, *np.full((2, 999), [[0.1], [0.4]], np.float32), children)
    assert (near_mother.min(), near_mother.max()) == pytest.approx((-0.2, 0.4), abs=0.01)
    assert (near_father.min(), near_father.max()) == pytest.approx((0.1, 0.5), abs=0.01)


def random_population(rng):
    shifts = rng.uniform(-0.49, 0.49, (8, 3)).astype(np.float32)
    return chc.Population(rng.random((8, 12)) < 0.5, shifts, rng.random(8))


def test_the_distance_counts_the_bits_that_differ_in_gray_code():
    def bits(at):
        codes = [int((float(shift) + 0.5) * 2**30) for shift in population.shifts[at]]
        gray = "".join(f"{code ^ code >> 1:030b}" for code in codes)
        return np.array([*population.selections[at], *map(int, gray)])

    population = random_population(np.random.default_rng(0))
    for mother, father in combinations(range(8), 2):
        assert chc.distance(population, mother, father) == (bits(mother) != bits(father)).sum()


def test_the_best_of_the_parents_and_of_each_familys_best_two_survive():
    rng = np.random.default_rng(0)
    population = random_population(rng)
    selections, shifts = chc.breed(stream_from(rng), population, 0.0)
    costs = rng.random((4, 2, 2))
    expected = np.sort([*population.costs, *np.sort(costs.reshape(4, 4))[:, :2].flat])[:8]
    assert chc.admit(population, selections, shifts, costs)
    assert (np.sort(population.costs) == expected).all()
    for own_selection, own_shifts, cost in zip(*population, strict=True):
        for family, shift, selection in np.argwhere(costs == cost):
            assert (own_selection == selections[family, selection]).all()
            assert (own_shifts == shifts[family, shift]).all()
    assert not chc.admit(population, selections, shifts, costs + 1)


def test_chc_finds_a_known_optimum_and_never_loses_its_best():
    def evaluate(selections, shifts):
        wrong = (selections != np.arange(12) % 2).sum(axis=2)
        return wrong[:, None, :] + abs(shifts - 0.2).sum(axis=2)[:, :, None]

    populations = chc.generations(evaluate, 12, 3, 20, np.random.default_rng(0))
    costs = [next(populations).costs.min() for _ in range(150)]
    assert (np.diff(costs) <= 0).all()
    assert costs[-1] < 0.02


@pytest.mark.parametrize("budget", [1, 30, 777])
def test_the_budget_is_spent_exactly_and_the_trace_ends_at_the_models_error(budget):
    result = fit(TABLE, "farc-hd", evaluations=budget)
    assert result.evaluations == budget
    assert result.trace[-1].objective == pytest.approx(
        1 - result.rule_base.score(TABLE)["accuracy"]
    )


def test_the_terms_of_an_input_with_few_values_get_their_words():
    steps = np.random.default_rng(0).choice([0, 0.1, 0.2, 5], 200)
    model = fit(table_of({"a": steps, "y": np.where(steps > 1, "x", "z")}), "farc-hd").rule_base
    assert all(model.inputs[0].term_names)


def test_inputs_that_say_nothing_give_no_rule():
    model = fit(table_of({"a": list("ppqq"), "y": list("xzxz")}), "farc-hd").rule_base
    assert not model.rules


def test_is_as_accurate_and_as_small_as_documented():
    accuracy, rules = mean_accuracy_and_rules("farc-hd", ("bupa", "pima"))
    assert accuracy > (0.662 + 0.763) / 2 - 0.01  # within a point of KEEL's
    assert rules <= 26


def test_a_table_that_is_too_much_is_refused_with_a_way_out():
    assert "Lower “max_conditions”" in too_large(Shape(100, 200, (), 2), FarcSettings())
    assert too_large(Shape(100, 200, (), 2), FarcSettings(max_conditions=2)) is None
    assert "sample of the rows" in too_large(Shape(10**6, 50, (), 2), FarcSettings())
