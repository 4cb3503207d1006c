"""What the rules page says of each rule."""

from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from apps.rulebases.models import StoredModel
from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.explaining.histograms import histogram_of
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rules import Condition, IsMissing, Join, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.rulebases.pages import opened, submit, url, words_of

RAMPS = (Triangle("", 0, 80, None), Triangle("", 80, 90, None))
DEBT = NumberInput("debt", 0, 89, 45, RAMPS, fills_blanks=False, whole=True)
TOWN = CategoryInput("town", tuple("abcdefghijkl"), 11)
RULES = (
    Rule(IsMissing(0), ClassLabel(0), 2.3),
    Rule(Condition(0, (0,)), ClassLabel(1), 0.7),
    Rule(Condition(0, (1,)), ClassLabel(0), 1.1),
    Rule(Condition(1, (0, 1, 2, 3, 11)), ClassLabel(0), 0.4),
)
LOANS = RuleBase("loan", (DEBT, TOWN), RULES, Vote((0, 3)), classes=("bad", "good"), positive=0)


@pytest.fixture
def loans(keep, store):
    """Of the ten rows with no debt, eight are bad, and so are nine of the other ninety."""
    rows = {
        "debt": [""] * 10 + list(range(90)),
        "town": list("abcdefghijk" * 5 + "l" * 45),
        "loan": ["bad"] * 8 + ["good"] * 2 + (["bad"] + ["good"] * 9) * 9,
    }
    return keep(LOANS, dataset=store(rows), method="compact")


def test_two_classes_read_on_one_scale_with_the_outcome_beside_each_rule(loans, link_holder):
    response = opened(link_holder(loans), "detail", loans)
    assert words_of(response, "#rules .frame") == ["Start with a chance of 4.7% that loan is bad"]
    assert words_of(response, "#rule-1 td")[1:4] == [
        "if debt is missing",
        "+2.3 odds × 10",
        "80% rest: 10%",
    ]
    assert words_of(response, "#rule-2 td")[1:3] == [
        "as debt rises from 0 to 80",
        "-0.7 odds ÷ 2",
    ]
    assert words_of(response, "#rule-3 td")[1] == "as debt rises from 80 to 90"
    assert "Training AUC" in response.text and "Covers" not in response.text


def test_rules_that_add_up_are_read_input_by_input_and_then_the_exceptions(loans, keep, owner):
    both = Rule(Join("and", (Condition(0, (1,)), Condition(1, (11,)))), ClassLabel(1), 0.2)
    stored = keep(replace(LOANS, rules=(both, *RULES[::-1])), dataset=loans.dataset)
    response = opened(owner, "detail", stored)
    assert words_of(response, "#rules h3") == ["debt", "town", "Exceptions"]
    assert words_of(response, "#rules td.position") == ["4", "3", "5", "2", "1"]
    assert response.text.count('class="effect-picture"') == 2
    assert words_of(response, "#rule-1 [data-label=Rows]") == ["4.5% 4 rows"]
    assert len(words_of(response, "#rules .switch")) == 5
    flat = opened(owner, "detail", stored, sort="number")
    assert words_of(flat, "#rules td.position") == ["1", "2", "3", "4", "5"]


def test_the_least_factor_is_the_one_that_is_shown(keep, owner):
    factors = 1.1, 1.496, 0.5, 0.9
    rules = tuple(Rule(Condition(1, (at,)), factor) for at, factor in enumerate(factors))
    stored = keep(RuleBase("y", (DEBT, TOWN), rules, Product(10)))
    assert words_of(opened(owner, "detail", stored, weight=1.5), ".then .term") == [
        "× 1.5",
        "× 0.5",
    ]


def test_the_page_shows_the_extremes_of_many_categories_and_the_report_all(keep, owner):
    shops = CategoryInput("shop", tuple(f"shop {at:04}" for at in range(2000)), 0)
    rules = tuple(Rule(Condition(0, tuple(range(at, 1900, 40))), at + 1.0) for at in range(40))
    stored = keep(RuleBase("y", (shops,), rules, Sum(0)))
    picture = BeautifulSoup(opened(owner, "detail", stored).content, "html.parser").select_one(
        ".effect-picture"
    )
    names = [text.get_text() for text in picture.select("text")]
    assert (
        "shop 0039 & 46 more" in names
        and "shop 1900 & 99 more" in names
        and "29 groups between" in names
    )
    report = owner.get(reverse("reports:model", args=[stored.pk]))
    listed = " ".join(words_of(report, ".categories"))
    assert all(name in listed for name in shops.categories) and not words_of(report, "details")
    assert listed.startswith("Rule 40, +39 against the average: shop 0039, shop 0079,")


def test_a_cell_of_the_decision_table_says_whose_chance_it_gives(loans, owner):
    cells = words_of(opened(owner, "table", loans), ".decision .entry")
    assert "good 4.7% bad" in cells


def test_a_link_gives_no_outcome_of_a_single_row(loans, keep, owner, link_holder):
    stored = keep(
        replace(LOANS, inputs=(replace(DEBT, terms=(RAMPS[0], Triangle("", 88, 89, None))), TOWN)),
        dataset=loans.dataset,
    )
    outcomes = [
        words_of(opened(client, "detail", stored), "#rule-3 td")[3]
        for client in (owner, link_holder(stored))
    ]
    assert outcomes == ["0% rest: 17%", "– too few rows"]


def test_a_long_list_shows_its_commonest_categories_and_can_be_opened(loans, owner):
    assert words_of(opened(owner, "detail", loans), "#rule-4 .if") == [
        "if town is a, b, l or 2 others List all 5a, b, c, d, l"
    ]


def test_it_says_where_blanks_match_a_condition_on_the_value(loans, keep, owner):
    filling = replace(LOANS, inputs=(replace(DEBT, fills_blanks=True), TOWN))
    response = opened(owner, "detail", keep(filling, dataset=loans.dataset))
    assert words_of(response, "#rule-2 .if small") == ["blanks match 56%"]


def test_a_picture_colours_as_many_rows_as_the_condition_covers():
    cells = np.append(np.random.default_rng(0).lognormal(3, 0.5, 5000), [np.nan] * 50)
    variable = NumberInput("x", 0, 1e6, 20, (Triangle("", 15, 30, None),), fills_blanks=False)
    rows = histogram_of(variable, cells)
    assert rows.window[1] < 1e5 and rows.n_blank == 50 and rows.heights().sum() > 4900
    inside = cells[cells < rows.window[1]]
    coloured = rows.heights(variable.membership([0], rows.cells)).sum()
    assert coloured == pytest.approx(variable.membership([0], inside).sum(), rel=1e-3)


def test_a_rule_is_looked_for_in_the_folds_also_after_an_edit(experiment, owner):
    final = StoredModel.objects.get(run__experiment=experiment, is_fold=False)
    folds = [each.rule_base for each in StoredModel.objects.filter(is_fold=True)]
    found = words_of(opened(owner, "detail", final), "[data-label='Found in folds']")
    for rule, words in zip(final.rule_base.rules, found, strict=True):
        assert words.endswith(" of 3") and int(words[0]) <= 3
        if all(rule in fold.rules for fold in folds):
            assert words == "3 of 3"
    assert found.count("3 of 3") > len(found) / 2
    submit(owner, "new_rule", final, if_0_input=0, if_0_verb="is missing", consequent=0)
    response = owner.post(url("save", final), follow=True)
    assert words_of(response, "[data-label='Found in folds']") == [*found, "0 of 3"]
