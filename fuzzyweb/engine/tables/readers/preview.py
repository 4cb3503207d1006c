"""The start of a file as it stands, to help somebody correct a reading that went wrong."""

import re
from collections.abc import Iterator
from typing import Any

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.readers import columnar, compression, statistical, workbook
from fuzzyweb.engine.tables.readers.folds.archives import FoldArchive
from fuzzyweb.engine.tables.readers.text.arff import is_arff
from fuzzyweb.engine.tables.readers.text.encoding import decode, require_text, words_beyond_ascii

LINE = re.compile(rb"([^\r\n]*)(?:\r\n?|\n|$)")
LINES = 12
START_LETTERS = 1 << 16


def preview(data: bytes, encoding: str | None = None) -> dict[str, Any]:
    """What can be told of a file without reading its table.

    Returns:
        The `options` that bear on its format, and its `sheets` or its first `lines`. Text that is
        not Unicode also has `words` that depend on the encoding, with a character for each byte.
    """
    try:
        if archive := FoldArchive.of(data):
            data = archive.read(archive.pairs()[0][0])
        data = compression.decompressed(data)
    except InputError:
        return {"options": []}
    if columnar.format_of(data):
        return {"options": ["missing"]}
    if statistical.format_of(data):
        return {"options": ["encoding", "missing"]}
    if workbook.is_workbook(data):
        return preview_of_workbook(workbook.sheet_names(data))
    return _preview_of_text(data, encoding)


def preview_of_workbook(sheets: list[str]) -> dict[str, Any]:
    """The same, for a workbook whose sheets are known."""
    options = ["sheet", "header", "skip", "decimal", "missing"] if sheets else []
    return {"options": options, "sheets": sheets}


def lines_of(data: bytes) -> Iterator[bytes]:
    """The lines of a text file, which may be compressed. Any other file has none."""
    if "lines" in preview(data) and not FoldArchive.of(data):
        text = compression.decompressed(data)
        yield from (line[1] for line in LINE.finditer(text))


def _preview_of_text(data: bytes, encoding: str | None) -> dict[str, Any]:
    found = decode(data, encoding or "utf-8")
    start = found.text[:START_LETTERS].encode(errors="replace")
    try:
        require_text(start)
    except InputError:  # UTF-16 with no byte-order mark looks like this too
        return {"options": ["encoding"] if b"\0" in start else []}
    layout = ["skip"] if is_arff(start) else ["header", "skip", "separator", "decimal"]
    words = [] if found.is_unicode else words_beyond_ascii(data)
    return {
        "options": [*layout, "encoding", "missing"] if start.strip() else [],
        "lines": [shorten(line.decode(), 300) for line in start.splitlines()[:LINES]],
        "words": [word.decode("latin-1") for word in words if b"\0" not in word],
    }
