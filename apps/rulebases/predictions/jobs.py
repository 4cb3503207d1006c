"""Predicting for a file: at once if it is small, and otherwise on a worker."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import F

from apps.core.disk import all_or_nothing
from apps.core.jobs.attempt import Attempt
from apps.core.models import Blob
from apps.datasets.fields import TableFile
from apps.rulebases.models import Batch, StoredModel
from fuzzyweb.engine.analysis.answer_sheet import AnswerSheet

MOST_NOTES = 500


def submit(model: StoredModel, owner: User, file: TableFile, **options: Any) -> Batch:
    """A small file that the model cannot read is refused, and leaves no batch.

    `options` are those of `AnswerSheet`.
    """
    sheet = None if file.is_large else _sheet(model, file.content, options)
    with all_or_nothing():
        batch = model.batches.create(
            owner=owner,
            filename=file.name[-255:],
            file=Blob.store(file.content),
            is_large=file.is_large,
            options=options,
        )
    BatchAttempt.start(batch, sheet=sheet)
    return batch


def _sheet(model: StoredModel, content: bytes, options: dict[str, Any]) -> AnswerSheet:
    return AnswerSheet(model.rule_base, content, **options)


class BatchAttempt(Attempt[Batch]):
    model = Batch

    def work(self, sheet: AnswerSheet | None = None) -> None:
        assert self.job.file_id, "Only a batch that is over has no file."
        sheet = sheet or _sheet(self.job.model, Blob.read(self.job.file_id), self.job.options)
        with all_or_nothing():
            result = Blob.store(b"")
            self.update(result=result, n_rows=sheet.n_rows, notes=sheet.notes[-MOST_NOTES:])
        for data, found in sheet.spreadsheet():
            with all_or_nothing():
                self.update(
                    n_done=F("n_done") + len(found.answers),
                    n_uncovered=F("n_uncovered") + int((~found.covered).sum()),
                )
                result.append(data)
        self.finish(file=None)
