"""ARFF, KEEL, workbooks, Parquet and frames."""

import io
from datetime import date

import pandas as pd
import polars as pl
import pytest
from openpyxl import Workbook

from tests.engine.tables.helpers import cells, read, refusal

ARFF = """% A comment
@RELATION cars
@attribute 'top speed' NUMERIC
@attribute trim {None, 'NA', 'a, b', aa, AA}
@attribute built date "yyyy"
@attribute doors {2,4}
@data
1.5,None,2001,2
% Another
?,'a, b',2002,4
2.5,NA,2003,?
{0 3.5, 1 AA}
"""
KEEL = """@relation r
@attribute y integer[1,2]
@attribute a real [0.0, 9.0]
@attribute b real[0,9]
@input a
@output y
@data
1, 0.5, 1
2, <null>, 2
1, 2.5, 7
"""


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_arff_keeps_what_its_header_declares():
    table = read(ARFF)
    assert cells(table)["top speed"] == [1.5, None, 2.5, 3.5]
    assert cells(table)["trim"] == ["None", "a, b", "NA", "AA"]
    assert cells(table)["doors"] == ["2", "4", None, "2"]
    assert (table.task, table.input_names) == ("classification", ["top speed", "trim"])


def test_keel_declares_the_target_the_task_and_the_inputs():
    table = read(KEEL)
    assert (table.target, table.task, table.input_names) == ("y", "regression", ["a"])
    assert cells(table)["a"] == [0.5, None, 2.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARFF.replace("1.5,None", "1.5,other"), "“other” on line 8"),
        (ARFF.replace("1.5,None,", "1.5,"), "Line 8"),
        (KEEL.replace("1, 0.5, 1", "1, 0.5"), "Line 8"),
        (KEEL.replace("@output y", "@output z"), "“z”"),
        (KEEL.replace("b real", "a real"), "second time"),
        (KEEL.replace("@data", ""), "Line 8"),
    ],
)
def test_a_file_that_breaks_its_header_is_refused(text, cause):
    assert cause in refusal(text)


def test_a_sheet_is_found_among_titles_margins_and_notes():
    rows = [[], [None, "Sales"], [], [None, "day", "code", None, "price", "sold"]]
    rows += [[None, date(2020, 1, n), f"0{n % 2}", None, n / 2, n % 3 == 0] for n in range(1, 7)]
    data = workbook(notes=[["Read me"]], sales=rows, other=[["p", "q"], [1, 2]])
    table = read(data)
    assert (table.origin.sheet, table.origin.header) == ("sales", 4)
    assert (table.input_names, table.target) == (["code", "price"], "sold")
    assert cells(table)["code"][:2] == ["01", "00"]
    assert cells(read(data, sheet="other")) == {"p": [1], "q": [2]}
    assert "no sheet named “nope”" in refusal(data, sheet="nope")


def test_a_stray_word_in_a_sheet_is_named_by_its_row():
    rows = [[], ["a", "y"], *([n / 7, n / 3] for n in range(20)), ["oops", 1]]
    assert "“oops” on line 23" in refusal(workbook(data=rows))


def test_numbers_typed_as_text_with_decimal_commas_are_numbers():
    data = workbook(data=[["a", "y"], ["1,5", 2.125], ["2,25", 3.5], ["1,250", 1.5]])
    assert cells(read(data)) == {"a": [1.5, 2.25, 1.25], "y": [2.125, 3.5, 1.5]}


def test_damaged_files_are_refused():
    data = workbook(data=[["a", "y"], [1, 2]])
    assert "damaged" in refusal(data[:-100])
    assert "damaged" in refusal(b"PAR1 and nothing more PAR1")


FRAME = {
    "count": [1, None, 3, 3],
    "day": [date(2020, 1, n) for n in range(1, 5)],
    "flag": [True, False, None, True],
    "grade": ["None", "low", None, "low"],
}


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pd.DataFrame,
        pl.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
        lambda columns: pd.DataFrame(columns).astype({"grade": "category"}),
        lambda columns: pl.DataFrame(columns).cast({"grade": pl.Categorical}),
        lambda columns: pd.DataFrame(columns).to_parquet(),
        lambda columns: pd.DataFrame(columns, index=[7, 3, 9, 4]).to_parquet(),
    ],
)
def test_frames_and_parquet_agree(make):
    table = read(make(FRAME))
    assert (table.input_names, table.target) == (["count", "flag"], "grade")
    assert (cells(table)["count"], cells(table)["grade"]) == (FRAME["count"], FRAME["grade"])
    assert cells(table)["flag"] == ["True", "False", None, "True"]
