"""Groups and calibration, on the page of the worst errors and in the report."""

from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse

from apps.rulebases.models import StoredModel
from fuzzyweb.engine import fit
from tests.engine.samples import smooth
from tests.rulebases.pages import opened, submit, words_of


def test_the_groups_are_of_held_out_predictions_until_the_rules_are_edited(experiment, owner):
    stored = StoredModel.objects.get(run__experiment=experiment, is_fold=False)
    response = opened(owner, "errors", stored, by="b")
    (_, lines), *_ = response.context["model_page"].where_it_errs.tables
    held_out = stored.out_of_fold()
    assert lines[-1].group.predicted == pytest.approx(held_out.answers.mean())
    assert sum(line.group.n_cases for line in lines[:-1]) == 150
    assert "150 held-out rows" in words_of(response, "#groups header p")[0]
    assert '?by=b" download' in response.text and words_of(response, "#calibration figcaption")
    submit(owner, "edit_rule", stored, 0, weight=0.1)
    assert "they flatter it" in words_of(opened(owner, "errors", stored), "#groups header p")[0]


def test_a_column_that_no_rule_reads_can_be_picked_but_not_by_a_link_holder(
    store, keep, owner, link_holder
):
    rows, sex = smooth("regression", rows=200), np.tile(["f", "m"], 100)
    sex[:3] = "x"
    version = store({"sex": sex, **rows, "y": rows["y"] + (sex == "f")})
    stored = keep(fit(version.table().without(["sex"]), "wm").rule_base, dataset=version)
    address = reverse("reports:model", args=[stored.pk])
    for response in (opened(owner, "errors", stored, by="sex"), owner.get(address, {"by": "sex"})):
        assert words_of(response, ".groups tbody th") == ["m", "(all others)", "All rows"]
        assert words_of(response, ".groups .text-warning")[:2] == ["too high", "too low"]
    shared = link_holder(stored).get(address, {"by": "sex"})
    assert words_of(shared, ".groups thead th")[0] in "ab"
    assert min(map(int, words_of(shared, ".groups tbody th + td"))) >= 20


def test_the_surest_mistakes_are_not_rows_that_no_rule_covers(of_kind, keep, owner):
    stored = of_kind(("poll", "class"))
    sparse = replace(stored.rule_base, rules=stored.rule_base.rules[:1])
    rows = opened(owner, "errors", keep(sparse, dataset=stored.dataset)).context["rows"]
    covered = [row["mistake"].covered for row in rows]
    assert covered == sorted(covered, reverse=True) and len(set(covered)) == 2
