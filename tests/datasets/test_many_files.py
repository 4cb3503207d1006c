"""Several files in one upload, and published folds from the upload to the runs."""

import psutil
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.datasets.models import Dataset
from apps.experiments.models import Experiment
from fuzzyweb.engine import fit, read_table
from tests.engine.samples import smooth
from tests.engine.tables.test_published_folds import fold_files, zipped
from tests.experiments.test_api import post, script_of
from tests.experiments.test_downloads import download, fuzzyweb
from tests.experiments.test_launch_form import NEW, fields_of, only
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.experiments import work

UPLOAD = "/datasets/upload/"


def uploads(files):
    return [
        SimpleUploadedFile(name, text.encode() if isinstance(text, str) else text)
        for name, text in files.items()
    ]


def mixture():
    two = fold_files("b/{}tra.dat", "b/{}tst.dat", rows=40)[0]
    two |= fold_files("c-{}tra.dat", "c-{}tst.dat", rows=50, count=2)[0]
    plain = csv_bytes(smooth("classification"))
    others = {"two.zip": zipped(two), "test_scores.csv": plain, "one.csv": "a\n1\n", "void.csv": ""}
    return uploads(fold_files()[0] | others)


def test_each_dataset_has_its_own_outcome_and_all_are_launched_together(owner):
    page = BeautifulSoup(
        owner.post(UPLOAD, {"file": mixture()}, follow=True).content, "html.parser"
    )
    outcomes = {row.th.text: row.select_one(".badge").text for row in page.select("tbody tr")}
    saved = dict.fromkeys(["set.zip", "b.zip", "c.zip", "test_scores.csv"], "Saved")
    assert outcomes == saved | {"one.csv": "Not saved"}
    assert "void.csv: The file is empty." in page.text
    form = fields_of(owner.get(page.select_one("#outcomes footer a")["href"]))
    owner.post(NEW, only(form, "tree"))
    plan = Experiment.objects.get().plan
    assert [str(plan.validation_of(position)) for position in range(4)] == [
        *(f"{count} published folds" for count in (3, 3, 2)),
        "5 folds",
    ]
    assert Experiment.objects.get().runs.count() == 3 + 3 + 2 + 5


def test_a_folder_of_folds_is_one_dataset_with_a_preview(owner):
    files = fold_files("fold{}/train.dat", "fold{}/test.dat")[0] | {"desktop.ini": "[x]\n"}
    paths = [f"loans/{name}" for name in files]
    page = owner.post(UPLOAD, {"file": uploads(files), "path": paths}, follow=True)
    assert page.context["draft"].name == "loans"
    assert "3 published folds" in page.text


def test_a_folder_with_a_training_and_a_test_file_keeps_its_other_tables(owner):
    names = ("train.csv", "test.csv", "licenses_2024.csv")
    files = {name: csv_bytes(smooth("regression", seed=seed)) for seed, name in enumerate(names)}
    owner.post(UPLOAD, {"file": uploads(files), "path": [f"loans/{name}" for name in files]})
    assert {dataset.name for dataset in Dataset.objects.all()} == {"loans", "licenses_2024"}


def test_hundreds_of_files_hold_one_descriptor(rf, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    files = {f"{n}.csv": f"a,y\n{n},1\n".encode() for n in range(300)}
    request = rf.post(UPLOAD, {"file": uploads(files)})
    before = psutil.Process().num_fds()
    received = request.FILES.getlist("file")
    assert psutil.Process().num_fds() <= before + 1
    assert {file.name: file.read() for file in reversed(received)} == files
    request.close()


def test_the_api_takes_one_set_of_folds_or_many_files(owner):
    script = script_of(owner)
    assert script.post("/api/datasets", {"file": uploads(fold_files()[0])}).status_code == 201
    assert "several datasets" in script.post("/api/datasets", {"file": mixture()}).json()["detail"]
    outcomes = script.post("/api/uploads", {"file": mixture()}).json()
    assert [each["filename"] for each in outcomes if each["error"]] == ["one.csv", "void.csv"]
    assert Dataset.objects.count() == 4


def test_a_run_learns_from_its_file_here_on_the_command_line_and_from_a_bundle(owner, tmp_path):
    files = {
        f"{part}{fold}.csv": csv_bytes(smooth("regression", rows=60, seed=2 * fold + index))
        for fold in (1, 2)
        for index, part in enumerate(("train", "test"))
    }
    script, archive = script_of(owner), uploads({"folds.zip": zipped(files)})
    version = script.post("/api/datasets", {"file": archive}).json()["version"]
    post(script, "/experiments", versions=[version["id"]], methods=["wm"])
    work()
    experiment, model = (
        Experiment.objects.get(),
        fit(read_table(files["train2.csv"]), "wm").rule_base,
    )
    run = experiment.runs.get(fold=1)
    expected = model.score(read_table(files["test2.csv"]))["rmse"]
    assert run.figures["test"]["rmse"] == expected
    assert owner.get(run.rule_base.get_absolute_url()).status_code == 200
    (path := tmp_path / "folds.zip").write_bytes(zipped(files))
    [row] = fuzzyweb("compare", path, "--method", "wm", "--jobs", 1)["table"]
    assert row["scores"][1] == expected
    path.write_bytes(download(owner, "bundle", experiment).getvalue())
    assert fuzzyweb("repeat", path, "--jobs", 1)["same"]
