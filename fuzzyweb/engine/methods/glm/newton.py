"""The weights of a set of rules, by Newton's method on the loss and a normal prior."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.glm.losses import Loss, Misfit

MOST_STEPS, MOST_HALVINGS = 30, 12
CLOSE_ENOUGH = 0.01  # the gain in log likelihood that is not worth another step
FAR = 1.0  # the gain that is worth a new Hessian
ROUNDING = 2e-6  # of a Hessian that was summed in single precision


class Solution(NamedTuple):
    weights: Floats
    cost: float  # the loss and the prior together
    misfit: Misfit
    gradient: Floats  # of the cost
    hessian: Floats
    curvatures: Floats  # the rows' curvatures in that Hessian, which may be a step old


def fit_weights(loss: Loss, degrees: Floats, prior: Floats, near: Misfit | Floats) -> Solution:
    """Minimise loss + weightsᵀ prior weights / 2.

    Args:
        loss: Holds the rows' targets.
        degrees: Rows x rules. A start is a rule whose degree is always 1.
        prior: Rules x rules: the inverse of the prior's covariance.
        near: The weights to begin with, or the misfit of other rules whose sums to begin near.
    """

    def evaluated(weights: Floats) -> tuple[float, Misfit]:
        misfit = loss.misfit(loss.sums(degrees, weights))
        return misfit.loss + float(weights @ prior @ weights) / 2, misfit

    def hessian_at(dispersion: float) -> Floats:
        return (information + np.diag(ROUNDING * information.diagonal())) / dispersion + prior

    anchor = near if isinstance(near, Misfit) else evaluated(near)[1]
    information = loss.information(degrees, anchor)
    if isinstance(near, Misfit):
        pull = (near.curvatures * near.sums) @ degrees / near.dispersion
        weights = np.linalg.solve(hessian_at(near.dispersion), pull)
    else:
        weights = near
    cost, misfit = evaluated(weights)
    for count in range(MOST_STEPS + 1):
        gradient = prior @ weights - loss.scores(degrees, misfit) / misfit.dispersion
        step = -np.linalg.solve(hessian := hessian_at(misfit.dispersion), gradient)
        if (gain := -step @ gradient / 2) < CLOSE_ENOUGH or count == MOST_STEPS:
            break
        if count and (gain > FAR or count % 3 == 0) and misfit.curvatures is not anchor.curvatures:
            anchor = misfit
            information = loss.information(degrees, anchor)
            step = -np.linalg.solve(hessian := hessian_at(misfit.dispersion), gradient)
        trials = (weights + step / 2**halvings for halvings in range(MOST_HALVINGS))
        tried = ((trial, *evaluated(trial)) for trial in trials)
        if not (better := next((each for each in tried if each[1] < cost), None)):
            break
        weights, cost, misfit = better
    return Solution(weights, cost, misfit, gradient, hessian, anchor.curvatures)
