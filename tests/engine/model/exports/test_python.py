import json
import subprocess
import sys

import pytest

from fuzzyweb.engine import InputError, RuleBase, read_table
from fuzzyweb.engine.model.consequents import Linear
from fuzzyweb.engine.model.exports import export
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.rules import Condition, Join, Rule
from fuzzyweb.engine.model.variables.categories import CategoryInput
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.tables.cells.dates import WEEKDAYS
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.options import DATE_PARTS
from tests.engine.model.exports import cases
from tests.engine.model.random_models import random_columns, random_model


def loaded(model):
    module = {}
    exec(export(model, "python"), module)
    return module


@cases.every_kind
def test_gives_the_models_own_answers(kind):
    for model, columns in (
        *cases.variants(kind),
        *cases.varied(kind, rows=6 if "centroid" in kind else 60),
    ):
        module, rows = loaded(model), cases.rows_of(model, columns)
        assert ("chances" in module) == bool(model.classes)
        assert ("interval" in module) == bool(model.calibration)
        answers, covered, chances, bounds = (
            [module[name](row) for row in rows] if name in module else []
            for name in ("predict", "covered", "chances", "interval")
        )
        chances = [[each[label] for label in model.classes] for each in chances]
        cases.assert_own_results(model, columns, answers, covered, chances, bounds)


def test_multiplies_a_rate_by_the_exposure():
    for model, columns in cases.exposed():
        module, rows = loaded(model), cases.rows_of(model, columns)
        cases.assert_own_answers(model, columns, [module["predict"](row) for row in rows])
        cases.assert_own_answers(model, columns, [model.explain(row).prediction for row in rows])


def test_runs_as_a_file_with_the_standard_library_alone(tmp_path):
    model = cases.awkward(random_model("centroid", "class", 1))
    columns = random_columns(model, 20, 1)
    (tmp_path / "model.py").write_text(export(model, "python"), encoding="utf-8")
    script = "import json, model; print(json.dumps([*map(model.predict, json.loads(input()))]))"
    rows = json.dumps([row | {"extra": 1} for row in cases.rows_of(model, columns)])
    printed = subprocess.check_output(
        [sys.executable, "-S", "-c", script], input=rows, text=True, cwd=tmp_path
    )
    cases.assert_own_answers(model, columns, json.loads(printed))


def test_reads_cells_as_a_table_would():
    model = cases.awkward(random_model("weighted_sum", "number", 0))
    numbers = ["0.25", " 0.5 ", "", "NA", "?", float("nan"), 1, "1e-1"]
    categories = ["01", 1, 1.0, " none", "None", None, "never seen", "O'Clock \\"]
    columns = dict(zip(cases.NAMES, (numbers, numbers[::-1], numbers, categories), strict=True))
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    answers = [loaded(model)["predict"](row) for row in rows]
    assert answers == pytest.approx(model.predict(read_table(columns)))


def test_an_absent_column_is_named():
    with pytest.raises(KeyError, match="'b'"):
        loaded(random_model("weighted_sum", "number", 0))["predict"]({"a": 1, "c": 1, "d": "p"})


DATES = [
    *("2024-03-05", "2024-03-05T14:30:00Z", "2024/03/05 2:30 pm", "20240305T0930", "12:15 AM"),
    *("05.03.2024 23:59", "05/03/2024", "13/03/2024", "03/13/2024", "13/13/2024", "03/03/24"),
    *("5 March 2024", "Mar 5, 2024 at 9:05", "March 2024", "2024-02-30", "soon", "", "NA"),
    *("2024-03", "2024Q2", "Q4 2024", "2024M03", "2024-W07", "Tue Mar 5 14:30:00 2024"),
]
DURATIONS = ["26:30:00", "1 days 02:30:00", "1h 30m", "P1DT2H", "3:30", "90", "", "long"]


@pytest.mark.parametrize(
    ("format", "cells"),
    [
        (ColumnFormat(unit="h", is_duration=True), DURATIONS),
        *(
            (ColumnFormat(date_column="when", date_part=part, day_first=order), DATES)
            for part in DATE_PARTS
            for order in (None, True, False)
        ),
    ],
)
def test_reads_or_refuses_dates_and_durations_as_the_model_does(format, cells):
    if format.date_part == "weekday":
        variable = CategoryInput("x", WEEKDAYS, 0, format=format)
        rules = [Rule(Condition(0, (day,)), float(day)) for day in range(7)]
    else:
        variable = NumberInput("x", 0, 30, 7.25, (), format=format)
        rules = [Rule(Join("and", ()), Linear(0, ((0, 1.0),)))]
    model = RuleBase("y", (variable,), tuple(rules), Sum(0))
    predict = loaded(model)["predict"]
    for cell in cells:
        row = {format.date_column or "x": cell}
        try:
            expected = model.explain(row).answer
        except InputError:
            with pytest.raises(ValueError):
                predict(row)
        else:
            assert predict(row) == pytest.approx(expected), cell


def test_names_need_no_latin_letter():
    model = cases.in_other_scripts(random_model("weighted_vote", "class", 0))
    columns = random_columns(model, 10, 0)
    answers = map(loaded(model)["predict"], cases.rows_of(model, columns))
    cases.assert_own_answers(model, columns, answers)
