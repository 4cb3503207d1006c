import os
import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.core.jobs.dispatch import MAX_LOSSES
from apps.core.models import Blob, Queue
from apps.datasets import drafts
from apps.datasets.models import Draft
from apps.operations import worker
from apps.operations.sweep import sweep
from fuzzyweb.engine.tables.readers import sources
from tests.datasets.helpers import correct, save, upload
from tests.fixtures.jobs import broker_down, sweep_after


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(sources, "LIGHT_BYTES", 10)


def test_a_large_file_is_read_by_a_task(owner, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        draft = upload(owner)
        assert "Waiting for a worker" in owner.get(draft.get_absolute_url()).text
        assert save(owner, draft) is None
    assert save(owner, draft).n_rows == 33


def test_an_upload_outlasts_a_broker_that_is_down(owner, django_capture_on_commit_callbacks):
    with broker_down():
        with django_capture_on_commit_callbacks(execute=True):
            upload(owner)
        for _ in range(MAX_LOSSES + 1):
            sweep_after(minutes=1)
            assert Draft.objects.get().state == "waiting"
    sweep_after(seconds=1)
    assert Draft.objects.get().n_rows == 33


@pytest.mark.parametrize(("losses", "state"), [(0, "finished"), (MAX_LOSSES - 1, "failed")])
def test_a_reading_that_lost_its_worker_is_tried_a_few_times(owner, losses, state):
    upload(owner)
    Draft.objects.update(state="running", losses=losses)
    sweep_after(minutes=1)
    draft = Draft.objects.get()
    assert (draft.state, draft.n_rows) == (state, 33 if state == "finished" else 0)
    assert ("fell silent" in draft.error) == (state == "failed")


def test_a_reading_that_a_correction_overtook_is_dropped(owner):
    draft = upload(owner)
    overtaken = drafts.ReadAttempt.claim(draft.pk)
    drafts.correct(draft, {"target": "height"})
    latest = drafts.ReadAttempt.claim(draft.pk)
    overtaken.perform()
    latest.perform()
    assert save(owner, draft).target == "height"


def test_forgotten_drafts_and_their_contents_are_swept(owner):
    draft = upload(owner)
    sweep_after(seconds=1)
    correct(owner, draft, column="height", role="target")
    sweep_after(hours=1)
    assert Draft.objects.get().state == "finished"
    assert Blob.objects.count() == 2
    sweep_after(days=3)
    assert not Draft.objects.exists()
    assert not Blob.objects.exists()


def test_a_slow_reading_keeps_its_lease_while_its_heart_beats(owner):
    draft = upload(owner)
    attempt = drafts.ReadAttempt.claim(draft.pk)
    Draft.objects.update(heartbeat=timezone.now() - timedelta(hours=1))
    attempt.beat()
    sweep()
    attempt.perform()
    assert Draft.objects.values_list("state", "attempt").get() == ("finished", 1)


def test_a_reading_past_the_memory_limit_fails_and_ends_its_process(owner, settings, monkeypatch):
    draft, process = upload(owner), worker.WorkerProcess()
    process.queue, process.attempt = Queue.FILES, drafts.ReadAttempt.claim(draft.pk)
    settings.FUZZYWEB_RUN_MEGABYTES = 1
    monkeypatch.setattr(worker, "BEAT_SECONDS", 0)
    monkeypatch.setattr(os, "_exit", sys.exit)
    with pytest.raises(SystemExit):
        process._beat()
    assert "memory limit of 1 MB" in Draft.objects.get().error


def test_a_fault_in_reading_fails_the_upload_at_once(owner, monkeypatch):
    monkeypatch.setattr(drafts, "findings", lambda table: 1 / 0)
    draft = upload(owner)
    sweep()
    assert "fault of its own: ZeroDivisionError" in owner.get(draft.get_absolute_url()).text
