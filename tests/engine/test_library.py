"""What a user of Python types first."""

import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from fuzzyweb import InputError, RuleBase, compare, fit, read_table
from fuzzyweb.cli import main
from fuzzyweb.engine.model.rule_base import PUBLIC_NAMES


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    area, lift = rng.integers(20, 120, 200), rng.random(200) < 0.5
    district = rng.choice(["01", "02", "old town"], 200)
    rent = 9 * area + 80 * lift + 150 * (district == "01") + rng.normal(0, 10, 200).round()
    return pd.DataFrame({"rent": rent, "area": area, "lift": lift, "district": district})


@pytest.fixture(scope="module")
def model(frame):
    return fit(read_table(frame, target="rent")).rule_base


@pytest.fixture(params=["pandas", "polars", "dict", "path", "text of a path"])
def data(request, frame, tmp_path):
    frame.to_csv(path := tmp_path / "rents.csv", index=False)
    columns = frame.to_dict("list")
    kinds = {"pandas": frame, "polars": pl.DataFrame(columns), "dict": columns, "path": path}
    return kinds.get(request.param, str(path))


def test_the_names_are_loaded_when_they_are_used():
    script = "import sys, fuzzyweb; print(fuzzyweb.__version__, 'numpy' in sys.modules)"
    version, has_numpy = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert version in CliRunner().invoke(main, ["--version"]).output
    assert has_numpy == "False"


def test_whatever_takes_a_table_takes_a_frame_a_dict_or_a_path(data, frame, model):
    table = read_table(frame, target="rent")
    assert list(fit(data, target="rent").rule_base.predict(data)) == list(model.predict(table))
    assert np.array_equal(model.interval(data), model.interval(table))
    assert list(model.prediction(data).covered) == list(model.covered(table))
    assert model.score(data) == model.score(table)
    assert model.check(data) == model.check(table)


def test_fit_takes_the_readers_options_and_a_refit_its_models_target(frame, model):
    small = fit(frame, target="rent", use={"area": False}, max_rules=1).rule_base
    assert len(small.rules) == 1
    assert "area" not in [variable.name for variable in small.inputs]
    assert fit(frame, start=model).rule_base.target == "rent"
    with pytest.raises(InputError, match="Give “target” to read_table"):
        fit(read_table(frame), target="rent")


def test_the_usual_slips_are_named(frame):
    with pytest.raises(InputError, match="name its target"):
        fit(frame[["area"]], frame.rent)
    with pytest.raises(InputError, match="no option “tagret”"):
        compare(frame, tagret="rent")


def test_explain_takes_any_kind_of_row(frame, model):
    other = pl.DataFrame(frame.to_dict("list"))
    rows = [frame.iloc[3], frame[3:4], list(frame.itertuples())[3], other[3]]
    for row in [*rows, other.row(3, named=True)]:
        assert model.explain(row).prediction == pytest.approx(model.predict(frame)[3])
    for no_row in (frame, other, [1, 2, 3]):
        with pytest.raises(InputError, match="Give one row"):
            model.explain(no_row)


def test_a_model_is_saved_and_loaded_in_any_format(frame, tmp_path):
    model = fit(frame, "wm", target="rent", use={"district": False, "lift": False}).rule_base
    model.save(tmp_path / "model.json")
    assert RuleBase.load(tmp_path / "model.json") == model
    for format in ("fis", "fll"):
        (path := tmp_path / f"model.{format}").write_text(model.export(format))
        with pytest.raises(InputError, match="use export"):
            model.save(path)
        assert RuleBase.load(path).predict(frame) == pytest.approx(model.predict(frame))
    with pytest.raises(InputError, match="cannot be read"):
        RuleBase.load(tmp_path / "absent.json")


def test_fit_and_predict_load_no_writer_of_a_format(frame, tmp_path):
    frame.to_csv(tmp_path / "rents.csv", index=False)
    script = """
import sys
from fuzzyweb import RuleBase
from fuzzyweb.cli import main
main("fit rents.csv --target rent --method wm --out model.json".split(), standalone_mode=False)
main("predict model.json rents.csv".split(), standalone_mode=False)
RuleBase.load("model.json")
print("fuzzyweb.engine.model.formats" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path)
    assert printed.splitlines()[-1] == "False"


def test_a_check_prints_as_its_verdict_and_turns_into_a_frame(frame, model):
    result = model.check(frame.assign(area=frame.area * 3))
    assert repr(result).startswith(result.headline)
    assert list(result.to_frame().query("has_shifted").name) == ["area"]


def test_compare_agrees_with_the_command(frame, tmp_path):
    result = compare(frame, ["wm labels=3,5", "linear"], target="rent", folds=3)
    frame.to_csv(path := tmp_path / "rents.csv", index=False)
    options = ["--method", "wm labels=3,5", "--method", "linear", "--target=rent", "--folds=3"]
    printed = CliRunner().invoke(main, ["compare", str(path), *options, "--format=csv"]).stdout
    assert repr(result).startswith(result.verdict.paragraphs[0])
    assert len(result.to_frame()) == 3
    assert all(f",{mean!r}," in printed for mean in result.to_frame()["mean"])


def test_a_saved_model_opens_and_offers_only_its_main_names(model, tmp_path):
    model.save(tmp_path / "model.json")
    assert RuleBase.from_json((tmp_path / "model.json").read_bytes()) == model
    assert {name for name in dir(model) if name[0] != "_"} == set(PUBLIC_NAMES)


@pytest.mark.parametrize("method", ["compact", "wm"])
def test_a_notebook_shows_every_rule_and_users_words_stay_text(frame, method):
    frame = frame.rename(columns={"area": "<i>area", "rent": "<i>rent"}).replace("01", "<i>01")
    model = fit(frame, method, target="<i>rent").rule_base
    page = BeautifulSoup(model._repr_html_(), "html.parser")
    assert sorted(int(each["value"]) - 1 for each in page("li")) == list(range(len(model.rules)))
    assert "<i>area" in page.text and not page("i")
    assert "<i>" not in (model.explain(frame.iloc[0])._repr_html_() or "")


def test_the_example_notebook_runs_in_a_real_kernel(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs/example.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, startup_timeout=300)
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    model, explanation, _, verdict, _ = (each.data for each in outputs if "data" in each)
    assert "The effect of area" in model["text/html"]
    assert "waterfall" in explanation["text/html"] and "<svg" in explanation["text/html"]
    assert "RMSE" in verdict["text/plain"]
