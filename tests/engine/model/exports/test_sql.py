import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import psycopg
import pytest

from fuzzyweb.engine import InputError, RuleBase, read_table
from fuzzyweb.engine.model.consequents import Linear
from fuzzyweb.engine.model.exports import export
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import MAX_DEPTH, Condition, Join, Rule
from fuzzyweb.engine.model.variables.categories import CategoryInput, FlagInput
from tests.engine.model.exports import cases
from tests.engine.model.random_models import random_columns, random_model
from tests.engine.model.test_same_answer import COLUMNS, model_of
from tests.fixtures.services import Postgres


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def database(request):
    """A connection, and its mark for a parameter."""
    if request.param == "sqlite":
        with closing(sqlite3.connect(":memory:")) as connection:
            yield connection, "?{}"
    else:
        options = {"autocommit": True, "cursor_factory": psycopg.RawCursor}
        with Postgres() as service, psycopg.connect(service.url, **options) as connection:
            yield connection, "${}"


@pytest.fixture
def run(database):
    """Put rows in a table named data, and return the columns that the exported query adds."""
    connection, mark = database

    def run(model, rows, types=None):
        types = types or ["DOUBLE PRECISION" if v.scale else "TEXT" for v in model.variables]
        names = ['"' + name.replace('"', '""') + '"' for name in rows[0]]
        columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
        connection.execute(f"CREATE TEMPORARY TABLE data ({columns})")
        marks = ", ".join(map(mark.format, range(1, len(names) + 1)))
        insert = f"INSERT INTO data VALUES ({marks})"
        connection.cursor().executemany(insert, [list(row.values()) for row in rows])
        found = connection.execute(export(model, "sql"))
        header = [column[0] for column in found.description]
        added = list(zip(header, zip(*found.fetchall(), strict=True), strict=True))[len(names) :]
        connection.execute("DROP TABLE data")
        return dict(added)

    yield run
    connection.execute("DROP TABLE IF EXISTS data")


def check(run, model, columns):
    found = run(model, cases.rows_of(model, columns))
    answers, covered = found["prediction"], found["covered"]
    chances = np.transpose([found[f"chance_{label}"] for label in model.classes])
    bounds = np.transpose([found["lower"], found["upper"]]) if model.calibration else None
    cases.assert_own_results(model, columns, answers, covered, chances, bounds)
    return found


@cases.every_kind
def test_gives_the_models_own_answers(run, kind):
    for model, columns in (
        *cases.variants(kind),
        *cases.varied(kind, rows=4 if "centroid" in kind else 60),
    ):
        found = check(run, model, columns)
        pairs = zip(found["prediction"], found["covered"], strict=True)
        assert list(found["rules_answer"]) == [answer if fired else None for answer, fired in pairs]


def test_multiplies_a_rate_by_the_exposure(run):
    for model, columns in cases.exposed():
        check(run, model, columns)


def test_tiny_degrees_count_and_do_not_underflow(run):
    model = cases.narrow_bells(random_model("weighted_average", "number", 0))
    check(run, model, random_columns(model, 60, 0))


def test_the_deepest_rule_and_thousands_of_rules(run):
    model = random_model("weighted_average", "number", 0)
    deep = Condition(0, (1,))
    for level in range(MAX_DEPTH):
        others = [Condition(level % 3, (term,)) for term in range(4)]
        deep = Join(("and", "or")[level % 2], (deep, *others[: 1 + 3 * (level % 2)]))
    many = [Rule(Condition(index % 3, (index % 4,)), float(index)) for index in range(2500)]
    for rules in ([Rule(deep, 2.0)], many):
        check(run, replace(model, rules=tuple(rules)), random_columns(model, 10, 0))


@pytest.mark.parametrize(
    ("categories", "stored_as"),
    [(["01", "1", " none", "None", "", "NA", "new"], "TEXT"), ([1.0, None] * 3 + [2.5], "REAL")],
)
def test_reads_cells_as_a_table_would(run, categories, stored_as):
    model = cases.awkward(random_model("weighted_sum", "number", 0))
    numbers = ["0.25", " 0.5 ", "", "NA", "?", "NaN", "1e-1"]
    columns = dict(zip(cases.NAMES, (numbers, numbers[::-1], numbers, categories), strict=True))
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    answers = run(model, rows, ["TEXT"] * 3 + [stored_as])["prediction"]
    assert answers == pytest.approx(model.predict(read_table(columns)))


@pytest.mark.parametrize(
    "variable",
    [FlagInput("member", ("no", "yes"), 0), CategoryInput("member", ("False", "True"), 0)],
)
def test_reads_the_databases_own_booleans(run, variable):
    model = RuleBase("y", (variable,), (Rule(Condition(0, (1,)), 5.0),), Sum(1.0))
    rows = [{"member": cell} for cell in (True, False, None)]
    assert run(model, rows, ["BOOLEAN"])["prediction"] == (6, 1, 1)


def test_straight_terms_need_no_mathematical_function():
    assert not re.search(
        r"\b(exp|ln|power)\(", export(random_model("weighted_vote", "class", 2), "sql")
    )


def test_columns_that_a_database_would_confuse_are_refused():
    model = random_model("weighted_sum", "number", 0)
    a, b, *others = model.inputs
    with pytest.raises(InputError, match="“a” and “A”"):
        export(replace(model, inputs=(a, replace(b, name="A"), *others)), "sql")


@pytest.mark.parametrize("kind", ["marks", "continental", "accounts", "trailing minus", "strays"])
def test_reads_text_as_the_models_own_file_wrote_it(run, kind):
    model, expected = model_of(kind)
    rows = [{"x": str(cell)} for cell in COLUMNS[kind][0]]
    assert run(model, rows, ["TEXT"])["prediction"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        (
            "marks",
            ["1,250", "12 kg", "1 250", "twelve", "10-19", "2024-01-05", "1.2.3", "E5", "inf"],
        ),
        ("thousands", ["1,5", "1,2,3", "0,125", "1234,567", "1.234,5", "1,2345", "1,000-1,999"]),
        ("continental", ["1.2.3", "05.01.2024", "1.2,5", "1,2,3"]),
        ("unit", ["10 19 kg", "10-19 kg", "12 lb"]),
    ],
)
def test_text_that_is_no_number_stops_the_query(run, database, kind, cells):
    model, _ = model_of(kind)
    for cell in cells:
        with pytest.raises(Exception, match=r"integer overflow|invalid input syntax|bigint"):
            run(model, [{"x": cell}], ["TEXT"])
        database[0].execute("DROP TABLE data")


@pytest.mark.parametrize(
    ("cells", "stored_as"),
    [
        ([1.125, 250.125, -1.125, 0.125, 1234.567, 3000.0], "DOUBLE PRECISION"),
        (["1.125", "  2.250", "-1.125", "0.125", "1234.567", "1.5e3", "1.250,5", "2.5"], "TEXT"),
    ],
)
def test_a_point_sets_off_thousands_only_in_text(run, cells, stored_as):
    model, _ = model_of("continental")
    model = replace(model, rules=(Rule(Join("and", ()), Linear(0, ((0, 1.0),))),), reasoning=Sum(0))
    expected = [model.explain({"x": cell}).answer for cell in cells]
    assert run(model, [{"x": cell} for cell in cells], [stored_as])["prediction"] == (*expected,)


@pytest.mark.parametrize(
    ("kind", "column"),
    [(("weighted_sum", "number"), "rules_answer"), (("poll", "class"), "packed_results")],
)
def test_the_results_of_an_earlier_run_are_never_taken_for_the_new_ones(run, kind, column):
    row = {"a": 0.5, "b": 0.5, "c": 0.5, "d": "p", column: 1}
    with pytest.raises(Exception, match="ambiguous"):
        run(random_model(*kind, 0), [row], ["REAL"] * 3 + ["TEXT", "REAL"])


@pytest.mark.parametrize("kind", ["flag", "bits"])
def test_any_flag_takes_the_databases_own_booleans(run, kind):
    model, expected = model_of(kind)
    found = run(model, [{"x": False}, {"x": True}], ["BOOLEAN"])["prediction"]
    assert found == pytest.approx(expected[[0, -1]])


def test_names_need_no_latin_letter(run):
    model = cases.in_other_scripts(random_model("weighted_vote", "class", 0))
    check(run, model, random_columns(model, 10, 0))
