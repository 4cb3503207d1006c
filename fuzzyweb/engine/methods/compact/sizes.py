"""The finished model, and the smaller ones that pruning it leaves."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.publishing import publish
from fuzzyweb.engine.methods.compact.search.searches import Search, search_of
from fuzzyweb.engine.methods.compact.search.settling import Plan, settled
from fuzzyweb.engine.methods.glm.limits import with_true_mean
from fuzzyweb.engine.methods.glm.losses import Loss
from fuzzyweb.engine.methods.method import Chart
from fuzzyweb.engine.model.rule_base import RuleBase

MOST_SIZES = 60


class Finished(NamedTuple):
    model: RuleBase
    error: float  # on the rows that it was settled on


def finished(sample: Sample, loss: Loss, plan: Plan, is_balanced: bool) -> Finished:
    plan, solution = settled(sample, loss, plan)
    model, examples = publish(sample, loss, plan, is_balanced), sample.examples
    if not examples.classes:
        model = with_true_mean(model, examples)
    return Finished(model, loss.error(solution.misfit))


class Sizes(Sequence[RuleBase]):
    """From the model with no rule up to the chosen one. They are made when they are asked for."""

    def __init__(self, search: Search, plan: Plan, chosen: Finished, is_balanced: bool) -> None:
        self.sample = search.sample
        self.loss = search.loss
        self.ceiling = search.ceiling
        self.plan = plan
        self.chosen = chosen
        self.is_balanced = is_balanced

    def __len__(self) -> int:
        return len(self.path)

    def __getitem__(self, at: Any) -> Any:
        return [each.model for each in self.path][at]

    @cached_property
    def path(self) -> list[Finished]:
        pruner = search_of(self.sample, self.loss, self.ceiling, self.plan)
        plans = [pruner.plan for _ in pruner.prune()][::-1]
        plans = plans[:: 1 + len(plans) // (MOST_SIZES + 1)]
        smaller = [finished(self.sample, self.loss, plan, self.is_balanced) for plan in plans]
        return [*smaller, self.chosen]


class Charts(Sequence[Chart]):
    """The error against the size. Only a run's page needs it, and with it every size."""

    def __init__(self, sizes: Sizes, error_name: str) -> None:
        self.sizes = sizes
        self.error_name = error_name

    def __len__(self) -> int:
        return 1

    def __getitem__(self, at: Any) -> Any:
        sizes = [model.n_conditions for model in self.sizes]
        lines = {"Training rows": [each.error for each in self.sizes.path]}
        chart = Chart("Error against size", "Conditions", self.error_name, sizes, lines)
        return [chart._replace(chosen=sizes[-1])][at]
