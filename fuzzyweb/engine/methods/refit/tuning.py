"""Levenberg-Marquardt steps on a model's parameters, and then round numbers.

The steps lower the negative log likelihood plus a normal prior around the model as it was given, so
what the rows say little about stays where a person put it. The Jacobian is taken by finite
differences through the model's own parts, and so serves every shape, operator and reasoning.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.glm.rounding import roundest
from fuzzyweb.engine.methods.refit.parameters import Parameters
from fuzzyweb.engine.methods.refit.response import Response
from fuzzyweb.engine.methods.refit.rows import RefitRows
from fuzzyweb.engine.methods.refit.settings import Locks
from fuzzyweb.engine.model.rule_base import RuleBase

MOST_STEPS, MOST_TRIALS, MOST_ROUNDS = 30, 12, 8
FIRST_DAMPING, STIFF = 0.01, 1e6
# A step that gains less log likelihood than this, or than this for each row, is the last.
SMALLEST_GAIN, SMALLEST_GAIN_A_ROW = 0.05, 1e-4
NUDGE = 1e-6  # of a parameter's spread
JUMP = 0.01  # in a row's sum
EVALUATIONS_A_REPORT = 20
ROUNDING_LOSS = 0.05  # in log likelihood, for each parameter
FINEST_CORNER, COARSEST = 0.01, 0.1  # how far rounding moves a parameter, in its spreads
RETREAT = (1, 0.9, 0.75, 0.5, 0.25, 0)  # shares of the way from the start, for one that offends


class Progress(NamedTuple):
    model: RuleBase  # the best so far
    evaluations: int  # since the last report


Stage = Generator[Progress, None, RuleBase]  # reports as it goes, and returns its best model


def tuned(model: RuleBase, rows: RefitRows, locks: Locks, *, with_terms: bool) -> Stage:
    """The model with its unlocked conclusions fitted to the rows, and if asked its terms too."""
    parameters = Parameters(Response(model, rows), locks, with_terms)
    if not (is_free := parameters.lows < parameters.highs).any():
        return model
    values, damping = parameters.start, FIRST_DAMPING
    now = Response(parameters.model_at(values, is_free), rows)
    best, best_values, least = model, values, rows.score(model)
    for _ in range(MOST_STEPS):
        scores, information = yield from _derivatives(parameters, now, values, best)
        hessian = information + np.eye(len(values))
        descent = scores - (values - parameters.start) / parameters.spreads
        cost, gain = now.misfit.loss + _prior(parameters, values), 0.0
        extra_damping = np.zeros(len(values))  # for the parameters that have offended
        for _ in range(MOST_TRIALS):
            damped = hessian + np.diag((damping + extra_damping) * hessian.diagonal())
            trial = _step(parameters, values, damped, descent)
            response, offends = parameters.tried(trial, is_free)
            if not response:
                extra_damping[offends] = 10 * extra_damping[offends] + 1
            elif (gain := cost - response.misfit.loss - _prior(parameters, trial)) > 0:
                values, now, damping = trial, response, damping / 5
                break
            else:
                damping *= 5
        if (score := rows.score(now.model)) <= least:
            best, best_values, least = now.model, values, score
        yield Progress(best, 1)
        if not gain > max(SMALLEST_GAIN, SMALLEST_GAIN_A_ROW * rows.loss.size):
            break
    return _rounded(parameters, best_values, hessian.diagonal())


def _prior(parameters: Parameters, values: Floats) -> float:
    return float(np.sum(((values - parameters.start) / parameters.spreads) ** 2)) / 2


def _derivatives(
    parameters: Parameters, now: Response, values: Floats, best: RuleBase
) -> Generator[Progress, None, tuple[Floats, Floats]]:
    """The loss's negative gradient and its Gauss-Newton Hessian, for moves of one spread.

    To first order a parameter acts as a rule would whose degrees were its column of the Jacobian.
    """
    columns, owners, outputs = [], [], []
    free = np.flatnonzero(parameters.lows < parameters.highs).tolist()
    for count, at in enumerate(free, 1):
        nudged = values.copy()
        nudged[at] += NUDGE * parameters.spreads[at]
        changes = parameters.changes(now.model, nudged, [at])
        for output, shift in now.shifts(changes, list(parameters.list[at].rules)).items():
            # A row that the nudge alone has covered, or uncovered, jumps. That is no slope.
            columns.append(np.where(abs(shift) > JUMP, 0, shift / NUDGE).astype(np.float32))
            owners.append(at)
            outputs.append(output)
        if count % EVALUATIONS_A_REPORT == 0 or count == len(free):
            yield Progress(best, (count - 1) % EVALUATIONS_A_REPORT + 1)
    jacobian, loss = np.array(columns).T, now.rows.loss.with_outputs(np.array(outputs))
    owned = np.equal.outer(np.arange(len(values)), owners) / np.sqrt(now.misfit.dispersion)
    scores = owned @ loss.scores(jacobian, now.misfit) / np.sqrt(now.misfit.dispersion)
    return scores, owned @ loss.information(jacobian, now.misfit) @ owned.T


def _step(parameters: Parameters, values: Floats, hessian: Floats, descent: Floats) -> Floats:
    """Newton's step, where `descent` is the negative gradient.

    Each limit that the step passes becomes a stiff quadratic penalty, and it is taken again.
    """
    spreads, lows, highs = parameters.spreads, parameters.lows, parameters.highs
    hessian, descent, stiffness = hessian.copy(), descent.copy(), STIFF * hessian.diagonal()
    gaps, is_held = list(parameters.gaps), np.zeros(len(values), bool)
    for _ in range(MOST_ROUNDS):
        trial = values + spreads * np.linalg.solve(hessian, descent)
        passed = np.flatnonzero(((trial < lows) | (trial > highs)) & ~is_held)
        trial = trial.clip(lows, highs)
        closed = [
            (lower, upper, gap) for lower, upper, gap in gaps if trial[upper] - trial[lower] < gap
        ]
        if not len(passed) and not closed:
            break
        is_held[passed] = True
        hessian[passed, passed] += stiffness[passed]
        descent[passed] += (stiffness * (trial - values) / spreads)[passed]
        for lower, upper, gap in closed:  # The corners of one scale have the same spread.
            pair, signs = [lower, upper], np.array([-1, 1])
            penalty, shortfall = stiffness[pair].max(), gap - values[upper] + values[lower]
            hessian[np.ix_(pair, pair)] += penalty * np.outer(signs, signs)
            descent[pair] += penalty * signs * shortfall / spreads[lower]
            gaps.remove((lower, upper, gap))
    return trial


def _rounded(parameters: Parameters, values: Floats, curvatures: Floats) -> RuleBase:
    """Each number with the fewest digits that cost next to nothing, or as it was if that does."""
    start, finest = parameters.start, FINEST_CORNER * parameters.shapes_a_term
    slack = np.sqrt(2 * ROUNDING_LOSS / curvatures).clip(finest, COARSEST) * parameters.spreads
    retreats = np.zeros(len(values), int)
    while True:
        wanted, rounded = start + np.take(RETREAT, retreats) * (values - start), start.copy()
        for at in np.flatnonzero(abs(wanted - start) > slack):
            each, leeway = parameters.list[at], slack[at] / (1 + retreats[at])
            low, high = max(wanted[at] - leeway, each.low), min(wanted[at] + leeway, each.high)
            rounded[at] = roundest(low, wanted[at], high)
            if each.is_whole:
                rounded[at] = min(max(round(rounded[at]), np.ceil(each.low)), np.floor(each.high))
        response, offends = parameters.tried(rounded, rounded != start)
        if response:
            return response.model
        retreats[offends & (rounded != start)] += 1
