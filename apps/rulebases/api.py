"""Rule bases in the REST API."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import HttpResponseBase
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from apps.core.access import Request, fetch
from apps.core.lists import filter_owned
from apps.datasets.models import DatasetVersion
from apps.rulebases import downloads
from apps.rulebases.checks.api import router as checks_router
from apps.rulebases.library.attaching import store_attached
from apps.rulebases.library.uploading import store_upload
from apps.rulebases.models import SEARCHED, Origin, StoredModel
from apps.rulebases.predictions.api import router as predictions_router
from apps.rulebases.refitting.api import router as refits_router
from fuzzyweb.engine import InputError
from fuzzyweb.engine.model.explaining.sentences import sentences
from fuzzyweb.engine.tables.options import Task

router = Router(tags=["models"])
router.add_router("", predictions_router)
router.add_router("", checks_router)
router.add_router("", refits_router)


class ModelOut(Schema):
    id: int
    name: str
    owner: str | None = Field(None, alias="owner.username")
    created: datetime
    archived: bool
    origin: Origin
    method: str
    task: Task
    n_rules: int
    dataset_id: int | None = Field(description="The version of a dataset that it learned from.")
    fold: int | None = Field(description="Counted from 0; null if it learned from all rows.")
    parent_id: int | None
    estimate: dict[str, Any] = Field(description="The method's test score, if it is known.")


class RulesOut(ModelOut):
    target: str = Field(alias="rule_base.target")
    classes: list[str] = Field(alias="rule_base.classes")
    inputs: list[str]
    sentences: list[str]
    changes: list[str]
    notes: list[str] = Field(description="What to know about its fit or its import.")

    @staticmethod
    def resolve_inputs(stored: StoredModel) -> list[str]:
        return [variable.name for variable in stored.rule_base.inputs]

    @staticmethod
    def resolve_sentences(stored: StoredModel) -> list[str]:
        return sentences(stored.rule_base)


class UploadedModelOut(RulesOut):
    other_ids: list[int] = Field(description="The models of a fuzzy system's other outputs.")
    refusals: list[str] = Field(description="Why any of its outputs has no model.")


class AttachIn(Schema):
    version: int = Field(
        description="The id of a dataset's version, as an upload gives it.", lt=2**31
    )
    columns: dict[str, str] = Field({}, description="By input, its column if the names differ.")


@router.get("/models", response=list[ModelOut])
@paginate
def list_models(
    request: Request,
    q: str = "",
    show: Literal["", "mine", "archived"] = "",
    task: Task | None = None,
    method: Annotated[str, Field(pattern=r"^[\w-]*$")] = "",
    folds: bool = False,
) -> QuerySet[StoredModel]:
    """The models to use, or with `folds` those that learned from single folds."""
    return filter_owned(request, StoredModel.listed(folds, task, method), *SEARCHED)


@router.post("/models", response={201: UploadedModelOut})
def upload_model(
    request: Request,
    file: File[UploadedFile],
    name: Form[str] = "",
    output: Form[str] = "",
    encoding: Form[str] = "",
) -> Status:
    """Store a model's JSON export, or a .fis or .fll file: its `output`, or else each of them."""
    (first, *others), refusals = store_upload(file, name, request.user, output, encoding)
    vars(first).update(other_ids=[each.pk for each in others], refusals=refusals)
    return Status(201, first)


@router.post("/models/{int:pk}/attach", response={201: RulesOut})
def attach_dataset(request: Request, pk: int, given: AttachIn) -> Status:
    """Store a copy of a model that has no dataset, which is scored and explained on this one."""
    stored = fetch(request, StoredModel, pk)
    if not (version := DatasetVersion.objects.filter(pk=given.version).first()):
        raise InputError(f"There is no dataset version {given.version}.")
    return Status(201, store_attached(stored, version, given.columns, request.user))


@router.get("/models/{int:pk}", response=RulesOut)
def get_model(request: Request, pk: int) -> StoredModel:
    return fetch(request, StoredModel, pk)


@router.get("/models/{int:pk}/export/{format}")
def export_model(request: Request, pk: int, format: str, prefix: str = "") -> HttpResponseBase:
    """As json, text, csv, python, sql, c, fll or fis; 422 with the reason if it cannot be.

    For C, `prefix` starts every name, so that two models link into one program.
    """
    return downloads.exported(fetch(request, StoredModel, pk), format, request.viewer, prefix)
