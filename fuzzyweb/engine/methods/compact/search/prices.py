"""What a model must gain to be worth stating, in log likelihood.

Each part has a price that guards against chance, and does not grow with the table. Each condition
also has a *reading price*, a share of the error that is left: on a large table almost anything is
significant, and a person still has to read it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.search.draft import Draft, Part

READING_SHARE = 0.0005  # of the log loss, or of a number's deviance
CROWDING = 2  # reading prices, by which each exception is dearer than the one before it
COPY = 200  # reading prices, for an input that is nearly a copy of another in use
FIRST_PART = 1.3  # so that a table of noise gets none
# Each later part pays OCCAM x log(max(z² / FAINT, 2)), for the median z of the rules so far.
OCCAM = 1.2
FAINT = 18


class Prices(NamedTuple):
    """The prices at one point of a search.

    Attributes:
        reading: The price of reading one condition.
        entry: That of each effect and each exception. Where the rules so far are very sure, a faint
            one is more likely to be luck (Lindley, 1957).
        paid_inputs: Those that the rules of other classes read already.
        caution: What all prices are multiplied by.
    """

    sample: Sample
    reading: float = 0.0
    entry: float = 0.0
    paid_inputs: frozenset[int] = frozenset()
    caution: float = 1.0

    @classmethod
    def of(cls, draft: Draft, reading_share: float) -> Self:
        reading = reading_share * draft.loss.scale(draft.solution.misfit)
        if not draft.parts:
            return cls(draft.sample, reading, FIRST_PART)
        return cls(draft.sample, reading, OCCAM * math.log(max(draft.usual_certainty / FAINT, 2)))

    @property
    def choice(self) -> float:
        """What the best of all inputs gains by chance."""
        return math.log(len(self.sample.axes))

    def total(self, parts: Sequence[Part]) -> float:
        own = self.paid_inputs.union(*[part.inputs for part in parts])
        n_copies = sum([min(self.sample.copies(at) & own, default=at) < at for at in own])
        n_exceptions = sum([part.is_exception for part in parts])
        n_conditions = sum([part.n_conditions for part in parts])
        crowding = CROWDING * math.comb(n_exceptions, 2)
        chance = sum([part.price + self.entry for part in parts]) + self._inputs(len(own))
        return self.caution * (chance + self.reading * (n_conditions + crowding + COPY * n_copies))

    def change(self, parts: Sequence[Part], old: Part | None, new: Part | None) -> float:
        """By how much the total rises if one part takes the place of another."""
        if old is new:
            return 0.0
        after = [part for part in (*parts, new) if part and part is not old]
        return self.total(after) - self.total(parts)

    def _inputs(self, count: int) -> float:
        """The log of how many ways there are to choose them, as in the extended BIC (Chen and Chen,
        2008). Where many inputs matter, the next one is no surprise."""
        n_inputs = len(self.sample.axes)
        return math.log(math.comb(n_inputs, min(count, n_inputs // 2)))
