"""The stepwise search for the rules of one sum: a number, or the evidence for one class."""

import heapq
from collections.abc import Generator, Iterable
from itertools import islice

from fuzzyweb.engine.methods.compact.inputs.clauses import Clauses
from fuzzyweb.engine.methods.compact.search import prices as pr
from fuzzyweb.engine.methods.compact.search.draft import Draft, Part
from fuzzyweb.engine.methods.compact.search.effects import Proposal, best_effect, dropping
from fuzzyweb.engine.methods.compact.search.exceptions import (
    Refiner,
    Seeds,
    turned,
    unsound_exceptions,
)
from fuzzyweb.engine.methods.compact.search.jumps import sharpen
from fuzzyweb.engine.methods.compact.search.prices import Prices

MOST_PIECES = 14
MOST_SCREENS, PAIRS_A_SCREEN, PATIENCE = 4, 12, 4
SMALLEST_GAIN = 0.1
PROMISE = 0.5

# It yields after each evaluation, so that a search can report and be stopped.
Work = Generator[None, None, None]


class Stepwise:
    """Each step is proposed by a quadratic, and taken only if the refitted draft costs less.

    Attributes:
        reading_share: Of the error, what a condition must save to be worth reading.
        room: The number of conditions at which the draft stops growing.
        paid_inputs: As in `Prices`, and likewise `caution`.
    """

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.room = 0
        self.reading_share = pr.READING_SHARE
        self.paid_inputs: frozenset[int] = frozenset()
        self.caution = 1.0
        self._promise = dict.fromkeys(range(len(draft.sample.axes)), 0.0)
        self._refused: set[tuple[Clauses, ...]] = set()

    @property
    def prices(self) -> Prices:
        reading = self.reading_share * self.draft.loss.scale(self.draft.solution.misfit)
        return Prices(
            reading + pr.PER * pr.occam(self.draft),
            len(self._promise),
            self.paid_inputs,
            self.caution,
            pr.ENTRY * pr.occam(self.draft),
        )

    @property
    def spare(self) -> int:
        return self.room - self.draft.n_conditions

    @property
    def used_inputs(self) -> list[int]:
        return sorted({index for part in self.draft.parts for index in part.inputs})

    def run(self) -> Work:
        yield from self.find_effects(self._promise)
        yield from self.sharpen()
        yield from self.find_exceptions()
        yield from self.sharpen()
        yield from self.revise_exceptions()
        yield from self.find_effects(self._promise)
        self.drop_unsound()

    def find_effects(self, inputs: Iterable[int] | None = None) -> Work:
        """Improve the effect that gains most, until none does. A gain seldom grows as other rules
        are added, so it is worked out again only once it leads (Minoux, 1978)."""
        self._refused.clear()
        queue = [(-float("inf"), index) for index in (self._promise if inputs is None else inputs)]
        heapq.heapify(queue)
        proposals: dict[int, tuple[Draft, Proposal]] = {}
        while queue:
            _, index = heapq.heappop(queue)
            if self._is_copy(index):
                continue
            if index not in proposals or proposals[index][0] is not self.draft:
                proposal = self._effect(self.draft, index)
                self._promise[index] = proposal.gain
                if proposal.gain > SMALLEST_GAIN:
                    proposals[index] = self.draft, proposal
                    heapq.heappush(queue, (-proposal.gain, index))
                yield
                continue
            _, proposal = proposals.pop(index)
            if self._take(proposal):
                proposals.clear()
                heapq.heappush(queue, (-proposal.gain, index))

    def find_exceptions(self) -> Work:
        """Try the most promising pairs, and screen again if any was taken."""
        for _ in range(MOST_SCREENS):
            before, used = self.draft, self.used_inputs
            inputs = sorted(self._promise, key=lambda at: (at not in used, -self._promise[at]))
            seeds = Seeds(before, [index for index in inputs if not self._is_copy(index)])
            misses = 0
            for gain, first, second in islice(seeds.pairs(before), PAIRS_A_SCREEN):
                prices = self.prices
                least = prices.caution * (prices.choice + 2 * prices.reading)
                if misses == PATIENCE or self.spare < 2 or gain < PROMISE * least:
                    break
                proposal = Refiner(self.draft, prices).from_pair(first, second, seeds)
                misses = 0 if proposal and self._take_exception(proposal) else misses + 1
                yield
            if self.draft is before:
                return

    def revise_exceptions(self) -> Work:
        """Later rules may have changed what an exception had best say, or made it needless."""
        for part in self.draft.exceptions:
            if part in self.draft.parts and not self._take(dropping(self.draft, part, self.prices)):
                proposal = Refiner(self.draft, self.prices, part).revised()
                if proposal and proposal.new and proposal.new.rules != part.rules:
                    self._take_exception(proposal)
            yield
        for part in self.draft.exceptions:
            for other in turned(self.draft, part):
                if part in self.draft.parts:
                    trial = self._with_exception(part, other)
                    if trial.n_conditions < self.draft.n_conditions:
                        self._take_if_better(trial)
                yield

    def sharpen(self) -> Work:
        """Give knots to the inputs at which the target jumps, and let their rules use them."""
        while inputs := sharpen(self.draft, self.prices):
            before = self.draft
            yield from self.find_effects(inputs)
            yield from self.revise_exceptions()
            if self.draft is before:
                return

    def drop_unsound(self) -> None:
        while unsound := unsound_exceptions(self.draft):
            self.draft = self.draft.replaced(unsound[-1], None)

    def smaller(self, inputs: tuple[int, ...]) -> tuple[float, Proposal] | None:
        """The least harmful way to take a rule from a part on just these inputs, if there is one,
        with about how much each of its conditions is worth."""
        draft, free = self.draft, Prices(0.0, len(self._promise), caution=0.01)
        proposals = [
            best_effect(draft, inputs[0], free, len(part.rules) - 1)
            if len(part.rules) > 1
            else dropping(draft, part, free)
            for part in draft.parts
            if part.inputs == inputs
        ]
        if not (best := max(proposals, key=lambda each: each.gain, default=None)):
            return None
        return -best.gain / len(inputs), best

    def force(self, proposal: Proposal) -> None:
        self.draft = self.draft.replaced(proposal.old, proposal.new)
        self.drop_unsound()

    def _effect(self, draft: Draft, index: int) -> Proposal:
        """An effect at most doubles in one step, lest it stand in for inputs that come later."""
        size = len(part.rules) if (part := draft.effect_of(index)) else 0
        most = min(2 * size + 1, MOST_PIECES, size + max(self.spare, 0))
        return best_effect(draft, index, self.prices, most)

    def _is_copy(self, index: int) -> bool:
        used = self.used_inputs
        return index not in used and any(index in self.draft.sample.copies(each) for each in used)

    def _cost(self, draft: Draft) -> float:
        return draft.solution.cost + self.prices.total(draft.parts)

    def _take(self, proposal: Proposal) -> bool:
        rules = proposal.new.rules if proposal.new else None
        if proposal.gain <= SMALLEST_GAIN or rules in self._refused:
            return False
        trial = self.draft.replaced(proposal.old, proposal.new)
        if self._cost(trial) < self._cost(self.draft) - SMALLEST_GAIN:
            self.draft = trial
            self._refused.update([proposal.old.rules] if proposal.old else [])
            return True
        self._refused.update([rules] if rules else [])
        return False

    def _take_exception(self, proposal: Proposal) -> bool:
        assert proposal.new
        if proposal.gain < -self.prices.total([proposal.new]) / 2:
            return False
        return self._take_if_better(self._with_exception(proposal.old, proposal.new))

    def _with_exception(self, old: Part | None, new: Part) -> Draft:
        """The effects of its inputs are revised too, since it may make them needless."""
        trial = self.draft.replaced(old, new)
        for index in new.inputs:
            effect = self._effect(trial, index)
            if effect.gain > SMALLEST_GAIN:
                trial = min(trial, trial.replaced(effect.old, effect.new), key=self._cost)
        return trial

    def _take_if_better(self, trial: Draft) -> bool:
        is_better = self._cost(trial) < self._cost(self.draft) - SMALLEST_GAIN
        if not is_better or unsound_exceptions(trial):
            return False
        self.draft = trial
        return True
