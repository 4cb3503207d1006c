"""The rows that a model learned from and was tested on, and how it does on them."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from apps.datasets.models import DatasetVersion
from apps.rulebases.caches import remembered
from apps.rulebases.models import StoredModel
from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.metrics import Metric, Scores, score_answers, truth_of
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import number
from fuzzyweb.engine.tables.matching import matched
from fuzzyweb.engine.tables.sampling import draw
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.validation.folds import Folds, Selection, Validation

WORST_ROWS = 50


class RowSource(NamedTuple):
    """All that decides which rows a model learned from."""

    dataset: DatasetVersion
    test_file: DatasetVersion | None
    validation: str
    fold: int | None
    created: datetime  # since a restored database hands out ids again


class Part(NamedTuple):
    """The training rows or the test rows. All have a target."""

    version: DatasetVersion
    rows: Ints
    training: DatasetVersion | None = None  # whose names and classes a test file is matched to
    counts: Floats | None = None  # in a table of counts, how many of each row's cases

    def table(self) -> Table:
        table = Selection(self.rows, self.counts).of(self.version.table())
        return matched(table, self.training.table()) if self.training else table


class Mistake(NamedTuple):
    row: int  # in its file, from 0
    answer: float
    size: float  # the truth less the answer, or the wrong class's lead over the right one, if any
    covered: bool


class PartResult(NamedTuple):
    scores: Scores
    n_rows: int
    worst: list[Mistake]
    metric: Metric
    n_cases: int  # more than the rows, in a table of counts

    @property
    def score(self) -> float:
        return self.scores[self.metric.name]

    @property
    def score_text(self) -> str:
        return self.metric.format(self.score)


def source_of(stored: StoredModel) -> RowSource | None:
    if not (version := stored.dataset):
        return None
    validation = json.dumps(stored.validation)
    return RowSource(version, stored.test_file, validation, stored.fold, version.created)


def split(source: RowSource) -> dict[str, Part]:
    """The rows under "test", if there are any, and under "training"."""
    return remembered(
        ("rows", source),
        lambda: _split(source),
        lambda parts: sum(part.rows.nbytes for part in parts.values()),
    )


def _split(source: RowSource) -> dict[str, Part]:
    table, settings = source.dataset.table(), json.loads(source.validation)
    left_out = [name for name in settings.pop("left_out", ()) if name in table]
    validation = Validation(**settings)
    if source.fold is not None and validation.scheme != "test_file":
        train, test = Folds(table.without(left_out), validation).split(source.fold)
        return {
            "test": Part(source.dataset, test.rows, counts=test.counts),
            "training": Part(source.dataset, train.rows, counts=train.counts),
        }
    parts = {}
    if source.test_file:
        target = matched(source.test_file.table(), table)[source.dataset.target]
        parts["test"] = Part(source.test_file, np.flatnonzero(~target.missing), source.dataset)
    rows = np.flatnonzero(~table[source.dataset.target].missing)
    return parts | {"training": Part(source.dataset, rows)}


def training_rows(source: RowSource, most: int) -> Table:
    """All of them, or a weighted sample of at most `most`."""
    part = split(source)["training"]
    if len(part.rows) <= most:
        return part.table()
    key = "sample", source, most
    rows, stands_for = remembered(key, lambda: draw(part.table(), most), lambda _: 16 * most)
    counts = None if part.counts is None else part.counts[rows]
    return replace(
        part._replace(rows=part.rows[rows], counts=counts).table(), stands_for=stands_for
    )


def with_averages(model: RuleBase, source: RowSource | None) -> RuleBase:
    """An older, imported or edited model gets the averages that it lacks from its training rows."""
    if source and model.lacks_averages:
        with suppress(InputError):  # An edit may read a column that the dataset lacks.
            return model.averaged_over(split(source)["training"].table())
    return model


def result_on(model: RuleBase, part: Part, found: Prediction, metric: Metric) -> PartResult:
    table = part.table()
    answers, covered = found.answers, found.covered
    truth, known = truth_of(table[model.target], model.classes)
    wrong = np.flatnonzero(known & (answers != truth))
    if found.chances is not None:
        shares = np.pad(found.chances[wrong], ((0, 0), (0, 1)))
        each = np.arange(len(wrong))
        right = np.minimum(truth[wrong], len(model.classes))  # an unknown class has no share
        sizes = shares[each, answers[wrong]] - shares[each, right]
        sizes[~model.reasoning.answered(covered[wrong])] = np.nan  # A default is sure of nothing.
        order = np.argsort(-sizes, kind="stable")[:WORST_ROWS]
    else:
        sizes = truth[wrong] - answers[wrong]
        order = np.argsort(-np.abs(sizes), kind="stable")[:WORST_ROWS]
    worst = [
        Mistake(int(part.rows[at]), answers[at].item(), float(size), bool(covered[at]))
        for at, size in zip(wrong[order], sizes[order], strict=True)
    ]
    scores = score_answers(
        table[model.target],
        model.classes,
        answers,
        covered,
        found.chances,
        table.row_weights,
        bool(model.exposure),
    )
    return PartResult(scores, len(part.rows), worst, metric, round(table.weights.counts.sum()))


def written(column: Column, row: int, spell: Callable[[float], str] = number) -> str:
    """A cell, as its label or as `spell` writes a number. Empty if it is missing."""
    cell = column.take(np.array([row]))
    if cell.missing[0]:
        return ""
    return column.labels[cell.values[0]] if column.labels else spell(cell.values[0])
