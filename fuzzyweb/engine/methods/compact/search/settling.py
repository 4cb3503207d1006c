"""The final weights of the rules that a search has found."""

from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.search.draft import (
    Draft,
    Part,
    Sketch,
    block_diagonal,
    prior_of,
    rules_of,
)
from fuzzyweb.engine.methods.glm.losses import Loss, SoftmaxLoss
from fuzzyweb.engine.methods.glm.newton import Solution, fit_weights

SHRINKAGE = 2.5

Plan = tuple[Sketch, ...]  # one for a number or two classes, and otherwise one for each class


def settled(sample: Sample, loss: Loss, plan: Plan) -> tuple[Plan, Solution]:
    """The plan with its final weights, of which those that may be luck are shrunk.

    A weight of z standard errors is divided by about 1 + SHRINKAGE / z² (Breiman, 1995).
    """
    if isinstance(loss, SoftmaxLoss):
        degrees = sample.design([rule for sketch in plan for rule in rules_of(sketch.parts)])
        plan, solution = fit_classes(loss, degrees, plan)
        return fit_classes(loss, degrees, _with_shrinkage(plan, solution, 1.0))
    draft = Draft.of(sample, loss, plan[0])
    inflation = draft.rows.variances.sum() / draft.rows.curvatures.sum()
    (sketch,) = _with_shrinkage((draft.sketch,), draft.solution, float(inflation))
    draft = replace(draft, parts=sketch.parts).with_loss(loss, sketch.weights)
    return (draft.sketch,), draft.solution


def _with_shrinkage(plan: Plan, solution: Solution, inflation: float) -> Plan:
    variances = inflation * np.linalg.inv(solution.hessian).diagonal()
    ridges = iter(SHRINKAGE * inflation / np.maximum(solution.weights**2, variances + 1e-30))

    def shrunk(part: Part) -> Part:
        return replace(part, prior=part.prior + np.diag([next(ridges) for _ in part.rules]))

    sketches = []
    for parts, weights in plan:
        next(ridges)  # The start is free.
        sketches.append(Sketch(tuple(map(shrunk, parts)), weights))
    return tuple(sketches)


def fit_classes(loss: SoftmaxLoss, degrees: Floats, plan: Plan) -> tuple[Plan, Solution]:
    """Fit the rules of all classes together, from the degrees of them all."""
    counts = [len(sketch.weights) for sketch in plan]
    loss = loss.with_outputs(np.repeat(np.arange(len(plan)), counts))
    prior = block_diagonal([prior_of(sketch.parts) for sketch in plan])
    solution = fit_weights(loss, degrees, prior, np.concatenate([each.weights for each in plan]))
    pairs = zip(plan, np.split(solution.weights, np.cumsum(counts)[:-1]), strict=True)
    return tuple(Sketch(sketch.parts, weights) for sketch, weights in pairs), solution
