"""Labels that have an order, and what a date can give as inputs."""

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.engine import FuzzyRegressor
from fuzzyweb.engine.tables.profiling.profile import report
from fuzzyweb.engine.tables.typing.dates import timestamps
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
        ["low", "high"],
        ["Off", "On"],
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


@pytest.mark.parametrize(
    "labels", [["Mon", "Thurs.", "Fri", "Sun"], ["January", "April", "May"], ["Mo", "Di", "Do"]]
)
def test_weekdays_and_months_follow_the_calendar_but_have_no_size(labels):
    column = column_of(sorted(labels) * 6)
    assert (list(column.labels), column.ordered) == (labels, False)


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


@pytest.mark.parametrize(
    "dates",
    [
        ["1970-01-02", "2024-12-31 23:59:59-05:00"],
        ["02/01/1970", "31/12/2024 11:59 PM"],
        ["Jan 2, 1970", "Tue Dec 31 23:59:59 2024"],
    ],
)
def test_a_date_gives_its_trend_and_day_of_year(dates):
    table = read({"at": dates, "y": [1.5, 2]}, date_parts={"at": ["trend", "day of year"]})
    assert [cells(table)[name] for name in table.input_names] == [[1, 20_088], [2, 366]]


def test_times_are_ordered_across_zones():
    times = ["2024-03-01T10:00:00+02:00", "2024-03-01T09:00:00.5Z", "2024-03-01 4:30 AM -0500"]
    assert np.diff(timestamps(read({"at": times})["at"])).tolist() == [3600.5, 1799.5]


EFFECTS = {
    "trend": lambda at: np.linspace(0, 3, len(at)),
    "day of year": lambda at: np.sin(at.day_of_year / 58.1),
    "weekday": lambda at: 1.0 * (at.day_of_week > 4),
    "hour": lambda at: 1.0 * (at.hour > 11),
}


def dated(*effects, step="6h"):
    """Three years with these effects, and with news that the rows of a day share."""
    at, rng = pd.date_range("2021-01-01", "2023-12-31", freq=step), np.random.default_rng(0)
    y = rng.normal(size=len(at)) + rng.normal(size=1100)[(at - at[0]).days]
    y += sum(np.asarray(EFFECTS[name](at)) for name in effects)
    return pd.DataFrame({"at": at, "x": rng.normal(size=len(at)), "y": y})


@pytest.mark.parametrize("effects", [(), *zip(EFFECTS), tuple(EFFECTS)])
@pytest.mark.parametrize("as_classes", [False, True])
def test_the_parts_that_the_target_moves_with_are_inputs(effects, as_classes):
    frame = dated(*effects).sample(frac=1, random_state=0)
    table = read(frame.assign(y=frame.y > frame.y.quantile(0.8)) if as_classes else frame)
    assert set(table.input_names) == {"x", *(f"at ({part})" for part in effects)}


def test_parts_that_were_chosen_replace_those_that_matter():
    frame = dated("trend", "weekday")
    assert read(frame, date_parts={"at": []}).input_names == ["x"]
    assert read(frame, date_parts={"at": ["hour"]}).input_names == ["at (hour)", "x"]
    assert read(frame, use={"at (trend)": False}).input_names == ["at (weekday)", "x"]
    assert read(frame, use={"at": False}).input_names == ["x"]


def test_an_estimator_uses_the_parts_that_its_own_target_moves_with():
    frame = dated("weekday", step="D").assign(x=lambda rows: np.sqrt(rows.index))
    model = FuzzyRegressor().fit(frame[["at", "x"]], frame.y).rule_base_
    assert [each.name for each in model.inputs if each.format.date_column] == ["at (weekday)"]


@pytest.mark.parametrize("form", ["%Y-%m", "%b %Y", "%YM%m"])
def test_months_give_a_trend_and_a_season(form):
    at = pd.date_range("2019-01", periods=60, freq="MS")
    y = np.arange(60) / 10 + 3 * (at.month == 12) + np.random.default_rng(0).normal(0, 0.3, 60)
    assert read({"at": at.strftime(form), "y": y}).input_names == ["at (trend)", "at (month)"]


def test_dates_that_could_be_read_either_way_give_no_inputs_and_say_so():
    at = pd.date_range("2019-01", periods=60, freq="MS").strftime("%d/%m/%Y")
    table = read({"at": at, "x": np.sin(np.arange(60)), "y": np.arange(60) / 7})
    assert table.input_names == ["x"]
    assert "could start with the day or with the month" in table.origin.notes[0]


@pytest.mark.parametrize("n_days", [300, 349, 680])
def test_a_daily_file_is_offered_its_weekday(n_days):
    table = read({"at": pd.date_range("2021-01-01", periods=n_days), "y": np.arange(n_days) / 7})
    assert report(table)["columns"][0]["date_parts"] == ["trend", "day of year", "weekday", "month"]
