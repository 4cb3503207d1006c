"""What a rule concludes: a number, a linear function of the inputs, a class or an output term."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from fuzzyweb.engine.model.formulas import Value, total
from fuzzyweb.engine.model.parts import part, require
from fuzzyweb.engine.model.variables.vocabulary import Vocabulary
from fuzzyweb.engine.model.words import number

Cells: TypeAlias = Sequence[Value] | Mapping[int, Value]  # by the position of the input


class Consequent:
    @property
    def inputs(self) -> tuple[int, ...]:
        """The inputs that its value depends on."""
        return ()

    @property
    def choice(self) -> int | None:
        """Its position among the classes or the output terms, if it is one of them."""
        return None

    @property
    def coefficients(self) -> tuple[float, dict[int, float]]:
        """Its number or its `choice`, and its slope for each input that it depends on."""
        return self.choice or 0, {}

    def check(self, model: Vocabulary) -> None:
        """Refuse it if it names something that the model lacks."""

    def value(self, model: Vocabulary, cells: Cells) -> Value:
        """The formula for the number that it stands for, or the position of its class."""
        raise NotImplementedError

    def typical_answer(self, model: Vocabulary) -> float:
        """The number, or the position of the class, that it argues for in a typical case."""
        return float(self.value(model, {i: float(model.inputs[i].fill) for i in self.inputs}))

    def words(self, model: Vocabulary) -> str:
        raise NotImplementedError


@part
class Constant(Consequent):
    kind: Literal["number"] = field(default="number", kw_only=True)
    number: float

    @property
    def coefficients(self) -> tuple[float, dict[int, float]]:
        return self.number, {}

    def value(self, model: Vocabulary, cells: Cells) -> float:
        return self.number

    def words(self, model: Vocabulary) -> str:
        return number(self.number)


@part
class Linear(Consequent):
    """The consequent of a first-order Sugeno rule. A blank counts as its input's typical value."""

    kind: Literal["linear"] = field(default="linear", kw_only=True)
    intercept: float
    slopes: tuple[tuple[int, float], ...]  # pairs of an input and its coefficient

    @property
    def inputs(self) -> tuple[int, ...]:
        return tuple(index for index, _ in self.slopes)

    @property
    def coefficients(self) -> tuple[float, dict[int, float]]:
        slopes = dict.fromkeys(self.inputs, 0.0)
        for index, slope in self.slopes:
            slopes[index] += slope
        return self.intercept, slopes

    def check(self, model: Vocabulary) -> None:
        for index in self.inputs:
            require(0 <= index < len(model.inputs), "A rule names an input that does not exist.")
            variable = model.inputs[index]
            message = f"A linear rule needs a number in every row of “{variable.name}”."
            require(variable.takes_slope, message)

    def value(self, model: Vocabulary, cells: Cells) -> Value:
        products = (model.inputs[i].filled(cells[i]) * slope for i, slope in self.slopes)
        return total([*products, self.intercept])

    def words(self, model: Vocabulary) -> str:
        parts = [(self.intercept, number(abs(self.intercept)))]
        for index, slope in self.slopes:
            factor = "" if abs(slope) == 1 else f"{number(abs(slope))} × "
            parts.append((slope, factor + model.inputs[index].name))
        words = " ".join(f"{'-' if size < 0 else '+'} {text}" for size, text in parts if size)
        return f"-{words[2:]}" if words.startswith("-") else words[2:] or "0"


@part
class ClassLabel(Consequent):
    kind: Literal["class"] = field(default="class", kw_only=True)
    position: int

    @property
    def choice(self) -> int:
        return self.position

    def check(self, model: Vocabulary) -> None:
        exists = 0 <= self.position < len(model.classes)
        require(exists, f"A rule concludes class {self.position}, which this model does not have.")

    def value(self, model: Vocabulary, cells: Cells) -> int:
        return self.position

    def words(self, model: Vocabulary) -> str:
        return model.classes[self.position]


@part
class OutputTerm(Consequent):
    kind: Literal["term"] = field(default="term", kw_only=True)
    position: int

    @property
    def choice(self) -> int:
        return self.position

    def check(self, model: Vocabulary) -> None:
        exists = model.output and 0 <= self.position < len(model.output.terms)
        require(exists, f"A rule concludes term {self.position}, which this model does not have.")

    def value(self, model: Vocabulary, cells: Cells) -> float:
        assert model.output is not None
        centre = model.output.centres_of_gravity[self.position]
        return model.output.nearest_class(centre) if model.classes else centre

    def words(self, model: Vocabulary) -> str:
        assert model.output is not None
        return model.output.term_names[self.position]


def _number_as_constant(given: Any) -> Any:
    return Constant(given) if isinstance(given, int | float) else given


AnyConsequent: TypeAlias = Annotated[
    Constant | Linear | ClassLabel | OutputTerm,
    Field(discriminator="kind"),
    BeforeValidator(_number_as_constant),
]


def consequent_of(model: Vocabulary, value: float) -> AnyConsequent:
    """Make a consequent from a position among the model's `choices`, or else from a number."""
    if model.output:
        return OutputTerm(int(value))
    return ClassLabel(int(value)) if model.classes else Constant(value)
