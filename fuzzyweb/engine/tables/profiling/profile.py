"""What is in each column of a table, as JSON that holds no row of it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.associations import SAMPLE_ROWS, strengths
from fuzzyweb.engine.tables.cells.dates import iso_date
from fuzzyweb.engine.tables.cells.labels import MISSING
from fuzzyweb.engine.tables.cells.numerals import spell
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.profiling.cautions import cautions
from fuzzyweb.engine.tables.sampling import sample
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing.dates import available_parts
from fuzzyweb.engine.tables.typing.grids import suggested_role
from fuzzyweb.engine.tables.weights import quantiles

BINS = 20
MOST_LABELS = 100
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces", "|": "bars"}


def report(table: Table) -> dict[str, Any]:
    """The table's target, warnings, origin and columns, as `fuzzyweb inspect --json` prints them.

    A column has `counts`: of the bins between its `edges`, or of its commonest `labels`. These
    and its `median` follow the rows' weights.
    """
    few = sample(table, SAMPLE_ROWS)
    strength = strengths(few)
    suggested = dict(filter(None, [suggested_role(table)]))
    return {
        "rows": table.n_rows,
        "target": table.target,
        "task": table.task,
        "task_reason": table.task_reason,
        "weight": table.weight,
        "weight_kind": table.weight and table.weight_kind,
        "exposure": table.exposure,
        "inputs": table.input_names,
        "problem": _problem(table),
        "warnings": [caution._asdict() for caution in cautions(table, few, strength)],
        "origin": asdict(table.origin),
        "columns": [
            _describe(column, table)
            | {"strength": strength.get(column.name), "suggested_role": suggested.get(column.name)}
            for column in table.columns
        ],
    }


def _problem(table: Table) -> str:
    try:
        table.require_learnable()
    except InputError as error:
        return str(error)
    return ""


def describe_origin(origin: Mapping[str, Any]) -> list[str]:
    """Phrases such as "text", "separated by tabs" and "header on line 3"."""
    separator, header = origin["separator"], origin["header"]
    phrases = [
        origin["format"],
        origin["sheet"] and f"sheet “{origin['sheet']}”",
        separator and f"separated by {SEPARATORS.get(separator, f'“{separator}”')}",
        origin["decimal"] == "," and "decimal commas",
        origin["encoding"] and origin["encoding"].upper().replace("WINDOWS", "Windows"),
        "no header" if header == 0 else header and f"header on line {header}",
    ]
    return [phrase for phrase in phrases if phrase]


def _describe(column: Column, table: Table) -> dict[str, Any]:
    is_known, role = ~column.missing, table.role_of(column)
    known = column.values[is_known]
    is_weighted = table.is_weighted and role != "weight"
    about: dict[str, Any] = {
        "name": column.name,
        "kind": column.kind,
        "role": role,
        "reason": column.unused if role == "unused" else "",
        "ordered": column.ordered,
        "from_date": column.format.date_column,
        "date_part": column.format.date_part,
        "fault": column.fault,
        "strays": list(column.strays),
        "missing": len(column.values) - len(known),
        "changes": [change._asdict() for change in column.changes],
    }
    if column.kind == "date":
        about["date_parts"] = list(available_parts(column))
    if role == "weight":
        about["weight_kind"] = table.weight_kind
    if column.kind == "number":
        weights = table.weights.values[is_known] if is_weighted else None
        return about | _numbers(known, weights) | {"unit": column.format.unit or ""}
    counts = table.label_weights(column) if is_weighted else column.label_counts
    n_shown = MOST_LABELS if column.kind == "category" else 0
    shown = np.sort(np.argsort(-counts, kind="stable")[:n_shown])
    return about | {
        "distinct": int(np.count_nonzero(column.label_counts)),
        "labels": [column.labels[index] for index in shown],
        "counts": counts[shown].tolist(),
    }


def _numbers(known: Floats, weights: Floats | None) -> dict[str, Any]:
    if not len(known):
        return {"distinct": 0, "edges": [], "counts": []}
    ordered = np.sort(known)
    low, high = float(ordered[0]), float(ordered[-1])
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    n_bins = BINS if distinct > 1 else 1
    if high - low < 2 * BINS and (ordered == ordered.round()).all():
        n_bins = int(high - low) + 1  # or the bins would hold unequal counts of whole numbers
    shares = np.linspace(0, 1, n_bins + 1)
    edges = np.maximum.accumulate(low * (1 - shares) + high * shares)  # high - low may overflow
    if weights is None or not weights.any():
        median = ordered[(len(known) - 1) // 2] / 2 + ordered[len(known) // 2] / 2
    else:
        median = quantiles(known, np.array(0.5), weights)
    if weights is None:
        counts = np.diff(np.searchsorted(ordered, edges[:-1]), append=len(known))
    else:
        counts = np.bincount(bins_of(known, edges), weights, n_bins)
    return {
        "distinct": distinct,
        "min": low,
        "median": float(median),
        "max": high,
        "edges": edges.tolist(),
        "counts": counts.tolist(),
    }


def bins_of(values: Floats, edges: Floats) -> Ints:
    """For each number, its bin between a column's `edges`."""
    return np.searchsorted(edges[1:-1], values, "right")


def first_rows(table: Table, count: int = 10) -> list[list[str | None]]:
    """The cells as they were read, with None for a missing one."""
    columns = [[_cell(c, value) for value in c.values[:count].tolist()] for c in table.columns]
    return [list(row) for row in zip(*columns, strict=True)]


def _cell(column: Column, value: Any) -> str | None:
    if column.format.date_part == "trend" and not np.isnan(value):
        return iso_date(value)
    if column.kind == "number":
        return spell(value) or None
    return None if value == MISSING else shorten(column.labels[value], 80)
