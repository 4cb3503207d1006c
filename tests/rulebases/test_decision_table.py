"""The decision table agrees with Try a case."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest
from bs4 import BeautifulSoup

from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.model.consequents import Linear
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.rules import Condition, Join, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.engine.model.random_models import KINDS, even_input, varied_model
from tests.rulebases.pages import opened, words_of

RAMP, STEP = Triangle("", 0, 4000, None), Triangle("", 1269.9974670000001, 1269.999, None)
AREA = NumberInput("area", 0, 4000, 12, (RAMP, STEP))
HOUSES = RuleBase(
    "y", (AREA,), (Rule(Condition(0, (0,)), 2841.0), Rule(Condition(0, (1,)), 2000.0)), Sum(0)
)


def sent_back(response, **changes):
    """What the table's form sends after these fields are changed."""
    form = BeautifulSoup(response.content, "html.parser").select_one("form:has(#decision)")
    inputs = form.select("input[name]:not([type=radio], [type=checkbox]), input[name][checked]")
    fields = {each["name"]: each.get("value", "on") for each in inputs}
    fields |= {
        each["name"]: each.select_one("[selected]")["value"] for each in form.select("select[name]")
    }
    return fields | changes


@pytest.mark.parametrize("kind", [KINDS[0], KINDS[3], KINDS[4], KINDS[8]], ids=" ".join)
def test_a_cells_panel_has_the_rules_and_amounts_of_its_case(kind, keep, owner):
    stored = keep(varied_model(*kind, 1))
    for cell in ("0-0", "1-2", "2-1"):
        response = opened(owner, "table", stored, show="rules", cell=cell)
        query = dict(parse_qsl(response.context["selection"]["case_query"], True))
        tried = opened(owner, "case", stored, **query).context["reasons"]
        assert words_of(response, "#firing strong") == [
            f"Rule {line.display.number}" for line in tried.lines
        ]
        assert words_of(response, "#firing .amount") == [line.amount for line in tried.lines]
        firing = {f"Rule {each.rule + 1}" for each in tried.explanation.firings}
        assert firing.isdisjoint(words_of(response, ".idle strong"))


def test_a_hatched_cell_has_its_neighbours_under_their_own_heading(stored, keep, owner):
    sparse = keep(replace(stored.rule_base, rules=stored.rule_base.rules[:1]))
    response = opened(owner, "table", sparse, cell="1-0")
    assert words_of(response, "#selection h3") == ["Neighbours"]
    assert words_of(response, ".idle strong") == ["Rule 1"]


def test_a_cell_is_the_round_value_in_its_heading_and_shows_what_each_rule_adds(keep, owner):
    response = opened(owner, "table", keep(HOUSES), show="answers")
    headings = words_of(response, "#decision [scope=col]")
    for heading, shown in zip(headings, words_of(response, "#decision b"), strict=True):
        typed = HOUSES.explain({"area": float(heading.replace(",", ""))})
        assert shown == HOUSES.answer_words(typed.answer)
    rules = words_of(opened(owner, "table", keep(HOUSES), show="rules"), "#decision td")
    assert (rules[headings.index("12")], rules[-1]) == ("+8.52", "+2,841 +2,000")


def test_the_list_numbers_its_rules_and_keeps_a_trend(keep, owner):
    response = opened(owner, "table", keep(HOUSES), show="list")
    number, condition, conclusion = words_of(response, "#listed tbody td")[:3]
    sentence = HOUSES.sentence(HOUSES.rules[0])
    assert number == "1" and "for each" in conclusion and f"area {condition}" in sentence


def test_the_colours_of_formulas_follow_the_numbers_shown(keep, owner):
    rules = tuple(Rule(Condition(0, (at,)), Linear(0.0, ((0, 1.0),))) for at in range(3))
    model = RuleBase("y", (even_input("x", 0, 10, 5, 3),), rules, Average(0))
    cells = opened(owner, "table", keep(model), show="rules").context["table"].cells
    assert len({re.search("--color: (.*?); --shade", cell.html)[1] for cell in cells}) == 3


@pytest.mark.parametrize("on_a_grid", [False, True])
def test_other_axes_keep_the_case_of_the_selected_cell(on_a_grid, keep, owner):
    inputs = tuple(even_input(name, 0, 10, 3.3, 3) for name in "abc")
    rules = tuple(
        Rule(Join("and", tuple(Condition(at, (term,)) for at, term in enumerate(terms))), 1.0)
        for terms in ((0, 0, 1), (2, 1, 1), (1, 2, 0))
    )
    stored = keep(RuleBase("y", inputs, rules, Average(0) if on_a_grid else Sum(0)))
    response = opened(owner, "table", stored, down=0, across=1, cell="2-0")
    case = response.context["selection"]["reasons"].explanation.case
    for down, across in ((1, 0), (2, 0), (2, 1), (0, 1), (0, 1)):
        response = opened(owner, "table", stored, **sent_back(response, down=down, across=across))
        assert response.context["selection"]["reasons"].explanation.case == case
