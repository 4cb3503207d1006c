"""Name some of many columns, labels or lines in a message."""

from collections.abc import Iterable, Sequence

from fuzzyweb.engine.tables.cells.spellings import shorten

MOST_NAMED = 4


def first_few(words: Sequence[str], most: int = MOST_NAMED) -> str:
    """Such as "a, b and c", or "a, b, c and 7 more" if there are over `most`."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(name: str) -> str:
    """A name in quotation marks, cut short if it is very long."""
    return f"“{shorten(name, 80)}”"


def listed_names(names: Iterable[str]) -> str:
    """The first few, each in quotation marks."""
    return first_few([quoted(name) for name in names])
