"""A test file is read as its training file was."""

import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.core.models import State
from apps.datasets.drafts import ReadAttempt
from apps.datasets.models import Dataset, Draft
from apps.datasets.storage import add_dataset
from apps.experiments.models import Experiment
from apps.rulebases.models import StoredModel
from tests.datasets.helpers import correct, save, upload
from tests.experiments.test_launch_form import NEW, fields_of, only, work
from tests.fixtures.jobs import broker_down

TRAINING = b"x,sick\nlost,yes\n" + b"".join(
    b"%d.5,%s\n" % (n, b"yes" if n > 9 else b"no") for n in range(30)
)


@pytest.fixture
def send(owner):
    version = add_dataset(owner.user, "train.csv", TRAINING, missing=["lost"])
    form = only(fields_of(owner.get(NEW, {"dataset": version.pk})), "compact")

    def send(content):
        file = SimpleUploadedFile("test.csv", content)
        return owner.post(NEW, form | {"scheme": "test_file", "test_upload": file})

    return send


def test_names_marks_and_a_single_class_are_matched(owner, send):
    send(b" X ,Sick\n20.5,TRUE\nlost,TRUE\n25.5,TRUE\n")
    work()
    run = Experiment.objects.get().runs.get(fold=0)
    assert (run.figures["test_rows"], run.figures["test"]["accuracy"]) == (3, 1)
    for thing in (run, run.experiment, *StoredModel.objects.all(), *Dataset.objects.all()):
        assert owner.get(thing.get_absolute_url()).status_code == 200


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x,sick\n1.5,ill\n2.5,well\n", "match none"),
        (b"z,sick\n1.5,no\n2.5,yes\n", "lacks these columns: “x”"),
        (TRAINING, "is the training file"),
    ],
    ids=["classes", "columns", "same"],
)
def test_a_refused_file_does_not_stay_behind(send, content, cause):
    assert cause in send(content).text
    assert Dataset.objects.count() == 1


@pytest.mark.parametrize(("name", "outcome"), [("x", " selected>test<"), ("z", "lacks these")])
def test_a_heavy_file_is_read_by_a_worker_while_the_form_waits(owner, send, name, outcome):
    content = gzip.compress(name.encode() + b",sick\n20.5,yes\n1.5,no\n" + b"\n" * 2_000_000)
    with broker_down():
        waiting = send(content)
    draft = Draft.objects.get()
    assert (draft.state, draft.n_rows) == (State.WAITING, 0)
    poll, form = reverse("experiments:test_file", args=[draft.pk]), fields_of(waiting)
    assert poll in waiting.text
    assert owner.get(poll).status_code == 204
    assert "is still being read" in owner.post(NEW, only(form, "compact")).text
    ReadAttempt.claim(draft.pk).perform()
    assert outcome in owner.get(poll).text
    owner.post(NEW, only(form, "compact"))
    assert Experiment.objects.filter(test_version__n_rows=2).exists() == (name == "x")


def test_a_dataset_of_one_class_can_be_stored_but_not_learned_from(owner):
    draft = upload(owner, b"x,z,sick\n1.5,1,no\n2.5,4,no\n3.5,2,no\n")
    correct(owner, draft, column="sick", role="target")
    form = fields_of(owner.get(NEW, {"dataset": save(owner, draft).pk}))
    assert "is the same in every row" in owner.post(NEW, only(form, "compact")).text
