"""The formats that users are offered: what each is for, and why a model may be refused."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formats import listing
from fuzzyweb.engine.model.formats.code import sql
from fuzzyweb.engine.model.formats.systems.fll import writer as fll
from fuzzyweb.engine.model.formats.systems.from_model import describe
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.spreadsheet import spreadsheet_csv


class Format(NamedTuple):
    name: str
    title: str
    description: str
    extension: str
    media_type: str
    # Why the format cannot express a model, if it cannot.
    obstacle: Callable[[RuleBase], str | None] = lambda model: None


def _refusal(write: Callable[[RuleBase], str], model: RuleBase) -> str | None:
    try:
        write(model)
    except InputError as error:
        return str(error)
    return None


_ALL = (
    Format(
        "json",
        "JSON",
        "The whole model, for another fuzzyweb or the command line.",
        "json",
        "application/json",
    ),
    Format(
        "text",
        "Text",
        "The rules as sentences, and what their terms mean.",
        "txt",
        "text/plain",
    ),
    Format(
        "csv",
        "CSV",
        "For a spreadsheet, with a row for each rule and a column for each input.",
        "csv",
        "text/csv",
    ),
    Format(
        "python",
        "Python",
        "One readable file with no dependencies, which defines predict(row).",
        "py",
        "text/x-python",
    ),
    Format(
        "sql",
        "SQL",
        "One query for SQLite and PostgreSQL, which adds predictions to a table named data.",
        "sql",
        "application/sql",
        sql.obstacle,
    ),
    Format(
        "c",
        "C",
        "One C99 file for a controller, with no heap and no header but math.h.",
        "c",
        "text/x-c",
    ),
    Format(
        "fll",
        "FLL",
        "For fuzzylite. Categories and classes are numbered from 1, as the file lists them.",
        "fll",
        "text/plain",
        partial(_refusal, lambda model: fll.write(describe(model))),
    ),
    Format(
        "fis",
        "FIS",
        "For MATLAB's and Octave's fuzzy toolboxes. Categories are numbered from 1.",
        "fis",
        "text/plain",
        partial(_refusal, lambda model: model.export("fis")),
    ),
)
FORMATS = {each.name: each for each in _ALL}


def export(
    model: RuleBase, format: str, *, prefix: str | None = None, for_spreadsheet: bool = False
) -> str:
    """Write a model in another format. If that cannot express it, `InputError` says why.

    Args:
        model: The model to write.
        format: One of the names in `FORMATS`.
        prefix: For C, what its names start with, so that two models link into one program.
        for_spreadsheet: Whether to give a CSV the byte-order mark that Excel needs.
    """
    if format == "csv" and for_spreadsheet and not prefix:
        return spreadsheet_csv(listing.table_rows(model)).decode()
    return model.export(format, prefix=prefix)
