"""What `compare` and `repeat` share."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from fuzzyweb.engine.evaluation.bundles.manifest import Manifest
    from fuzzyweb.engine.evaluation.experiments.definition import Cell
    from fuzzyweb.engine.evaluation.experiments.runs import Record
    from fuzzyweb.engine.tables.validation.folds import Folds

FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), help="How many runs at once.  [default: one a core]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")


def perform_with_progress(
    manifest: Manifest, datasets: Sequence[Folds], cells: Sequence[Cell], jobs: int | None
) -> list[Record]:
    """Perform the runs a method at a time, and tell of each method as it ends."""
    from joblib import cpu_count
    from tqdm import tqdm

    from fuzzyweb.engine.evaluation.experiments.parallel import perform_all

    in_turn = sorted(cells, key=lambda cell: (cell.dataset, cell.contender))
    planned = Counter((cell.dataset, cell.contender) for cell in cells)
    runs = perform_all(manifest.definition, datasets, in_turn, jobs or cpu_count())
    ended: dict[Cell, Record] = {}
    of_method: list[Record] = []
    for run in tqdm(runs, total=len(cells), unit="run", leave=False, disable=None):
        ended[run.cell] = run
        of_method.append(run)
        if len(of_method) == planned[run.cell.dataset, run.cell.contender]:
            for line in _news(manifest, of_method):
                tqdm.write(line, file=sys.stderr)
            of_method = []
    return [ended[cell] for cell in cells]


def _news(manifest: Manifest, runs: Sequence[Record]) -> Iterator[str]:
    """One method's score on one dataset, and each cause of a failure once."""
    cell = runs[0].cell
    table = manifest.compare(runs).tables[cell.dataset]
    row = table.row_of(cell.contender)
    label = row.contender.label
    if row.test:
        yield f"{label} on {table.name}: {table.metric.title} {table.metric.format(row.test.mean)}"
    for error in dict.fromkeys(run.error for run in runs if run.error):
        yield f"{label} failed on {table.name}: {error}"
