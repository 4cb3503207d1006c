"""A finished model as a network, so that the kernels can be held to its own inference."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.neural.decoding import output_of, triangles_of
from fuzzyweb.engine.methods.neural.descent import find_gradient, order_terms
from fuzzyweb.engine.methods.neural.network import (
    AS_IT_IS,
    OUTPUT,
    blocks_of,
    empty_network,
    layers_for,
)
from fuzzyweb.engine.methods.neural.rows import Axis
from fuzzyweb.engine.model.consequents import OutputTerm
from fuzzyweb.engine.model.editing import with_other_answers
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.terms.partitions import with_outer_shoulders
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.output import Output


class Trainee:
    """A model as a network, with its rows. `y` holds numbers, or the positions of classes."""

    def __init__(self, model: RuleBase, columns: Sequence[Floats], y: np.ndarray) -> None:
        assert model.output is not None
        self.model, self.output = model, model.output
        self.numbers = {
            i: v for i in model.used_inputs if isinstance(v := model.inputs[i], NumberInput)
        }
        scales: list[NumberInput | Output] = [*self.numbers.values(), self.output]
        self.axes = [Axis(scale.low, scale.high) for scale in scales]
        rules = [rule for rule in model.rules if rule.is_active]
        inputs, links, starts = self._wire(rules, columns)
        self.blocks = blocks_of(np.array(inputs, np.float32), self._on_axis(y), np.arange(len(y)))
        most_terms = max(len(scale.terms) for scale in scales)
        otherwise = self._on_axis(model.default_answer)
        network = empty_network(len(inputs), most_terms, len(rules), len(links), otherwise)
        network.links[:], network.starts[:] = np.array(links), starts
        network.weights[:] = [rule.weight for rule in rules]
        places = [*range(len(self.numbers)), OUTPUT]
        for place, axis, scale in zip(places, self.axes, scales, strict=True):
            corners = [_corners(term) for term in scale.terms if isinstance(term, Triangle)]
            network.n_terms[place] = len(corners)
            network.corners[place, : len(corners)] = axis.scaled(np.array(corners))
        for variable in range(len(network.corners)):
            order_terms(network, variable)
        self.network, self.layers = network, layers_for(network)

    def _wire(
        self, rules: Sequence[Rule], columns: Sequence[Floats]
    ) -> tuple[list[Floats], list[tuple[int, ...]], list[int]]:
        """The network's inputs, links and starts. The model's number inputs come first, and then
        one for each rule, which is 1 where all its conditions on categories hold."""
        places = {index: place for place, index in enumerate(self.numbers)}
        inputs = [
            self.axes[places[index]].scaled(variable.filled(columns[index])).clip(-1e6, 1e6)
            for index, variable in self.numbers.items()
        ]
        links: list[tuple[int, ...]] = []
        starts = [0]
        for rule in rules:
            assert isinstance(rule.consequent, OutputTerm)
            term, holds = rule.consequent.position, np.ones(len(columns[0]))
            for each in rule.antecedent.conditions:
                if each.input in places:
                    links.append((places[each.input], each.terms[0], each.terms[-1], term))
                else:
                    variable = self.model.inputs[each.input]
                    holds *= variable.membership(each.terms, columns[each.input])
            links.append((len(inputs), AS_IT_IS, AS_IT_IS, term))
            inputs.append(holds)
            starts.append(len(links))
        return inputs, links, starts

    def _on_axis(self, y: Any) -> Any:
        positions = np.array(self.output.class_positions)
        return self.axes[OUTPUT].scaled(positions[y] if len(positions) else y)

    def find_gradient(self) -> float:
        """Half the sum of squared errors on all rows. Its gradient is left in `layers`."""
        n_rules = len(self.network.weights)
        return find_gradient(self.network, n_rules, self.blocks, self.layers)

    def rule_base(self) -> RuleBase:
        """The model with the network's corners."""

        def corners(place: int) -> Floats:
            count = self.network.n_terms[place]
            return self.axes[place].unscaled(self.network.corners[place, :count])

        inputs = list(self.model.inputs)
        for place, (index, variable) in enumerate(self.numbers.items()):
            terms = triangles_of([term.name for term in variable.terms], corners(place))
            inputs[index] = replace(variable, terms=with_outer_shoulders(terms))
        names = [term.name for term in self.output.terms]
        output = output_of(names, corners(OUTPUT), self.output.class_positions)
        return with_other_answers(self.model, inputs=tuple(inputs), output=output)


def _corners(term: Triangle) -> tuple[float, float, float]:
    """The network ignores the foot of a shoulder, so it gets the mirror image of the other one."""
    width = max(abs(corner - term.peak) for corner in term.parameters.values())
    left = term.peak - width if term.left is None else term.left
    return left, term.peak, term.peak + width if term.right is None else term.right
