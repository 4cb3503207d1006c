"""The page, a file of predictions and the API give the same reasons, and they are true."""

import csv
import math
import re

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from fuzzyweb.engine import RuleBase, fit
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rules import Condition, IsMissing, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.numbers import NumberInput
from tests.engine.samples import smooth
from tests.rulebases.pages import opened, words_of

CASES = [(name, task) for name, method in METHODS.items() for task in method.tasks]
FACT = re.compile(
    r"\b([ab]) is ([\d.]+)(?:, (?:far )?(above|below) the (?:usual|average) ([\d.]+))?"
)


def reasons_in_file(api, stored, rows):
    lines = ["a,b", *(f"{row['a']},{row['b']}" for row in rows)]
    file = SimpleUploadedFile("new.csv", "\n".join(lines).encode())
    batch = api.post(f"/api/models/{stored.pk}/batches", {"file": file, "main_reasons": True})
    content = b"".join(api.get(f"/api/batches/{batch.json()['id']}/download").streaming_content)
    sheet = csv.DictReader(content.decode("utf-8-sig").splitlines())
    return [[line[f"reason_{rank}"] for rank in "123" if line[f"reason_{rank}"]] for line in sheet]


@pytest.mark.parametrize(("method", "task"), CASES)
def test_every_method_gives_the_same_true_reasons_everywhere(method, task, store, keep, owner, api):
    dataset = store(smooth(task, rows=80))
    preset = "quick" if "quick" in METHODS[method].presets else None
    # Without its averages, as an earlier release stored it.
    model = fit(dataset.table(), method, preset=preset).rule_base
    stored = keep(model.with_averages(None), dataset=dataset)
    rows = [{"a": a, "b": b} for a, b in np.random.default_rng(0).random((40, 2)).round(3).tolist()]
    asked = {"rows": rows, "main_reasons": True}
    answers = api.post(f"/api/models/{stored.pk}/predict", asked, "application/json").json()
    in_file = reasons_in_file(api, stored, rows)
    for row, answer, written in zip(rows, answers["answers"], in_file, strict=True):
        texts = [reason["text"] for reason in answer["main_reasons"]]
        assert texts == [reason.text for reason in model.explain(row).reasons]
        assert written == texts or (not texts and written[0].startswith("No "))
        for text in texts:
            assert FACT.search(text) or "every case" in text
            for name, value, side, usual in FACT.findall(text):
                assert float(value) == row[name]
                assert not side or (float(value) > float(usual)) == (side == "above")
    for row, answer in zip(rows[:2], answers["answers"], strict=False):
        shown = words_of(opened(owner, "case", stored, v0=row["a"], v1=row["b"]), ".because p")
        assert all(reason["text"] in shown for reason in answer["main_reasons"])


def test_the_factors_shown_multiply_to_the_answer(keep, owner):
    size = NumberInput("size", 0, 10, 2, (Triangle("", 0, 10, None), Triangle("", 5, 9, None)))
    rules = Rule(Condition(0, (0,)), 8.0), Rule(Condition(0, (1,)), 0.3)
    response = opened(owner, "case", keep(RuleBase("y", (size,), rules, Product(50))), v0=6)
    start, *factors, total = words_of(response, "#firings tbody .amount")
    assert factors == ["× 3.482", "× 0.7401"]
    assert words_of(response, "td.match") == [
        "6 steps 1.231 to the power 6",
        "25% 0.3 to the power 0.25",
    ]
    by_hand = float(start) * math.prod(float(each.split()[1]) for each in factors)
    assert by_hand == pytest.approx(float(total), rel=1e-3)


def test_a_case_can_have_a_category_that_the_model_has_never_seen(keep, owner):
    colour = CategoryInput("colour", ("red", "blue"), 0)
    model = RuleBase("y", (colour,), (Rule(IsMissing(0), 5.0),), Sum(1.0))
    for value, cell, option in (("new", "teal", "(a new category)"), ("", None, "(missing)")):
        response = opened(owner, "case", keep(model), v0=value)
        assert float(words_of(response, ".answer")[0]) == model.explain({"colour": cell}).answer
        assert words_of(response, "#v0 [selected]") == [option]
