"""The rows on which a model is judged: held-out ones, wherever there are any."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.analysis.rows import Part
from apps.rulebases.caches import remembered
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.analysis.groups import Judged
from fuzzyweb.engine.metrics import truth_of
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.folds import group_numbers
from fuzzyweb.engine.tables.weights import Weights

COMPARED_ROWS = 5_000


class JudgedRows(NamedTuple):
    judged: Judged
    part: Part  # where they are
    name: str  # as it follows their number
    is_held_out: bool


def judged_rows(stored: StoredModel, document: str) -> JudgedRows | None:
    """For the stored model, or the edit of it in `document`."""
    analysis = ModelAnalysis.of(stored, document)
    tested = next((each for each in stored.lineage() if each.has_folds), None)
    is_concluded = bool(tested and tested.estimate)
    return remembered(
        ("judged", analysis.key, tested, is_concluded),
        lambda: _held_out(stored, analysis, tested) or _seen(stored, analysis),
        lambda rows: rows.judged.truth.size * (80 + 8 * len(analysis.model.classes)) if rows else 0,
    )


def _held_out(
    stored: StoredModel, analysis: ModelAnalysis, tested: StoredModel | None
) -> JudgedRows | None:
    model = analysis.model
    if part := analysis.parts.get("test"):
        with suppress(InputError):  # An edit may read a column that the test file lacks.
            return JudgedRows(_answered(stored, analysis, "test"), part, "held-out rows", True)
    if not (tested and stored.dataset and tested.dataset_id == stored.dataset_id):
        return None
    # The folds say nothing of rules that have been edited since.
    table = analysis.training_table(COMPARED_ROWS)
    assert table is not None
    if not np.allclose(_outputs(tested.rule_base, table), _outputs(model, table), 1e-9, 1e-12):
        return None
    if not (kept := tested.out_of_fold()):
        return None
    answers, chances = kept.answers, kept.chances if model.classes else None
    if model.positive_class and model.decision != tested.rule_base.decision:
        is_positive = kept.chances[:, model.positive] > model.deciding_chance
        answers = np.where(is_positive, model.positive, 1 - model.positive)
    part, found = Part(stored.dataset, kept.rows), Prediction(answers, kept.covered, chances)
    judged = _judged(stored, model, part.table(), kept.actual, found, kept.weights)
    return JudgedRows(judged, part, "held-out rows", True)


def _seen(stored: StoredModel, analysis: ModelAnalysis) -> JudgedRows | None:
    if not (part := analysis.parts.get("training")):
        return None
    return JudgedRows(_answered(stored, analysis, "training"), part, stored.rows_name, False)


def _outputs(model: RuleBase, table: Table) -> np.ndarray:
    return model.probabilities(table) if model.classes else model.predict(table)


def _answered(stored: StoredModel, analysis: ModelAnalysis, part: str) -> Judged:
    model, table, found = analysis.model, analysis.parts[part].table(), analysis.prediction(part)
    truth, _ = truth_of(table[model.target], model.classes)
    return _judged(stored, model, table, truth, found, table.weights if table.is_weighted else None)


def _judged(
    stored: StoredModel,
    model: RuleBase,
    table: Table,
    truth: np.ndarray,
    found: Prediction,
    weights: Weights | None,
) -> Judged:
    group = stored.validation.get("group") or table.group
    individuals = group_numbers(table[group]) if group and group in table else None
    rows = Observations(weights or Weights.equal(len(truth)), bool(weights), individuals)
    exposures = model.exposure.filled(model.read(table)[-1]) if model.exposure else None
    return Judged(model, truth, found, rows, exposures)
