"""A fingerprint of the rows that a model has learned from, by which it knows them again.

It keeps the smallest of the rows' hashes (a bottom-k sketch: Cohen and Kaplan, 2007). Those are a
random sample of the rows, and the same rows are in it whatever table they turn up in.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.model.parts import part
from fuzzyweb.engine.tables.equal_rows import row_digests
from fuzzyweb.engine.tables.table import Column

MOST_HASHES = 256
ODDS_AGAINST_CHANCE = 1000


@part
class LearnedRows:
    """The rows of one fit, each as its cells of the model's first `n_inputs` and its target."""

    n_rows: Annotated[int, Field(ge=1)]
    n_inputs: Annotated[int, Field(ge=1)]
    # The share of the rows that have a copy. About as many new rows will equal one of them by
    # chance (Good, 1953).
    repeated: Annotated[float, Field(ge=0, le=1)]
    hashes: Annotated[str, Field(pattern="^([0-9a-f]{16})+$")]  # of 64 bits each, in order

    @classmethod
    def of(cls, columns: Sequence[Floats], target: Floats) -> Self:
        hashes, copies = np.unique(_hashes(columns, target), return_counts=True)
        repeated = float(copies[copies > 1].sum() / len(target))
        smallest = hashes[:MOST_HASHES].astype(">u8").tobytes().hex()
        return cls(len(target), len(columns), round(repeated, 4), smallest)

    def are_among(self, columns: Sequence[Floats], target: Floats) -> bool:
        """Whether these rows hold all the learned ones, or more of them than chance explains."""
        own = np.frombuffer(bytes.fromhex(self.hashes), ">u8")
        hashes = _hashes(columns[: self.n_inputs], target)
        comparable = np.unique(hashes if len(own) < MOST_HASHES else hashes[hashes <= own[-1]])
        n_known = int(np.isin(comparable, own).sum())
        chance = max(self.repeated, 3 / self.n_rows)  # the rule of three, for what was never seen
        return n_known == len(own) or _is_beyond_chance(n_known, len(comparable), chance)


def _hashes(columns: Sequence[Floats], target: Floats) -> Ints:
    return row_digests([Column("", "number", cells) for cells in (*columns, target)])


def _is_beyond_chance(hits: int, tries: int, chance: float) -> bool:
    """By the likelihood ratio of the share that was seen to the share that chance gives."""
    if hits <= chance * tries:
        return False
    share = hits / tries
    evidence = hits * math.log(share / chance)
    if hits < tries:
        evidence += (tries - hits) * math.log((1 - share) / (1 - chance))
    return evidence > math.log(ODDS_AGAINST_CHANCE)
