"""What a user can correct about how a file is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Task = Literal["regression", "classification"]
Kind = Literal["number", "category", "date", "text"]


@dataclass(frozen=True)
class Options:
    """Whatever is left unset is worked out from the file."""

    target: str | None = None
    task: Task | None = None
    sheet: str | None = None
    header: int | None = None  # the line that names the columns, from 1, or 0 for none
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: Sequence[str] = ()  # more spellings of a missing cell
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    use: Mapping[str, bool] = field(default_factory=dict)  # whether a column is an input
    keep: Mapping[str, Sequence[str]] = field(default_factory=dict)  # never merged or missing

    def needs_text(self, name: str) -> bool:
        """Whether a column's spellings matter even if they all look like numbers."""
        return name in self.keep or self.kinds.get(name, "number") != "number"
