"""What an experiment is: datasets x contenders x folds x seeds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from fuzzyweb.engine.evaluation.experiments.contenders import MAX_CONTENDERS, Contender
from fuzzyweb.engine.methods.knowledge.given import Knowledge
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners
from fuzzyweb.engine.model.words import listed
from fuzzyweb.engine.tables.positive import with_positive
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.folds import Folds, Validation
from fuzzyweb.engine.tables.validation.time_order import is_year


class Cell(NamedTuple):
    """One run. The dataset and the contender are positions in their lists."""

    dataset: int
    contender: int
    fold: int | None  # None for the fit on all rows, which gives the model to use
    seed: int


class Definition(BaseModel):
    """All of an experiment but its datasets, which it names by position. `define` makes one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    contenders: tuple[Contender, ...]
    validation: Validation = Validation()
    own_validations: dict[int, Validation] = {}  # of the datasets that are split in another way
    seeds: int = Field(default=1, ge=1, le=100, description="How many times each fold is fitted.")
    first_seed: int = Field(default=1, ge=0, lt=2**31)
    left_out: tuple[str, ...] = ()
    metric: str | None = None  # None for RMSE or accuracy
    positive: str | None = None  # of two classes; a dataset that lacks it keeps its usual one
    prefers_yes: bool = False  # as in `positive_among`; experiments from before 0.3.0 do not
    balances_baselines: bool = False  # whether they decide as if all classes were equally common
    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    terms: dict[int, dict[str, NamedCorners]] = {}  # each dataset's own, as they were at the launch
    reasons: tuple[str, ...] = ()  # for what was chosen to suit the data
    chosen_by_user: tuple[str, ...] = ()  # of "metric", "group" and "time"
    related: tuple[tuple[int, ...], ...] = ()  # sets of datasets that are parts of one table

    @model_validator(mode="after")
    def _has_distinct_contenders(self) -> Self:
        if not 0 < len(self.contenders) <= MAX_CONTENDERS:
            raise ValueError(f"Choose from 1 to {MAX_CONTENDERS} methods, counting each setting.")
        label, count = Counter(each.label for each in self.contenders).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{label} is in the experiment twice.")
        return self

    def validation_of(self, dataset: int) -> Validation:
        return self.own_validations.get(dataset, self.validation)

    @property
    def validation_in_words(self) -> str:
        return "each dataset's own folds" if self.own_validations else str(self.validation)

    @property
    def remarks(self) -> list[str]:
        """What was given, which methods go by it, and what was chosen to suit the data."""
        sentences = []
        for title, names in (("Increasing", self.increasing), ("Decreasing", self.decreasing)):
            if names:
                sentences.append(f"{title}: {_quoted(names)}.")
        if sentences:
            able = [each.follows_directions for each in self.contenders]
            sentences.append(f"These directions are followed by {self._named(able)}.")
        sentences += self.reasons
        if names := tuple(dict.fromkeys(name for own in self.terms.values() for name in own)):
            able = [each.takes_own_terms for each in self.contenders]
            sentences.append(f"The own terms of {_quoted(names)} are used by {self._named(able)}.")
        return sentences

    def _named(self, are_able: Sequence[bool]) -> str:
        able = [each.method for each, can in zip(self.contenders, are_able, strict=True) if can]
        names = listed(list(dict.fromkeys(able))) or "none of these methods"
        return f"{names} only" if able and not all(are_able) else names

    def knowledge(self, dataset: int, contender: Contender, folds: Folds) -> Knowledge:
        """What a contender's runs on a dataset are given, of what it can use."""
        inputs = set(folds.table.input_names)
        directed = inputs if contender.follows_directions else set()
        terms = self.terms.get(dataset, {}) if contender.takes_own_terms else {}
        return Knowledge.of(
            [name for name in self.increasing if name in directed],
            [name for name in self.decreasing if name in directed],
            {name: own for name, own in terms.items() if name in inputs},
        )

    def cells(self, n_datasets: int = 1, first_contender: int = 0) -> Iterator[Cell]:
        """The runs, a fold at a time, so that an unfinished experiment can be compared."""
        datasets, contenders = range(n_datasets), range(first_contender, len(self.contenders))
        seeds = range(self.first_seed, self.first_seed + self.seeds)
        for dataset, contender in product(datasets, contenders):
            if not self.contenders[contender].is_baseline:
                yield Cell(dataset, contender, None, self.first_seed)
        n_folds = [self.validation_of(dataset).n_folds for dataset in datasets]
        folds = range(max(n_folds))
        for fold, dataset, seed, contender in product(folds, datasets, seeds, contenders):
            if fold < n_folds[dataset]:
                yield Cell(dataset, contender, fold, seed)

    def n_runs(self, n_datasets: int = 1) -> int:
        final_fits = sum(not each.is_baseline for each in self.contenders)
        n_folds = sum(self.validation_of(dataset).n_folds for dataset in range(n_datasets))
        return len(self.contenders) * n_folds * self.seeds + n_datasets * final_fits

    def folds(self, dataset: int, table: Table, test: Table | None = None) -> Folds:
        """The dataset at this position as its runs see it.

        The time column is no input, unless it is a year, which carries a trend as a date does.
        """
        validation = self.validation_of(dataset)
        left_out = [name for name in self.left_out if name in table]
        if validation.time and not (validation.splitter > 2 and is_year(table[validation.time])):
            left_out.append(validation.time)
        table = with_positive(table.without(left_out), self.positive, self.prefers_yes)
        return Folds(table, validation, test)


def _quoted(names: Sequence[str]) -> str:
    return listed([f"“{name}”" for name in names])
