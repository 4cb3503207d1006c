"""The settings of fuzzy-neural, and the tables that are too much for it."""

from pydantic import Field

from fuzzyweb.engine.methods.method import Settings, Shape
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS

MOST_INPUTS = 40
MOST_WORK = 10**11  # rows x systems, which takes five to ten minutes


class NeuralSettings(Settings):
    generations: int = Field(1000, ge=1, le=1_000_000, description="How many generations to run.")
    evaluations: int | None = Field(
        None, ge=1, description="Stop after judging this many systems, whatever the generation."
    )
    population: int = Field(50, ge=2, le=500, description="Members of each species.")
    epochs: int = Field(1, ge=0, le=100, description="Gradient steps for each assembled system.")
    input_terms: int = Field(5, ge=2, le=MAX_TERMS, description="The most terms of an input.")
    output_terms: int = Field(
        5,
        ge=2,
        le=MAX_TERMS,
        description="The most terms of the output. With more classes than this, each class still"
        " gets one.",
    )
    rules_per_term: int = Field(4, ge=1, le=20, description="The most rules for one output term.")
    tolerance: float = Field(
        0.05,
        ge=0,
        le=1,
        description="How far the training and validation scores may differ before that counts as"
        " overfitting.",
    )
    resolution: float = Field(
        0.005,
        ge=0.0001,
        le=0.5,
        description="Scores are rounded to this step before they are compared. Between equal"
        " scores, the system with fewer rules wins.",
    )
    patience: int = Field(
        5,
        ge=1,
        le=10_000,
        description="After this many generations without progress, the search makes larger"
        " changes.",
    )


def too_large(shape: Shape, settings: NeuralSettings) -> str | None:
    if shape.inputs > MOST_INPUTS:
        return (
            f"fuzzy-neural evolves a species for each input and takes {MOST_INPUTS} at most;"
            f" this table has {shape.inputs:,}. Use compact, or leave some inputs out."
        )
    if shape.classes > MAX_TERMS:
        return (
            f"fuzzy-neural puts the classes in a row on one axis and takes {MAX_TERMS} at most;"
            f" this table has {shape.classes:,}. Use compact."
        )
    species = min(shape.inputs, 6) + max(shape.classes, settings.output_terms) + 2  # that are awake
    systems = settings.evaluations or settings.generations * settings.population * species
    if shape.rows * systems > MOST_WORK:
        return (
            f"fuzzy-neural would score about {systems:,} systems on {shape.rows:,} rows, which"
            " takes over five minutes. Use compact, the quick preset or fewer generations."
        )
    return None
