"""The answer as an average of what the rules say."""

import math
from collections.abc import Sequence
from dataclasses import field
from typing import Literal

import numpy as np

from fuzzyweb.engine.model.consequents import Constant, Linear, OutputTerm
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.reasoning.base import Competing, Evidence, Limited
from fuzzyweb.engine.model.reasoning.tally import Tally
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary


@part
class Average(Competing, Limited):
    """The mean of the rules' values, weighted by their strengths (Takagi and Sugeno, 1985).

    An output term stands for its centre of gravity.
    """

    kind: Literal["weighted_average"] = field(default="weighted_average", kw_only=True)
    otherwise: float
    lowest: float | None = None
    highest: float | None = None

    consequents = (Constant, Linear, OutputTerm)

    def check(self, model: Vocabulary) -> None:
        require(not model.classes, "An average can only give a number.")
        is_within = self.limited(self.otherwise) == self.otherwise
        require(is_within, "The answer where no rule applies must lie within the limits.")

    def check_rule(self, model: Vocabulary, rule: Rule) -> None:
        super().check_rule(model, rule)
        is_term = isinstance(rule.consequent, OutputTerm)
        require(is_term or not model.output, "Where there are output terms, each rule needs one.")

    @np.errstate(all="ignore")  # A row that is not covered divides by 0.
    def evidence(
        self, model: Vocabulary, tally: Tally, totals: Sequence[Value], strength: Value
    ) -> Evidence:
        covered = strength > 0
        mean = np.where(covered, totals[0] / strength, self.otherwise)
        return Evidence([self.limited(mean)], covered)

    def reach(self, model: Vocabulary, rules: Sequence[Rule]) -> tuple[float, float]:
        consequents = [rule.consequent for rule in rules if rule.enabled]
        if any(each.inputs for each in consequents):
            return -math.inf, math.inf
        values = [self.otherwise, *(each.value(model, ()) for each in consequents)]
        return min(values), max(values)
