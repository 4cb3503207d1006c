"""Launch, extend, stop and continue experiments. The pages and the API share this."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import F, Min

from apps.core.jobs.dispatch import top_up
from apps.core.models import State
from apps.datasets.models import DatasetVersion
from apps.experiments.models import Entry, Experiment, Run
from apps.experiments.results.conclusion import conclude
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments import defining
from fuzzyweb.engine.evaluation.experiments.checking import check_rows, needs_rows_checked
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset, naming
from fuzzyweb.engine.evaluation.experiments.definition import Cell, Definition
from fuzzyweb.engine.methods.registry import DEFAULT

MAX_DATASETS = 100
FOREST_CELLS = 300_000  # Beyond this, a forest would keep the first result waiting for minutes.


def usual_methods(versions: Sequence[DatasetVersion]) -> list[str]:
    """What is launched when nothing is chosen: the default, and what it is worth beating."""
    if sum(version.n_rows * version.n_inputs for version in versions) > FOREST_CELLS:
        return [DEFAULT, "linear"]
    return [DEFAULT, "linear", "forest"]


def usual_plan(version: DatasetVersion) -> Definition:
    grids = (
        Contender.grid(name, usual=defining.usual_settings(name, [version.outline]))
        for name in usual_methods([version])
    )
    return define([version], chain.from_iterable(grids))


def as_datasets(versions: Sequence[DatasetVersion]) -> list[Dataset]:
    return [Dataset(str(each), each.filename, each.outline) for each in versions]


def define(
    versions: Sequence[DatasetVersion], contenders: Iterable[Contender], **asked: Any
) -> Definition:
    """The engine's `define` for stored datasets. It loads none of their rows."""
    if not 0 < len(versions) <= MAX_DATASETS or len(set(versions)) < len(versions):
        raise InputError(f"Choose from 1 to {MAX_DATASETS} datasets, each of them once.")
    if len({version.task for version in versions}) > 1:
        raise InputError("Some of these datasets predict numbers and some classes. Pick one kind.")
    left_out = asked.get("left_out", ())
    usable = ({k: v for k, v in each.terms.items() if k not in left_out} for each in versions)
    terms = {position: own for position, own in enumerate(usable) if own}
    return defining.define(as_datasets(versions), contenders, terms=terms, **asked)


def check(
    versions: Sequence[DatasetVersion],
    plan: Definition,
    test: DatasetVersion | None = None,
    first_contender: int = 0,
) -> None:
    """Refuse what only the rows show to be impossible. The usual choices need none loaded."""
    if test and any(test.checksum == version.checksum for version in versions):
        raise InputError("The test file is the training file, so it would test nothing.")
    for position, version in enumerate(versions):
        if not test and not needs_rows_checked(plan, position, version.outline):
            continue
        with naming(str(version), len(versions)):
            folds = plan.folds(position, version.table(), test.table() if test else None)
            check_rows(folds, plan.contenders[first_contender:])


def launch(
    owner: User,
    versions: Sequence[DatasetVersion],
    plan: Definition,
    test: DatasetVersion | None = None,
    *,
    name: str = "",
    notes: str = "",
    key: UUID | None = None,
) -> Experiment:
    """Check an experiment and start it. A repeated `key` gives the experiment that it started."""
    check(versions, plan, test)
    try:
        with transaction.atomic():
            experiment = Experiment.objects.create(
                owner=owner,
                name=name or usual_name(versions, plan),
                notes=notes,
                definition=plan.model_dump(mode="json"),
                test_version=test,
                launch_key=key,
            )
            Entry.objects.bulk_create(
                Entry(experiment=experiment, version=version, position=position)
                for position, version in enumerate(versions)
            )
            for version in filter(None, (*versions, test)):
                version.mark_used()
            _add_runs(experiment, plan.cells(len(versions)))
    except IntegrityError:
        if key and (first := Experiment.objects.filter(launch_key=key).first()):
            return first
        raise InputError("One of these datasets has just been deleted.") from None
    return experiment


def usual_name(versions: Sequence[DatasetVersion], plan: Definition) -> str:
    fuzzy = [each for each in plan.contenders if not each.is_baseline] or plan.contenders
    methods = list(dict.fromkeys(each.method for each in fuzzy))
    kind = "baselines" if fuzzy[0].is_baseline else "fuzzy methods"
    what = " and ".join(methods) if len(methods) < 3 else f"{len(methods)} {kind}"
    where = versions[0].dataset.name if len(versions) == 1 else f"{len(versions)} datasets"
    return f"{what} on {where}"[:200]


def extend(experiment: Experiment, contenders: Sequence[Contender]) -> None:
    """Run more contenders on the same folds."""
    datasets = as_datasets(experiment.versions)
    larger = defining.extended(experiment.plan, datasets, contenders)
    check(experiment.versions, larger, experiment.test_version, len(experiment.plan.contenders))
    with transaction.atomic():
        locked = Experiment.objects.select_for_update().get(pk=experiment.pk)
        plan = defining.extended(locked.plan, datasets, contenders)  # It may have grown meanwhile.
        locked.definition, locked.is_concluded = plan.model_dump(mode="json"), False
        locked.save(update_fields=["definition", "is_concluded"])
        _add_runs(locked, plan.cells(len(datasets), len(locked.plan.contenders)))


def stop(experiment: Experiment) -> None:
    experiment.runs.stop()
    conclude(experiment.pk)


@transaction.atomic
def run_again(experiment: Experiment, state: State) -> int:
    """Continue the stopped runs, or retry the failed ones, unless their method has changed."""
    runs = experiment.runs.filter(state=state).exclude(contender__in=list(experiment.obstacles))
    first = runs.aggregate(first=Min("pk"))["first"] or 0
    Experiment.objects.filter(pk=experiment.pk).update(is_concluded=False)
    transaction.on_commit(lambda: top_up(Run), robust=True)
    return runs.resubmit(turn=F("pk") - first + _head())


def _add_runs(experiment: Experiment, cells: Iterable[Cell]) -> None:
    Run.objects.bulk_create(
        Run(experiment=experiment, turn=turn, **cell._asdict())
        for turn, cell in enumerate(cells, _head())
    )
    transaction.on_commit(lambda: top_up(Run), robust=True)


def _head() -> int:
    """The turn just before that of the next run to start."""
    waiting = Run.objects.filter(state=State.WAITING)
    return (waiting.aggregate(turn=Min("turn"))["turn"] or 0) - 1
