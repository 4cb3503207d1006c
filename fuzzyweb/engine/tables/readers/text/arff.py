"""ARFF and KEEL files, whose headers declare each column's type."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.limits import require_shape
from fuzzyweb.engine.tables.options import Kind, Options
from fuzzyweb.engine.tables.raw_table import Declaration, Numbers, RawTable, unique_names
from fuzzyweb.engine.tables.readers.layout.body import Layout
from fuzzyweb.engine.tables.readers.layout.rows import Row
from fuzzyweb.engine.tables.readers.text.delimited import (
    columns_of,
    line_offset,
    read_body,
    split_lines,
)
from fuzzyweb.engine.tables.table import Origin

OPENING = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@(?:relation|attribute|data|inputs?)\b", re.I)
QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
KEYWORD = re.compile(r"@(\w+)\s*(.*)")
ATTRIBUTE = re.compile(rf"({QUOTED}|[^\s{{]+)\s*(.*)")
SPACED_NAME = re.compile(r"([^{\[]+) ((?:real|integer|numeric)\b[^{]*|\{.*)", re.I)
# A percent sign opens a comment, unless it is quoted or follows a digit, as in 50%.
# Before Python 3.11.5, `*+` loses its place if the last alternative looks behind and fails.
BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{QUOTED})|(?<=\d)%|[^%])*+")
BETWEEN_COMMAS = re.compile(rf"(?:^|,|\t)\s*+({QUOTED}|[^,\t]*+)[ ]*+(?:\t\s*+(?=,))?")
BETWEEN_SPACES = re.compile(rf"{QUOTED}|[^\s,]+")
SPARSE_ITEM = re.compile(rf"\s*+(\d{{1,9}})\s++({QUOTED}|[^,]+?)\s*+(?:,|$)")
WEIGHT = re.compile(r"(?<=[\s,])\{\s*(\d+\.?\d*|\.\d+)\s*\}$")
ESCAPE = re.compile(r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|[0-3][0-7]{2}|.)")
MORE_THAN_CSV = (b"'", b'"', b"{", b"%", b"\t")
KINDS: dict[str, Kind] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "string": "text",
    "date": "date",
}


def is_arff(text: bytes) -> bool:
    """Whether a text opens as ARFF does, or as KEEL, which extends it."""
    return bool(OPENING.match(text))


def read_arff(text: bytes, options: Options) -> RawTable:
    """The cells of an ARFF or KEEL file, with what its header declares of each column."""
    header = Header()
    start = header.read(split_lines(text))
    names = list(header.attributes)
    declarations = header.declarations()
    layout = Layout(names, 0, start, options)
    offset = line_offset(text, start)
    weight = None
    has_commas = len(names) == 1 or text.find(b",", offset) >= 0
    if has_commas and all(text.find(mark, offset) < 0 for mark in MORE_THAN_CSV):
        cells, lines = read_body(text, ",", layout)
    else:
        weights: list[float] = []
        cells, lines = columns_of(_rows(text, layout, declarations, weights), len(names))
        if set(weights) - {1}:
            names = unique_names([*names, "weight"])
            weight = names[-1]
            cells.append(Numbers(np.array(weights)))
            declarations.append(Declaration("number", is_input=False))
    origin = Origin("KEEL" if header.roles else "ARFF", decimal=".", notes=layout.notes)
    target = next(iter(header.roles.get("output", [])), None)
    return RawTable(names, cells, lines, origin, declarations, target, weight)


class Header:
    """Parsed here because ARFF libraries reject KEEL's ranges, and ARFF's dates and weights."""

    def __init__(self) -> None:
        self.attributes: dict[str, Declaration] = {}
        self.roles: dict[str, list[str]] = {}

    def read(self, lines: Iterator[str]) -> int:
        """Take in the lines up to @data, and return the number of the next."""
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("%"):
                continue
            found = KEYWORD.fullmatch(line)
            keyword, rest = (found[1].lower(), found[2]) if found else ("", "")
            if keyword == "data" and self.attributes:
                return number + 1
            if problem := self._take(keyword, rest):
                raise InputError(f"Line {number} (“{shorten(line)}”) {problem}.")
            require_shape(0, len(self.attributes))
        raise InputError("The header never ends: there is no @data line.")

    def _take(self, keyword: str, rest: str) -> str:
        """What is wrong with a line, if anything."""
        if keyword == "attribute":
            return self._take_attribute(rest)
        if keyword in ("input", "inputs", "output", "outputs"):
            known = {name.casefold(): name for name in self.attributes}
            names = [
                n if n in self.attributes else known.get(n.casefold(), n) for n in _items(rest)
            ]
            self.roles.setdefault(keyword.removesuffix("s"), []).extend(names)
            unknown = [name for name in names if name not in self.attributes]
            return f"names “{shorten(unknown[0])}”, which no @attribute declares" if unknown else ""
        if keyword == "data":
            return "comes before any @attribute"
        return "" if keyword == "relation" else "is no @attribute, @inputs, @outputs or @data line"

    def _take_attribute(self, rest: str) -> str:
        for found in filter(None, (ATTRIBUTE.fullmatch(rest), SPACED_NAME.fullmatch(rest))):
            name, declaration = _unquoted(found[1]), _declaration(found[2])
            if name in self.attributes and declaration:
                return f"declares “{shorten(name)}” a second time"
            if name and declaration:
                self.attributes[name] = declaration
                return ""
        return "needs a name and a type: numeric, real, integer, string, date or {a, list}"

    def declarations(self) -> list[Declaration]:
        """What each attribute declares, with the role that KEEL gives it."""
        inputs, outputs = set(self.roles.get("input", [])), self.roles.get("output", [])

        def is_input(name: str) -> bool | None:
            if name in outputs:
                return None if name == outputs[0] else False
            return name in inputs if inputs and outputs else None

        return [found._replace(is_input=is_input(n)) for n, found in self.attributes.items()]


def _declaration(text: str) -> Declaration | None:
    if listed := re.fullmatch(r"\{(.*)\}\s*(?:%.*)?", text):
        labels = tuple(dict.fromkeys(_items(listed[1])))
        return Declaration("category", labels) if labels else None
    word = re.split(r"[\s\[(%]", text, maxsplit=1)[0].lower()
    return Declaration(KINDS[word]) if word in KINDS else None


def _items(text: str) -> list[str]:
    return [item for item in map(_unquoted, BETWEEN_COMMAS.findall(text)) if item]


def _unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = text.startswith(("'", '"')) and re.fullmatch(QUOTED, text)
    return ESCAPE.sub(_unescaped, text[1:-1]).replace("\0", "").strip() if is_quoted else text


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 1:
        return {"t": "\t", "n": "\n", "r": "\r"}.get(code, code)
    return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))


def _rows(
    text: bytes, layout: Layout, declarations: list[Declaration], weights: list[float]
) -> Iterator[Row]:
    """Rows that may have quotes, tabs, a comment or sparse braces. Each adds to `weights`."""
    # A sparse row leaves out zeros, and the zero of a category is its first label.
    zeros = [declared.labels[0] if declared.labels else "0" for declared in declarations]
    for number, line in islice(enumerate(split_lines(text), 1), layout.start - 1, None):
        content = BEFORE_COMMENT.findall(line)[0].strip() if "%" in line else line.strip()
        if not content or number in layout.options.skip:
            continue
        cells, weight = _cells(content, zeros)
        if len(cells) != len(zeros):
            raise InputError(
                f"Line {number} is not a row of {len(zeros)} values. Check its commas and quotes."
            )
        weights.append(weight)
        yield Row(number, cells)


def _cells(content: str, zeros: list[str]) -> tuple[list[str], float]:
    """The values in a row, and its weight."""
    weight = WEIGHT.search(content) if content.endswith("}") else None
    if weight:
        content = content[: weight.start()].rstrip().removesuffix(",").rstrip()
    if content.startswith("{") and content.endswith("}"):
        cells = _sparse_cells(content[1:-1].strip(), zeros)
    else:
        values = BETWEEN_COMMAS.findall(content)
        if BETWEEN_COMMAS.sub("", content):
            return [], 1  # something follows a closing quote
        if len(values) < len(zeros) and "," not in re.sub(QUOTED, "", content):
            values = BETWEEN_SPACES.findall(content)
        cells = [_unquoted(value) for value in values]
    return cells, float(weight[1]) if weight else 1.0


def _sparse_cells(content: str, zeros: list[str]) -> list[str]:
    """Empty if the row is broken."""
    cells, at = zeros.copy(), 0
    while at < len(content):
        item = SPARSE_ITEM.match(content, at)
        if not item or int(item[1]) >= len(cells):
            return []
        cells[int(item[1])], at = _unquoted(item[2]), item.end()
    return cells
