"""The settings of `compact`, and the ceiling on a model's size that follows from them."""

from collections.abc import Mapping
from typing import ClassVar, Literal, NamedTuple

from pydantic import Field

from fuzzyweb.engine.methods.method import Settings
from fuzzyweb.engine.tables.table import Task

USUAL_CONDITIONS, CONDITIONS_A_CLASS = 60, 4


def usual_conditions(n_classes: int) -> int:
    return max(USUAL_CONDITIONS, CONDITIONS_A_CLASS * n_classes)


class Size(NamedTuple):
    rules: int
    conditions: int

    def exceeds(self, other: "Size") -> bool:
        return self.rules > other.rules or self.conditions > other.conditions


class Ceiling(NamedTuple):
    size: Size
    is_asked_for: bool

    @property
    def room(self) -> int:
        """A search grows past its ceiling, so that exceptions can compete with the effects."""
        return self.size.conditions + max(USUAL_CONDITIONS, self.size.conditions) // 2


class CompactSettings(Settings):
    only_for: ClassVar[Mapping[str, Task]] = {
        "effects": "regression",
        "class_weights": "classification",
    }

    max_rules: int | None = Field(
        None,
        ge=1,
        le=200,
        description="The most rules that the model may have. It gets fewer if more would not"
        " help. If this and max_conditions are both empty, rules that help only a"
        " little are left out too.",
    )
    max_conditions: int | None = Field(
        None, ge=1, le=600, description="The most conditions that all the rules together may have."
    )
    effects: Literal["auto", "add", "multiply"] = Field(
        "auto",
        description="For a number: whether rules add amounts or multiply by factors. Auto "
        "multiplies where that fits clearly better.",
    )
    class_weights: Literal["none", "balanced"] = Field(
        "none",
        description="Balanced moves the decision so that each class counts the same, however rare "
        "it is. The chances stay as they are.",
    )

    def ceiling(self, n_classes: int) -> Ceiling:
        rules, conditions = self.max_rules or 0, self.max_conditions or 0
        if rules or conditions:
            return Ceiling(Size(rules or conditions, conditions or 3 * rules), is_asked_for=True)
        usual = usual_conditions(n_classes)
        return Ceiling(Size(usual, usual), is_asked_for=False)
