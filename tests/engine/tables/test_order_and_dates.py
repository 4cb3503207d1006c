"""Labels that have an order, and what a date can give as inputs."""

import pandas as pd
import pytest

from tests.engine.tables.helpers import cells, column_of, read, refusal


@pytest.mark.parametrize(
    "labels",
    [
        ["Low", "Medium", "High", "Very_High"],
        ["none", "mild", "moderate", "severe"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["never", "sometimes", "often", "always"],
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree"],
        ["1. < HS Grad", "2. HS Grad", "3. Some College"],
        ["under 10", "10-19", "20-29", "100+"],
        ["Less than $5,000", "$5,000 to $9,999", "$10k-$20k", "$20,000 or more"],
        ["(-inf, 0.5]", "(0.5, 2.0]", "(2.0, 10.0]"],
        ["0", "1", "2", "3+"],
    ],
)
def test_labels_of_a_scale_come_in_order(labels):
    values = sorted(labels) * 6
    column = column_of([*values, ""])
    assert (column.ordered, list(column.labels)) == (True, labels)
    assert [column.labels[code] for code in column.values[:-1]] == values
    assert column.missing[-1]


@pytest.mark.parametrize(
    "labels",
    [
        ["low", "medium", "high", "unknown"],
        ["1. Never Married", "2. Married", "3. Widowed"],
        ["1-2 years", "3-6 months", "7-9 months"],
        ["1-0", "2-1", "0-3"],
        ["red", "green", "blue"],
    ],
)
def test_an_order_that_is_not_certain_is_not_claimed(labels):
    assert not column_of(labels * 6).ordered


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("save", [pd.DataFrame, pd.DataFrame.to_parquet])
def test_a_frame_declares_its_own_order(save, ordered):
    metals = ["bronze", "silver", "gold"]
    column = read(save(pd.DataFrame({"m": pd.Categorical(sorted(metals), metals, ordered)})))["m"]
    assert column.ordered is ordered
    assert not ordered or list(column.labels) == metals


def test_one_value_or_a_blank_is_an_input_and_never_the_target():
    table = read({"x": range(0, 60, 3), "y": [1.5, 2] * 10, "remarks": ["paid late", None] * 10})
    assert (table.input_names, table.target) == (["x", "remarks"], "y")


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-03-31 17:05:00", "2024-12-02T00:30:00+01:00"],
        ["31/03/2024 17:05", "02/12/2024 00:30"],
        ["3/31/2024 5:05 PM", "12/2/2024 12:30 AM"],
        ["Sun, 31 Mar 2024 17:05:00 GMT", "Dec 2, 2024"],
    ],
)
def test_a_date_gives_its_hour_weekday_and_month(dates):
    parts = {"at": ["month", "hour", "weekday"]}
    table = read({"y": [1.5, 2, 3], "at": [*dates, None]}, date_parts=parts)
    assert (table.target, table.input_names) == ("y", ["at (hour)", "at (weekday)", "at (month)"])
    found = [cells(table)[name] for name in table.input_names]
    assert found == [[17, 0, None], ["Sunday", "Monday", None], [3, 12, None]]


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["01/02/2024", "03/04/2024"], "the day or with the month"),
        (["Mar 2024", "May 2024"], "no weekday"),
    ],
)
def test_a_part_that_the_dates_do_not_tell_is_refused(dates, cause):
    assert cause in refusal({"at": dates, "y": [1.5, 2]}, date_parts={"at": ["weekday"]})


def test_a_time_with_no_colon_gives_its_hour():
    table = read("at,y\n20240305T101500,1\n2024-03-06,2\n", date_parts={"at": ["hour"]})
    assert table["at (hour)"].values.tolist() == [10, 0]
