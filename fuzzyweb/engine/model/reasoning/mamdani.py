"""The answer as the balance point of the output terms that the rules raise."""

import math
from collections.abc import Sequence
from dataclasses import field
from functools import lru_cache
from typing import Literal

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.consequents import Cells, Consequent, OutputTerm
from fuzzyweb.engine.model.formulas import Expression, Value, is_symbolic, named
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.reasoning.base import Competing, Evidence
from fuzzyweb.engine.model.reasoning.centroid import Pieces
from fuzzyweb.engine.model.reasoning.summed_centroid import summed_centroids
from fuzzyweb.engine.model.reasoning.tally import MAXIMUM, SUM, Tally
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.output import Output
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary


@part
class Mamdani(Competing):
    """Each rule's output term is cut off at its strength, or scaled by it (the implication). The
    answer is the centroid of their maximum, or of their sum (the aggregation).

    For classes, the one that lies nearest to the centroid wins.
    """

    kind: Literal["centroid"] = field(default="centroid", kw_only=True)
    otherwise: float
    implication: Literal["minimum", "product"] = "minimum"
    aggregation: Literal["maximum", "sum"] = "maximum"

    consequents = (OutputTerm,)

    def check(self, model: Vocabulary) -> None:
        require(model.output, "A centroid needs output terms.")
        self.check_otherwise(model)

    def tally(self, model: Vocabulary, rules: Sequence[Rule]) -> Tally:
        terms = tuple(rule.consequent.position for rule in rules)  # type: ignore[union-attr]
        if (self.implication, self.aggregation) == ("minimum", "sum") and rules:
            # A term that is cut off twice is not the term cut off at the sum: a bin for each rule.
            return Tally(np.arange(len(rules)), terms, SUM)
        aggregation = SUM if self.aggregation == "sum" else MAXIMUM
        return Tally(np.array(terms, np.int64), tuple(range(len(model.choices))), aggregation)

    def amount(self, model: Vocabulary, rule: Rule, cells: Cells) -> Value:
        return 1.0

    def evidence(
        self, model: Vocabulary, tally: Tally, totals: Sequence[Value], strength: Value
    ) -> Evidence:
        point = self._centroid(model, tally, totals)
        covered = np.logical_not(np.isnan(point))
        if not model.classes:
            return Evidence([np.where(covered, point, self.otherwise)], covered, point)
        assert model.output is not None
        classes = range(len(model.classes))
        between = np.interp(point, model.output.class_positions, classes)
        place = named("class_place", np.where(covered, between, self.otherwise))
        return Evidence(
            [np.maximum(1 - abs(place - each), 0.0) for each in classes], covered, point
        )

    def _centroid(self, model: Vocabulary, tally: Tally, heights: Sequence[Value]) -> Value:
        """NaN where there is no area."""
        assert model.output is not None
        pieces = Pieces.of(model.output)
        is_cut, is_summed = self.implication == "minimum", self.aggregation == "sum"
        if is_symbolic(*heights):
            operands = model.output, pieces.edges, tally.positions, is_cut, is_summed
            return named("centroid", Expression("centroid", *operands))
        if is_summed:
            return summed_centroids(model.output, tally.positions, np.asarray(heights), is_cut)
        return pieces.centroids(np.asarray(heights), is_cut)

    def lone_answer(self, model: Vocabulary, consequent: Consequent) -> float:
        """Only the part of a term that lies within the output's range has weight."""
        assert model.output is not None and consequent.choice is not None
        point = _lone_centroids(model.output)[consequent.choice]
        if math.isnan(point):
            return self.otherwise
        return model.output.nearest_class(point) if model.classes else point

    def idle_terms(self, model: Vocabulary) -> list[int]:
        """Those with no area: a single point, or a term outside the range."""
        assert model.output is not None
        return np.flatnonzero(np.isnan(_lone_centroids(model.output))).tolist()

    def shape(self, degrees: Floats, heights: Floats) -> Floats:
        """The outline that is balanced, from each bin's height and its term's degrees along it."""
        imply = np.minimum if self.implication == "minimum" else np.multiply
        implied = imply(degrees, heights[:, None])
        return implied.sum(axis=0) if self.aggregation == "sum" else implied.max(axis=0)


@lru_cache(maxsize=16)
def _lone_centroids(output: Output) -> list[float]:
    """The centroid of each term at full height, or NaN for one that lies outside the range."""
    return Pieces.of(output).centroids(np.eye(len(output.terms)), is_cut=False).tolist()
