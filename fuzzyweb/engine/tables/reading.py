"""Read a file or a frame into a typed table."""

import csv
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fuzzyweb.engine.tables.table import MISSING, Column, Table, Task

ABSENT = {"", "?", "<null>", "NA", "nan", "None"}
ATTRIBUTE = re.compile(r"@attribute\s+('[^']*'|[^\s{]+)\s*(?:\{(.*)\})?", re.IGNORECASE)


def read_table(source: Any, *, target: str | None = None, task: Task | None = None) -> Table:
    """The table in a file, or in a dict of columns."""
    declared: dict[str, list[str]] = {}
    if isinstance(source, dict):
        cells = {name: [str(cell) for cell in column] for name, column in source.items()}
    else:
        lines = [line.strip() for line in Path(source).read_text().splitlines()]
        for found in filter(None, map(ATTRIBUTE.match, lines)):
            declared[found[1].strip("'")] = _split(found[2]) if found[2] else []
        rows = [_split(line) for line in lines if line and line[0] not in "@%"]
        names = list(declared) or rows.pop(0)
        cells = {name: [row[index] for row in rows] for index, name in enumerate(names)}
    table = Table(tuple(_column(name, cells[name], declared.get(name)) for name in cells))
    last = table[target or table.columns[-1].name]
    if task is None and not declared and last.kind == "number":
        few = len(np.unique(last.values)) <= 10 and (last.values % 1 == 0).all()
        task = "classification" if few else None
    return with_target(table, last.name, task)


def with_target(table: Table, target: str, task: Task | None = None) -> Table:
    """The same table with another target or task."""
    column = table[target]
    if task == "regression":
        column = Column(target, "number", column.numbers())
    elif task == "classification" and column.kind == "number":
        labels = tuple(f"{value:g}" for value in np.unique(column.values[~column.missing]))
        column = Column(target, "category", column.codes(labels), labels)
    columns = tuple(column if other.name == target else other for other in table.columns)
    return replace(table, columns=columns, target=target)


def _split(line: str) -> list[str]:
    return [cell.strip(" '") for cell in next(csv.reader([line]))]


def _column(name: str, cells: list[str], labels: list[str] | None) -> Column:
    if not labels:
        try:
            numbers = [np.nan if cell in ABSENT else float(cell) for cell in cells]
            return Column(name, "number", np.array(numbers))
        except ValueError:
            labels = sorted(set(cells) - ABSENT)
    position = {label: index for index, label in enumerate(labels)}
    codes = np.array([position.get(cell, MISSING) for cell in cells])
    return Column(name, "category", codes, tuple(labels))
