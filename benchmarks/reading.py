"""`read_table` beside pandas on the same files: time, and each process's peak memory."""

import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.tools import in_new_process, peak_megabytes, print_table, timed
from fuzzyweb.engine import read_table

ROWS = 1_000_000
MEGABYTE = 1e6


def numbers(n_rows, n_columns=20, decimals=4):
    import polars as pl

    values = np.random.default_rng(1).normal(size=(n_columns, n_rows)).round(decimals)
    return pl.DataFrame({f"x{index}": column for index, column in enumerate(values)})


def mixed(n_rows, identified=False):
    """A key, a date, four categories, and numbers of which one in twenty is missing."""
    import polars as pl

    rng, frame = np.random.default_rng(2), numbers(n_rows, 14)
    towns = pl.Series(["Zürich", "Oslo", "Lima", "New York", "Pune"])
    return frame.select(
        pl.format("K-{}", pl.int_range(n_rows) % (n_rows if identified else 50)).alias("key"),
        pl.Series("day", rng.integers(18_000, 19_000, n_rows)).cast(pl.Date),
        *(towns.gather(rng.integers(0, 5, n_rows)).alias(f"town{n}") for n in range(4)),
        *(pl.when(pl.Series(rng.random(n_rows) > 0.05)).then(name) for name in frame.columns),
    )


def write_keel(path):
    frame = numbers(ROWS // 5)
    header = "".join(f"@attribute {name} real\n" for name in frame.columns)
    body = frame.write_csv(include_header=False).replace(",", ", ")
    path.write_text(f"@relation r\n{header}@data\n{body}")


def write_workbook(path):
    from openpyxl import Workbook

    book, frame = Workbook(write_only=True), numbers(10_000)
    sheet = book.create_sheet()
    for row in (frame.columns, *frame.rows()):
        sheet.append(row)
    book.save(path)


# How each file is written, and the function and options with which pandas reads it.
CASES = {
    "CSV, 1,000,000 x 20 numbers": (lambda path: numbers(ROWS).write_csv(path), "read_csv", {}),
    "CSV, 400,000 x 20 numbers of 17 digits": (
        lambda path: numbers(400_000, decimals=20).write_csv(path),
        "read_csv",
        {},
    ),
    "CSV, 1,000,000 x 20, categories and NA": (
        lambda path: mixed(ROWS).write_csv(path, null_value="NA"),
        "read_csv",
        {},
    ),
    "The same, with an identifier": (
        lambda path: mixed(ROWS, identified=True).write_csv(path, null_value="NA"),
        "read_csv",
        {},
    ),
    "CSV, 200,000 x 20, decimal commas": (
        lambda path: numbers(ROWS // 5).write_csv(path, separator=";", decimal_comma=True),
        "read_csv",
        {"sep": ";", "decimal": ","},
    ),
    "CSV, 2,000 x 2,000": (lambda path: numbers(2000, 2000).write_csv(path), "read_csv", {}),
    "KEEL, 200,000 x 20": (write_keel, "read_csv", {"skiprows": 22, "header": None}),
    "Parquet, 1,000,000 x 20 mixed": (
        lambda path: mixed(ROWS).write_parquet(path),
        "read_parquet",
        {},
    ),
    "xlsx, 10,000 x 20": (write_workbook, "read_excel", {"engine": "calamine"}),
}


def write(case, path):
    CASES[case][0](path)


def ours(case, path):
    for late in ("fuzzyweb.engine.tables.readers.text.large", "scipy.special"):
        import_module(late)  # neither side's imports are timed
    return measure(lambda: read_table(path).require_learnable())


def theirs(case, path):
    _, function, options = CASES[case]
    read = getattr(import_module("pandas"), function)
    return measure(lambda: read(path, **options))


def measure(work):
    (_, seconds), processor_seconds = timed(lambda: timed(work, time.perf_counter))
    return seconds, processor_seconds, peak_megabytes()


def compare(case, path):
    """The median of three readings by each side in turn, each in a new process."""
    in_new_process(write, case, path)
    readings = [[in_new_process(side, case, path) for side in (ours, theirs)] for _ in range(3)]
    (seconds, work, peak), (peer_seconds, peer_work, peer_peak) = np.median(readings, axis=0)
    size = path.stat().st_size / MEGABYTE
    ratios = seconds / peer_seconds, work / peer_work
    return case, size, seconds, peer_seconds, *ratios, peak, peer_peak


def main():
    header = ["File", "MB", "Seconds", "pandas", "Ratio", "CPU ratio", "Peak MB", "pandas' peak"]
    with tempfile.TemporaryDirectory() as folder:
        rows = (compare(case, Path(folder) / "table") for case in CASES)
        print_table("Reading, with no option set", header, rows)
