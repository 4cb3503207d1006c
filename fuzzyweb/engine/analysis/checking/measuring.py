"""Give a model the reference that a check compares new rows with."""

from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.metrics import Metric, headline_metric_of, score_answers
from fuzzyweb.engine.model.checking import binning
from fuzzyweb.engine.model.checking.losses import misses
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.checking.shares import rule_shares
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.record.reference import Distribution, Expectation, Reference, outcomes_of
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.table import Column, Table


def measured(model: RuleBase, table: Table, source: str = "the training rows") -> RuleBase:
    """The model with a reference from its training rows. Its held-out figures stay as they are.

    Args:
        model: The model.
        table: The rows that it learned from, with their target.
        source: What to call those rows.
    """
    table = model.weighted(table)
    target = model.target_of(table)
    if not (is_usable := ~target.missing & (table.weights.values > 0)).any():
        raise InputError(f"No training row has a value for “{model.target}”.")
    if not is_usable.all():
        table = table.take(np.flatnonzero(is_usable))
        target = model.target_of(table)
    columns, rows = model.read(table), Observations.of(table)
    found = model.infer(columns, with_chances=True)
    known = model.reference
    expected = known.expected if known else None
    if not (expected and expected.is_held_out):
        expected = _expectation(model, target, found, rows, source)
    of_target = _of_outcome(model, target.values, rows)
    shares = np.minimum(rule_shares(model, columns, rows), 1)
    reference = Reference(
        tuple(_of_input(model.inputs[index], columns[index], rows) for index in model.used_inputs),
        of_target,
        answers=_of_outcome(model, found.answers, rows),
        chances=_of_chances(model, found, rows),
        supports=tuple(np.rint(shares * of_target.n_rows).astype(int).tolist()),
        uncovered=min(round(rows.cases(~found.covered)), of_target.n_rows),
        expected=expected,
        outcomes=known.outcomes if known else None,
        costs=known.costs if known else None,
        design_effect=round(rows.design_effect(misses(target.values, found)), 2),
        weight=table.weight,
        weight_kind=table.weight_kind,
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
    table = model.weighted(table)
    target = model.target_of(table)
    metric = metric or headline_metric_of(target, table.row_weights, bool(model.exposure))
    known = ~target.missing
    weights = table.weights.take(known)
    if model.positive_class:
        answers = model.infer(model.read(table)).answers
        model = with_outcomes(model, target.values[known], answers[known], weights.values)
    score = model.score(table).get(metric.name, np.nan)
    return expecting(model, metric, score, round(weights.counts.sum()), source)


def with_outcomes(
    model: RuleBase, truth: Ints, answers: Ints, weights: Floats | None = None
) -> RuleBase:
    """The model with what its threshold made of held-out rows, given as positions of classes."""
    if not (model.reference and model.positive_class):
        return model
    outcomes = outcomes_of(truth == model.positive, answers == model.positive, weights)
    return model.with_reference(replace(model.reference, outcomes=outcomes))


def _of_input(variable: Input, cells: Floats, rows: Observations) -> Distribution:
    if variable.labels:
        return binning.of_categories(variable.name, cells, rows, variable.labels)
    return binning.of_numbers(variable.name, cells, rows, variable.span)


def _of_outcome(model: RuleBase, cells: Floats, rows: Observations) -> Distribution:
    """Of the target, or of the answers."""
    if model.classes:
        return binning.of_categories(model.target, cells, rows, model.classes, are_classes=True)
    return binning.of_numbers(model.target, cells, rows)


def _of_chances(model: RuleBase, found: Prediction, rows: Observations) -> Distribution | None:
    if found.chances is None or not model.positive_class:
        return None
    return binning.of_numbers(model.positive_class, found.chances[:, model.positive], rows)


def _expectation(
    model: RuleBase, target: Column, found: Prediction, rows: Observations, source: str
) -> Expectation | None:
    """The held-out error behind the interval, or else the score on the training rows."""
    weights, has_exposure = rows.row_weights, bool(model.exposure)
    metric = headline_metric_of(target, weights, has_exposure).name
    if (held_out := model.calibration) and metric == "rmse" and held_out.rmse < 1e100:
        return Expectation(metric, held_out.rmse, held_out.n_rows, "rows held out in the fit")
    chances = found.chances if metric == "auc" else None
    scores = score_answers(
        target, model.classes, found.answers, found.covered, chances, weights, has_exposure
    )
    if not abs(scores[metric]) < 1e100:
        return None
    return Expectation(metric, scores[metric], rows.n_observed, source, is_held_out=False)
