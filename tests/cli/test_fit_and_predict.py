"""`fuzzyweb fit` and `fuzzyweb predict`."""

import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from fuzzyweb.cli import main
from fuzzyweb.engine import RuleBase, fit, read_table
from tests.engine.samples import loans, smooth
from tests.fixtures.datasets import csv_bytes


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.csv").write_bytes(csv_bytes(smooth("regression")))
    Path("test.csv").write_bytes(csv_bytes(smooth("regression", rows=30, seed=1)))
    Path("classes.csv").write_bytes(csv_bytes(smooth("classification", labels=("01", "a,b"))))
    Path("empty.csv").touch()


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_fit_gives_the_librarys_model_and_unrounded_figures():
    done = run("fit train.csv --method wrl --set labels=3 --seed 4 --test test.csv --json --out m")
    expected, figures = (
        fit(read_table("train.csv"), "wrl", seed=4, labels=3),
        json.loads(done.stdout),
    )
    model = expected.rule_base
    assert RuleBase.from_json(Path("m").read_text()) == model
    assert figures.pop("seconds") > 0
    assert figures == {
        "method": "wrl",
        "task": "regression",
        "rules": len(model.rules),
        "evaluations": expected.evaluations,
        "train": model.score(read_table("train.csv")),
        "test": model.score(read_table("test.csv")),
    }


def test_predict_takes_one_row_with_no_target_and_gives_labels_as_written():
    run("fit classes.csv --out m.json")
    for row, label in (("0.01,0.02", "01"), ("0.6,0.99", "a,b")):
        Path("new.csv").write_text(f"b,a\n{row}\n")
        [answer] = csv.DictReader(io.StringIO(run("predict m.json new.csv").stdout))
        assert (list(answer)[:2], answer["prediction"]) == (["prediction", "covered"], label)
        assert float(answer[f"chance_{label}"]) > 0.5


def test_a_skipped_line_is_reported_beside_the_output():
    Path("titled.csv").write_bytes(b"Survey of 2024\n\n" + Path("train.csv").read_bytes())
    done = run("fit titled.csv --method wm --json")
    assert "titled.csv: " in done.stderr
    assert (
        json.loads(done.stdout)["train"]
        == json.loads(run("fit train.csv --method wm --json").stdout)["train"]
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit empty.csv", "empty"),
        ("fit classes.csv --method wm", "wm predicts numbers"),
        ("fit train.csv --method best", "There is no method “best”"),
        ("fit train.csv --method wm --set labels=1", "labels"),
        ("fit train.csv --set colour=red", "no setting “colour”"),
        ("fit train.csv --set labels", "KEY=VALUE"),
        ("fit train.csv --test test.csv --test train.csv", "give one test file"),
        ("fit train.csv --method wm --set labels=3-7", "“3-7” is not a whole number"),
        ("fit train.csv --target z", "“z”"),
        ("fit train.csv --out train.csv", "overwrite the data"),
        ("predict train.csv test.csv", "not a fuzzyweb model"),
    ],
)
def test_bad_input_ends_in_one_message(line, message):
    done = run(line)
    assert (done.exit_code > 0, done.stdout) == (True, "")
    assert message in done.stderr.splitlines()[-1]


def test_check_opens_with_a_sentence_and_compares_with_the_test_score():
    for name, seed in (("loans", 0), ("held", 1), ("fresh", 2)):
        Path(f"{name}.csv").write_bytes(csv_bytes(loans(1500, seed)))
    tested = json.loads(run("fit loans.csv --test held.csv --positive good --out m --json").stdout)
    assert RuleBase.from_json(Path("m").read_text()).positive_class == "good"
    assert run("check m fresh.csv").stdout.startswith("The model still holds on these 1,500 rows")

    rows = loans(300, seed=3)
    Path("cents.csv").write_bytes(csv_bytes(rows | {"income": rows["income"] * 100}))
    assert "100 times too large" in run("check m cents.csv").stdout
    found = json.loads(run("check m cents.csv --json").stdout)
    assert found["score"]["expected"]["score"] == tested["test"]["auc"]
    assert (found["inputs"][0]["name"], found["inputs"][0]["has_shifted"]) == ("income", True)

    Path("old").write_text(json.dumps(json.loads(Path("m").read_text()) | {"reference": None}))
    assert "--training" in run("check old cents.csv").stderr
    assert "too large" in run("check old cents.csv --training loans.csv").stdout
    assert "no class “x”" in run("fit loans.csv --positive x").stderr


def test_fit_leaves_out_types_and_groups_columns_as_the_library_does():
    columns = smooth("regression")
    columns |= {"ward": [row // 10 for row in range(150)], "code": [1, 5, 9] * 50}
    columns["y"] = columns.pop("y") + [0, 3, 0] * 50
    Path("wards.csv").write_bytes(csv_bytes(columns))
    options = "--leave-out b --group ward --time a --type code category"
    assert run(f"fit wards.csv {options} --out m").exit_code == 0
    model = RuleBase.from_json(Path("m").read_text())
    given = {"leave_out": "b", "group": "ward", "time": "a", "kinds": {"code": "category"}}
    assert model.to_json() == fit("wards.csv", **given).rule_base.to_json()
    assert {each.name: each.kind for each in model.inputs} == {"a": "number", "code": "category"}
    assert "no column named “wart”" in run("fit wards.csv --group wart").stderr
