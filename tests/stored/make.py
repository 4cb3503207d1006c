"""`python -m tests.stored.make` keeps what this release stores, for later releases to open.

Run it once for each release that changes a format or the database. Never rewrite an older folder.
"""

import json
import tomllib
from pathlib import Path

import numpy as np

from benchmarks.site import finish_jobs, installation
from fuzzyweb.engine import read_table
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes
from tests.stored import weighted, workbench

HERE = Path(__file__).parent
QUICK = {"preset": "quick"}
KINDS = {
    "regression": {
        "compact": {"max_rules": 4},
        "walm-cc": QUICK | {"labels": 3},
        "singleton-es": QUICK | {"labels": 3, "terms": "gaussian"},
        "fuzzy-neural": QUICK,
    },
    "classification": {
        "compact": {"max_rules": 4},
        "michigan-pittsburgh": QUICK,
        "gp-sa": QUICK,
        "fuzzy-neural": QUICK,
    },
}


def training_file(task):
    columns = smooth(task, rows=60, labels=("01", "None", "sí"))
    kinds = np.where(columns["a"] + columns["b"] > 1, "steep", "flat")
    return csv_bytes({"kind": kinds, **columns})


def new_rows():
    """Within and beyond the training range, with missing cells and an unseen category."""
    a, b = np.random.default_rng(1).uniform(-0.3, 1.3, (2, 24)).round(3).tolist()
    return csv_bytes({"a": ["", *a[1:]], "b": b, "kind": ["flat", "steep", "", "new"] * 6})


def back_up(path):
    """Without credentials or the name of this host."""
    from django.contrib.sessions.models import Session
    from django.core.management import call_command

    from apps.accounts.models import ApiToken
    from apps.operations.jobs import JOB_MODELS

    for model in JOB_MODELS:
        model.objects.update(worker="")
    ApiToken.objects.all().delete()
    Session.objects.all().delete()
    call_command("backup", path)


def main(folder):
    folder.mkdir()
    (folder / "rows.csv").write_bytes(new_rows())
    rows, expected = read_table(folder / "rows.csv"), {}
    with installation() as site:
        from django.test import Client

        from apps.accounts.models import ApiToken
        from apps.datasets.storage import add_dataset
        from apps.experiments import launching

        for task, methods in KINDS.items():
            version = add_dataset(site.user, f"{task}.csv", training_file(task))
            grids = [Contender.grid(*each) for each in (*methods.items(), ("linear", {}))]
            plan = launching.define(
                [version], [grid[0] for grid in grids], validation={"scheme": "holdout"}
            )
            experiment = launching.launch(site.user, [version], plan)
            finish_jobs()
            for run in experiment.runs.filter(fold=None):
                name, model = f"{task}-{run.entrant.method}.json", run.rule_base.rule_base
                (folder / name).write_text(run.rule_base.document, encoding="utf-8")
                answers = {"predictions": model.predict(rows), "covered": model.covered(rows)}
                expected[name] = {key: values.tolist() for key, values in answers.items()}
                expected[name]["id"] = run.rule_base_id
        (folder / "expected.json").write_text(json.dumps(expected), encoding="utf-8")

        client = Client(headers=site.headers | {"Host": "localhost"})
        bundle = client.get(f"/api/experiments/{experiment.pk}/bundle")
        (folder / "experiment.zip").write_bytes(bundle.getvalue())
        experiment.share_links.create(creator=site.user, token="kept")
        back_up(folder / "team.backup")
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {ApiToken.issue(user=site.user, name='a')}"
        questions = workbench.fill(client, folder) + weighted.fill(client, folder)
        answers = [[path, body, workbench.ask(client, path, body)] for path, body in questions]
        (folder / "workbench.json").write_text(json.dumps(answers), encoding="utf-8")
        back_up(folder / "workbench.backup")


if __name__ == "__main__":
    project = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    main(HERE / project["version"])
