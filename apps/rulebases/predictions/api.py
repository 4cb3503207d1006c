"""Predictions in the REST API."""

from typing import Any, Literal

from django.http import HttpResponseBase
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from pydantic import BaseModel

from apps.core.access import Request, fetch
from apps.datasets.fields import TableFile
from apps.rulebases import downloads
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.files.schemas import FileIn, FileOut
from apps.rulebases.models import Batch, StoredModel
from apps.rulebases.predictions.jobs import BatchAttempt
from fuzzyweb.engine import InputError
from fuzzyweb.engine.model.cases import Case, table_of_rows
from fuzzyweb.engine.model.explaining.explanation import Explanation, explain
from fuzzyweb.engine.model.explaining.reasons import Reason, main_reasons
from fuzzyweb.engine.model.explaining.waterfall import Step, origin_notes
from fuzzyweb.engine.model.inference.assumptions import assumptions
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.rule_base import RuleBase

MOST_ROWS, MOST_EXPLAINED = 10_000, 100

router = Router(tags=["models"])


class RowsIn(Schema):
    rows: list[dict[str, Any]] = Field(
        min_length=1, max_length=MOST_ROWS, description="Cells by column name; null is missing."
    )
    explain: bool = Field(False, description=f"Add the reasons, for up to {MOST_EXPLAINED} rows.")
    main_reasons: bool = Field(False, description="Add up to three reasons for each answer.")
    level: float = Field(USUAL_LEVEL, gt=0, lt=1, description="Of the interval, if there is one.")
    decimal: Literal[".", ","] | None = Field(None, description="Of numbers that are sent as text.")
    missing: list[str] = Field([], description="More marks of a missing cell.")


class BatchIn(FileIn):
    main_reasons: bool = False
    level: float = Field(USUAL_LEVEL, gt=0, lt=1)


class BatchOut(FileOut):
    n_done: int
    n_uncovered: int
    notes: list[str] = Field(description="The lines that were skipped, and what was assumed.")


class AnswerOut(BaseModel):
    prediction: float | str
    covered: bool
    probabilities: dict[str, float] | None = Field(
        None, description="Calibrated where rules add up evidence; otherwise shares of support."
    )
    lower: float | None = None
    upper: float | None = None
    main_reasons: list[dict[str, Any]] | None = None
    reasons: dict[str, Any] | None = None


class AnswersOut(BaseModel):
    answers: list[AnswerOut]
    notes: list[str] = Field(description="The blanks, unseen categories and values out of range.")


@router.post("/models/{int:pk}/predict", response=AnswersOut, exclude_none=True, url_name="predict")
def predict(request: Request, pk: int, asked: RowsIn) -> dict[str, Any]:
    """One answer for each row, in order. Keys that the model does not read are ignored."""
    if asked.explain and len(asked.rows) > MOST_EXPLAINED:
        raise InputError(f"Ask for the reasons of {MOST_EXPLAINED} rows at most.")
    stored = fetch(request, StoredModel, pk)
    model, notes = stored.rule_base, []
    if asked.explain or asked.main_reasons:
        model = ModelAnalysis.of(stored, stored.document).averaged
        notes = origin_notes(model)
    table = table_of_rows(model, asked.rows, decimal=asked.decimal, missing=asked.missing)
    columns = model.read(table)
    found = model.infer(columns, with_chances=True)
    fields: dict[str, Any] = {
        "prediction": model.labelled(found.answers).tolist(),
        "covered": found.covered.tolist(),
    }
    if found.chances is not None:
        rows = found.chances.tolist()
        fields["probabilities"] = [dict(zip(model.classes, row, strict=True)) for row in rows]
    if model.calibration:
        lower, upper = model.bounds(found.answers, asked.level)
        fields |= {"lower": lower.tolist(), "upper": upper.tolist()}
    if asked.main_reasons:
        reasons = main_reasons(model, columns, found.answers)
        fields["main_reasons"] = [
            [_reason(model, each) for each in reasons.of_row(row)] for row in range(table.n_rows)
        ]
    if asked.explain:
        cases = (Case.of_row(model, table, row) for row in range(table.n_rows))
        fields["reasons"] = [_reasons(explain(model, case)) for case in cases]
    answers = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
    return {"answers": answers, "notes": assumptions(model, table, columns) + notes}


def _reason(model: RuleBase, reason: Reason) -> dict[str, Any]:
    if reason.input is not None:
        name = model.inputs[reason.input].name
        return {"text": reason.text, "input": name, "contribution": reason.size}
    assert reason.rule is not None
    conditions = model.wording.conditions(model.rules[reason.rule], with_numbers=False)
    rule = {"rule": reason.rule + 1, "conditions": conditions, "degree": reason.size}
    return {"text": reason.text, **rule}


def _reasons(found: Explanation) -> dict[str, Any]:
    model = found.model
    rules = [
        {
            "rule": firing.rule + 1,
            "sentence": model.sentence(model.rules[firing.rule]),
            "degree": firing.degree,
            "contribution": firing.contribution,
        }
        for firing in found.firings
    ]
    start = model.wording.exact_starts if model.classes else found.start
    reasons = {"start": start, "rules": rules, "notes": found.notes}
    if found.waterfall:
        reasons["steps"] = [_step(found, step) for step in found.waterfall.steps]
    return reasons


def _step(found: Explanation, step: Step) -> dict[str, Any]:
    name = None if step.input is None else found.model.inputs[step.input].name
    words = {"text": step.title, "change": step.change, "result": step.result}
    return {"input": name, "contribution": step.after - step.before, **words}


@router.post("/models/{int:pk}/batches", response={202: BatchOut})
def predict_for_file(
    request: Request, pk: int, file: File[UploadedFile], asked: Form[BatchIn]
) -> Status:
    """Ask `/batches/{id}` until its state is `finished` or `failed`, and then download it."""
    stored = fetch(request, StoredModel, pk)
    options = {"reading": asked.reading(), "level": asked.level, "with_reasons": asked.main_reasons}
    return Status(202, BatchAttempt.submit(stored, request.user, TableFile.of(file), options))


@router.get("/batches/{int:pk}", response=BatchOut)
def get_batch(request: Request, pk: int) -> Batch:
    return fetch(request, Batch, pk)


@router.get("/batches/{int:pk}/download")
def download_batch(request: Request, pk: int) -> HttpResponseBase:
    """The file as CSV, with `prediction`, `covered` and the chances or the interval added."""
    return downloads.predictions(fetch(request, Batch, pk))
