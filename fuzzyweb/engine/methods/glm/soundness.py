"""What a rule that adds up must be, for a person to believe it when it is read alone."""

import math

FULL_DEGREE = 0.9  # from which a row counts as matching a rule fully
MOST_COVERED = 0.6  # the mean degree, above which a rule had better be said the other way round
MOST_ALIKE = 0.85  # the correlation of two rules' degrees, above which one would cancel the other
FEWEST_CASES, ENOUGH_CASES, SHARE_OF_CASES = 3, 20, 0.01


def fewest_cases(n_cases: float) -> int:
    """How many of so many cases must match an exception fully."""
    return min(max(FEWEST_CASES, math.ceil(SHARE_OF_CASES * n_cases)), ENOUGH_CASES)
