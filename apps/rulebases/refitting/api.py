"""Refits in the REST API."""

from typing import Any, Literal

from ninja import Field, Router, Schema, Status

from apps.core.access import Request, fetch
from apps.rulebases.models import Refit, StoredModel
from apps.rulebases.refitting import jobs
from fuzzyweb.engine.methods.refit.settings import RefitSettings

router = Router(tags=["models"])


class RefitOut(Schema):
    id: int
    model_id: int
    settings: dict[str, Any]
    state: Literal["waiting", "running", "finished", "failed", "stopped"] = Field(
        alias="shown_state"
    )
    done: float
    error: str
    notes: list[str]
    version_id: int | None = Field(description="The new model. Null if nothing could be improved.")


@router.post("/models/{int:pk}/refits", response={202: RefitOut})
def refit_model(request: Request, pk: int, settings: RefitSettings) -> Status:
    """Refit a model on its dataset. Ask `/refits/{id}` until it has finished or failed."""
    stored, given = fetch(request, StoredModel, pk), settings.model_dump(exclude_unset=True)
    return Status(202, jobs.submit(stored, request.user, given))


@router.get("/refits/{int:pk}", response=RefitOut)
def get_refit(request: Request, pk: int) -> Refit:
    return fetch(request, Refit, pk)
