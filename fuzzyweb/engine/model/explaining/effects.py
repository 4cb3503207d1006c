"""An input's effect: what its own rules together do at each of its values, other things equal.

It is measured from the average training row, in the units in which rules add up. Exceptions are no
part of it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.explaining.contributions import attribution_of
from fuzzyweb.engine.model.explaining.grouping import grouping
from fuzzyweb.engine.model.explaining.histograms import Histogram, histogram_of
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.table import UNSEEN

CURVE_STEPS = 80
MOST_CLASSES = 6  # in one effect; those that it moves most are kept


class Group(NamedTuple):
    """Categories that have the same effect, or the blanks."""

    places: list[int]  # among the effect's cells, the commonest first
    names: list[str]
    share: float  # of the rows, or NaN if they are not known


class Effect(NamedTuple):
    """Two classes have one curve, as a number has. More classes have one each."""

    input: int
    variable: Input
    rules: list[int]  # the positions of its rules, in the order in which they are read
    histogram: Histogram
    cells: Floats  # numbers in order or every category, and last a blank if that is worth showing
    labels: list[int]  # for each curve, the class that it is about
    curves: Floats  # curves x cells
    others: list[Floats]  # the same curves of other models, such as those of the folds

    @property
    def groups(self) -> list[Group]:
        """Of categories: in their own order if they have one, and else the highest effect first."""
        rows, variable = self.histogram, self.variable
        counts = np.append(rows.counts, rows.n_blank)
        members: dict[tuple, list[int]] = defaultdict(list)
        figures, run = self.curves.round(12).T.tolist(), 0
        for place in range(len(variable.labels)):
            run += variable.is_ordered and figures[place] != figures[place - 1]
            members[run, *(-figure for figure in figures[place])].append(place)
        ordered = [members[key] for key in sorted(members)]
        if not variable.is_ordered:
            ordered = [sorted(places, key=lambda place: -counts[place]) for places in ordered]
        if np.isnan(self.cells[-1]):
            ordered.append([len(self.cells) - 1])
        return [
            Group(
                places,
                [variable.value_words(self.cells[place]) for place in places],
                counts[places].sum() / (counts.sum() or np.nan),
            )
            for places in ordered
        ]


def effects(
    model: InferenceSystem,
    columns: Sequence[Floats] | None = None,
    weights: Floats | None = None,
    others: Sequence[InferenceSystem] = (),
    given: Mapping[int, Histogram] | None = None,
) -> list[Effect]:
    """The effect of each input that has rules of its own, the strongest first.

    Args:
        model: The model. It has effects only if its rules add up or multiply.
        columns: Rows for the histograms, as `RuleBase.read` gives them.
        weights: How much each of those rows counts.
        others: Models of the same target. Those on another scale are left out.
        given: By input, a histogram to use in place of that of the rows.
    """
    if not (groups := grouping(model)):
        return []
    by_input = groups.by_input
    histograms = {
        index: (given or {}).get(index)
        or histogram_of(model.inputs[index], columns[index] if columns else None, weights)
        for index in by_input
    }
    cells = {index: _cells(model, index, rows) for index, rows in histograms.items()}
    own = own_parts(model, cells)
    theirs = [_as_other(model, other, cells) for other in others if _is_alike(model, other)]
    found = []
    for index, rules in by_input.items():
        kept = np.sort(np.argsort(-np.ptp(own[index], axis=1), kind="stable")[:MOST_CLASSES])
        labels = kept.tolist() if len(model.classes) > 2 else [model.positive]
        others_curves = [each[index][kept] for each in theirs]
        about = index, model.inputs[index], rules, histograms[index]
        found.append(Effect(*about, cells[index], labels, own[index][kept], others_curves))
    return found


def own_parts(model: InferenceSystem, cells: Mapping[int, Floats]) -> dict[int, Floats]:
    """By input, curves x cells: what its own rules do at these cells of it."""
    length = max(map(len, cells.values()), default=0)
    columns = [
        np.resize(cells.get(index, float(variable.fill)), length)
        for index, variable in enumerate(model.inputs)
    ]
    by_row = attribution_of(model).contributions(columns, with_exceptions=False)
    parts = np.atleast_3d(by_row).transpose(1, 2, 0)
    by_input = dict(zip(model.used_inputs, parts, strict=True))
    nothing = np.zeros(parts.shape[1:])
    return {index: by_input.get(index, nothing)[:, : len(each)] for index, each in cells.items()}


def _cells(model: InferenceSystem, index: int, rows: Histogram) -> Floats:
    variable, cells = model.inputs[index], model.inputs[index].centres
    if scale := variable.scale:
        low, high = rows.window
        knots = np.concatenate([[], *(term.outline.knots for term in scale.terms)])
        beside = np.add.outer(knots, np.array([-1e-6, 0, 1e-6]) * (high - low))  # for sheer sides
        cells = np.union1d(beside.clip(low, high), np.linspace(low, high, CURVE_STEPS))
    asks = any(each.input == index and not each.terms for each in model.distinct_conditions)
    return np.append(cells, np.nan) if asks or rows.n_blank else cells


def _is_alike(model: InferenceSystem, other: InferenceSystem) -> bool:
    return type(other.reasoning) is type(model.reasoning) and other.classes == model.classes


def _as_other(
    model: InferenceSystem, other: InferenceSystem, cells: Mapping[int, Floats]
) -> dict[int, Floats]:
    """The other model's `own_parts` at the same values. It may lack an input or a category."""
    positions = {variable.name: at for at, variable in enumerate(other.inputs)}
    sign = -1 if model.positive_class != other.positive_class else 1
    matched, their_cells = {}, {}
    for index, values in cells.items():
        variable = model.inputs[index]
        at = positions.get(variable.name)
        if at is None or bool(other.inputs[at].labels) != bool(variable.labels):
            continue
        matched[index], their_cells[at] = at, values.copy()
        codes = {label: code for code, label in enumerate(other.inputs[at].labels)}
        their_cells[at][: len(variable.labels)] = [codes.get(x, UNSEEN) for x in variable.labels]
    parts = own_parts(other, their_cells)
    n_curves = len(model.classes) if len(model.classes) > 2 else 1
    return {
        index: sign * parts[matched[index]] if index in matched else np.zeros((n_curves, len(each)))
        for index, each in cells.items()
    }
