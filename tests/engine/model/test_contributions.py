"""An input's contribution is how far it moves a row from the average training row."""

import re
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy.special import logit, softmax

from fuzzyweb.engine import InputError, RuleBase, read_table
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.editing import add_rule, change_rule, change_terms, delete_rule
from fuzzyweb.engine.model.explaining.contributions import averaged, contributions
from fuzzyweb.engine.model.explaining.explanation import explain
from fuzzyweb.engine.model.explaining.facts import Facts
from fuzzyweb.engine.model.explaining.reasons import main_reasons
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.reasoning.winner import Poll, SingleWinner
from fuzzyweb.engine.model.rules import Condition, Join, Not, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.exposure import Exposure
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.words import percent
from tests.engine.model.random_models import KINDS, random_columns, random_model, varied_model

ADDING = [KINDS[2], KINDS[4], KINDS[8]]
RAMPS = Triangle("", 5, 30, None), Triangle("", None, 5, 30)
RATE = NumberInput("rate", 5, 30, 12, RAMPS, deciles=(7, 8, 9, 11, 12, 14, 16, 19, 23))
HIGH_RATE, LOW_RATE = Condition(0, (0,)), Condition(0, (1,))
LOANS = read_table({"rate": np.linspace(5, 19, 50)})


def flag(name):
    return CategoryInput(name, ("off", "on"), 0)


def unlimited(model, columns):
    """Each row's answer in the units in which the rules add up."""
    if model.classes:
        logs = np.log(model.infer(columns, with_chances=True).chances)
        two = logs[:, model.positive] - logs[:, 1 - model.positive]
        return two if model.positive_class else logs - logs.mean(axis=1, keepdims=True)
    free = replace(model, reasoning=replace(model.reasoning, lowest=None, highest=None))
    answers = free.infer(columns).answers
    return np.log(answers) if isinstance(model.reasoning, Product) else answers


@pytest.mark.parametrize("kind", ADDING, ids=" ".join)
@pytest.mark.parametrize("seed", range(4))
def test_contributions_add_up_to_the_answer_less_the_weighted_mean(kind, seed):
    model = varied_model(*kind, seed)
    columns, weights = random_columns(model, 200, seed), np.arange(200.0) % 7
    model = RuleBase.from_json(averaged(model, columns, weights).to_json())
    answers = unlimited(model, columns)
    expected = answers - np.average(answers, axis=0, weights=weights)
    assert contributions(model, columns).sum(axis=1) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("kind", ADDING, ids=" ".join)
@pytest.mark.parametrize("seed", range(4))
def test_the_waterfall_runs_from_the_average_to_the_answer(kind, seed):
    model = varied_model(*kind, seed)
    columns = random_columns(model, 12, seed)
    model = averaged(model, columns, np.ones(12))
    answers = unlimited(model, columns)
    for row, values in enumerate(np.transpose(columns).tolist()):
        found = explain(model, Case(tuple(values)))
        first, *_, last = found.waterfall.steps
        if answers.ndim > 1:
            ends = logit(softmax([answers.mean(axis=0), answers[row]], axis=1)[:, found.answer])
            assert (first.after, last.after) == pytest.approx(ends)
        else:
            assert last.after - first.after == pytest.approx(answers[row] - answers.mean())
        assert model.classes or last.result == model.answer_words(found.answer)
        for reason in found.reasons + found.objections:
            (step,) = (each for each in found.waterfall.steps if each.input == reason.input)
            assert reason.text == f"{step.title}: {found.waterfall.changes} {step.change}"


def test_a_reason_does_not_depend_on_how_its_rule_is_phrased():
    def lending(condition, start, weight):
        rules = (Rule(condition, ClassLabel(1), weight),)
        return RuleBase("y", (RATE,), rules, Vote((0, start)), classes=("good", "bad"))

    for model in (lending(HIGH_RATE, -2, 3), lending(LOW_RATE, 1, -3)):
        (reason,) = model.averaged_over(LOANS).explain({"rate": 30}).reasons
        assert reason.text == "rate is 30, far above the usual 12: odds of “bad” × 8.67"


def test_centring_a_rule_changes_no_contribution():
    plain = RuleBase("y", (RATE,), (Rule(HIGH_RATE, 25.0),), Sum(0.0)).averaged_over(LOANS)
    centred = replace(plain, rules=(Rule(HIGH_RATE, 25.0, is_centred=True),), reasoning=Sum(7.0))
    for model in (plain, centred):
        steps = model.explain({"rate": 5}).waterfall.steps
        assert [(step.change, step.result) for step in steps] == [("", "7"), ("-7", "0"), ("", "0")]


def test_an_exception_is_shared_by_shapley_values():
    rule = Rule(Join("and", tuple(Condition(at, (1,)) for at in range(3))), 8.0)
    model = RuleBase("y", tuple(map(flag, "abc")), (rule,), Sum(0.0))
    rows = np.array(np.meshgrid([0, 1], [0, 0, 0, 1], [0, 1, 1]), float).reshape(3, -1)
    found = contributions(averaged(model, list(rows), np.ones(24)), list(rows))
    for row, parts in zip(rows.T, found, strict=True):
        expected = np.zeros(3)
        for order in permutations(range(3)):
            mixed = rows.copy()
            for index in order:
                before = model.infer(list(mixed)).answers.mean()
                mixed[index] = row[index]
                expected[index] += (model.infer(list(mixed)).answers.mean() - before) / 6
        assert parts == pytest.approx(expected)


def test_evidence_against_a_rival_is_a_reason():
    rules = (Rule(HIGH_RATE, ClassLabel(0), -4),)
    model = RuleBase("y", (RATE,), rules, Vote((2, 0, -1)), classes=("a", "b", "c"))
    found = model.averaged_over(LOANS).explain({"rate": 30})
    assert found.prediction == "b" and "odds of “b” ×" in found.reasons[0].text
    assert model.contributions(LOANS).shape == (50, 1, 3)


def test_an_edit_keeps_the_averages_only_where_they_stay_true():
    rules = Rule(HIGH_RATE, 3.0), Rule(Not(HIGH_RATE), 1.0, enabled=False)
    model = RuleBase("y", (RATE,), rules, Sum(0.0)).averaged_over(LOANS)
    kept = [change_rule(model, 0, consequent=5.0), change_rule(model, 1, enabled=True)]
    for edited in (*kept, delete_rule(model, 1), change_terms(model, 0, {0: {"name": "steep"}})):
        assert edited.contributions(LOANS).mean() == pytest.approx(0, abs=1e-12)
    for edited in (change_terms(model, 0, {0: {"peak": 20}}), add_rule(model, LOW_RATE, 1.0)):
        assert edited.contributions(read_table({"rate": [12]}, verbatim=True)) == pytest.approx(0)
        assert "typical value" in repr(edited.explain({"rate": 9}))


def test_the_exposure_is_the_last_step():
    years = Exposure("years", 0.1, 5, 1, ())
    model = RuleBase("claims", (RATE,), (Rule(HIGH_RATE, 4.0),), Product(0.1), exposure=years)
    found = model.explain({"rate": 17.5, "years": 3})
    assert found.prediction == pytest.approx(0.6)
    assert found.start + found.firings[0].contribution == pytest.approx(0.2)
    assert [step.result for step in found.waterfall.steps[-3:]] == ["0.2", "0.6", "0.6"]
    assert model.wording.effect_note(model.rules[0], found.firings[0]) == "1.057 to the power 12.5"


def test_rules_that_compete_have_no_contributions():
    model = random_model("poll", "class", 0)
    with pytest.raises(InputError, match="the rules compete"):
        contributions(model, random_columns(model, 5, 0))


@pytest.mark.parametrize("seed", range(2))
def test_the_facts_of_many_rows_are_those_of_each_alone(seed):
    model = varied_model("poll", "class", seed)
    columns = random_columns(model, 600, seed)
    columns[0] = 10.0 ** np.random.default_rng(0).uniform(-3, 0.2, 600)
    found = Facts(model)
    for condition in sorted(model.distinct_conditions, key=lambda each: each.key):
        variable = model.inputs[condition.input]
        for antecedent in (condition, Not(condition)):
            for rows, facts in found.of_antecedent(columns, antecedent, np.arange(600)):
                cells = columns[condition.input][rows].tolist()
                texts = [found.book.text(phrases) for phrases in facts.T]
                assert texts == [condition.fact(variable, cell) for cell in cells]


def test_a_cell_halfway_between_two_roundings_lends_its_value_to_no_other_row():
    model = contest(SingleWinner(0), (HIGH_RATE, 0))
    for halfway in np.arange(40_005, 40_405, 10) / 1000:
        facts, cells = Facts(model), np.array([halfway, 50, halfway])
        [(_, phrases)] = facts.of_antecedent([cells], HIGH_RATE, np.arange(3))
        assert facts.book.text(phrases[:, 1]).startswith("rate is 50,")


def test_a_match_halfway_between_two_percentages_reads_alike_beside_any_rows():
    variable = NumberInput("x", 0, 2000, 5, (Triangle("high", 0, 2000, None),))
    condition, cells = Condition(0, (0,)), np.arange(1.0, 2000)
    model = RuleBase("y", (variable,), (Rule(condition, 2.0),), Average(1.0))
    found = main_reasons(model, [cells], model.infer([cells]).answers)
    for row, cell in enumerate(cells):
        [reason] = found.of_row(row)
        assert reason.text.endswith(condition.fact(variable, cell))
        assert reason.text.startswith(f"Rule 1, {percent(reason.size)} match")


def contest(reasoning, *rules):
    rules = tuple(Rule(condition, ClassLabel(label)) for condition, label in rules)
    return RuleBase("y", (RATE, flag("a")), rules, reasoning, classes=("p", "q"))


def test_a_tie_is_told_as_a_tie():
    model = contest(SingleWinner(0), (Condition(1, (1,)), 1), (HIGH_RATE, 0))
    found = model.explain({"rate": 30, "a": "on"})
    (reason,) = found.reasons
    assert reason.text.startswith("Rule 2, 100% match, in a tie that goes to the earlier class")
    assert "exactly as strong" in found.notes[0]
    assert not model.explain({"rate": 29, "a": "on"}).notes


def test_a_faint_rule_is_a_reason_only_if_it_is_the_best():
    model = contest(Poll(0), (Condition(1, (1,)), 1), (HIGH_RATE, 1))
    assert [each.rule for each in model.explain({"rate": 5.1, "a": "on"}).reasons] == [0]
    (reason,) = model.explain({"rate": 5.1, "a": "off"}).reasons
    assert re.match(
        r"Rule 2, 0\.4% match, which is weak but the best .*: rate is 5\.1,", reason.text
    )


def test_a_value_is_compared_only_with_one_that_explains_its_push():
    skewed = read_table({"rate": [5, 6, 8, 12, 12, 29, 30, 30] * 3})  # Their mean is 16.5.
    model = RuleBase("y", (RATE,), (Rule(HIGH_RATE, 25.0),), Sum(0.0)).averaged_over(skewed)
    (reason,) = model.explain({"rate": 13}).reasons
    assert reason.text == "rate is 13, below the average 16.5: y -3.5"
    steep = change_terms(model, 0, {0: {"left": 20}}).averaged_over(skewed)
    assert steep.explain({"rate": 13}).reasons[0].text.startswith("rate is 13: y -")
