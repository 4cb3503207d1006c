"""A column can be the weight of each row, or the exposure that the target is a rate of."""

import itertools

import numpy as np
import pytest

from fuzzyweb.engine import InputError, read_table
from fuzzyweb.engine.tables.matching import matched, require_testable
from fuzzyweb.engine.tables.positive import with_positive
from fuzzyweb.engine.tables.serialization import pack, unpack
from tests.engine.tables.helpers import cells, read, refusal, written

CELLS = itertools.product(["first", "second", "third"], ["f", "m"], ["no", "yes"])
PEOPLE = [4, 141, 118, 62, 13, 93, 154, 25, 106, 90, 422, 0]
TALLY = written(
    [("deck", "sex", "saved", "people"), *((*c, n) for c, n in zip(CELLS, PEOPLE, strict=True))]
)
CLAIMS = "age,claims,years\n30,0,1.5\n40,2,3\n50,1,0.5\n35,0,2\n45,1,4\n55,0,1\n"


def survey(weights, name="w"):
    rng = np.random.default_rng(0)
    n = len(weights)
    return read_table({"x": rng.normal(size=n), name: weights, "y": rng.random(n)}, weight=name)


def test_the_weight_is_neither_an_input_nor_the_default_target():
    table = read(TALLY, weight="people")
    assert (table.target, table.input_names) == ("saved", ["deck", "sex"])
    assert table.weights.values.tolist() == PEOPLE
    assert "“people” was taken as counts" in table.origin.notes[-1]


def test_a_chosen_kind_holds_and_needs_no_note():
    table = read(TALLY, weight="people", weight_kind="survey")
    assert table.weights.values.sum() == pytest.approx(12)
    assert not table.origin.notes


@pytest.mark.parametrize(
    ("weights", "name", "kind"),
    [
        ([1, 2, 1, 3, 5, 1] * 20, "w", "counts"),
        ([12, 40, 17, 31] * 30, "Freq", "counts"),
        ([1.5, 2, 1, 0.3] * 30, "count", "survey"),
        ([77516, 83311, 215646] * 40, "fnlwgt", "survey"),
        ([1, 50] * 60, "w", "survey"),
        (list(range(1, 121)), "w", "survey"),
    ],
)
def test_whole_numbers_are_counts_only_if_something_more_says_so(weights, name, kind):
    assert survey(weights, name).weight_kind == kind


def test_a_weight_is_a_number_whatever_else_it_looks_like():
    assert survey([1, 2, 3, 999] * 30).weights.values.max() > 1
    assert read("x,w,y\na,01,1.5\nb,02,2.5\n", weight="w").weights.values.tolist() == [1, 2]


@pytest.mark.parametrize("role", ["weight", "exposure"])
@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1", "", "NA"], "“w” is blank on line 3 and 1 more"),
        (["1", "2", "-1"], "“w” is negative on line 4"),
        (["0", "0", "0"], "“w” is 0 in every row"),
        (["1", "many", "2"], "“w” must hold numbers, but it holds “many”"),
    ],
)
def test_unusable_cells_are_refused(role, values, message):
    text = written([("x", "w", "y"), *zip("aba", values, [1.5, 2, 3], strict=True)])
    assert f"The {role} {message}" in refusal(text, **{role: "w"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "yeers"}, "It has “years”"),
        ({"weight": "years", "target": "years"}, "both the target and the weight"),
        ({"weight": "years", "exposure": "years"}, "both the weight and the exposure"),
        ({"weight": "years", "weight_kind": "counts"}, "“years” is 1.5 on line 2"),
        ({"weight": "years", "weight_kind": "other"}, "counts or survey"),
        ({"weight_kind": "counts"}, "no column of weights"),
        ({"exposure": "years", "task": "classification"}, "regression"),
        ({"exposure": "claims", "target": "years"}, "No rate can give that"),
    ],
)
def test_roles_that_make_no_sense_are_refused(options, message):
    assert message in refusal(CLAIMS, **options)


def test_an_exposure_makes_few_whole_numbers_a_quantity():
    table = read(CLAIMS, exposure="years")
    assert (table.target, table.task, table.input_names) == ("claims", "regression", ["age"])
    assert "negative on line 8" in refusal(CLAIMS + "60,-1,2\n", exposure="years")


def test_with_an_exposure_the_target_is_a_column_of_numbers():
    text = "claims,years,town\n0,1.5,a\n2,3,b\n1,2,a\n"
    assert read(text, exposure="years").target == "claims"
    assert "must hold numbers, unlike “town”" in refusal(text, exposure="years", target="town")


def test_a_row_without_exposure_is_kept_but_not_learned_from():
    table = unpack(pack(read(CLAIMS + "60,0,0\n", exposure="years")))
    assert cells(table)["claims"] == [0, 2, 1, 0, 1, 0, None]
    assert "is 0 on line 8" in table.origin.notes[-1]


def test_a_stored_table_keeps_its_roles():
    table = unpack(pack(read(CLAIMS, weight="age", weight_kind="survey", exposure="years")))
    assert (table.weight, table.weight_kind, table.exposure) == ("age", "survey", "years")


def test_the_positive_class_is_the_rarer_among_the_cases():
    text = "x,y,n\na,yes,1\nb,yes,2\nc,yes,1\na,no,90\n"
    assert with_positive(read(text, weight="n")).positive == "yes"


def test_the_weights_of_an_arff_file_count_unless_they_are_left_out():
    header = "@relation r\n@attribute weight real\n@attribute y {a,b}\n@data\n"
    text = header + "70,a,{3}\n80,b\n{0 75, 1 b}, {2}\n"
    table = read(text)
    assert (table.target, table.input_names, table.weight) == ("y", ["weight"], "weight (2)")
    assert table.weights.values.tolist() == [3, 1, 2]
    plain = read(text, use={"weight (2)": False})
    assert (plain.target, plain.input_names, plain.weight) == ("y", ["weight"], None)
    assert len(read(header + "70,a,{1}\n80,b\n").columns) == 2


def test_a_test_file_takes_the_roles_of_its_training_file():
    training = read(CLAIMS, weight="age", weight_kind="survey", exposure="years")
    test = matched(read("Years,age,claims\n2,10,1\n4,30,0\n"), training)
    assert (test["years"].values.tolist(), test.weights.values.tolist()) == ([2, 4], [0.5, 1.5])
    assert matched(read("years,claims\n2,1\n4,0\n"), training).weight is None
    with pytest.raises(InputError, match="“years”"):
        require_testable(read("age,claims\n10,1\n30,0\n"), training)
