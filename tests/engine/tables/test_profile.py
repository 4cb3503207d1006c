import numpy as np
import pytest

from fuzzyweb.engine import read_table
from fuzzyweb.engine.tables.profiling.profile import report
from fuzzyweb.engine.tables.spreadsheet import spreadsheet_csv
from tests.engine.samples import smooth, table_of


def warnings(columns):
    return {found["kind"]: found["title"] for found in report(table_of(columns))["warnings"]}


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_sound_table_has_no_warning_and_its_inputs_are_ranked(task):
    columns = {"noise": np.random.default_rng(5).random(400)} | smooth(task, rows=400)
    found = report(table_of(columns))
    noise, a, *_ = (column["strength"] for column in found["columns"])
    assert found["warnings"] == []
    assert noise < 0.15 < 0.4 < a < 0.95


@pytest.mark.parametrize(
    ("task", "leak"),
    [
        ("regression", lambda y: np.exp(5 * y)),
        ("regression", lambda y: -y + np.random.default_rng(1).normal(0, 0.005, len(y))),
        ("classification", lambda y: [label.upper() for label in y]),
        ("classification", lambda y: [n + 1000 * (label == "up") for n, label in enumerate(y)]),
        ("classification", lambda y: [n if label == "up" else None for n, label in enumerate(y)]),
    ],
)
def test_an_input_that_gives_the_target_away(task, leak):
    columns = smooth(task)
    assert warnings({"hint": leak(columns["y"])} | columns)["leak"].startswith("“hint” gives")


def test_duplicates_rare_classes_and_missing_cells():
    columns = {name: list(cells) for name, cells in smooth("classification").items()}
    columns["a"][:60], columns["y"][:3] = [None] * 60, ["odd", "odd", None]
    assert warnings({name: cells + cells[50:55] for name, cells in columns.items()}) == {
        "duplicates": "5 rows of 155 repeat an earlier row.",
        "rare": "“odd” (2 rows) is a rare class.",
        "missing": "Many cells are missing in “a” (42%).",
        "no-target": "1 row has no value for the target.",
    }


def test_a_column_with_too_many_categories_says_so():
    columns = {"street": [f"s{n % 120}" for n in range(400)]} | smooth("regression", rows=400)
    [caution] = report(read_table(columns))["warnings"]
    assert caution["title"] == "“street” (120) cannot be used, for having too many categories."


@pytest.mark.parametrize("values", [[1, 2, 2, 9], [5, 5], [-1e308, 1e308], [0.1, None, 0.7, 0.3]])
def test_a_histogram_holds_every_known_cell(values):
    [column] = report(table_of({"a": values}))["columns"]
    assert sum(column["counts"]) + column["missing"] == len(values)
    assert (column["edges"][0], column["edges"][-1]) == (column["min"], column["max"])


def test_formulas_stay_text_in_a_spreadsheet_and_numbers_stay_numbers():
    text = spreadsheet_csv([["=1+1", "@x", " +a", "-1", -1.5, "-1e-3", float("nan"), "a=b"]])
    assert text.decode("utf-8-sig") == "'=1+1,'@x,' +a,-1,-1.5,-1e-3,,a=b\r\n"
