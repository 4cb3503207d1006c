import json

import pytest
from click.testing import CliRunner

from fuzzyweb.cli import main

TEXT = "Survey\nid;=size;kind\n" + "".join(f"{n};{n * 7 % 5},5;{'ab'[n % 2]}\n" for n in range(9))


@pytest.fixture
def inspect(tmp_path):
    def run(text, *options):
        (path := tmp_path / "data.csv").write_text(text)
        return CliRunner().invoke(main, ["inspect", str(path), *options])

    return run


def test_it_says_how_the_file_was_read(inspect):
    output = inspect(TEXT).stdout
    assert "separated by semicolons, decimal commas, UTF-8, header on line 2" in output
    assert "unused: a row number" in output
    assert "Line 1 (“Survey”) was skipped" in output


def test_json_follows_the_options(inspect):
    found = json.loads(inspect(TEXT, "--target", "=size", "--missing", "b", "--json").stdout)
    assert (found["rows"], found["target"], found["task"]) == (9, "=size", "regression")
    assert found["columns"][2]["missing"] == 4


def test_a_stray_word_is_shown_and_fails_the_command(inspect):
    result = inspect(TEXT + "9;oops;a\n")
    assert (result.exit_code, result.stdout.split(",")[0]) == (1, "10 rows")
    assert "“oops” on line 12" in result.stderr


def test_one_row_and_one_column_are_named_in_the_singular(inspect):
    assert inspect("size\n3\n").stdout.startswith("1 row, 1 column\n")
