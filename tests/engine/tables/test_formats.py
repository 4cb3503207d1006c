"""Every format but separated text."""

import bz2
import gzip
import io
import lzma
import zipfile
from datetime import date
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from fuzzyweb.engine.tables.readers.sources import is_heavy
from tests.engine.tables.helpers import cells, read, refusal, workbook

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


@pytest.mark.parametrize(
    "row",
    [
        "1.5\t'a\\tb'",
        "1.5 ,\t'a\\tb' % why",
        "1.5,'a\\u0009b', {2}",
        "1.5 'a\\011b'",
        "{0 1.5, 1 'a\\tb'}, {2}",
    ],
)
def test_arff_rows_follow_the_specification(row):
    head = "@relation r\n@attribute x real\n@attribute k {'50% off', 'a\\tb'} % why\n@data\n"
    weights = {"weight": [2, 1]} if row.endswith("{2}") else {}
    expected = {"x": [1.5, 2], "k": ["a\tb", "50% off"], **weights}
    assert cells(read(f"{head}{row}\n2,'50% off'\n")) == expected


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    "compress",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: zipped({"d/t.csv": data, "__MACOSX/d/._t.csv": "", "README.txt": ""}),
    ],
)
def test_a_compressed_table_opens_within_the_limit(compress, monkeypatch):
    assert cells(read(compress(b"x,y\n1.5,a\n2,b\n"))) == {"x": [1.5, 2], "y": ["a", "b"]}
    assert "damaged" in refusal(compress(b"x,y\n1.5,a\n2,b\n")[:-12])
    assert is_heavy(large := compress(b"x,y\n" + b"1" * 2_000_000))
    monkeypatch.setenv("FUZZYWEB_MAX_MEGABYTES", "2")
    assert "over the limit of 2 MB" in refusal(large)


def test_a_zip_of_several_tables_names_them():
    assert "“a.csv”, “b.csv”" in refusal(zipped({"a.csv": "x\n1", "b.csv": "x\n2"}))


@pytest.mark.parametrize("format", ["dta", "sav", "xport", "feather"])
def test_files_of_statistics_packages_open(format, tmp_path):
    frame, path = pd.DataFrame({"x": [1.5, None, 3], "k": ["é", "b", ""]}), tmp_path / "table"
    if format == "feather":
        frame.to_feather(path)
    else:
        getattr(pyreadstat, f"write_{format}")(frame, path)
    assert cells(read(path)) == {"x": [1.5, None, 3], "k": ["é", "b", None]}
    assert "file" in refusal(path.read_bytes()[:150])


def test_spss_labels_order_and_missing_values_count(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"metal": [3, 1, 9, 2], "score": [1, 2, 9, 5]}),
        tmp_path / "table",
        variable_value_labels={
            "metal": {1: "bronze", 2: "silver", 3: "gold", 9: "refused"},
            "score": {1: "worst", 5: "best"},
        },
        variable_measure={"metal": "ordinal"},
        missing_ranges={"metal": [9], "score": [9]},
    )
    table = read(tmp_path / "table", task="regression")
    assert cells(table) == {"metal": ["gold", "bronze", None, "silver"], "score": [1, 2, None, 5]}
    assert (table["metal"].labels, table["metal"].ordered) == (("bronze", "silver", "gold"), True)


def test_parquet_leaves_out_what_no_rule_can_use():
    frame = pd.DataFrame({"x": [1.5, 2], "y": [2.5, 1], "year": [2001.5, 1999]}).set_index("year")
    frame["period"] = pd.period_range("2020", periods=2, freq="M")
    table = pa.Table.from_pandas(frame)
    for name, array in {
        "list": pa.array([["a"], None]),
        "struct": pa.array([{"a": 1}, {"a": 2}]),
        "map": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
        "uuid": pa.array([b"a" * 16, b"b" * 16], pa.uuid()),
        "far": pa.array([0, 2**30], pa.date32()),
        "nothing": pa.nulls(2),
        "price": pa.array([Decimal("0.3"), Decimal("0.3")]),
    }.items():
        table = table.append_column(name, array)
    parquet.write_table(table, file := io.BytesIO())
    found = read(file.getvalue())
    assert (found.input_names, found.target) == (["x", "year", "price"], "y")
    assert cells(found)["price"] == [0.3, 0.3]


def test_no_nul_survives():
    columns = {"a\0": ["x\0y", "z\0"], "k": pd.Categorical(["p\0", "q"])}
    for source in (columns, pd.DataFrame(columns).to_parquet()):
        assert cells(read(source)) == {"a": ["xy", "z"], "k": ["p", "q"]}
