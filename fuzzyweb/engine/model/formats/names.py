"""Users' words as identifiers and comments, which can never be read as code."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

LONGEST_NAME = 50  # PostgreSQL and MATLAB keep 63 characters


class Names:
    """Makes identifiers that differ from each other and from `reserved`, in any letter case."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {word.lower() for word in reserved}
        self._uses: Counter[str] = Counter()

    def new(self, words: str) -> str:
        letters = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[A-Za-z0-9]+", letters))[:LONGEST_NAME]
        name = stem = stem if stem[:1].isalpha() else f"v{stem}"
        while name.lower() in self._taken:
            self._uses[stem] += 1
            name = f"{stem}_{self._uses[stem] + 1}"
        self._taken.add(name.lower())
        return name


def one_line(text: str) -> str:
    """Text that cannot leave the comment, or the line, that it is put in."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def comment(mark: str, text: str) -> str:
    return f"{mark} {one_line(text)}"
