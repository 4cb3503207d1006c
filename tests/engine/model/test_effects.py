"""A model whose rules add up is read input by input."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.analysis.reversals import reversals
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.explaining.contributions import averaged
from fuzzyweb.engine.model.explaining.effects import effects
from fuzzyweb.engine.model.explaining.pictures import effect_picture
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.rules import Condition, Join, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput, OrderedInput
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.tables.weights import Weights
from tests.engine.model.random_models import KINDS, random_columns, varied_model

SIZE = NumberInput("size", 0, 10, 5, (Triangle("", 0, 10, None),))
COLOUR = CategoryInput("<colour>", ("fine", "fair", "poor"), 0)
LARGE, POOR = Condition(0, (0,)), Condition(1, (2,))
STONES = RuleBase("price", (SIZE, COLOUR), (Rule(POOR, -10.0), Rule(LARGE, 100.0)), Sum(0))


def stones(poor_are_larger):
    rng = np.random.default_rng(0)
    colour = rng.integers(3, size=600).astype(float)
    return [rng.uniform(0, 6, 600) + 4 * poor_are_larger * (colour == 2), colour]


@pytest.mark.parametrize("kind", [KINDS[2], KINDS[4], KINDS[8]], ids=" ".join)
@pytest.mark.parametrize("seed", range(4))
def test_an_effect_is_the_model_of_its_own_rules_along_its_input(kind, seed):
    model = varied_model(*kind, seed)
    columns = random_columns(model, 50, seed)
    model = averaged(model, columns, np.ones(50))
    for effect in effects(model, columns, others=[model]):
        rules = tuple(model.rules[index] for index in effect.rules)
        alone = replace(model, rules=rules).aggregator
        varied = [np.resize(cells, len(effect.cells)) for cells in columns]
        varied[effect.input] = effect.cells
        ([(_, along)], [(_, rows)]) = alone.totals(varied), alone.totals(columns)
        moved = (along.bins - rows.bins.mean(axis=1, keepdims=True))[None]
        expected = np.atleast_3d(model.reasoning.reported(model, moved))[:, 0].T
        assert effect.curves == pytest.approx(expected, abs=1e-9)
        assert effect.others[0] == pytest.approx(effect.curves)
        assert "nan" not in ElementTree.tostring(
            ElementTree.fromstring(effect_picture(model, effect)), "unicode"
        )


def test_another_models_effect_is_matched_by_names_and_by_the_positive_class():
    def voting(inputs, condition, positive):
        rules = (Rule(condition, ClassLabel(1), 2.0),)
        return RuleBase("y", inputs, rules, Vote((0, 0)), classes=("a", "b"), positive=positive)

    fewer = replace(COLOUR, categories=("poor", "fine"), fill=1)
    other = voting((fewer,), Condition(0, (0,)), 0)
    (effect,) = effects(voting((SIZE, COLOUR), POOR, 1), others=[other, STONES])
    assert effect.curves.tolist() == [[0, 0, 2]] and np.array_equal(effect.others, [effect.curves])


def test_categories_with_the_same_effect_are_a_group_and_ordered_ones_only_in_runs():
    rules = (Rule(Condition(0, (1,)), 5.0),)
    for kind, expected in ((CategoryInput, ["b", "ca"]), (OrderedInput, ["a", "b", "c"])):
        model = RuleBase("y", (kind("x", ("a", "b", "c"), 0),), rules, Sum(0))
        (effect,) = effects(model, [np.array([0.0, 1, 2])], np.array([1.0, 1, 8]))
        assert ["".join(group.names) for group in effect.groups] == expected
        assert sum(group.share for group in effect.groups) == pytest.approx(1)


def test_it_prints_the_strongest_input_first_and_the_exceptions_last():
    rules = Rule(Join("and", (LARGE, POOR)), 1.0), Rule(POOR, -1000.0), Rule(LARGE, 100.0)
    hardly_any_poor = [np.linspace(0, 10, 200), np.r_[2.0, np.zeros(199)]]
    model = averaged(replace(STONES, rules=rules), hardly_any_poor, np.ones(200))
    openings = [line.split(".")[0].strip() for line in str(model).splitlines()[1:]]
    assert openings == ["The effect of size", "3", "The effect of <colour>", "2", "Exceptions", "1"]


@pytest.mark.parametrize("poor_are_larger", [False, True])
def test_an_effect_against_the_raw_average_names_the_input_that_explains_it(poor_are_larger):
    columns = stones(poor_are_larger)
    model = averaged(STONES, columns, np.ones(600))
    found = reversals(model, columns, model.infer(columns).answers, Weights.equal(600))
    assert list(found) == [1] * poor_are_larger
    assert all("those rows differ in size" in sentence for sentence in found.values())


def test_a_rule_that_is_simply_wrong_is_blamed_on_no_other_input():
    columns = stones(False)
    model = averaged(STONES, columns, np.ones(600))
    found = reversals(model, columns, 50 * (columns[1] == 2), Weights.equal(600))
    assert found[1].endswith("No other input of the model explains that.")
