import csv
import io
from dataclasses import replace

import pytest
from click.testing import CliRunner

from fuzzyweb.cli import main
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.model.explaining.sentences import sentences
from fuzzyweb.engine.model.exports import FORMATS, export
from fuzzyweb.engine.model.reasoning.additive import Sum
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.reasoning.winner import SingleWinner
from fuzzyweb.engine.model.rules import Condition, Rule, all_of
from fuzzyweb.engine.model.variables.categories import CategoryInput
from tests.engine.model.exports import cases
from tests.engine.model.random_models import even_input, random_model, varied_model

MODEL = RuleBase(
    "price",
    (even_input("âge", 0, 10, 4, 3), CategoryInput("k", ("=1+1", "b"), 1)),
    (
        Rule(all_of([Condition(0, (1, 2)), Condition(1, (0,))]), -1 / 3),
        Rule(Condition(0, (0,)), 2.0, enabled=False),
    ),
    Sum(7.5),
)


def test_the_text_has_the_rules_and_what_their_terms_mean():
    text = export(MODEL, "text")
    assert text.startswith("\n".join(sentences(MODEL)))
    assert "âge (missing: 4)\n  low: fully up to 0, partly below 5\n" in text
    assert "  medium: fully at 5, partly between 0 and 10\n" in text
    assert "  high: fully from 10, partly above 5\n\nk (missing or unseen: b)\n" in text


def test_the_csv_has_a_row_a_rule_with_unrounded_numbers():
    assert [row[:-1] for row in csv.reader(io.StringIO(export(MODEL, "csv")))] == [
        ["rule", "if âge", "if k", "then price", "weight", "enabled"],
        ["start", "", "", "", "7.5", "true"],
        ["1", "at least medium", "'=1+1", "", repr(-1 / 3), "true"],
        ["2", "low", "", "", "2.0", "false"],
        ["otherwise", "", "", "7.5", "", "true"],
    ]
    assert export(MODEL, "csv", for_spreadsheet=True) == "\ufeff" + export(MODEL, "csv")


def test_the_csv_of_a_product_gives_factors():
    rules = (Rule(Condition(0, (0,)), 4.0, weight=0.5),)
    rows = export(replace(MODEL, rules=rules, reasoning=Product(7.5)), "csv").splitlines()
    assert rows[2].startswith("1,low,,×,2.0,true")


@cases.every_kind
def test_every_model_can_be_listed_and_read_back(kind):
    for model in (cases.awkward(random_model(*kind, 1)), varied_model(*kind, 1)):
        assert RuleBase.from_json(export(model, "json")) == model
        lines = export(model, "text").splitlines()
        assert sum(line.startswith(("IF ", "AS ")) for line in lines) == len(model.rules)
        rows = list(csv.reader(io.StringIO(export(model, "csv"))))
        is_centred = any(rule.is_centred for rule in model.rules)
        assert {len(row) for row in rows} == {len(model.inputs) + 5 + is_centred}
        starts = len(model.classes or [""]) if model.wording.start else 0
        assert len(rows) == 2 + starts + len(model.rules)


def test_an_exposure_is_listed_or_refused():
    model, _ = next(cases.exposed())
    for format in ("text", "csv"):
        assert "MULTIPLY this rate by years" in export(model, format)
    for format in ("fll", "fis"):
        assert "exposure “years”" in FORMATS[format].obstacle(model)


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="Choose from: json, text"):
        export(MODEL, "xml")


def run_command(folder, model, format):
    (folder / "model.json").write_text(model.to_json(), encoding="utf-8")
    return CliRunner().invoke(main, ["export", str(folder / "model.json"), "--format", format])


@pytest.mark.parametrize("format", FORMATS)
def test_the_command_prints_each_format(tmp_path, format):
    result = run_command(tmp_path, MODEL, format)
    assert (result.exit_code, result.stdout_bytes.decode()) == (0, export(MODEL, format))


def test_the_command_says_why_a_format_cannot_be_had(tmp_path):
    model = replace(MODEL, reasoning=SingleWinner(0), classes=("p", "q"), rules=())
    result = run_command(tmp_path, model, "fis")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "cannot choose a class" in result.stderr
