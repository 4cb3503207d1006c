"""What can be taken away from an experiment. The pages and the API share this."""

import io
from collections.abc import Iterator
from typing import cast

from django.db.models import QuerySet
from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from apps.core.models import Blob, State
from apps.datasets.models import DatasetVersion
from apps.experiments.models import Experiment, Run, RunDetail
from apps.experiments.results.outcomes import outcomes, with_guess
from fuzzyweb.engine.evaluation.bundles.manifest import Manifest, Source
from fuzzyweb.engine.evaluation.bundles.writing import Rows, bundle_pieces
from fuzzyweb.engine.evaluation.experiments.definition import Cell
from fuzzyweb.engine.evaluation.experiments.runs import Record
from fuzzyweb.engine.evaluation.reports import prediction_csv, trace_csv
from fuzzyweb.engine.evaluation.reports.formats import REPORTS
from fuzzyweb.engine.evaluation.statistics.comparison import control_position
from fuzzyweb.engine.tables.options import Options, Task

TABLES = {"csv": "csv", "md": "markdown", "tex": "latex"}
RUNS_A_QUERY = 20


def table(
    experiment: Experiment, extension: str, metric: str | None, control: str | None
) -> FileResponse:
    report = REPORTS[TABLES[extension]](outcomes(experiment, metric, control).comparison)
    file = io.BytesIO(report.encode() if isinstance(report, str) else report)
    return FileResponse(file, as_attachment=True, filename=_name(experiment, f".{extension}"))


def bundle(experiment: Experiment, with_rows: bool, control: str | None) -> StreamingHttpResponse:
    control_position(experiment.plan, control)
    versions, test = experiment.versions, experiment.test_version
    manifest = Manifest(
        name=experiment.name,
        notes=experiment.notes,
        definition=experiment.plan,
        datasets=[_source(version) for version in versions],
        test=_source(test) if test else None,
        control=control,
    )
    rows = Rows(
        (Blob.stream(version.file_id) for version in [*versions, test] if version),
        map(experiment.folds, range(len(versions))),
    )
    records, traced = _records(experiment), _traces(experiment)
    pieces = bundle_pieces(manifest, records, traced, rows if with_rows else None)
    return _attachment(pieces, "application/zip", _name(experiment, ".zip"))


def traces(experiment: Experiment) -> StreamingHttpResponse:
    """One line for each point of each search."""
    datasets = [(str(version), cast(Task, version.task)) for version in experiment.versions]
    lines = trace_csv.lines(experiment.plan, datasets, _traces(experiment))
    return _attachment(lines, "text/csv; charset=utf-8", _name(experiment, "-traces.csv"))


def _records(experiment: Experiment) -> Iterator[Record]:
    for cell, (figures, model) in _fields_of_runs(experiment, "figures", "rule_base__document"):
        yield Record(cell, figures and with_guess(experiment, cell, figures), model)


def _traces(experiment: Experiment) -> Iterator[Record]:
    for cell, (trace,) in _fields_of_runs(experiment, "trace"):
        yield Record(cell, trace=trace)


def _fields_of_runs(experiment: Experiment, *names: str) -> Iterator[tuple[Cell, tuple]]:
    """A few at a time, so that a slow download holds no cursor open."""
    pks = list(_ended(experiment).values_list("pk", flat=True))
    for start in range(0, len(pks), RUNS_A_QUERY):
        runs = _ended(experiment).filter(pk__in=pks[start : start + RUNS_A_QUERY])
        for row in runs.values_list(*names, *Cell._fields):
            yield Cell(*row[len(names) :]), row[: len(names)]


def predictions(experiment: Experiment, dataset: int) -> StreamingHttpResponse:
    """One line for each test row of each run on one dataset."""
    lines = _prediction_lines(experiment, dataset)
    which = ""
    if len(experiment.versions) > 1:
        which = "-" + slugify(f"{dataset + 1} {experiment.versions[dataset]}", True)[:60]
    name = _name(experiment, f"{which}-predictions.csv")
    return _attachment(lines, "text/csv; charset=utf-8", name)


def _prediction_lines(experiment: Experiment, dataset: int) -> Iterator[bytes]:
    version, test = experiment.versions[dataset], experiment.test_version
    classes = version.outline.classes
    test_target = test.table()[version.target] if test else None
    yield prediction_csv.header(classes, experiment.folds(dataset).tested.is_weighted)
    runs = _ended(experiment).filter(dataset=dataset, detail__predictions__isnull=False)
    for pk, contender, fold, seed in list(runs.values_list("pk", "contender", "fold", "seed")):
        found = RunDetail.pooled_predictions([pk])
        run = experiment.plan.contenders[contender].label, (fold or 0) + 1, seed
        yield from prediction_csv.lines(run, found, classes, test_target)


def _ended(experiment: Experiment) -> QuerySet[Run]:
    runs = experiment.runs.filter(contender__lt=len(experiment.plan.contenders))
    return runs.filter(state__in=[State.FINISHED, State.FAILED]).order_by("pk")


def _source(version: DatasetVersion) -> Source:
    return Source(
        name=str(version),
        filename=version.filename,
        sha256=version.checksum,
        task=cast(Task, version.task),
        options=Options(**version.options),
    )


def _attachment(pieces: Iterator[bytes], kind: str, name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(pieces, content_type=kind, headers=headers)


def _name(experiment: Experiment, ending: str) -> str:
    return (slugify(experiment.name, allow_unicode=True)[:80] or "experiment") + ending
