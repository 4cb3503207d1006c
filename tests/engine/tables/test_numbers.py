"""Missing marks, decimal marks, durations, and numbers that are really labels."""

from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fuzzyweb.engine.tables.typing import roles
from tests.engine.tables.helpers import cells, column_of, read, refusal, workbook, written

MEASURED = [n * 37 % 101 / 10 for n in range(60)]


@pytest.mark.parametrize(
    ("cell", "mark"), [("-1.0", "-1"), ("-1", "-1.00"), ("-1,5", "-1.5"), ("<0,5", "<0,5")]
)
def test_a_mark_matches_by_value(cell, mark):
    spelt = [str(value).replace(".", "," if "," in cell else ".") for value in MEASURED]
    table = read(
        written([("x", "y"), *zip([cell, cell, *spelt], range(62), strict=True)], delimiter=";"),
        missing=[mark],
    )
    assert cells(table)["x"] == [None, None, *MEASURED]
    assert not table.origin.notes


def test_a_mark_matches_single_precision_and_says_when_it_matches_nothing():
    table = read({"x": np.array([-1.1, 2, 3], np.float32)}, missing=[-1.1, "gone"])
    assert cells(table)["x"] == [None, 2, 3]
    assert table.origin.notes == [
        "No cell holds “gone”, which was given as a mark of a missing cell."
    ]


def test_a_mask_marks_missing_cells():
    columns = {
        "x": np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        "k": np.ma.array(["a", "b", "c"], mask=[1, 0, 0]),
    }
    assert cells(read(columns)) == {"x": [1, None, 3], "k": [None, "b", "c"]}


@pytest.mark.parametrize("code", [-999, -9999.0, -99.9, 999, 9.96921e36, -32768, -200])
def test_a_far_off_code_is_missing_unless_it_is_kept(code):
    columns = {"x": [code, *MEASURED, code], "y": [1, 2] * 31}
    for source in (columns, pd.DataFrame(columns).to_csv(index=False)):
        table = read(source)
        assert cells(table)["x"] == [None, *MEASURED, None]
        assert "taken as missing in “x”" in table.origin.notes[0]
        assert cells(read(source, keep={"x": [code]}))["x"] == columns["x"]


@pytest.mark.parametrize(
    "values",
    [
        [-999, *MEASURED],
        [0, 0, *(1000 + value for value in MEASURED)],
        [99, 99, *range(20, 70)],
        [99.99, 99.99, *[4.99, 9.99, 12.99] * 9],
        [5000, 5000, *MEASURED],
        [-1, -1, *range(40)],
    ],
)
def test_a_real_extreme_stays(values):
    assert column_of(values).values.tolist() == values


def test_a_workbooks_numbers_are_never_touched_by_the_decimal_mark():
    data = workbook(data=[["a", "b"], [1.125, 2.375], [2.25, "1.250,5"], [3.875, "2.500"]])
    assert cells(read(data, decimal=",")) == {"a": [1.125, 2.25, 3.875], "b": [2.375, 1250.5, 2500]}


@pytest.mark.parametrize("n_rows", [60, 40_000])
def test_columns_that_disagree_about_the_mark_lead_to_a_question(n_rows):
    text = "version;x;y\n" + "".join(
        f"2.{n % 3};1,{100 + n % 800};{n % 7}\n" for n in range(n_rows)
    )
    assert "Set the decimal mark" in refusal(text)
    table = read(text, decimal=",")
    assert (table["x"].values[0], table["version"].labels) == (1.1, ("2.0", "2.1", "2.2"))
    assert read(text, decimal=",", kinds={"version": "number"})["version"].values[1] == 2.1


def test_a_list_of_answers_among_decimal_points_is_no_number():
    values = ["1", "2", "1,2", "1,3"] * 5
    assert "decimal commas, but “a” has decimal points" in column_of(values).fault
    assert column_of(values, decimal=".").labels == ("1", "1,2", "1,3", "2")


@pytest.mark.parametrize(
    "labels",
    [["1.1", "1.10", "1.2"], ["9007199254740992", "9007199254740993"], ["10", "11", "9", "other"]],
)
def test_codes_that_look_like_numbers_stay_as_written(labels):
    values = labels[:-1] * 200 + labels[-1:] * 2
    assert sorted(column_of(values).labels) == labels


def test_classes_that_were_asked_for_stay_as_written():
    text = written([("x", "y"), *zip(MEASURED, ["1e3", "1000", "20"] * 20, strict=True)])
    assert read(text, task="classification")["y"].labels == ("20", "1e3", "1000")


def test_long_whole_numbers_in_a_frame_stay_apart():
    frame = pd.DataFrame({"x": range(6), "k": [2**53, 2**53 + 1] * 3})
    assert len(read(frame)["k"].labels) == len(read(frame.to_parquet())["k"].labels) == 2


STAYS = {"stay": [timedelta(hours=hours) for hours in (2, 30, 5.5, 3)], "y": [1.5, 2, 4, 3]}


@pytest.mark.parametrize(
    "source",
    [
        STAYS,
        pd.DataFrame(STAYS),
        pl.DataFrame(STAYS),
        pd.DataFrame(STAYS).to_parquet(),
        pd.DataFrame(STAYS).to_csv(index=False),
        workbook(data=[list(STAYS), *zip(*STAYS.values(), strict=True)]),
        {"stay": ["2:00:00", "30:00:00", "5:30:00", "3:00:00"]},
        {"stay": ["PT2H", "P1DT6H", "PT5H30M", "PT3H"]},
        {"stay": ["2h", "1d 6h", "5h 30m", "180 min"]},
    ],
    ids=range(9),
)
def test_durations_are_numbers(source):
    column = read(source)["stay"]
    assert (column.values.tolist(), column.format.unit, column.unused) == ([2, 30, 5.5, 3], "h", "")


def test_a_time_of_day_is_a_duration_only_if_it_is_called_one():
    times = ["1:30", "2:15", "0:45"] * 3
    assert column_of(times, "start").unused == roles.DATE
    assert column_of(times, "duration").values[:3].tolist() == [1.5, 2.25, 0.75]


@pytest.mark.parametrize(
    ("name", "first", "reason"),
    [
        ("Kundennummer", 17, roles.IDENTIFIER),
        ("sale", 480_000, roles.IDENTIFIER),
        ("area", 1200, ""),
    ],
)
def test_numbers_that_rise_with_gaps_are_keys_and_sorted_measurements_are_not(name, first, reason):
    rising = [first + 31 * n + n % 3 for n in range(60)]
    assert read({name: rising, "x": MEASURED, "y": MEASURED})[name].unused == reason


@pytest.mark.parametrize(
    ("odd", "usual"),
    [("$1.2m", "${}"), ("$1.2 billion", "${} million"), ("950", "{} K"), ("12²", "{}")],
)
def test_a_number_on_another_scale_than_its_column_is_named(odd, usual):
    cells = [odd, *map(usual.format, range(1, 30))]
    assert f"but also “{odd}”" in column_of(cells).fault


def test_lakhs_and_units_with_a_power_are_numbers():
    assert column_of(["1,23,456", "12,34,567", "999"]).values.tolist() == [123456, 1234567, 999]
    assert column_of(["12 m²", "30 m²"]).values.tolist() == [12, 30]


@pytest.mark.parametrize("ratios", [["16:9", "4:3"], ["1:40", "1:80", "1:160"], ["2:1", "0:0"]])
def test_ratios_and_scores_are_labels_and_no_durations(ratios):
    assert set(column_of(ratios * 3).labels) == set(ratios)
