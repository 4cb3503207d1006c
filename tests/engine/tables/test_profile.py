import itertools

import numpy as np
import pytest

from fuzzyweb.engine import read_table
from fuzzyweb.engine.tables import associations
from fuzzyweb.engine.tables.profiling.profile import report
from fuzzyweb.engine.tables.spreadsheet import spreadsheet_csv
from tests.engine.samples import smooth, table_of


def warnings(columns):
    return {found["kind"]: found["title"] for found in report(table_of(columns))["warnings"]}


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_sound_table_has_no_warning_and_its_inputs_are_ranked(task):
    columns = {"noise": np.random.default_rng(5).random(400)} | smooth(task, rows=400)
    found = report(table_of(columns))
    noise, a, *_ = (column["strength"] for column in found["columns"])
    assert found["warnings"] == []
    assert noise < 0.15 < 0.4 < a < 0.95


@pytest.mark.parametrize(
    ("task", "leak"),
    [
        ("regression", lambda y: np.exp(5 * y)),
        ("regression", lambda y: -y + np.random.default_rng(1).normal(0, 0.005, len(y))),
        ("classification", lambda y: [label.upper() for label in y]),
        ("classification", lambda y: [n + 1000 * (label == "up") for n, label in enumerate(y)]),
        ("classification", lambda y: [n if label == "up" else None for n, label in enumerate(y)]),
    ],
)
def test_an_input_that_gives_the_target_away(task, leak):
    columns = smooth(task)
    assert warnings({"hint": leak(columns["y"])} | columns)["leak"].startswith("“hint” gives")


def test_duplicates_rare_classes_and_missing_cells():
    columns = {name: list(cells) for name, cells in smooth("classification").items()}
    columns["a"][:60], columns["y"][:3] = [None] * 60, ["odd", "odd", None]
    assert warnings({name: cells + cells[50:55] for name, cells in columns.items()}) == {
        "duplicates": "5 rows of 155 repeat an earlier row.",
        "rare": "“odd” (2 rows) is a rare class.",
        "missing": "Many cells are missing in “a” (42%).",
        "no-target": "1 row has no value for the target.",
    }


def test_a_column_with_too_many_categories_says_so():
    columns = {"street": [f"s{n % 120}" for n in range(400)]} | smooth("regression", rows=400)
    [caution] = report(read_table(columns))["warnings"]
    assert caution["title"] == "“street” (120) cannot be used, for having too many categories."


@pytest.mark.parametrize("values", [[1, 2, 2, 9], [5, 5], [-1e308, 1e308], [0.1, None, 0.7, 0.3]])
def test_a_histogram_holds_every_known_cell(values):
    [column] = report(table_of({"a": values}))["columns"]
    assert sum(column["counts"]) + column["missing"] == len(values)
    assert (column["edges"][0], column["edges"][-1]) == (column["min"], column["max"])


def test_formulas_stay_text_in_a_spreadsheet_and_numbers_stay_numbers():
    text = spreadsheet_csv([["=1+1", "@x", " +a", "-1", -1.5, "-1e-3", float("nan"), "a=b"]])
    assert text.decode("utf-8-sig") == "'=1+1,'@x,' +a,-1,-1.5,-1e-3,,a=b\r\n"


def test_ratings_that_are_equal_by_chance_are_not_called_copies():
    rng = np.random.default_rng(0)
    teacher = rng.integers(0, 60, 5000)
    columns = {
        "teacher": [f"t{n}" for n in teacher],
        "department": [f"d{n % 7}" for n in teacher],
        "term": rng.choice([2, 4, 6, 8], 5000),
        "y": np.clip(teacher % 3 + rng.integers(0, 4, 5000), 1, 5),
    }
    assert "duplicates" not in warnings(columns)
    measured = {"minutes": rng.random(5000)} | columns
    few, many = ({name: [*c, *c[:n]] for name, c in measured.items()} for n in (40, 400))
    assert "duplicates" not in warnings(few)
    assert warnings(many)["duplicates"] == "400 rows of 5,400 repeat an earlier row."


def tally():
    cells = np.array(list(itertools.product(range(4), range(3), range(2))))
    a, b, y = cells.T
    counts = np.where(y == (a > 1), 90, 10) + 3 * b + a
    return {"a": a, "b": [f"b{n}" for n in b], "y": np.where(y, "yes", "no"), "people": counts}


def test_a_table_of_counts_is_profiled_as_the_rows_that_it_stands_for():
    columns = tally()
    counted = report(read_table(columns, weight="people"))
    people = columns.pop("people")
    spelt_out = report(read_table({k: np.repeat(v, people) for k, v in columns.items()}))
    assert counted["warnings"] == spelt_out["warnings"] == []
    for one, other in zip(counted["columns"], spelt_out["columns"], strict=False):
        assert one["counts"] == other["counts"]
        assert one["strength"] == pytest.approx(other["strength"])
    assert (counted["weight"], counted["weight_kind"]) == ("people", "counts")


def suggestions(columns, **options):
    found = report(read_table(columns, **options))
    roles = {c["name"]: c["suggested_role"] for c in found["columns"] if c["suggested_role"]}
    assert bool(roles) == any(warning["kind"] == "counts" for warning in found["warnings"])
    return roles


def test_a_role_is_suggested_only_for_whole_numbers_beside_a_grid():
    columns = tally()
    assert suggestions(columns) == suggestions(columns, target="y") == {"people": "weight"}
    assert suggestions(columns | {"claims": columns["people"] // 5}) == {"people": "exposure"}
    assert not suggestions(columns | {"people": columns["people"] + 0.5})
    assert not suggestions({name: [*cells, cells[0]] for name, cells in columns.items()})
    assert not suggestions(columns, weight="people")


def test_with_an_exposure_an_input_is_as_strong_as_it_is_on_the_rate():
    rng = np.random.default_rng(0)
    years, risk = rng.uniform(1, 100, 500), rng.uniform(1, 2, 500)
    columns = {"age": years + 18, "risk": risk, "years": years, "y": rng.poisson(years * risk)}
    age, risk, *_ = (
        c["strength"] for c in report(read_table(columns, exposure="years"))["columns"]
    )
    assert age < 0.15 < 0.6 < risk


@pytest.mark.parametrize("most", [300, 30_000])
def test_the_profile_is_alike_for_a_sample_and_in_any_order(monkeypatch, most):
    monkeypatch.setattr(associations, "SAMPLE_ROWS", most)
    rng = np.random.default_rng(0)
    is_fraud = np.arange(20_000) < 40
    columns = {
        "noise": rng.random(20_000),
        "shop": rng.choice(list("abcd"), 20_000),
        "refund": rng.random(20_000) + is_fraud,
        "y": np.where(is_fraud, "fraud", "fine"),
    }
    table = read_table(columns)
    found = associations.strengths(table)
    assert max(found["noise"], found["shop"]) < 0.2 < 0.99 < found["refund"]
    assert associations.strengths(table.take(rng.permutation(20_000))) == pytest.approx(found)


@pytest.mark.parametrize("seed", range(8))
def test_a_modest_effect_ranks_above_noise(seed):
    rng = np.random.default_rng(seed)
    real, *noise = rng.random((6, 2000))
    columns = {f"noise {at}": each for at, each in enumerate(noise)}
    table = read_table(columns | {"real": real, "y": rng.random(2000) < 0.1 + real / 4})
    found = associations.strengths(table)
    assert max(found, key=found.get) == "real"
