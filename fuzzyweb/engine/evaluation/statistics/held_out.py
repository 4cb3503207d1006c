"""What a fit on all rows takes from its folds: the figures to expect, and an interval."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.analysis.checking.measuring import expecting, with_outcomes
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.evaluation.experiments.runs import Record
from fuzzyweb.engine.evaluation.statistics.comparison import Comparison
from fuzzyweb.engine.evaluation.statistics.standings import Standings
from fuzzyweb.engine.metrics import class_counts
from fuzzyweb.engine.model.inference.calibration import Calibration
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.validation.folds import Folds


def with_held_out(model: RuleBase, held_out: Predictions | None) -> RuleBase:
    """A model for a number with an interval, or one of two classes with its threshold's outcomes.

    The interval replaces one from the fit itself, which held out fewer rows.
    """
    if held_out is None:
        return model
    if model.classes:
        return with_outcomes(model, held_out.actual, held_out.answers, held_out.row_weights)
    calibration = Calibration.of(held_out.answers, held_out.actual, held_out.weights)
    return replace(model, calibration=calibration) if calibration else model


def validated(
    model: RuleBase, table: Standings, position: int, held_out: Predictions | None
) -> RuleBase:
    """The fit on all rows of the contender at `position`, with what its folds have shown."""
    model, table = with_held_out(model, held_out), table.on_own_folds(position)
    if not (score := table.row_of(position).test):
        return model
    n_folds = min(len(table.folds), table.validation.per_repeat)
    n_rows = round(table.test_rows * n_folds)
    return expecting(model, table.metric, score.mean, n_rows, str(table.validation), score.spread)


def with_validated_models(
    records: Sequence[Record], comparison: Comparison, datasets: Sequence[Folds]
) -> Iterator[Record]:
    """The records, with each fit on all rows `validated` by those that kept their predictions."""
    folds = defaultdict(list)
    for record in records:
        if record.predictions and record.cell.seed == comparison.definition.first_seed:
            folds[record.cell.dataset, record.cell.contender].append(record.predictions)
    for record in records:
        dataset, position, fold, _ = record.cell
        if fold is None and record.model:
            table, own = comparison.tables[dataset], folds[dataset, position]
            held_out = Predictions.pooled(own) if len(own) == table.validation.per_repeat else None
            if held_out and (counts := class_counts(datasets[dataset].target)):
                held_out = held_out.among(np.flatnonzero(counts), len(counts))
            model = validated(RuleBase.from_json(record.model), table, position, held_out)
            record = record._replace(model=model.to_json())
        yield record
