"""Hand a file or a frame to the reader of its format."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.limits import MEGABYTE, limit, require_size
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.raw_table import RawTable
from fuzzyweb.engine.tables.readers import columnar, compression, statistical, workbook
from fuzzyweb.engine.tables.readers.cleaning import clean
from fuzzyweb.engine.tables.readers.folds.archives import FoldArchive, zip_of_folder
from fuzzyweb.engine.tables.readers.folds.joining import read_folds
from fuzzyweb.engine.tables.readers.frames import read_frame
from fuzzyweb.engine.tables.readers.text.arff import is_arff, read_arff
from fuzzyweb.engine.tables.readers.text.delimited import read_delimited
from fuzzyweb.engine.tables.readers.text.encoding import to_utf8

LIGHT_BYTES = 2 * MEGABYTE


def read_source(source: Any, options: Options) -> RawTable:
    """The cells of a path, of the bytes of a file, or of a frame."""
    if isinstance(source, str | os.PathLike):
        source = load(Path(source))
    if not isinstance(source, bytes):
        return read_frame(source)
    require_size(len(source))
    if archive := FoldArchive.of(source):
        require_size(unpacked_size(source, limit("megabytes") * MEGABYTE), "The unpacked file")
        return read_folds(archive, lambda part: clean(_read_file(part, options), options))
    return _read_file(source, options)


def _read_file(source: bytes, options: Options) -> RawTable:
    # The contents tell the format, since names such as .dat, .data and .xls mean anything.
    data = compression.decompressed(source)
    if columnar.format_of(data):
        return columnar.read_columnar(data)
    if statistical.format_of(data):
        return statistical.read_statistical(data, options)
    if workbook.is_workbook(data):
        return workbook.read_workbook(data, options)
    text, encoding, notes = to_utf8(data, options.encoding, options.code_page)
    raw = read_arff(text, options) if is_arff(text) else read_delimited(text, options)
    return replace(raw, origin=replace(raw.origin, encoding=encoding)).with_notes(*notes)


def is_heavy(data: bytes) -> bool:
    """Whether reading a file may take longer than a page should. Packed formats can be tiny."""
    return unpacked_size(data, LIGHT_BYTES) > LIGHT_BYTES


def unpacked_size(data: bytes, most: int) -> int:
    """About how large a file is once all in it is unpacked, or any size above `most` if it is more.

    A damaged file counts with its own size, since it is refused quickly.
    """
    if len(data) > most or not (archive := FoldArchive.of(data)):
        return _size_of_file(data, most)
    if archive.size > most:
        return archive.size
    size = 0
    with suppress(InputError):
        for path in archive.paths:
            if size <= most:
                size += _size_of_file(archive.read(path), most - size + 1)
    return size


def _size_of_file(data: bytes, most: int) -> int:
    if len(data) > most:
        return len(data)
    with suppress(InputError):
        data = compression.decompressed(data, most)
    sizes = [len(data), columnar.unpacked_size(data), statistical.unpacked_size(data)]
    if workbook.is_binary(data):
        sizes.append(LIGHT_BYTES + 1)
    return max(*sizes, workbook.unpacked_size(data, most))


def load(path: Path) -> bytes:
    """The bytes of a file, or a zip file of the published folds in a folder."""
    try:
        if path.is_dir():
            return zip_of_folder(path)
        size = path.stat().st_size
        require_size(size)
        with path.open("rb") as file:
            # A pipe has no size, so it is read to just past the limit.
            return file.read(size if path.is_file() else limit("megabytes") * MEGABYTE + 1)
    except OSError as error:
        raise InputError(f"“{path}” cannot be read: {error.strerror}.") from None
