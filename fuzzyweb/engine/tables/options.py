"""What a user can correct about how a file is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, get_args

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.weights import WeightKind

Task = Literal["regression", "classification"]
Kind = Literal["number", "category", "date", "text"]
Role = Literal["input", "target", "weight", "exposure", "unused"]
DatePart = Literal["trend", "day of year", "hour", "weekday", "month"]
DATE_PARTS: tuple[DatePart, ...] = get_args(DatePart)


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `read_table`. Whatever is left unset is worked out from the file."""

    target: str | None = None
    task: Task | None = None
    weight: str | None = None  # the column that says how much each row counts
    weight_kind: WeightKind | None = None
    exposure: str | None = None  # the column that the target is a rate of
    group: str | None = None  # rows with one value here are held out together
    time: str | None = None  # held-out rows come after the training rows in this column
    sheet: str | None = None
    header: int | None = None  # the line that names the columns, from 1, or 0 for none
    skip: Sequence[int] = ()  # lines to pass over
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: Sequence[str] = ()  # more marks of a missing cell
    missing_in: Mapping[str, Sequence[str]] = field(default_factory=dict)  # in one column only
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    use: Mapping[str, bool] = field(default_factory=dict)  # whether a column is an input
    keep: Mapping[str, Sequence[str]] = field(default_factory=dict)  # never merged or missing
    # Of a date that is not named here, the parts that the target moves with are inputs.
    date_parts: Mapping[str, Sequence[DatePart]] = field(default_factory=dict)
    # A file for prediction sets these two.
    verbatim: bool = False  # keep every row that could be a case, and every cell's text
    code_page: str | None = None  # the encoding to assume if the text is not Unicode

    @property
    def weighting(self) -> list[str]:
        """The columns that are the weight or the exposure."""
        return [name for name in (self.weight, self.exposure) if name is not None]

    def require_valid(self) -> None:
        """Refuse a value that no file could be read with."""
        if self.decimal not in (None, ".", ","):
            raise InputError("The decimal mark must be a point or a comma.")
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise InputError("The separator must be one character, such as a comma or a tab.")
        if unknown := set(self.kinds.values()) - set(get_args(Kind)):
            raise InputError(
                f"A column's type is number, category, date or text, not “{unknown.pop()}”."
            )
        parts = {part for parts in self.date_parts.values() for part in parts}
        if unknown_parts := parts - set(DATE_PARTS):
            raise InputError(
                f"The parts of a date are {', '.join(DATE_PARTS)}, but not “{unknown_parts.pop()}”."
            )
        if not all(isinstance(line, int) and line > 0 for line in self.skip):
            raise InputError("The lines to skip are given by their numbers, counting from 1.")
        self._require_valid_roles()

    def _require_valid_roles(self) -> None:
        if self.weight_kind not in (None, *get_args(WeightKind)):
            raise InputError(f"The kind of weight is counts or survey, not “{self.weight_kind}”.")
        for role, other in combinations(("target", "weight", "exposure", "group", "time"), 2):
            if (name := getattr(self, role)) is not None and name == getattr(self, other):
                raise InputError(f"“{name}” cannot be both the {role} and the {other}.")
        if self.exposure is not None and self.task == "classification":
            raise InputError("An exposure needs a regression, whose target is a count or amount.")
