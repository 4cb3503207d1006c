"""A text file's bytes as UTF-8."""

import logging
import re
from codecs import BOM_UTF8, iterdecode
from typing import NamedTuple

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.spellings import shorten

FORMATS = (
    "CSV or other separated text (also compressed), a workbook, ARFF, KEEL, Parquet, Feather, "
    "Stata, SPSS or SAS"
)
GUESS = "windows-1252"
CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]|\x00\x00")
DOS_END = b"\x1a"
OTHER_TEXT = re.compile(
    rb"\s*(?:%PDF|<\?xml|<!doctype|<html|<svg|\{\\rtf|\{\s*\"|\[\s*[{\[])", re.I
)
BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
WORD = re.compile(rb'[^\s,;"]*')
WORDS_SEARCHED = 200
PIECE_BYTES = 1 << 16

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # what it warns of is refused below


class Decoded(NamedTuple):
    text: str
    encoding: str
    is_whole: bool  # whether every byte meant something in that encoding

    @property
    def is_unicode(self) -> bool:
        """Whether the bytes showed their own encoding, so that none had to be guessed."""
        return self.is_whole and self.encoding.startswith("utf")


class Recoded(NamedTuple):
    text: bytes  # in UTF-8
    encoding: str  # that it was in
    notes: list[str]


def decode(data: bytes, *likely: str) -> Decoded:
    """Turn any bytes into text: by their byte-order mark, or the first encoding that fits.

    Args:
        data: The bytes of a file.
        likely: The encodings to try before UTF-8 and Windows-1252.
    """
    from bs4 import UnicodeDammit  # It takes a twentieth of a short command's time to import.

    found = UnicodeDammit(data, user_encodings=[*likely, "utf-8", GUESS])
    text = found.unicode_markup or ""
    is_whole = not (text and found.contains_replacement_characters)
    return Decoded(text, found.original_encoding or GUESS, is_whole)


def to_utf8(data: bytes, encoding: str | None, code_page: str | None = None) -> Recoded:
    """What `recode` gives for a table's file. One that is not text is refused."""
    recoded = recode(data, encoding, code_page)
    require_text(recoded.text)
    return recoded


def recode(data: bytes, encoding: str | None, code_page: str | None = None) -> Recoded:
    """A text file in UTF-8, with a note if its encoding is a guess.

    Args:
        data: Its bytes.
        encoding: The encoding that the user gave, if any.
        code_page: The one to assume for text that is not Unicode, in place of a guess.
    """
    notes = []
    if encoding:
        text = _recoded(data, encoding)
    elif _is_utf8(data):
        text = data
        encoding = "utf-8"
    else:
        found = decode(data, code_page or GUESS)
        if not found.is_whole:
            require_text(data)
            raise InputError("The file is not in UTF-8, UTF-16 or Windows-1252. Set its encoding.")
        encoding = found.encoding
        text = found.text.encode()
        if not found.is_unicode and encoding != (code_page or "").lower():
            words = (word.decode(encoding, "replace") for word in words_beyond_ascii(data))
            notes.append(
                f"The file is not in UTF-8, so its encoding was guessed as {encoding.title()}. "
                f"If {', '.join(f'“{shorten(word)}”' for word in words)} looks wrong, set the "
                "encoding."
            )
    return Recoded(text.removeprefix(BOM_UTF8).removesuffix(DOS_END), encoding, notes)


def _is_utf8(data: bytes) -> bool:
    """Decoded in pieces, so that a large file is never copied."""
    pieces = (data[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES))
    try:
        for _ in iterdecode(pieces, "utf-8"):
            pass
    except UnicodeError:
        return False
    return True


def words_beyond_ascii(data: bytes, most: int = 3) -> list[bytes]:
    """The first few different words that read differently from one encoding to the next."""
    words: dict[bytes, None] = {}
    end = 0
    for _ in range(WORDS_SEARCHED):
        if len(words) == most or not (found := BEYOND_ASCII.search(data, end)):
            break
        at = found.start()
        before = WORD.findall(data[max(end, at - 40) : at][::-1])[0][::-1]
        rest = WORD.findall(data[at : at + 80])[0]
        words[before + rest], end = None, at + len(rest)
    return list(words)


def _recoded(data: bytes, encoding: str) -> bytes:
    try:
        return data.decode(encoding).encode()
    except UnicodeError:
        raise InputError(f"The file is not in the encoding “{encoding}”.") from None
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding named “{shorten(encoding)}”.") from None


def require_text(data: bytes) -> None:
    """Refuse bytes that are a picture, a document or other data, or that hold a NUL."""
    if CONTROL.search(data, 0, 4096) or OTHER_TEXT.match(data):
        raise InputError(
            "The file is not a table: it looks like a picture, a document, an archive or other "
            f"data. Use {FORMATS}."
        )
    if (at := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, at) + 1
        raise InputError(
            f"Line {line} holds a NUL character, so the file is damaged, is not text, or is UTF-16 "
            "with no byte-order mark."
        )
