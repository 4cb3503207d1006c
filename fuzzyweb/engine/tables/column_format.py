"""How a column's cells were read, so that other cells can be read in the same way."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self


@dataclass(frozen=True)
class ColumnFormat:
    """What a model remembers about a column. `ColumnFormat()` means that nothing is known.

    Attributes:
        missing: The marks that stood for a missing cell, besides the usual ones.
        decimal: The decimal mark of its numbers.
        thousands: The point or comma that set off thousands, if one did.
        symbols: The other characters in and around its numbers, such as brackets and spaces.
        unit: The unit, currency or percent sign of its numbers; "" if they were bare.
        is_duration: Whether it held lengths of time, which count in `unit`.
        is_flag: Whether its numbers were all 0 or 1, so that yes and no can stand for them.
        spellings: Pairs of a stray spelling and the label that it was merged into.
        encoding: The code page of its file, if that was not Unicode.
        date_column: The column of dates that it was taken from, if it was.
        date_part: What was taken from each date: "trend" (days since 1970-01-01), "day of year",
            "hour", "weekday" or "month".
        day_first: Whether 03/04/2024 among those dates was in April, if they showed it.
    """

    missing: tuple[str, ...] = ()
    decimal: str = ""
    thousands: str = ""
    symbols: str = ""
    unit: str | None = None
    is_duration: bool = False
    is_flag: bool = False
    spellings: tuple[tuple[str, str], ...] = ()
    encoding: str = ""
    date_column: str = ""
    date_part: str = ""
    day_first: bool | None = None

    def to_json(self) -> dict[str, Any]:
        """Every field, as values that `json.dumps` takes."""
        return {name: _nested(value, list) for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        """The format that `to_json` wrote. A field that is absent has its default."""
        return cls(**{name: _nested(value, tuple) for name, value in fields.items()})

    def misread(self, text: str) -> str:
        """How a name or label looks when a file in this encoding is taken for Windows-1252."""
        try:
            return text.encode(self.encoding or "windows-1252").decode("windows-1252").strip()
        except (UnicodeError, LookupError):
            return text


def _nested(value: Any, sequence: type) -> Any:
    if isinstance(value, list | tuple):
        return sequence(_nested(item, sequence) for item in value)
    return value
