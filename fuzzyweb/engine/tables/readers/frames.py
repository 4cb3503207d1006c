"""Data frames, dicts of columns, and any other cells that are Python values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.labels import natural_order
from fuzzyweb.engine.tables.cells.numerals import spell
from fuzzyweb.engine.tables.cells.spellings import Spellings, trim
from fuzzyweb.engine.tables.limits import require_shape
from fuzzyweb.engine.tables.raw_table import Cells, Declaration, Numbers, RawTable
from fuzzyweb.engine.tables.table import Origin

ABSENT_TYPES = ("NoneType", "NAType", "NaTType", "MaskedConstant")
NUMBER_TYPES = (float, int, np.floating, np.integer, Decimal)
EXACT_BELOW = 2**53

DeclaredCells = tuple[Cells, Declaration]


def read_frame(frame: Any) -> RawTable:
    """A pandas or polars frame or a dict of columns, told apart by their methods alone."""
    if isinstance(frame, Mapping) or hasattr(frame, "iloc"):
        pairs = list(frame.items())
    elif hasattr(frame, "get_columns"):
        pairs = [(series.name, series) for series in frame.get_columns()]
    else:
        raise InputError(
            f"A {type(frame).__name__} is not a table. Give a path, the bytes of a file, "
            "a pandas or polars frame, or a dict of columns."
        )
    if any(isinstance(cells, str) or not hasattr(cells, "__len__") for _, cells in pairs):
        raise InputError("Each column must be a list of cells, even for a single row.")
    lengths = {len(cells) for _, cells in pairs}
    if len(lengths) > 1:
        raise InputError(f"The columns differ in length, from {min(lengths)} to {max(lengths)}.")
    require_shape(max(lengths, default=0), len(pairs))
    names = [str(name) for name, _ in pairs]
    return table_of(names, [series_cells(cells) for _, cells in pairs], "frame")


def cells_of_row(row: Any) -> Mapping[str, Any]:
    """By column name, the cells of a dict, a frame's row, a named tuple or a frame of one row."""
    if isinstance(row, Mapping):
        return row
    if hasattr(row, "_asdict"):
        return row._asdict()
    if hasattr(row, "columns") and len(row) == 1:
        return {str(name): next(iter(row[name])) for name in row.columns}
    if hasattr(row, "items") and not hasattr(row, "columns"):
        return {str(name): cell for name, cell in row.items()}
    raise InputError("Give one row: a dict by column name, or a row of a frame.")


def table_of(names: list[str], columns: Sequence[DeclaredCells], format: str) -> RawTable:
    """The table of a source that carries its own types."""
    if not names:
        raise InputError("The table has no columns.")
    cells, declarations = zip(*columns, strict=True)
    return RawTable(names, list(cells), None, Origin(format, decimal="."), declarations)


def series_cells(series: Any) -> DeclaredCells:
    """The cells of a series, an array or a list."""
    dtype: Any = getattr(series, "dtype", None)
    type_name = str(dtype).lower()
    if type_name.startswith(("int", "uint", "float")) and not type_name.startswith("interval"):
        values = series.to_numpy() if hasattr(series, "to_numpy") else series
        floats: np.ndarray = np.ma.filled(np.ma.array(values, float, copy=True), np.nan)
        if "int" not in type_name or not (np.abs(floats) >= EXACT_BELOW).any():
            return number_cells(floats)
    if type_name.startswith(("timedelta", "duration")) and "pyarrow" not in type_name:
        return Numbers(np.asarray(series) / np.timedelta64(1, "s")), Declaration(unit="s")
    values = series.to_list() if hasattr(series, "to_list") else list(series)
    if type_name.startswith(("category", "enum")):
        labels = [text_of(label) for label in dtype.categories]
        return Spellings.of(map(text_of, values)), categories(
            labels, getattr(dtype, "ordered", False)
        )
    if type_name.startswith("categorical"):
        cells = Spellings.of(map(text_of, values))
        return cells, categories(natural_order(cells.texts))
    return value_cells(values), Declaration()


def number_cells(values: np.ndarray) -> DeclaredCells:
    """An infinite number is kept as text, so that it can be named when it is refused."""
    if values.ndim != 1:
        raise InputError("Each column must be a flat list of cells.")
    if np.isinf(values).any():
        return Spellings.of_numbers(values), Declaration("number")
    return Numbers(values), Declaration()


def value_cells(values: Sequence[Any]) -> Cells:
    """The cells of a list of any values, among which a number stays the number that it is."""
    types = set(map(type, values))
    if types & {float, int} and types <= {float, int, type(None)}:
        largest = max((abs(value) for value in values if value), default=0)
        if largest < EXACT_BELOW and not np.isinf(floats := np.array(values, float)).any():
            return Numbers(floats)
    if types == {str}:
        return Spellings.of(values)
    native = {text_of(value) for value in values if isinstance(value, NUMBER_TYPES)}
    return replace(Spellings.of(map(text_of, values)), native=frozenset(native - {"True", "False"}))


def categories(labels: Sequence[str], ordered: bool = False) -> Declaration:
    """What a categorical column with these labels declares."""
    distinct = tuple(dict.fromkeys(filter(None, map(trim, labels))))
    return Declaration("category", distinct, bool(ordered))


def text_of(value: Any) -> str:
    """A value as a text file would hold it, with a blank for any kind of missing value."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return spell(float(value))
    if type(value).__name__ in ABSENT_TYPES:
        return ""
    if isinstance(value, timedelta):
        # With its days, so that it cannot be taken for a time of day.
        rest = timedelta(seconds=value.seconds, microseconds=value.microseconds)
        return f"{value.days} days {rest}"
    return str(value)
