"""Rules that multiply a start, for a number whose effects are percentages."""

import math
from dataclasses import field
from typing import Literal

import numpy as np

from fuzzyweb.engine.model.consequents import Cells, Constant
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary

LARGEST_EXPONENT = 300.0


@part
class Product(Sum):
    """The start, times each rule's factor to the power of its strength. Its logarithm is a sum."""

    kind: Literal["weighted_product"] = field(default="weighted_product", kw_only=True)  # type: ignore[assignment]

    consequents = (Constant,)  # type: ignore[assignment]

    def check(self, model: Vocabulary) -> None:
        super().check(model)
        require(self.start > 0, "The start of a product must be above zero.")

    def check_rule(self, model: Vocabulary, rule: Rule) -> None:
        super().check_rule(model, rule)
        require(rule.consequent.typical_answer(model) > 0, "A rule's factor must be above zero.")

    def amount(self, model: Vocabulary, rule: Rule, cells: Cells) -> Value:
        return math.log(rule.consequent.typical_answer(model))

    def moved(self, total: Value) -> Value:
        return np.exp(np.minimum(total, LARGEST_EXPONENT)) * self.start

    def push(self, model: Vocabulary, rule: Rule) -> float:
        return rule.weight * self.amount(model, rule, ())
