"""Answers stay possible. A model states only the limits that its rules can pass, and a refit may
let them pass others, such as zero for a price, or the end of a controller's range."""

import math
from dataclasses import replace

from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.glm.limits import target_limits, with_limits
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.base import Limited
from fuzzyweb.engine.model.rule_base import RuleBase


def with_implied_limits(model: RuleBase, examples: Examples) -> RuleBase:
    """State the record's limits, and each limit of the target that the rules keep to anyway."""
    reasoning = model.reasoning
    if isinstance(reasoning, Limited) and model.record.limits:
        lowest, highest = model.record.limits
        reasoning = replace(
            reasoning,
            lowest=float(reasoning.limited(lowest)),
            highest=float(reasoning.limited(highest)),
        )
    if isinstance(reasoning, Sum):
        least, most = reasoning.reach(model, model.rules)
        lowest, highest = target_limits(examples)
        if reasoning.lowest is None and -math.inf < lowest <= least:
            reasoning = replace(reasoning, lowest=lowest)
        if reasoning.highest is None and most <= highest < math.inf:
            reasoning = replace(reasoning, highest=highest)
    return replace(model, reasoning=reasoning)


def without_idle_limits(model: RuleBase, start: RuleBase) -> RuleBase:
    """Drop each limit that the rules cannot pass, unless `start` had it."""
    reasoning, given = model.reasoning, start.reasoning
    if not (isinstance(reasoning, Limited) and isinstance(given, Limited)):
        return model
    plain = replace(model, reasoning=replace(reasoning, lowest=given.lowest, highest=given.highest))
    return with_limits(plain, *map(float, map(reasoning.limited, (-math.inf, math.inf))))
