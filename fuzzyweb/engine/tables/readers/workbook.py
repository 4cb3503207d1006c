"""Spreadsheets, through calamine."""

import io
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, time
from functools import partial
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.limits import require_shape, require_size, require_within
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import Declaration, RawTable
from fuzzyweb.engine.tables.readers.compression import ZIP
from fuzzyweb.engine.tables.readers.frames import DeclaredCells, text_of, value_cells
from fuzzyweb.engine.tables.readers.layout.body import find_layout, sample_of
from fuzzyweb.engine.tables.readers.layout.rows import Row
from fuzzyweb.engine.tables.table import Origin

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>')
PERCENT_STYLE = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|\\.')
SCAN_BYTES = 1 << 22
STYLED_ROWS = 200


def is_workbook(data: bytes) -> bool:
    """Whether a file starts as .xlsx, .ods and .xls files do."""
    return data.startswith((ZIP, OLD_EXCEL))


def unpacked_size(data: bytes) -> int:
    """The size of everything in a zipped workbook, and 0 for any other file."""
    if data.startswith(ZIP):
        with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:
            return sum(member.file_size for member in archive.infolist())
    return 0


def sheet_names(data: bytes) -> list[str]:
    """Empty for a workbook that cannot be opened."""
    with suppress(InputError), _opened(data) as book:
        return book.sheet_names
    return []


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        require_size(unpacked_size(data), "The unpacked workbook")
        yield CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (CalamineError, BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
        raise InputError(
            "The file is not a workbook that can be read: it is damaged, protected by a password, "
            f"or another kind of archive ({error})."
        ) from None


def read_workbook(data: bytes, options: Options) -> RawTable:
    """The cells of one sheet. A cell that holds a number keeps it, whatever the decimal mark."""
    with _opened(data) as book:
        has_merges = _scan_sheets(data) if data.startswith(ZIP) else True
        sheet = _choose_sheet(book, options.sheet, has_merges)
    values = _filled_rows(sheet)
    if has_merges:
        _fill_merged_cells(values, sheet)
    layout = find_layout(sample_of(_texts(values), options), options)
    lines = [row.line for row in layout.body(_texts(values))]
    width = len(layout.names)
    require_shape(len(lines), width)
    columns = list(zip(*(values[line][:width] for line in lines), strict=True))
    in_percent = _percent_columns(data, sheet, lines)
    declared = [_cells(cells, index in in_percent) for index, cells in enumerate(columns)]
    origin = Origin(
        "workbook",
        header=layout.header,
        sheet=sheet.name,
        sheets=book.sheet_names,
        notes=layout.notes,
    )
    cells, declarations = [cells for cells, _ in declared], [found for _, found in declared]
    return RawTable(layout.names, cells, np.array(lines, int), origin, declarations)


def _scan_sheets(data: bytes) -> bool:
    """Refuse a sheet that is too large, and tell whether any has merged cells.

    calamine allocates the whole rectangle around a sheet's cells, and reads a sheet twice to find
    its merged ones.
    """
    has_merges = False
    with ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    area, is_merged = _scan(sheet)
                require_within("cells", area, "A sheet, from its first cell to its last,")
                has_merges |= is_merged
    return has_merges


def _scan(sheet: IO[bytes]) -> tuple[int, bool]:
    letters: set[bytes] = set()
    last_row, has_merges, tail = 0, False, b""
    while block := sheet.read(SCAN_BYTES):
        block = tail + block
        if cells := FILLED_CELL.findall(block):
            columns, rows = zip(*cells, strict=True)
            letters.update(columns)
            last_row = max(last_row, *map(int, set(rows)))
        has_merges |= b"mergeCell" in block
        tail = block[-200:]
    return last_row * max(map(_column_number, letters), default=0), has_merges


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _choose_sheet(book: Any, name: str | None, with_merges: bool) -> Any:
    """The named sheet, or else the first that is not a mere page of notes beside the largest."""
    load = partial(book.get_sheet_by_name, load_merged_cells=with_merges)
    if name is not None:
        if name not in book.sheet_names:
            listed = ", ".join(f"“{other}”" for other in book.sheet_names)
            raise InputError(f"The workbook has no sheet named “{name}”. It has {listed}.")
        return load(name)
    from python_calamine import SheetVisibleEnum

    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    chosen, chosen_size = None, 0
    for sheet in map(load, shown):
        size = sheet.height * (sheet.width - 0.9)  # so that a single column counts for little
        if size > 3 * chosen_size and sheet.height:
            chosen, chosen_size = sheet, size
    if chosen is None:
        raise InputError("The workbook is empty.")
    return chosen


def _filled_rows(sheet: Any) -> dict[int, list[Any]]:
    """The values of each row by its line. An empty row is a cell only in a single column."""
    rows = enumerate(sheet.iter_rows() if sheet.height else (), 1)
    return {line: row for line, row in rows if row.count("") < len(row) or sheet.width == 1}


def _fill_merged_cells(rows: dict[int, list[Any]], sheet: Any) -> None:
    """A cell that is merged down several rows holds its value in each of them."""
    from python_calamine import MergedCellsNotSupported

    try:
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # calamine does not read those of .ods
        return
    for (top, left), (bottom, _) in ranges:
        first = top + 1  # calamine counts from 0
        if first in rows and 0 <= (column := left - sheet.start[1]) < sheet.width:
            for line in rows.keys() & range(first + 1, min(bottom, sheet.end[0]) + 2):
                rows[line][column] = rows[first][column]


def _texts(rows: dict[int, list[Any]]) -> Iterator[Row]:
    for line, values in rows.items():
        yield Row(line, [text_of(_as_shown(value)) for value in values])


def _as_shown(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return str(value).upper() if isinstance(value, bool) else value


def _cells(values: tuple[Any, ...], in_percent: bool) -> DeclaredCells:
    cells = [None if value == "" else _as_shown(value) for value in values]
    if not in_percent:
        return value_cells(cells), Declaration()
    cells = [float(f"{100 * c:.15g}") if isinstance(c, int | float) else c for c in cells]
    return value_cells(cells), Declaration(unit="%")


def _percent_columns(data: bytes, sheet: Any, lines: list[int]) -> set[int]:
    """The columns whose first numbers are all shown as percentages. calamine reads no styles."""
    if not lines or not _has_percent_style(data):
        return set()
    from openpyxl import load_workbook

    shown_so: dict[int, bool] = {}
    with warnings.catch_warnings(action="ignore"):
        try:
            with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
                last = lines[:STYLED_ROWS][-1]
                left, right = sheet.start[1] + 1, sheet.end[1] + 1
                for row in book[sheet.name].iter_rows(lines[0], last, left, right):
                    for index, cell in enumerate(row):
                        if cell.data_type == "n" and cell.value is not None:
                            is_percent = "%" in LITERAL_IN_FORMAT.sub("", cell.number_format)
                            shown_so[index] = shown_so.get(index, True) and is_percent
        except Exception:  # openpyxl raises anything on styles that Excel itself accepts
            return set()
    return {index for index, is_percent in shown_so.items() if is_percent}


def _has_percent_style(data: bytes) -> bool:
    with suppress(BadZipFile, KeyError, zlib.error), ZipFile(io.BytesIO(data)) as archive:
        return bool(PERCENT_STYLE.search(archive.read("xl/styles.xml")))
    return False
