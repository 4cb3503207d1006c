"""What a user of Python types first."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

from fuzzyweb import InputError, compare, fit, read_table
from fuzzyweb.cli import main
from fuzzyweb.engine.analysis.checking.check import check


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
    assert check(model, data) == check(model, table)


def test_fit_takes_the_readers_options_and_a_refit_its_models_target(frame, model):
    small = fit(frame, target="rent", use={"area": False}, max_rules=1).rule_base
    assert len(small.rules) == 1
    assert "area" not in [variable.name for variable in small.inputs]
    assert fit(frame, start=model).rule_base.target == "rent"
    with pytest.raises(InputError, match="Give “target” to read_table"):
        fit(read_table(frame), target="rent")


def test_explain_takes_any_kind_of_row(frame, model):
    other = pl.DataFrame(frame.to_dict("list"))
    rows = [frame.iloc[3], frame[3:4], list(frame.itertuples())[3], other[3]]
    for row in [*rows, other.row(3, named=True)]:
        assert model.explain(row).prediction == pytest.approx(model.predict(frame)[3])
    for no_row in (frame, other, [1, 2, 3]):
        with pytest.raises(InputError, match="Give one row"):
            model.explain(no_row)


def test_a_check_prints_as_its_verdict_and_turns_into_a_frame(frame, model):
    result = check(model, frame.assign(area=frame.area * 3))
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
