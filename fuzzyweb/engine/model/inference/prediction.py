"""What a model says about some rows."""

from dataclasses import dataclass

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.model.variables.input import Assumption


@dataclass(frozen=True, eq=False)
class Prediction:
    """The answers for some rows, in their order.

    Attributes:
        answers: For each row a number, or the position of its class.
        covered: For each row, whether any rule had a say.
        chances: Rows x classes, adding up to 1 in each row. None for a number, or if not asked for.
        interval: The lower and the upper bounds of a number. None unless the model is calibrated.
        assumptions: The blanks, unseen categories and values out of range in the inputs it reads.
    """

    answers: np.ndarray
    covered: Bools
    chances: Floats | None = None
    interval: tuple[Floats, Floats] | None = None
    assumptions: tuple[Assumption, ...] = ()

    def take(self, rows: Ints) -> "Prediction":
        """The answers, coverage and chances of the rows at these positions."""
        chances = None if self.chances is None else self.chances[rows]
        return Prediction(self.answers[rows], self.covered[rows], chances)
