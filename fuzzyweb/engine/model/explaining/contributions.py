"""Each input's contribution to each row's answer, where rules add up or multiply."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.inference.attribution import Attribution, Averages
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.reasoning.additive import Line

M = TypeVar("M", bound=InferenceSystem)


class Yardstick(NamedTuple):
    """The value that an input's cells are compared with in words: "above the usual 12"."""

    word: str
    cell: float
    pushes: Floats  # for each row, what that value would do


class Moves(NamedTuple):
    """What takes each row from the average one to its answer."""

    line: Line
    pushes: Floats  # `used_inputs` x rows, along that line
    yardsticks: list[Yardstick | None]  # for each of those inputs


def attribution_of(model: InferenceSystem) -> Attribution:
    """The model's `attribution`. One whose rules compete raises `InputError`."""
    if not model.attribution:
        raise InputError(
            "Only rules that add up or multiply have a contribution for each input."
            " In this model the rules compete: `explain` gives those that decide a case."
        )
    return model.attribution


def contributions(model: InferenceSystem, columns: Sequence[Floats]) -> Floats:
    """Rows x `used_inputs`, with a last axis for more than two classes."""
    attribution = attribution_of(model)
    chunks = [cells for _, cells in attribution.chunks(columns)] or [list(columns)]
    return np.concatenate([attribution.contributions(cells) for cells in chunks])


def moves(model: InferenceSystem, columns: Sequence[Floats], answers: np.ndarray) -> Moves:
    """For a few rows, with the answers that `infer` gave for them."""
    attribution = attribution_of(model)
    average, parts = attribution.average, attribution.parts(columns)
    line = attribution.reasoning.line(model, average, average[:, None] + parts.sum(axis=0), answers)
    return Moves(line, np.einsum("ibr,br->ir", parts, line.weights), _yardsticks(model, line))


def _yardsticks(model: InferenceSystem, line: Line) -> list[Yardstick | None]:
    """A number's median or its mean: the mean, only if that is far nearer to doing nothing."""
    attribution = attribution_of(model)
    means = dict(model.averages.numbers) if model.averages and attribution.is_measured else {}
    pairs = [np.array([v.fill, means.get(at, v.fill)], float) for at, v in enumerate(model.inputs)]
    own_parts = attribution.parts(pairs, with_exceptions=False)
    found: list[Yardstick | None] = []
    for index, parts in zip(model.used_inputs, own_parts, strict=True):
        sizes = np.abs(attribution.reasoning.reported(model, parts[None])).reshape(2, -1)
        at, word = (1, "average") if sizes[1].sum() < sizes[0].sum() / 2 else (0, "usual")
        yardstick = Yardstick(word, pairs[index][at], parts[:, at] @ line.weights)
        found.append(yardstick if model.inputs[index].usual_cells else None)
    return found


def strengths(attribution: Attribution, columns: Sequence[Floats], weights: Floats) -> Floats:
    """For each input that the rules read, the mean size of its contribution."""
    sums = np.zeros(len(attribution.inputs))
    for rows, cells in attribution.chunks(columns):
        sizes = np.abs(attribution.contributions(cells))
        sums += weights[rows] @ (sizes.mean(axis=2) if sizes.ndim > 2 else sizes)
    return sums / weights.sum()


def averaged(model: M, columns: Sequence[Floats], weights: Floats) -> M:
    """The model with these rows' averages to measure from."""
    attribution = attribution_of(model)
    means = attribution.means_in(columns, weights)
    sizes = strengths(attribution.measured_from(Averages(means)), columns, weights)
    numbers: list[tuple[int, float]] = []
    for index in model.used_inputs:
        is_known = np.isfinite(columns[index])
        if model.inputs[index].scale and weights[is_known].any():
            mean = np.average(columns[index][is_known], weights=weights[is_known])
            numbers += [(index, float(mean))] if np.isfinite(mean) else []
    ranking = tuple(model.used_inputs[at] for at in np.argsort(-sizes, kind="stable"))
    return model.with_averages(Averages(means, ranking, tuple(numbers)))
