"""Models and predictions through the REST API."""

from dataclasses import replace

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from fuzzyweb.engine import RuleBase, fit, read_table
from fuzzyweb.engine.model.inference.calibration import Calibration
from tests.engine.model.exports.cases import exposed
from tests.engine.model.random_models import random_model


def predict(api, stored, *rows, **options):
    return api.post(
        f"/api/models/{stored.pk}/predict", {"rows": rows, **options}, "application/json"
    )


def test_it_needs_a_token(stored, outsider, link_holder):
    for path in ("/api/models", f"/api/models/{stored.pk}", f"/api/models/{stored.pk}/export/json"):
        assert outsider.get(path).status_code == 401
        assert link_holder(stored).get(path).status_code == 404
    assert predict(outsider, stored, {"a": 1, "b": 1}).status_code == 401


def test_models_are_listed_fetched_exported_and_uploaded(stored, api):
    listed = api.get("/api/models", {"q": "heights"}).json()
    assert (listed["count"], listed["items"][0]["owner"]) == (1, "olive")
    assert api.get("/api/models", {"task": "classification"}).json()["count"] == 0
    found = api.get(f"/api/models/{stored.pk}").json()
    assert (found["inputs"], found["sentences"]) == (["a", "b"], repr(stored.rule_base).split("\n"))
    document = api.get(f"/api/models/{stored.pk}/export/json").content
    assert RuleBase.from_json(document) == stored.rule_base
    made = api.post("/api/models", {"file": SimpleUploadedFile("copy.json", document)})
    assert (made.status_code, made.json()["name"], made.json()["owner"]) == (201, "copy", "theo")
    assert "no format “exe”" in api.get(f"/api/models/{stored.pk}/export/exe").json()["detail"]


def test_predictions_are_the_models_own_and_their_reasons_add_up(stored, api):
    rows = [{"b": 0.3, "a": "0.7", "extra": [1]}, {"a": None, "b": 12}]
    answers = predict(api, stored, *rows, explain=True).json()["answers"]
    expected = stored.rule_base.predict(read_table({"a": [0.7, None], "b": [0.3, 12]}))
    assert [answer["prediction"] for answer in answers] == expected.tolist()
    for answer in answers:
        added = sum(rule["contribution"] for rule in answer["reasons"]["rules"])
        assert answer["reasons"]["start"] + added == pytest.approx(answer["prediction"])
    assert len(answers[1]["reasons"]["notes"]) == 2


def test_a_class_stays_text_and_comes_with_probabilities(keep, api):
    model = replace(random_model("weighted_vote", "class", 0), classes=("01", "2", "-1"))
    (answer,) = predict(api, keep(model), {"a": 0, "b": 0, "c": 0, "d": "p"}).json()["answers"]
    assert answer["prediction"] == max(answer["probabilities"], key=answer["probabilities"].get)
    assert list(answer) == ["prediction", "covered", "probabilities"]


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([{"a": 1, "b": 1}, {"a": 1}], "Row 2 lacks “b”"),
        ([{"a": "tall", "b": 1}], "must hold numbers"),
        ([{"a": [1], "b": {}}], "must hold numbers"),
        ([{"a": 1, "b": 1}] * 101, "100 rows at most"),
        ([], "at least 1 item"),
    ],
)
def test_bad_rows_are_refused_with_the_reason(rows, reason, stored, api):
    response = predict(api, stored, *rows, explain=True)
    assert response.status_code == 422 and reason in str(response.json()["detail"])


def test_a_file_is_predicted_for(stored, api):
    file = SimpleUploadedFile("new.csv", stored.dataset.content())
    batch = api.post(f"/api/models/{stored.pk}/batches", {"file": file}).json()
    assert api.get(f"/api/batches/{batch['id']}").json()["state"] == "finished"
    content = b"".join(api.get(f"/api/batches/{batch['id']}/download").streaming_content)
    table = read_table(content)
    assert table["prediction"].values.tolist() == stored.rule_base.predict(table).tolist()


def test_rows_come_with_an_interval_main_reasons_and_what_was_assumed(stored, api):
    model = fit(stored.dataset.table()).rule_base
    errors = np.linspace(-1, 1, 99)
    model = replace(model, calibration=Calibration.of(errors, 2 * errors))
    file = SimpleUploadedFile("model.json", model.to_json().encode())
    pk = api.post("/api/models", {"file": file}).json()["id"]
    asked = {"rows": [{" A": "0,250", "b": "gone"}] * 10_000, "decimal": ",", "missing": ["gone"]}
    asked |= {"main_reasons": True, "level": 0.8}
    found = api.post(f"/api/models/{pk}/predict", asked, "application/json").json()
    row, answer = {"a": 0.25, "b": None}, found["answers"][-1]
    lower, upper = model.interval(read_table({"a": [0.25], "b": [None]}), 0.8)
    assert (answer["lower"], answer["upper"]) == (lower[0], upper[0])
    assert answer["main_reasons"][0]["text"] == model.explain(row).reasons[0].text
    assert "b is missing in 10,000 of 10,000 rows" in found["notes"][0]

    file = SimpleUploadedFile("new.csv", b"a;b\n0,25;gone\n")
    batch = api.post(f"/api/models/{pk}/batches", {"file": file, "missing": ["gone"]}).json()
    assert "b is missing" in batch["notes"][0]
    sheet = b"".join(api.get(f"/api/batches/{batch['id']}/download").streaming_content)
    assert sheet.decode("utf-8-sig").startswith("a;b;prediction;covered;lower;upper\r\n")


def test_a_row_gets_the_rate_times_its_exposure(api, keep):
    model, _ = next(exposed())
    row = {each.name: each.written(each.fill) for each in model.inputs}
    address = f"/api/models/{keep(model).pk}/predict"
    rows = [row | {"years": years} for years in (1, 7)]
    one, seven = api.post(address, {"rows": rows}, "application/json").json()["answers"]
    assert seven["prediction"] == pytest.approx(7 * one["prediction"]) and one["prediction"]
    assert "years" in api.post(address, {"rows": [row]}, "application/json").json()["detail"]
