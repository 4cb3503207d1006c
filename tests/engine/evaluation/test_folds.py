import calendar
import io
from datetime import date, timedelta

import numpy as np
import pytest

from fuzzyweb.engine import InputError, read_table
from fuzzyweb.engine.evaluation.bundles.writing import folds_csv
from fuzzyweb.engine.evaluation.experiments.cautions import warnings_of
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset
from fuzzyweb.engine.evaluation.experiments.defining import define
from fuzzyweb.engine.tables.validation.folds import Folds, Validation
from fuzzyweb.engine.tables.validation.outline import Outline
from tests.engine.samples import smooth, table_of


def splits(table, **fields):
    folds = Folds(table if hasattr(table, "n_rows") else table_of(table), Validation(**fields))
    folds.check()
    return [folds.rows(fold) for fold in range(folds.validation.n_folds)]


def warnings(table, **validation):
    datasets = [Dataset("sample", "", Outline.of(table))]
    return warnings_of(define(datasets, Contender.grid("mean"), validation), datasets)


def dated(texts):
    lines = [f'"{text}",{row % 7}.5,{row % 5}.5' for row, text in enumerate(texts)]
    return read_table("\n".join(["when,a,y", *lines]).encode())


def test_each_repeat_tests_every_row_once_in_even_stratified_folds():
    columns = smooth("classification", rows=103, labels="aaaaaaabbc")
    found, y = splits(columns, repeats=2), np.array(columns["y"])
    for repeat in (found[:5], found[5:]):
        assert sorted(np.concatenate([test for _, test in repeat])) == list(range(103))
        assert np.ptp([len(test) for _, test in repeat]) <= 1
        assert all(np.ptp([(y[test] == c).sum() for _, test in repeat]) <= 1 for c in "abc")
    assert all(sorted([*train, *test]) == list(range(103)) for train, test in found)
    assert set(found[0][1]) != set(found[5][1])
    assert (splits(columns)[0][1] == found[0][1]).all()
    assert set(splits(columns, seed=2)[0][1]) != set(found[0][1])


def test_leaving_out_an_input_keeps_the_folds():
    table = table_of(smooth("regression"))
    assert (splits(table)[0][1] == splits(table.without(["a"]))[0][1]).all()


def test_a_hold_out_takes_its_share_of_each_class():
    columns = smooth("classification", rows=200, labels="aaab")
    ((_, test),) = splits(columns, scheme="holdout", test_share=0.2)
    assert sorted(np.array(columns["y"])[test]) == ["a"] * 30 + ["b"] * 10


def test_copies_share_a_fold_unless_told_otherwise():
    columns = {name: np.tile(cells, 2) for name, cells in smooth("regression", rows=50).items()}
    columns["b"][[3, 53]] = np.nan
    assert not any(set(train % 50) & set(test % 50) for train, test in splits(columns))
    train, test = splits(columns, duplicates_together=False)[0]
    assert set(train % 50) & set(test % 50)


def test_a_few_yes_or_no_inputs_are_not_taken_for_copies():
    a, b = np.random.default_rng(0).integers(2, size=(2, 100))
    folds = Folds(table_of({"a": a, "b": b, "y": a + b}), Validation())
    assert "not treated as copies" in warnings(folds.table)[0]
    assert len(folds.rows(0)[1]) == 20


def test_rows_that_are_equal_by_chance_are_parted_so_that_noise_scores_as_guessing_does():
    """Kept together, a teacher's test ratings would be just those that their training rows lack."""
    teachers, ratings = np.random.default_rng(0).integers([[100], [3]], size=(2, 3000))
    columns = {
        "teacher": [f"t{each}" for each in teachers],
        "y": [*map("abc".__getitem__, ratings)],
    }

    def accuracy(**fields):
        train, test = splits(columns, folds=2, **fields)[0]
        counts = np.zeros((100, 3))
        np.add.at(counts, (teachers[train], ratings[train]), 1)
        return np.mean(counts.argmax(axis=1)[teachers[test]] == ratings[test])

    assert accuracy() == pytest.approx(1 / 3, abs=0.05)
    assert accuracy(splitter=2) < 0.1  # An earlier release's experiment keeps its folds.


def test_groups_stay_together_and_are_no_input():
    columns = smooth("regression") | {"patient": [f"p{row % 12}" for row in range(150)]}
    assert not any(set(a % 12) & set(b % 12) for a, b in splits(columns, group="patient"))
    assert Folds(table_of(columns), Validation(group="patient")).table.input_names == ["a", "b"]
    with pytest.raises(InputError, match="too few values of “patient”"):
        splits(columns, group="patient", folds=13)


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%Y/%m/%d", "%b %d, %Y", "%G-W%V"],
)
def test_time_order_trains_on_the_past_however_dates_are_written(layout):
    days = np.random.default_rng(0).permutation(60) * 17
    table = dated(format(date(2019, 1, 1) + timedelta(int(day)), layout) for day in days)
    found = splits(table, time="when")
    assert all(days[train].max() < days[test].min() for train, test in found)
    assert [len(train) for train, _ in found] == [10, 20, 30, 40, 50]


def test_rows_of_one_moment_are_never_parted():
    year = np.repeat([2020, 2021, 2022, 2023], [90, 20, 20, 20])
    found = splits(smooth("regression") | {"year": year}, time="year", folds=3)
    assert [set(year[test]) for _, test in found] == [{2021}, {2022}, {2023}]


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["01/02/2020", "02/01/2020", "03/03/2020"], "day or with the month"),
        (["13/02/2020", "02/13/2020", "03/03/2020"], "some do not"),
        (["Jan-20", "Feb-20", "Jan-21"], "“Jan-20” is no clear date"),
        (["red", "green", "blue"], "“red” is no clear date"),
    ],
)
def test_an_unclear_order_is_refused(texts, cause):
    with pytest.raises(InputError, match=cause):
        splits(dated(texts * 4), time="when", folds=2)


def test_rare_classes_and_rows_with_no_target_are_announced():
    columns = smooth("classification")
    columns["y"][:4] = ["rare", "rare", None, None]
    folds = Folds(table_of(columns), Validation())
    lacking, rare = warnings(folds.table)
    assert "no “y”: 2" in lacking
    assert "“rare” (2)" in rare
    numbers = folds.tested_in(0)
    assert numbers[2:4].tolist() == [-1, -1]
    assert (np.flatnonzero(numbers == 3) == folds.rows(2)[1]).all()


@pytest.mark.parametrize(
    ("test", "cause"),
    [(b"a,y\n1,2\n", "lacks these columns: “b”"), (b"a,b,y\n1,x,2\n", "must hold numbers")],
)
def test_an_unfit_test_file_is_refused(test, cause):
    table = table_of(smooth("regression"))
    with pytest.raises(InputError, match=cause):
        Folds(table, Validation(scheme="test_file"), read_table(test)).check()


@pytest.mark.parametrize("n_groups", [40, 400])
def test_every_fold_gets_a_rare_class_that_hides_in_groups_of_another(n_groups):
    patient = np.arange(4 * n_groups) // 4
    y = np.where(patient % 2, "a", "b")
    y[0:40:8] = "c"
    columns = smooth("regression", rows=len(y)) | {"patient": patient, "y": y.tolist()}
    for seed in range(3):
        found = splits(columns, group="patient", seed=seed)
        assert [(y[test] == "c").sum() for _, test in found] == [1] * 5


def test_repeats_differ_though_no_two_groups_are_alike():
    patient = np.repeat(np.arange(20), np.arange(20) + 5)
    columns = smooth("classification", rows=len(patient)) | {"patient": patient}
    found = [frozenset(test) for _, test in splits(columns, group="patient", repeats=2)]
    assert set(found[:5]) != set(found[5:])


def test_rows_with_no_group_are_announced_and_each_tested_once():
    patients = [None if row < 7 else f"p{row % 12}" for row in range(150)]
    table = table_of(smooth("regression") | {"patient": patients})
    assert warnings(table) == ["Rows with no “patient” each count as a group of one: 7."]
    assert sum(len(test) for _, test in splits(table, group="patient")) == 150


def test_groups_in_time_order_are_tested_on_new_groups_at_later_times():
    shop, day = np.arange(600) % 20, np.arange(600) // 20
    columns = smooth("regression", rows=600) | {"shop": shop, "day": day}
    for train, test in splits(columns, group="shop", time="day"):
        assert day[train].max() < day[test].min()
        assert not set(shop[train]) & set(shop[test])
    [warning] = warnings(table_of(columns), group="shop", time="day")
    assert "only about 100 of 600 rows are tested" in warning


def test_the_folds_file_holds_each_fold_s_own_rows():
    columns = smooth("regression") | {"shop": np.arange(150) % 10, "day": np.arange(150)}
    folds = Folds(table_of(columns), Validation(group="shop", time="day"))
    written = np.genfromtxt(io.BytesIO(b"".join(folds_csv(folds))), delimiter=",", names=True)
    train, test = folds.rows(1)
    assert np.flatnonzero(written["train_2"]).tolist() == train.tolist()
    assert np.flatnonzero(written["test_2"]).tolist() == test.tolist()


def test_a_year_is_ordered_by_its_month():
    months = np.random.default_rng(0).permutation(150) % 24
    names = [calendar.month_name[each % 12 + 1] for each in months]
    columns = smooth("regression") | {"year": 2020 + months // 12, "month": names}
    assert all(months[a].max() < months[b].min() for a, b in splits(columns, time="year"))


def test_a_table_of_counts_has_each_case_tested_once_and_by_chance():
    counts = np.array([1000, 0, 3, 500, 1, 2000])
    columns = {"a": list("ppqqrr"), "y": ["no", "yes"] * 3, "n": counts}
    table = read_table(columns, target="y", weight="n")
    folds, tested = Folds(table, Validation()), np.zeros((5, 6))
    for fold in range(5):
        train, test = folds.split(fold)
        tested[fold, test.rows] = test.of(table).weights.values
        assert (train.of(table).weights.values == (counts - tested[fold])[train.rows]).all()
    assert (tested.sum(axis=0) == counts).all()
    assert 0 < np.ptp(tested[:, 0]) < 60


@pytest.mark.parametrize(
    ("fields", "recorded"),
    [
        ({"folds": 3, "repeats": 2}, "464556455455645445466666464556"),
        ({"folds": 3, "group": "ward", "seed": 4}, "132321123231323211232313232112"),
        ({"scheme": "holdout"}, "100010000000000010001010100010"),
    ],
)
def test_the_first_splitter_gives_the_folds_that_release_0_1_0_gave(fields, recorded):
    rows = np.arange(30)
    wards, classes = [f"w{r * r % 11}" for r in rows], ["abc"[r % 24 % 5 % 3] for r in rows]
    table = read_table({"ward": wards, "a": rows * 7 % 24 + 0.5, "y": classes}).without(["ward"])
    validation = Validation(splitter=1, **fields)
    assert "".join(map(str, Folds(table, validation).tested_in(validation.repeats - 1))) == recorded
