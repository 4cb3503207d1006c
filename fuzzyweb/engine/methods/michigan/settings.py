"""The settings of the one-step and the multistep design."""

from typing import Literal

from pydantic import Field

from fuzzyweb.engine.methods.method import Settings, Shape
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS
from fuzzyweb.engine.search.islands import Contest

MOST_RULES = 200
MOST_CONDITIONS = 100  # the product of many more memberships can vanish in single precision
MOST_RANKED = 10**9  # rows x rules to choose from, at up to two bytes each
QUICK = {"candidates": 45, "michigan_generations": 5, "island_size": 20, "generations": 15}
PAPER = {"fitness": "certainty", "ignoring": 1 / 6, "keep_seeds": False}


class DesignSettings(Settings):
    max_rules: int | None = Field(
        None,
        ge=1,
        le=MOST_RULES,
        description="The most rules that the model may have. If empty, it is 20, or two for each"
        " class if that is more.",
    )
    labels: int = Field(5, ge=2, le=MAX_TERMS, description="How many terms each numeric input has.")
    candidates: int = Field(
        200, ge=18, le=2000, description="How many rules the Michigan stage seeds and evolves."
    )
    ignoring: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="The chance that a new rule ignores an input. If empty, it is 1/6, or more"
        " for a table of over nine inputs.",
    )
    fitness: Literal["supported", "certainty"] = Field(
        "supported",
        description="How a rule is scored. Certainty is the paper's score. Supported lowers it"
        " for a rule that covers few rows.",
    )
    michigan_generations: int = Field(
        25, ge=0, le=1000, description="Generations in which single rules evolve."
    )
    keep_seeds: bool = Field(
        True, description="Offer the seeded rules to the Pittsburgh stage beside the evolved ones."
    )
    generations: int = Field(
        100, ge=1, le=10_000, description="Generations in which sets of rules evolve."
    )
    island_size: int = Field(
        100, ge=4, le=2000, description="How many sets of rules each of the 27 islands starts with."
    )
    contest_interval: int = Field(
        5, ge=1, le=1000, description="Generations between the islands' contests and migrations."
    )
    contest_stake: float = Field(
        0.1,
        ge=0,
        le=1,
        description="The share of its size that an island loses to the winner of a contest.",
    )
    island_floor: float = Field(
        0.3, gt=0, le=1, description="The share of its first size that an island always keeps."
    )

    @property
    def contest(self) -> Contest:
        return Contest(self.contest_interval, self.contest_stake, self.island_floor)

    def rule_limit(self, classes: int) -> int:
        return self.max_rules or min(max(20, 2 * classes), MOST_RULES)

    def largest_pool(self, classes: int) -> int:
        return max(self.candidates, 2 * classes) * (2 if self.keep_seeds else 1)


class MultistepSettings(DesignSettings):
    designs: int = Field(
        20, ge=2, le=50, description="How many rule bases (designs) are made at each step."
    )
    criterion: Literal["accuracy", "deviation", "rules"] = Field(
        "accuracy",
        description="The search stops when this no longer improves: the designs' mean accuracy,"
        " its standard deviation, or the number of distinct rules.",
    )
    threshold: float = Field(
        0.005,
        ge=0,
        le=1,
        description="The smallest improvement that lets the search go on. For the number of"
        " rules, it is a share of the last step's number.",
    )
    max_steps: int = Field(10, ge=1, le=100, description="The most steps.")

    def largest_pool(self, classes: int) -> int:
        return max(super().largest_pool(classes), self.designs * self.rule_limit(classes))


def too_large(shape: Shape, settings: DesignSettings) -> str | None:
    if settings.ignoring is not None and shape.numbers * (1 - settings.ignoring) > MOST_CONDITIONS:
        return (
            f"With {shape.numbers:,} number inputs, rules would have over {MOST_CONDITIONS}"
            " conditions. Leave the setting “ignoring” empty, or raise it."
        )
    pool = settings.largest_pool(shape.classes)
    if shape.rows * pool > MOST_RANKED:
        return (
            f"Choosing among {pool:,} rules takes up to {MOST_RANKED // pool:,} rows, and the table"
            f" has {shape.rows:,}. Use a sample of the rows, or fewer rules."
        )
    return None
