"""A typed table as bytes that load far faster than its file: arrays and JSON, never a pickle."""

import io
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from fuzzyweb.engine.tables.spellings import Spellings
from fuzzyweb.engine.tables.table import Change, Column, Origin, Table

PLAIN_FIELDS = ("name", "kind", "unused", "fault", "declared", "guessed")


def pack(table: Table) -> bytes:
    about = {
        "target": table.target,
        "task_reason": table.task_reason,
        "origin": asdict(table.origin),
        "columns": [_describe(column) for column in table.columns],
    }
    file = io.BytesIO()
    file.write(json.dumps(about).encode() + b"\n")
    for column in table.columns:
        is_number = column.kind == "number"
        np.save(file, column.values if is_number else column.values.astype(np.int32))
        if column.written:
            np.save(file, column.written.positions)
    return file.getvalue()


def _describe(column: Column) -> dict[str, Any]:
    written = column.written and {"texts": column.written.texts, "decimal": column.written.decimal}
    plain = {name: getattr(column, name) for name in PLAIN_FIELDS}
    return plain | {
        "strays": column.strays,
        "labels": column.labels,
        "changes": column.changes,
        "written": written,
    }


def unpack(data: bytes) -> Table:
    file = io.BytesIO(data)
    about = json.loads(file.readline())
    columns = tuple(_column(column, file) for column in about["columns"])
    return Table(columns, about["target"], about["task_reason"], Origin(**about["origin"]))


def _column(about: dict[str, Any], file: io.BytesIO) -> Column:
    values, written = np.load(file), about["written"]
    return Column(
        **{name: about[name] for name in PLAIN_FIELDS},
        values=values if about["kind"] == "number" else values.astype(np.int64),
        labels=tuple(about["labels"]),
        strays=tuple(about["strays"]),
        changes=tuple(Change(*change) for change in about["changes"]),
        written=written and Spellings(tuple(written["texts"]), np.load(file), written["decimal"]),
    )
