"""Work of the kinds that release 0.3.0 added: weights, exposure, dates and a model's record."""

import json

import numpy as np

from benchmarks.site import finish_jobs
from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes
from tests.stored.workbench import ask, upload

POLICIES = [
    {"sold": "2023-07-15", "agent": "agent 3", "age": 22, "years": 2},
    {"sold": "2025-02-01", "agent": "agent 104", "age": "withheld", "years": 0.5},
    {"sold": "2031-01-01", "agent": "new", "age": 70, "years": 1},
]
PEOPLE = [{"a": 0.2, "b": 0.9}, {"a": 0.65, "b": None}]


def claims(rows, seed=0):
    """The rate has a trend and a season, falls with age, and differs among 110 agents."""
    rng = np.random.default_rng(seed)
    day, agent, age = rng.integers((0, 0, 18), (1095, 110, 80), (rows, 3)).T
    years = rng.uniform(0.5, 4, rows).round(1)
    log_rate = day / 1095 + 0.5 * np.cos(2 * np.pi * day / 365) + agent % 2 - age / 50
    return {
        "sold": np.datetime64("2022-01-01") + day,
        "agent": [f"agent {each}" for each in agent],
        "age": np.where(rng.random(rows) < 0.05, "withheld", age.astype(str)),
        "years": years,
        "claims": rng.poisson(3 * years * np.exp(log_rate)),
    }


def survey(rows):
    weights = np.random.default_rng(0).uniform(5, 60, rows).round(1)
    return {"represents": weights, **smooth("classification", rows, labels=("no", "yes"))}


def launch(client, name, columns, reading, **plan):
    """The address of a finished experiment on this table, and the id of its model."""
    version = upload(client, "/datasets", name, csv_bytes(columns), **reading)["version"]
    terms = {"age": {"young": [None, None, 25, 45]}} if "age" in columns else {}
    client.put(f"/api/datasets/{version['dataset_id']}/terms", terms, "application/json")
    plan |= {"versions": [version["id"]], "methods": ["compact", "linear"]}
    path = f"/experiments/{ask(client, '/experiments', plan)['id']}"
    finish_jobs()
    runs = ask(client, f"{path}/runs")["items"]
    assert {run["state"] for run in runs} == {"finished"}, runs
    return path, next(run["rule_base"] for run in runs if run["fold"] is None)


def fill(client, folder):
    """Do the work, write its bundles and a refitted model, and return the questions to keep."""
    reading = {"exposure": "years", "missing_in": json.dumps({"age": ["withheld"]})}
    plan = {"validation": {"folds": 2, "time": "sold"}, "decreasing": ["age"]}
    rates, rate_model = launch(client, "claims.csv", claims(1500), reading, **plan)
    reading = {"weight": "represents", "weight_kind": "survey"}
    shares, vote = launch(client, "survey.csv", survey(200), reading, validation={"folds": 2})
    refit = ask(client, f"/models/{rate_model}/refits", {"lock_rules": [1]})["id"]
    finish_jobs()
    refitted = ask(client, f"/refits/{refit}")["version_id"]
    check = upload(client, f"/models/{rate_model}/checks", "new.csv", csv_bytes(claims(300, 1)))
    finish_jobs()

    downloads = {
        "rates.zip": f"{rates}/bundle",
        "survey.zip": f"{shares}/bundle",
        "refitted.json": f"/models/{refitted}/export/json",
    }
    for name, path in downloads.items():
        (folder / name).write_bytes(client.get(f"/api{path}").getvalue())
    paths = [f"{rates}/runs", f"{shares}/runs", f"/refits/{refit}", f"/checks/{check['id']}"]
    cases = {rate_model: POLICIES, refitted: POLICIES, vote: PEOPLE}
    return [(path, None) for path in paths] + [
        (f"/models/{pk}/predict", {"rows": rows, "main_reasons": True})
        for pk, rows in cases.items()
    ]
