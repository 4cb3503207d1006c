"""Numbers as the files of other fuzzy tools write them."""

import math
import re

from fuzzyweb.engine.model.formats.systems.description import LineError
from fuzzyweb.engine.tables.cells.spellings import shorten

LARGEST = 1e100  # so that sums and products of a model's numbers stay finite

_DIGITS = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_PLAIN = re.compile(rf"[-+]?(?:{_DIGITS}|inf|infinity|nan)", re.IGNORECASE | re.ASCII)
_OF_PI = re.compile(rf"([-+]?)(?:({_DIGITS})\*)?pi(?:/({_DIGITS}))?")  # as in MATLAB's own examples


def number(word: str, line: int, largest: float = LARGEST) -> float:
    if _PLAIN.fullmatch(word):
        value = float(word)
    elif (found := _OF_PI.fullmatch(word)) and float(found[3] or 1):
        value = float(found[1] + (found[2] or "1")) * math.pi / float(found[3] or 1)
    else:
        raise LineError(line, f"“{shorten(word)}” is not a number.")
    if largest < abs(value) < math.inf:
        raise LineError(line, f"A number may be {largest:g} at most.")
    return value


def numbers(text: str, line: int) -> tuple[float, ...]:
    return tuple(number(word, line) for word in text.split())


def number_range(text: str, line: int) -> tuple[float, float]:
    ends = numbers(text, line)
    if len(ends) != 2 or not ends[0] <= ends[1]:
        raise LineError(line, "A range needs two numbers, the lower one first.")
    if 0 < ends[1] - ends[0] < 1 / LARGEST:
        raise LineError(line, f"A range must be at least {1 / LARGEST:g} wide.")
    return ends[0], ends[1]
