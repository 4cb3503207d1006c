"""What a model must gain to be worth stating, in log likelihood.

Each part has a price that guards against chance, and does not grow with the table. Each condition
also has a *reading price*, a share of the error that is left: on a large table almost anything is
significant, and a person still has to read it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fuzzyweb.engine.methods.compact.search.draft import Draft, Part

READING_SHARE = 0.001
SHAPE = 0.0
CROWDING = 0.5  # each exception makes the next one dearer by so many reading prices
JOIN = 1.0
OCCAM, PLAIN, EMPTY = 0.8, 10, 1.5
FIRST = 0.0
PER, ENTRY = 0.8, 0.4


def occam(draft: Draft) -> float:
    """Where the rules so far are very sure, a faint one is more likely luck (Lindley, 1957)."""
    if not draft.parts:
        return EMPTY
    return OCCAM * math.log(max(draft.usual_certainty / PLAIN, 1))


class Prices(NamedTuple):
    """The prices at one point of a search.

    Attributes:
        reading: The price of reading one condition.
        n_inputs: How many inputs there are to choose from.
        paid_inputs: Those that the rules of other classes read already.
        caution: What all prices are multiplied by.
    """

    reading: float
    n_inputs: int
    paid_inputs: frozenset[int] = frozenset()
    caution: float = 1.0
    entry: float = 0.0

    @property
    def choice(self) -> float:
        """What the best of all inputs gains by chance."""
        return math.log(self.n_inputs)

    def total(self, parts: Sequence[Part]) -> float:
        n_exceptions = sum(part.is_exception for part in parts)
        crowding = CROWDING * n_exceptions * (n_exceptions - 1) / 2
        reading = self.reading * (sum(part.n_conditions for part in parts) + crowding)
        reading += self.entry * n_exceptions
        used = self.paid_inputs.union(*(part.inputs for part in parts))
        return self.caution * (
            sum(part.price for part in parts) + reading + self._inputs(len(used))
        )

    def change(self, parts: Sequence[Part], old: Part | None, new: Part | None) -> float:
        """By how much the total rises if one part takes the place of another."""
        after = [part for part in (*parts, new) if part and part is not old]
        return self.total(after) - self.total(parts)

    def _inputs(self, count: int) -> float:
        """The log of how many ways there are to choose them, as in the extended BIC (Chen and Chen,
        2008). Where many inputs matter, the next one is no surprise."""
        return (FIRST + self.entry) * count + math.log(
            math.comb(self.n_inputs, min(count, self.n_inputs // 2))
        )
