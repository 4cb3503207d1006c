"""Types, roles, missing cells, the target and the task."""

import numpy as np
import pytest

from fuzzyweb.engine import read_table
from fuzzyweb.engine.tables.profiling.notes import table_notes
from fuzzyweb.engine.tables.table import UNSEEN, Change
from fuzzyweb.engine.tables.typing import roles
from tests.engine.tables.helpers import cells, column_of, read, refusal, written

MEASURED = [n * 37 % 101 / 10 for n in range(60)]


@pytest.mark.parametrize("mark", ["", "?", "NA", "n/a", "NaN", "null", "#N/A", "#DIV/0!", " NA "])
@pytest.mark.parametrize("others", [[1.5, 2.5, 4], ["red", "blue", "red"]])
def test_the_usual_marks_of_a_missing_cell(mark, others):
    column = column_of([*others, mark])
    assert column.missing.tolist() == [False, False, False, True]
    assert column.changes == ((Change(mark.strip(), 1),) if mark else ())


@pytest.mark.parametrize(
    "labels",
    [
        ["Mild", "None", "Severe"],
        ["AA", "Aa", "aa"],
        ["AS", "EU", "NA"],
        ["+", "-"],
        ["01", "02", "10"],
        ["2", "3", "5more"],
        ["10-19", "20-29"],
        ["Junior 1", "Market 2"],
        ["feb", "jan", "mar"],
    ],
)
def test_real_labels_survive(labels):
    column = column_of(labels * 6)
    assert (sorted(column.labels), column.unused, column.changes) == (labels, "", ())


def test_a_stray_spelling_is_merged_unless_it_is_kept():
    values = ["red"] * 9 + ["blue"] * 9 + ["Red", "NA"]
    assert column_of(values).changes == (Change("NA", 1), Change("Red", 1, "red"))
    assert len(column_of(values, keep={"v": ["Red", "NA"]}).labels) == 4


def test_a_less_common_short_code_is_not_a_stray():
    assert len(column_of(["AA"] * 180 + ["Aa"] * 16 + ["aa"] * 2).labels) == 3


@pytest.mark.parametrize("numbers", [MEASURED, [n % 5 for n in range(40)]])
def test_stray_words_among_numbers_are_named(numbers):
    values = [*numbers[:5], "oops", *numbers[5:], "about 3"]
    fault = column_of(values).fault
    assert f"“oops” on line 7, “about 3” on line {len(values) + 1}" in fault
    mended = column_of(values, missing=["oops", "about 3"])
    assert (mended.kind, mended.fault, mended.missing.sum()) == ("number", "", 2)


def test_a_fault_in_a_column_that_is_left_out_stops_nothing():
    text = written([("a", "b", "y"), *zip(MEASURED, ["x", *MEASURED], MEASURED, strict=False)])
    assert "“x” on line 2" in refusal(text)
    read(text, use={"b": False}).require_learnable()


@pytest.mark.parametrize(
    "spelling",
    [
        "2020-01-{:02}",
        "{}/1/2020",
        "{:02}.01.20",
        "Jan {}, 2020",
        "{}. März 2020",
        "{}-Jan",
        "2020-01-{:02}T10:00:00Z",
        "1/{}/2020 3:04 PM",
        "Mon, {} Jan 2020 10:00:00 GMT",
        "{:02}JAN2020:10:00:00",
        "10:{:02}",
    ],
)
def test_dates_are_no_inputs(spelling):
    column = column_of(spelling.format(n % 9 + 1) for n in range(30))
    assert (column.kind, column.unused) == ("date", roles.DATE)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", range(1, 31), roles.ROW_NUMBER),
        ("PassengerId", [n * 7919 % 1009 for n in range(30)], roles.IDENTIFIER),
        ("code", [f"K-{n}" for n in range(30)], roles.IDENTIFIER),
        ("said", [f"it was about {n} minutes late" for n in range(30)], roles.FREE_TEXT),
        ("street", [f"s{n % 120}" for n in range(500)], roles.TOO_MANY),
        ("street", [f"s{n % 2001}" for n in range(12_000)], roles.TOO_MANY),
        ("street", [f"s{n % 2000}" for n in range(12_000)], ""),
        ("job", [f"Operators of machines of type {n % 150}" for n in range(900)], ""),
        ("customer_id", [f"c{n % 150}" for n in range(900)], roles.IDENTIFIER),
        ("blank", [""] * 5, roles.EMPTY),
        ("date", [n * 3 % 17 for n in range(30)], ""),
        ("year", range(1990, 2020), ""),
        ("paid", [n * 7919 % 1009 for n in range(30)], ""),
        ("store_id", [n % 5 for n in range(30)], ""),
        ("bearing", [f"{n * 7 % 360:03}" for n in range(90)], ""),
    ],
)
def test_a_columns_role_and_its_reason(name, values, reason):
    assert column_of(values, name).unused == reason
    assert column_of(values, name, use={name: True}).unused == ""


def test_a_count_that_is_the_only_input_stays_one():
    assert read(written([("x", "y"), *enumerate(MEASURED)])).input_names == ["x"]


@pytest.mark.parametrize(
    ("answers", "task", "reason"),
    [
        ([n % 3 for n in range(60)], "classification", "only 3 different whole numbers"),
        ([n * 7 % 40 for n in range(60)], "regression", "40 different whole numbers"),
        ([n % 3 / 2 for n in range(60)], "regression", "decimals"),
    ],
)
def test_the_task_follows_from_the_target(answers, task, reason):
    text = written([("x", "y"), *zip(MEASURED, answers, strict=True)])
    assert read(text).task == task
    assert reason in read(text).task_reason
    assert read(text, task="regression")["y"].values.tolist() == answers
    assert read(text, task="classification").task == "classification"


def visits_and_age(n_rows=400):
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, n_rows)
    return np.minimum(rng.poisson(age / 25), 9), age


def test_a_target_of_small_counts_is_a_number_and_a_note_says_how_to_choose():
    visits, age = visits_and_age()
    table = read_table({"age": age, "y": visits})
    assert table.task == "regression"
    assert "set the task to classification" in " ".join(table_notes(table))
    for task in ("regression", "classification"):
        chosen = read_table({"age": age, "y": visits}, task=task)
        assert (chosen.task, table_notes(chosen)) == (task, [])


def test_a_table_of_counts_shows_a_count_by_its_weights():
    cells = {"region": list("aaaabbbb"), "y": [0, 1, 2, 3] * 2, "n": [90, 30, 9, 2, 70, 40, 12, 3]}
    assert read_table(cells, weight="n").task == "regression"


def test_codes_that_thin_out_like_counts_stay_classes_if_their_order_means_nothing():
    codes, age = visits_and_age()
    table = read_table({"size": age / 30 + codes % 2 * 5, "y": codes})
    assert table.task == "classification"
    assert "set the task to regression" in " ".join(table_notes(table))


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("y", list(range(10)), "classification"),
        ("y", [0, 0, 0, 0, 1, 1, 2], "classification"),
        ("y", [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 3, 3, 3], "classification"),
        ("y", [0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 3, 3, 4], "regression"),
        ("fault_type", [0, 0, 0, 0, 1, 1, 2, 3], "classification"),
        ("NumChildren", [0, 1, 2], "regression"),
        ("claims", [0, 0, 1], "classification"),
    ],
)
def test_a_few_whole_numbers_go_by_their_name_and_their_shape(name, values, task):
    x = np.random.default_rng(0).normal(size=20 * len(values))
    assert read_table({"x": x, name: values * 20}).task == task


def test_the_target_is_the_last_usable_column():
    assert read("x,y,day\n1.5,2.5,2020-01-01\n2.5,1.5,2020-01-02\n").target == "y"


def test_classes_keep_their_spelling():
    assert cells(read("x,y\n" + "1.5,-1\n2.5,+1\n" * 3))["y"][:2] == ["-1", "+1"]


def test_a_file_for_prediction_is_read_as_the_model_requires():
    table = read("code,size\n01,7\n1,8\nX,9\n")
    assert table["code"].codes(["1", "01"]).tolist() == [1, 0, UNSEEN]
    assert table["size"].numbers().tolist() == [7, 8, 9]
