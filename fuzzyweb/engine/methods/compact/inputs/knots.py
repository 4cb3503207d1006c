"""The round numbers at which a term may have a corner."""

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.glm.rounding import roundest

FEWEST_KNOTS, MOST_KNOTS, ROWS_A_KNOT = 8, 32, 8
END_SLACK = 0.002  # of the range, by which an outer knot may move inward to be round


def round_knots(ordered: Floats, fewest_rows: int) -> Floats:
    """Round numbers near evenly spaced ranks of the `ordered` cells, and more in the tails.

    A knot is placed by rank, so a few extreme values or codes do not move the others. The outer
    knots are the ends of the range, and `fewest_rows` lie at or beyond the next ones.
    """
    n = len(ordered)
    count = min(max(n // ROWS_A_KNOT, FEWEST_KNOTS), MOST_KNOTS)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) <= max(2, min(count, n / 3)):
        return distinct

    tail = fewest_rows * 2 ** np.arange(8)
    tail = np.append(0, tail[tail < 0.7 * n / count] - 1)
    ranks = np.concatenate([tail, n - 1 - tail, np.arange(count) * (n - 1) // count])
    values = np.unique(ordered[ranks])
    if len(values) < count / 2:  # most rows share a value, and the rest must be told apart too
        values = np.union1d(values, distinct[np.arange(count // 2) * len(distinct) // (count // 2)])

    # Each knot may move almost halfway to the next, unless many rows lie just on it.
    gaps = np.diff(values)
    lows, highs = values - 0.499 * np.append(0, gaps), values + 0.499 * np.append(gaps, 0)
    slack = END_SLACK * np.ptp(values)
    highs[0], lows[-1] = min(highs[0], values[0] + slack), max(lows[-1], values[-1] - slack)
    repeats = np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)
    stays = repeats > max(2, n / 10)
    lows = np.where(stays | (values == ordered[min(fewest_rows, n) - 1]), values, lows)
    highs = np.where(stays | (values == ordered[-min(fewest_rows, n)]), values, highs)
    knots = np.array(list(map(roundest, lows.tolist(), values.tolist(), highs.tolist())))
    if (distinct == np.floor(distinct)).all():
        knots = np.where(knots == np.floor(knots), knots, values)
    return np.unique(knots)


@kernel
def locate(knots: Floats, cells: Floats) -> tuple[Ints, Floats]:
    """Each cell's level, and how far it lies towards the next. Blanks follow the last knot.

    A cell beyond the outer knots counts as lying on them.
    """
    levels, fractions = np.zeros(len(cells), np.uint16), np.zeros(len(cells), np.float32)
    for row, x in enumerate(cells):
        level = 0
        for knot in range(1, len(knots)):
            level += x >= knots[knot]
        levels[row] = len(knots) if np.isnan(x) else level
        if level + 1 < len(knots) and x > knots[0]:
            fractions[row] = (x - knots[level]) / (knots[level + 1] - knots[level])
    return levels, fractions
