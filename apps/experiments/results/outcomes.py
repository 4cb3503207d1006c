"""An experiment's runs, as the comparison takes them."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from apps.core.models import State
from apps.experiments.models import Experiment
from fuzzyweb.engine.evaluation.experiments.definition import Cell
from fuzzyweb.engine.evaluation.experiments.runs import Figures, Record, guessing
from fuzzyweb.engine.evaluation.statistics.comparison import Comparison, compare
from fuzzyweb.engine.metrics import Scores


class BegunRun(NamedTuple):
    """A run that is running, finished or failed."""

    pk: int
    state: str
    rule_base: int | None


class ComparedRuns(NamedTuple):
    comparison: Comparison
    runs: dict[Cell, BegunRun]

    def model_to_use(self, dataset: int, contender: int) -> int | None:
        """The id of a contender's fit on all rows."""
        run = self.runs.get(Cell(dataset, contender, None, self.comparison.definition.first_seed))
        return run.rule_base if run else None


def outcomes(
    experiment: Experiment, metric: str | None = None, control: str | None = None
) -> ComparedRuns:
    begun = experiment.runs.filter(
        state__in=[State.RUNNING, State.FINISHED, State.FAILED],
        contender__lt=len(experiment.plan.contenders),  # It may have just been extended.
    )
    # As text, since pydantic parses thousands of these several times faster than `json` does.
    rows = begun.values_list(
        *Cell._fields, "pk", "state", "rule_base", Cast("figures", TextField())
    )
    runs, records = {}, []
    for *place, pk, state, rule_base, figures in rows:
        cell = Cell(*place)
        runs[cell] = BegunRun(pk, state, rule_base)
        if state == State.FINISHED:
            records.append(Record(cell, with_guess(experiment, cell, from_json(figures))))
        elif state == State.FAILED:
            records.append(Record(cell))
    datasets = [(str(version), experiment.task) for version in experiment.versions]
    test_file = str(experiment.test_version or "")
    comparison = compare(
        experiment.plan, datasets, records, metric, control=control, test_file=test_file
    )
    return ComparedRuns(_without_deleted_offer(comparison, runs), runs)


def _without_deleted_offer(comparison: Comparison, runs: dict[Cell, BegunRun]) -> Comparison:
    """Over several datasets it is a method that is offered, which needs no stored model."""
    if comparison.ranking.is_across or not (offered := comparison.ranking.offered):
        return comparison
    run = runs.get(Cell(0, offered.position, None, comparison.definition.first_seed))
    if not run or run.state != State.FINISHED or run.rule_base:
        return comparison
    words = (
        f"No model is offered, since that of {offered.contender.label} has been deleted."
        " Clone the experiment to fit it again."
    )
    return replace(comparison, verdict=comparison.verdict._replace(offer=(words,)))


def with_guess(experiment: Experiment, cell: Cell, figures: Figures) -> Figures:
    """A run's figures with the score of guessing, which release 0.1.0 did not store."""
    if cell.fold is not None and "guess" not in figures:
        figures["guess"] = _guess(experiment, experiment.created, cell.dataset, cell.fold)
    return figures


@lru_cache(maxsize=2000)
def _guess(experiment: Experiment, created: datetime, dataset: int, fold: int) -> Scores:
    """`created` is part of the cache's key, since a restored database hands out ids again."""
    return guessing(experiment.folds(dataset), fold)
