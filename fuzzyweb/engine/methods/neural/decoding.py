"""From a network to a rule base with named terms."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.neural.network import (
    CONSEQUENT,
    FIRST_TERM,
    INPUT,
    LEFT,
    OUTPUT,
    RIGHT,
    Network,
)
from fuzzyweb.engine.methods.neural.rows import output_axis
from fuzzyweb.engine.model.consequents import OutputTerm
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Condition, Rule, all_of
from fuzzyweb.engine.model.terms.partitions import term_names
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.output import Output


def rule_base_of(examples: Examples, network: Network, n_rules: int) -> RuleBase:
    """The first `n_rules` rules of a whole network, in the user's units and without repeats."""
    rules = list(dict.fromkeys(_rules(network, n_rules)))
    inputs = list(examples.even_inputs(3))  # for those that no rule reads
    for index in {index for rule in rules for index in rule.inputs}:
        if feature := examples.numbers.get(index):
            corners = feature.unscaled(network.corners[index, : network.n_terms[index]])
            inputs[index] = feature.with_partition(triangles_of(term_names(len(corners)), corners))
    corners = output_axis(examples).unscaled(network.corners[OUTPUT, : network.n_terms[OUTPUT]])
    if examples.classes:
        names = _class_names(examples.classes, corners)
        output = output_of(names, corners + 1, range(1, len(examples.classes) + 1))
    else:
        output = output_of(term_names(len(corners)), corners, ())
    return examples.rule_base(inputs, rules, "centroid", output=output)


def triangles_of(names: Sequence[str], corners: Floats) -> tuple[Triangle, ...]:
    return tuple(Triangle(n, *each) for n, each in zip(names, corners.tolist(), strict=True))


def output_of(names: Sequence[str], corners: Floats, positions: Sequence[float]) -> Output:
    """Its range holds the terms whole, as the network's centroid takes them."""
    low, high = min([corners.min(), *positions]), max([corners.max(), *positions])
    return Output(low, high, triangles_of(names, corners), tuple(positions))


def _rules(network: Network, n_rules: int) -> Iterator[Rule]:
    for start, stop in pairwise(network.starts[: n_rules + 1]):
        links = network.links[start:stop].tolist()
        antecedent = all_of(Condition(link[INPUT], (link[FIRST_TERM],)) for link in links)
        yield Rule(antecedent, OutputTerm(links[0][CONSEQUENT]))


def _class_names(classes: Sequence[str], corners: Floats) -> list[str]:
    """Each output term is named for the class that it answers when it fires alone.

    Cut off low, a lopsided triangle's centroid is halfway between its feet, maybe in another class.
    """
    centres = corners.mean(axis=1), corners[:, (LEFT, RIGHT)].mean(axis=1)
    strong, weak = np.clip(np.round(centres), 0, len(classes) - 1).astype(int).tolist()
    answers = [
        classes[a] if a == b else f"{classes[a]}, or {classes[b]} when weak"
        for a, b in zip(strong, weak, strict=True)
    ]
    names = []
    for term, answer in enumerate(answers):
        count, place = answers.count(answer), answers[:term].count(answer)
        names.append(f"{answer} ({term_names(count)[place]})" if count > 1 else answer)
    return names if len(set(names)) == len(names) else term_names(len(names))
