from datetime import timedelta

import pytest
from django.utils import timezone
from kombu.exceptions import OperationalError

from apps.datasets import drafts
from apps.datasets.models import Blob, Draft
from fuzzyweb.engine.tables import reading
from tests.datasets.helpers import correct, save, upload


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(reading, "LIGHT_BYTES", 10)


def sweep_after(draft, **delay):
    Draft.objects.update(heartbeat=timezone.now() - timedelta(**delay))
    drafts.tidy_up()
    return Draft.objects.filter(pk=draft.pk).first()


def test_a_large_file_is_read_by_a_task(owner, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        draft = upload(owner)
        assert "Waiting for a worker" in owner.get(draft.get_absolute_url()).text
        assert save(owner, draft) is None
    assert save(owner, draft).n_rows == 33


def test_an_upload_outlasts_a_broker_that_is_down(
    owner, monkeypatch, django_capture_on_commit_callbacks
):
    def refuse(pk):
        raise OperationalError("Connection refused")

    with monkeypatch.context() as patch, django_capture_on_commit_callbacks(execute=True):
        patch.setattr(drafts.read, "delay", refuse)
        draft = upload(owner)
        for _ in range(drafts.MOST_ATTEMPTS + 1):
            assert sweep_after(draft, minutes=1).state == "waiting"
    assert sweep_after(draft, seconds=1).state == "waiting"
    assert sweep_after(draft, minutes=1).n_rows == 33


@pytest.mark.parametrize(("attempts", "error"), [(1, ""), (drafts.MOST_ATTEMPTS, "worker stopped")])
def test_a_reading_that_lost_its_worker_is_tried_a_few_times(owner, attempts, error):
    draft = upload(owner)
    Draft.objects.update(state="reading", attempts=attempts)
    draft = sweep_after(draft, minutes=1)
    assert (draft.state, draft.n_rows) == ("read", 0 if error else 33)
    assert error in draft.error


def test_a_reading_that_a_correction_overtook_is_dropped(owner, monkeypatch):
    draft, outcome = upload(owner), drafts._outcome

    def overtaken(claimed):
        drafts.correct(draft, {"target": "height"})
        return outcome(claimed)

    with monkeypatch.context() as patch:
        patch.setattr(drafts, "_outcome", overtaken)
        drafts.read(draft.pk)
    drafts.read(draft.pk)
    assert save(owner, draft).target == "height"


def test_forgotten_drafts_and_their_contents_are_swept(owner):
    draft = upload(owner)
    drafts.read(draft.pk)
    correct(owner, draft, column=1, role="target")
    drafts.read(draft.pk)
    assert sweep_after(draft, hours=1)
    assert Blob.objects.count() == 2
    assert sweep_after(draft, days=3) is None
    assert not Blob.objects.exists()


def test_a_slow_reading_still_counts_after_it_was_given_up(owner, monkeypatch):
    draft, outcome = upload(owner), drafts._outcome

    def slow(claimed):
        Draft.objects.update(attempts=drafts.MOST_ATTEMPTS)
        assert sweep_after(draft, minutes=1).error
        return outcome(claimed)

    monkeypatch.setattr(drafts, "_outcome", slow)
    drafts.read(draft.pk)
    assert save(owner, draft).n_rows == 33
