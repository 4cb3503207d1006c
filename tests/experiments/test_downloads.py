"""What can be taken away from an experiment, and by whom."""

import csv
import io
import json
import zipfile
from zipfile import ZipFile

import numpy as np
import pytest
from click.testing import CliRunner
from django.urls import reverse

from apps.datasets.storage import add_dataset
from apps.experiments import launching
from fuzzyweb.cli import main
from fuzzyweb.engine.evaluation.experiments.contenders import Contender, Start
from tests.engine.samples import smooth
from tests.experiments.test_api import script_of
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.experiments import work


def download(client, name, experiment, query=""):
    return client.get(reverse(f"experiments:{name}", args=[experiment.pk]) + query)


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def fuzzyweb(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_who_gets_which_download(experiment, owner, teammate, link_holder, outsider):
    clients = owner, teammate, link_holder(experiment), outsider
    for name in ("table_csv", "table_md", "table_tex", "bundle", "traces", "predictions"):
        statuses = [download(client, name, experiment).status_code for client in clients]
        assert statuses == [200, 200, 404 if name == "predictions" else 200, 302]


def test_the_traces_are_the_same_in_the_download_the_bundle_and_the_api(
    launch, regression_data, owner
):
    experiment = launch(regression_data, {"method": "alm", "preset": "quick"}, "mean", folds=2)
    work()
    content = download(owner, "traces", experiment).getvalue()
    rows = rows_of(download(owner, "traces", experiment))
    assert {(row["method"], row["fold"]) for row in rows} == {
        ("alm (quick)", fold) for fold in ("", "1", "2")
    }
    trace = experiment.runs.get(contender=0, fold=1).trace
    own = [(int(r["evaluations"]), float(r["value"])) for r in rows if r["fold"] == "2"]
    assert own == [(point[0], point[2]) for point in trace] and len(own) > 1
    bundle = zipfile.ZipFile(io.BytesIO(download(owner, "bundle", experiment).getvalue()))
    assert bundle.read("traces.csv") == content
    assert script_of(owner).get(f"/api/experiments/{experiment.pk}/traces").getvalue() == content


def test_predictions_give_the_table_s_scores(experiment, owner):
    rows = [r for r in rows_of(download(owner, "predictions", experiment)) if r["method"] == "wm"]
    rows.sort(key=lambda row: int(row["row"]))
    assert [float(row["actual"]) for row in rows] == list(smooth("regression")["y"])
    errors = [abs(float(row["actual"]) - float(row["predicted"])) for row in rows]
    best = rows_of(download(owner, "table_csv", experiment, "?metric=mae"))[0]
    assert float(best["mean"]) == pytest.approx(np.mean(errors))


def test_classes_come_back_as_written_but_never_as_formulas(launch, store, owner):
    train = store(smooth("classification", labels=["=1+1", "01"]))
    test = store({"a": [0, 1, 0.5], "b": [0, 0.6, 0.1], "y": ["=1+1", "01", "@new"]}, "test")
    experiment = launch(train, "linear", scheme="test_file", test=test)
    work()
    rows = rows_of(download(owner, "predictions", experiment))
    assert [row["actual"] for row in rows] == ["'=1+1", "01", "'@new"]
    assert [row["predicted"] for row in rows[:2]] == ["'=1+1", "01"]
    assert float(rows[1]["share of 01"]) > 0.9
    assert owner.get(experiment.get_absolute_url()).status_code == 200


def test_a_member_s_bundle_repeats_by_itself(experiment, teammate, tmp_path):
    (path := tmp_path / "all.zip").write_bytes(download(teammate, "bundle", experiment).getvalue())
    assert fuzzyweb("repeat", path)["same"]


def test_a_link_holder_s_bundle_has_no_rows_or_errors(experiment, link_holder, tmp_path):
    experiment.runs.filter(contender=1, fold=0).update(state="failed", figures=None, error="secret")
    path, data = tmp_path / "shared.zip", tmp_path / "data.csv"
    path.write_bytes(download(link_holder(experiment), "bundle", experiment).getvalue())
    with ZipFile(path) as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())
        parts = {name.split("/")[0] for name in archive.namelist()}
    tables = {"results.csv", "results.md", "traces.csv"}
    assert parts == {"experiment.json", "runs.json", "models", *tables}
    data.write_bytes(experiment.versions[0].content())
    assert fuzzyweb("repeat", path, data)["same"]


def test_the_api_and_the_command_line_agree(experiment, teammate, outsider, tmp_path):
    script, address = script_of(teammate), f"/api/experiments/{experiment.pk}"
    (data := tmp_path / "heights.csv").write_bytes(experiment.versions[0].content())
    options = "--folds", 3, "--bundle", tmp_path / "all.zip"  # which also fits all rows
    local = fuzzyweb("compare", data, "--method", "wm", "--method", "mean", *options)
    served = script.get(f"{address}/results").json()
    assert (served["verdict"], served["p_value"]) == (local["verdict"], local["p_value"])
    assert served["table"][0]["rule_base"] == experiment.runs.get(fold=None).rule_base_id
    assert script.get(f"{address}/results?metric=accuracy").status_code == 422
    assert len(rows_of(script.get(f"{address}/predictions"))) == 300
    assert script.get(f"{address}/predictions?dataset=0").status_code == 422
    (bundle := tmp_path / "served.zip").write_bytes(
        script.get(f"{address}/bundle?control=mean").getvalue()
    )
    assert fuzzyweb("repeat", bundle)["control"] == "mean"
    assert outsider.get(f"{address}/results").status_code == 401


def test_a_link_holder_s_bundle_quotes_no_cell(owner, launch, link_holder, tmp_path):
    remarks = ["owes us money", "fine", "Fine"] * 50
    content = csv_bytes({"remark": remarks} | smooth("regression"))
    options = {"missing": ["owes us money"], "keep": {"remark": ["Fine"]}, "use": {"remark": False}}
    experiment = launch(add_dataset(owner.user, "a.csv", content, **options), "wm", folds=2)
    work()
    path, data = tmp_path / "shared.zip", tmp_path / "a.csv"
    path.write_bytes(download(link_holder(experiment), "bundle", experiment).getvalue())
    with ZipFile(path) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"owes us" not in everything
    assert b"Fine" not in everything
    data.write_bytes(content)
    assert "--missing" in CliRunner().invoke(main, ["repeat", str(path), str(data)]).stderr
    assert fuzzyweb("repeat", path, data, "--missing", "owes us money", "--jobs", 1)["same"]


@pytest.mark.parametrize("mark", ["refused by Smith", "-77"])
def test_a_holder_s_bundle_has_a_mark_everywhere_or_nowhere(
    owner, launch, link_holder, tmp_path, mark
):
    """A word may quote a cell. A number is a code, without which a model would misread it."""
    columns = smooth("regression")
    content = csv_bytes(columns | {"a": [mark, *columns["a"][1:]]})
    experiment = launch(add_dataset(owner.user, "a.csv", content, missing=[mark]), "wm", folds=2)
    work()
    start = Start.of("start", experiment.runs.get(fold=None).rule_base.rule_base)
    launching.extend(experiment, Contender.grid("refit", {"tune_terms": False}, start))
    work()
    path, data = tmp_path / "shared.zip", tmp_path / "a.csv"
    path.write_bytes(download(link_holder(experiment), "bundle", experiment).getvalue())
    with ZipFile(path) as archive:
        names = ["experiment.json", *(each for each in archive.namelist() if "models/" in each)]
        assert {f'{mark}"'.encode() in archive.read(name) for name in names} == {mark == "-77"}
        assert b"Smith" not in b"".join(map(archive.read, archive.namelist()))
    data.write_bytes(content)
    assert fuzzyweb("repeat", path, data, "--missing", mark, "--jobs", 1)["same"]


def test_a_holder_s_bundle_hides_the_marks_of_one_column_and_keeps_the_code_page(
    owner, launch, link_holder
):
    columns = smooth("regression")
    content = csv_bytes(columns | {"a": ["ask Smith", *columns["a"][1:]]})
    options = {"missing_in": {"a": ["ask Smith"]}, "code_page": "windows-1251"}
    experiment = launch(add_dataset(owner.user, "a.csv", content, **options), "wm", folds=2)
    work()
    content = download(link_holder(experiment), "bundle", experiment).getvalue()
    with ZipFile(io.BytesIO(content)) as archive:
        assert b"Smith" not in b"".join(map(archive.read, archive.namelist()))
        assert b"windows-1251" in archive.read("experiment.json")


def test_each_dataset_s_predictions_have_a_name_of_their_own(launch, store, owner):
    versions = [store(smooth("regression", seed=seed), "продажи") for seed in (1, 2)]
    experiment = launch(versions, "mean", folds=2)
    files = [download(owner, "predictions", experiment, f"?dataset={n}") for n in (1, 2)]
    assert len({each["Content-Disposition"] for each in files}) == 2
