"""A case, its reasons, and the worst errors."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from fuzzyweb.engine import RuleBase, fit
from fuzzyweb.engine.model.editing import change_terms
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Condition, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.engine.model.random_models import KINDS, varied_model
from tests.rulebases.pages import opened, words_of


def test_the_case_in_the_address_is_answered_and_lights_up_its_cell(stored, link_holder):
    context = opened(link_holder(stored), "case", stored, v0="0.95", v1="0,4").context
    assert (
        context["reasons"].explanation.answer
        == stored.rule_base.explain({"a": 0.95, "b": 0.4}).answer
    )
    (marked,) = (cell for cell in context["table"].cells if "case" in cell.classes)
    assert [level.cell for level in marked.place.values()] == [0.95, 0.4]


def test_the_amounts_shown_add_up_to_the_answer_shown(of_kind, owner):
    reasons = opened(owner, "case", of_kind(("weighted_sum", "number"))).context["reasons"]
    amounts = [float(reasons.start["amount"]), *(float(line.amount) for line in reasons.lines)]
    assert len(amounts) > 2 and sum(amounts) == pytest.approx(float(reasons.answer), abs=0.003)


def test_a_picked_row_is_named_only_by_its_number(stored, owner):
    response = opened(owner, "case", stored, row=5, v1=0.5)
    question, table = response.context["question"], stored.dataset.table()
    assert question.case.values == (table["a"].values[4], 0.5)
    assert float(question.picked.actual) == pytest.approx(table["y"].values[4], rel=1e-3)
    assert ' data-name="v0"' in response.text and ' name="v1"' in response.text


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"v0": "50"}, "a is above the training range"),
        ({"v1": ""}, "b is missing"),
        ({"v0": "tall"}, "a cannot be “tall”"),
        ({"v0": "1e999"}, "a cannot be"),
        ({"row": "151"}, "Choose a row from 1 to 150"),
        ({"row": "0"}, "Choose a row"),
        ({"row": "1", "file": "test"}, "no dataset to take a row from"),
    ],
)
def test_it_says_what_is_odd_about_a_case(query, words, stored, owner):
    assert words in opened(owner, "case", stored, **query).text


def test_it_says_when_no_rule_covers_a_case(stored, keep, owner):
    sparse = keep(replace(stored.rule_base, rules=stored.rule_base.rules[:1]))
    assert "No rule covers this case" in opened(owner, "case", sparse, v0=1, v1=1).text
    traces = opened(owner, "response", sparse, v0=0, v1=0).context["curve"]["data"]
    assert "No rule applies" in [trace["name"] for trace in traces]


def test_the_response_curve_is_the_model_along_one_input(stored, owner):
    curve = opened(owner, "response", stored, along=1, v0=0.2).context["curve"]["data"][0]
    expected = stored.rule_base.infer([np.full(len(curve["x"]), 0.2), curve["x"]]).answers
    assert curve["y"] == pytest.approx(expected)


def test_the_worst_errors_come_first(stored, owner):
    table = stored.dataset.table()
    errors = np.abs(stored.rule_base.predict(table) - table["y"].values)
    for part in ("test", "training"):
        context = opened(owner, "errors", stored, rows=part).context
        rows = context["model_page"].analysis.parts[part].rows
        expected = rows[np.argsort(-errors[rows])][:50].tolist()
        assert [row["mistake"].row for row in context["rows"]] == expected


@pytest.fixture
def yearly(store, keep):
    """Sales that grow along a straight line, but for one good year."""
    years = np.tile(np.arange(1990, 2021), 8)
    sales = 3.1 * (years - 1990) + np.random.default_rng(0).normal(size=len(years))
    sales[0] += 6
    dataset = store({"built": years, "sales": sales})
    return keep(fit(dataset.table(), "compact", effects="add").rule_base, dataset=dataset)


def test_an_error_is_the_actual_less_the_predicted_and_a_year_has_no_comma(yearly, owner):
    worst = opened(owner, "errors", yearly).context["rows"][0]
    assert worst["mistake"].size > 0 and worst["cells"] == ["1990"]


def test_a_trend_is_no_match_for_the_case_from_which_it_counts(yearly, owner):
    assert words_of(opened(owner, "case", yearly), "#only-the-start, #firings")[0].startswith(
        "The case matches none"
    )
    assert words_of(opened(owner, "case", yearly, v0=2019), "#firings")


def test_only_wrong_classes_are_errors(of_kind, owner):
    rows = opened(owner, "errors", of_kind(("weighted_vote", "class"))).context["rows"]
    assert rows and all(row["actual"] != row["answer"] for row in rows)
    sizes = [row["mistake"].size for row in rows]
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("kind", [KINDS[3], KINDS[4], KINDS[6]], ids=" ".join)
def test_the_cell_marked_as_the_case_has_the_cases_own_class(kind, of_kind, owner):
    stored = of_kind(kind, make=varied_model)
    for row in range(1, 9):
        response = opened(owner, "case", stored, row=row)
        assert words_of(response, "td.case b") == words_of(response, ".answer")


def test_a_model_with_no_rows_says_that_it_measures_from_the_typical_case(keep, owner):
    area = NumberInput(
        "area", 0, 300, 80, (Triangle("", None, 27, 277), Triangle("", 100, 150, None))
    )
    rules = (Rule(Condition(0, (0,)), -100.0), Rule(Condition(0, (1,)), 10.0))
    response = opened(owner, "case", keep(RuleBase("y", (area,), rules, Sum(500))), v0=190)
    assert words_of(response, ".because p") == ["area is 190, above the usual 80: y +54"]
    assert words_of(response, ".waterfall tbody td:last-child") == ["421.2", "475.2", "475.2"]
    assert "every input has its typical value" in words_of(response, "#waterfall header")[0]


def test_the_evidence_for_two_classes_adds_up_to_the_chance_shown(of_kind, owner):
    response = opened(owner, "case", of_kind(KINDS[4], seed=0, make=varied_model))
    *amounts, total = map(float, words_of(response, "#firings tbody .amount"))
    assert len(amounts) > 2 and sum(amounts) == pytest.approx(total, abs=0.04)
    (certainty,) = words_of(response, ".certainty")
    chance = float(certainty.removeprefix("The chance of “x” is ").rstrip("%")) / 100
    assert chance == pytest.approx(1 / (1 + np.exp(-total)), abs=0.01)


def test_a_moved_output_term_is_shown_with_the_number_that_it_gives(stored, keep, owner):
    model = stored.rule_base
    rule, peaks = model.rules[4], [each.centres[1] for each in model.inputs]
    at, term = rule.consequent.position, model.output.terms[rule.consequent.position]
    moved = keep(change_terms(model, None, {at: {"peak": 0.1 * term.peak + 0.9 * term.right}}))
    response = opened(owner, "case", moved, v0=peaks[0], v1=peaks[1])
    (stands_for,) = words_of(response, "#firings .conclusion small")
    answer = response.context["reasons"].explanation.answer
    assert float(stands_for.removeprefix("stands for ")) == pytest.approx(answer, rel=1e-3)
    assert stands_for.split()[-1] in words_of(opened(owner, "terms", moved), ".meanings td")


def test_a_value_past_the_range_is_not_said_to_count_as_the_outer_term(stored, keep, owner):
    moved = keep(change_terms(stored.rule_base, 0, {1: {"right": 3}, 2: {"peak": 3}}))
    response = opened(owner, "case", moved, v0=1.5)
    (note,) = response.context["reasons"].explanation.notes
    assert note.startswith("a is above the training range") and "high" not in note
    assert "medium 60% high 40%" in words_of(response, ".readings dd")


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_the_largest_numbers_in_an_address_break_no_page(of_kind, owner, kind):
    stored = of_kind(kind)
    numbers = [at for at, each in enumerate(stored.rule_base.inputs) if each.scale]
    for page, value in product(("case", "response", "table"), ("1e308", "-1.7e308", "1e99")):
        opened(owner, page, stored, cell="0-0", **{f"v{at}": value for at in numbers})
