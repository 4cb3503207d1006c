"""The settings of FARC-HD. The defaults are the paper's."""

import math

from pydantic import Field

from fuzzyweb.engine.methods.method import Settings, Shape
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS

MOST_ITEMSETS = 25_000_000
MOST_DEGREES = 100_000_000  # rows x items, of four bytes each
MOST_WORK = 10**12  # rows x itemsets, which takes about a minute


class FarcSettings(Settings):
    labels: int = Field(5, ge=2, le=MAX_TERMS, description="How many terms each numeric input has.")
    max_conditions: int = Field(3, ge=1, le=5, description="The most conditions in a rule.")
    support: float = Field(
        0.05, ge=0.001, le=1, description="The least share of its class that a rule must cover."
    )
    confidence: float = Field(
        0.8, gt=0, le=1, description="The confidence above which a rule gets no more conditions."
    )
    coverings: int = Field(
        2,
        ge=1,
        le=20,
        description="Prescreening sets a row aside once more than this many chosen rules of its"
        " class cover it.",
    )
    population: int = Field(50, ge=4, le=1000, description="How many individuals evolve.")
    evaluations: int = Field(
        15_000, ge=1, le=10**8, description="How many rule bases the selection and tuning try."
    )
    size_penalty: float = Field(
        0.2,
        ge=0,
        le=10,
        description="The penalty for keeping many rules (the paper's delta). A larger one gives"
        " fewer rules.",
    )


def too_large(shape: Shape, settings: FarcSettings) -> str | None:
    # No more categories of one input than this can have the support that a class needs.
    most_frequent = shape.classes * math.floor(1 / settings.support)
    items = shape.numbers * settings.labels + sum(min(n, most_frequent) for n in shape.categories)
    itemsets = math.comb(items, min(settings.max_conditions, items // 2))
    if itemsets > MOST_ITEMSETS:
        return (
            f"The table is too wide for farc-hd: {shape.inputs:,} inputs give about {itemsets:,}"
            f" rules to try, and the limit is {MOST_ITEMSETS:,}. Lower “max_conditions”, or use"
            " compact."
        )
    most_rows = min(MOST_DEGREES // max(items, 1), MOST_WORK // itemsets)
    if shape.rows > most_rows:
        return (
            f"With {shape.inputs:,} inputs, farc-hd takes up to {most_rows:,} rows, and the table"
            f" has {shape.rows:,}. Use compact, or a sample of the rows."
        )
    return None
