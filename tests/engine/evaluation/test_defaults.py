"""What is chosen for a table when nothing is asked for."""

from datetime import date, timedelta

import numpy as np
import pytest

from fuzzyweb.engine import fit, read_table
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset
from fuzzyweb.engine.evaluation.experiments.defining import define
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.tables.profiling.profile import report
from fuzzyweb.engine.tables.validation.outline import Outline
from tests.fixtures.datasets import csv_bytes

ROWS = 600
DAYS = np.array([str(date(2020, 1, 1) + timedelta(day)) for day in range(ROWS)])


def noise(seed, count=ROWS):
    return np.random.default_rng(seed).normal(size=count)


def defined(*tables, filenames=None, metric=None, **validation):
    outlines = [Outline.of(read_table(csv_bytes(columns))) for columns in tables]
    names = filenames or [f"t{index}" for index in range(len(tables))]
    return define(
        list(map(Dataset, names, names, outlines)), Contender.grid("mean"), validation, metric
    )


def visits(name="patient_id", write=str, count=40, blur=0.02, **more):
    """Rows about a few individuals, each with a target of its own."""
    who = np.random.default_rng(0).permutation(ROWS) % count
    inputs = {key: noise(i, count)[who] + blur * noise(i + 5) for i, key in enumerate("ab")}
    return {name: list(map(write, who)), **more, **inputs, "y": noise(9, count)[who]}


WALK = {"day": DAYS, "a": noise(0), "y": noise(1).cumsum()}


@pytest.mark.parametrize(
    ("table", "group"),
    [
        (visits("patient_id", "P{}".format), "patient_id"),
        (visits("CustomerID", lambda n: 100 + 7 * n, blur=9), "CustomerID"),
        (visits("subject", blur=9), "subject"),
        (visits("patient no", count=8), "patient no"),
        (visits("tag", "x{}".format), "tag"),
        (visits("region", "x{}".format, blur=1), None),
        (visits("age"), None),
        (visits("patient_id", count=ROWS), None),
    ],
)
def test_an_identifier_that_repeats_keeps_its_rows_together(table, group):
    definition = defined(table)
    assert definition.validation.group == group
    assert len(definition.reasons) == bool(group)


@pytest.mark.parametrize(
    ("target", "time"),
    [
        (noise(1).cumsum(), "day"),
        (np.convolve(noise(1), np.ones(6), "same"), "day"),
        (np.where(noise(1) > np.linspace(-1, 1, ROWS), "up", "down"), "day"),
        (noise(1), None),
        (np.where(noise(1) > 2, "rare", "usual"), None),
    ],
)
def test_a_target_that_wanders_is_tested_in_time_order_however_rows_are_sorted(target, time):
    order = np.random.default_rng(0).permutation(ROWS)
    table = {"day": DAYS[order], "a": noise(0), "y": target[order]}
    assert defined(table).validation.time == time


YEARS, MONTHS = 2000 + np.arange(ROWS) // 60, np.arange(ROWS) // 5 % 12 + 1
SHUFFLED = np.random.default_rng(0).permutation(ROWS)


@pytest.mark.parametrize(
    ("columns", "order", "time"),
    [
        ({"time": np.arange(ROWS) / 2}, slice(None), "time"),
        ({"Time (s)": np.arange(ROWS) / 2}, slice(None, None, -1), "Time (s)"),
        ({"time": np.arange(ROWS) / 2}, SHUFFLED, None),  # a duration
        ({"dose": np.arange(ROWS) / 2}, slice(None), None),
        ({"year": YEARS}, np.argsort(np.arange(ROWS) % 60, kind="stable"), "year"),
        ({"year": YEARS, "month": MONTHS}, SHUFFLED, "year"),
        ({"year": YEARS}, SHUFFLED, None),  # as of cars for sale
    ],
)
def test_a_clock_or_a_year_is_time_too(columns, order, time):
    table = columns | {"a": noise(0), "y": WALK["y"]}
    assert defined({name: cells[order] for name, cells in table.items()}).validation.time == time


def test_a_year_stays_an_input_and_a_clock_does_not():
    for name, cells, inputs in (
        ("year", YEARS, ["year", "a"]),
        ("time", np.arange(ROWS) / 2, ["a"]),
    ):
        columns = {name: cells, "a": noise(0), "y": WALK["y"]}
        assert defined(columns).folds(0, read_table(columns)).table.input_names == inputs


def test_choosing_the_time_or_the_group_keeps_the_other():
    table = {"day": DAYS} | visits()
    assert defined(table, time="day").validation.columns == ["patient_id", "day"]
    assert defined({"shop": SHUFFLED % 20} | WALK, group="shop").validation.time == "day"


def test_one_patient_s_rows_on_one_day_are_no_drift():
    table = visits()
    table = {"day": DAYS[np.array(table["patient_id"], int)]} | table
    assert defined(table).validation.columns == ["patient_id"]


def test_the_user_has_the_last_word_and_is_told_what_it_costs():
    definition = defined(WALK, time=None)
    assert definition.validation.time is None
    assert "may be too good" in definition.reasons[0]
    assert "cannot be repeated" in defined(WALK, repeats=3).reasons[0]


def test_a_rare_class_gets_auc_unless_another_metric_is_asked_for():
    table = {"a": noise(0), "y": ["bad" if row % 20 == 0 else "good" for row in range(ROWS)]}
    assert defined(table).reasons == ("One class has only 5% of the rows, so the metric is AUC.",)
    assert (defined(table).metric, defined(table, metric="brier").metric) == ("auc", "brier")


def test_each_dataset_is_split_in_its_own_way():
    definition = defined(WALK, visits(), {"a": noise(0), "y": noise(1)})
    assert [definition.validation_of(i).columns for i in range(3)] == [["day"], ["patient_id"], []]


def test_datasets_that_share_rows_or_are_fold_files_are_related():
    def part(rows):
        return {"a": noise(0)[rows], "y": noise(1)[rows]}

    first, second, overlapping = part(slice(300)), part(slice(300, 600)), part(slice(100, 280))
    assert defined(first, second, overlapping).related == ((0, 2),)
    assert defined(first, second, filenames=["x-5-1tst.dat", "x-5-2tst.dat"]).related == ((0, 1),)


@pytest.mark.parametrize(
    ("formula", "is_leak"),
    [
        (lambda a, b: a + b, True),
        (lambda a, b: np.where(np.arange(ROWS) < 3, 0, a - 0.2 * b), True),
        (lambda a, b: (a * b).round(2), True),
        (lambda a, b: np.where(a > b, "profit", "loss"), True),
        (lambda a, b: a + b + 3 * noise(7), False),
    ],
)
def test_inputs_that_together_give_the_target_away_get_a_caution(formula, is_leak):
    a, b, c = np.random.default_rng(0).lognormal(3, 0.7, (3, ROWS)).round(1)
    found = report(read_table(csv_bytes({"a": a, "c": c, "b": b, "y": formula(a, b)})))["warnings"]
    titles = [each["title"] for each in found if each["kind"] == "leak"]
    assert titles == (["“a” and “b” together give the target away."] if is_leak else [])


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (["yes"] * 11 + ["no"] * 9, "yes"),
        ([1] * 13 + [0] * 7, "1"),
        (["yes"] * 16 + ["no"] * 4, "no"),
        (["up"] * 11 + ["down"] * 9, "down"),
    ],
)
def test_the_positive_class_is_the_rarer_or_a_near_even_yes(labels, positive):
    columns = {"x": noise(0, 20), "y": labels}
    table = read_table(columns)
    assert fit(table, "chi").rule_base.positive_class == positive
    assert defined(columns).folds(0, table).table.positive == positive


def test_an_experiment_of_an_earlier_release_keeps_the_rarer_no():
    columns = {"x": noise(0, 20), "y": ["yes"] * 11 + ["no"] * 9}
    stored = Definition.model_validate(defined(columns).model_dump(exclude={"prefers_yes"}))
    assert stored.folds(0, read_table(columns)).table.positive == "no"
