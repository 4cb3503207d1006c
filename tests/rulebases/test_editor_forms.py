"""The editor's forms, on every kind of part."""

from dataclasses import replace

import pytest
from django.urls import reverse

from apps.rulebases.models import Edit, StoredModel
from fuzzyweb.engine.model.consequents import Linear
from fuzzyweb.engine.model.differences import differences
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Condition, IsMissing, Join, Not, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from tests.engine.model.random_models import KINDS, random_columns, varied_model
from tests.rulebases.pages import form_fields, opened, shown, submit, url, words_of


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
def test_any_rule_can_be_entered_again_as_its_form_shows_it(kind, keep, owner):
    model = replace(varied_model(*kind, KINDS.index(kind) % 4), calibration=None)
    model = replace(model, rules=tuple(replace(rule, enabled=True) for rule in model.rules[:4]))
    stored, empty = keep(model), keep(replace(model, rules=()))
    for index in range(len(model.rules)):
        fields = form_fields(opened(owner, "edit_rule", stored, index))
        assert owner.post(url("edit_rule", stored, index), fields).status_code == 302
        del fields["seen"]
        assert owner.post(url("new_rule", empty), fields).status_code == 302
    for name, *more in (("edit_terms", 0), ("edit_default",)):
        assert submit(owner, name, stored, *more).status_code == 302
    assert not stored.edits.exists()
    columns = random_columns(model, 100, 0)
    found, expected = (
        each.infer(columns, with_chances=True) for each in (shown(owner, empty), model)
    )
    assert found.answers == pytest.approx(expected.answers, abs=1e-4)
    assert shown(owner, empty).degrees(columns) == pytest.approx(model.degrees(columns))


def test_a_rule_is_built_from_rows_and_groups(of_kind, owner):
    stored = of_kind(KINDS[2], lambda model: replace(model, rules=()))
    response = opened(owner, "new_rule", stored)
    for changes in (
        {"if-0-input": "3", "action": "redraw"},
        {"if-0-verb": "is not", "if-0-categories": ["0"], "action": "group:if"},
        {"if-1-0-input": "0", "if-1-1-input": "column:spare", "action": "row:if"},
        {"if-1-0-verb": "is missing", "if-1-1-verb": "is not", "action": "remove:if-2"},
    ):
        response = owner.post(url("new_rule", stored), form_fields(response) | changes)
        assert "errorlist" not in response.text and not Edit.objects.exists()
    last = {"if-1-1-run": "2", "consequent": 2, "slope-1": -0.5}
    owner.post(url("new_rule", stored), form_fields(response) | last)
    either = Join("or", (IsMissing(0), Not(Condition(4, (2,)))))
    antecedent = Join("and", (Condition(3, (1, 2, 3)), either))
    assert shown(owner, stored).rules == (Rule(antecedent, Linear(2, ((1, -0.5),))),)
    assert words_of(opened(owner, "detail", stored), ".changes li")[1] == "Added the input spare"


def test_a_ramp_with_no_name_is_edited_in_its_rule_and_leaves_other_rules_alone(
    stored, keep, owner
):
    ramp = replace(stored.rule_base.inputs[0], terms=(Triangle("", 0.2, 0.4, None),))
    alone = Rule(Condition(0, (0,)), 1.0)
    both = Rule(Join("and", (alone.antecedent, Condition(1, (0,)))), 2.0)
    inputs = (ramp, stored.rule_base.inputs[1])
    model = replace(
        stored.rule_base, inputs=inputs, rules=(alone, both), output=None, reasoning=Sum(0)
    )
    mine = keep(model)
    submit(owner, "edit_rule", mine, 0, if_0_full=0.3)
    edited = shown(owner, mine)
    assert edited.sentence(edited.rules[0]).startswith("AS a rises from 0.2 to 0.3,")
    assert edited.sentence(edited.rules[1]) == model.sentence(both)
    submit(owner, "edit_rule", mine, 1, if_0_full=0.3)
    assert differences(model, shown(owner, mine)) == ["Term “at least 0.4” of a: peak 0.4 → 0.3"]


def test_a_shared_corner_is_entered_once_unless_it_is_to_be_split(stored, owner):
    def corners():
        low, medium, high = shown(owner, stored).inputs[0].terms
        return low.right, medium.peak, high.left

    submit(owner, "edit_terms", stored, 0, peak_1=0.4)
    assert corners() == (0.4, 0.4, 0.4)
    submit(owner, "edit_terms", stored, 0, right_0=0.45, together=[])
    assert corners() == (0.45, 0.4, 0.4)


def test_the_curves_follow_what_is_typed_and_nothing_is_kept(stored, owner):
    usual, moved, wrong = (
        submit(owner, "edit_terms", stored, 0, action="preview", **changes).text
        for changes in ({}, {"peak_1": 0.3}, {"peak_1": 30})
    )
    assert usual != moved and moved.count("<path") == 3
    assert "must lie in order" in wrong and not Edit.objects.exists()


def test_terms_and_inputs_come_and_go_while_the_dialog_stays_open(of_kind, owner):
    stored = of_kind(KINDS[5])
    response = submit(owner, "edit_output", stored, action="add", shape="bell", name_0="least")
    names = shown(owner, stored).output.term_names
    assert form_fields(response)[f"name-{names.index('term 4')}"] == "term 4"
    submit(owner, "edit_output", stored, action=f"remove:{names.index('term 4')}")
    submit(owner, "new_input", stored, column="spare")
    submit(owner, "edit_default", stored, otherwise=0.5)
    assert differences(stored.rule_base, shown(owner, stored)) == [
        "Added the input spare",
        "Term “t0” of target: renamed “least”",
        "Answer where no rule applies 0.45 → 0.5",
    ]
    assert "spare in no rule" in words_of(opened(owner, "terms", stored), "h3")


@pytest.mark.parametrize("style", ["adding", "competing", "mamdani"])
def test_a_model_is_written_from_nothing_and_scored(style, regression_data, teammate):
    chosen = {"dataset": regression_data.dataset_id, "style": style}
    assert "no rules yet" in teammate.post(reverse("rulebases:start"), chosen, follow=True).text
    stored = StoredModel.objects.get(owner=teammate.user)
    rule = {"if_0_input": 0, "if_0_run": "rising", "if_0_full": 0.5, "consequent": 1}
    submit(teammate, "new_rule", stored, **rule)
    response = teammate.post(url("save", stored), follow=True)
    assert words_of(response, "#rule-1 .if") == ["if a is at least 0.5"]
    assert response.context["model_page"].comparison.scores[0].verdict


def test_an_empty_model_that_cannot_be_made_says_why(store, owner):
    version = store({"a": range(40), "b": [1, 2] * 20, "y": ["p", "q"] * 20})
    chosen = {"dataset": version.dataset_id, "style": "mamdani"}
    assert "target that is a number" in owner.post(reverse("rulebases:start"), chosen).text
