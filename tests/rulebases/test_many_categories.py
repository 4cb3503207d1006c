"""The pages of a model whose rules list dozens of categories."""

import pytest

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.differences import differences
from fuzzyweb.engine.model.editing import change_rule
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Condition, Rule
from fuzzyweb.engine.model.variables.categories import CategoryInput
from tests.rulebases.pages import opened, words_of

TOWNS = tuple(f"t{number:02}" for number in range(60))


@pytest.fixture
def towns(keep, store):
    rules = (
        Rule(Condition(0, tuple(range(0, 40, 2))), 1.0),
        Rule(Condition(0, (59,)), 5.0),
    )
    model = RuleBase("y", (CategoryInput("town", TOWNS, fill=0),), rules, Sum(10.0))
    return keep(model, dataset=store({"town": TOWNS * 10, "y": [n / 7 for n in range(600)]}))


def test_the_decision_table_joins_the_categories_that_no_rule_tells_apart(towns, owner):
    page = opened(owner, "table", towns)
    headings = words_of(page, "#decision th[scope=col]")
    assert headings == ["t00 and 19 more", "t01 and 38 more", "t59"]
    assert words_of(page, "#decision td") == ["11", "10", "15"]


def test_a_rule_is_named_by_a_few_of_its_categories(towns, owner):
    [change] = differences(towns.rule_base, change_rule(towns.rule_base, 0, enabled=False))
    assert "or 13 others" in change
    assert "or 13 others" in opened(owner, "new_refit", towns).text


def test_the_response_shows_the_case_s_category_and_the_extremes_and_counts_them(towns, owner):
    figure = opened(owner, "response", towns, v0=57).context["curve"]
    (curve, case), names = figure["data"], figure["layout"]["xaxis"]["ticktext"]
    assert names[int(case["x"][0])] == "t57" and names[-1] == "t59"
    assert list(curve["y"]) == sorted(curve["y"]) and set(curve["y"]) == {10, 11, 15}
    assert f"{len(names)} of 60 categories" in str(figure["layout"]["xaxis"]["title"])
