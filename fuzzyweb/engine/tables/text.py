"""A text file's bytes as UTF-8."""

import re

from fuzzyweb.engine.errors import InputError

CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
OTHER_TEXT = re.compile(
    rb"\s*(?:%PDF|<\?xml|<!doctype|<html|<svg|\{\\rtf|\{\s*\"|\[\s*[{\[])", re.I
)


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text, and the encoding that it was in."""
    if encoding or not data.isascii():
        from bs4 import UnicodeDammit

        decoded = UnicodeDammit(
            data, [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"]
        )
        if encoding and decoded.original_encoding != encoding.lower():
            raise InputError(f"The file is not in the encoding “{encoding}”.")
        encoding, data = decoded.original_encoding, (decoded.unicode_markup or "").encode()
    if CONTROL.search(data, 0, 4096) or b"\0" in data or OTHER_TEXT.match(data):
        raise InputError(
            "The file is not a table: it looks like a picture, a document or other data. "
            "Use CSV or other separated text, a workbook, ARFF, KEEL or Parquet."
        )
    return data, encoding or "utf-8"
