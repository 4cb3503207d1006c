"""Random tables come back as they were written, and mangled files end in a clear error."""

import io
import json
from contextlib import suppress
from unittest.mock import patch

import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fuzzyweb.engine import InputError
from fuzzyweb.engine.tables.profiling.profile import report
from fuzzyweb.engine.tables.readers.text import delimited, large
from fuzzyweb.engine.tables.serialization import pack, unpack
from tests.engine.tables.helpers import cells, read, written
from tests.engine.tables.test_formats import ARFF, KEEL

EXAMPLES = settings(max_examples=20, deadline=None, derandomize=True, database=None)
NAMES = ["age (years)", "size, net", "größe", "a;b", 'the "x"', "weight", "=total", "<b>"]
LABELS = ["red", "None", "sí", "a, b", "x;y", 'say "no"', "it's", "two words", "=1+1", "50% off"]
NUMBERS = st.floats(-1e9, 1e9, allow_subnormal=False).map(lambda value: float(f"{value:.12g}"))


@st.composite
def tables(draw):
    """Columns of numbers or labels with gaps, and last a full column of measurements."""
    n_rows = draw(st.integers(3, 12))
    *names, target = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    columns = {}
    for name in names:
        first, values = draw(st.sampled_from([(0.25, NUMBERS), ("red", st.sampled_from(LABELS))]))
        rest = st.lists(st.none() | values, min_size=n_rows - 1, max_size=n_rows - 1)
        columns[name] = [first, *draw(rest)]
    return columns | {target: [0.5 + index * 7 % 5 for index in range(n_rows)]}


def rows(columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


def continental(columns):
    def spell(cell):
        return str(cell).replace(".", ",") if isinstance(cell, float) else cell

    return written([map(spell, row) for row in rows(columns)], delimiter=";").encode("cp1252")


def arff(columns, roles=""):
    def spell(cell):
        return "?" if cell is None else repr(cell)

    def kind(values):
        return "real" if values[0] != "red" else "{" + ",".join(map(repr, LABELS)) + "}"

    lines = ["@relation r", *(f"@attribute {n!r} {kind(v)}" for n, v in columns.items())]
    lines += [roles, "@data", *(",".join(map(spell, row)) for row in rows(columns)[1:])]
    return "\n".join(lines)


def excel(columns):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        pd.DataFrame(columns).to_excel(writer, index=False)
        for row in writer.book.active:
            for cell in row:
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    return file.getvalue()


WRITERS = {
    "CSV": lambda columns: written(rows(columns)),
    "TSV": lambda columns: written(rows(columns), delimiter="\t").encode("utf-16"),
    "continental": continental,
    "spaces": lambda columns: pd.DataFrame(columns).to_csv(sep=" ", na_rep="NA", index=False),
    "ARFF": arff,
    "KEEL": lambda columns: arff(columns, f"@outputs {list(columns)[-1]!r}"),
    "workbook": excel,
    "Parquet": lambda columns: pd.DataFrame(columns).to_parquet(),
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
}


@pytest.mark.parametrize("format", WRITERS)
@EXAMPLES
@given(tables())
def test_a_table_comes_back_as_it_was_written(format, columns):
    table = read(WRITERS[format](columns))
    assume(not any(column.code for column in table.columns))
    assert cells(table) == cells(unpack(pack(table))) == columns
    assert json.dumps(report(unpack(pack(table)))) == json.dumps(report(table))


@pytest.mark.parametrize("format", ["CSV", "continental", "spaces", "ARFF"])
@EXAMPLES
@given(tables())
def test_the_path_for_large_files_agrees(format, columns):
    with (
        patch.object(delimited, "LARGE_CELLS", 0),
        patch.object(large, "FEW_NUMBERS", 0),
    ):
        table = read(WRITERS[format](columns))
    assume(not any(column.code for column in table.columns))
    assert cells(table) == columns


@settings(EXAMPLES, max_examples=300)
@given(st.sampled_from([ARFF, KEEL, 't\n\na;b;c\n1,5;x;2\n"3";;4\n']), st.data())
def test_a_mangled_file_is_read_or_clearly_refused(text, data):
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(text)))
        end = start + data.draw(st.integers(0, 12))
        text = (
            text[:start] + data.draw(st.text("@{}[],;#'\"%\\? \t\r\nu1", max_size=3)) + text[end:]
        )
    with suppress(InputError):
        table = read(text)
        assert report(table)["rows"] == len(table.columns[-1].values) > 0
