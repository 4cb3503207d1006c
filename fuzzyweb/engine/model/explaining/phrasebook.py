"""Texts for many rows, kept as the numbers of the phrases that they are made of."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Ints

BLANK = 0  # the number of the empty phrase


class Phrasebook:
    """Each phrase is worded once, however many rows have it."""

    def __init__(self) -> None:
        self.phrases = [""]
        self._numbers = {"": BLANK}
        self._by_topic: dict[Hashable, dict[Any, int]] = defaultdict(dict)

    def number(self, phrase: str) -> int:
        if phrase not in self._numbers:
            self._numbers[phrase] = len(self.phrases)
            self.phrases.append(phrase)
        return self._numbers[phrase]

    def numbers(self, topic: Hashable, values: np.ndarray, words: Callable[[Any], str]) -> Ints:
        """The number of each value's words. One topic must always come with the same `words`."""
        distinct, positions = np.unique(values, return_inverse=True)
        known, keys = self._by_topic[topic], distinct.tolist()
        known.update({key: self.number(words(key)) for key in keys if key not in known})
        return np.array([known[key] for key in keys], np.int64)[positions]

    def text(self, numbers: Ints) -> str:
        return "".join([self.phrases[number] for number in numbers.tolist()])
