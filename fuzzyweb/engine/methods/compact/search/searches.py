"""The search for a whole model, which has one sum of rules, or one for each of many classes."""

import heapq
import math
from collections.abc import Iterable

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.compact.inputs.categories import CategoryAxis
from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.search.draft import Draft, Sketch
from fuzzyweb.engine.methods.compact.search.prices import READING_SHARE
from fuzzyweb.engine.methods.compact.search.settling import Plan, fit_classes
from fuzzyweb.engine.methods.compact.search.stepwise import Stepwise, Work
from fuzzyweb.engine.methods.compact.settings import (
    USUAL_CONDITIONS,
    Ceiling,
    Size,
    usual_conditions,
)
from fuzzyweb.engine.methods.glm.losses import Loss, SoftmaxLoss

CAUTION = 4  # what the prices are multiplied by, while many classes take their first rules
LARGEST_EVIDENCE = 100


class Search:
    """The search for a number, or for two classes."""

    def __init__(self, sample: Sample, loss: Loss, ceiling: Ceiling, plan: Plan | None) -> None:
        self.sample = sample
        self.loss = loss
        self.ceiling = ceiling
        self.room = ceiling.room
        self.reading_share = READING_SHARE
        self.sums = [Stepwise(draft) for draft in self._first_drafts(plan)]

    @property
    def plan(self) -> Plan:
        return tuple(each.draft.sketch for each in self.sums)

    @property
    def size(self) -> Size:
        drafts = [each.draft for each in self.sums]
        return Size(sum(d.n_rules for d in drafts), sum(d.n_conditions for d in drafts))

    @property
    def inputs(self) -> frozenset[int]:
        return frozenset().union(*(each.draft.inputs for each in self.sums))

    @property
    def error(self) -> float:
        """The RMSE or the mean log loss so far."""
        return self.sums[0].draft.error

    def find_effects(self) -> Work:
        yield from self.focused(0).find_effects()
        yield from self.focused(0).drop_copies()
        yield from self.focused(0).sharpen()

    def find(self) -> Work:
        """Whoever sets a ceiling will read that much, so reading gets cheaper until it is met."""
        for discount in (1, 0.25, 0) if self.ceiling.is_asked_for else (1,):
            self.reading_share *= discount
            yield from self._grow()
            if self.size.exceeds(self.ceiling.size):
                yield from self._keep_to_ceiling()
                self.room = 0
                yield from self._improve(self.inputs)
                return

    def regroup(self) -> Work:
        """Group the categories in use again, since more rows tell much more about each."""
        axes = self.sample.axes
        yield from self._improve([at for at in self.inputs if type(axes[at]) is CategoryAxis])
        yield from self._keep_to_ceiling()

    def prune(self) -> Work:
        """Take away one rule at each step, that which is missed least, until none is left.

        What a part would lose is worked out again only once it seems the least.
        """
        queue = sorted(
            (-math.inf, output, part.inputs)
            for output, each in enumerate(self.sums)
            for part in each.draft.parts
        )
        while queue:
            _, output, inputs = heapq.heappop(queue)
            if not (proposal := self.sums[output].smaller(inputs)):
                continue
            worth = -proposal.gain / len(inputs)
            if not queue or worth <= queue[0][0]:
                self.focused(output).force(proposal)
                yield
            heapq.heappush(queue, (worth, output, inputs))

    def focused(self, output: int) -> Stepwise:
        """The search of one sum, made ready for what the others now say."""
        stepwise = self.sums[output]
        stepwise.room = self.room - self.size.conditions + stepwise.draft.n_conditions
        stepwise.reading_share = self.reading_share
        return stepwise

    def _first_drafts(self, plan: Plan | None) -> list[Draft]:
        return [Draft.of(self.sample, self.loss, plan[0] if plan else None)]

    def _grow(self) -> Work:
        yield from self.find_effects()
        stepwise = self.focused(0)
        yield from stepwise.find_exceptions()
        yield from stepwise.sharpen()
        yield from stepwise.revise_exceptions(stepwise.draft.inputs)
        yield from stepwise.find_effects()
        stepwise.drop_needless()
        stepwise.drop_unsound()

    def _improve(self, inputs: Iterable[int]) -> Work:
        """Improve such effects of these inputs as there are."""
        for output in range(len(self.sums)):
            stepwise = self.focused(output)
            yield from stepwise.improve(stepwise.draft.inputs.intersection(inputs))
            stepwise.drop_unsound()

    def _keep_to_ceiling(self) -> Work:
        steps = self.prune()
        while self.size.exceeds(self.ceiling.size):
            yield next(steps)


class ClassSearch(Search):
    """Each class in turn is searched as one against the rest, with the others' evidence held."""

    loss: SoftmaxLoss

    def __init__(
        self, sample: Sample, loss: SoftmaxLoss, ceiling: Ceiling, plan: Plan | None
    ) -> None:
        self._losses = [loss.of_class(output) for output in range(len(loss.mean))]
        plan = plan or tuple(Sketch((), np.log([share + 1e-9])) for share in loss.mean)
        super().__init__(sample, loss, ceiling, plan)
        # Very many classes need a longer model, in which each condition can save less.
        self.reading_share *= USUAL_CONDITIONS / usual_conditions(len(plan))
        self._weights = [sketch.weights for sketch in plan]  # of each class, as they are held
        self._odds = np.empty((len(plan), len(sample.y)))
        self._last: int | None = None  # the class that was searched last, which is not yet held
        self._fit_together()

    @property
    def plan(self) -> Plan:
        self._hold_last()
        pairs = zip(self.sums, self._weights, strict=True)
        return tuple(Sketch(each.draft.parts, weights) for each, weights in pairs)

    @property
    def error(self) -> float:
        return self._error

    def focused(self, output: int) -> Stepwise:
        self._hold_last()
        self._last = output
        stepwise = super().focused(output)
        others = (each.draft.inputs for each in self.sums if each is not stepwise)
        stepwise.paid_inputs = frozenset().union(*others)
        rest = self._odds[:output].sum(axis=0) + self._odds[output + 1 :].sum(axis=0)
        loss = self._losses[output].with_offsets(-np.log(rest))
        stepwise.draft = stepwise.draft.with_loss(loss, self._weights[output])
        # A rule is as much to read for a rare class, so its price is a share of the whole loss.
        stepwise.reading_share *= self._error / stepwise.draft.error
        return stepwise

    def _first_drafts(self, plan: Plan | None) -> list[Draft]:
        pairs = zip(self._losses, plan or (), strict=True)
        return [Draft.of(self.sample, loss, sketch) for loss, sketch in pairs]

    def _grow(self) -> Work:
        outputs, inputs = range(len(self.sums)), range(len(self.sample.axes))
        if not self.inputs:  # Each class takes its clearest rules first, so that none runs ahead.
            for stepwise in map(self.focused, outputs):
                stepwise.caution = CAUTION
                yield from stepwise.improve(inputs, most=1)
                stepwise.caution = 1
            self._fit_together()
        for stepwise in map(self.focused, outputs):
            yield from stepwise.improve(inputs)
            yield from stepwise.find_exceptions()
            yield from stepwise.sharpen()
        self._fit_together()
        for stepwise in map(self.focused, outputs):
            yield from stepwise.revise_exceptions(stepwise.draft.inputs)
            yield from stepwise.improve(stepwise.draft.inputs)
            stepwise.drop_needless()
            stepwise.drop_unsound()
        self._fit_together()

    def _hold_last(self) -> None:
        if self._last is not None:
            self._hold(self._last, self.sums[self._last].draft.solution.weights)

    def _hold(self, output: int, weights: Floats) -> None:
        sums = self.loss.offsets_of(output) + self.sums[output].draft.degrees @ weights
        self._weights[output] = weights
        self._odds[output] = np.exp(sums.clip(-LARGEST_EVIDENCE, LARGEST_EVIDENCE))

    def _fit_together(self) -> None:
        degrees = np.hstack([each.draft.degrees for each in self.sums])
        plan, solution = fit_classes(self.loss, degrees, self.plan)
        for output, sketch in enumerate(plan):
            self._hold(output, sketch.weights)
        self._last = None
        self._error = self.loss.error(solution.misfit)


def search_of(sample: Sample, loss: Loss, ceiling: Ceiling, plan: Plan | None = None) -> Search:
    """A search that begins with a plan, or with nothing."""
    if isinstance(loss, SoftmaxLoss):
        return ClassSearch(sample, loss, ceiling, plan)
    return Search(sample, loss, ceiling, plan)
