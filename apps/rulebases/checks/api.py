"""Checks in the REST API."""

import datetime

from django.db.models import QuerySet
from ninja import Field, File, Form, Router, Status, UploadedFile
from ninja.pagination import paginate

from apps.core.access import Request, fetch
from apps.datasets.fields import TableFile
from apps.rulebases.checks.jobs import CheckAttempt, date_of_data
from apps.rulebases.files.schemas import FileIn, FileOut
from apps.rulebases.models import Check, StoredModel
from fuzzyweb.engine.model.checking.results import CheckResult

router = Router(tags=["models"])


class CheckIn(FileIn):
    date: datetime.date | None = Field(None, description="Of the data: today, or an earlier day.")


class CheckOut(FileOut):
    date: datetime.date
    verdict: str = Field(description="holds, doubtful, fails or unknown, once it has finished.")
    metric: str
    score: float | None
    largest_psi: float | None


class ResultOut(CheckOut):
    result: CheckResult | None


@router.post("/models/{int:pk}/checks", response={201: ResultOut, 202: ResultOut})
def check_model(
    request: Request, pk: int, file: File[UploadedFile], asked: Form[CheckIn]
) -> Status:
    """A large file gives 202: ask `/checks/{id}` until its state is `finished` or `failed`."""
    stored = fetch(request, StoredModel, pk)
    day = date_of_data(asked.date)
    check = CheckAttempt.submit(stored, request.user, TableFile.of(file), asked.reading(), date=day)
    return Status(202 if check.is_active else 201, check)


@router.get("/models/{int:pk}/checks", response=list[CheckOut])
@paginate
def list_checks(request: Request, pk: int) -> QuerySet[Check]:
    """With the newest data first."""
    return fetch(request, StoredModel, pk).checks.defer("document")


@router.get("/checks/{int:pk}", response=ResultOut)
def get_check(request: Request, pk: int) -> Check:
    return fetch(request, Check, pk)
