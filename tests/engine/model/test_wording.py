from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.engine import RuleBase, read_table
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.model.consequents import ClassLabel, Linear
from fuzzyweb.engine.model.explaining.sentences import sentences
from fuzzyweb.engine.model.exports import export
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rules import Condition, IsMissing, Join, Not, Rule, all_of
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS, term_names
from fuzzyweb.engine.model.terms.shapes import Gaussian, Trapezoid, Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput, FlagInput, OrderedInput
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.words import number, percent
from fuzzyweb.engine.tables.column_format import ColumnFormat
from tests.engine.model.random_models import KINDS, even_input, varied_model

AGE = even_input("age", 0, 80, 40, 5)
COLOUR = CategoryInput("colour", ("red", "green", "blue", "grey"), 0)
PAIN = OrderedInput("pain", ("none", "mild", "severe", "extreme"), 0)
DAY = CategoryInput("day", ("Fri", "Mon", "Sat", "Sun", "Thu", "Tue", "Wed"), 0)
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
        (PAIN, (1, 2), "mild or severe"),
        (DAY, (0, 4, 6), "Wed to Fri"),
        (DAY, (0, 1, 6), "Mon, Wed or Fri"),
        (DAY, (0, 1, 4, 5, 6), "Mon to Fri"),
        (DAY, (0, 1, 2, 3, 4, 5), "not Wed"),
        (CategoryInput("backup", ("No", "No internet", "Yes"), 0), (1, 2), "No internet or Yes"),
        (CategoryInput("aid", ("None", *"abcde"), 0), (1, 2, 3, 4, 5), "anything but None"),
        (CategoryInput("side", ("North", "South", "West"), 0), (1, 2), "not North"),
        (NumberInput("stars", 1, 5, 3, (Triangle("", 4, 5, None),), whole=True), (0,), "5"),
        (NumberInput("stars", 2, 5, 3, (Triangle("", None, 2, 3),), whole=True), (0,), "2"),
        (
            NumberInput("term", 36, 60, 36, (Triangle("", 36, 60, None),), values=(36, 60)),
            (0,),
            "60",
        ),
        (FlagInput("member", ("yes", "no"), 0), (0,), "yes"),
        (FlagInput("member", ("no", "yes"), 0, mark="x"), (0,), "blank"),
    ],
)
def test_conditions_in_words(variable, terms, text):
    assert variable.phrase(terms).text() == f"{variable.name} is {text}"


def test_a_long_list_of_categories_can_be_cut_short():
    town = CategoryInput("town", tuple("abcdefghijkl"), 0)
    assert town.phrase(range(5)).shortened(3, rank=ord).words == "d, e or 3 others"
    assert town.phrase(range(7)).shortened(3, rank=ord).words == "none of k, l and 3 others"
    assert town.phrase(range(3)).shortened(3, rank=ord).words == "a, b or c"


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


def test_printing_cuts_a_long_list_short_and_the_export_gives_all_of_it():
    shop = CategoryInput("shop", tuple(f"s{at}" for at in range(30)), 29)
    model = RuleBase("y", (shop,), (Rule(Condition(0, tuple(range(12))), 2.0),), Sum(0))
    assert "IF shop is s0, s1, s2, s3, s4, s5, s6 or 5 others THEN y +2" in str(model)
    assert "s9, s10 or s11 THEN y +2" in export(model, "text")


def bmi(*corners, name=""):
    term = Triangle(name, *corners)
    return NumberInput("bmi", 10, 90, 27, (term,), deciles=tuple(range(19, 37, 2)))


def on_bmi(variable, reasoning, consequent, weight=1.0, is_centred=False):
    rule = Rule(Condition(0, (0,)), consequent, weight, is_centred=is_centred)
    classes = ("no", "yes") if isinstance(reasoning, Vote) else ()
    return RuleBase("y", (variable, COLOUR), (rule,), reasoning, classes=classes)


@pytest.mark.parametrize(
    ("model", "sentence"),
    [
        (on_bmi(bmi(27, 35, None), Sum(0), 80), "AS bmi rises from 27 to 35, y rises by 80"),
        (on_bmi(bmi(None, 20, 27), Product(1), 6), "AS bmi falls from 27 to 20, y rises × 6"),
        (
            on_bmi(bmi(27, 35, None, name="high"), Product(1), 0.75),
            "AS bmi rises from 27 to 35, y falls by 25%",
        ),
        (
            on_bmi(bmi(27, 35, None), Vote((0, 0)), ClassLabel(0), 0.7),
            "AS bmi rises from 27 to 35, the evidence that y is yes falls by 0.7 (odds ÷ 2)",
        ),
        (
            on_bmi(bmi(30, 90, None), Sum(0), 120),
            "AS bmi rises from 30 to 90, y rises by 2 for each step of 1",
        ),
        (
            on_bmi(bmi(None, 10, 90), Sum(0), 240, is_centred=True),
            "AS bmi rises from 10 to 90, y falls by 3 for each step of 1,"
            " counted from the typical 27",
        ),
        (
            on_bmi(bmi(None, 24, 30), Sum(0), 60, is_centred=True),
            "AS bmi rises from 24 to 30, y falls by 60, counted from the typical 27",
        ),
        (
            on_bmi(bmi(20, 30, 80), Sum(0), 80),
            "IF bmi is between 20 and 80 (fully at 30) THEN y rises by up to 80",
        ),
        (
            on_bmi(bmi(20, 27, None), Sum(0), 80, is_centred=True),
            "AS bmi falls from 27 to 20, y falls by 80",
        ),
        (
            on_bmi(bmi(20, 30, 40), Sum(0), 80, is_centred=True),
            "IF bmi is between 20 and 40 (fully at 30) THEN y +80, counted from the typical 27",
        ),
        (
            on_bmi(bmi(30, 30.5, None), Sum(0), 80),
            "IF bmi is at least 30.5 (partly above 30) THEN y +80",
        ),
        (
            on_bmi(bmi(25, 35, None, name="obese"), Sum(0), 80),
            "IF bmi is obese (fully from 35, partly above 25) THEN y +80",
        ),
        (
            on_bmi(bmi(27, 35, None), Average(0), 80),
            "IF bmi is at least 35 (partly above 27) THEN y is 80",
        ),
    ],
)
def test_a_ramp_is_read_by_its_ends_where_rules_add_up(model, sentence):
    assert model.sentence(model.rules[0]) == sentence


@pytest.mark.parametrize("corners", [(10, 90, None), (None, 10, 90), (None, 15, 40)])
@pytest.mark.parametrize("is_centred", [False, True])
def test_a_trends_amount_is_what_one_step_from_its_origin_does(corners, is_centred):
    model = on_bmi(bmi(*corners), Product(100), 3, is_centred=is_centred)
    slope, parts = (
        model.wording.slope(model.rules[0]),
        model.wording.conclusion_parts(model.rules[0]),
    )
    origin = 27 if is_centred else float(slope.words.split()[1])
    step = float(slope.step.split()[-1])
    cells = np.array([origin, origin + step if slope.verb == "rises" else origin - step])
    answers = model.infer([cells, np.zeros(2)]).answers
    assert answers == pytest.approx([100, 100 * float(parts.words[2:])], abs=0.1)


@pytest.mark.parametrize(("days", "step"), [(1500, "year"), (400, "month"), (10, "day")])
def test_a_trend_in_time_is_stated_for_a_step_of_the_calendar(days, step):
    first, format = 19_000, ColumnFormat(date_part="trend")
    ramp = Triangle("", first, first + days, None)
    date = NumberInput("date", first, first + days, first + days // 2, (ramp,), format=format)
    model = on_bmi(date, Sum(0), 10, is_centred=True)
    assert model.sentence(model.rules[0]).startswith("AS date goes from ")
    assert f" for each {step}, " in model.sentence(model.rules[0])


def test_a_case_is_worked_in_the_steps_that_a_trend_is_worded_in():
    model = on_bmi(bmi(10, 90, None), Product(100), 1.05**80, is_centred=True)
    [rule], [firing] = model.rules, model.explain({"bmi": 24.5}).firings
    assert "y rises by 5%" in model.sentence(rule)
    assert model.wording.match_words(rule, firing) == "-2.5 steps"
    assert model.wording.effect_note(rule, firing) == "1.05 to the power -2.5"


def test_an_exception_with_a_ramp_is_one_sentence():
    rules = (Rule(all_of([Condition(1, (0,)), Condition(0, (0,))]), 80.0),)
    assert lines(rules, Sum(0), (bmi(20, 35, None), COLOUR))[1] == (
        "IF colour is red AND bmi is above 20 (fully from 35) THEN y rises by up to 80"
    )


def test_a_number_records_its_values_only_if_they_are_few_and_all_recur():
    columns = {"term": [36, 60] * 20, "rare": [1] * 39 + [7], "many": list(range(20)) * 2}
    table = read_table(pd.DataFrame(columns | {"y": np.linspace(0, 1, 40)}), target="y")
    recorded = {each.name: each.values for each in Examples.of(table).numbers.values()}
    assert recorded == {"term": (36, 60), "rare": (), "many": ()}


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


def test_a_match_below_the_typical_one_says_how_it_comes_to_be_negative():
    model = on_bmi(bmi(22, 32, None), Sum(0), 10, is_centred=True)
    [rule], [firing] = model.rules, model.explain({"bmi": 24}).firings
    assert model.wording.match_words(rule, firing) == "-30%"
    assert model.wording.effect_note(rule, firing) == "20% less the typical 50%"


@pytest.mark.parametrize("enabled", [True, False])
def test_the_note_on_a_blank_tells_of_the_rule_for_blanks(enabled):
    model = on_bmi(bmi(22, 32, None), Sum(0), 10)
    model = replace(model, rules=(*model.rules, Rule(IsMissing(0), 5.0, enabled=enabled)))
    [assumption] = model.prediction({"bmi": [None, 20.0]}).assumptions
    for note in (assumption.sentence, *model.explain({"bmi": None}).notes):
        assert note.endswith("has a rule about this value being missing.") == enabled


def test_a_term_that_no_value_fully_matches_is_worded_by_where_it_begins():
    assert bmi(None, -5, 20).phrase((0,)).text() == "bmi is below 20 (fully at -5)"
    assert bmi(None, 12, 20).phrase((0,)).text() == "bmi is at most 12 (partly below 20)"
