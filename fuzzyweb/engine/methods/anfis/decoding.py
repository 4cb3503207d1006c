"""From a trained network to a rule base in the user's units."""

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.anfis.network import Network
from fuzzyweb.engine.methods.examples import Number
from fuzzyweb.engine.model.consequents import Constant, Linear
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, Rule, all_of
from fuzzyweb.engine.model.terms.partitions import term_names
from fuzzyweb.engine.model.terms.shapes import Bell


def rule_base_of(network: Network, bells: Floats, coefficients: Floats) -> RuleBase:
    """The number inputs are clamped, since a rule's line is no guide beyond the training range."""
    bells_of = dict(zip(network.with_bells, bells.transpose(1, 2, 0), strict=True))
    numbers = {
        at: number.with_terms(_terms(number, bells_of[at]) if at in bells_of else (), clamps=True)
        for at, number in network.examples.numbers.items()
    }
    inputs = network.examples.inputs_with(numbers)
    rules = map(Rule, _antecedents(network), _consequents(network, coefficients))
    return network.examples.rule_base(inputs, rules, "weighted_average", conjunction="product")


def _terms(feature: Number, bells: Floats) -> list[Bell]:
    span, names = feature.high - feature.low, term_names(len(bells))
    return [
        Bell(name, feature.low + peak * span, width * span, steepness)
        for name, (peak, width, steepness) in zip(names, bells.tolist(), strict=True)
    ]


def _antecedents(network: Network) -> list[Antecedent]:
    inputs = network.with_bells + network.with_categories
    return [
        all_of(Condition(at, (term,)) for at, term in sorted(zip(inputs, terms, strict=True)))
        for terms in np.hstack(network.cells).tolist()
    ]


def _consequents(network: Network, coefficients: Floats) -> list[Linear | Constant]:
    target = network.examples.y_range
    at_centre = target.unscaled(coefficients[:, -1])  # where each input is halfway up its range
    if not network.numbers:
        return [Constant(value) for value in at_centre.tolist()]
    features = network.examples.numbers.values()
    lows, highs = np.array([(feature.low, feature.high) for feature in features]).T
    slopes = coefficients[:, :-1] * (target.high - target.low) / (highs - lows)
    intercepts = at_centre - slopes @ ((lows + highs) / 2)
    return [
        Linear(intercept, tuple(zip(network.numbers, own, strict=True)))
        for intercept, own in zip(intercepts.tolist(), slopes.tolist(), strict=True)
    ]
