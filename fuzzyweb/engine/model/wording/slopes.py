"""A rule that is one ramp, read as a slope of its input's curve.

Where rules add up, such a rule moves the answer along a straight line: it is a gradual rule (Dubois
and Prade, 1992). A piece of a curve says from where to where, and a trend how much for each step.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fuzzyweb.engine.model.rules import Condition, Rule
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.variables.numbers import NumberInput


class Slope(NamedTuple):
    """Such as "AS carat rises from 1 to 2"."""

    subject: str
    verb: str  # "rises"
    words: str  # "from 1 to 2"
    share: float  # of the rule's push, for the whole piece or for one step
    step: str  # if it is a trend: "step of 10", or "year"
    passes_typical: bool  # whether the rule adds nothing somewhere along it, and not at its start

    def text(self) -> str:
        return f"AS {self.subject} {self.verb} {self.words}"


def slope_of(rule: Rule, inputs: Sequence[Input]) -> Slope | None:
    """The slope of a rule that has one condition, a ramp, and concludes the same in every case."""
    condition = rule.antecedent
    if not isinstance(condition, Condition) or rule.consequent.inputs:
        return None
    variable = inputs[condition.input]
    if not (isinstance(variable, NumberInput) and (ramp := variable.piece(condition.terms))):
        return None
    # The words lead away from where the rule adds nothing, or upward if that is along the way.
    low, high = sorted(ramp)
    origin = min(max(variable.fill, low), high) if rule.is_centred else ramp.foot
    first, last = (low, high) if origin < high else (high, low)
    words = f"from {variable.cell_words(first)} to {variable.cell_words(last)}"
    share = 1.0 if first == ramp.foot else -1.0
    step = ""
    if ramp.width >= variable.usual_width:  # Hardly any row gets the whole of so long a ramp.
        size, step = variable.step(ramp)
        share *= size / ramp.width
    verb = variable.way(first, last).verb
    return Slope(variable.name, verb, words, share, step, low < origin < high)
