"""Wang and Mendel's rule generation, the first step of all five methods."""

from dataclasses import dataclass

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.methods.grid import Grid, nearest_degree, nearest_term
from fuzzyweb.engine.model.consequents import OutputTerm
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Rule
from fuzzyweb.engine.model.terms.partitions import even_triangles
from fuzzyweb.engine.model.variables.output import Output


@dataclass(frozen=True, eq=False)
class Candidates:
    """Simple rules, each antecedent's primary consequent just before its secondary one."""

    grid: Grid
    antecedents: list[Antecedent]
    owners: Ints  # each rule's position in `antecedents`
    consequents: Ints

    def __len__(self) -> int:
        return len(self.owners)

    def rule_base(self, weights: Floats) -> RuleBase:
        """The rules whose weight is above zero."""
        examples, labels, kept = self.grid.examples, self.grid.labels, np.flatnonzero(weights)
        owners = self.owners[kept]
        is_second = np.diff(owners, prepend=-1) == 0
        columns = (c.tolist() for c in (owners, self.consequents[kept], weights[kept], is_second))
        terms = [OutputTerm(term) for term in range(labels)]
        rules = (
            Rule(self.antecedents[owner], terms[term], weight, secondary)
            for owner, term, weight, secondary in zip(*columns, strict=True)
        )
        low, high = examples.y_range.low, examples.y_range.high
        output = Output(low, high, even_triangles(low, high, labels))
        inputs = examples.even_inputs(labels)
        return examples.rule_base(inputs, rules, "weighted_average", output=output)


def wang_mendel(grid: Grid, consequents: int) -> Candidates:
    """Each example proposes the rule that covers it best. An antecedent keeps its most important
    rules with different consequents; importance is the product of the example's memberships."""
    output = grid.examples.scaled_y.astype(np.float64) * (grid.labels - 1)
    importance = nearest_degree(output)
    for feature in range(len(grid.sizes)):
        importance *= grid.memberships(feature)
    best = np.zeros((len(grid.occupied), grid.labels))
    np.maximum.at(best, (grid.cell_of_row, nearest_term(output)), importance)
    ranked = np.argsort(-best, axis=1, kind="stable")[:, :consequents]
    owners, places = np.nonzero(np.take_along_axis(best, ranked, axis=1))
    return Candidates(grid, grid.antecedents(grid.occupied), owners, ranked[owners, places])
