"""Centred rules, which add nothing to a typical case."""

import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.engine import InputError, RuleBase, fit, read_table
from fuzzyweb.engine.analysis.rule_statistics import rule_statistics
from fuzzyweb.engine.model import centring, editing
from fuzzyweb.engine.model.consequents import Linear
from fuzzyweb.engine.model.differences import differences
from fuzzyweb.engine.model.explaining.reasons import main_reasons
from fuzzyweb.engine.model.exports import export
from fuzzyweb.engine.model.exports.importing import SystemFile
from fuzzyweb.engine.model.formats.listing import as_csv
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.rules import Condition, Join, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.engine.model.random_models import random_columns, varied_model

ADDITIVE = [("weighted_sum", "number"), ("weighted_product", "number"), ("weighted_vote", "class")]
AGE = NumberInput("age", 20, 80, 50, (Triangle("", 20, 80, None),))
SMOKER = CategoryInput("smoker", ("no", "yes"), 0)
OLD, SMOKES = Condition(0, (0,)), Condition(1, (1,))
RULES = (Rule(OLD, 60.0, is_centred=True), Rule(SMOKES, 5.0))
COST = RuleBase("cost", (AGE, SMOKER), RULES, Sum(10, lowest=0))
ROWS = [np.array([20.0, 45, 50, np.nan, 80, 80]), np.array([0.0, 0, 0, 0, 0, 1])]


def outputs(model, columns):
    found = model.infer(columns, with_chances=True)
    return found.chances if model.classes else found.answers


def test_the_start_is_the_answer_for_a_typical_case():
    found = COST.infer(ROWS)
    assert found.answers == pytest.approx([0, 5, 10, 10, 40, 45])
    assert found.covered.all() and COST.default_answer == 10
    assert COST.degrees(ROWS)[0, :3] == pytest.approx([0, 25 / 60, 0.5])
    assert COST.reasoning.reach(COST, COST.rules) == (-20, 45)


@pytest.mark.parametrize("kind", ADDITIVE, ids="-".join)
@pytest.mark.parametrize("seed", range(3))
def test_centring_and_uncentring_change_no_answer(kind, seed):
    model = varied_model(*kind, seed)
    columns, plain = random_columns(model, 50, seed), centring.uncentred(model)
    again = centring.centred(plain, range(len(plain.rules)))
    assert not any(rule.is_centred for rule in plain.rules) and again.rules[-1].is_centred
    assert plain.reasoning != model.reasoning and again.calibration == model.calibration
    for other in (plain, again):
        np.testing.assert_allclose(outputs(other, columns), outputs(model, columns), atol=1e-12)


@pytest.mark.parametrize(
    "changes",
    [
        {"rules": (Rule(SMOKES, 1.0, is_centred=True),)},
        {"rules": (Rule(Join("and", (OLD, SMOKES)), 1.0, is_centred=True),)},
        {"rules": (Rule(OLD, Linear(0, ((0, 1),)), is_centred=True),)},
        {"reasoning": Average(0)},
    ],
)
def test_only_one_condition_on_a_number_can_be_centred_and_only_where_rules_add_up(changes):
    with pytest.raises(ValueError, match="is centred"):
        replace(COST, **changes)


def test_a_centred_rule_is_a_reason_even_where_its_degree_is_zero():
    model = replace(COST, reasoning=Sum(100))
    found = model.explain({"age": 20, "smoker": "no"})
    [firing] = found.firings
    assert (firing.degree, firing.contribution, found.answer) == (0, -30, 70)
    assert found.facts(0)[0].startswith("age is 20") and not found.notes
    assert main_reasons(model, ROWS, model.infer(ROWS).answers).sources[0, 0] == 0


@pytest.mark.parametrize("kind", ADDITIVE[:2], ids="-".join)
def test_the_score_without_a_rule_is_that_of_switching_it_off(kind):
    model = varied_model(*kind, 2)
    columns, truth = random_columns(model, 40, 0), np.linspace(0, 3, 40)
    without = rule_statistics(model, columns, truth).without
    for at in range(len(model.rules)):
        errors = editing.change_rule(model, at, enabled=False).infer(columns).answers - truth
        assert without[at] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_switching_a_centred_rule_off_leaves_the_typical_answer():
    for model in (editing.change_rule(COST, 0, enabled=False), editing.delete_rule(COST, 0)):
        assert model.infer(ROWS).answers.tolist() == [10, 10, 10, 10, 10, 15]


def test_a_second_condition_uncentres_a_rule_and_keeps_the_answers_where_it_holds():
    edited = editing.change_rule(COST, 0, antecedent=Join("and", (OLD, SMOKES)))
    assert not edited.rules[0].is_centred and edited.reasoning == Sum(-20, lowest=0)
    smokers = [ROWS[0], np.ones(6)]
    assert edited.infer(smokers).answers == pytest.approx(COST.infer(smokers).answers)
    rule, start = differences(COST, edited)
    assert "no longer measured from the typical value" in rule and start == "Start 10 → -20"


def test_a_change_to_a_trend_gives_the_figures_that_its_sentences_give():
    edited = editing.change_rule(COST, 0, consequent=120)
    [line] = differences(COST, edited)
    assert line.endswith(": +10 for each step of 10 → +20 for each step of 10")
    assert "rises by 20 for each step of 10" in str(edited)


def test_a_person_cannot_put_the_start_beyond_a_limit():
    with pytest.raises(InputError, match="within the limits"):
        editing.set_default(COST, {"start": -1})


def test_the_table_of_rules_gives_the_degree_that_a_centred_rule_is_measured_from():
    rows = list(csv.DictReader(io.StringIO(as_csv(COST))))
    assert [row["typical degree"] for row in rows] == ["", "0.5", "0.0", ""]


def test_a_refit_keeps_a_rule_centred():
    age = np.linspace(20, 80, 60)
    rows = pd.DataFrame({"age": age, "smoker": ["no", "yes"] * 30, "cost": 100 + 2 * (age - 50)})
    model = fit(read_table(rows, target="cost"), start=COST).rule_base
    assert model.rules[0].is_centred
    assert model.reasoning.start == pytest.approx(100, abs=2)
    assert model.predict(rows) == pytest.approx(rows.cost, abs=3)


@pytest.mark.parametrize("format", ["fll", "fis"])
def test_a_rule_comes_back_centred_from_the_file_of_another_tool(format):
    model = replace(COST, reasoning=Sum(10))
    back, _ = SystemFile(export(model, format).encode()).model()
    assert (back.rules, back.reasoning) == (model.rules, model.reasoning)
