"""How each run's search went, as CSV, a run at a time."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence

from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.evaluation.experiments.runs import Record
from fuzzyweb.engine.tables.options import Task
from fuzzyweb.engine.tables.spreadsheet import spreadsheet_csv

RUN_COLUMNS = ("dataset", "method", "fold", "seed", "objective")
POINT_COLUMNS = ("evaluations", "seconds", "value", "stage")


def lines(
    definition: Definition, datasets: Sequence[tuple[str, Task]], records: Iterable[Record]
) -> Iterator[bytes]:
    """The header, and a line for each point of each trace. The fit on all rows has no fold.

    Args:
        definition: The experiment.
        datasets: The name and the task of each of its datasets.
        records: Its runs.
    """
    yield spreadsheet_csv([RUN_COLUMNS + POINT_COLUMNS])
    for record in records:
        dataset, position, fold, seed = record.cell
        contender, (name, task) = definition.contenders[position], datasets[dataset]
        number = None if fold is None else fold + 1
        run = name, contender.label, number, seed, contender.objective(task)
        yield spreadsheet_csv([*run, *point] for point in record.trace).removeprefix(BOM_UTF8)
