"""The settings of the singleton methods. The text names the choices and gives no values."""

from typing import Literal

from pydantic import Field

from fuzzyweb.engine.methods.grid import GridSettings, count_cells
from fuzzyweb.engine.methods.method import Shape
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS
from fuzzyweb.engine.tables.table import Task

PRESETS = {"quick": {"generations": 30}}
ERRORS = {"rmse": "RMSE", "mae": "mean absolute error", "max_error": "maximum error"}
READABLE_CELLS = 50
ROWS_A_CELL = 5


class SingletonSettings(GridSettings):
    labels: int | None = Field(
        None,
        ge=2,
        le=MAX_TERMS,
        description="How many terms each input has. If left empty, 3 to 9, as the table allows.",
    )
    terms: Literal["triangular", "gaussian"] = Field(
        "triangular", description="The shape of the terms."
    )
    objective: Literal["rmse", "mae", "max_error"] = Field(
        "rmse", description="The error to make small: RMSE, mean absolute or maximum."
    )
    generations: int = Field(400, ge=1, le=10**6, description="How many generations to run.")
    evaluations: int | None = Field(
        None,
        ge=1,
        le=10**9,
        description="If set, the search stops after this many evaluations, and ignores"
        " generations.",
    )
    stagnation: int | None = Field(
        None, ge=1, le=10**6, description="Stop after this many generations with no improvement."
    )
    step: float = Field(
        0.05,
        gt=0,
        le=1,
        description="The size of a normal mutation at the start, as a share of the gene's range.",
    )

    def labels_for(self, shape: Shape) -> int:
        most = min(READABLE_CELLS, shape.rows / ROWS_A_CELL)
        return self.labels or next((n for n in (9, 7, 5) if count_cells(shape, n) <= most), 3)


def objective(task: Task, settings: SingletonSettings) -> str:
    return f"Training {ERRORS[settings.objective]}"


class BreedingSettings(SingletonSettings):
    selection: Literal["random", "tournament", "roulette", "elite"] = Field(
        "tournament", description="How parents are chosen. Elite draws from the best quarter."
    )
    tournament_size: int = Field(
        3, ge=2, le=100, description="How many individuals compete in a tournament."
    )
    crossover: Literal["uniform", "multipoint"] = Field(
        "uniform", description="Whether parents swap single genes or stretches of them."
    )
    crossover_points: int = Field(
        4, ge=1, le=100, description="How many cuts a multipoint crossover makes."
    )
    crossover_probability: float = Field(
        0.9, ge=0, le=1, description="The chance that two parents are crossed."
    )
    mutation: Literal["normal", "random"] = Field(
        "normal", description="Whether a mutated gene takes a normal step or a new random value."
    )
    mutation_probability: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The chance that each gene mutates. If empty, three genes mutate on average.",
    )


class StrategySettings(BreedingSettings):
    parents: int = Field(
        15, ge=1, le=1000, description="How many individuals survive each generation (mu)."
    )
    offspring: int = Field(
        50, ge=1, le=1000, description="How many offspring each generation has (lambda)."
    )


class GeneticSettings(BreedingSettings):
    population: int = Field(50, ge=2, le=1000, description="How many individuals evolve.")


class CovarianceSettings(SingletonSettings):
    population: int = Field(
        30, ge=4, le=1000, description="How many systems are drawn in each generation."
    )
    covariance: Literal["auto", "full", "diagonal"] = Field(
        "auto",
        description="Whether the whole covariance matrix is adapted, or only its diagonal. Auto"
        " takes the whole matrix for a small system.",
    )
