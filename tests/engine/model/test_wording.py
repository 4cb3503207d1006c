from dataclasses import replace

import pytest

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.consequents import ClassLabel, Linear
from fuzzyweb.engine.model.explaining.sentences import sentences
from fuzzyweb.engine.model.partitions import MAX_TERMS, term_names
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rules import Condition, IsMissing, Join, Not, Rule, all_of
from fuzzyweb.engine.model.terms.shapes import Gaussian, Trapezoid, Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput, FlagInput, OrderedInput
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.words import number, percent
from tests.engine.model.random_models import KINDS, even_input, varied_model

AGE = even_input("age", 0, 80, 40, 5)
COLOUR = CategoryInput("colour", ("red", "green", "blue", "grey"), 0)
PAIN = OrderedInput("pain", ("none", "mild", "severe", "extreme"), 0)
HOURS = (
    Trapezoid("", 5, 7, 9, 10),
    Triangle("", 21, 22, None),
    Triangle("", None, 3, 6),
    Triangle("", 11, 12, 13),
)
HOUR = NumberInput("hour", 0, 23, 12, HOURS, whole=True)


@pytest.mark.parametrize(
    ("variable", "terms", "text"),
    [
        (AGE, (0,), "very low (fully up to 0, partly below 20)"),
        (AGE, (0, 1), "at most low (fully up to 20, partly below 40)"),
        (AGE, (2, 3, 4), "at least medium (fully from 40, partly above 20)"),
        (AGE, (1, 2, 3), "low to high (fully from 20 to 60, partly between 0 and 80)"),
        (
            replace(AGE, terms=(Gaussian("prime", 40, 10),)),
            (0,),
            "prime (fully at 40, half true at 28.23 and 51.77)",
        ),
        (
            even_input("latitude", 51.4891, 51.4911, 51.49, 3),
            (1,),
            "medium (fully at 51.4901, partly between 51.4891 and 51.4911)",
        ),
        (
            even_input("built", 1900, 2020, 1970, 2, whole=True),
            (1,),
            "high (fully from 2020, partly above 1900)",
        ),
        (replace(HOUR, terms=(Triangle("", None, 0, 1),)), (0,), "0"),
        (replace(HOUR, terms=(Trapezoid("", *[None] * 4),), fills_blanks=False), (0,), "known"),
        (HOUR, (0,), "7 to 9 (partly above 5)"),
        (HOUR, (1,), "at least 22"),
        (HOUR, (2,), "at most 3 (partly below 6)"),
        (HOUR, (3,), "12"),
        (replace(HOUR, terms=(Triangle("", None, 0, 2),)), (0,), "0 (partly below 2)"),
        (even_input("sent", 0, 1, 0, 5, whole=True), (0,), "no"),
        (COLOUR, (0, 2), "red or blue"),
        (COLOUR, (1, 2, 3), "not red"),
        (PAIN, (2, 3), "at least severe"),
        (PAIN, (1, 2), "mild to severe"),
        (FlagInput("member", ("yes", "no"), 0), (0,), "yes"),
        (FlagInput("member", ("no", "yes"), 0, mark="x"), (0,), "blank"),
    ],
)
def test_conditions_in_words(variable, terms, text):
    assert variable.phrase(terms).text() == f"{variable.name} is {text}"


def test_a_long_list_of_categories_can_be_cut_short():
    town = CategoryInput("town", tuple("abcdefghijkl"), 0)
    assert town.phrase(range(5)).shortened(3, rank=ord).words == "e or d or 3 others"
    assert town.phrase(range(7)).shortened(3, rank=ord).words == "neither l nor k nor 3 others"
    assert town.phrase(range(3)).shortened(3, rank=ord).words == "a or b or c"


def lines(rules, reasoning, inputs=(AGE, COLOUR), **fields):
    return sentences(RuleBase("y", inputs, rules, reasoning, **fields))


def test_a_model_prints_as_its_rules():
    either = Join("or", (IsMissing(0), Not(Condition(1, (2,)))))
    rules = (Rule(Join("and", (Condition(0, (4,)), either)), -1250.4),)
    assert lines(rules, Sum(3.5, lowest=0)) == [
        "START with y = 3.5",
        "IF age is very high (fully from 80, partly above 60)"
        " AND (age is missing OR NOT (colour is blue)) THEN y -1,250",
        "y is NEVER below 0",
    ]


def test_a_wide_ramp_reads_as_a_trend():
    ramp = Triangle("high", 20, 35, None)
    bmi = NumberInput("bmi", 10, 90, 27, (ramp,), deciles=tuple(range(19, 37, 2)))
    rules = (Rule(all_of([Condition(0, (0,)), Condition(1, (0,))]), 80.0),)
    assert lines(rules, Sum(0), (bmi, COLOUR))[1] == (
        "IF colour is red THEN THE HIGHER bmi (from 20 to 35), THE HIGHER y, by up to 80"
    )


def test_a_product_prints_its_factors():
    rules = (Rule(Condition(1, (0,)), 1.25), Rule(IsMissing(0), 0.5, weight=0.5))
    assert lines(rules, Product(200, highest=240))[1:] == [
        "IF colour is red THEN y × 1.25",
        "IF age is missing THEN y × 0.707",
        "y is NEVER above 240",
    ]


def test_two_classes_share_one_signed_scale_that_starts_as_a_chance():
    rules = (Rule(Condition(1, (0,)), ClassLabel(0), 0.7), Rule(IsMissing(0), ClassLabel(1), 1.1))
    assert lines(rules, Vote((0, 3)), classes=("bad", "good"), positive=0, threshold=0.2) == [
        "START with a chance of 4.7% that y is bad",
        "IF colour is red THEN evidence +0.7 that y is bad (odds × 2)",
        "IF age is missing THEN evidence -1.1 that y is bad (odds ÷ 3)",
        "ANSWER bad where its chance is above 20%",
    ]


def test_rules_that_repeat_their_terms_give_the_numbers_once():
    rules = tuple(Rule(Condition(0, (2,)), Linear(at, ((0, -0.5),))) for at in range(4))
    assert lines(rules, Average(2.0))[-3:] == [
        "IF age is medium THEN y is 3 - 0.5 × age",
        "OTHERWISE y is 2",
        "WHERE age is medium (fully at 40, partly between 20 and 60)",
    ]


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
def test_every_part_has_words(kind):
    for seed in range(4):
        model = varied_model(*kind, seed)
        assert all(model.sentence(rule) in str(model) for rule in model.rules)
        assert not {"inf", "-inf", "nan", "None"} & set(str(model).replace(",", " ").split())


@pytest.mark.parametrize(
    ("intercept", "slope", "words"),
    [(0, 2.5, "2.5 × age"), (-3, -1, "-3 - age"), (0, -1, "-age"), (0, 0, "0")],
)
def test_a_linear_consequent_leaves_out_zeros_and_ones(intercept, slope, words):
    model = RuleBase("y", (AGE,), (), Average(0.0))
    assert Linear(intercept, ((0, slope),)).words(model) == words


def test_numbers_and_chances_read_plainly():
    values = (5.862e-06, 0.1 + 0.2, 9999.7, 1234567.8, -0.0, 1e-9)
    assert list(map(number, values)) == ["0.000005862", "0.3", "10,000", "1,234,568", "0", "1e-09"]
    shares = (0, 0.0004, 0.047, 0.5, 0.9996)
    assert list(map(percent, shares)) == ["0%", "0.04%", "4.7%", "50%", "99.96%"]


@pytest.mark.parametrize("count", range(1, MAX_TERMS + 1))
def test_each_term_of_a_partition_has_its_own_name(count):
    assert len(set(term_names(count))) == count
