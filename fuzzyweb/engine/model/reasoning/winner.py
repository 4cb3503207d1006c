"""The class of the strongest rule, or the class whose rules are strongest together."""

from collections.abc import Sequence
from dataclasses import field
from typing import Literal

import numpy as np

from fuzzyweb.engine.model.consequents import ClassLabel
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.reasoning.base import Competing, Evidence
from fuzzyweb.engine.model.reasoning.tally import MAXIMUM, Tally
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary


class ClassContest(Competing):
    """The class with the largest total wins. A tie goes to the earlier class."""

    otherwise: int

    consequents = (ClassLabel,)

    def check(self, model: Vocabulary) -> None:
        message = "A single winner or a poll can only give a class."
        require(model.classes and not model.output, message)
        self.check_otherwise(model)

    def evidence(
        self, model: Vocabulary, tally: Tally, totals: Sequence[Value], strength: Value
    ) -> Evidence:
        covered, evidence = strength > 0, np.array(totals)
        evidence[self.otherwise] = np.where(covered, totals[self.otherwise], 1.0)
        return Evidence(evidence, covered)


@part
class SingleWinner(ClassContest):
    """Each class is as strong as its strongest rule."""

    kind: Literal["single_winner"] = field(default="single_winner", kw_only=True)
    otherwise: int

    aggregation_of_rules = MAXIMUM
    one_rule_decides = True


@part
class Poll(ClassContest):
    """Each class is as strong as the sum of its rules' strengths, the "additive combination".

    Unlike a `Vote`, it has no start and no rule against a class, and its shares are no chances.
    """

    kind: Literal["poll"] = field(default="poll", kw_only=True)
    otherwise: int
