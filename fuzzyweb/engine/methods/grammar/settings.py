"""The settings of the two searches."""

from pydantic import Field

from fuzzyweb.engine.methods.method import Settings, Shape
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS

CHART_POINTS = 100
MOST_CLASSES = 256
MOST_DEGREES = 50_000_000  # rows x classes, each of which is kept twice


class GrammarSettings(Settings):
    evaluations: int = Field(
        100_000, ge=100, le=100_000_000, description="How many rule bases the search tries."
    )
    labels: int = Field(3, ge=2, le=MAX_TERMS, description="How many terms each numeric input has.")
    max_depth: int = Field(
        3,
        ge=1,
        le=6,
        description="How deeply AND and OR may nest. Each level doubles the most conditions in a"
        " rule: 3 allows eight.",
    )


class PopulationSettings(GrammarSettings):
    population: int = Field(200, ge=4, le=2000, description="Rule bases in a generation.")
    tournament: int = Field(
        4, ge=1, le=100, description="How many rule bases compete to be each parent."
    )
    crossover: float = Field(
        0.5, ge=0, le=1, description="The share of offspring made by crossover. The rest mutate."
    )


class AnnealingSettings(GrammarSettings):
    temperature: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The first temperature, in units of the error rate. If empty, it is half the"
        " error rate of always answering the commonest class.",
    )
    final_temperature: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The last temperature. If empty, it is 0.1 divided by the number of rows.",
    )


def too_large(shape: Shape, settings: GrammarSettings) -> str | None:
    if shape.classes > MOST_CLASSES:
        return (
            f"Grammar methods write one rule for each class, for up to {MOST_CLASSES} classes,"
            f" and the target has {shape.classes:,}."
        )
    if shape.rows * shape.classes > MOST_DEGREES:
        return (
            f"With {shape.classes} classes, grammar methods take up to"
            f" {MOST_DEGREES // shape.classes:,} rows, and the table has {shape.rows:,}."
        )
    return None
