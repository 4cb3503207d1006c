"""Edits, their refusals, and the differences that they are described by."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.differences import differences
from fuzzyweb.engine.model.editing import (
    add_input,
    add_rule,
    add_term,
    change_rule,
    change_terms,
    delete_rule,
    remove_term,
    set_default,
    set_threshold,
)
from fuzzyweb.engine.model.reasoning.winner import SingleWinner
from fuzzyweb.engine.model.rules import Condition, IsMissing, Join, Not, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.terms.starters import STARTERS
from fuzzyweb.engine.model.variables.categories import CategoryInput
from tests.engine.model.random_models import KINDS, even_input, random_columns, varied_model

MODEL = RuleBase(
    "risk",
    (
        even_input("age", 0, 100, 50, 3),
        CategoryInput("sex", ("f", "m"), 0),
    ),
    (Rule(Condition(0, (0,)), ClassLabel(0), 0.8), Rule(Condition(0, (1,)), ClassLabel(1), 0.8)),
    SingleWinner(0),
    classes=("no", "yes"),
)


def answer(model, age):
    return model.explain({"age": age, "sex": "m"}).prediction


@pytest.mark.parametrize(
    ("edit", "age", "words"),
    [
        (lambda m: change_rule(m, 0, enabled=False), 20, "Rule 1 (IF age is low): switched off"),
        (
            lambda m: change_rule(m, 0, weight=0.1),
            20,
            "Rule 1 (IF age is low): certainty 0.8 → 0.1",
        ),
        (
            lambda m: change_rule(m, 0, consequent=1),
            0,
            "Rule 1 (IF age is low): answer “no” → “yes”",
        ),
        (
            lambda m: add_rule(m, {1: [1], 0: [2]}, 1),
            100,
            "Added rule 3: IF age is high AND sex is m THEN risk is yes",
        ),
        (
            lambda m: change_terms(m, 0, {1: {"name": "adult", "peak": 22}}),
            20,
            "Term “medium” of age: renamed “adult”, peak 50 → 22",
        ),
        (
            lambda m: delete_rule(m, 0),
            20,
            "Deleted rule 1 of the original: IF age is low THEN risk is no (weight 0.8)",
        ),
        (
            lambda m: change_rule(
                m, 0, antecedent=Join("or", (IsMissing(0), Not(Condition(1, (1,)))))
            ),
            20,
            "Rule 1 (IF age is missing OR NOT (sex is m)): was IF age is low",
        ),
        (
            lambda m: set_default(m, {"otherwise": 1}),
            100,
            "Answer where no rule applies “no” → “yes”",
        ),
        (lambda m: set_threshold(m, 0.3), 20, "Threshold for “yes”: 50% → 30%"),
    ],
)
def test_an_edit_changes_the_answer_and_is_described(edit, age, words):
    edited = edit(MODEL)
    assert (answer(MODEL, age), answer(edited, age)) == ("no", "yes")
    assert differences(MODEL, edited) == [words]
    assert RuleBase.from_json(edited.to_json()) == edited


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda m: change_rule(m, 0, weight=2), "weight must be from 0 to 1"),
        (lambda m: change_rule(m, 0, weight=float("nan")), "finite"),
        (lambda m: change_rule(m, 0, consequent=5), "does not have"),
        (lambda m: change_rule(m, 2, enabled=False), "no rule 3"),
        (lambda m: add_rule(m, {}, 1), "at least one condition"),
        (lambda m: add_rule(m, {0: [1]}, 1), "Rule 2 already says this"),
        (lambda m: add_rule(m, {0: [0, 2]}, 1), "adjacent"),
        (lambda m: change_rule(add_rule(m, {0: [1]}, 0), 2, consequent=1), "Rule 2 already"),
        (lambda m: change_terms(m, 0, {1: {"name": "low"}}), "a name of its own"),
        (lambda m: change_terms(m, 0, {1: {"peak": 101}}), "must lie in order"),
        (lambda m: change_terms(m, 0, {0: {"peak": 60, "right": 70}}), "stay in order"),
        (lambda m: change_terms(m, 1, {}), "terms of a number"),
        (lambda m: change_terms(m, None, {}), "terms of a number"),
        (lambda m: delete_rule(m, 2), "no rule 3"),
        (lambda m: remove_term(m, 0, 1), "“medium” is used by rule 2. Change or delete that"),
        (lambda m: add_term(m, 0, Triangle("low", 1, 2, 3)), "a name of its own"),
        (lambda m: add_input(m, m.inputs[0]), "a name of its own"),
        (lambda m: set_threshold(m, 1), "between 0 and 1"),
        (lambda m: set_threshold(replace(m, classes=("a", "b", "c")), 0.5), "two classes"),
    ],
)
def test_an_invalid_edit_is_refused_with_the_reason(edit, reason):
    with pytest.raises(InputError, match=reason):
        edit(MODEL)


def test_the_peak_of_a_shoulder_may_move_outward_freely():
    edited = change_terms(MODEL, 0, {0: {"peak": -80}})
    assert differences(MODEL, edited) == ["Term “low” of age: peak 0 → -80"]


def test_a_tiny_change_is_shown_with_enough_digits():
    assert "0.8 → 0.800001" in differences(MODEL, change_rule(MODEL, 0, weight=0.800001))[0]


def test_an_edit_that_changes_answers_drops_the_interval_and_says_so():
    model = varied_model("weighted_sum", "number", 0)
    assert change_terms(model, 0, {0: {"name": "renamed"}}).calibration == model.calibration
    edited = change_rule(model, 0, weight=0.5)
    assert model.calibration and not edited.calibration
    assert "The interval is gone" in differences(model, edited)[-1]


def test_deletions_and_additions_are_told_apart_from_the_rules_that_only_moved_up():
    edited = add_term(delete_rule(MODEL, 0), 0, Triangle("young", 10, 20, 30))
    edited = add_input(remove_term(edited, 0, 0), even_input("pulse", 40, 200, 70, 3))
    edited = add_rule(change_rule(edited, 0, weight=0.5), {0: [0], 2: [2]}, 0)
    assert differences(MODEL, edited) == [
        "Deleted rule 1 of the original: IF age is low THEN risk is no (weight 0.8)",
        "Rule 1 (IF age is medium): certainty 0.8 → 0.5",
        "Added rule 2: IF age is young AND pulse is high THEN risk is no",
        "Added the input pulse",
        "Removed the term “low” of age",
        "Added the term “young” to age: fully at 20, partly between 10 and 30",
    ]


def test_a_term_added_inside_a_run_leaves_the_run_as_it_was():
    model = add_rule(MODEL, {0: [0, 1]}, 1)
    edited = add_term(model, 0, Triangle("young", 10, 20, 30))
    assert [edited.sentence(rule) for rule in edited.rules] == str(model).splitlines()[:3]
    assert len(differences(model, edited)) == 1 and remove_term(edited, 0, 1) == model


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
def test_a_term_of_any_shape_comes_and_goes_without_changing_an_answer(kind):
    model = varied_model(*kind, 1)
    columns, scales = random_columns(model, 50, 0), [0, None] if model.output else [0]
    for index in scales:
        for starter in STARTERS.values():
            edited = add_term(model, index, term := starter.make("new", 0.3, 0.1))
            assert edited.infer(columns).answers == pytest.approx(model.infer(columns).answers)
            assert [line[:20] for line in differences(model, edited)] == ["Added the term “new”"]
            terms = (edited.output if index is None else edited.inputs[index]).terms
            assert remove_term(edited, index, terms.index(term)) == model


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
@pytest.mark.parametrize("seed", [0, 1])
def test_what_is_entered_for_a_rule_or_the_start_comes_back_and_any_change_is_described(kind, seed):
    model = replace(varied_model(*kind, seed), calibration=None)
    columns = random_columns(model, 50, 0)

    def outputs(model):
        found = model.infer(columns, with_chances=True)
        return found.answers if found.chances is None else found.chances

    def concluding(index, entered):
        consequent, weight = model.wording.concluded(entered)
        return change_rule(model, index, consequent=consequent, weight=weight)

    for index, rule in enumerate(model.rules[:4]):
        entered = {entry.name: entry.value for entry in model.wording.entries(rule)}
        assert np.allclose(outputs(concluding(index, entered)), outputs(model))
        for name in entered:
            changed = concluding(index, entered | {name: int(entered[name] != 1)})
            assert [line.split(" (")[0] for line in differences(model, changed)] == [
                f"Rule {index + 1}"
            ]
    assert np.allclose(outputs(set_default(model, {})), outputs(model))
    first = model.wording.default_entries()[0]
    assert differences(model, set_default(model, {first.name: 0 if first.choices else 0.25}))


def test_neighbouring_triangles_share_their_corners():
    assert MODEL.inputs[0].shared_corners == [
        [(0, "peak"), (1, "left")],
        [(0, "right"), (1, "peak"), (2, "left")],
        [(1, "right"), (2, "peak")],
    ]
