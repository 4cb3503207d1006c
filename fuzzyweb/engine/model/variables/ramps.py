"""A condition that fades in along one straight line, and the words for a way along a number."""

from typing import NamedTuple


class Ramp(NamedTuple):
    foot: float  # where the degree leaves 0
    top: float  # where it reaches 1

    @property
    def width(self) -> float:
        return abs(self.top - self.foot)


class Way(NamedTuple):
    """One direction along a number."""

    verb: str  # age "rises" from 20 to 60
    side: str  # age is "above" 20


# Each pair is downward, then upward.
WAYS_OF_AMOUNTS = Way("falls", "below"), Way("rises", "above")
WAYS_OF_TIME = Way("goes back", "before"), Way("goes", "after")


class Step(NamedTuple):
    """A round distance, for which a trend states its amount."""

    size: float
    words: str


STEPS_OF_DAYS = (
    Step(365.25, "year"),
    Step(365.25 / 12, "month"),
    Step(7, "week"),
    Step(1, "day"),
)
