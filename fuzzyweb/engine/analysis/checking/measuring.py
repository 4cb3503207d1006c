"""Give a model the reference that a check compares new rows with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.analysis.checking import binning
from fuzzyweb.engine.analysis.thresholds import outcomes_of
from fuzzyweb.engine.arrays import Floats, Ints, sample_rows
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.metrics import Metric, class_counts, headline_metric, score_answers
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.reference import MOST_BINS, Distribution, Expectation, Reference
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.matching import matched_target
from fuzzyweb.engine.tables.table import Column, Table

MOST_ROWS, FEWEST_ROWS, MOST_DEGREES = 20_000, 2_000, 3_000_000
DEGREES_A_CHUNK = 2**18


def measured(model: RuleBase, table: Table, source: str = "the training rows") -> RuleBase:
    """The model with a reference from its training rows. Its held-out figures stay as they are.

    Args:
        model: The model.
        table: The rows that it learned from, with their target. Of many, a sample is taken.
        source: What to call those rows.
    """
    target = target_of(model, table)
    if not len(rows := np.flatnonzero(~target.missing)):
        raise InputError(f"No training row has a value for “{model.target}”.")
    columns = model.read(table)
    if min(len(rows), most := rows_to_afford(model)) < table.n_rows:
        rows = rows[sample_rows(len(rows), most)]
        columns, target = [cells[rows] for cells in columns], target.take(rows)
    found = model.infer(columns, with_chances=True)
    known = model.reference
    expected = known.expected if known else None
    if not (expected and expected.is_held_out):
        expected = _expectation(model, target, found, source)
    reference = Reference(
        tuple(_of_input(model.inputs[index], columns[index]) for index in model.used_inputs),
        _of_outcome(model, target.values),
        answers=_of_outcome(model, found.answers),
        chances=_of_chances(model, found),
        supports=tuple(np.rint(supports(model, columns)).astype(int).tolist()),
        uncovered=int((~found.covered).sum()),
        expected=expected,
        outcomes=known.outcomes if known else None,
        costs=known.costs if known else None,
    )
    return model.with_reference(reference)


def expecting(
    model: RuleBase,
    metric: Metric,
    score: float,
    n_rows: int,
    source: str,
    spread: float | None = None,
) -> RuleBase:
    """The model with a score from held-out rows, if that is defined and it has a reference.

    Args:
        model: The model.
        metric: What the score is.
        score: Its value.
        n_rows: How many rows were tested.
        source: Where it comes from, to follow "by": "5 folds".
        spread: Its standard deviation over the folds.
    """
    if not model.reference or not abs(score) < 1e100:
        return model
    expected = Expectation(metric.name, score, n_rows, source, spread=spread)
    return model.with_reference(replace(model.reference, expected=expected))


def with_test_score(
    model: RuleBase, table: Table, source: str, metric: Metric | None = None
) -> RuleBase:
    """The model, `expecting` its figures on rows that it has not learned from.

    Args:
        model: The model.
        table: Those rows, with their target.
        source: What to call them.
        metric: The score to keep. By default it is the one that suits their classes.
    """
    target = target_of(model, table)
    metric, known = metric or headline_metric(class_counts(target)), ~target.missing
    if model.positive_class:
        answers = model.infer(model.read(table)).answers
        model = with_outcomes(model, target.values[known], answers[known])
    return expecting(model, metric, model.score(table)[metric.name], int(known.sum()), source)


def with_outcomes(
    model: RuleBase, truth: Ints, answers: Ints, weights: Floats | None = None
) -> RuleBase:
    """The model with what its threshold made of held-out rows, given as positions of classes."""
    if not (model.reference and model.positive_class):
        return model
    outcomes = outcomes_of(truth == model.positive, answers == model.positive, weights)
    return model.with_reference(replace(model.reference, outcomes=outcomes))


def rows_to_afford(model: RuleBase) -> int:
    return min(max(MOST_DEGREES // (len(model.rules) or 1), FEWEST_ROWS), MOST_ROWS)


def supports(model: RuleBase, columns: Sequence[Floats]) -> Floats:
    """For each rule, the sum of its degrees."""
    total, size = np.zeros(len(model.rules)), max(16, DEGREES_A_CHUNK // (len(model.rules) or 1))
    for start in range(0, len(columns[0]), size):
        total += model.degrees([cells[start : start + size] for cells in columns]).sum(axis=1)
    return total


def target_of(model: RuleBase, table: Table) -> Column:
    return matched_target(table, model.target, model.classes, model.target_format)


def _of_input(variable: Input, cells: Floats) -> Distribution:
    if variable.labels:
        return binning.of_categories(variable.name, cells, variable.labels)
    return binning.of_numbers(variable.name, cells, variable.span)


def _of_outcome(model: RuleBase, cells: Floats) -> Distribution:
    """Of the target, or of the answers."""
    if model.classes:
        return binning.of_categories(model.target, cells, model.classes, MOST_BINS - 1)
    return binning.of_numbers(model.target, cells)


def _of_chances(model: RuleBase, found: Prediction) -> Distribution | None:
    if found.chances is None or not model.positive_class:
        return None
    return binning.of_numbers(model.positive_class, found.chances[:, model.positive])


def _expectation(
    model: RuleBase, target: Column, found: Prediction, source: str
) -> Expectation | None:
    """The held-out error behind the interval, or else the score on the training rows."""
    if (held_out := model.calibration) and held_out.rmse < 1e100:
        return Expectation("rmse", held_out.rmse, held_out.n_rows, "rows held out in the fit")
    metric = headline_metric(class_counts(target)).name
    chances = found.chances if metric == "auc" else None
    score = score_answers(target, model.classes, found.answers, found.covered, chances)[metric]
    if not abs(score) < 1e100:
        return None
    return Expectation(metric, score, len(target.values), source, is_held_out=False)
