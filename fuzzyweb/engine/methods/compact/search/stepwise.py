"""The stepwise search for the rules of one sum: a number, or the evidence for one class."""

import heapq
import math
from collections.abc import Generator, Iterable, Set
from itertools import islice

import numpy as np

from fuzzyweb.engine.methods.compact.inputs.clauses import Clauses
from fuzzyweb.engine.methods.compact.search.draft import Draft, Part, rules_of
from fuzzyweb.engine.methods.compact.search.effects import (
    Proposal,
    best_effect,
    clear_lines,
    dropping,
)
from fuzzyweb.engine.methods.compact.search.exceptions import Refiner, Seeds, turned
from fuzzyweb.engine.methods.compact.search.jumps import sharpen
from fuzzyweb.engine.methods.compact.search.prices import READING_SHARE, Prices
from fuzzyweb.engine.methods.compact.search.soundness import unsound_exceptions, without_reversals

MOST_PIECES = 20
MOST_SCREENS, PAIRS_A_SCREEN, PATIENCE = 4, 12, 4
SMALLEST_GAIN = 0.1

# It yields after each evaluation, so that a search can report and be stopped.
Work = Generator[None, None, None]


class Stepwise:
    """Each step is proposed by a quadratic, and taken only if the refitted draft costs less.

    Attributes:
        room: The number of conditions at which the draft stops growing.
        reading_share: Of the error, what a condition must save to be worth reading.
        paid_inputs: As in `Prices`, and likewise `caution`.
    """

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.room = 0
        self.reading_share = READING_SHARE
        self.paid_inputs: frozenset[int] = frozenset()
        self.caution = 1.0
        self._promise = dict.fromkeys(range(len(draft.sample.axes)), 0.0)  # of each input's effect

    @property
    def prices(self) -> Prices:
        prices = Prices.of(self.draft, self.reading_share)
        return prices._replace(paid_inputs=self.paid_inputs, caution=self.caution)

    def find_effects(self, inputs: Iterable[int] | None = None) -> Work:
        """Improve the effects of these inputs, or else of all.

        At first each has one rule, lest it imitate an input that has not had its turn.
        """
        inputs = list(self._promise if inputs is None else inputs)
        if not self.draft.parts:
            self._take(clear_lines(self.draft, self.prices))
            yield from self.improve(inputs, most=1)
        yield from self.improve(inputs)

    def improve(self, inputs: Iterable[int], most: int = MOST_PIECES) -> Work:
        """Improve the effect that gains most, until none does. A gain seldom grows as other rules
        are added, so it is worked out again only once it leads (Minoux, 1978)."""
        queue = [(-math.inf, index) for index in sorted(inputs)]
        fresh: dict[int, Proposal] = {}  # for the present draft
        tried: set[tuple[Clauses, ...] | None] = set()
        while queue:
            _, index = heapq.heappop(queue)
            if proposal := fresh.pop(index, None):
                tried.update(part.rules for part in (proposal.old, proposal.new) if part)
                if not self._take(self.draft.replaced(proposal.old, proposal.new)):
                    continue
                fresh.clear()
                if most == 1:
                    continue
            else:
                proposal = self._effect(self.draft, index, most)
                self._promise[index] = proposal.gain
                yield
                if proposal.gain <= SMALLEST_GAIN or (proposal.new and proposal.new.rules) in tried:
                    continue
                fresh[index] = proposal
            heapq.heappush(queue, (-proposal.gain, index))

    def drop_copies(self) -> Work:
        """Near copies grow to lean on each other, so one is missed until the rest are refitted."""
        before, copies = self.draft, self.draft.sample.copies
        trials = []
        for index in sorted(before.inputs):
            if others := copies(index) & before.inputs:
                reads = [index in {each.input for each in rule} for rule in rules_of(before.parts)]
                self.draft = before.only(~np.array(reads))
                yield from self.improve(others)
                trials.append(self.draft)
        self.draft = before
        if trials and self._take(min(trials, key=self._cost)):
            yield from self.drop_copies()

    def find_exceptions(self) -> Work:
        """Try the most promising pairs, and screen again if any was taken."""
        for _ in range(MOST_SCREENS):
            before, used = self.draft, self.draft.inputs
            unused = set(self._promise).difference(used, *map(before.sample.copies, used))
            seeds = Seeds(
                before, [*sorted(used), *sorted(unused, key=lambda at: -self._promise[at])]
            )
            misses = 0
            for gain, first, second in islice(seeds.pairs(before), PAIRS_A_SCREEN):
                prices = self.prices
                is_faint = gain < prices.caution * (prices.choice + 2 * prices.reading)
                if is_faint or misses == PATIENCE or self.draft.n_conditions + 2 > self.room:
                    break
                proposal = Refiner(self.draft, prices).from_pair(first, second, seeds)
                misses = 0 if proposal and self._take_exception(proposal) else misses + 1
                yield
            if self.draft is before:
                return

    def revise_exceptions(self, inputs: Set[int]) -> Work:
        """Later rules may have changed what an exception had best say, if it reads these inputs."""
        self.drop_needless()
        for part in self._exceptions_on(inputs):
            if part in self.draft.parts:
                proposal = Refiner(self.draft, self.prices, part).revised()
                if proposal and proposal.new and proposal.new.rules != part.rules:
                    self._take_exception(proposal)
            yield
        for part in self._exceptions_on(inputs):
            for other in turned(self.draft, part):
                if part in self.draft.parts:
                    trial = self._with_exception(part, other)
                    if trial.n_conditions < self.draft.n_conditions:
                        self._take(trial, must_be_sound=True)
                yield

    def sharpen(self) -> Work:
        """Give knots to the inputs at which the target jumps, and let their rules use them."""
        while inputs := sharpen(self.draft, self.prices):
            before = self.draft
            yield from self.improve(inputs)
            yield from self.revise_exceptions(set(inputs))
            if self.draft is before:
                return

    def drop_needless(self) -> None:
        """Drop each exception that later rules have left short of its price."""
        for part in self.draft.exceptions:
            if part in self.draft.parts and dropping(self.draft, part, self.prices).gain > 0:
                self._take(self.draft.replaced(part, None))

    def drop_unsound(self) -> None:
        while unsound := unsound_exceptions(self.draft):
            self.draft = self.draft.replaced(unsound[-1], None)

    def smaller(self, inputs: tuple[int, ...]) -> Proposal | None:
        """The least harmful way to take a rule from a part on just these inputs, if any."""
        draft, almost_free = self.draft, Prices(self.draft.sample, caution=0.01)
        proposals = [
            best_effect(draft, inputs[0], almost_free, len(part.rules) - 1)
            if len(part.rules) > 1
            else dropping(draft, part, almost_free)
            for part in draft.parts
            if part.inputs == inputs
        ]
        return max(proposals, key=lambda each: each.gain, default=None)

    def force(self, proposal: Proposal) -> None:
        self.draft = self.draft.replaced(proposal.old, proposal.new)
        self.drop_unsound()

    def _exceptions_on(self, inputs: Set[int]) -> list[Part]:
        return [part for part in self.draft.exceptions if not inputs.isdisjoint(part.inputs)]

    def _effect(self, draft: Draft, index: int, most: int = MOST_PIECES) -> Proposal:
        """An effect at most doubles in one step, so that the inputs grow together."""
        size = len(part.rules) if (part := draft.effect_of(index)) else 0
        spare = max(self.room - draft.n_conditions, 0)
        return best_effect(draft, index, self.prices, min(most, 2 * size + 1, size + spare))

    def _take_exception(self, proposal: Proposal) -> bool:
        assert proposal.new
        if Refiner(self.draft, self.prices).is_hopeless(proposal):
            return False
        return self._take(self._with_exception(proposal.old, proposal.new), must_be_sound=True)

    def _with_exception(self, old: Part | None, new: Part) -> Draft:
        """The effects of its inputs are revised too."""
        trial = self.draft.replaced(old, new)
        for index in new.inputs:
            effect = self._effect(trial, index)
            if effect.gain > SMALLEST_GAIN:
                trial = min(trial, trial.replaced(effect.old, effect.new), key=self._cost)
        return trial

    def _take(self, trial: Draft, must_be_sound: bool = False) -> bool:
        trial = without_reversals(trial)
        is_better = self._cost(trial) < self._cost(self.draft) - SMALLEST_GAIN
        if not is_better or (must_be_sound and unsound_exceptions(trial)):
            return False
        self.draft = trial
        return True

    def _cost(self, draft: Draft) -> float:
        return draft.solution.cost + self.prices.total(draft.parts)
