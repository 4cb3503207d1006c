"""Every method on a generated table, and on ten times its rows, its inputs and its classes."""

import time

import numpy as np

from benchmarks.tools import in_new_process, peak_megabytes, print_table
from fuzzyweb.engine import InputError, fit
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.model.words import number
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.warmup import warm_up

# Rows, inputs and classes.
SHAPES = {
    "500 rows, 4 inputs, 3 classes": (500, 4, 3),
    "5,000 rows": (5000, 4, 3),
    "40 inputs": (500, 40, 3),
    "30 classes": (500, 4, 30),
}
PATIENCE = 20
NEW_ROWS = 5000


class TooSlow(Exception):
    pass


def generated(task, rows, inputs, classes, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((inputs, rows))
    y = np.sin(3 * x[0]) * x[1] + x[2] ** 2 + rng.normal(0, 0.05, rows)
    target = Column("y", "number", y)
    if task == "classification":
        ranks = (y.argsort().argsort() * classes // rows).astype(np.int32)
        target = Column("y", "category", ranks, tuple(f"c{n}" for n in range(classes)))
    return Table((*(Column(f"x{n}", "number", v) for n, v in enumerate(x)), target), "y")


def error_on_new_rows(model, task, inputs, classes):
    """The RMSE, of which the noise alone is 0.05, or the share of wrong classes."""
    scores = model.score(generated(task, NEW_ROWS, inputs, classes, seed=1))
    if task == "regression":
        return f"RMSE {scores['rmse']:.3f}"
    return f"{1 - scores['accuracy']:.0%} wrong"


def measure(name, task, shape):
    """Processor seconds, peak memory and the error. A long fit is cut short and projected."""
    if task == "regression" and shape[2] != 3:
        return ""
    fit(
        generated(task, 60, 3, 3),
        name,
        preset="quick" if "quick" in METHODS[name].presets else None,
    )
    table, start = generated(task, *shape), time.process_time()

    def watch(snapshot):
        if snapshot.seconds > PATIENCE:
            raise TooSlow(snapshot.done)

    try:
        model = fit(table, name, on_progress=watch).rule_base
    except InputError:
        return "refused"
    except TooSlow as cut:
        projected = round((time.process_time() - start) / cut.args[0])
        return f"about {number(projected)} s, {peak_megabytes()} MB"
    cost = f"{time.process_time() - start:.2g} s, {peak_megabytes()} MB"
    return f"{cost}, {error_on_new_rows(model, task, *shape[1:])}"


def main():
    warm_up()
    rows = (
        [name, task, *(in_new_process(measure, name, task, shape) for shape in SHAPES.values())]
        for name, method in METHODS.items()
        for task in method.tasks
    )
    print_table("A fit with default settings", ["Method", "Task", *SHAPES], rows)
