"""Numbers and conditions in words. All of it is plain text, which a page must escape."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats


class Phrase(NamedTuple):
    """A condition in words: "age is high (fully from 60, partly above 45)"."""

    subject: str  # "age"
    words: str  # "high"
    numbers: str = ""  # "fully from 60, partly above 45"
    is_named: bool = True  # whether `words` are a term's name, which can stand without the numbers
    labels: tuple[str, ...] = ()  # the categories that `words` list
    excludes: bool = False  # whether it holds for all but those

    @classmethod
    def of_labels(cls, subject: str, labels: Sequence[str], excludes: bool) -> "Phrase":
        if len(labels) > 2 and not any(", " in label for label in labels):
            words = f"none of {listed(labels)}" if excludes else listed(labels, "or")
        elif excludes:
            words = ("not " if len(labels) == 1 else "neither ") + " nor ".join(labels)
        else:
            words = " or ".join(labels)
        return cls(subject, words, labels=tuple(labels), excludes=excludes)

    def shortened(self, most: int | None, rank: Callable[[str], float] = lambda _: 0) -> "Phrase":
        """Cut a long list of categories to those of the highest rank: "a, b or 7 others"."""
        if most is None or len(self.labels) <= most:
            return self
        kept = set(sorted(self.labels, key=rank, reverse=True)[: most - 1])
        rest = f"{len(self.labels) - len(kept):,} others"
        labels = [*(label for label in self.labels if label in kept), rest]
        return self._replace(words=self.of_labels("", labels, self.excludes).words)

    def text(self, with_numbers: bool = True) -> str:
        if self.numbers and (with_numbers or not self.is_named):
            return f"{self.subject} is {self.words} ({self.numbers})"
        return f"{self.subject} is {self.words}"


def number(value: float, digits: int = 4) -> str:
    """Round to significant digits, but keep all the digits before the decimal point."""
    if "e" not in (text := f"{value + 0.0:,.{digits}g}"):
        return text
    rounded = float(text)
    if not 1e-6 <= abs(rounded) < 1e15:
        return f"{value + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(rounded))))
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def rounded(values: Floats, digits: int | Floats) -> Floats:
    """Round many values as `number` does one, so that fewer differ and have to be worded."""
    powers = np.floor(np.log10(np.abs(values).clip(1e-100, 1e100)))
    scales = 10 ** np.maximum(0, digits - 1 - powers)
    return np.round(values * scales) / scales


def signed(value: float, digits: int = 4) -> str:
    return ("-" if value < 0 else "+") + number(abs(value), digits)


def factor_words(factor: float, digits: int) -> str:
    """With more digits near 1, so that a small change never reads as none."""
    change = abs(factor - 1)
    needed = 1 - math.floor(math.log10(change / 2)) if 1e-12 < change < 1 else 0
    return number(factor, max(digits, needed))


def number_within(value: float, spread: float, least: int = 4) -> str:
    """Round a value with enough digits to place it among values that differ by `spread`."""
    if abs(value) < 1e-12 * spread:  # the rounding error of a zero
        return "0"
    spreads = min(abs(value) / spread, 1e15)
    return number(value, min(15, max(least, least - 1 + math.ceil(math.log10(spreads)))))


def rounded_within(values: Floats, spread: float, least: int = 4) -> Floats:
    """Round many values as `number_within` does one."""
    spreads = (np.abs(values).clip(0, 1e100) / spread).clip(1e-12, 1e15)
    digits = (least - 1 + np.ceil(np.log10(spreads))).clip(least, 15)
    return np.where(np.abs(values) < 1e-12 * spread, 0.0, rounded(values, digits))


def percent(share: float) -> str:
    """Whole percents, with more digits near the ends, so that rare never reads as never."""
    nearest_end = 100 * min(share, 1 - share)
    if nearest_end >= 9.5 or nearest_end <= 0:
        return f"{share:.0%}"
    scale = 10.0 ** min(4, max(1, -math.floor(math.log10(nearest_end))))
    return f"{round(100 * float(share) * scale) / scale:g}%"


def percentages(shares: Floats) -> Floats:
    """The figures that `percent` shows for many shares."""
    nearest_end = (100 * np.minimum(shares, 1 - shares)).clip(1e-9, None)
    decimals = np.where(nearest_end >= 9.5, 0, -np.floor(np.log10(nearest_end)).clip(-4, -1))
    scales = 10.0**decimals
    return np.round(100 * shares * scales) / scales


def listed(words: Sequence[str], joiner: str = "and") -> str:
    """Join words as a sentence does: "a, b and c"."""
    return f" {joiner} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def stretches(edges: Sequence[str]) -> list[str]:
    """The bins around one or more edges: "under 5", "5 to under 8" and "8 or more"."""
    between = (f"{low} to under {high}" for low, high in pairwise(edges))
    return [f"under {edges[0]}", *between, f"{edges[-1]} or more"]


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 rule" and "1,200 rules"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
