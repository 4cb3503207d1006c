"""The settings of ANFIS, and the tables that are too much for it."""

from pydantic import Field

from fuzzyweb.engine.methods.grid import count_cells
from fuzzyweb.engine.methods.method import Settings, Shape
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS

MOST_COEFFICIENTS = 2500
MOST_WORK = 5 * 10**12  # rows x coefficients² x epochs, which takes a few minutes
PRESETS: dict[str, dict[str, float]] = {
    "quick": {"epochs": 10},
    "paper": {"ridge": 1e-6, "max_coefficients": MOST_COEFFICIENTS},
}


class AnfisSettings(Settings):
    labels: int = Field(
        2, ge=2, le=MAX_TERMS, description="How many bell-shaped terms each numeric input has."
    )
    epochs: int = Field(
        100,
        ge=1,
        le=100_000,
        description="How many times the formulas are solved and the terms are moved.",
    )
    step: float = Field(
        0.01,
        gt=0,
        le=1,
        description="The length of the first gradient step, with each input's range scaled to 1.",
    )
    ridge: float | None = Field(
        None,
        ge=1e-9,
        le=1e6,
        description="How strongly each rule is drawn towards one linear model of all rows. If"
        " empty, it is chosen by leave-one-out cross-validation.",
    )
    max_coefficients: int = Field(
        500,
        ge=4,
        le=MOST_COEFFICIENTS,
        description="The most coefficients in all rules' formulas. Where the whole grid has more,"
        " only the most useful inputs get terms.",
    )


def too_large(shape: Shape, settings: AnfisSettings) -> str | None:
    per_rule, most = shape.numbers + 1, settings.max_coefficients
    if settings.labels * per_rule > most:
        return (
            f"The table is too wide for anfis: with {shape.numbers:,} number inputs, even"
            f" {settings.labels} rules have over {most:,} coefficients. Use compact, or leave some"
            " inputs out."
        )
    coefficients = min(count_cells(shape, settings.labels) * per_rule, most)
    most_rows = MOST_WORK // (max(coefficients, 100) ** 2 * settings.epochs)
    if shape.rows > most_rows:
        return (
            f"With up to {coefficients:,} coefficients and {settings.epochs:,} epochs, anfis takes"
            f" {most_rows:,} rows, and the table has {shape.rows:,}. Use compact, or fewer epochs."
        )
    return None
