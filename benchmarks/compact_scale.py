"""Compact rules on long and on wide generated tables, each in a process of its own."""

import time

from benchmarks.scaling import error_on_new_rows, generated
from benchmarks.tools import in_new_process, peak_megabytes, print_table, timed
from fuzzyweb.engine import fit

SHAPES = [(10_000, 20), (100_000, 20), (1_000_000, 20), (2000, 100), (2000, 1000)]


def measure(task, rows, inputs):
    fit(generated(task, 60, 3, 3))
    table = generated(task, rows, inputs, 3)
    result, seconds = timed(lambda: fit(table), time.perf_counter)
    model = result.rule_base
    return seconds, peak_megabytes(), len(model.rules), error_on_new_rows(model, task, inputs, 3)


def main():
    rows = (
        (task, *shape, *in_new_process(measure, task, *shape))
        for task in ("regression", "classification")
        for shape in SHAPES
    )
    header = ["Task", "Rows", "Inputs", "Seconds", "Peak MB, with the table", "Rules", "Error"]
    print_table("A fit with default settings", header, rows)
