"""A model as a fuzzy system that gives the same answers. What none can say raises `InputError`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import singledispatchmethod
from itertools import pairwise

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.consequents import Consequent
from fuzzyweb.engine.model.explaining.sentences import decision_sentences
from fuzzyweb.engine.model.formats.names import Names
from fuzzyweb.engine.model.formats.systems import classes
from fuzzyweb.engine.model.formats.systems.description import (
    ALWAYS,
    OPERATORS,
    UNNAMED,
    Conclusion,
    FuzzySystem,
    RuleBlock,
    SystemOutput,
    SystemRule,
    SystemTerm,
)
from fuzzyweb.engine.model.formats.systems.premises import RESERVED, Premises, fuzzy_term
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.base import Limited, Reasoning
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.reasoning.winner import Poll, SingleWinner
from fuzzyweb.engine.model.record.system import RecordedSystem
from fuzzyweb.engine.model.rules import Rule


def describe(
    model: RecordedSystem, naming: type[Names] = Names, *, with_sentences: bool = False
) -> FuzzySystem:
    """The system of a model's enabled rules. Its last output is the answer.

    Args:
        model: The model.
        naming: Makes the names that the format allows.
        with_sentences: Whether each rule gets its sentence as a comment, which is most of the work.
    """
    if model.exposure:
        raise InputError(
            f"A fuzzy system cannot multiply its answer by the exposure “{model.exposure.name}”."
            " Export to Python, SQL or C instead."
        )
    builder = _Builder(model, naming, with_sentences)
    builder.conclude(builder.plain_reasoning())
    return builder.system


class _Builder:
    def __init__(self, model: RecordedSystem, naming: type[Names], with_sentences: bool) -> None:
        self.with_sentences = with_sentences
        self.model = model
        self.naming = naming
        self.names = naming(RESERVED)
        self.rules = [rule for rule in model.rules if rule.enabled]
        self.premises = Premises(model, self.names)
        self.block = RuleBlock(
            conjunction=OPERATORS[model.conjunction],
            disjunction=OPERATORS[model.disjunction],
            implication=OPERATORS["product"],
        )
        self.output = SystemOutput(self.names.new(model.target), default=model.default_answer)
        self.output.annotation = {"name": model.target}
        remarks = [f"A fuzzy rule model, exported by fuzzyweb. It predicts {model.target}."]
        remarks += self.premises.remarks
        if model.classes:
            decision = ("classes", "positive", "threshold", "class_weights")
            self.output.annotation |= {name: getattr(model, name) for name in decision}
            remarks += [f"{self.output.name} answers with the number of a class:"]
            remarks += [f"  {n} = {label}" for n, label in enumerate(model.classes, 1)]
            remarks += [f"Worked into the numbers: {each}" for each in decision_sentences(model)]
        self.system = FuzzySystem(
            model.record.name or UNNAMED,
            self.premises.inputs,
            [self.output],
            [self.block],
            remarks,
            far=self.premises.far,
        )
        self.class_weights = classes.decision_weights(
            len(model.classes), model.positive, model.threshold, model.class_weights
        )

    def plain_reasoning(self) -> Reasoning:
        """Other tools have no centred rules, so the start takes up the difference."""
        reasoning = self.model.reasoning
        centred = [at for at, rule in enumerate(self.rules) if rule.is_centred]
        if not centred:
            return reasoning
        self.output.annotation["centred"] = centred
        self.system.remarks.append(
            "Here a trend counts from its foot, not from the typical value, and the start allows"
            " for that."
        )
        plain = [replace(rule, is_centred=False) for rule in self.rules]
        return reasoning.for_centring(self.model, self.rules, plain)

    def add(self, rule: Rule | None, terms: Sequence[int], weight: float, output: int = 0) -> None:
        """Add one of the model's rules or, for None, one that always fires."""
        premise = rule.antecedent.fold(self.premises) if rule else ALWAYS
        conclusions = tuple(Conclusion(output, term) for term in terms)
        comment = (
            self.model.sentence(rule, with_numbers=False) if rule and self.with_sentences else ""
        )
        if conclusions:
            self.block.rules.append(SystemRule(premise, conclusions, weight, comment))

    @singledispatchmethod
    def conclude(self, reasoning: Reasoning) -> None:
        """Add the output's terms and the rules, for the defuzzifier that reasons the same way."""
        raise InputError("No defuzzifier of other fuzzy tools draws an answer as this model does.")

    @conclude.register
    def _average(self, reasoning: Average) -> None:
        self.output.defuzzifier = "WeightedAverage"
        self._conclude_numbers()
        if (reasoning.lowest, reasoning.highest) != (None, None):
            self._lock_range(self.output, reasoning)

    @conclude.register
    def _sum(self, reasoning: Sum) -> None:
        output = self.output
        output.defuzzifier = "WeightedSum"
        self._conclude_numbers()
        output.terms.append(SystemTerm("start", "Constant", (reasoning.start,)))
        self.add(None, [len(output.terms) - 1], 1.0)
        self._lock_range(output, reasoning)

    @conclude.register
    def _product(self, reasoning: Product) -> None:
        """The first output sums the logarithms of the factors, and a second one undoes that."""
        logarithm = self.output
        start = reasoning.start
        answer = SystemOutput(logarithm.name, defuzzifier="WeightedAverage")
        logarithm.name, logarithm.defuzzifier = self.names.new("logarithm"), "WeightedSum"
        logarithm.default, logarithm.annotation["multiplies"] = 0.0, start
        self._conclude_numbers()
        logarithm.terms = [
            t._replace(parameters=(math.log(*t.parameters),)) for t in logarithm.terms
        ]
        answer.annotation = {"follows_from": logarithm.name}
        answer.terms = [SystemTerm("product", "Exponential", (start,), formula=logarithm.name)]
        self._lock_range(answer, reasoning)
        logarithm.annotation["limits"] = reasoning.lowest, reasoning.highest
        self.system.outputs.append(answer)
        self.add(None, [0], 1.0, output=1)

    def _lock_range(self, output: SystemOutput, reasoning: Limited) -> None:
        output.low, output.high = (float(reasoning.limited(x)) for x in (-math.inf, math.inf))
        output.locks_range = math.isfinite(output.low) or math.isfinite(output.high)

    def _conclude_numbers(self) -> None:
        model = self.model
        names = self.naming([*RESERVED, "start", "otherwise"])
        positions: dict[object, int] = {}
        for name, answer in () if model.output else model.record.named_answers:
            if all(index < len(model.inputs) for index in answer.inputs):
                positions.setdefault(answer, len(self.output.terms))
                self.output.terms.append(SystemTerm(names.new(name), *self._value(answer)))
                self._keep_name(name)
        for place, rule in enumerate(self.rules, 1):
            consequent = rule.consequent
            if consequent not in positions:
                positions[consequent] = len(self.output.terms)
                name = names.new(consequent.words(model) if model.output else f"rule {place}")
                self.output.terms.append(SystemTerm(name, *self._value(consequent)))
            self.add(rule, [positions[consequent]], rule.weight)

    def _keep_name(self, own_name: str) -> None:
        """Note the name of the output's last term, if the format had to change it."""
        if (written := self.output.terms[-1].name) != own_name:
            self.output.annotation.setdefault("terms", {})[written] = own_name

    def _value(self, consequent: Consequent) -> tuple[str, tuple[float, ...]]:
        if not consequent.inputs:
            return "Constant", (consequent.value(self.model, ()),)
        intercept, slopes = consequent.coefficients
        return "Linear", (*(slopes.get(at, 0.0) for at in range(len(self.model.inputs))), intercept)

    @conclude.register
    def _single_winner(self, reasoning: SingleWinner) -> None:
        self._conclude_classes("maximum")
        self._weigh_rules()

    @conclude.register
    def _poll(self, reasoning: Poll) -> None:
        self._conclude_classes("sum")
        self._weigh_rules()
        self.output.annotation["poll"] = True

    def _weigh_rules(self) -> None:
        for rule in self.rules:
            position = int(rule.consequent.typical_answer(self.model))
            self.add(rule, [position], rule.weight * self.class_weights[position])

    @conclude.register
    def _vote(self, reasoning: Vote) -> None:
        self._conclude_classes("sum")
        for rule, position, amount in self._evidence(reasoning):
            # Evidence against a class is as much evidence for each of the others.
            others = [each for each in range(len(self.model.classes)) if each != position]
            self.add(rule, [position] if amount >= 0 else others, abs(amount))

    def _evidence(self, reasoning: Vote) -> Iterator[tuple[Rule | None, int, float]]:
        for rule in self.rules:
            yield rule, int(rule.consequent.typical_answer(self.model)), rule.weight
        for position, start in enumerate(reasoning.start):
            yield None, position, start + math.log(self.class_weights[position])

    def _conclude_classes(self, aggregation: str) -> None:
        output, labels = self.output, self.model.classes
        output.low, output.high, output.default = 0.5, len(labels) + 0.5, output.default + 1
        output.defuzzifier, output.aggregation = "SmallestOfMaximum", OPERATORS[aggregation]
        output.terms = classes.bars(list(map(Names(RESERVED).new, labels)))

    @conclude.register
    def _centroid(self, reasoning: Mamdani) -> None:
        scale = self.model.output
        output = self.output
        names = self.naming([*RESERVED, "otherwise"])
        assert scale is not None
        self.block.implication = OPERATORS[reasoning.implication]
        output.defuzzifier, output.aggregation = "Centroid", OPERATORS[reasoning.aggregation]
        output.low, output.high = scale.low, scale.high
        for words, term in zip(scale.term_names, scale.terms, strict=True):
            output.terms.append(fuzzy_term(names.new(words), term.outline, self.model.target))
            self._keep_name(term.name)
        for rule in self.rules:
            self.add(rule, [rule.consequent.position], rule.weight)  # type: ignore[union-attr]
        if self.model.classes:
            self._choose_nearest(scale.class_positions)

    def _choose_nearest(self, positions: Sequence[float]) -> None:
        """A second output counts the borders between classes that the centroid has passed."""
        point = self.output
        borders = tuple(
            a + (b - a) * own / (own + other)
            for (a, own), (b, other) in pairwise(zip(positions, self.class_weights, strict=True))
        )
        answer = SystemOutput(point.name, 1, len(positions), defuzzifier="WeightedAverage")
        point.name, point.default = self.names.new("centroid"), positions[int(point.default)]
        point.annotation["class_positions"] = positions
        answer.annotation = {"follows_from": point.name}
        answer.terms = [SystemTerm("nearest", "Steps", borders, formula=point.name)]
        self.system.outputs.append(answer)
        self.add(None, [0], 1.0, output=1)
