"""Stata, SPSS and SAS files, through ReadStat."""

import io
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.spellings import Spellings, trim
from fuzzyweb.engine.tables.limits import most_rows, require_shape
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import Declaration, RawTable
from fuzzyweb.engine.tables.readers import frames
from fuzzyweb.engine.tables.readers.frames import DeclaredCells

# How each kind of file starts, its name, and pyreadstat's function for it.
KINDS = (
    (rb"<stata_dta>|[\x68\x69\x6c\x6e-\x73][\x01\x02]\x01\x00", "Stata", "read_dta"),
    (rb"\$FL[23]@\(#\)", "SPSS", "read_sav"),
    (rb"\x00{12}\xc2\xea\x81\x60", "SAS", "read_sas7bdat"),
    (rb"HEADER RECORD\*{7}LIB", "SAS transport", "read_xport"),
)
CELL_BYTES = 8


def format_of(data: bytes) -> str | None:
    """The package that wrote a file, if one of these did."""
    return next((name for start, name, _ in KINDS if re.match(start, data)), None)


def unpacked_size(data: bytes) -> int:
    """About how many bytes a file unpacks to, and 0 if it is damaged or in another format."""
    if format_of(data):
        with suppress(InputError):
            _, about = _read(data, metadataonly=True)
            return CELL_BYTES * (about.number_rows or 0) * about.number_columns
    return 0


def read_statistical(data: bytes, options: Options) -> RawTable:
    """The cells of a file. Every kind of missing value that it defines is a missing cell."""
    _, about = _read(data, metadataonly=True, encoding=options.encoding)
    require_shape(about.number_rows or 0, about.number_columns)
    row_limit = most_rows(max(1, about.number_columns)) + 1  # not every file counts its rows
    values, about = _read(data, row_limit=row_limit, encoding=options.encoding)
    require_shape(max(map(len, values.values()), default=0), len(values))
    columns = [
        _cells(
            list(cells),
            about.variable_value_labels.get(name, {}),
            is_ordinal=about.variable_measure.get(name) == "ordinal",
        )
        for name, cells in values.items()
    ]
    return frames.table_of([name or "" for name in values], columns, format_of(data) or "")


def _read(data: bytes, **how: Any) -> tuple[dict[str, Any], Any]:
    import pyreadstat

    function = next(function for start, _, function in KINDS if re.match(start, data))
    try:
        return getattr(pyreadstat, function)(io.BytesIO(data), output_format="dict", **how)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(f"The {format_of(data)} file cannot be read: {error}") from None


def _cells(values: list[Any], labels: dict[Any, str], is_ordinal: bool) -> DeclaredCells:
    """Categories if nearly every value has a label. A scale with its ends named stays numbers.

    Either way the column keeps its value labels, so that a model can read it as it learned it.
    """
    labels = {code: trim(label) for code, label in labels.items() if trim(label)}
    pairs = tuple((frames.text_of(code), label) for code, label in labels.items())
    counts = Counter(value for value in values if frames.text_of(value)) if labels else Counter()
    if not _are_categories(counts, labels):
        return frames.value_cells(values), Declaration(value_labels=pairs)
    names = {value: labels.get(value) or frames.text_of(value) for value in sorted(counts)}
    cells = Spellings.of(names.get(value, "") for value in values)
    return cells, frames.categories(list(names.values()), is_ordinal)._replace(value_labels=pairs)


def _are_categories(counts: Counter[Any], labels: dict[Any, str]) -> bool:
    """Whether the values without a label are few among the values, or else among the rows."""
    unlabelled = [count for value, count in counts.items() if value not in labels]
    if 2 * len(unlabelled) >= len(counts):
        return False
    return 4 * len(unlabelled) <= len(counts) or 10 * sum(unlabelled) <= counts.total()
