"""Perform an experiment's runs on this machine's cores, with no server.

joblib's processes each import numba and scikit-learn afresh, which doubles the time of a small
comparison, and they outlive a command that is killed. The standard library's pool forks.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.baselines.training import load_libraries
from fuzzyweb.engine.evaluation.experiments.definition import Cell, Definition
from fuzzyweb.engine.evaluation.experiments.runs import Record, perform
from fuzzyweb.engine.tables.validation.folds import Folds

_work: tuple[Definition, Sequence[Folds]]  # sent to each process once, and not with every run


def perform_all(
    definition: Definition, datasets: Sequence[Folds], cells: Sequence[Cell], processes: int
) -> Iterator[Record]:
    """The runs in the order given. One that fails does not end the others."""
    if any(contender.is_baseline for contender in definition.contenders):
        load_libraries()
    pool = ProcessPoolExecutor(
        max(1, min(processes, len(cells))), initializer=_start, initargs=(definition, datasets)
    )
    try:
        yield from pool.map(_perform, cells)
    except BrokenExecutor:
        raise InputError("A process was killed, perhaps for lack of memory. Use fewer.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(definition: Definition, datasets: Sequence[Folds]) -> None:
    global _work
    _work = definition, datasets
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it even inside a kernel
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's processes would wait for ever for work from a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _perform(cell: Cell) -> Record:
    return perform_cell(*_work, cell)


def perform_cell(definition: Definition, datasets: Sequence[Folds], cell: Cell) -> Record:
    """One run, in this process. If it fails, its record says why."""
    contender, folds = definition.contenders[cell.contender], datasets[cell.dataset]
    try:
        knowledge = definition.knowledge(cell.dataset, contender, folds)
        outcome = perform(
            folds, contender, cell.fold, cell.seed, None, knowledge, definition.balances_baselines
        )
    except Exception as error:
        return Record(cell, error=str(error) if isinstance(error, InputError) else repr(error))
    return Record.of(cell, outcome, folds)
