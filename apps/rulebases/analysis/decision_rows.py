"""The rows on which a threshold is judged: held-out ones, wherever there are any."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.caches import digest, remembered
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.analysis.thresholds import TradeOff
from fuzzyweb.engine.metrics import truth_of
from fuzzyweb.engine.tables.table import Table

COMPARED_ROWS = 5_000


class DecisionRows(NamedTuple):
    trade_off: TradeOff
    name: str  # as it follows their number
    is_held_out: bool


def decision_rows(stored: StoredModel, document: str, model: RuleBase) -> DecisionRows | None:
    """For the stored model or an edit of it in `document`, with the positive class of `model`."""
    analysis = ModelAnalysis.of(stored, document)
    tested = next((each for each in stored.lineage() if each.has_folds), None)
    is_concluded = bool(tested and tested.estimate)
    key = "decision", digest(document), analysis.source, tested, is_concluded, model.positive
    return remembered(
        key,
        lambda: _held_out(analysis, tested, model) or _seen(stored, analysis, model),
        lambda rows: 3 * rows.trade_off.chances.nbytes if rows else 0,
    )


def _held_out(
    analysis: ModelAnalysis, tested: StoredModel | None, model: RuleBase
) -> DecisionRows | None:
    if part := analysis.parts.get("test"):
        with suppress(InputError):  # An edit may read a column that the test file lacks.
            return DecisionRows(_trade_off(model, part.table()), "held-out rows", True)
    if not (tested and (table := analysis.training_table(COMPARED_ROWS))):
        return None
    # The folds say nothing of rules that have been edited since.
    if not np.allclose(tested.rule_base.probabilities(table), model.probabilities(table), 0, 1e-9):
        return None
    if not (found := tested.out_of_fold()):
        return None
    chances = found.chances[:, model.positive]
    rows = TradeOff(found.actual == model.positive, chances, found.row_weights)
    return DecisionRows(rows, "held-out rows", True)


def _seen(stored: StoredModel, analysis: ModelAnalysis, model: RuleBase) -> DecisionRows | None:
    if not (part := analysis.parts.get("training")):
        return None
    return DecisionRows(_trade_off(model, part.table()), stored.rows_name, False)


def _trade_off(model: RuleBase, table: Table) -> TradeOff:
    truth, _ = truth_of(table[model.target], model.classes)
    chances = model.probabilities(table)[:, model.positive]
    return TradeOff(truth == model.positive, chances, table.row_weights)
