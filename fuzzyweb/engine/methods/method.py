"""What a learning method is: a name, typed settings, and a generator of progress."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import (
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    Self,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
)

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from fuzzyweb.engine.errors import InputError, plain_message
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.knowledge.given import Knowledge
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.table import Table, Task

# In place of pydantic's own words for a value that it cannot read.
EXPECTED = {
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_parsing": "a number",
    "finite_number": "a number",
    "bool_parsing": "yes or no",
    "tuple_type": "a list",
}


class SettingError(InputError):
    """A value that one setting cannot have."""

    def __init__(self, method: str, setting: str, complaint: str) -> None:
        super().__init__(method, setting, complaint)
        self.method, self.setting, self.complaint = method, setting, complaint

    def __str__(self) -> str:
        return f"Bad setting for {self.method}, {self.setting}. {self.complaint}"


class Settings(BaseModel):
    """Forms, `--set`, the API and the settings reference are all made from a subclass.

    A field is an int, float, bool or Literal, or one of those or None, with a default, bounds and
    a description.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    only_for: ClassVar[Mapping[str, Task]] = {}  # settings that one task alone uses


def options_of(info: FieldInfo) -> list[Any]:
    """The values of a setting that has only a few."""
    kinds = kinds_of(info)
    options = [True, False] if bool in kinds else [v for kind in kinds for v in get_args(kind)]
    if options and type(None) in kinds:
        options.append(None)
    return options


def kinds_of(info: FieldInfo) -> list[Any]:
    """The types that a setting may have: `int | None` gives two."""
    if get_origin(info.annotation) is Literal:
        return [info.annotation]
    return list(get_args(info.annotation)) or [info.annotation]


class Share(float):
    """A fact from 0 to 1 that is shown as a percentage."""


class Snapshot(NamedTuple):
    """Where a search stands. Methods yield one at least every quarter of a second, so that
    they can be stopped, and one at the very end."""

    done: float  # from 0 to 1
    evaluations: int  # so far; one is one candidate scored on all training rows
    objective: float  # of the best candidate so far, in the user's units
    stage: str = ""
    details: Mapping[str, float] = {}
    seconds: float = 0.0  # filled in by the caller


class Chart(NamedTuple):
    """Lines that tell how a search went, for the run page."""

    title: str
    x_title: str
    y_title: str
    x: Sequence[float]
    lines: Mapping[str, Sequence[float]]
    stacked: bool = False
    chosen: float | None = None  # an x to mark


class Learned(NamedTuple):
    rule_base: RuleBase
    charts: Sequence[Chart] = ()
    facts: Mapping[str, float] = {}  # under plain names: {"Accuracy after seeding": Share(0.9)}
    sizes: Sequence[RuleBase] = ()  # the model at other numbers of rules, which a user may keep
    untuned: RuleBase | None = None  # the model before its terms were tuned
    notes: Sequence[str] = ()  # what the user should know about this fit, a sentence or two each


Search: TypeAlias = Generator[Snapshot, None, Learned]


class Shape(NamedTuple):
    """What is known of a table before a fit, for a method to say if it is too much."""

    rows: int
    numbers: int  # how many inputs are numbers
    categories: tuple[int, ...]  # for each of the other inputs, how many categories it has
    classes: int
    weight: str | None = None  # the names of these columns
    exposure: str | None = None

    @classmethod
    def of(cls, table: Table) -> Self:
        categories = tuple(len(c.labels) for c in table.inputs if c.kind != "number")
        classes = len(table[table.target].labels) if table.target else 0
        numbers = len(table.inputs) - len(categories)
        return cls(table.n_rows, numbers, categories, classes, table.weight, table.exposure)

    @property
    def inputs(self) -> int:
        return self.numbers + len(self.categories)


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Method(Generic[S]):
    name: str
    title: str
    advice: str  # when to pick it, in a line
    tasks: tuple[Task, ...]
    settings: type[S]
    search: Callable[[Examples, S, np.random.Generator], Search]
    # The name of what snapshots report. Searches with the same one can share a chart.
    objective: Callable[[Task, S], str]
    # Why a table is too much for these settings, if it is.
    too_large: Callable[[Shape, S], str | None] = lambda shape, settings: None
    # Named settings: "paper" where the defaults are smaller, and "quick" for a first look.
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # Raise it whenever the same data, settings and seed would give another model. An experiment
    # never mixes the runs of two versions.
    version: int = 1
    package: str = ""  # of a plug-in, with its version; filled in when it is loaded
    follows_directions: bool = False  # whether it keeps to `Examples.direction` everywhere
    takes_own_terms: bool = False  # whether it uses `Examples.own_terms` as they are
    takes_weights: bool = False  # whether it honours the table's weights and its exposure
    start: RuleBase | None = field(default=None, kw_only=True)  # the model that it refits

    def configure(self, preset: str | None = None, **values: Any) -> S:
        """The settings: the defaults, then those of the preset, then these values."""
        if preset is not None and preset not in self.presets:
            offered = ", ".join(self.presets) or "none"
            raise InputError(f"{self.name} has no preset “{preset}”. It has: {offered}.")
        if unknown := [name for name in values if name not in self.settings.model_fields]:
            offered = ", ".join(self.settings.model_fields) or "none"
            raise InputError(f"{self.name} has no setting “{unknown[0]}”. It has: {offered}.")
        try:
            return self.settings(**{**self.presets.get(preset or "", {}), **values})
        except ValidationError as error:
            raise _refusal_of_settings(self.name, error) from None

    def refusal(self, table: Table, settings: S) -> str | None:
        """Why this method cannot learn from the table, if it cannot."""
        return self.refusal_of_shape(Shape.of(table), table.target or "", settings)

    def refusal_of_shape(self, shape: Shape, target: str, settings: S) -> str | None:
        """The part of `refusal` that needs no rows."""
        if shape.classes and "classification" not in self.tasks:
            return f"{self.name} predicts numbers, but the target “{target}” holds categories."
        if not shape.classes and "regression" not in self.tasks:
            return f"{self.name} predicts classes, but the target “{target}” holds numbers."
        if shape.weight and not self.takes_weights:
            return f"{self.name} counts all rows alike, but “{shape.weight}” gives them weights."
        if shape.exposure and not self.takes_weights:
            return f"{self.name} cannot learn a rate, but “{shape.exposure}” is an exposure."
        return self.too_large(shape, settings)

    def require_able(self, knowledge: Knowledge, others: Iterable["Method"]) -> None:
        """Refuse directions or own terms that it would pass over, and name `others` that can."""
        if knowledge.directions and not self.follows_directions:
            able = ", ".join(each.name for each in others if each.follows_directions)
            raise InputError(f"{self.name} cannot follow directions. Use {able}.")
        if knowledge.terms and not self.takes_own_terms:
            able = ", ".join(each.name for each in others if each.takes_own_terms)
            raise InputError(f"{self.name} cannot use your own terms. Choose from: {able}.")

    def aligned(self, table: Table, knowledge: Knowledge) -> tuple[Table, Knowledge]:
        """The table and what is known of it, in the names and units that the search needs."""
        return table, knowledge

    def run(self, examples: Examples, settings: S, rng: np.random.Generator) -> Search:
        """The search. A fold can be left with one value of the target, which needs no rule."""
        if np.ptp(examples.rates):
            return (yield from self.search(examples, settings, rng))
        reasoning = "single_winner" if examples.classes else "weighted_average"
        return Learned(examples.rule_base(examples.even_inputs(3), (), reasoning))


def _refusal_of_settings(method: str, error: ValidationError) -> InputError:
    problem = error.errors()[0]
    if problem["type"] == "value_error" or not problem["loc"]:
        return InputError(f"Bad setting for {method}. {plain_message(error)}")
    complaint = problem["msg"].replace("Input should", "It must") + "."
    if expected := EXPECTED.get(problem["type"]):
        complaint = f"“{problem['input']}” is not {expected}."
    return SettingError(method, str(problem["loc"][0]), complaint)
