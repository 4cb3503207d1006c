"""An experiment's results through the REST API."""

from typing import Any, Literal

from django.http import FileResponse, StreamingHttpResponse
from ninja import Field, Router, Schema

from apps.core.access import Request, fetch
from apps.experiments.models import Experiment
from apps.experiments.results import downloads
from apps.experiments.results.outcomes import outcomes
from fuzzyweb.engine.errors import InputError

router = Router(tags=["experiments"])


class ResultsOut(Schema):
    verdict: str
    p_value: float | None = Field(description="The best against the runner-up, adjusted.")
    test: str | None = Field(description="corrected_t, wilcoxon, friedman, or null for none.")
    best: str | None = Field(description="Null if it does not beat guessing.")
    tied: list[str] = Field(description="Those with no clear difference from the best.")
    smallest: str | None = Field(description="The rule base to use.")
    friedman_p: float | None
    critical_difference: float | None
    control: str | None
    validation: str
    reasons: list[str]
    test_file: str | None
    left_out: list[str]
    ranking: list[dict[str, Any]]
    table: list[dict[str, Any]] = Field(
        description="A row for each dataset and method. `rule_base` is its fit on all rows."
    )


@router.get("/experiments/{int:pk}/results", response=ResultsOut)
def results(
    request: Request, pk: int, metric: str | None = None, control: str | None = None
) -> dict[str, Any]:
    """The comparison of the runs that have ended, as `fuzzyweb compare --json` gives it."""
    found = outcomes(fetch(request, Experiment, pk), metric, control)
    summary, tables = found.comparison.as_json(), found.comparison.tables
    models = (found.model_to_use(t.dataset, row.position) for t in tables for row in t.rows)
    for row, model in zip(summary["table"], models, strict=True):
        row["rule_base"] = model
    return summary


@router.get("/experiments/{int:pk}/table")
def table(
    request: Request,
    pk: int,
    format: Literal["csv", "md", "tex"] = "csv",
    metric: str | None = None,
    control: str | None = None,
) -> FileResponse:
    """The comparison as CSV, Markdown or LaTeX."""
    return downloads.table(fetch(request, Experiment, pk), format, metric, control)


@router.get("/experiments/{int:pk}/predictions")
def predictions(request: Request, pk: int, dataset: int | None = None) -> StreamingHttpResponse:
    """The out-of-fold predictions as CSV, for the dataset with this id or else the first."""
    experiment = fetch(request, Experiment, pk)
    ids = [version.dataset_id for version in experiment.versions]
    if dataset is not None and dataset not in ids:
        raise InputError(f"The experiment does not use dataset {dataset}.")
    return downloads.predictions(experiment, 0 if dataset is None else ids.index(dataset))


@router.get("/experiments/{int:pk}/traces")
def traces(request: Request, pk: int) -> StreamingHttpResponse:
    """How each run's objective improved, as CSV."""
    return downloads.traces(fetch(request, Experiment, pk))


@router.get("/experiments/{int:pk}/bundle")
def bundle(request: Request, pk: int, control: str | None = None) -> StreamingHttpResponse:
    """The zip file that `fuzzyweb repeat` takes."""
    return downloads.bundle(fetch(request, Experiment, pk), with_rows=True, control=control)
