"""`fuzzyweb compare` and `fuzzyweb repeat`."""

import json
from pathlib import Path
from zipfile import ZipFile

import click
import numpy as np
import pytest
from click.testing import CliRunner

from fuzzyweb.cli import main
from fuzzyweb.engine import RuleBase, compare
from fuzzyweb.engine.evaluation.bundles.reading import read_bundle
from fuzzyweb.engine.evaluation.experiments import parallel
from fuzzyweb.engine.evaluation.experiments.learners import LEARNERS, VARIANTS
from tests.engine.samples import smooth
from tests.fixtures.datasets import csv_bytes

METHODS = ("--method", "wm labels=3,5", "--method", "linear", "--method", "mean")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_bytes(csv_bytes(smooth("regression")))
    Path("b.csv").write_bytes(csv_bytes(smooth("regression", seed=1)))
    Path("classes.csv").write_bytes(csv_bytes(smooth("classification")))


def fuzzyweb(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rewrite(change):
    with ZipFile("all.zip") as old, ZipFile("changed.zip", "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)


def test_json_holds_the_table_the_verdict_and_p_on_any_number_of_cores():
    one, two = (
        json.loads(fuzzyweb("compare", "a.csv", *METHODS, "--json", "--jobs", jobs).stdout)
        for jobs in "12"
    )
    assert [row["scores"] for row in one["table"]] == [row["scores"] for row in two["table"]]
    assert one["table"][-1]["label"] == "mean"
    assert one["verdict"].startswith(one["best"])
    assert 0 < one["p_value"] == one["table"][1]["p_value"] <= 1


def test_each_methods_score_is_told_before_the_next_method_is_waited_for(monkeypatch):
    def perform_all(definition, datasets, cells, processes):
        for cell in cells:
            click.echo(f"waiting for {definition.contenders[cell.contender].label}", err=True)
            yield parallel.perform_cell(definition, datasets, cell)

    monkeypatch.setattr(parallel, "perform_all", perform_all)
    result = fuzzyweb("compare", "a.csv", *METHODS[2:], "--folds=2")
    lines = result.stderr.splitlines()
    assert lines[:2] == ["waiting for linear"] * 2
    told, _, score = lines[2].rpartition(" ")
    assert told == "linear on a: RMSE"
    assert f"linear leads, with a test RMSE of {score}." in result.stdout


def test_the_slow_variants_are_compared_only_on_request(monkeypatch):
    def asked_for(*options):
        monkeypatch.setattr("fuzzyweb.cli.compare.perform_with_progress", note)
        fuzzyweb("compare", "a.csv", *options, status=1)
        return {contender.label for contender in definitions.pop().contenders}

    def note(manifest, *_):
        definitions.append(manifest.definition)
        return []

    definitions = []
    usual, everything = asked_for(), asked_for("--method=all", "--method=wm labels=3")
    assert {"compact", "walm-cc", "anfis", "linear", "forest"} <= usual < everything
    assert {"alm", "singleton-es", "wm (labels=3)"} <= everything - usual
    assert set(VARIANTS) < set(LEARNERS)


def test_datasets_of_both_tasks_are_ranked_together():
    text = fuzzyweb("compare", "a.csv", "classes.csv", *METHODS[2:]).stdout
    assert text.startswith("linear leads, with a mean rank of 1.00.")
    assert "too little data" in text
    assert "a: RMSE with 5 folds" in text
    assert "classes: accuracy with 5 folds" in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "magic"], "no method “magic”"),
        (["--method", "wm labels"], "KEY=VALUE"),
        (["--method", "wm labels=0"], "labels"),
        (["--method", "wm", "--method", "wm"], "twice"),
        (["--method", "naive-bayes"], "predicts classes"),
        (["--folds", "1"], "folds: must be greater than or equal to 2"),
        (["--folds", "3", "--test", "b.csv"], "Choose one of"),
        (["--test", "b.csv", "--test", "classes.csv"], "give one test file"),
        (["--method", "wm", "--control", "tree"], "none of the methods"),
        (["--metric", "accuracy"], "no metric"),
        (["--target", "z"], "a.csv: The table has no column named “z”"),
        (["--bundle", "b.csv"], "name a new file"),
        (["a.csv"], "given twice"),
    ],
)
def test_bad_input_gets_one_message(arguments, cause):
    result = CliRunner().invoke(main, ["compare", "a.csv", *arguments], catch_exceptions=False)
    assert result.exit_code
    assert cause in result.stderr
    assert not result.stdout


def test_a_failed_run_is_reported_and_the_rest_compared():
    Path("sparse.csv").write_text("a,y\n2.5,0.5\n" + "".join(f"1.5,{n}.5\n" for n in range(20)))
    result = fuzzyweb("compare", "sparse.csv", "--method", "linear")
    assert "linear failed on sparse: Every input is constant" in result.stderr
    assert "1 run failed" in result.stdout


@pytest.mark.parametrize("split", [("--repeats", "2", "--seed", "7"), ("--test", "b.csv")])
def test_a_bundle_repeats_with_the_same_results(split):
    first = fuzzyweb("compare", "a.csv", *METHODS, *split, "--bundle", "all.zip", "--json")
    Path("a.csv").unlink()
    again = json.loads(fuzzyweb("repeat", "all.zip", "--json").stdout)
    assert again["same"]
    assert again["verdict"] == json.loads(first.stdout)["verdict"]
    with ZipFile("all.zip") as archive:
        assert RuleBase.from_json(archive.read("models/dataset-1/contender-2/all-rows.json")).rules
        assert len(archive.read("folds/dataset-1.csv").splitlines()) == 151


def test_a_bundle_with_no_data_needs_the_very_file():
    fuzzyweb("compare", "a.csv", "--method", "linear", "--bundle", "all.zip")
    rewrite(lambda name, content: None if name.startswith(("data", "folds")) else content)
    assert "“a.csv” is needed" in fuzzyweb("repeat", "changed.zip", "b.csv", status=1).stderr
    assert "5 runs gave the same results" in fuzzyweb("repeat", "changed.zip", "a.csv").stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"seed": 1,', b'"seed": 2,', "The folds of a differ. 5 runs of 5 gave other scores."),
        (b'"version": 3', b'"version": 4', "format version 4"),
        (b'"version": 1', b'"version": 0', "5 runs could not be repeated. linear has changed"),
        (b'"folds": 5', b'"folds": 4', "a run that its definition does not have"),
        (b'"folds": 5', b'"folds": 0', "damaged"),
        (b"{", b"", "damaged"),
    ],
)
def test_a_changed_bundle_is_noticed(old, new, cause):
    fuzzyweb("compare", "a.csv", "--method", "linear", "--bundle", "all.zip")
    rewrite(lambda name, text: text.replace(old, new) if name == "experiment.json" else text)
    assert cause in fuzzyweb("repeat", "changed.zip", status=1).stderr


def test_another_file_is_no_bundle():
    assert "not a fuzzyweb bundle" in fuzzyweb("repeat", "a.csv", status=1).stderr


def test_the_models_of_a_bundle_have_their_folds_score_and_interval():
    found = fuzzyweb("compare", "a.csv", "--method", "wm", "--bundle", "all.zip", "--json")
    [final] = (run for run in read_bundle(Path("all.zip")).runs if run.cell.fold is None)
    model = RuleBase.from_json(final.model)
    assert model.calibration.n_rows == final.figures["train_rows"]
    assert model.reference.expected.score == json.loads(found.stdout)["table"][0]["mean"]


def test_a_model_is_refitted_and_stands_in_a_comparison_that_can_be_repeated():
    fuzzyweb("fit", "a.csv", "--method", "wm", "--set", "labels=3", "--out", "mine.json")
    locks = "--start", "mine.json", "--lock-rule", "1", "--lock-term", "b is low"
    assert "Training RMSE: " in fuzzyweb("fit", "b.csv", *locks, "--out", "new.json").stderr
    mine, new = (RuleBase.from_json(Path(name).read_text()) for name in ("mine.json", "new.json"))
    assert new != mine and new.rules[0] == mine.rules[0]
    assert new.inputs[1].terms[0] == mine.inputs[1].terms[0]

    methods = "--method", "mean", "--folds", "2", "--jobs", "1"
    report = fuzzyweb("compare", "b.csv", *locks, *methods, "--bundle", "all.zip").stdout
    assert "refit of mine (2 locks)" in report and "too good" in " ".join(report.split())
    fuzzyweb("repeat", "all.zip", "--jobs", "1")
    assert "needs a model" in fuzzyweb("compare", "b.csv", "--method", "refit", status=1).stderr
    assert "give --start" in fuzzyweb("fit", "b.csv", "--lock-rule", "1", status=2).stderr


@pytest.mark.parametrize("role", ["weight", "exposure"])
def test_a_comparison_takes_the_target_and_the_weighting_of_its_start(role):
    rng = np.random.default_rng(0)
    for name in ("old.csv", "new.csv"):
        age, size = rng.random(200), rng.integers(1, 6, 200)
        rows = np.column_stack([rng.poisson(size * (1 + 4 * age)), age, size])
        np.savetxt(name, rows, "%g", ",", header="claims,age,size", comments="")
    roles = "--target", "claims", "--task", "regression", f"--{role}", "size"
    fuzzyweb("fit", "old.csv", *roles, "--out", "mine.json")
    command = "compare", "new.csv", "--start", "mine.json", "--method", "mean", "--folds", "2"

    def scores(result):
        return [row["mean"] for row in json.loads(result.stdout)["table"]]

    told = fuzzyweb(*command, *roles, "--json")
    found = fuzzyweb(*command, "--json", "--bundle", "all.zip")
    assert scores(found) == scores(told) and f"“size” is the {role}" in found.stderr
    fuzzyweb("repeat", "all.zip")
    with pytest.warns(UserWarning) as said:
        in_python = compare("new.csv", "mean", start=RuleBase.load("mine.json"), folds=2)
    assert [row["mean"] for row in in_python.as_json()["table"]] == scores(told)
    assert any(f"“size” is the {role}" in str(each.message) for each in said)


def test_directions_reach_a_fit_and_a_comparison():
    assert "direction of “a”" in fuzzyweb("fit", "a.csv", "--decreasing", "a").stderr
    options = "--method", "compact", "--holdout", "0.3", "--jobs", "1", "--bundle", "all.zip"
    assert (
        "followed by compact" in fuzzyweb("compare", "a.csv", "--decreasing", "a", *options).stderr
    )
    with ZipFile("all.zip") as archive:
        model = RuleBase.from_json(archive.read("models/dataset-1/contender-1/all-rows.json"))
    assert [each.name for each in model.inputs] == ["b"]
