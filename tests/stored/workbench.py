"""Work of the kinds that release 0.2.0 added, made through the API."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.site import finish_jobs
from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes

SYSTEM = """Engine: guess
InputVariable: a
  range: 0 1
  term: low ZShape 0.1 0.7
  term: high Sigmoid 0.5 9
InputVariable: b
  range: 0 1
  term: low Bell 0 0.4 2
  term: high Gaussian 1 0.3
OutputVariable: y
  range: 0 4
  aggregation: Maximum
  defuzzifier: Centroid 100
  default: 2
  term: small Triangle 0 1 2
  term: large Trapezoid 1.5 2.5 3 4
RuleBlock: rules
  conjunction: Minimum
  disjunction: Maximum
  implication: AlgebraicProduct
  rule: if a is low and b is not high then y is small
  rule: if a is high or b is not low then y is large with 0.8
"""
ROWS = [{"a": 0.2, "b": 0.9}, {"a": 0.65, "b": None}, {"a": 1.2, "b": 0.1}]


def ask(client, path, body=None):
    """The API's answer to a GET, or to a POST of this body."""
    path = f"/api{path}"
    answer = client.post(path, body, "application/json") if body else client.get(path)
    assert answer.status_code < 300, answer.content
    return answer.json()


def upload(client, path, name, content, **fields):
    answer = client.post(f"/api{path}", {"file": SimpleUploadedFile(name, content), **fields})
    assert answer.status_code < 300, answer.content
    return answer.json()


def folds_archive(task):
    columns, content = smooth(task, rows=120), io.BytesIO()
    halves = [
        csv_bytes({name: cells[first::2] for name, cells in columns.items()}) for first in (0, 1)
    ]
    with zipfile.ZipFile(content, "w") as archive:
        for fold in (0, 1):
            archive.writestr(f"halves-{fold + 1}-train.csv", halves[fold])
            archive.writestr(f"halves-{fold + 1}-test.csv", halves[1 - fold])
    return content.getvalue()


def fill(client, folder):
    """Do the work, write its bundle, and return the questions to keep."""
    numbers, classes = (
        upload(client, "/datasets", f"{task}-folds.zip", folds_archive(task))["version"]
        for task in ("regression", "classification")
    )
    terms = {"b": {"calm": [None, None, 0.3, 0.6], "wild": [0.3, 0.6, None, None]}}
    client.put(f"/api/datasets/{numbers['dataset_id']}/terms", terms, "application/json")
    imported = upload(client, "/models", "guess.fll", SYSTEM.encode())["id"]
    attached = ask(client, f"/models/{imported}/attach", {"version": numbers["id"]})["id"]
    refit = ask(client, f"/models/{attached}/refits", {"lock_rules": [1]})["id"]
    product = {"method": "compact", "settings": {"effects": "multiply"}}
    methods = [product, "anfis", {"method": "refit", "start": attached}]
    plans = [
        {"versions": [numbers["id"]], "methods": methods, "increasing": ["b"]},
        {"versions": [classes["id"]], "methods": ["compact", "furia", "farc-hd", "chi"]},
    ]
    experiments = [f"/experiments/{ask(client, '/experiments', plan)['id']}" for plan in plans]
    finish_jobs()

    runs = [run for path in experiments for run in ask(client, f"{path}/runs")["items"]]
    assert {run["state"] for run in runs} == {"finished"}, runs
    learned = [run["rule_base"] for run in runs if run["fold"] is None]
    new_rows = csv_bytes(smooth("regression", rows=50))
    check = upload(client, f"/models/{learned[0]}/checks", "new.csv", new_rows)["id"]
    models = [*learned, imported, ask(client, f"/refits/{refit}")["version_id"]]
    paths = [f"/datasets/{numbers['dataset_id']}", f"/refits/{refit}", f"/checks/{check}"]
    questions = [(path, None) for path in (*paths, *(f"{each}/runs" for each in experiments))]
    (folder / "workbench.zip").write_bytes(client.get(f"/api{experiments[0]}/bundle").getvalue())
    return questions + [(f"/models/{pk}/predict", {"rows": ROWS}) for pk in models]
