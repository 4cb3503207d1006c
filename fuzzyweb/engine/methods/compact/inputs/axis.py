"""What the search asks of every kind of input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.compact.inputs.clauses import Clause
from fuzzyweb.engine.methods.compact.inputs.quadratic import Located, Quadratic

SEED_SHARES = np.array([0.25, 0.5, 0.75])  # of the rows, that lie below each seed
BLANK = 1  # the cost of "is missing", in log likelihood: Akaike's price of a weight


class Menu(NamedTuple):
    """Conditions to choose from.

    Attributes:
        profiles: Conditions x levels.
        costs: What each gains by chance, in log likelihood, for having been chosen.
        ways: 1 for one that only rises along the input, -1 for one that only falls, 0 for others.
        clause: Gives the condition at a position.
        extents: For the pieces of an effect: the level at which each starts and ends. Two pieces
            may not overlap.
    """

    profiles: Floats
    costs: Floats
    ways: Floats
    clause: Callable[[int], Clause]
    extents: Ints = np.zeros((0, 2), np.int64)


@dataclass(frozen=True, eq=False)
class Axis:
    input: int
    direction: int  # 1 if it may only raise the answer, -1 if it may only lower it, or 0
    fill: float  # the typical cell

    @property
    def n_levels(self) -> int:
        """With that of the blanks, which is the last."""
        raise NotImplementedError

    @property
    def blank(self) -> Clause:
        return Clause(self.input)

    @property
    def seeds(self) -> list[Clause]:
        """A few conditions that show roughly whether it works together with another input."""
        raise NotImplementedError

    def locate(self, cells: Floats) -> Located:
        raise NotImplementedError

    def degrees(self, clause: Clause, cells: Floats) -> Floats:
        """How true a condition on the value is of each cell. A blank is NaN."""
        raise NotImplementedError

    def way(self, clause: Clause) -> int:
        """As in `Menu.ways`."""
        raise NotImplementedError

    def opposite(self, clause: Clause) -> Clause | None:
        """The condition that holds for the other cells, if one does."""
        raise NotImplementedError

    def arranged(self, found: Quadratic, is_effect: bool) -> tuple["Axis", Quadratic]:
        """The axis and the sums, with their levels in an order. Only categories have none yet."""
        return self, found

    def pieces(self) -> Menu:
        """What an effect is put together from."""
        raise NotImplementedError

    def effect_menu(self) -> Menu:
        return self.with_blank(self.pieces())

    def positions(self, clauses: Sequence[Clause]) -> list[int]:
        """Where among the `pieces` the search for a better effect than this one begins."""
        return []

    def effect(self, pieces: Sequence[Clause]) -> list[Clause]:
        """The same curve as rules that each read alone, and leave the typical cell to the start."""
        raise NotImplementedError

    def prior(self, clauses: Sequence[Clause], found: Quadratic) -> Floats | float:
        """What ties an effect's weights together, besides the ridge of each."""
        return 0.0

    def price(self, clauses: Sequence[Clause]) -> float:
        """What an effect gains by chance, besides the costs of its pieces."""
        return 0.0

    def conditions(self, near: Clause | None) -> Menu:
        """What an exception may ask of the input, with more choice `near` what it asks now."""
        raise NotImplementedError

    def exception_menu(self, near: Clause | None) -> Menu:
        return self.with_blank(self.conditions(near))

    def with_blank(self, menu: Menu) -> Menu:
        """The menu with "is missing" at its end."""
        count = len(menu.costs)
        extent = menu.extents.max(initial=0) + np.array([[1, 2]])
        return Menu(
            np.vstack([menu.profiles, np.arange(self.n_levels) == self.n_levels - 1]),
            np.append(menu.costs, BLANK),
            np.append(menu.ways, 0),
            lambda at: menu.clause(at) if at < count else self.blank,
            np.vstack([menu.extents, extent]),
        )
