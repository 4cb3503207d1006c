"""A rule base in other formats. Each gives the model's own predictions, or is refused."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.exports import listing
from fuzzyweb.engine.model.exports.code import c, python, sql
from fuzzyweb.engine.model.exports.systems.fis import writer as fis
from fuzzyweb.engine.model.exports.systems.fll import writer as fll
from fuzzyweb.engine.model.exports.systems.from_model import describe
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.spreadsheet import spreadsheet_csv


class Format(NamedTuple):
    name: str
    title: str
    description: str
    extension: str
    media_type: str
    write: Callable[[RuleBase], str]  # It raises `InputError` with the obstacle, if there is one.
    # Why the format cannot express a model, if it cannot.
    obstacle: Callable[[RuleBase], str | None] = lambda model: None


def _as_fll(model: RuleBase) -> str:
    return fll.write(describe(model, with_sentences=True))


def _as_fis(model: RuleBase) -> str:
    return fis.write(describe(model))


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
        lambda model: model.to_json(indent=2) + "\n",
    ),
    Format(
        "text",
        "Text",
        "The rules as sentences, and what their terms mean.",
        "txt",
        "text/plain",
        listing.as_text,
    ),
    Format(
        "csv",
        "CSV",
        "The rules for a spreadsheet: a row a rule and a column an input.",
        "csv",
        "text/csv",
        listing.as_csv,
    ),
    Format(
        "python",
        "Python",
        "One readable file with no dependencies, which defines predict(row).",
        "py",
        "text/x-python",
        python.as_python,
    ),
    Format(
        "sql",
        "SQL",
        "One query for SQLite and PostgreSQL, which adds predictions to a table named data.",
        "sql",
        "application/sql",
        sql.as_sql,
        sql.obstacle,
    ),
    Format(
        "c",
        "C",
        "One C99 file for a controller, with no heap and no header but math.h.",
        "c",
        "text/x-c",
        c.as_c,
    ),
    Format(
        "fll",
        "FLL",
        "For fuzzylite. Categories and classes are numbered from 1, as the file lists them.",
        "fll",
        "text/plain",
        _as_fll,
        partial(_refusal, lambda model: fll.write(describe(model))),
    ),
    Format(
        "fis",
        "FIS",
        "For MATLAB's and Octave's fuzzy toolboxes. Categories are numbered from 1.",
        "fis",
        "text/plain",
        _as_fis,
        partial(_refusal, _as_fis),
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
    if format not in FORMATS:
        raise InputError(f"There is no format “{format}”. Choose from: {', '.join(FORMATS)}.")
    if prefix:
        if format != "c":
            raise InputError("Only the export to C takes a prefix.")
        return c.as_c(model, prefix)
    if format == "csv" and for_spreadsheet:
        return spreadsheet_csv(listing.table_rows(model)).decode()
    return FORMATS[format].write(model)
