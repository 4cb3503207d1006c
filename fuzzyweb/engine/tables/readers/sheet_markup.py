"""What calamine does not tell of a zipped workbook: its size, percentages and some merges.

calamine allocates the whole rectangle around a sheet's cells, and a text anew for each cell that
refers to it. So a file of a few kilobytes can take gigabytes, and is measured first.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

# A row's tag, or a cell's with its place, style and type, and then the whole number in it.
ROW_OR_CELL = re.compile(
    rb"<(?:\w+:)?(?:(row)|c)(?=[\s>/])"
    rb"""(?:\s+(?:r=["']([A-Z]{0,3})(\d{1,9})["']|s=["'](\d+)["']|t=["'](\w+)["']|[^\s>/]++))*+"""
    rb"\s*(/?)>(?:\s*<(?:\w+:)?v>(\d{1,9})<)?"
)
CELL_BYTES = 16  # the least that a sheet's XML spends on a cell
SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
BUILT_IN_PERCENT = ("9", "10")
# In a number format: quoted text, an escaped character, padding, filling, and a colour or currency.
LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


class Block(NamedTuple):
    """The cells on some lines and in some columns, both counted from 1."""

    lines: Sequence[int]
    columns: Sequence[int]


@dataclass
class Survey:
    """What is held in memory at once, and where the percentages and merged cells are."""

    area: int = 0  # cells, from A1 to the last
    text_bytes: int = 0
    has_merges: bool = False  # calamine reads a sheet twice to find its merged cells
    percentages: dict[str, list[Block]] = field(default_factory=dict)  # by sheet
    merges: dict[str, list[Block]] = field(default_factory=dict)  # of .ods, which calamine omits

    @property
    def size(self) -> int:
        """About how many bytes it would take to write out every cell."""
        return max(CELL_BYTES * self.area, self.text_bytes)


def survey(archive: ZipFile) -> Survey:
    """Look through an .xlsx or .ods workbook."""
    if "content.xml" not in archive.namelist():
        return _survey_of_xlsx(archive)
    with archive.open("content.xml") as content:
        reader = _OdsReader()
        reader.parser.ParseFile(content)
    return reader.found


def _survey_of_xlsx(archive: ZipFile) -> Survey:
    """calamine loads one sheet at a time, so the largest counts."""
    found = Survey()
    styles = _percent_styles(archive)
    text_sizes = [len(text) for text in SHARED_TEXT_END.split(_part(archive, "sharedStrings.xml"))]
    for name, path in _sheet_paths(archive):
        last_line = last_column = text_bytes = 0
        percent_lines = defaultdict(list)
        sheet = archive.read(path)
        found.has_merges |= b"mergeCell" in sheet
        for line, column, style, shared_text in _filled_cells(sheet):
            if line > last_line:
                last_line = line
            if column > last_column:
                last_column = column
            if shared_text is not None and shared_text < len(text_sizes):
                text_bytes += text_sizes[shared_text]
            elif style in styles:
                percent_lines[column].append(line)
        found.percentages[name] = [Block(lines, [at]) for at, lines in percent_lines.items()]
        found.area = max(found.area, last_line * last_column)
        found.text_bytes = max(found.text_bytes, text_bytes)
    return found


def _filled_cells(sheet: bytes) -> Iterator[tuple[int, int, bytes, int | None]]:
    """Each cell's line, column, style and shared text. A cell with no place follows the last."""
    line = column = 0
    for tag in ROW_OR_CELL.finditer(sheet):
        is_row, letters, digits, style, kind, is_empty, number = tag.groups()
        if is_row:
            line = int(digits) if digits else line + 1
            column = 0
            continue
        column = _column_number(letters) if letters else column + 1
        if not is_empty:
            shared_text = int(number) if kind == b"s" and number else None
            yield int(digits) if digits else line, column, style or b"0", shared_text


@cache
def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _part(archive: ZipFile, name: str) -> bytes:
    """The part of the workbook with this file name, or an empty one."""
    paths = (p for p in archive.namelist() if PurePosixPath(p).name.lower() == name.lower())
    return next(map(archive.read, paths), b"<none/>")


def _sheet_paths(archive: ZipFile) -> Iterator[tuple[str, str]]:
    links = ElementTree.fromstring(_part(archive, "workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").lstrip("/").lower() for link in links}
    for sheet in ElementTree.fromstring(_part(archive, "workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        for path in archive.namelist():
            if targets.get(link) and path.lower().endswith(targets[link]):
                yield sheet.get("name", ""), path


def _percent_styles(archive: ZipFile) -> set[bytes]:
    styles = ElementTree.fromstring(_part(archive, "styles.xml"))
    is_percent = dict.fromkeys(BUILT_IN_PERCENT, True)
    for format in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = LITERAL.sub("", format.get("formatCode", ""))
        is_percent[format.get("numFmtId", "")] = "%" in code
    formats = (style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index for index, format in enumerate(formats) if is_percent.get(format)}


class _OdsReader:
    """Follows the rows and cells, each of which may be repeated. calamine loads all sheets."""

    _lines: range
    _columns: range

    def __init__(self) -> None:
        self.found = Survey()
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self.parser.CharacterDataHandler = lambda text: self._count_text(len(text))
        self._start_sheet("")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._start_sheet(attributes.get("table:name", ""))
        elif tag == "table:table-row":
            self._lines = _after(self._lines, attributes.get("table:number-rows-repeated"))
            self._columns = range(1, 1)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._start_cell(attributes)
        elif tag == "text:s":  # a run of spaces
            self._count_text(int(attributes.get("text:c", 1)))

    def _start_sheet(self, name: str) -> None:
        self._name = name
        self._earlier_area = self.found.area
        self._width = 0
        self._copies = 0  # of the cell that is being read, if it holds anything
        self._lines = range(1, 1)
        self._columns = range(1, 1)

    def _start_cell(self, attributes: dict[str, str]) -> None:
        self._columns = _after(self._columns, attributes.get("table:number-columns-repeated"))
        if not any(name.startswith(("office:", "table:formula")) for name in attributes):
            self._copies = 0
            return
        self._copies = len(self._lines) * len(self._columns)
        self._width = max(self._width, self._columns.stop - 1)
        self.found.area = self._earlier_area + (self._lines.stop - 1) * self._width
        self._count_text(len(attributes.get("office:string-value", "")))
        if attributes.get("office:value-type") == "percentage":
            block = Block(self._lines, self._columns)
            self.found.percentages.setdefault(self._name, []).append(block)
        if (n_lines := int(attributes.get("table:number-rows-spanned", 1))) > 1:
            block = Block(range(self._lines.start, self._lines.start + n_lines), self._columns)
            self.found.merges.setdefault(self._name, []).append(block)

    def _count_text(self, length: int) -> None:
        self.found.text_bytes += length * self._copies


def _after(last: range, repeats: str | None) -> range:
    return range(last.stop, last.stop + max(1, int(repeats or 1)))
