"""A table inside gzip, bzip2, xz or zip."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.limits import MEGABYTE, limit, require_size

ZIP = b"PK\x03\x04"
OPENERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
PACKED = re.compile(r"(\.[a-z]+)\.(?:gz|bz2|xz|zip)$", re.IGNORECASE)
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype", "content.xml", "xl/workbook.xml"}
NO_TABLE = re.compile(
    r"(?:\.|~\$).*|desktop\.ini|thumbs\.db|icon\r"  # what a system or an open workbook leaves
    r"|(?:read[ _-]?me[^.]*|licen[cs]e(?:-[^.]*)?)(?:\.txt|\.rst)?"
    r"|.*\.(?:md|pdf|html?|docx?|png|jpe?g|names)",
    re.IGNORECASE,
)
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile, RuntimeError, ValueError)


def decompressed(data: bytes, most: int | None = None) -> bytes:
    """The file inside a compressed one, and any other file as it is.

    Args:
        data: The bytes of a file.
        most: Stop one byte after so many. By default, a file past the limit is refused.
    """
    with refusing_damage():
        if not (file := _open(data)):
            return data
        with file:
            inner = file.read((most or limit("megabytes") * MEGABYTE) + 1)
    if most is None:
        require_size(len(inner), "The unpacked file")
    return inner


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Turn what a library raises about a broken archive into a refusal."""
    try:
        yield
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(
            f"The file cannot be unpacked: it is damaged or protected by a password ({error})."
        ) from None


def table_name(filename: str) -> str:
    """A file's name without its extensions: "flights" for "flights.csv.xz"."""
    return PurePosixPath(PACKED.sub(r"\1", filename)).stem


def may_be_table(path: str) -> bool:
    """Whether a file in an archive or a folder could hold data, by its name."""
    return not path.endswith("/") and not NO_TABLE.fullmatch(PurePosixPath(path).name)


def tables_in(archive: ZipFile) -> list[str]:
    """The files that could hold data. The parts of a workbook are none."""
    names = archive.namelist()
    return [] if WORKBOOK_PARTS.intersection(names) else list(filter(may_be_table, names))


def _open(data: bytes) -> IO[bytes] | None:
    for start, opener in OPENERS.items():
        if re.match(start, data):
            return opener(io.BytesIO(data))
    if not data.startswith(ZIP):
        return None
    archive = ZipFile(io.BytesIO(data))
    if WORKBOOK_PARTS.intersection(archive.namelist()):
        return None
    names = tables_in(archive)
    if len(names) != 1:
        listed = ", ".join(f"“{shorten(name)}”" for name in names[:5])
        holds = f"{len(names):,} files, such as {listed}" if names else "no table"
        raise InputError(
            f"The zip archive holds {holds}. It must hold exactly one table, or pairs of training"
            " and test files."
        )
    return archive.open(names[0])
