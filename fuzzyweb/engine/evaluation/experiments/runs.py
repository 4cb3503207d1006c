"""Perform one run of an experiment. Workers and the command line share this."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, NotRequired

import numpy as np
from typing_extensions import TypedDict  # before Python 3.12, pydantic checks no other

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.evaluation.baselines.estimators import Baseline
from fuzzyweb.engine.evaluation.baselines.training import Trained, train
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.definition import Cell
from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.evaluation.experiments.tallies import Tally, tally_of
from fuzzyweb.engine.evaluation.experiments.traces import thinned
from fuzzyweb.engine.fitting import Observer, Result, learn
from fuzzyweb.engine.methods.knowledge.given import NO_KNOWLEDGE, Knowledge
from fuzzyweb.engine.metrics import (
    Scores,
    chance_scores,
    classification_scores,
    regression_scores,
    score_answers,
    truth_of,
)
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.folds import Folds, Selection, read_like
from fuzzyweb.engine.tables.weights import Weights
from fuzzyweb.engine.warmup import warm_up

MOST_SIZES = 40


class Figures(TypedDict):
    """What a comparison needs of a run. It is valid JSON: an undefined score is left out."""

    train: Scores
    test: Scores  # empty for the fit on all rows
    unseen: Scores  # on the test rows whose inputs no training row has
    guess: NotRequired[Scores]  # of `guessing` on the test rows; release 0.1.0 did not keep it
    # Of "test", "unseen" and "guess", where the folds are too small to be scored one by one.
    tallies: NotRequired[dict[str, Tally]]
    # A refit's start has learned from the test rows, so the fold was not fitted and has no score.
    has_seen_test_rows: NotRequired[bool]
    train_rows: int  # in a table of counts, these three count cases
    test_rows: int
    unseen_rows: int
    rules: int | None  # None for a baseline
    conditions: int | None
    evaluations: int
    seconds: float


class Outcome(NamedTuple):
    figures: Figures
    predictions: Predictions | None  # None for the fit on all rows
    result: Result | None  # None for a baseline


class Record(NamedTuple):
    """A run that has ended. It has no figures if it failed."""

    cell: Cell
    figures: Figures | None = None
    model: str | None = None  # the rule base as JSON
    error: str = ""
    predictions: Predictions | None = None  # kept only where the fit on all rows needs them
    trace: Sequence[Sequence[float | str]] = ()  # as `thinned` gives it

    @classmethod
    def of(cls, cell: Cell, outcome: Outcome, folds: Folds) -> "Record":
        if not outcome.result:
            return cls(cell, outcome.figures)
        model = outcome.result.rule_base
        is_needed = len(model.classes) <= 2 and (cell.fold or 0) < folds.validation.per_repeat
        kept = outcome.predictions if is_needed else None
        trace = thinned(outcome.result.trace)
        return cls(cell, outcome.figures, model.to_json(), predictions=kept, trace=trace)


class SizeScore(NamedTuple):
    """How a model of another size does on a fold's test rows."""

    rules: int
    conditions: int
    scores: Scores


class _Answers(NamedTuple):
    classes: Sequence[str]  # those that the model knows
    answers: np.ndarray
    covered: Bools
    chances: Floats | None  # rows x classes


def perform(
    folds: Folds,
    contender: Contender,
    fold: int | None,
    seed: int,
    on_progress: Observer | None = None,
    knowledge: Knowledge = NO_KNOWLEDGE,
    balances_baselines: bool = False,
) -> Outcome:
    """Fit a contender and score it.

    Args:
        folds: The dataset and its splits.
        contender: What to fit.
        fold: The fold to train and test on, or None to fit all rows.
        seed: Seeds the fit.
        on_progress: Gets each snapshot of the search, and may raise an exception to stop it.
        knowledge: The directions and own terms, from `Definition.knowledge`.
        balances_baselines: As in `Definition`.
    """
    learner, settings = contender.configured()
    if fold is not None and learner.start and learner.start.has_learned_from(folds.tested):
        return Outcome(_untested(), None, None)
    split = None if fold is None else folds.split(fold)
    table = split[0].of(folds.table) if split else folds.table
    answer: Callable[[Table], _Answers]
    if isinstance(learner, Baseline):
        trained, result = train(table, learner, settings, seed, on_progress), None
        answer = partial(_answers_of_baseline, trained, balances_baselines)
        seconds = trained.seconds
    else:
        warm_up(learner.name)  # so that no run's time includes compiling
        result = learn(
            table, learner, settings, seed, on_progress, knowledge, is_fold=fold is not None
        )
        answer, seconds = partial(_answers_of_rules, result.rule_base), result.seconds
    target = table[folds.target.name]
    figures = Figures(
        train=_defined(
            score_answers(target, *answer(table), table.row_weights, bool(table.exposure))
        ),
        test={},
        unseen={},
        train_rows=round(table.weights.counts[~target.missing].sum()),
        test_rows=0,
        unseen_rows=0,
        rules=len(result.rule_base.rules) if result else None,
        conditions=result.rule_base.n_conditions if result else None,
        evaluations=int(result.evaluations) if result else 0,
        seconds=seconds,
    )
    # Where a row needs no rule to be answered, coverage shows only how the rules are phrased.
    if result and not result.rule_base.wording.otherwise:
        del figures["train"]["coverage"]
    if not split:
        return Outcome(figures, None, result)
    train_part, test = split
    predictions = _as_predictions(folds, test, answer(test.of(folds.tested)))
    parts = {"test": predictions, "guess": _guesses(folds, train_part, test)}
    figures["test"] = score_predictions(predictions, folds)
    figures["guess"] = score_predictions(parts["guess"], folds)
    figures["test_rows"] = predictions.n_cases
    if (is_unseen := folds.unseen(train_part.rows, test.rows)).any():
        unseen = parts["unseen"] = predictions.take(is_unseen)
        figures["unseen"] = figures["test"] if is_unseen.all() else score_predictions(unseen, folds)
        figures["unseen_rows"] = unseen.n_cases
    if folds.are_too_small_to_score:
        figures["tallies"] = {name: tally(each, folds) for name, each in parts.items()}
    return Outcome(figures, predictions, result)


def _untested() -> Figures:
    return Figures(
        train={},
        test={},
        unseen={},
        guess={},
        has_seen_test_rows=True,
        train_rows=0,
        test_rows=0,
        unseen_rows=0,
        rules=None,
        conditions=None,
        evaluations=0,
        seconds=0.0,
    )


def guessing(folds: Folds, fold: int) -> Scores:
    """A fold's test scores of ignoring the inputs."""
    return score_predictions(_guesses(folds, *folds.split(fold)), folds)


def _guesses(folds: Folds, train_part: Selection, test: Selection) -> Predictions:
    """The commonest class, the training rows' mean, or their rate times each exposure."""
    table, labels, n = folds.table, folds.target.labels, len(test.rows)
    known, weights = folds.target.values[train_part.rows], _weights(table, train_part).values
    covered = np.ones(n, bool)
    if labels:
        shares = np.bincount(known, weights, len(labels)) / weights.sum()
        chances = np.broadcast_to(shares, (n, len(labels)))
        # Of even classes, the one that a fold's training rows have most of is the one that its test
        # rows have least of. So where both come from one pool of rows, all of them decide.
        if folds.tested is table and not folds.validation.time:
            is_known = ~folds.target.missing
            shares = np.bincount(folds.target.values[is_known], table.weights.values[is_known])
        answers = np.full(n, shares.argmax())
        return _as_predictions(folds, test, _Answers(labels, answers, covered, chances))
    answers = np.full(n, np.average(known, weights=weights))
    if table.exposure:
        exposures = table[table.exposure]
        usual = np.average(exposures.values[train_part.rows], weights=weights)
        answers *= np.nan_to_num(read_like(exposures, folds.tested)[test.rows] / usual, nan=1)
    return _as_predictions(folds, test, _Answers((), answers, covered, None))


def score_sizes(folds: Folds, fold: int, models: Sequence[RuleBase]) -> list[SizeScore]:
    """Score the models that a search passed on its way, or an even choice among very many."""
    test = folds.split(fold)[1]
    table, found = test.of(folds.tested), []
    for index in np.linspace(0, len(models) - 1, min(len(models), MOST_SIZES)).round():
        model = models[int(index)]
        scores = score_predictions(
            _as_predictions(folds, test, _answers_of_rules(model, table)), folds
        )
        found.append(SizeScore(len(model.rules), model.n_conditions, scores))
    return found


def predictions_of(model: RuleBase, folds: Folds, fold: int) -> Predictions:
    """What a model answers for a fold's test rows."""
    test = folds.split(fold)[1]
    return _as_predictions(folds, test, _answers_of_rules(model, test.of(folds.tested)))


def _answers_of_rules(model: RuleBase, table: Table) -> _Answers:
    found = model.infer(model.read(table), with_chances=True)
    return _Answers(model.classes, found.answers, found.covered, found.chances)


def _answers_of_baseline(trained: Trained, is_balanced: bool, table: Table) -> _Answers:
    answers, chances = trained.predict(table, is_balanced)
    return _Answers(trained.rows.classes, answers, np.ones(table.n_rows, bool), chances)


def _as_predictions(folds: Folds, test: Selection, found: _Answers) -> Predictions:
    """With classes as the whole dataset numbers them, since a fold may lack one."""
    rows, labels, answers = test.rows, folds.target.labels, found.answers
    actual, _ = truth_of(folds.tested[folds.target.name].take(rows), labels)
    chances = np.zeros((len(rows), len(labels)), np.float32)
    if labels:
        positions = np.array([labels.index(label) for label in found.classes], np.int16)
        actual, answers = actual.astype(np.int32), positions[answers]
        chances[:, positions] = found.chances
    weights = _weights(folds.tested, test) if folds.tested.is_weighted else None
    return Predictions(rows.astype(np.int32), actual, answers, found.covered, chances, weights)


def _weights(table: Table, part: Selection) -> Weights:
    """On the whole table's scale, so that those of several folds can be pooled."""
    return (
        table.weights.take(part.rows) if part.counts is None else Weights(part.counts, part.counts)
    )


def score_predictions(predictions: Predictions, folds: Folds) -> Scores:
    """Every score that is defined for them."""
    actual, answers, weights = predictions.actual, predictions.answers, predictions.row_weights
    if predictions.chances.size:
        scores = classification_scores(actual, answers, weights)
        scores |= chance_scores(actual, predictions.chances, weights)
    else:
        scores = regression_scores(actual, answers, weights, bool(folds.table.exposure))
    return _defined(scores | {"coverage": float(np.average(predictions.covered, weights=weights))})


def tally(predictions: Predictions, folds: Folds) -> Tally:
    centre = 0.0 if folds.target.labels else float(np.nanmean(folds.target.values))
    return np.nan_to_num(tally_of(predictions, centre), nan=1e300, posinf=1e300).tolist()


def _defined(scores: Scores) -> Scores:
    return {name: value for name, value in scores.items() if math.isfinite(value)}
