"""Datasets in the REST API."""

from datetime import datetime
from typing import Any, Literal, Self

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate
from pydantic import Json, model_validator

from apps.core.access import Request, fetch
from apps.core.lists import filter_owned
from apps.core.models import State
from apps.datasets import corrections, drafts
from apps.datasets.many_files import Refused, only_file, table_files, upload_all
from apps.datasets.models import NAME_LENGTH, Dataset, DatasetVersion, Draft, Reading
from apps.datasets.terms import change_terms
from apps.datasets.views.pages import SEARCHED, original, version_of
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners
from fuzzyweb.engine.tables.options import DatePart, Kind, Task
from fuzzyweb.engine.tables.weights import WeightKind

router = Router(tags=["datasets"])


class VersionOut(Schema):
    id: int = Field(description="What an experiment names as its dataset.")
    dataset_id: int
    number: int
    created: datetime
    filename: str
    size: int
    checksum: str
    task: Task
    target: str
    n_rows: int
    n_columns: int
    n_inputs: int


class ProfileOut(VersionOut):
    task_reason: str
    options: dict[str, Any]
    origin: dict[str, Any]
    warnings: list[dict[str, str]] = Field(alias="cautions")
    columns: list[dict[str, Any]] = Field(alias="profile")
    weight: str | None
    weight_kind: WeightKind | None
    exposure: str | None

    @staticmethod
    def resolve_weight(version: DatasetVersion) -> str | None:
        return (version.role("weight") or {}).get("name")

    @staticmethod
    def resolve_weight_kind(version: DatasetVersion) -> str | None:
        return (version.role("weight") or {}).get("weight_kind")

    @staticmethod
    def resolve_exposure(version: DatasetVersion) -> str | None:
        return (version.role("exposure") or {}).get("name")


class DatasetOut(Schema):
    id: int
    name: str
    description: str
    owner: str | None = Field(None, alias="owner.username")
    created: datetime
    last_used: datetime | None
    archived: bool
    current: VersionOut
    terms: dict[str, NamedCorners]


class ReadingIn(Schema):
    """How a file is read. Whatever is left out is worked out from the file."""

    sheet: str | None = None
    header: int | None = Field(None, ge=0)
    skip: list[int] = []
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    missing: list[str] = []

    @model_validator(mode="after")
    def _has_no_nul(self) -> Self:
        if "\\u0000" in self.model_dump_json(warnings=False):
            raise ValueError("No field may hold a NUL character.")
        return self


class UploadIn(ReadingIn):
    """Whatever is left out is worked out from the file."""

    name: str = Field("", max_length=NAME_LENGTH)
    description: str = Field("", max_length=5000)
    target: str | None = None
    task: Task | None = None
    weight: str | None = Field(None, description="The column that says how much each row counts.")
    weight_kind: WeightKind | None = None
    exposure: str | None = Field(None, description="The column that the target is a rate of.")
    missing_in: Json[dict[str, list[str]]] | None = Field(
        None, description='JSON: {"age": ["old"]}'
    )
    kinds: Json[dict[str, Kind]] | None = Field(None, description='JSON: {"zip": "category"}')
    use: Json[dict[str, bool]] | None = Field(None, description='JSON: {"cost": false}')
    keep: Json[dict[str, list[str]]] | None = Field(None, description='JSON: {"region": ["NA"]}')
    date_parts: Json[dict[str, list[DatePart]]] | None = Field(
        None, description='JSON: {"sold": ["weekday"]}'
    )


class UploadOut(Schema):
    id: int
    state: Literal["waiting", "reading", "saved", "failed"]
    error: str
    version: VersionOut | None
    warnings: list[dict[str, str]] = Field(alias="cautions")
    notes: list[str] = Field(description="The lines that were skipped, and what was guessed.")

    @staticmethod
    def resolve_notes(draft: Draft) -> list[str]:
        return draft.origin.get("notes", [])

    @staticmethod
    def resolve_state(draft: Draft) -> str:
        if draft.version:
            return "saved"
        if draft.is_active:
            return "reading" if draft.state == State.RUNNING else "waiting"
        return "failed"


class OutcomeOut(Schema):
    filename: str
    error: str
    upload: UploadOut | None = Field(description="Null if the file could not even be stored.")


UPLOADED = {200: UploadOut, 201: UploadOut, 202: UploadOut}


@router.get("/datasets", response=list[DatasetOut])
@paginate
def list_datasets(
    request: Request, q: str = "", show: Literal["", "mine", "archived"] = ""
) -> QuerySet[Dataset]:
    return filter_owned(request, Dataset.listed(), *SEARCHED)


@router.post("/datasets", response=UPLOADED)
def upload_dataset(request: Request, file: File[UploadedFile], about: Form[UploadIn]) -> Status:
    """201 with the new version, or 200 with the one that you already have of this file.

    A large file gives 202. Ask `/uploads/{id}` until its state is `saved` or `failed`.
    Published folds are one zip file, or all their training and test files, each as `file`.
    """
    return _upload(request, about, None)


@router.post("/uploads", response=list[OutcomeOut])
def upload_many(
    request: Request, file: File[list[UploadedFile]], about: Form[UploadIn]
) -> list[dict[str, Any]]:
    """Several tables or sets of published folds, each with an outcome of its own.

    The reading options apply to all of them, and each is named after its file.
    """
    options = corrections.changed(about.model_dump(exclude={"name", "description"}))
    return [
        {
            "filename": each.filename,
            "error": each.error,
            "upload": None if isinstance(each, Refused) else each,
        }
        for each in upload_all(request.user, table_files(file), options)
    ]


@router.post("/datasets/{int:pk}/versions", response=UPLOADED)
def upload_version(
    request: Request, pk: int, file: File[UploadedFile], about: Form[UploadIn]
) -> Status:
    """As for a new dataset. The current version's target, sheet and corrections carry over."""
    return _upload(request, about, fetch(request, Dataset, pk, change=True))


def _upload(request: Request, about: UploadIn, dataset: Dataset | None) -> Status:
    naming = {"name": about.name, "description": about.description}
    options = corrections.changed(about.model_dump(exclude=set(naming)))
    table_file = only_file(table_files(request.FILES.getlist("file")))
    draft = drafts.upload(request.user, table_file, dataset, options, skips_preview=True, **naming)
    if draft.error and not draft.is_large:
        draft.delete()
        raise InputError(draft.error)
    if not draft.version:
        return Status(202, draft)
    return Status(200 if draft.found_existing else 201, draft)


@router.get("/uploads/{int:pk}", response=UploadOut)
def get_upload(request: Request, pk: int) -> Draft:
    return get_object_or_404(Draft, pk=pk, owner=request.user)


@router.get("/datasets/{int:pk}", response=DatasetOut)
def get_dataset(request: Request, pk: int) -> Dataset:
    return fetch(request, Dataset.listed(), pk)


@router.put("/datasets/{int:pk}/terms", response=DatasetOut)
def put_terms(request: Request, pk: int, terms: Body[dict[str, NamedCorners]]) -> Dataset:
    """Replace all own terms: `{"temperature": {"fever": [37.5, 38.5, null, null]}}`.

    The corners are where a term starts, is full from, is full up to, and ends.
    """
    dataset = fetch(request, Dataset.listed(), pk, change=True)
    change_terms(dataset, {column: {} for column in dataset.terms} | terms)
    return dataset


@router.get("/datasets/{int:pk}/versions", response=list[VersionOut])
@paginate
def list_versions(request: Request, pk: int) -> QuerySet[DatasetVersion]:
    return fetch(request, Dataset, pk).versions.defer(*Reading.BULKY)


@router.get("/datasets/{int:pk}/versions/{int:number}", response=ProfileOut)
def get_version(request: Request, pk: int, number: int) -> DatasetVersion:
    """How the file was read, each column's profile, and the warnings."""
    return version_of(request, pk, number)


@router.get("/datasets/{int:pk}/versions/{int:number}/file")
def download_version(request: Request, pk: int, number: int) -> FileResponse:
    """The original file, byte for byte."""
    return original(version_of(request, pk, number))
