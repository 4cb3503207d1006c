"""Checking a model on a file. Its options are those of `read_table`."""

from datetime import date
from typing import Any

from django.utils import timezone

from apps.rulebases.analysis.reference import with_reference
from apps.rulebases.files.attempt import FileAttempt
from apps.rulebases.models import Check, StoredModel
from fuzzyweb.engine import InputError
from fuzzyweb.engine.model.cases import read_for
from fuzzyweb.engine.model.checking.results import CheckResult


def date_of_data(given: date | None) -> date:
    """Today, unless another day is given. A later one would keep its check the newest."""
    today = timezone.localdate()
    if given and given > today:
        raise InputError("The date of the data cannot be in the future.")
    return given or today


class CheckAttempt(FileAttempt[Check, CheckResult]):
    model = Check

    @staticmethod
    def read(stored: StoredModel, content: bytes, options: dict[str, Any]) -> CheckResult:
        model = with_reference(stored, stored.rule_base)
        return model.check(read_for(model, content, **options))

    def keep(self, result: CheckResult) -> None:
        self.finish(
            document=result.model_dump_json(),
            verdict=result.verdict,
            n_rows=result.n_rows,
            metric=result.score.metric_name if result.score else "",
            score=result.score.value if result.score else None,
            largest_psi=result.largest_psi,
        )
