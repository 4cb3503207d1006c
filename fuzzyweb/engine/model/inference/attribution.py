"""How far each input moves a row from the average training row, where rules add up.

A rule gives its amount times its degree, so it moves a row by its amount times how far the degree
lies from its mean. That is the same however the rule is phrased. A rule that reads several inputs
shares this among them by Shapley values.
"""

import hashlib
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.consequents import Cells
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.inference.circuit import Circuit
from fuzzyweb.engine.model.inference.norms import Conjunction, Disjunction
from fuzzyweb.engine.model.parts import field_values, part
from fuzzyweb.engine.model.reasoning.additive import Additive
from fuzzyweb.engine.model.rules import Antecedent, Join, Leaf, Rule
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary

ALWAYS = Join("and", ())
MOST_SHARING = 8  # inputs; more than these share a rule equally
VALUES_AT_ONCE = 2**20


@part
class Averages:
    """What a model keeps of its training rows, to measure each case from.

    Attributes:
        means: The mean degree of each rule, and of each condition of an exception. The key is a
            digest of what the conditions mean, so an edit can lose a mean but never falsify one.
        ranking: The positions of the inputs that the rules read, the strongest first.
        numbers: For those of them that hold numbers, pairs of the position and the mean cell.
    """

    means: dict[str, float]
    ranking: tuple[int, ...] = ()
    numbers: tuple[tuple[int, float], ...] = ()


class Feature(NamedTuple):
    """A degree or, for a slope of a linear consequent, a degree times an input's cell."""

    antecedent: Antecedent
    slope_of: int | None = None

    @property
    def inputs(self) -> list[int]:
        read = {each.input for each in self.antecedent.conditions}
        return sorted(read if self.slope_of is None else {*read, self.slope_of})

    @property
    def factors(self) -> list["Feature"]:
        """The features of one input each that it is made of."""
        cell = [] if self.slope_of is None else [Feature(ALWAYS, self.slope_of)]
        return [*map(Feature, self.antecedent.conditions), *cell]


class Summand(NamedTuple):
    """A feature, with what it is multiplied by and the bin that it is added to."""

    feature: Feature
    size: float
    bin: int
    is_exception: bool  # whether its rule reads several inputs


class Attribution:
    """Splits the totals of the rules among the inputs that they read.

    Without `averages` that hold for all its rules, it measures from the typical case.
    """

    def __init__(
        self,
        model: Vocabulary,
        rules: Sequence[Rule],
        reasoning: Additive,
        norms: tuple[Conjunction, Disjunction],
        averages: Averages | None,
    ) -> None:
        self._model, self._norms, self._averages = model, norms, averages
        self.reasoning = reasoning
        tally = reasoning.tally(model, rules)
        self.n_bins = len(tally.positions)
        self._offsets = np.array(tally.offsets or np.zeros(self.n_bins))
        self.inputs = sorted({index for rule in rules if rule.enabled for index in rule.inputs})
        self._summands: list[Summand] = []
        self._lines: dict[Feature, int] = {}  # of rules that are off too, as they may be put on
        for rule, bin in zip(rules, tally.bins.tolist(), strict=True):
            for feature, amount in _features(model, reasoning, rule):
                for each in (feature, *(feature.factors if len(feature.inputs) > 1 else ())):
                    self._lines.setdefault(each, len(self._lines))
                if rule.enabled:
                    size = rule.weight * amount
                    self._summands.append(Summand(feature, size, bin, len(rule.inputs) > 1))

    def measured_from(self, averages: Averages | None) -> Self:
        """The same with other averages, and with the circuit that is already built."""
        other = copy(self)
        other._averages = averages
        for name in ("is_measured", "average", "_means"):
            vars(other).pop(name, None)
        return other

    @cached_property
    def is_measured(self) -> bool:
        """Whether it measures from the average training row, and not from the typical case."""
        return bool(self._averages and self._averages.means.keys() >= set(self._keys))

    @cached_property
    def average(self) -> Floats:
        """Each bin's total in the row that is measured from."""
        totals = -self._offsets
        for feature, size, bin, _ in self._summands:
            totals[bin] += size * self._means[self._lines[feature]]
        return totals

    def parts(self, columns: Sequence[Floats], with_exceptions: bool = True) -> Floats:
        """`inputs` x bins x rows. With the exceptions and `average`, they add up to the totals."""
        values = self._circuit.degrees(columns)
        parts = np.zeros((len(self.inputs), self.n_bins, values.shape[1]))
        places = {index: at for at, index in enumerate(self.inputs)}
        for feature, size, bin, is_exception in self._summands:
            if is_exception and not with_exceptions:
                continue
            for index, share in self._shares(feature, values).items():
                parts[places[index], bin] += size * share
        return parts

    def contributions(self, columns: Sequence[Floats], with_exceptions: bool = True) -> Floats:
        """Rows x `inputs`, with a last axis for more than two classes."""
        return self.reasoning.reported(self._model, self.parts(columns, with_exceptions))

    def means_in(self, columns: Sequence[Floats], weights: Floats) -> dict[str, float]:
        """The `Averages.means` of these rows."""
        sums = np.zeros(len(self._lines))
        for rows, cells in self.chunks(columns):
            sums += self._circuit.degrees(cells) @ weights[rows]
        return dict(zip(self._keys, (sums / weights.sum()).tolist(), strict=True))

    def chunks(self, columns: Sequence[Floats]) -> Iterator[tuple[slice, list[Floats]]]:
        """Runs of rows whose `parts` are small enough to hold."""
        size = max(64, VALUES_AT_ONCE // (1 + len(self._lines) + len(self.inputs) * self.n_bins))
        for start in range(0, len(columns[0]), size):
            rows = slice(start, start + size)
            yield rows, [cells[rows] for cells in columns]

    def _shares(self, feature: Feature, values: Floats) -> dict[int, Value]:
        """By input, its part of how far the feature lies from its mean.

        The Shapley values for independent conditions are integrals along the straight path from
        their means to their degrees (Owen, 1972). What these leave over is shared equally.
        """
        inputs, line = feature.inputs, self._lines[feature]
        shares: dict[int, Value] = dict.fromkeys(inputs, 0.0)
        if 1 < len(inputs) <= MOST_SHARING:
            for way, weight in _quadrature(len(inputs)):
                for index in inputs:
                    path = dict.fromkeys(inputs, way)
                    own = self._along(feature, values, path | {index: 1.0})
                    usual = self._along(feature, values, path | {index: 0.0})
                    shares[index] += weight * (own - usual)
        left_over = values[line] - self._means[line] - sum(shares.values())
        return {index: share + left_over / len(inputs) for index, share in shares.items()}

    def _along(self, feature: Feature, values: Floats, path: Mapping[int, float]) -> Value:
        """The feature, with each input's factors that far along from their means to `values`."""

        def factor(each: Feature, index: int) -> Value:
            mean = self._means[self._lines[each]]
            return mean + path[index] * (values[self._lines[each]] - mean)

        degree = feature.antecedent.fold(_Chances(lambda leaf: factor(Feature(leaf), leaf.input)))
        if feature.slope_of is None:
            return degree
        return degree * factor(Feature(ALWAYS, feature.slope_of), feature.slope_of)

    @cached_property
    def _means(self) -> Floats:
        if self._averages and self.is_measured:
            return np.array([self._averages.means[key] for key in self._keys])
        typical = [np.array([float(variable.fill)]) for variable in self._model.inputs]
        return self._circuit.degrees(typical)[:, 0]

    @cached_property
    def _circuit(self) -> Circuit:
        inputs = self._model.inputs
        cells = {
            line: partial(_filled, inputs[feature.slope_of], feature.slope_of)
            for feature, line in self._lines.items()
            if feature.slope_of is not None
        }
        return Circuit(inputs, [each.antecedent for each in self._lines], *self._norms, cells)

    @cached_property
    def _keys(self) -> list[str]:
        meaning = _Meaning(self._model.inputs, self._norms)
        texts = (
            json.dumps([each.antecedent.fold(meaning), meaning.of_input(each.slope_of)])
            for each in self._lines
        )
        return [hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts]


def _features(
    model: Vocabulary, reasoning: Additive, rule: Rule
) -> Iterable[tuple[Feature, float]]:
    """Each feature of a rule, with its amount."""
    if not rule.consequent.inputs:
        return [(Feature(rule.antecedent), reasoning.amount(model, rule, ()))]
    intercept, slopes = rule.consequent.coefficients
    amounts: dict[int | None, float] = {None: intercept, **slopes}  # type: ignore[dict-item]
    return [(Feature(rule.antecedent, index), amount) for index, amount in amounts.items()]


def _filled(variable: Input, index: int, cells: Cells) -> Value:
    return variable.filled(cells[index])


@cache
def _quadrature(n_inputs: int) -> list[tuple[float, float]]:
    """Gauss's points from 0 to 1 and their weights, exact for a product of so many inputs."""
    points, weights = np.polynomial.legendre.leggauss(math.ceil(n_inputs / 2))
    return list(zip((points + 1) / 2, weights / 2, strict=True))


@dataclass
class _Chances:
    """The `Logic` of independent events."""

    chance: Callable[[Leaf], Value]

    def condition(self, condition: Leaf) -> Value:
        return self.chance(condition)

    def negation(self, part: Value) -> Value:
        return 1 - part

    def conjunction(self, parts: Sequence[Value]) -> Value:
        return math.prod(parts)

    def disjunction(self, parts: Sequence[Value]) -> Value:
        return 1 - math.prod(1 - part for part in parts)


@dataclass
class _Meaning:
    """The `Logic` that lists all that an antecedent's degree depends on, and so no name."""

    inputs: Sequence[Input]
    norms: tuple[Conjunction, Disjunction]

    def of_input(self, index: int | None) -> list[Any]:
        if index is None:
            return []
        variable = self.inputs[index]
        limits = variable.span if variable.is_clamped else None
        return [index, variable.fill if variable.fills_blanks else None, limits]

    def condition(self, condition: Leaf) -> list[Any]:
        variable, terms = self.inputs[condition.input], condition.terms
        if not (scale := variable.scale):
            return [self.of_input(condition.input), [variable.labels[term] for term in terms]]
        ends = [field_values(scale.terms[at]) | {"name": ""} for at in terms[:1] + terms[-1:]]
        return [self.of_input(condition.input), ends]

    def negation(self, part: list[Any]) -> list[Any]:
        return ["not", part]

    def conjunction(self, parts: Sequence[list[Any]]) -> list[Any]:
        return [self.norms[0], *parts]

    def disjunction(self, parts: Sequence[list[Any]]) -> list[Any]:
        return [self.norms[1], *parts]
