"""A model as mathematics: it takes cells, and gives degrees, answers and words."""

from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY, field
from functools import cached_property
from typing import Self

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formulas import Value, first_largest, named
from fuzzyweb.engine.model.inference.attribution import Attribution, Averages
from fuzzyweb.engine.model.inference.calibration import Calibration
from fuzzyweb.engine.model.inference.circuit import Circuit
from fuzzyweb.engine.model.inference.norms import Conjunction, Disjunction
from fuzzyweb.engine.model.inference.prediction import Prediction
from fuzzyweb.engine.model.inference.totals import Aggregator, Totals
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.reasoning.additive import Additive
from fuzzyweb.engine.model.reasoning.base import Evidence
from fuzzyweb.engine.model.reasoning.kinds import AnyReasoning
from fuzzyweb.engine.model.rules import Leaf, Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.wording.base import Wording
from fuzzyweb.engine.model.wording.kinds import WORDINGS


@part
class InferenceSystem(Vocabulary):
    """Its *columns* have an array of cells for each of its `variables`, as `read` gives them.

    Where the exposure's column is left off, each row has an exposure of 1 and so gets its rate.
    """

    rules: tuple[Rule, ...]
    reasoning: AnyReasoning
    _: KW_ONLY
    conjunction: Conjunction = "minimum"
    disjunction: Disjunction = "maximum"
    # The likeliest class wins, unless one of these two moves the decision. Neither moves a chance.
    threshold: float | None = None  # of two classes, the chance that the positive one must exceed
    class_weights: tuple[float, ...] = ()  # what each class's chance is multiplied by
    # Measured of the model, and changing no answer, so these do not count for equality.
    calibration: Calibration | None = field(default=None, compare=False)
    averages: Averages | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.reasoning.check(self)
        for rule in self.rules:
            self.reasoning.check_rule(self, rule)
            rule.consequent.check(self)
        for each in self.distinct_conditions:
            exists = 0 <= each.input < len(self.inputs)
            require(exists, "A rule names an input that does not exist.")
            each.check(self.inputs[each.input])
        if self.threshold is not None:
            require(len(self.classes) == 2, "Only a model of two classes has a threshold.")
            require(0 < self.threshold < 1, "The threshold must lie between 0 and 1.")
            require(not self.class_weights, "A model has a threshold or class weights, not both.")
        if weights := self.class_weights:
            fits = len(weights) == len(self.classes) and min(weights) > 0
            require(fits, "Each class needs a weight above zero.")
        require(not (self.classes and self.calibration), "Only a number has an interval.")

    @cached_property
    def n_conditions(self) -> int:
        """The size of the model: the conditions of all its rules together."""
        return sum(len(rule.antecedent.conditions) for rule in self.rules)

    @cached_property
    def distinct_conditions(self) -> frozenset[Leaf]:
        return frozenset(each for rule in self.rules for each in rule.antecedent.conditions)

    @cached_property
    def used_inputs(self) -> list[int]:
        """The positions of the inputs that the enabled rules read."""
        return sorted({index for rule in self.rules if rule.enabled for index in rule.inputs})

    @property
    def used_variables(self) -> list[int]:
        """The positions among `variables` of all that an answer needs."""
        return [*self.used_inputs, len(self.inputs)] if self.exposure else self.used_inputs

    @property
    def lacks_averages(self) -> bool:
        """Whether its contributions should be measured from averages that it does not have."""
        return bool(self.rules and self.attribution and not self.attribution.is_measured)

    @cached_property
    def default_answer(self) -> float:
        """The number, or the position of the class, that a row gets when no rule fires."""
        nothing = Totals(np.zeros((len(self.aggregator.tally.positions), 1)), np.zeros(1))
        return np.ravel(self.decide(self.evidence(nothing).values))[0].item()

    @property
    def decision(self) -> tuple[float | None, tuple[float, ...], int]:
        """All that lies between the chances and the answer."""
        return self.threshold, self.class_weights, self.positive

    @property
    def deciding_chance(self) -> float:
        """Of two classes, the chance above which the positive one is the answer."""
        if self.threshold is not None:
            return self.threshold
        weights = self.class_weights or (1.0, 1.0)
        return weights[1 - self.positive] / sum(weights)

    def infer(self, columns: Sequence[Floats], *, with_chances: bool = False) -> Prediction:
        """Answer rows that are given as columns.

        Args:
            columns: For each input its numbers, or its categories' positions, with NaN for a blank.
            with_chances: Whether to work out each class's chance too.
        """
        n_rows, n_classes = len(columns[0]), len(self.classes)
        answers = np.empty(n_rows, np.intp if n_classes else np.float64)
        covered = np.empty(n_rows, np.bool_)
        chances = np.empty((n_classes, n_rows)) if with_chances and n_classes else None
        for rows, totals in self.aggregator.totals(columns):
            evidence = self.evidence(totals)
            answers[rows], covered[rows] = self.decide(evidence.values), evidence.covered
            if chances is not None:
                chances[:, rows] = self.reasoning.chances(evidence.values)
        if self.exposure and len(columns) > len(self.inputs):
            answers *= self.exposure.filled(columns[-1])
        return Prediction(answers, covered, None if chances is None else chances.T)

    def degrees(self, columns: Sequence[Floats]) -> Floats:
        """Rules x rows: how well each antecedent holds, whatever its weight and even if off."""
        are_all_on = len(self.aggregator.positions) == len(self.rules)
        return (self.aggregator if are_all_on else self._every_antecedent).degrees(columns)

    def evidence(self, totals: Totals) -> Evidence:
        return self.reasoning.evidence(self, self.aggregator.tally, *totals)  # type: ignore[arg-type]

    def decide(self, evidence: Sequence[Value]) -> Value:
        """The formula for the number, or for the position of the class."""
        if not self.classes:
            return evidence[0]
        if self.threshold is not None:
            is_above = self.reasoning.chances(evidence)[self.positive] > self.threshold
            return np.where(is_above, self.positive, 1 - self.positive)
        if self.class_weights:
            pairs = zip(self.reasoning.chances(evidence), self.class_weights, strict=True)
            evidence = [named("weighted_chance", chance * weight) for chance, weight in pairs]
        return first_largest(evidence)

    def bounds(self, answers: Value, level: float) -> tuple[Value, Value]:
        """The formulas for the interval around these answers."""
        if self.calibration is None:
            raise InputError(
                "A class has chances, and no interval."
                if self.classes
                else "This model has no interval, as it has not been calibrated on held-out rows."
                " Take a model from compact or from an experiment, before any edit."
            )
        if self.exposure:  # The reasoning's limits are those of the rate.
            return self.calibration.for_counts.bounds(answers, level)
        lower, upper = self.calibration.bounds(answers, level)
        return self.reasoning.limited(lower), self.reasoning.limited(upper)

    def labelled(self, answers: np.ndarray) -> np.ndarray:
        """The answers of `infer`, with each class's label in place of its position."""
        return self._labels[answers] if self.classes else answers

    @cached_property
    def _labels(self) -> np.ndarray:
        return np.array(self.classes, dtype=object)

    @cached_property
    def wording(self) -> Wording:
        """The reasoning in words, and the fields in which a person edits it."""
        return WORDINGS[type(self.reasoning)](self, self.reasoning)

    def sentence(
        self, rule: Rule, with_numbers: bool = True, most_labels: int | None = None
    ) -> str:
        """Put `rule` in words.

        Args:
            rule: One of the model's rules.
            with_numbers: Whether to give the numbers that its terms' names stand for.
            most_labels: The length to which a list of categories is cut, if any.
        """
        off = "" if rule.enabled else " (switched off)"
        return self.wording.sentence(rule, with_numbers, most_labels) + off

    @cached_property
    def aggregator(self) -> Aggregator:
        return Aggregator(self, self.rules, self.reasoning, (self.conjunction, self.disjunction))

    @cached_property
    def attribution(self) -> Attribution | None:
        """What gives each input its contribution. Rules that compete have none."""
        if not isinstance(self.reasoning, Additive):
            return None
        norms = self.conjunction, self.disjunction
        return Attribution(self, self.rules, self.reasoning, norms, self.averages)

    def with_averages(self, averages: Averages | None) -> Self:
        """The same model with other `averages`. Unlike `replace`, it keeps its circuits."""
        model = copy(self)
        object.__setattr__(model, "averages", averages)
        vars(model)["attribution"] = self.attribution and self.attribution.measured_from(averages)
        return model

    @cached_property
    def _every_antecedent(self) -> Circuit:
        antecedents = [rule.antecedent for rule in self.rules]
        return Circuit(self.inputs, antecedents, self.conjunction, self.disjunction)
