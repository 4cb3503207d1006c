"""A word for a term, where one is true of the rows."""

from collections.abc import Sequence

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.terms.outline import Outline
from fuzzyweb.engine.model.variables.numbers import YEARS
from fuzzyweb.engine.tables.weights import quantiles

# The most rows that a term may be half true of, to be called so.
ADVERBS = ((0.1, "very "), (0.35, ""), (0.5, "fairly "))
OUTER_SHARE = 0.15  # of the rows, that "medium" must leave on each side
FEWEST_VALUES = 32  # whole numbers that span fewer, such as hours and counts, speak for themselves


def names_for(
    outlines: Sequence[Outline], cells: Floats, weights: Floats, is_whole: bool
) -> list[str]:
    """Name each outline by the share of the known `cells` that it holds for, by their `weights`.

    Where no word is true, or two would share one, the name is empty: the term reads as its numbers.
    """
    if not (is_known := ~np.isnan(cells)).any():
        return [""] * len(outlines)
    cells, shares = cells[is_known], weights[is_known] / weights[is_known].sum()
    if is_whole:
        low, high = quantiles(cells, np.array([0.01, 0.99]), shares)
        if high - low < FEWEST_VALUES or YEARS[0] <= low <= high <= YEARS[1]:
            return [""] * len(outlines)
    names = [_word(outline, cells, shares) for outline in outlines]
    return [name if names.count(name) == 1 else "" for name in names]


def _word(outline: Outline, cells: Floats, shares: Floats) -> str:
    first, last = outline.half_true
    below, above = shares @ (cells < first), shares @ (cells > last)
    if len(outline.sides) == 2:
        return "medium" if min(below, above) >= OUTER_SHARE and max(below, above) < 0.5 else ""
    adverbs = [adverb for most, adverb in ADVERBS if 1 - below - above <= most]
    if not (adverbs and outline.sides):
        return ""
    return adverbs[0] + ("high" if outline.rising else "low")
