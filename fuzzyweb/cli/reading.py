"""The options of every command that reads a data file."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from fuzzyweb.engine.tables.table import Table


def _by_column(context: Any, option: Any, pairs: Any) -> dict[str, list[str]]:
    return {column: [value for name, value in pairs if name == column] for column, _ in pairs}


def _date_parts(context: Any, option: Any, pairs: Any) -> dict[str, list[str]]:
    by_column = _by_column(context, option, pairs)
    return {name: [part for part in parts if part != "none"] for name, parts in by_column.items()}


FLAGS = {"kinds": "--type", "date_parts": "--date-part"}  # those that differ from their names
BY_COLUMN = {"multiple": True, "nargs": 2, "callback": _by_column}
OPTIONS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
    "header": {"type": int, "metavar": "LINE", "help": "The header's line, or 0 for none."},
    "skip": {"multiple": True, "type": int, "metavar": "LINE", "help": "A line to pass over."},
    "separator": {"metavar": "CHARACTER", "help": "What stands between fields."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "encoding": {"metavar": "NAME", "help": "Such as windows-1250."},
    "missing": {"multiple": True, "metavar": "WORD", "help": "Another mark of a missing cell."},
    "missing_in": BY_COLUMN | {"metavar": "COLUMN WORD", "help": "The same, for one column."},
    "keep": BY_COLUMN | {"metavar": "COLUMN VALUE", "help": "A value that is not missing."},
    "kinds": BY_COLUMN
    | {
        "metavar": "COLUMN TYPE",
        "callback": lambda context, option, pairs: dict(pairs),
        "help": "Read it as number, category, date or text.",
    },
    "date_parts": BY_COLUMN
    | {
        "metavar": "COLUMN PART",
        "callback": _date_parts,
        "help": "Use its trend, 'day of year', month, weekday or hour, or none of them.",
    },
}
WEIGHTING: dict[str, dict[str, Any]] = {
    "weight": {"metavar": "COLUMN", "help": "How much each row counts."},
    "weight_kind": {
        "type": click.Choice(["counts", "survey"]),
        "help": "Whether a row is that many cases, or one case that speaks for many.",
    },
    "exposure": {"metavar": "COLUMN", "help": "What the target is a rate of, such as years."},
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Passes the command `reading`, the given ones as keyword arguments for `read_table`."""
    return _gathering(command, "reading", OPTIONS)


def weighting_options(command: Callable[..., None]) -> Callable[..., None]:
    """Passes the command `weighting`, likewise. A test file takes them from its training file."""
    return _gathering(command, "weighting", WEIGHTING)


def _gathering(
    command: Callable[..., None], parameter: str, options: dict[str, dict[str, Any]]
) -> Callable[..., None]:
    @wraps(command)
    def gather(**given: Any) -> None:
        values = {name: given.pop(name) for name in options}
        gathered = {name: value for name, value in values.items() if value not in (None, (), {})}
        command(**{parameter: gathered}, **given)

    for name, settings in reversed(options.items()):
        flag = FLAGS.get(name, f"--{name.replace('_', '-')}")
        click.option(flag, name, **settings)(gather)
    return gather


def read_aloud(path: Path, **options: Any) -> "Table":
    """The table, with a word on standard error about each line skipped and each guess."""
    from fuzzyweb.engine import read_table

    table = read_table(path, **options)
    for note in table.origin.notes:
        click.echo(f"{path.name}: {note}", err=True)
    return table
