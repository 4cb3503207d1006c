"""Input past a limit is refused by name, in a process that may use little memory and time."""

import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from tests.engine.tables.helpers import refusal

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_200_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from fuzzyweb.engine import InputError, read_table
for path in sys.argv[1:]:
    try:
        read_table(path).require_learnable()
    except InputError as error:
        print(error)
"""


def far_corner(path):
    book = Workbook()
    book.active["A1"], book.active["XFD1000000"] = "a", 1
    book.save(path)


def swollen_workbook(path):
    Workbook().save(path)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/padding.xml", "w") as member,
    ):
        for _ in range(201):
            member.write(b" " * 1_000_000)


def hollow(path):
    with path.open("wb") as file:
        file.truncate(5_000_000_000)


def sparse_arff(path):
    header = "".join(f"@attribute a{n} real\n" for n in range(2000))
    path.write_text(f"@relation r\n{header}@data\n" + "{0 1}\n" * 1_000_000)


def text(content):
    return lambda path: path.write_text(content())


PAST = [
    ("200 MB", hollow),
    ("200 MB", swollen_workbook),
    ("50,000,000 cells", far_corner),
    ("50,000,000 cells", sparse_arff),
    ("50,000,000 cells", text(lambda: "a," * 999 + "y\n" + ("1," * 999 + "2\n") * 50_001)),
    ("2,000,000 rows", text(lambda: "a,y\n" + "1,2\n" * 10_000_000)),
    ("2,000,000 rows", lambda path: pd.DataFrame(np.zeros((2_000_001, 2), "i1")).to_parquet(path)),
    ("2,000 columns", text(lambda: "1," * 2000 + "1\n" + "2," * 2000 + "2\n")),
    ("2,000 columns", text(lambda: "1," * 10_000_000)),
    ("100 classes", text(lambda: "a,y\n" + "".join(f"{n % 7},c{n % 101}\n" for n in range(999)))),
]


def test_each_limit_is_named_quickly(tmp_path):
    paths = [tmp_path / str(index) for index in range(len(PAST))]
    for path, (_, write) in zip(paths, PAST, strict=True):
        write(path)
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    for path in paths:
        path.unlink()
    assert done.returncode == 0, done.stdout + done.stderr
    for message, (limit, _) in zip(done.stdout.splitlines(), PAST, strict=True):
        assert f"limit of {limit}" in message


@pytest.mark.parametrize(("name", "most"), [("ROWS", 3), ("COLUMNS", 2), ("CELLS", 11)])
def test_a_limit_is_a_setting(monkeypatch, name, most):
    columns = {"a": [1, 2, 3, 5], "b": [1, 2, 1, 2], "y": [1.5, 2, 4, 1]}
    monkeypatch.setenv(f"FUZZYWEB_MAX_{name}", str(most))
    for source in (columns, pd.DataFrame(columns).to_csv(index=False)):
        assert f"FUZZYWEB_MAX_{name}" in refusal(source)
