"""Unsaved edits, and saving them as a version."""

from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup

from apps.rulebases.models import Edit, StoredModel
from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.inference.calibration import Calibration
from fuzzyweb.engine.model.reasoning.additive import Vote
from tests.rulebases.pages import form_fields, opened, shown, submit, url, words_of


def test_edits_are_scored_beside_the_original_and_seen_by_their_author_only(
    stored, owner, teammate, link_holder
):
    teammate.post(url("switch_off", stored, 4))
    response = opened(teammate, "detail", stored)
    test, training = response.context["model_page"].comparison.scores
    rows = response.context["model_page"].analysis.parts["test"].table()
    before, after = (
        each.score(rows)["rmse"] for each in (stored.rule_base, shown(teammate, stored))
    )
    assert (test.before, test.after) == (stored.metric.format(before), stored.metric.format(after))
    assert test.verdict == "worse" and after > before
    assert (test.n_rows, training.n_rows) == (30, 120)
    assert "already seen" in response.text and "Test error" not in response.text
    assert all(
        opened(client, "detail", stored).context["model"] == stored.rule_base
        for client in (owner, link_holder(stored))
    )
    assert opened(teammate, "export", stored, "json").json()["rules"][4].get("enabled", True)


def test_a_score_on_all_rows_is_never_called_a_test_score(stored, keep, owner):
    final = keep(stored.rule_base, dataset=stored.dataset, method="wm", estimate={"mean": 0.1})
    assert "on new rows" in opened(owner, "detail", final).text
    owner.post(url("switch_off", final, 0))
    text = opened(owner, "detail", final).text
    assert "This is not a test score" in text and "on new rows" not in text


def test_saving_makes_one_version_and_leaves_the_original(stored, teammate):
    submit(teammate, "edit_rule", stored, 0, weight=0.5, consequent=2)
    submit(teammate, "edit_terms", stored, 1, **{"name-1": "middling"})
    submit(teammate, "edit_output", stored, **{"name-0": "short"})
    submit(teammate, "new_rule", stored, if_0_input=0, if_0_run="1-2", consequent=1)
    for _ in range(2):
        response = teammate.post(url("save", stored), {"name": "mine"})
        assert response.url == StoredModel.objects.get(name="mine").get_absolute_url()
    version = stored.versions.get()
    assert (version.owner, version.fold, version.n_rules) == (teammate.user, 0, stored.n_rules + 1)
    assert version.changes == [
        "Rule 1 (IF a is low AND b is low): answer “short” → “high”, weight 1 → 0.5",
        "Added rule 10: IF a is at least medium THEN y is medium",
        "Term “medium” of b: renamed “middling”",
        "Term “low” of y: renamed “short”",
    ]
    assert StoredModel.objects.get(pk=stored.pk).document == stored.document
    assert not Edit.objects.exists() and not version.estimate
    assert "What was changed" in opened(teammate, "detail", version).text
    assert "mine" in opened(teammate, "detail", stored).text


def test_undo_discard_and_taking_an_edit_back_by_hand(stored, keep, owner):
    calibration = Calibration.of(np.arange(50.0), np.arange(50.0) ** 1.1)
    stored = keep(replace(stored.rule_base, calibration=calibration))
    for index in range(3):
        owner.post(url("switch_off", stored, index))
    owner.post(url("undo", stored))
    assert [rule.enabled for rule in shown(owner, stored).rules[:3]] == [False, False, True]
    owner.post(url("discard", stored))
    assert shown(owner, stored) == stored.rule_base
    owner.post(url("switch_off", stored, 0))
    owner.post(url("switch_on", stored, 0))
    assert not Edit.objects.exists()


@pytest.mark.parametrize(
    ("form", "changes", "reason"),
    [
        (("edit_rule", 0), {"weight": 3}, "weight must be from 0 to 1"),
        (("edit_rule", 0), {"weight": "inf"}, "Enter a number"),
        (("edit_terms", 0), {"peak-1": 50}, "must lie in order"),
        (("edit_terms", 0), {"name-1": "low"}, "a name of its own"),
        (("edit_terms", 0), {"action": "remove:0"}, "“low” is used by rules 1, 2 and 3"),
        (("new_rule",), {"action": "delete"}, "at least one condition"),
        (("new_input",), {"column": "y"}, "Select a valid choice"),
        (("new_rule",), {"consequent": 0}, "at least one condition"),
        (("edit_rule", 0), {"if_0_run": "7"}, "Choose a term of “a”"),
        (("edit_rule", 0), {"if_0_run": "rising"}, "Enter the number at which"),
        (
            ("edit_rule", 0),
            {"if_0_run": "rising", "if_0_full": 1, "if_0_start": 2},
            "to hold below 1",
        ),
        (("edit_rule", 0), {"if_0_input": "column:y"}, "no further input “y”"),
        (
            ("new_rule",),
            {"if_0_input": 0, "if_0_run": 0, "if_1_input": 1, "if_1_run": 0, "consequent": 0},
            "Rule 1 already says this",
        ),
    ],
)
def test_an_invalid_edit_is_refused_with_the_reason(form, changes, reason, stored, owner):
    assert reason in submit(owner, form[0], stored, *form[1:], **changes).text
    assert not Edit.objects.exists()


def test_what_a_model_lacks_cannot_be_edited(stored, owner):
    for name, *more in (("edit_rule", 99), ("edit_terms", 99), ("threshold",), ("switch_on", 99)):
        assert owner.post(url(name, stored, *more)).status_code == 404


def test_a_threshold_moves_the_answers(of_kind, owner):
    def of_two_classes(model):
        rules = tuple(
            replace(rule, consequent=ClassLabel(rule.consequent.position % 2))
            for rule in model.rules
        )
        return replace(model, rules=rules, classes=("x", "y"), reasoning=Vote((0.0, 0.0)))

    stored = of_kind(("weighted_vote", "class"), of_two_classes)
    submit(owner, "threshold", stored, percent="0.1")
    assert set(shown(owner, stored).predict(stored.dataset.table())) == {"y"}
    assert "Threshold for “y”: 50% → 0.1%" in opened(owner, "case", stored).text


def test_a_form_from_before_another_tabs_change_reverts_nothing(stored, owner):
    early = {
        name: form_fields(opened(owner, name, stored, 0)) for name in ("edit_rule", "edit_terms")
    }
    other_rule = form_fields(opened(owner, "edit_rule", stored, 1))
    submit(owner, "edit_rule", stored, 0, weight=0.5)
    submit(owner, "edit_terms", stored, 0, peak_1=0.4)
    edited = shown(owner, stored)
    for name, change in (("edit_rule", {"consequent": 2}), ("edit_terms", {"name-0": "tiny"})):
        response = owner.post(url(name, stored, 0), early[name] | change)
        assert "changed in another tab" in response.text and shown(owner, stored) == edited
    assert form_fields(response)["peak-1"] == "0.4"
    owner.post(url("edit_rule", stored, 1), other_rule | {"weight": 0.25})
    assert [rule.weight for rule in shown(owner, stored).rules[:2]] == [0.5, 0.25]


def test_a_page_from_before_another_tabs_change_acts_on_nothing_else(stored, owner):
    owner.post(url("switch_off", stored, 5))
    page = BeautifulSoup(opened(owner, "detail", stored).content, "html.parser")
    submit(owner, "edit_rule", stored, 0, action="delete")
    edited = shown(owner, stored)
    for address, button in [
        (url("switch_off", stored, 1), "#switch-2"),
        *((url(name, stored), "#undo") for name in ("undo", "discard", "save")),
    ]:
        response = owner.post(address, {"seen": page.select_one(button)["value"]}, follow=True)
        assert "edited in another tab" in response.text and shown(owner, stored) == edited
    assert not stored.versions.exists()


def test_no_page_is_kept_for_the_back_button(stored, owner):
    assert "no-store" in opened(owner, "detail", stored)["Cache-Control"]


def test_only_the_owner_renames_a_model(stored, owner, teammate):
    assert teammate.post(url("rename", stored), {"name": "theirs"}).status_code == 403
    assert "A name needs" in owner.post(url("rename", stored), {"name": " "}, follow=True).text
    response = owner.post(url("rename", stored), {"name": "Heights"}, follow=True)
    assert words_of(response, "h1") == ["Heights"]


def test_a_stale_pencil_opens_no_other_rule(stored, owner):
    page = BeautifulSoup(opened(owner, "detail", stored).content, "html.parser")
    pencil, htmx = page.select_one("#edit-rule-1")["hx-get"], {"HX-Request": "true"}
    assert "Delete the rule" in owner.get(pencil, headers=htmx).text
    submit(owner, "edit_rule", stored, 0, action="delete")
    assert owner.get(pencil, headers=htmx)["HX-Refresh"] == "true"
