"""The files of a bundle that describe the experiment and its runs."""

import hashlib
import platform
import re
from collections.abc import Iterable
from dataclasses import fields, replace
from importlib.metadata import version
from typing import Literal, Self

from pydantic import BaseModel, Field, TypeAdapter

from fuzzyweb.engine.evaluation.experiments.definition import Cell, Definition
from fuzzyweb.engine.evaluation.experiments.runs import Figures, Record
from fuzzyweb.engine.evaluation.statistics.comparison import Comparison, compare
from fuzzyweb.engine.tables.cells.numerals import is_number
from fuzzyweb.engine.tables.options import Options, Task

VERSION = 3
MANIFEST = "experiment.json"
RUNS = "runs.json"
PACKAGES = ("fuzzyweb", "numpy", "numba", "scipy", "scikit-learn")
# The reading options that quote no cell. Any other, such as a word that counts as missing, may.
OPTIONS_WITHOUT_CELLS = (
    "target",
    "task",
    "weight",
    "weight_kind",
    "exposure",
    "group",
    "time",
    "sheet",
    "header",
    "separator",
    "decimal",
    "encoding",
    "code_page",
    "kinds",
    "use",
    "skip",
    "date_parts",
)


class Source(BaseModel):
    """A data file, and how it is read."""

    name: str
    filename: str
    sha256: str
    task: Task
    options: Options = Options()
    withheld: list[str] = []  # the options that were left out for quoting cells

    @property
    def path(self) -> str:
        """Where the bundle keeps it, under a name that is safe to unpack."""
        safe = re.sub(r"[^\w.-]", "_", self.filename)[-100:]
        return f"data/{self.sha256[:12]}-{safe}"

    @property
    def withholds_marks(self) -> bool:
        """Whether some marks of a missing cell were left out."""
        return not {"missing", "missing_in"}.isdisjoint(self.withheld)

    def without_cells(self) -> Self:
        """For a reader who may not see the data."""
        safe = Options(**{name: getattr(self.options, name) for name in OPTIONS_WITHOUT_CELLS})
        if all(map(is_number, self.options.missing)):
            safe = replace(safe, missing=self.options.missing)
        withheld = [
            field.name
            for field in fields(Options)
            if (value := getattr(self.options, field.name)) and value != getattr(safe, field.name)
        ]
        return self.model_copy(update={"options": safe, "withheld": withheld})


def software() -> dict[str, str]:
    system = {"python": platform.python_version(), "platform": platform.machine()}
    return {name: version(name) for name in PACKAGES} | system


class Manifest(BaseModel):
    format: Literal["fuzzyweb-experiment"] = "fuzzyweb-experiment"
    version: int = VERSION
    name: str = ""
    notes: str = ""
    definition: Definition
    datasets: list[Source] = Field(min_length=1)
    test: Source | None = None
    control: str | None = None  # the label of the contender that the others were tested against
    software: dict[str, str] = Field(default_factory=software)

    @property
    def sources(self) -> list[Source]:
        return [*self.datasets, self.test] if self.test else self.datasets

    def compare(self, records: Iterable[Record]) -> Comparison:
        datasets = [(source.name, source.task) for source in self.datasets]
        test_file = self.test.name if self.test else ""
        return compare(
            self.definition, datasets, records, control=self.control, test_file=test_file
        )


class RunEntry(BaseModel):
    """A line of `runs.json`. Everything is numbered from 1, as on the pages."""

    dataset: int = Field(ge=1)
    contender: int = Field(ge=1)
    fold: int | None = Field(ge=1)
    seed: int = Field(ge=0)
    figures: Figures | None
    model: str | None  # its path

    @classmethod
    def of(cls, record: Record) -> Self:
        dataset, contender = record.cell.dataset + 1, record.cell.contender + 1
        fold, seed = None if record.cell.fold is None else record.cell.fold + 1, record.cell.seed
        part = f"fold-{fold}-seed-{seed}" if fold else "all-rows"
        path = f"models/dataset-{dataset}/contender-{contender}/{part}.json"
        return cls(
            dataset=dataset,
            contender=contender,
            fold=fold,
            seed=seed,
            figures=record.figures,
            model=path if record.model else None,
        )

    @property
    def cell(self) -> Cell:
        fold = None if self.fold is None else self.fold - 1
        return Cell(self.dataset - 1, self.contender - 1, fold, self.seed)


RUN_ENTRIES = TypeAdapter(list[RunEntry])


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def folds_path(position: int) -> str:
    return f"folds/dataset-{position + 1}.csv"
