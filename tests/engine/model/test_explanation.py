"""An explanation accounts for the model's own answer."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.analysis.what_if import vary
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.consequents import Linear
from fuzzyweb.engine.model.explaining.explanation import explain
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.rules import Condition, IsMissing, Join, Not, Rule
from fuzzyweb.engine.model.terms.shapes import Gaussian, Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.exposure import Exposure
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.engine.model.random_models import KINDS, random_columns, random_model, varied_model

ROW = {"a": 0.5, "b": 0.5, "c": 0.5, "d": "p"}


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("make", [random_model, varied_model])
def test_the_reasons_lead_to_the_answer(make, kind, seed):
    model = make(*kind, seed)
    columns = random_columns(model, 25, seed)
    predicted = model.infer(columns)
    answers, covered = predicted.answers, predicted.covered
    for row, values in enumerate(np.transpose(columns).tolist()):
        found = explain(model, Case(tuple(values)))
        assert (found.answer, found.covered) == (pytest.approx(answers[row]), covered[row])
        assert all(model.rules[firing.rule].enabled for firing in found.firings)
        if kind[0] in ("weighted_sum", "weighted_product", "weighted_average"):
            added = math.fsum(firing.contribution for firing in found.firings)
            assert found.start + added == pytest.approx(found.answer, abs=1e-13)
        elif not found.covered:
            assert found.answer == model.default_answer
        elif model.threshold:
            is_above = found.chances[model.positive] > model.threshold
            assert is_above == (found.answer == model.positive)
        elif model.class_weights:
            assert np.argmax(np.multiply(found.chances, model.class_weights)) == found.answer
        elif found.centroid is None:
            assert np.argmax(found.evidence) == found.answer
        elif model.classes:
            distances = np.abs(np.array(model.output.class_positions) - found.centroid)
            assert distances.argmin() == found.answer
        else:
            assert found.centroid == pytest.approx(found.answer)


def test_it_says_what_was_assumed():
    model = random_model("weighted_sum", "number", 0)
    assert model.used_inputs == [0, 1, 2, 3]
    assert not any(reading.note for reading in model.explain(ROW).readings)
    odd = model.explain({"a": 7, "b": None, "c": "-1", "d": "zebra", "extra": 1})
    above, missing, below, unseen = (reading.note for reading in odd.readings)
    assert "above the training range, 0 to 1" in above
    assert "b is missing" in missing and "0.6" in missing
    assert "below the training range" in below
    assert "“zebra”" in unseen and "the typical “q”" in unseen
    assert odd.readings[0].terms == {3: 1.0}
    assert odd.prediction == model.explain({"a": 7, "b": 0.6, "c": -1, "d": "q"}).prediction


def test_it_prints_as_sentences_with_the_class_as_written():
    model = random_model("weighted_vote", "class", 0)
    found = model.explain(ROW)
    assert found.prediction in model.classes
    assert repr(found).startswith(f"target is {found.prediction}")
    assert repr(found).count(", matching ") == len(found.firings) > 0


def test_a_row_without_an_input_is_refused_by_name():
    with pytest.raises(InputError, match="lacks “b”, “c”, “d”"):
        random_model("weighted_sum", "number", 0).explain({"a": 1})


def test_varying_a_case_gives_each_combination_its_own_answer():
    model = random_model("weighted_sum", "number", 1)
    case, steps = Case.typical(model), {2: np.array([0.1, 0.9]), 0: np.array([0.2, 0.5, 0.7])}
    expected = [
        explain(model, case.changed({2: c, 0: a})).answer for c in steps[2] for a in steps[0]
    ]
    assert vary(model, case, steps).answers == pytest.approx(expected)


AREA_TERMS = (Triangle("", None, 27, 277), Triangle("big", 180, 220, None), Gaussian("", 200, 10))
AREA = NumberInput("area", 0, 300, 80, AREA_TERMS)
SMALL, BIG, ROUND, RED = *(Condition(0, (at,)) for at in range(3)), Condition(1, (0,))


@pytest.mark.parametrize(
    ("antecedent", "area", "facts"),
    [
        (SMALL, 190, ["area is 190, 35% of the way from 277 to 27"]),
        (SMALL, 20, ["area is 20, which is at most 27"]),
        (SMALL, None, ["area is missing and taken as 80, 79% of the way from 277 to 27"]),
        (BIG, 190, ["area is 190, which counts 25% as big"]),
        (ROUND, 190, ["area is 190, which matches “about 200” by 61%"]),
        (Join("or", (BIG, RED, IsMissing(0))), 20, ["colour is red"]),
        (Join("or", (Join("and", (BIG, SMALL)), RED)), 20, ["colour is red"]),
        (Not(Join("and", (BIG, RED))), 20, ["area is 20, which is not big"]),
        (Not(IsMissing(0)), 20, ["area is 20, not missing"]),
    ],
)
def test_the_facts_behind_a_rule_are_true_of_the_case(antecedent, area, facts):
    inputs = (AREA, CategoryInput("colour", ("red", "blue"), 1))
    model = RuleBase("y", inputs, (Rule(antecedent, 1.0), Rule(Not(RED), 1.0)), Sum(0.0))
    assert model.explain({"area": area, "colour": "red"}).facts(0) == facts


@pytest.mark.parametrize(
    ("clamps", "fact"), [(False, "is 0, which is at most 1"), (True, "is 0 and taken as 1")]
)
def test_a_fact_is_true_of_a_value_below_the_range(clamps, fact):
    rooms = NumberInput("rooms", 1, 9, 3, (Triangle("", None, 1, 2),), whole=True, clamps=clamps)
    model = RuleBase("y", (rooms,), (Rule(Condition(0, (0,)), 1.0),), Sum(0.0))
    assert model.explain({"rooms": 0}).facts(0) == [f"rooms {fact}"]


@pytest.mark.parametrize(
    ("reasoning", "consequent", "unlimited"),
    [
        (Average(15.0, 10, 20), Linear(0, ((0, 0.1),)), 25),
        (Sum(15.0, 10, 20), 9.0, 24),
        (Sum(0.0, 10, 20), 3.0, 3),
        (Sum(0.0, 10, 20), -1.0, -1),
    ],
)
def test_an_answer_that_is_held_to_a_limit_says_so_and_adds_up(reasoning, consequent, unlimited):
    found = RuleBase("y", (AREA,), (Rule(BIG, consequent),), reasoning).explain({"area": 250})
    [firing], [limit] = found.firings, found.working.further
    assert found.working.last.amount == unlimited
    assert limit.amount == found.answer == np.clip(unlimited, 10, 20)
    assert found.notes[0].startswith(f"The rules come to {unlimited}, but the answer is never")
    assert found.start + firing.contribution == pytest.approx(found.answer)
    assert firing.contribution * unlimited >= 0


def test_with_an_exposure_it_is_the_rate_that_is_said_to_be_limited():
    years = Exposure("years", 0, 30, 1, ())
    model = RuleBase("claims", (AREA,), (Rule(BIG, 9.0),), Sum(1.0, highest=2), exposure=years)
    found = model.explain({"area": 250, "years": 5})
    assert found.prediction == 10
    assert "NEVER above 2 per unit of years" in repr(model)
    assert repr(found).count("never above 2") == repr(found).count("above 2 per unit of years") > 0


@pytest.mark.parametrize("kind", [KINDS[2], KINDS[4]], ids=" ".join)
def test_a_rule_for_the_answer_moves_the_case_towards_it_and_any_other_away(kind):
    model = varied_model(*kind, 2)
    for values in np.transpose(random_columns(model, 10, 0)).tolist():
        found = explain(model, Case(tuple(values)))
        side = 1 if model.classes or found.answer >= found.start else -1

        def lead(found, answer=found.answer, side=side):
            return found.chances[int(answer)] if model.classes else side * found.answer

        assert all(firing.stance for firing in found.firings)
        for firing in found.firings:
            rules = model.rules[: firing.rule] + model.rules[firing.rule + 1 :]
            gain = lead(found) - lead(explain(replace(model, rules=rules), found.case))
            assert found.facts(firing.rule)
            assert gain >= -1e-12 if firing.stance > 0 else gain <= 1e-12


@pytest.mark.parametrize("kind", [KINDS[1], *KINDS[5:7]], ids=" ".join)
def test_an_output_term_stands_for_what_a_full_match_of_it_alone_gives(kind):
    model = varied_model(*kind, 2)
    for rule in model.rules:
        alone = replace(model, rules=(Rule(Join("and", ()), rule.consequent),))
        answer = explain(alone, Case.typical(alone)).answer
        assert model.reasoning.lone_answer(model, rule.consequent) == pytest.approx(answer)
