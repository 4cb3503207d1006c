"""`fuzzyweb inspect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fuzzyweb.cli.common import EXISTING_FILE, print_json
from fuzzyweb.cli.reading import reading_options, weighting_options


@click.command("inspect")
@click.argument("data", type=EXISTING_FILE)
@click.option("--target", metavar="COLUMN", help="The column to predict.")
@click.option("--task", type=click.Choice(["regression", "classification"]))
@weighting_options
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    data: Path, as_json: bool, weighting: dict[str, Any], reading: dict[str, Any], **options: Any
) -> None:
    """Show how DATA is read: its columns, the target, and anything that would mislead a model."""
    from fuzzyweb.engine import read_table
    from fuzzyweb.engine.tables.profiling.profile import report

    table = read_table(data, **weighting, **reading, **options)
    found = report(table)
    if as_json:
        print_json(found)
    else:
        click.echo("\n".join(_lines(found)))
    table.require_sound()


def _lines(found: dict[str, Any]) -> Iterator[str]:
    from fuzzyweb.engine.model.words import counted
    from fuzzyweb.engine.tables.profiling.profile import describe_origin

    yield f"{counted(found['rows'], 'row')}, {counted(len(found['columns']), 'column')}"
    yield "Read as " + ", ".join(describe_origin(found["origin"]))
    if found["target"] is not None:
        yield f"Target: {found['target']} ({found['task']}, since {found['task_reason']})"
    yield ""
    rows = [("column", "type", "missing", "role", "values"), *map(_row, found["columns"])]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    if remarks := list(_remarks(found)):
        yield from ("", *remarks)


def _row(column: dict[str, Any]) -> tuple[str, ...]:
    from fuzzyweb.engine.tables.cells.dates import iso_date
    from fuzzyweb.engine.tables.cells.spellings import shorten

    values = f"{column['distinct']:,} different"
    if "min" in column and column["date_part"] == "trend":
        values = f"{iso_date(column['min'])} to {iso_date(column['max'])}"
    elif "min" in column:
        values = f"{column['min']:.10g} to {column['max']:.10g} {column['unit']}"
    elif 0 < len(column.get("labels", ())) <= 6:
        separator = " < " if column["ordered"] else ", "
        values = separator.join(shorten(label, 24) for label in column["labels"])
    role = f"unused: {column['reason']}" if column["reason"] else column["role"]
    if kind := column.get("weight_kind"):
        role += f": {kind}"
    return column["name"], column["kind"], f"{column['missing']:,}", role, values


def _remarks(found: dict[str, Any]) -> Iterator[str]:
    from fuzzyweb.engine.model.words import counted

    yield from found["origin"]["notes"]
    for column in found["columns"]:
        for change in column["changes"]:
            fate = "missing" if change["label"] is None else f"“{change['label']}”"
            cells = counted(change["cells"], "cell")
            yield f"{column['name']}: “{change['spelling']}” was read as {fate} in {cells}."
    for caution in found["warnings"]:
        yield f"Warning: {caution['title']} {caution['detail']}"
    if found["problem"] and not any(c["fault"] == found["problem"] for c in found["columns"]):
        yield found["problem"]
