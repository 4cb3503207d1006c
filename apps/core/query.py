"""Ids and positions in an address or a form, where any text may stand."""

from collections.abc import Iterable

MOST_DIGITS = 18  # which fit in the 64 bits that a database compares


def whole_number(text: str | None) -> int | None:
    """The number that the text spells in digits, if it does."""
    return int(text) if text and text.isdecimal() and len(text) <= MOST_DIGITS else None


def whole_numbers(texts: Iterable[str]) -> list[int]:
    """Those of the texts that are whole numbers."""
    return [number for number in map(whole_number, texts) if number is not None]
