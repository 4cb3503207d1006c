"""Users' words as identifiers and comments, which can never be read as code."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

LONGEST_NAME = 50  # PostgreSQL and MATLAB keep 63 characters


class Names:
    """Makes identifiers that differ from each other and from `reserved`, in any letter case."""

    WORD = "[A-Za-z0-9]+"

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = set(map(_key, reserved))
        self._uses: Counter[str] = Counter()

    def new(self, words: str) -> str:
        letters = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(self.WORD, letters))[:LONGEST_NAME]
        name = stem = stem if stem[:1].isalpha() else f"v{stem}"
        while _key(name) in self._taken:
            self._uses[stem] += 1
            name = f"{stem}_{self._uses[stem] + 1}"
        self._taken.add(_key(name))
        return name


class HyphenatedNames(Names):
    """For .fis, which allows a hyphen. A space in a term's name would stop Octave."""

    WORD = "[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*"


def _key(name: str) -> str:
    return name.lower().replace("-", "")  # fuzzylite drops hyphens as it reads a name.


def one_line(text: str) -> str:
    """Text that cannot leave the comment, or the line, that it is put in."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def comment(mark: str, text: str) -> str:
    return f"{mark} {one_line(text)}"
