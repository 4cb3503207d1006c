"""How much of the rows each rule covers."""

from collections.abc import Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.checking.observations import Observations
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.tables.sampling import draw
from fuzzyweb.engine.tables.table import Column, Table

MOST_DEGREES, FEWEST_ROWS = 3_000_000, 2_000  # for the rules' shares, which may use a sample
DEGREES_A_CHUNK = 2**18


def rule_shares(model: InferenceSystem, columns: Sequence[Floats], rows: Observations) -> Floats:
    """For each rule, its mean degree."""
    weights, n_rules = rows.weights.values, len(model.rules) or 1
    if len(weights) > (most := max(MOST_DEGREES // n_rules, FEWEST_ROWS)) and model.used_inputs:
        read = tuple(Column(str(index), "number", columns[index]) for index in model.used_inputs)
        drawn = draw(Table(read, stands_for=weights), most)
        columns = [cells[drawn.rows] for cells in columns]
        weights = weights[drawn.rows] * drawn.stands_for
    total, size = np.zeros(len(model.rules)), max(16, DEGREES_A_CHUNK // n_rules)
    for start in range(0, len(weights), size):
        chunk = slice(start, start + size)
        total += model.degrees([cells[chunk] for cells in columns]) @ weights[chunk]
    return total / weights.sum()
