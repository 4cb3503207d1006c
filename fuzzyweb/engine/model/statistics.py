"""What each rule and each input does for a model, measured on rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.model.inference import Tally, tally_of
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables import CategoryInput, Gaussian

CHUNK_CELLS = 2**18
BELL_FOOT = 0.01  # A bell never reaches 0, so with bells a rule covers a row from this degree on.


class RuleStatistics(NamedTuple):
    """Arrays with an entry for each rule. A score is the accuracy, or else the RMSE."""

    support: Ints  # the rows that it covers
    # The share of those rows that are of its class (or are not, for evidence against), or the mean
    # distance from its value (the model's, where rules add up). Rows count by their degree.
    fit: Floats
    without: Floats  # the model's score with this rule switched off
    score: float  # the model's score as it is
    n_rows: int


def rule_statistics(
    model: RuleBase, columns: Sequence[Floats], truth: np.ndarray
) -> RuleStatistics:
    """`truth` is in the form of the model's answers, with none missing."""
    n_rules, n_rows = len(model.rules), len(truth)
    answers = model.infer(columns).answers
    losses, tally = _losses(model, answers, truth), tally_of(model, model.rules)
    says = np.array([verdict(model, rule) for rule in model.rules], float)
    against = np.array([rule.weight < 0 for rule in model.rules], bool)
    enabled = np.array([rule.enabled for rule in model.rules], bool)
    support, (mass, fit, change) = np.zeros(n_rules, int), np.zeros((3, n_rules))
    foot = BELL_FOOT if _has_bells(model) else 0
    size = max(16, CHUNK_CELLS // max(n_rules * tally.n_bins, 1))
    for start in range(0, n_rows, size):
        degrees = model.degrees([cells[start : start + size] for cells in columns])
        rules, places = np.nonzero(degrees)
        degree, rows = degrees[rules, places], start + places
        if model.classes:
            measure = (says[rules] == truth[rows]) != against[rules]
        else:
            measure = np.abs((answers[rows] if model.additive else says[rules]) - truth[rows])
        degrees[~enabled] = 0
        others = _answers_without(model, tally, degrees, rules, places)
        support += np.bincount(rules[degree > foot], minlength=n_rules)
        mass += np.bincount(rules, degree, n_rules)
        fit += np.bincount(rules, degree * measure, n_rules)
        change += np.bincount(rules, _losses(model, others, truth[rows]) - losses[rows], n_rules)
    fit = np.divide(fit, mass, out=np.full(n_rules, np.nan), where=support > 0)
    mean_loss = np.maximum(losses.sum() + np.append(change, 0), 0) / n_rows
    scores = 1 - mean_loss if model.classes else np.sqrt(mean_loss)
    return RuleStatistics(support, fit, scores[:-1], float(scores[-1]), n_rows)


def verdict(model: RuleBase, rule: Rule) -> float:
    """The number or the position of the class that a rule stands for, or the amount it adds."""
    if rule.consequent is None:
        return rule.weight
    value = model.value_of(rule)
    if model.output and model.classes:
        return int(np.abs(np.array(model.output.class_positions) - value).argmin())
    return value


def _losses(model: RuleBase, answers: np.ndarray, truth: np.ndarray) -> Floats:
    return (answers != truth).astype(float) if model.classes else (answers - truth) ** 2


def _has_bells(model: RuleBase) -> bool:
    numbers = [each for each in model.inputs if not isinstance(each, CategoryInput)]
    return any(isinstance(variable.terms[0], Gaussian) for variable in numbers)


def _answers_without(
    model: RuleBase, tally: Tally, degrees: Floats, rules: Ints, rows: Ints
) -> np.ndarray:
    """For each pair of a rule and a row, the answer that all the other rules give for that row."""
    combine = np.maximum if tally.keep_largest else np.add
    gains = degrees * tally.gains[:, None]
    totals = np.zeros((tally.n_bins, degrees.shape[1]))
    for index in np.unique(tally.bins):
        own = tally.bins == index
        totals[index] = combine.reduce(gains[own])
        gains[own] = _all_but_each(combine, gains[own])
    totals = totals[:, rows].copy(order="C")
    totals[tally.bins[rules], np.arange(len(rules))] = gains[rules, rows]
    strength = _all_but_each(np.add, degrees * tally.weights[:, None])[rules, rows]
    return model.reasoner.decide(model.reasoner.reason(totals, strength)[0])


def _all_but_each(combine: np.ufunc, values: Floats) -> Floats:
    """Those before each line with those after it. Subtraction would lose the faint ones."""
    others = np.zeros_like(values)
    others[1:] = combine.accumulate(values[:-1])
    others[:-1] = combine(others[:-1], combine.accumulate(values[:0:-1])[::-1])
    return others


def importances(model: RuleBase, columns: Sequence[Floats]) -> Floats:
    """Each input's share of how far the answers move when one input's cells are shuffled."""

    def outputs(cells: Sequence[Floats]) -> Floats:
        answers, _, shares = model.infer(cells, with_shares=True)
        return answers if shares is None else shares

    usual, moved = outputs(columns), np.zeros(len(model.inputs))
    order = np.random.default_rng(0).permutation(len(columns[0]))
    for index in model.used_inputs:
        shuffled = [*columns[:index], columns[index][order], *columns[index + 1 :]]
        moved[index] = np.abs(outputs(shuffled) - usual).mean()
    return moved / (moved.sum() or 1)


def spread_rows(model: RuleBase, n_rows: int) -> list[Floats]:
    """Rows that visit every term about equally, to stand in where a model has no data."""
    rng, columns = np.random.default_rng(0), []
    for variable in model.inputs:
        if isinstance(variable, CategoryInput):
            columns.append(rng.integers(len(variable.categories), size=n_rows).astype(float))
        else:
            stops = sorted({variable.low, variable.high, *(term.peak for term in variable.terms)})
            columns.append(np.quantile(stops, rng.random(n_rows)))
    return columns
