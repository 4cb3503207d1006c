"""Spreadsheets, through calamine."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time
from functools import partial
from itertools import product
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.numerals import spell
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.limits import require_shape, require_size, require_within
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import Cells, Declaration, RawTable
from fuzzyweb.engine.tables.readers import compression
from fuzzyweb.engine.tables.readers.compression import ZIP
from fuzzyweb.engine.tables.readers.frames import text_of, value_cells
from fuzzyweb.engine.tables.readers.layout.body import find_layout, sample_of
from fuzzyweb.engine.tables.readers.layout.rows import Row
from fuzzyweb.engine.tables.readers.sheet_markup import Block, Survey, survey
from fuzzyweb.engine.tables.table import Origin

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
DAMAGE = (*compression.DAMAGE, ExpatError, ParseError, OverflowError)


class Percentage(float):
    """The number that a cell shows before a percent sign."""


def is_workbook(data: bytes) -> bool:
    """Whether a file starts as .xlsx, .ods and .xls files do."""
    return data.startswith((ZIP, OLD_EXCEL))


def unpacked_size(data: bytes, most: int) -> int:
    """About how large a workbook is with every cell written out, and 0 for any other file.

    Args:
        data: The bytes of a file.
        most: The size beyond which any greater one will do.
    """
    if not data.startswith(ZIP):
        return 0
    with suppress(*DAMAGE), ZipFile(io.BytesIO(data)) as archive:
        size = _size_of_parts(archive)
        return size if size > most else max(size, survey(archive).size)
    return 0


def is_binary(data: bytes) -> bool:
    """Whether it is an .xls or .xlsb workbook, whose size shows only when it is read."""
    return data.startswith(OLD_EXCEL) or (data.startswith(ZIP) and b"xl/workbook.bin" in data)


def _size_of_parts(archive: ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def sheet_names(data: bytes) -> list[str]:
    """Empty for a workbook that cannot be opened."""
    with suppress(InputError), _opened(data, needs_cells=False) as (book, _):
        return book.sheet_names
    return []


@contextmanager
def _opened(data: bytes, needs_cells: bool = True) -> Iterator[tuple[Any, Survey]]:
    """A workbook that is within the limits. An .ods file loads its cells, needed or not."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        found = Survey(has_merges=True)
        if data.startswith(ZIP):
            with ZipFile(io.BytesIO(data)) as archive:
                require_size(_size_of_parts(archive), "The unpacked workbook")
                is_loaded = needs_cells or "content.xml" in archive.namelist()
                if is_loaded and not is_binary(data):
                    found = survey(archive)
        require_within("cells", found.area, "A sheet, from its first cell to its last,")
        require_size(found.size, "The workbook, with every cell up to its last written out,")
        yield CalamineWorkbook.from_filelike(io.BytesIO(data)), found
    except InputError:
        raise
    except (CalamineError, *DAMAGE) as error:
        raise InputError(
            "The file is not a workbook that can be read: it is damaged, protected by a password, "
            f"or another kind of archive ({error})."
        ) from None


def read_workbook(data: bytes, options: Options) -> RawTable:
    """The cells of one sheet. A cell that holds a number keeps it, whatever the decimal mark."""
    with _opened(data) as (book, found):
        sheet = _choose_sheet(book, options.sheet, found.has_merges)
    values = _filled_rows(sheet)
    _show_percentages(values, sheet, found.percentages.get(sheet.name, ()))
    merges = _merges_of(sheet) if found.has_merges else found.merges.get(sheet.name, ())
    _fill_merged_cells(values, sheet, merges)
    layout = find_layout(sample_of(_texts(values), options), options)
    lines = [row.line for row in layout.body(_texts(values))]
    width = len(layout.names)
    require_shape(len(lines), width)
    columns = list(zip(*(values[line][:width] for line in lines), strict=True))
    declarations = [Declaration(unit="%" if Percentage in map(type, c) else "") for c in columns]
    layout.notes += _notes_on_percentages(layout.names, columns, lines)
    origin = Origin(
        "workbook",
        header=layout.header,
        sheet=sheet.name,
        sheets=book.sheet_names,
        notes=layout.notes,
    )
    cells = list(map(_cells, columns))
    return RawTable(layout.names, cells, np.array(lines, int), origin, declarations)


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


def _merges_of(sheet: Any) -> Iterator[Block]:
    from python_calamine import MergedCellsNotSupported

    with suppress(MergedCellsNotSupported):  # as in .xlsb
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:  # counted from 0
            yield Block(range(top + 1, bottom + 2), range(left + 1, right + 2))


def _fill_merged_cells(rows: dict[int, list[Any]], sheet: Any, merges: Iterable[Block]) -> None:
    """A cell that is merged down several rows holds its value in each of them."""
    for lines, columns in filter(all, merges):
        first = lines[0]
        if first in rows and 0 <= (index := columns[0] - 1 - sheet.start[1]) < sheet.width:
            for line in range(first + 1, min(lines[-1], sheet.end[0] + 1) + 1):
                if line in rows:
                    rows[line][index] = rows[first][index]


def _texts(rows: dict[int, list[Any]]) -> Iterator[Row]:
    for line, values in rows.items():
        yield Row(line, list(map(_text, values)))


def _text(value: Any) -> str:
    return spell(value) if type(value) is float else text_of(_as_shown(value))


def _as_shown(value: Any) -> Any:
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if isinstance(value, Percentage):
        return float(value)
    return str(value).upper() if isinstance(value, bool) else value


def _cells(values: tuple[Any, ...]) -> Cells:
    if set(map(type, values)) <= {float, int}:
        return value_cells(values)
    return value_cells([None if value == "" else _as_shown(value) for value in values])


def _show_percentages(rows: dict[int, list[Any]], sheet: Any, blocks: Iterable[Block]) -> None:
    """A cell that holds 0.05 and shows 5% becomes 5, as it would in a text file."""
    for lines, columns in blocks:
        for line, column in product(filter(rows.__contains__, lines), columns):
            index = column - 1 - sheet.start[1]
            if 0 <= index < sheet.width and type(rows[line][index]) in (int, float):
                rows[line][index] = Percentage(f"{100 * rows[line][index]:.15g}")


def _notes_on_percentages(
    names: list[str], columns: list[tuple[Any, ...]], lines: list[int]
) -> Iterator[str]:
    for name, cells in zip(names, columns, strict=False):
        if Percentage in map(type, cells):
            plain = (row for row, cell in enumerate(cells) if type(cell) in (int, float) and cell)
            if (row := next(plain, None)) is not None:
                yield (
                    f"“{shorten(name)}” has percentages beside plain numbers. Each is read as it "
                    f"is shown, so the {text_of(cells[row])} on line {lines[row]} counts as "
                    f"{text_of(cells[row])}%. Give them all one format if that is wrong."
                )
