"""A typed table as bytes that load far faster than its file: arrays and JSON, never a pickle."""

import io
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from fuzzyweb.engine.tables.cells.numerals import MISSING_AMONG_NUMBERS
from fuzzyweb.engine.tables.cells.spellings import Notation, Spellings
from fuzzyweb.engine.tables.column_format import ColumnFormat
from fuzzyweb.engine.tables.table import Change, Column, FarOffCode, Origin, Table

FORMAT = 2
ROLE_FIELDS = ("target", "task_reason", "weight", "weight_kind", "exposure", "group", "time")
PLAIN_FIELDS = ("name", "kind", "unused", "fault", "declared", "guessed", "ordered")


def pack(table: Table) -> bytes:
    """A line of JSON about the table, and then the arrays of each column in numpy's format."""
    about = {
        "format": FORMAT,
        **{name: getattr(table, name) for name in ROLE_FIELDS},
        "origin": asdict(table.origin),
        "columns": [_describe(column) for column in table.columns],
        "published": len(table.published),
    }
    file = io.BytesIO()
    file.write(json.dumps(about).encode() + b"\n")
    for column in table.columns:
        if written := column.written:
            # A value for each spelling and a byte or two for each row, in place of eight.
            values = np.zeros(len(written.texts), column.values.dtype)
            values[written.positions] = column.values
            np.save(file, values)
            np.save(file, written.positions.astype(np.min_scalar_type(len(values))))
        else:
            np.save(file, column.values)
        if column.code:
            np.save(file, column.code.rows)
    for train, test in table.published:
        np.save(file, train)
        np.save(file, test)
    return file.getvalue()


def _describe(column: Column) -> dict[str, Any]:
    written = column.written
    return {name: getattr(column, name) for name in PLAIN_FIELDS} | {
        "strays": column.strays,
        "changes": column.changes,
        "value_labels": column.value_labels,
        "labels": None if written and column.labels == written.texts else column.labels,
        "written": written and _describe_spellings(written),
        "format": column.format.to_json(),
        "code": column.code and column.code.value,
    }


def _describe_spellings(written: Spellings) -> dict[str, Any]:
    return {"texts": written.texts, "notation": written.notation, "native": sorted(written.native)}


def unpack(data: bytes) -> Table:
    """The table that `pack` wrote, in this release or an earlier one."""
    file = io.BytesIO(data)
    about = json.loads(file.readline())
    described = about["columns"]
    if about["format"] == 1:
        described = [_upgraded(column, about["origin"]) for column in described]
    columns = tuple(_column(column, file) for column in described)
    published = tuple((np.load(file), np.load(file)) for _ in range(about.get("published", 0)))
    roles = {name: about[name] for name in ROLE_FIELDS if name in about}
    return Table(columns, origin=Origin(**about["origin"]), published=published, **roles)


def _column(about: dict[str, Any], file: io.BytesIO) -> Column:
    values, labels, written = np.load(file), about["labels"], about["written"]
    if written:
        texts, notation = tuple(written["texts"]), Notation(*written["notation"])
        written = Spellings(texts, np.load(file), notation, native=frozenset(written["native"]))
        values = values[written.positions]
    return Column(
        **{name: about[name] for name in PLAIN_FIELDS},
        values=values,
        labels=written.texts if labels is None else tuple(labels),
        strays=tuple(about["strays"]),
        changes=tuple(Change(*change) for change in about["changes"]),
        value_labels=tuple(map(tuple, about.get("value_labels", ()))),
        written=written,
        format=ColumnFormat.from_json(about["format"]),
        code=None if about["code"] is None else FarOffCode(about["code"], np.load(file)),
    )


def _upgraded(about: dict[str, Any], origin: dict[str, Any]) -> dict[str, Any]:
    """A column of format 1, with as much of its `ColumnFormat` as can be told from it."""
    changes = [Change(*change) for change in about["changes"]]
    usual = MISSING_AMONG_NUMBERS if about["kind"] == "number" else ()
    encoding = origin["encoding"] or "utf"
    format = ColumnFormat(
        missing=tuple(c.spelling for c in changes if c.label is None and c.spelling not in usual),
        spellings=tuple((c.spelling, c.label) for c in changes if c.label is not None),
        encoding="" if encoding.startswith("utf") else encoding,
    )
    if written := about["written"]:
        written |= {"notation": Notation(written["decimal"], "given"), "native": []}
    return about | {"ordered": False, "format": format.to_json(), "code": None}
