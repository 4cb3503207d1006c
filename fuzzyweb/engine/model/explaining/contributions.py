"""Each input's contribution to each row's answer, where rules add up or multiply."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.inference.attribution import Averages
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.reasoning.additive import Additive, Line

M = TypeVar("M", bound=InferenceSystem)


class Moves(NamedTuple):
    """What takes each row from the average one to its answer."""

    line: Line
    pushes: Floats  # `used_inputs` x rows, along that line


def contributions(model: InferenceSystem, columns: Sequence[Floats]) -> Floats:
    """Rows x `used_inputs`, with a last axis for more than two classes."""
    reasoning, attribution = additive(model), model.attribution
    chunks = [cells for _, cells in attribution.chunks(columns)] or [list(columns)]
    return np.concatenate([reasoning.reported(model, attribution.parts(each)) for each in chunks])


def moves(model: InferenceSystem, columns: Sequence[Floats], answers: np.ndarray) -> Moves:
    """For a few rows, with the answers that `infer` gave for them."""
    reasoning, average = additive(model), model.attribution.average
    parts = model.attribution.parts(columns)
    line = reasoning.line(model, average, average[:, None] + parts.sum(axis=0), answers)
    return Moves(line, np.einsum("ibr,br->ir", parts, line.weights))


def strengths(model: InferenceSystem, columns: Sequence[Floats], weights: Floats) -> Floats:
    """For each of the `used_inputs`, the mean size of its contribution."""
    sums = np.zeros(len(model.used_inputs))
    for rows, cells in model.attribution.chunks(columns):
        sizes = np.abs(contributions(model, cells))
        sums += weights[rows] @ (sizes.mean(axis=2) if sizes.ndim > 2 else sizes)
    return sums / weights.sum()


def averaged(model: M, columns: Sequence[Floats], weights: Floats) -> M:
    """The model with these rows' averages to measure from."""
    means = model.attribution.means_in(columns, weights)
    order = np.argsort(
        -strengths(model.with_averages(Averages(means)), columns, weights), kind="stable"
    )
    return model.with_averages(Averages(means, tuple(model.used_inputs[at] for at in order)))


def additive(model: InferenceSystem) -> Additive:
    """Its reasoning, unless its rules compete."""
    if not isinstance(model.reasoning, Additive):
        raise InputError(
            "Only rules that add up or multiply have a contribution for each input."
            " In this model the rules compete: `explain` gives those that decide a case."
        )
    return model.reasoning
