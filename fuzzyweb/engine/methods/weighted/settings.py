"""The settings of the genetic searches. The defaults are those of the paper's section 5."""

from typing import Self

from pydantic import Field, model_validator

from fuzzyweb.engine.methods.grid import GridSettings
from fuzzyweb.engine.methods.method import Shape
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS
from fuzzyweb.engine.tables.table import Task

PRESETS = {"quick": {"generations": 100}}


def objective(task: Task, settings: GridSettings) -> str:
    return "Training half-MSE"


class LabelSettings(GridSettings):
    labels: int = Field(5, ge=2, le=MAX_TERMS, description="How many terms each variable has.")

    def labels_for(self, shape: Shape) -> int:
        return self.labels


class GeneticSettings(LabelSettings):
    population: int = Field(61, ge=3, le=1000, description="How many individuals evolve.")
    generations: int = Field(1000, ge=1, le=10**6, description="How many generations to run.")
    evaluations: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description="If set, the search stops after this many evaluations, and ignores"
        " generations.",
    )
    crossover_probability: float = Field(
        0.6, ge=0, le=1, description="The chance that two parents are crossed."
    )
    mutation_probability: float = Field(
        0.2, ge=0, le=1, description="The chance that one gene of a chromosome is changed."
    )
    selection_pressure: float = Field(
        1.25, ge=1, le=2, description="How many offspring the best individual can expect."
    )


class WeightSettings(GeneticSettings):
    blend: float = Field(
        0.35,
        ge=0,
        le=1,
        description="How far a crossover moves each weight towards the other parent's (the"
        " paper's a).",
    )


class CoevolutionSettings(WeightSettings):
    population: int = Field(31, ge=3, le=1000, description="How many individuals a species has.")
    fittest_cooperators: int = Field(
        3,
        ge=1,
        le=10,
        description="How many of the best individuals of one species are paired with each"
        " individual of the other, to score it.",
    )
    random_cooperators: int = Field(
        2, ge=0, le=10, description="How many random individuals are paired with it as well."
    )

    @model_validator(mode="after")
    def _has_enough_individuals(self) -> Self:
        if self.fittest_cooperators + self.random_cooperators > self.population:
            raise ValueError("There cannot be more cooperators than a species has individuals.")
        return self
