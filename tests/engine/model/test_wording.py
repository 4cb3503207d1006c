import pytest

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.partitions import MAX_TERMS, even_triangles, term_names
from fuzzyweb.engine.model.rules import Condition, Join, Rule
from fuzzyweb.engine.model.variables import CategoryInput, NumberInput
from fuzzyweb.engine.model.wording import terms_phrase

AGE = NumberInput("age", 0, 80, 40, even_triangles(0, 80, 5))
COLOUR = CategoryInput("colour", ("red", "green", "blue", "grey"), 0)


@pytest.mark.parametrize(
    ("variable", "terms", "phrase"),
    [
        (AGE, (0,), "very low"),
        (AGE, (0, 1), "at most low"),
        (AGE, (2, 3, 4), "at least medium"),
        (AGE, (1, 2, 3), "low to high"),
        (COLOUR, (0, 2), "red or blue"),
        (COLOUR, (1, 2, 3), "not red"),
    ],
)
def test_conditions_in_words(variable, terms, phrase):
    assert terms_phrase(variable, terms) == phrase


def test_a_model_prints_as_its_rules():
    either = Join("or", (Condition(0, (0,)), Condition(1, (2,))))
    rules = (Rule(Join("and", (Condition(0, (0, 1)), either)), weight=-1250.4),)
    assert str(RuleBase("price", (AGE, COLOUR), rules, "weighted_sum", base=(3.5,))).split(
        "\n"
    ) == [
        "START with price = 3.5",
        "IF age is at most low AND (age is very low OR colour is blue) THEN price -1,250",
        "OTHERWISE price is 3.5",
    ]


@pytest.mark.parametrize("count", range(1, MAX_TERMS + 1))
def test_each_term_of_a_partition_has_its_own_name(count):
    assert len(set(term_names(count))) == count
