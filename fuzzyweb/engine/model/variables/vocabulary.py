"""Everything that a model's rules can speak of."""

from dataclasses import KW_ONLY
from functools import cached_property
from typing import Annotated, TypeAlias

from pydantic import Field

from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.variables.categories import CategoryInput, FlagInput, OrderedInput
from fuzzyweb.engine.model.variables.exposure import Exposure
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.output import Output
from fuzzyweb.engine.model.words import number
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.table import Task

AnyInput: TypeAlias = Annotated[
    NumberInput | CategoryInput | OrderedInput | FlagInput, Field(discriminator="kind")
]


@part
class Vocabulary:
    """The inputs and the target. Rules refer to inputs, terms and classes by position."""

    target: str
    inputs: tuple[AnyInput, ...]
    _: KW_ONLY
    classes: tuple[str, ...] = ()
    positive: int = 1  # of two classes, the one that chances and evidence are stated for
    output: Output | None = None
    target_format: ColumnFormat = ColumnFormat()
    # With one, the rules speak of a rate, and a row's answer is that rate times its exposure.
    exposure: Exposure | None = None

    def __post_init__(self) -> None:
        names = [variable.name for variable in self.variables]
        require(self.inputs, "A model needs at least one input.")
        require(not (self.classes and self.exposure), "Only a number can have an exposure.")
        require(len({self.target, *names}) > len(names), "Each column needs a name of its own.")
        require(len(set(self.classes)) == len(self.classes), "The classes must all differ.")
        require(self.positive in (0, 1), "The positive class must be the first or the second.")
        if self.output:
            placed = len(self.output.class_positions) == len(self.classes)
            require(placed, "Each class needs one position on the output axis.")

    @property
    def variables(self) -> tuple[AnyInput, ...]:
        """All that is read from a row: the inputs, and then the exposure if there is one."""
        return (*self.inputs, self.exposure) if self.exposure else self.inputs

    @cached_property
    def column_names(self) -> frozenset[str]:
        """Those of the variables and of the target."""
        return frozenset([self.target, *(variable.name for variable in self.variables)])

    @property
    def per_exposure(self) -> str:
        """What follows a number that the rules give: " per unit of years", or nothing."""
        return f" per unit of {self.exposure.name}" if self.exposure else ""

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def positive_class(self) -> str | None:
        """The label of the positive class, if there are two classes."""
        return self.classes[self.positive] if len(self.classes) == 2 else None

    @property
    def choices(self) -> tuple[str, ...]:
        """The output terms or classes that a rule can conclude. If none, it concludes a number."""
        return self.output.term_names if self.output else self.classes

    def answer_words(self, answer: float) -> str:
        """A number, rounded, or the label of the class at this position."""
        if self.classes:
            return self.classes[int(answer)]
        is_zero = self.output and abs(answer) < 1e-12 * (self.output.high - self.output.low)
        return "0" if is_zero else number(answer)
