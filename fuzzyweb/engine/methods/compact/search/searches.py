"""The search for a whole model, which has one sum of rules, or one for each of many classes."""

import heapq
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.compact.inputs.categories import CategoryAxis
from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.search import prices as pr
from fuzzyweb.engine.methods.compact.search.draft import (
    Draft,
    Part,
    Sketch,
    block_diagonal,
    prior_of,
    rules_of,
)
from fuzzyweb.engine.methods.compact.search.stepwise import Stepwise, Work
from fuzzyweb.engine.methods.compact.settings import Ceiling, Size
from fuzzyweb.engine.methods.glm.losses import LARGEST_SUM, Loss, SoftmaxLoss
from fuzzyweb.engine.methods.glm.newton import Solution, fit_weights

CAUTIONS = (16, 4)  # Many classes take their clearest rules first, so that none runs ahead.
SHRINKAGE = 1.5

Plan = tuple[Sketch, ...]  # one for each sum


def size_of(plan: Plan) -> Size:
    parts = [part for sketch in plan for part in sketch.parts]
    return Size(sum(len(part.rules) for part in parts), sum(part.n_conditions for part in parts))


class Search:
    """The search for a number, or for two classes."""

    def __init__(
        self, sample: Sample, loss: Loss, ceiling: Ceiling, plan: Plan | None = None
    ) -> None:
        self.sample = sample
        self.loss = loss
        self.ceiling = ceiling
        self.reading_share = pr.READING_SHARE
        self.sums = self._begin(plan)

    @property
    def plan(self) -> Plan:
        return tuple(each.draft.sketch for each in self.sums)

    @property
    def error(self) -> float:
        """The RMSE or the mean log loss so far."""
        return self.sums[0].draft.error

    def find(self) -> Work:
        """Whoever sets a ceiling will read that much, so reading gets cheaper until it is met."""
        for discount in (1, 0.25, 0) if self.ceiling.is_asked_for else (1,):
            self.reading_share *= discount
            yield from self.run()
            if size_of(self.plan).exceeds(self.ceiling.size):
                break
        yield from self._keep_to_ceiling()

    def regroup(self) -> Work:
        """Group the categories in use again, since more rows tell much more about each."""
        used = sorted({index for each in self.sums for index in each.used_inputs})
        yield from self.revise([at for at in used if type(self.sample.axes[at]) is CategoryAxis])
        yield from self._keep_to_ceiling()

    def race(self) -> Work:
        """Find the effects alone."""
        yield from self.revise()
        yield from self.focused(0).sharpen()

    def run(self) -> Work:
        yield from self.focused(0).run()

    def revise(self, inputs: Sequence[int] | None = None) -> Work:
        """Improve the effects of these inputs, or else of all."""
        for output in range(len(self.sums)):
            yield from self.focused(output).find_effects(inputs)

    def focused(self, output: int) -> Stepwise:
        """The search of one sum, made ready for what the others now say."""
        stepwise = self.sums[output]
        others = size_of(self.plan[:output] + self.plan[output + 1 :])
        stepwise.room = self.ceiling.room - others.conditions
        stepwise.reading_share = self.reading_share
        return stepwise

    def prune(self) -> Work:
        """Take away one rule at each step, that which is missed least, until none is left.

        What a part would lose is worked out again only once it seems the least.
        """
        queue = [
            (-np.inf, output, part.inputs)
            for output, each in enumerate(self.sums)
            for part in each.draft.parts
        ]
        heapq.heapify(queue)
        while queue:
            _, output, inputs = heapq.heappop(queue)
            if not (found := self.focused(output).smaller(inputs)):
                continue
            if not queue or found[0] <= queue[0][0]:
                self.sums[output].force(found[1])
                yield
            heapq.heappush(queue, (found[0], output, inputs))

    def _keep_to_ceiling(self) -> Work:
        steps = self.prune()
        while size_of(self.plan).exceeds(self.ceiling.size):
            yield next(steps)

    def _begin(self, plan: Plan | None) -> list[Stepwise]:
        return [Stepwise(Draft.of(self.sample, self.loss, plan[0] if plan else None))]


class ClassSearch(Search):
    """Each class in turn is searched as one against the rest, with the others' evidence held."""

    loss: SoftmaxLoss
    _weights: list[Floats]  # of each class, as they are held
    _last: int | None  # the class that was searched last, whose draft may have moved on

    @property
    def error(self) -> float:
        return self._error

    def run(self) -> Work:
        for caution in (*CAUTIONS, 1):
            for output in range(len(self.sums)):
                stepwise = self.focused(output)
                stepwise.caution = caution
                yield from stepwise.run() if caution == 1 else stepwise.find_effects()
            self._fit_together()
        for output in range(len(self.sums)):
            stepwise = self.focused(output)
            yield from stepwise.revise_exceptions()
            yield from stepwise.find_effects(stepwise.paid_inputs.union(stepwise.used_inputs))
            stepwise.drop_unsound()
        self._fit_together()

    def focused(self, output: int) -> Stepwise:
        stepwise = super().focused(output)
        if self._last is not None:
            self._hold(self._last, self.sums[self._last].draft.solution.weights)
        self._last = output
        others = [each for each in self.sums if each is not stepwise]
        stepwise.paid_inputs = frozenset().union(*(each.used_inputs for each in others))
        rest = self._odds[:output].sum(axis=0) + self._odds[output + 1 :].sum(axis=0)
        loss = self._losses[output].with_offsets(-np.log(rest))
        stepwise.draft = stepwise.draft.with_loss(loss, self._weights[output])
        return stepwise

    def _begin(self, plan: Plan | None) -> list[Stepwise]:
        n_classes, n_rows = len(self.loss.mean), len(self.sample.y)
        self._losses = [self.loss.of_class(output) for output in range(n_classes)]
        self._odds = np.empty((n_classes, n_rows))
        self._last = None
        starts = np.log(self.loss.mean + 1e-9)
        plan = plan or tuple(Sketch((), np.array([start])) for start in starts)
        self._weights = [sketch.weights for sketch in plan]
        pairs = zip(self._losses, plan, strict=True)
        self.sums = [Stepwise(Draft.of(self.sample, loss, sketch)) for loss, sketch in pairs]
        self._fit_together()
        return self.sums

    def _hold(self, output: int, weights: Floats) -> None:
        sums = self.sums[output].draft.degrees @ weights + self.loss.offsets_of(output)
        self._weights[output] = weights
        self._odds[output] = np.exp(sums.clip(-4 * LARGEST_SUM, 4 * LARGEST_SUM))

    def _fit_together(self) -> None:
        if self._last is not None:
            self._weights[self._last] = self.sums[self._last].draft.solution.weights
        pairs = zip(self.sums, self._weights, strict=True)
        plan = tuple(Sketch(each.draft.parts, weights) for each, weights in pairs)
        degrees = np.hstack([each.draft.degrees for each in self.sums])
        plan, solution = _fit_classes(self.loss, degrees, plan)
        for output, sketch in enumerate(plan):
            self._hold(output, sketch.weights)
        self._last = None
        self._error = self.loss.error(solution.misfit)

    @property
    def plan(self) -> Plan:
        return tuple(
            each.draft.sketch if at == self._last else Sketch(each.draft.parts, self._weights[at])
            for at, each in enumerate(self.sums)
        )


def search_of(sample: Sample, loss: Loss, ceiling: Ceiling, plan: Plan | None = None) -> Search:
    """A search that begins with a plan, or with nothing."""
    return (ClassSearch if isinstance(loss, SoftmaxLoss) else Search)(sample, loss, ceiling, plan)


def settled(sample: Sample, loss: Loss, plan: Plan) -> tuple[Plan, Solution]:
    """The plan with its final weights, of which those that may be luck are shrunk.

    A weight of z standard errors is divided by about 1 + SHRINKAGE / z² (Breiman, 1995).
    """
    if isinstance(loss, SoftmaxLoss):
        degrees = sample.design([rule for sketch in plan for rule in rules_of(sketch.parts)])
        plan, solution = _fit_classes(loss, degrees, plan)
        return _fit_classes(loss, degrees, _with_shrinkage(plan, solution, 1.0))
    draft = Draft.of(sample, loss, plan[0])
    inflation = draft.rows.variances.sum() / draft.rows.curvatures.sum()
    (sketch,) = _with_shrinkage((draft.sketch,), draft.solution, float(inflation))
    draft = replace(draft, parts=sketch.parts).with_loss(loss, sketch.weights)
    return (draft.sketch,), draft.solution


def _with_shrinkage(plan: Plan, solution: Solution, inflation: float) -> Plan:
    variances = inflation * np.linalg.inv(solution.hessian).diagonal()
    ridges = iter(SHRINKAGE * inflation / np.maximum(solution.weights**2, variances + 1e-30))

    def shrunk(part: Part) -> Part:
        return replace(part, prior=part.prior + np.diag([next(ridges) for _ in part.rules]))

    sketches = []
    for parts, weights in plan:
        next(ridges)  # The start is free.
        sketches.append(Sketch(tuple(map(shrunk, parts)), weights))
    return tuple(sketches)


def _fit_classes(loss: SoftmaxLoss, degrees: Floats, plan: Plan) -> tuple[Plan, Solution]:
    counts = [len(sketch.weights) for sketch in plan]
    loss = loss.with_outputs(np.repeat(np.arange(len(plan)), counts))
    prior = block_diagonal([prior_of(sketch.parts) for sketch in plan])
    solution = fit_weights(loss, degrees, prior, np.concatenate([each.weights for each in plan]))
    pairs = zip(plan, np.split(solution.weights, np.cumsum(counts)[:-1]), strict=True)
    return tuple(Sketch(sketch.parts, weights) for sketch, weights in pairs), solution
