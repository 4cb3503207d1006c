"""Targets that are plainly mistyped. One of them would be all that a loss sees."""

import numpy as np

from fuzzyweb.engine.arrays import Bools
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.model.words import counted

# A slip lies beyond all other values by so many times their whole range. The largest of many real
# claims or incomes comes nowhere near that.
FENCE = 100
MOST_VALUES, FEWEST_OTHERS = 3, 20  # that can be slips at each end, and that must remain


def without_slips(examples: Examples) -> tuple[Examples, list[str]]:
    """The other rows, and a note if any were left out."""
    if examples.classes or not (slips := _slips(examples.y)).any():
        return examples, []
    note = (
        f"Left out as a slip: {counted(int(slips.sum()), 'row')} whose “{examples.target}” lies"
        f" beyond all others by over {FENCE} times their range."
    )
    return Examples.of(examples.table.take(np.flatnonzero(~slips)), examples.knowledge), [note]


def _slips(y: np.ndarray) -> Bools:
    values = np.unique(y)
    if len(values) < FEWEST_OTHERS + 2 * MOST_VALUES:
        return np.zeros(len(y), bool)
    low, high = values[MOST_VALUES], values[-1 - MOST_VALUES]
    for value in np.column_stack([values[:MOST_VALUES][::-1], values[-MOST_VALUES:]]).ravel():
        if low - FENCE * (high - low) <= value <= high + FENCE * (high - low):
            low, high = min(low, value), max(high, value)
    return (y < low) | (y > high)
