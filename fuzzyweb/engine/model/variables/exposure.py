"""The column that a model's rate is multiplied by, such as the years for which a policy ran."""

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.formulas import Value
from fuzzyweb.engine.model.parts import part
from fuzzyweb.engine.model.variables.input import Assumption, Input, in_rows
from fuzzyweb.engine.model.variables.numbers import NumberInput


@part
class Exposure(NumberInput):
    """It is read as a number input is, but has no terms, and no rule can speak of it."""

    def filled(self, x: Value) -> Value:
        return np.maximum(super().filled(x), 0.0)

    def assumptions(self, cells: Floats) -> list[Assumption]:
        """An answer is in proportion to the exposure, so a large one assumes nothing."""
        found = Input.assumptions(self, cells)
        if count := int((cells < 0).sum()):
            sentence = f"{self.name} is negative{in_rows(count, cells)}, so it counts as 0."
            found.append(Assumption(self.name, "out_of_range", count, sentence))
        return found
