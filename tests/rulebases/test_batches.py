"""Predicting for a file."""

import csv
import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.core.jobs import dispatch
from apps.core.models import Blob
from apps.datasets.fields import TableFile
from apps.operations.sweep import sweep
from apps.operations.worker import perform_job
from apps.rulebases.files import attempt
from apps.rulebases.limits import work_a_row
from apps.rulebases.models import Batch
from fuzzyweb.engine import read_table
from fuzzyweb.engine.analysis import answer_sheet
from fuzzyweb.engine.analysis.answer_sheet import AnswerSheet
from tests.engine.model.random_models import random_model
from tests.fixtures.datasets import csv_bytes
from tests.fixtures.jobs import broker_down, sweep_after
from tests.rulebases.pages import opened, url


def upload(client, stored, content, **fields):
    return client.post(
        url("use", stored), {"file": SimpleUploadedFile("new.csv", content)} | fields
    )


def rows_of(content, separator=","):
    return list(
        csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator)
    )


def sheet(model, content, separator=","):
    return rows_of(
        b"".join(data for data, _ in AnswerSheet(model, content).spreadsheet()), separator
    )


def downloaded(client):
    return rows_of(b"".join(opened(client, "download", Batch.objects.get()).streaming_content))


def assert_only_the_dataset_is_stored():
    assert Blob.objects.count() == 2  # its file and its table


@pytest.fixture
def waiting(stored, owner, monkeypatch):
    """A large file whose message has not been sent."""
    monkeypatch.setattr(TableFile, "is_large", True)
    monkeypatch.setattr(answer_sheet, "CELLS_A_PIECE", 250)
    upload(owner, stored, stored.dataset.content())
    return Batch.objects.get()


def test_a_file_comes_back_as_written_with_predictions(stored, owner):
    content = b'id,b,note,a,prediction\n007,0.50,"=1+1, ""x""",0.1,old\n008,NA,plain,-1,old\n'
    upload(owner, stored, content)
    header, *rows = downloaded(owner)
    assert header == ["id", "b", "note", "a", "prediction", "prediction (2)", "covered"]
    assert [row[:4] for row in rows] == [
        ["007", "0.50", '\'=1+1, "x"', "0.1"],
        ["008", "NA", "plain", "-1"],
    ]
    assert [float(row[5]) for row in rows] == list(stored.rule_base.predict(read_table(content)))
    assert [row[6] for row in rows] == ["true", "true"]
    assert Batch.objects.get().file is None


def test_a_file_with_decimal_commas_keeps_them(stored):
    _, row, _ = sheet(stored.rule_base, b"a;b\n0,25;0,5\n0,75;0,1\n", ";")
    expected = stored.rule_base.explain({"a": 0.25, "b": 0.5}).answer
    assert row == ["0,25", "0,5", repr(expected).replace(".", ","), "true"]


def test_classes_and_uncovered_rows():
    model = random_model("single_winner", "class", 2)
    columns = dict(zip("abc", np.random.default_rng(0).uniform(-1, 2, (3, 80)), strict=True))
    content = csv_bytes(columns | {"d": ["p", "s", "?", "new"] * 20})
    table, rows = read_table(content), sheet(model, content)[1:]
    assert [row[4] for row in rows] == model.predict(table).tolist()
    assert [row[5] == "true" for row in rows] == model.covered(table).tolist() != [True] * 80
    assert (
        np.array([row[6:] for row in rows], float).tolist() == model.probabilities(table).tolist()
    )


def test_a_long_file_loses_no_digit_and_no_stray_word(stored):
    count, rng = 30_000, np.random.default_rng(0)
    columns = {
        "a": rng.random(count),
        "b": rng.random(count),
        "x": [*rng.random(count - 1), "oops"],
    }
    columns |= {"order": 10**11 + 3 * np.arange(count), "card": 10**18 + np.arange(count)}
    columns |= {"id": [f"{n}.10" for n in range(count)], "tel": [f"+49{n}" for n in range(count)]}
    content = csv_bytes(columns)
    given, written = rows_of(content)[1:], sheet(stored.rule_base, content)[1:]
    assert [row[:7] for row in written] == given


@pytest.mark.parametrize(
    "last", ["Total,0.6,0.5", "Acme Ltd.,,", "Note: call back,,", ",,\n padded ,1,1", "x,0.6,0.5"]
)
def test_every_row_comes_back(last, stored):
    content = f"who,a,b\nAnn,0.1,0.2\nBo,0.2,0.1\nCy,0.3,0.2\n{last}\n".encode()
    assert [row[:3] for row in sheet(stored.rule_base, content)] == rows_of(content)


def test_the_page_takes_corrections_and_says_what_it_assumed(stored, owner):
    content = b"Export\n A ;B\nlost;0,5\n7;0,5\n"
    assert "count them as missing" in upload(owner, stored, content).text
    upload(owner, stored, content, missing="lost", with_reasons="on")
    page = opened(owner, "use", stored).text
    for said in ("skipped as a title", "a is missing in 1 of 2 rows", "a is above the training"):
        assert said in page
    assert "% match: " in "".join(downloaded(owner)[2])


def test_every_result_that_is_kept_can_be_reached(stored, owner):
    for _ in range(6):
        upload(owner, stored, b"a,b\n0.5,0.5\n")
    oldest = url("download", Batch.objects.earliest("pk"))
    assert "?page=2" in opened(owner, "use", stored).text
    assert oldest in owner.get(url("use", stored), {"page": 2}).text


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"a,c\n1,2\n", "lacks: “b”"), (b"a,b\n1,tall\n", "must hold numbers"), (b"", "empty")],
)
def test_a_file_that_does_not_suit_is_refused_beside_the_field(content, reason, stored, owner):
    assert reason in upload(owner, stored, content).context["form"].errors["file"][0]
    assert not Batch.objects.exists()


def test_a_large_file_that_does_not_suit_fails_with_the_reason(stored, owner, monkeypatch):
    monkeypatch.setattr(TableFile, "is_large", True)
    upload(owner, stored, b"a,c\n1,2\n")
    sweep()
    assert "lacks: “b”" in opened(owner, "use", stored).text
    assert owner.get(url("download", Batch.objects.get())).status_code == 404
    assert_only_the_dataset_is_stored()


def test_a_small_file_goes_to_a_worker_if_the_model_is_slow_to_answer(stored, owner, monkeypatch):
    content = b"a,b\n1,2\n"
    monkeypatch.setattr(attempt, "MOST_WORK", len(content) * work_a_row(stored.rule_base))
    upload(owner, stored, content)
    upload(owner, stored, content + b"3,4\n")
    assert [each.needs_worker for each in Batch.objects.order_by("pk")] == [False, True]


def test_the_sweep_sends_a_lost_message_again(waiting, owner):
    with broker_down():
        sweep()
    assert "Waiting for a worker" in opened(owner, "batch", waiting).text
    sweep()
    perform_job("rulebases.Batch", waiting.pk)  # The first message turns up after all.
    assert len(downloaded(owner)) == 151
    assert "data-live" not in opened(owner, "batch", waiting).text


def test_a_worker_that_wakes_after_its_batch_was_given_away_writes_nothing(
    waiting, owner, monkeypatch
):
    pieces, progress = AnswerSheet.spreadsheet, []

    def freezing(self):
        monkeypatch.setattr(AnswerSheet, "spreadsheet", pieces)
        first, *rest = pieces(self)
        yield first
        progress.append(opened(owner, "batch", waiting).text)
        sweep_after(seconds=60)
        yield from rest

    monkeypatch.setattr(AnswerSheet, "spreadsheet", freezing)
    perform_job("rulebases.Batch", waiting.pk)
    assert "50 of 150 rows" in progress[0]
    assert (Batch.objects.get().attempt, Batch.objects.get().n_done) == (2, 150)
    assert len(downloaded(owner)) == 151


def test_a_batch_that_keeps_killing_its_worker_fails(waiting):
    Batch.objects.update(state="running", losses=dispatch.MAX_LOSSES - 1)
    sweep_after(seconds=600)
    assert Batch.objects.get().error == dispatch.LOST
    assert_only_the_dataset_is_stored()


def test_old_batches_are_forgotten(waiting):
    sweep_after(days=6)
    assert Batch.objects.get().state == "finished"
    sweep_after(days=8)
    assert not Batch.objects.exists()
    assert_only_the_dataset_is_stored()
