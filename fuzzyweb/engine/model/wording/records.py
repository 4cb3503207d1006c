"""The plain records in which a wording answers what it is asked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from fuzzyweb.engine.model.formulas import Value


class Conclusion(NamedTuple):
    """What follows THEN, in the pieces that a page lays out."""

    words: str  # "high", "+1,200"
    numbers: str = ""  # what the words stand for, such as a factor on the odds
    label: str = ""  # the class that the words are about, if that differs from rule to rule
    push: float | None = None  # how far up or down the rule moves the answer, if from a start
    is_at_most: bool = False  # whether the words are the most of a push that grows gradually
    step: str = ""  # of the input, if the words are for each such step of a trend
    note: str = ""  # what the push is measured from, if the conditions do not say


class Firing(NamedTuple):
    """A rule that holds for a case."""

    rule: int
    degree: float  # how well the case matches the antecedent
    strength: float  # the degree times the weight
    gain: float  # what it puts into its bin, for the class that it is worded for
    contribution: float  # to the number, or to the total of the rule's class or output term
    stance: int  # 1 if it speaks for the answer, -1 if against it, and 0 if neither
    neutral: float = 0.0  # the degree from which a centred rule counts


class Total(NamedTuple):
    """A line before or after the rules, in a sum that a reader can follow by hand."""

    title: str
    amount: float
    note: str = ""


class Working(NamedTuple):
    """One case's arithmetic, rule by rule."""

    firings: list[Firing]
    start: float = 0.0  # A number that has a `last` line is this plus the contributions.
    first: Total | None = None  # what the rules' effects are added to, if they move one scale
    last: Total | None = None  # what they come to, if they add up on one scale
    further: tuple[Total, ...] = ()  # the steps from there to the answer
    winner: Firing | None = None  # if one rule alone gives the answer
    note: str = ""


class Entry(NamedTuple):
    """One number or choice that a person can enter, for a rule's conclusion or for the start."""

    name: str
    title: str
    value: float | None
    choices: Sequence[str] = ()  # If there are any, the value is a position among them.
    help: str = ""
    is_optional: bool = False


Entered: TypeAlias = Mapping[str, Value]  # by the name of an entry; None for one that is left empty
