"""Files as people publish them, and the benchmark data."""

import pytest

from fuzzyweb.engine import read_table
from tests.data import shared
from tests.engine.tables.helpers import refusal

# Rows, columns, inputs, missing cells, the target and whether it is a class.
FILES = {
    "labor.arff": (57, 17, 16, 326, "class", True),
    "sparse.arff": (8, 7, 6, 0, "class", True),
    "yeast-1_vs_7.dat": (459, 8, 7, 0, "Class", True),
    "cleveland-10-3tra.dat": (273, 14, 13, 5, "num", True),
    "winequality-red.dat": (1599, 12, 11, 0, "Quality", True),
    "glass.data": (214, 11, 9, 0, "column 11", True),
    "auto_imports.csv": (201, 26, 25, 51, "column 26", False),
    "Heart.csv": (303, 15, 13, 6, "AHD", True),
    "ozone.txt": (112, 14, 12, 0, "maxO3", False),
    "Advertising.csv": (200, 5, 3, 0, "Sales", False),
    "penguins_raw.csv": (344, 17, 12, 336, "Species", True),
    "Temp_Tunisie.csv": (16, 16, 14, 0, "Region", True),
    "Daily_Demand_Forecasting_Orders.csv": (60, 13, 12, 0, "Target (Total orders)", False),
    "ENB2012_data.xlsx": (768, 10, 9, 0, "Y2", False),
}
NOT_LAST = {"ozone.txt": "maxO3", "penguins_raw.csv": "Species"}


@pytest.mark.parametrize("name", FILES)
def test_a_published_file_needs_no_option(name):
    table = read_table(shared(f"files/{name}"), target=NOT_LAST.get(name))
    table.require_learnable()
    missing = sum(column.missing.sum() for column in table.columns)
    n_parts = sum(bool(column.format.date_part) for column in table.columns)
    shape = (table.n_rows, len(table.columns) - n_parts, len(table.inputs) - n_parts, missing)
    assert (*shape, table.target, table.task == "classification") == FILES[name]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("string.arff", "nothing to learn from"),
        ("Algerian_forest_fires.csv", "Line 127 repeats the header"),
    ],
)
def test_a_published_file_that_cannot_serve_says_why(name, cause):
    assert cause in refusal(shared(f"files/{name}").read_bytes())


def test_a_series_with_nothing_but_its_dates_is_learned_from_them():
    assert "Date (trend)" in read_table(shared("files/airline.arff")).input_names


def test_every_column_of_the_benchmark_data_is_used():
    for folder in filter(lambda path: path.is_dir(), shared("data").iterdir()):
        table = read_table(min(folder.iterdir()))
        table.require_learnable()
        assert table.input_names == [column.name for column in table.columns[:-1]], folder.name
