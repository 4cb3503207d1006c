"""Launch, follow and stop experiments through the REST API."""

from datetime import datetime
from functools import partial
from typing import Any, Literal
from uuid import UUID

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import ConfigDict

from apps.core.access import Request, fetch
from apps.core.models import State
from apps.datasets.models import DatasetVersion
from apps.experiments import launching
from apps.experiments.models import Experiment, Run
from apps.experiments.progress import progress_of
from apps.experiments.results.api import router as results_router
from apps.experiments.results.conclusion import conclude
from apps.rulebases.models import StoredModel
from apps.rulebases.remembering import start_of
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments.cautions import warnings_of
from fuzzyweb.engine.evaluation.experiments.contenders import MAX_CONTENDERS, Contender, Start
from fuzzyweb.engine.evaluation.experiments.defining import usual_settings
from fuzzyweb.engine.evaluation.experiments.learners import all_learners
from fuzzyweb.engine.tables.validation.folds import Validation

router = Router(tags=["experiments"])
router.add_router("", results_router)

Value = bool | int | float | str | None


class MethodOut(Schema):
    name: str
    title: str
    advice: str
    tasks: list[str]
    version: int
    package: str = Field(description="Of a plug-in, with its version.")
    presets: dict[str, dict[str, Value]]
    settings: dict[str, Any] = Field(description="A JSON schema.")

    @staticmethod
    def resolve_settings(learner: Any) -> dict[str, Any]:
        return learner.settings.model_json_schema()


class MethodIn(Schema):
    model_config = ConfigDict(extra="forbid")

    method: str
    settings: dict[str, Value | list[Value]] = Field(default={}, description="A list makes a grid.")
    start: int | None = Field(
        default=None, lt=2**31, description='For "refit", the model to start from.'
    )


class ExperimentIn(Schema):
    model_config = ConfigDict(extra="forbid")

    versions: list[int] = Field(max_length=launching.MAX_DATASETS, description="Of datasets.")
    methods: list[MethodIn | str] = Field([], max_length=MAX_CONTENDERS)
    validation: Validation = Field(
        Validation(),
        description="An absent scheme, group or time is chosen to suit the data. Null rules out"
        " the last two.",
    )
    metric: str | None = Field(None, description="If absent, it is chosen to suit the classes.")
    positive: str | None = Field(
        None, description="Of two classes. If absent, it is the rarer, or a near-even yes."
    )
    test_version: int | None = Field(None, description='For the scheme "test_file".')
    seeds: int = 1
    first_seed: int = 1
    left_out: list[str] = []
    increasing: list[str] = Field([], description="Inputs in which the answer may never fall.")
    decreasing: list[str] = Field([], description="Inputs in which it may never rise.")
    name: str = Field("", max_length=200, pattern=r"^[^\x00]*$")
    notes: str = Field("", max_length=10_000, pattern=r"^[^\x00]*$")
    key: UUID | None = Field(None, description="A request that repeats a key launches nothing.")


class ExperimentOut(Schema):
    id: int
    name: str
    notes: str
    owner: str | None = Field(None, alias="owner.username")
    created: datetime
    archived: bool
    definition: dict[str, Any]
    versions: list[int]
    test_version: int | None = Field(alias="test_version_id")

    @staticmethod
    def resolve_versions(experiment: Experiment) -> list[int]:
        return [version.pk for version in experiment.versions]


class ProgressOut(ExperimentOut):
    state: Literal["waiting", "running", "finished", "failed", "stopped"] = Field(
        alias="progress.state"
    )
    runs: dict[str, int] = Field(alias="progress.counts", description="How many, by state.")
    done: float = Field(alias="progress.share")
    seconds_left: float | None = Field(alias="progress.seconds_left")
    hold_up: str = Field(alias="progress.hold_up", description="no_worker, no_broker or compiling")
    reasons: list[str] = Field(alias="plan.remarks", description="For what was chosen for you.")
    warnings: list[str] = []


class RunOut(Schema):
    id: int
    version: int = Field(alias="version.pk")
    method: str = Field(alias="entrant.method")
    label: str = Field(alias="entrant.label")
    fold: int | None = Field(description="From 0, or null for the fit on all rows.")
    seed: int
    state: State
    done: float
    error: str
    figures: dict[str, Any] | None
    rule_base: int | None = Field(alias="rule_base_id")


@router.get("/methods", response=list[MethodOut])
def methods(request: Request) -> list[Any]:
    return list(all_learners().values())


@router.get("/experiments", response=list[ExperimentOut])
@paginate
def experiments(request: Request, archived: bool = False) -> QuerySet[Experiment]:
    listed = Experiment.objects.filter(archived=archived).order_by("-pk")
    return listed.select_related("owner").prefetch_related("entries")


@router.post("/experiments", response={201: ProgressOut})
def launch(request: Request, wanted: ExperimentIn) -> Status:
    """With no methods, the usual ones run."""
    versions = [_version(pk) for pk in wanted.versions]
    test = None if wanted.test_version is None else _version(wanted.test_version)
    named = wanted.methods or launching.usual_methods(versions)
    chosen = [MethodIn(method=each) if isinstance(each, str) else each for each in named]
    outlines = [version.outline for version in versions]
    usual = partial(usual_settings, outlines=outlines, metric=wanted.metric)
    grids = (
        Contender.grid(each.method, each.settings, _start(each.start), usual(each.method))
        for each in chosen
    )
    plan = launching.define(
        versions,
        [each for grid in grids for each in grid],
        validation=wanted.validation.model_dump(exclude_unset=True),
        **wanted.model_dump(include={"metric", "positive", "seeds", "first_seed", "left_out"}),
        increasing=wanted.increasing,
        decreasing=wanted.decreasing,
    )
    warnings = warnings_of(plan, launching.as_datasets(versions))
    labels = wanted.model_dump(include={"name", "notes", "key"})
    experiment = launching.launch(request.user, versions, plan, test, **labels)
    return Status(201, _followed(experiment, warnings=warnings))


@router.get("/experiments/{int:pk}", response=ProgressOut)
def follow(request: Request, pk: int) -> Experiment:
    return _followed(fetch(request, Experiment, pk))


@router.post("/experiments/{int:pk}/stop", response=ProgressOut)
def stop(request: Request, pk: int) -> Experiment:
    experiment = fetch(request, Experiment, pk, change=True)
    launching.stop(experiment)
    return _followed(experiment)


@router.post("/experiments/{int:pk}/continue", response=ProgressOut)
def resume(request: Request, pk: int) -> Experiment:
    """Run the stopped and the failed runs again, but not those of a method that has changed."""
    experiment = fetch(request, Experiment, pk, change=True)
    for state in (State.STOPPED, State.FAILED):
        launching.run_again(experiment, state)
    obstacles = dict.fromkeys(experiment.obstacles.values())
    return _followed(experiment, warnings=[f"{each} Launch it afresh." for each in obstacles])


@router.get("/experiments/{int:pk}/runs", response=list[RunOut])
@paginate
def runs(request: Request, pk: int) -> QuerySet[Run]:
    return fetch(request, Experiment, pk).runs.defer("trace").order_by("pk")


def _version(pk: int) -> DatasetVersion:
    if not (version := DatasetVersion.objects.filter(pk=pk).first()):
        raise InputError(f"There is no dataset version {pk}.")
    return version


def _start(pk: int | None) -> Start | None:
    if pk is None:
        return None
    if not (stored := StoredModel.objects.filter(pk=pk).first()):
        raise InputError(f"There is no model {pk}.")
    return Start.of(stored.name, start_of(stored))


def _followed(experiment: Experiment, **more: Any) -> Experiment:
    progress = progress_of(experiment)
    if not (progress.active or experiment.is_concluded):
        conclude(experiment.pk)  # Or a script could fetch a model just before it gets its interval.
    vars(experiment).update(progress=progress, **more)
    return experiment
