"""Finding a rule again in another model."""

import numpy as np
import pytest

from fuzzyweb.engine import RuleBase, read_table
from fuzzyweb.engine.analysis.like_rules import has_like_rule
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.winner import SingleWinner
from fuzzyweb.engine.model.rules import Condition, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.numbers import NumberInput

VALUES = np.random.default_rng(0).random(300)
TABLE = read_table({"a": VALUES, "twin": VALUES, "b": VALUES[::-1], "y": VALUES})
HIGH, LOW = Triangle("", 0.5, 0.7, None), Triangle("", None, 0.5, 0.7)


def model(name, term, consequent, reasoning=None, **fields):
    inputs, rules = (
        (NumberInput(name, 0, 1, 0.5, (term,)),),
        (Rule(Condition(0, (0,)), consequent),),
    )
    return RuleBase("y", inputs, rules, reasoning or Sum(0.0), **fields)


@pytest.mark.parametrize(
    ("other", "is_alike"),
    [
        (("a", Triangle("", 0.45, 0.75, None), 3.0), True),
        (("a", LOW, -2.0), True),
        (("a", HIGH, -2.0), False),
        (("a", Triangle("", 0.9, 0.95, None), 2.0), False),
        (("b", HIGH, 2.0), False),
        (("twin", HIGH, 2.0), False),
    ],
)
def test_a_like_rule_reads_the_input_and_moves_the_same_rows_the_same_way(other, is_alike):
    assert has_like_rule(model("a", HIGH, 2.0), [model(*other)], TABLE).tolist() == [[is_alike]]


def test_competing_rules_must_name_the_same_class_in_whatever_order_the_classes_stand():
    def voting(position, classes):
        return model("a", HIGH, ClassLabel(position), SingleWinner(0), classes=classes)

    assert has_like_rule(voting(0, ("x", "z")), [voting(1, ("z", "x"))], TABLE).all()
    assert not has_like_rule(voting(0, ("x", "z")), [voting(0, ("z", "x"))], TABLE).any()


@pytest.mark.parametrize(("amount", "is_found"), [(5.0, True), (1.0, False), (-5.0, False)])
def test_a_category_s_rule_is_found_in_a_model_that_groups_it_with_others(amount, is_found):
    shops = tuple("abcdefghij")
    table = read_table({"shop": shops * 30, "y": VALUES})

    def grouped(*groups):
        rules = tuple(Rule(Condition(0, places), each) for places, each in groups)
        return RuleBase("y", (CategoryInput("shop", shops, 9),), rules, Sum(0.0))

    own, other = (
        grouped(((0,), 4.0), ((1, 2, 3), 6.0), ((4,), 3.0)),
        grouped(((0, 1, 2, 3), amount)),
    )
    [[first, _, absent]] = has_like_rule(own, [other], table).tolist()
    assert (first, absent) == (is_found, False)
