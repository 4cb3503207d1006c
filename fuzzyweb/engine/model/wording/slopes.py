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
    """Such as "AS carat rises from 1 to 2", or "FOR EACH 10 that age is above 50 (up to 80)"."""

    subject: str
    verb: str  # "rises", or "is"
    words: str  # "from 1 to 2", or "above 50"
    share: float  # of the rule's push, for the whole piece or for one step
    step: str = ""  # of a trend: "10", or "year"
    limit: str = ""  # where a trend ends: "up to 80"
    reverse: str = ""  # what a trend does on the other side of the typical value

    def text(self) -> str:
        clause = f"{self.subject} {self.verb} {self.words}"
        return f"FOR EACH {self.step} that {clause} ({self.limit})" if self.step else f"AS {clause}"


def slope_of(rule: Rule, inputs: Sequence[Input]) -> Slope | None:
    """The slope of a rule that has one condition, a ramp, and concludes the same in every case."""
    condition = rule.antecedent
    if not isinstance(condition, Condition) or rule.consequent.inputs:
        return None
    variable = inputs[condition.input]
    if not (isinstance(variable, NumberInput) and (ramp := variable.ramp(condition.terms))):
        return None
    # The words lead away from the origin, where the rule adds nothing.
    low, high = sorted(ramp)
    origin = min(max(variable.fill, low), high) if rule.is_centred else ramp.foot
    end = high if origin < high else low
    way, has_two_sides = variable.way(origin, end), low < origin < high
    rise = ramp.degree(end) - ramp.degree(origin)
    first, last = variable.cell_words(origin), variable.cell_words(end)
    # The whole amount of so long a ramp is one that hardly any row gets.
    if not (has_two_sides or ramp.width >= variable.usual_width):
        return Slope(variable.name, way.verb, f"from {first} to {last}", rise)
    step, back = variable.step(ramp), variable.way(origin, low)
    reverse = f"the reverse {back.side} {first} ({back.limit} {variable.cell_words(low)})"
    return Slope(
        variable.name,
        "is",
        f"{way.side} {first}",
        rise * step.size / abs(end - origin),
        step.words,
        f"{way.limit} {last}",
        reverse if has_two_sides else "",
    )
