"""A row gets the same answer in any file, beside any rows, and through the exports."""

import csv
import io
import sqlite3
from contextlib import closing
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.engine import FuzzyRegressor, InputError, RuleBase, fit, read_table
from fuzzyweb.engine.analysis.answer_sheet import AnswerSheet
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.explaining.explanation import explain
from fuzzyweb.engine.model.explaining.reasons import main_reasons
from fuzzyweb.engine.model.exports import export
from tests.engine.model.exports import cases
from tests.engine.tables.helpers import read, workbook, written

STEPS = range(1, 61)
CONTINENTAL = str.maketrans(",.", ".,")

# A column's cells, and the options that it is read with.
COLUMNS = {
    "marks": (["-1.0", "lost", *STEPS[2:]], {"missing": ["-1", "lost"]}),
    "code": ([-999, -999, *STEPS[2:]], {}),
    "thousands": ([f"{125 * n:,}" for n in STEPS], {}),
    "continental": (
        [f"{125.5 * n:,}".translate(CONTINENTAL).removesuffix(",0") for n in STEPS],
        {},
    ),
    "accounts": ([f"(${30 - n}.50)" if n < 30 else f"${n - 30}.50" for n in STEPS], {}),
    "trailing minus": ([f"{30 - n}-" if n < 30 else n - 30 for n in STEPS], {}),
    "millions": ([f"${n}.5m" for n in STEPS], {}),
    "percent": ([f"{n}%" for n in STEPS], {}),
    "unit": ([f"{n} kg" for n in STEPS], {}),
    "strays": (["Low.", *["low"] * 29, *["high"] * 29, "n/k"], {"missing": ["n/k"]}),
    "flag": (["FALSCH"] * 30 + ["WAHR"] * 30, {}),
    "bits": ([0] * 30 + [1] * 30, {}),
    "mark": ([""] * 30 + ["5%"] * 30, {}),
    "duration": ([f"{n}:30:00" for n in STEPS], {}),
    "month": ([f"28.{(n + 4) // 5}.2024 10:00" for n in STEPS], {"date_parts": {"x": ["month"]}}),
    "weekday": ([f"2024-01-0{(n + 8) // 9}" for n in STEPS], {"date_parts": {"x": ["weekday"]}}),
    "trend": ([f"{n % 20 + 1}/{n // 20 + 1}/2024" for n in STEPS], {}),
}


def file_of(cells, name="x"):
    return written([(name, "y"), *zip(cells, STEPS, strict=True)])


def learned(source, **options):
    """A model as it comes back from its JSON, and its answers for the rows that it learned from."""
    table = read(source, **options)
    model = RuleBase.from_json(fit(table).rule_base.to_json())
    assert model.used_inputs == [0]
    return model, model.predict(table)


def model_of(kind):
    cells, options = COLUMNS[kind]
    return learned(file_of(cells), **options)


def answers(model, cells):
    return model.predict(read_table({"x": cells})).tolist()


@pytest.mark.parametrize("kind", COLUMNS)
def test_every_way_of_predicting_agrees_on_the_training_file(kind):
    cells, (model, expected) = COLUMNS[kind][0], model_of(kind)
    text, expected = file_of(cells, " X "), pytest.approx(expected, rel=1e-9)
    assert model.predict(read(text)) == expected
    assert [model.explain({"X": str(cell)}).answer for cell in cells] == expected
    assert (
        np.hstack([part.answers for _, part in AnswerSheet(model, text.encode()).answers()])
        == expected
    )

    exec(export(model, "python"), module := {})
    assert list(map(module["predict"], csv.DictReader(io.StringIO(text)))) == expected
    if kind in ("duration", "month", "weekday", "trend"):
        assert "-- It needs a column" in export(model, "sql")
    else:
        assert in_sqlite(model, pd.DataFrame({"x": list(map(str, cells))})) == expected


def in_sqlite(model, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        return pd.read_sql(export(model, "sql"), database)["prediction"].tolist()


@pytest.mark.parametrize(
    ("kind", "given", "meant"),
    [
        ("thousands", ["3,500", 1250.0, "1 250"], [3500, 1250, 1250]),
        ("continental", ["3.500"], [3500]),
        ("continental", [1.125, "3,500"], [1.125, 3.5]),
        ("unit", ["12000 g", "13"], [12, 13]),
        ("duration", [timedelta(days=1), "90 min"], [24, 1.5]),
        ("duration", pd.to_timedelta([1, 2], "D"), [24, 48]),
        ("bits", ["yes", False], [1, 0]),
        ("marks", [-1, "-1,00"], [np.nan, np.nan]),
        ("unit", [-999, -999, *STEPS], [-999, -999, *STEPS]),
    ],
)
def test_another_form_is_converted_where_that_is_certain(kind, given, meant):
    [cells] = model_of(kind)[0].read(read_table({"x": given}))
    np.testing.assert_array_equal(cells, meant)


@pytest.mark.parametrize(
    ("kind", "given", "cause"),
    [
        ("thousands", ["3,500", "1,5"], "Set the decimal mark"),
        ("unit", ["12 lb"], "learned from numbers in kg"),
        ("code", ["15%"], "numbers with no unit"),
        ("code", ["$1.2m"], "numbers with no unit"),
        ("month", ["12/31/2024"], "starts with the day"),
    ],
)
def test_another_form_is_refused_where_it_is_not(kind, given, cause):
    with pytest.raises(InputError, match=cause):
        answers(model_of(kind)[0], given)


def test_an_export_reads_the_day_and_month_as_the_model_does():
    model, expected = model_of("weekday")
    exec(export(model, "python"), module := {})
    for date, answer in (("02.01.2024", expected[9]), ("01/16/2024", expected[9])):
        assert [module["predict"]({"x": date}), *answers(model, [date])] == pytest.approx(
            [answer] * 2
        )
    with pytest.raises(ValueError, match="with the day or with the month"):
        module["predict"]({"x": "02/01/2024"})


def test_a_column_does_not_stand_in_for_another_that_differs_in_letter_case():
    rows = {"t": [n % 7 for n in STEPS], "T": [n / 2 for n in STEPS], "Y": [*STEPS][::-1]}
    model = fit(read_table(rows | {"y": [n + 0.5 for n in STEPS]}), "wm").rule_base
    with pytest.raises(InputError, match="lacks: “T”"):
        model.predict(read_table({name: rows[name] for name in "tY"}))
    with pytest.raises(InputError, match="no column named “y”"):
        model.score(read_table(rows))


def test_a_decimal_mark_that_is_given_settles_it():
    model, _ = model_of("thousands")
    assert model.read(read_table({"x": ["3,500", "1,5"]}, decimal=","))[0].tolist() == [3.5, 1.5]


def test_a_flag_takes_any_yes_and_no():
    model, expected = model_of("flag")
    no, yes = expected[0], expected[-1]
    assert answers(model, [True, "no", 1, 0.0]) == [yes, no, yes, no]
    assert in_sqlite(model, pd.DataFrame({"x": [True, False]})) == pytest.approx([yes, no])


def test_a_workbooks_percentages_are_those_of_its_csv():
    data = workbook(percent="A", data=[["x", "y"], *([n / 100, n] for n in STEPS)])
    model, expected = model_of("percent")
    assert model.predict(read(data)).tolist() == expected.tolist()
    earlier, expected = learned(workbook(data=[["x", "y"], *([n / 100, n] for n in STEPS)]))
    unknown = RuleBase.from_json(earlier.to_json().replace('"unit":""', '"unit":null'))
    assert unknown.predict(read(data)) == pytest.approx(expected)


def test_the_encoding_travels_with_the_model():
    text = file_of(["Plzeň"] * 30 + ["Děčín"] * 30, "město")
    model, expected = learned(text.encode("cp1250"), encoding="cp1250")
    for encoding in ("cp1250", "utf-8"):
        assert model.predict(read(text.encode(encoding))).tolist() == expected.tolist()
    sheet = AnswerSheet(model, "město\nŤuhýk\n".encode("cp1250"))
    assert "It was written “Ťuhýk”" in sheet.notes[0]


def test_a_test_files_classes_are_converted_or_refused():
    model = fit(read_table({"x": [n / 2 for n in STEPS], "y": [n > 30 for n in STEPS]})).rule_base
    for classes in (["no", "yes"], [0, 1], ["FALSE", "TRUE"]):
        assert model.score(read_table({"x": [1.5, 29], "Y": classes}))["accuracy"] == 1
    assert model.score(read_table({"x": [1.5, 2], "y": [0, 0]}))["accuracy"] == 1
    with pytest.raises(InputError, match="match none"):
        model.score(read_table({"x": [1.5, 29], "y": ["bad", "good"]}))


def test_an_estimator_remembers_and_says_what_it_assumed():
    frame = pd.DataFrame({"x": COLUMNS["code"][0], "k": ["a", "b"] * 30})
    with pytest.warns(UserWarning, match="-999 was taken as missing in “x”"):
        estimator = FuzzyRegressor().fit(frame, np.arange(60) + 40 * (frame["k"] == "a"))
    assert estimator.predict(frame[:1]) == estimator.predict(frame[:1].assign(x=np.nan))
    assert "x is missing in 2 of 60 rows" in estimator.assumptions(frame)[0]
    with pytest.warns(UserWarning, match="k has a category that the model has never seen"):
        estimator.predict(frame.assign(k="c"))


@cases.every_kind
def test_the_main_reasons_are_the_first_of_each_explanation(kind):
    for model, columns in cases.varied(kind, rows=8):
        found = main_reasons(model, columns, model.infer(columns).answers)
        for row, values in enumerate(zip(*columns, strict=True)):
            alone = explain(model, Case(values)).reasons
            assert [each[:3] for each in found.of_row(row)] == [each[:3] for each in alone]
