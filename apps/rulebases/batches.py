"""Predicting for a file: at once if it is small, and otherwise on a worker."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from apps.datasets.fields import TableFile
from apps.datasets.room import all_or_nothing
from apps.rulebases.answer_sheet import AnswerSheet
from apps.rulebases.models import Batch, Piece, StoredModel
from fuzzyweb.celery import send
from fuzzyweb.engine import InputError
from fuzzyweb.engine.tables.table import Table

logger = logging.getLogger(__name__)
State = Batch.State

MAX_ATTEMPTS = 3
DELIVERY, SILENCE, KEPT = timedelta(seconds=20), timedelta(seconds=45), timedelta(days=7)
LOST = "The worker stopped on each attempt. The usual cause is too little memory for the file."
BROKEN = "Something went wrong in fuzzyweb itself. The server’s log has the details."


def submit(model: StoredModel, owner: User, file: TableFile) -> Batch:
    """A small file that the model cannot read is refused, and leaves no batch."""
    if not file.is_large:
        model.rule_base.read(file.table)
    with all_or_nothing():
        batch = model.batches.create(owner=owner, filename=file.name[-255:])
        batch.pieces.create(attempt=0, data=file.content)
    if file.is_large:
        _send(batch.pk)
    else:
        perform(batch.pk, file.table)
    return batch


def perform(pk: int, table: Table | None = None) -> None:
    """Claim a waiting batch and work it through. A message that comes twice does nothing."""
    waiting = Batch.objects.filter(pk=pk, state=State.WAITING)
    if not (batch := waiting.select_related("model").first()):
        return
    attempt, fresh = batch.attempt + 1, {"n_done": 0, "n_uncovered": 0, "heartbeat": Now()}
    if not waiting.filter(attempt=batch.attempt).update(
        state=State.RUNNING, attempt=attempt, **fresh
    ):
        return
    claimed = Batch.objects.filter(pk=pk, state=State.RUNNING, attempt=attempt)
    try:
        content = bytes(batch.pieces.get(attempt=0).data)
        sheet = AnswerSheet(batch.model.rule_base, content, table)
        for data, (answers, covered, _) in sheet.pieces():
            with all_or_nothing():
                if not claimed.update(
                    n_rows=sheet.n_rows,
                    n_done=F("n_done") + len(answers),
                    n_uncovered=F("n_uncovered") + int((~covered).sum()),
                    heartbeat=Now(),
                ):
                    return
                batch.pieces.create(attempt=attempt, data=data)
        _end(claimed, state=State.FINISHED)
    except InputError as error:
        _end(claimed, state=State.FAILED, error=str(error))
    except Exception:
        logger.exception("Batch %s failed", pk)
        _end(claimed, state=State.FAILED, error=BROKEN)


@transaction.atomic
def _end(batches: QuerySet[Batch], **outcome: str) -> None:
    """Record the outcome, and drop the upload and whatever is not part of a finished result."""
    for pk in list(batches.values_list("pk", flat=True)):
        batches.filter(pk=pk).update(**outcome)
        result = {"batch__state": State.FINISHED, "attempt": F("batch__attempt")}
        Piece.objects.filter(batch=pk).exclude(**result).delete()


def result(batch: Batch) -> Iterator[bytes]:
    """The finished CSV, with one piece in memory at a time."""
    for pk in list(batch.pieces.order_by("pk").values_list("pk", flat=True)):
        yield bytes(Piece.objects.get(pk=pk).data)


def recover(**_: Any) -> None:
    """The periodic sweep: send again what lost its worker or its message, and forget the old."""
    # Reading a file gives no sign of life, so each attempt is allowed longer than the last.
    silent = Batch.objects.filter(state=State.RUNNING, heartbeat__lt=Now() - SILENCE)
    for pk, attempt in list(silent.values_list("pk", "attempt")):
        lost = silent.filter(pk=pk, attempt=attempt, heartbeat__lt=Now() - attempt * SILENCE)
        if attempt < MAX_ATTEMPTS:
            lost.update(state=State.WAITING)
        else:
            _end(lost, state=State.FAILED, error=LOST)
    unsent = Batch.objects.filter(state=State.WAITING, heartbeat__lt=Now() - DELIVERY)
    for pk in list(unsent.values_list("pk", flat=True)):
        if unsent.filter(pk=pk).update(heartbeat=Now()):
            _send(pk)
    if (old := Batch.objects.filter(created__lt=Now() - KEPT)).exists():
        old.delete()


def _send(pk: int) -> None:
    from apps.rulebases.tasks import predict_batch

    send(predict_batch, pk)
