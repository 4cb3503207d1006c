"""What every kind of reasoning computes. Its words and form fields are in `model.wording`."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.model.consequents import Cells, Consequent
from fuzzyweb.engine.model.formulas import Value, named, total
from fuzzyweb.engine.model.parts import require
from fuzzyweb.engine.model.reasoning.tally import SUM, Aggregation, Tally
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary

NEAR_ANSWER = 0.1  # of the span of the rules' answers


class Evidence(NamedTuple):
    values: Value  # a line for the number or for each class, of which the largest wins
    covered: Value  # whether any rule had a say
    point: Value = None  # the place on the output axis, if the answer is read from there


class Claim(NamedTuple):
    """What a rule says, in the form in which rules are sorted and compared."""

    label: int  # the position of the class that it is worded for, or 0 for a number
    number: float  # its push from the start, or else the number that it stands for


class Reasoning:
    """The formulas here take arrays or expressions, and so serve predictions and exports alike."""

    consequents: ClassVar[tuple[type[Consequent], ...]]
    aggregation_of_rules: ClassVar[Aggregation] = SUM
    one_rule_decides: ClassVar[bool] = False

    def check(self, model: Vocabulary) -> None:
        """Refuse a target that it cannot answer for."""
        raise NotImplementedError

    def check_rule(self, model: Vocabulary, rule: Rule) -> None:
        suits = isinstance(rule.consequent, self.consequents)
        require(suits, f"A rule's {rule.consequent.kind} does not suit this kind of reasoning.")
        self._check_weight(rule.weight)
        require(
            not rule.is_centred or self.can_centre(model, rule),
            "Only a rule that adds up or multiplies, with one condition on a number, is centred.",
        )

    def can_centre(self, model: Vocabulary, rule: Rule) -> bool:
        return False

    def for_centring(self, model: Vocabulary, old: Sequence[Rule], new: Sequence[Rule]) -> Self:
        """The reasoning under which `new` rules answer as `old` ones do. Only centring differs."""
        return self

    def _check_weight(self, weight: float) -> None:
        require(0 <= weight <= 1, "A rule's weight must be from 0 to 1.")

    # From the rules to the answer

    def tally(self, model: Vocabulary, rules: Sequence[Rule]) -> Tally:
        """A bin for each class, or a single one for a number."""
        classes = [rule.consequent.value(model, ()) if model.classes else 0 for rule in rules]
        positions = tuple(range(len(model.classes) or 1))
        return Tally(np.array(classes, np.int64), positions, self.aggregation_of_rules)

    def amount(self, model: Vocabulary, rule: Rule, cells: Cells) -> Value:
        """What a rule puts into its bin at full strength."""
        return 1.0 if model.classes else rule.consequent.value(model, cells)

    def evidence(
        self, model: Vocabulary, tally: Tally, totals: Sequence[Value], strength: Value
    ) -> Evidence:
        """Draw the conclusion from each bin's total and the summed strength of all rules."""
        raise NotImplementedError

    def chances(self, evidence: Sequence[Value]) -> list[Value]:
        """Each class's share of the evidence."""
        whole = named("all_evidence", total(evidence))
        return [each / whole for each in evidence]

    def limited(self, number: Value) -> Value:
        """Keep a number within what the target can be."""
        return number

    def answered(self, covered: Bools) -> Bools:
        """Which rows get their answer from the model's reasoning, and not from "otherwise"."""
        raise NotImplementedError

    # What one rule says

    def lone_answer(self, model: Vocabulary, consequent: Consequent) -> float:
        """The number, or the position of the class, that a consequent stands for on its own."""
        return consequent.typical_answer(model)

    def idle_terms(self, model: Vocabulary) -> list[int]:
        """The output terms that can have no say in the answer."""
        return []

    def spoken_class(self, model: Vocabulary, rule: Rule) -> int:
        """The position of the class that a rule is worded for."""
        return int(self.lone_answer(model, rule.consequent))

    def for_spoken_class(self, model: Vocabulary, rule: Rule, evidence: float) -> float:
        """What a rule put into its bin, as it counts for its `spoken_class`."""
        return evidence

    def claim(self, model: Vocabulary, rule: Rule) -> Claim:
        raise NotImplementedError

    def agreement(self, first: Floats, second: Floats) -> Floats:
        """For each pair of these claims' numbers: 1 if they say the same, -1 if the opposite."""
        raise NotImplementedError

    def size(self, model: Vocabulary, rule: Rule) -> float:
        """How much a rule counts where it holds fully."""
        raise NotImplementedError

    def influence(self, strength: Value, gain: Value) -> Value:
        """How much a rule counts in one case, given what it put into its bin."""
        raise NotImplementedError

    def stance(self, model: Vocabulary, rule: Rule, gain: float, answer: float) -> int:
        """1 if a rule that fired speaks for this answer, -1 if against it, and 0 if neither."""
        raise NotImplementedError


class Limited(Reasoning):
    """Its number is kept from `lowest` to `highest`, where it has them."""

    lowest: float | None
    highest: float | None

    def limited(self, number: Value) -> Value:
        if self.lowest is not None:
            number = np.maximum(number, self.lowest)
        return number if self.highest is None else np.minimum(number, self.highest)

    def reach(self, model: Vocabulary, rules: Sequence[Rule]) -> tuple[float, float]:
        """Bounds on the answers of these rules, before any limit."""
        raise NotImplementedError


class Competing(Reasoning):
    """Each rule gives an answer of its own, and "otherwise" stands in where none applies."""

    otherwise: float

    def check_otherwise(self, model: Vocabulary) -> None:
        is_known = not model.classes or self.otherwise in range(len(model.classes))
        require(is_known, "“Otherwise” must be one of the classes.")

    def answered(self, covered: Bools) -> Bools:
        return covered

    def claim(self, model: Vocabulary, rule: Rule) -> Claim:
        answer = self.lone_answer(model, rule.consequent)
        return Claim(int(answer), 0.0) if model.classes else Claim(0, answer)

    def agreement(self, first: Floats, second: Floats) -> Floats:
        near = NEAR_ANSWER * np.ptp(np.append(first, second))
        return np.where(np.abs(first[:, None] - second) <= near, 1.0, 0.0)

    def size(self, model: Vocabulary, rule: Rule) -> float:
        return rule.weight

    def influence(self, strength: Value, gain: Value) -> Value:
        return strength

    def stance(self, model: Vocabulary, rule: Rule, gain: float, answer: float) -> int:
        is_own = not model.classes or self.spoken_class(model, rule) == answer
        return 1 if is_own else -1
