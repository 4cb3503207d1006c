"""The parts of a date read as dates."""

import math

import numpy as np
import pytest

from fuzzyweb.engine import RuleBase, read_table
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.differences import differences
from fuzzyweb.engine.model.editing import change_terms
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Condition, Rule
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.calendars import CALENDARS
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.tables.column_format import ColumnFormat

TREND, SEASON = CALENDARS["trend"], CALENDARS["day of year"]


def day(text):
    return int(np.datetime64(text).astype(int))


def dated_model():
    def part(name, low, high, term):
        format = ColumnFormat(date_column="sold", date_part=name)
        middle = (low + high) // 2
        return NumberInput(f"sold ({name})", low, high, middle, (term,), whole=True, format=format)

    first, last, end = map(day, ("2022-01-01", "2023-12-31", "2024-07-01"))
    trend = part("trend", first, last, Triangle("", first, end, None))
    season = part("day of year", 1, 366, Triangle("", 75, 183, 289))
    rules = Rule(Condition(0, (0,)), 50.0), Rule(Condition(1, (0,)), 20.0)
    return RuleBase("sales", (trend, season), rules, Sum(100.0))


def test_corners_and_values_are_written_as_dates():
    model = dated_model()
    for words in ("1 January 2022", "1 July 2024", "15 March", "15 October"):
        assert words in str(model)
    assert "3 May 2023" in " ".join(model.explain({"sold": "2023-05-03"}).facts(0))
    later = change_terms(model, 1, {0: {"right": None}}).inputs[1].phrase([0])
    assert later.text() == "sold (day of year) is on or after 1 July (partly after 15 March)"
    moved = change_terms(model, 1, {0: {"left": 61}})
    assert "15 March → 1 March" in differences(model, moved)[0]


def test_an_answer_after_the_last_date_says_how_far_the_trend_goes():
    rows = read_table({"sold": ["2023-06-01", "2024-02-01"]}, verbatim=True)
    [assumed] = dated_model().prediction(rows).assumptions
    assert assumed.sentence == (
        "sold is after the last training date, 31 December 2023, in 1 of 2 rows. The trend"
        " continues until 1 July 2024, and then stays level."
    )


@pytest.mark.parametrize("calendar", [TREND, SEASON])
def test_a_day_is_read_back_from_its_words(calendar):
    for cell in (-1e7, -400, 0, 1, 59, 60, 365, 19_800):
        assert calendar.cell_of(calendar.words(cell)) == cell
    assert all(math.isnan(calendar.cell_of(text)) for text in ("", "soon", "March", "inf"))


def test_the_day_of_year_prints_as_its_date_in_any_year():
    dates = ["2023-02-28", "2023-03-01", "2024-02-29", "2024-03-01", "2023-12-31", "2024-12-31"]
    _, season = dated_model().read(read_table({"sold": dates}, verbatim=True))
    words = ["28 February", "1 March", "29 February", "1 March", "31 December", "31 December"]
    assert list(map(SEASON.words, season)) == words


def test_a_case_takes_its_season_from_its_trend():
    model = dated_model()
    for trend, season in ((day("2023-03-15"), 75), (math.nan, math.nan), (1e9, math.nan)):
        case = Case((trend, 1.0)).with_dates_settled(model)
        np.testing.assert_equal(case.values, (trend, season))


def test_ticks_are_round_days():
    assert TREND.cell_of("2024-03-04") == TREND.cell_of("4/3/2024") == day("2024-03-04")
    assert list(TREND.ticks(day("2019-05-01"), day("2021-12-01")).values())[:2] == [
        "Jul 2019",
        "Jan 2020",
    ]
    assert list(SEASON.ticks(1, 366).values())[:2] == ["1 Jan", "1 Apr"]


@pytest.mark.parametrize("format", ["sql", "c", "fll", "fis"])
def test_an_export_that_takes_a_day_as_a_number_says_which_number(format):
    words = " ".join(dated_model().export(format).replace("--", "").split())
    assert "days since 1970-01-01" in words and "1 March is always day 61" in words
    assert (TREND.words(0), SEASON.words(61)) == ("1 January 1970", "1 March")
