"""Predicting for a file. Its options are those of `AnswerSheet`."""

from typing import Any

from django.db.models import F

from apps.core.disk import all_or_nothing
from apps.core.models import Blob
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.files.attempt import FileAttempt
from apps.rulebases.models import Batch, StoredModel
from fuzzyweb.engine.analysis.answer_sheet import AnswerSheet

MOST_NOTES = 500


class BatchAttempt(FileAttempt[Batch, AnswerSheet]):
    model = Batch

    @staticmethod
    def read(stored: StoredModel, content: bytes, options: dict[str, Any]) -> AnswerSheet:
        model = stored.rule_base
        if options.get("with_reasons"):
            model = ModelAnalysis.of(stored, stored.document).averaged
        return AnswerSheet(model, content, **options)

    def keep(self, sheet: AnswerSheet) -> None:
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
        self.finish()
