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
from fuzzyweb.engine.tables.table import Column, Table

MOST_HASHES = 256
ODDS_AGAINST_CHANCE = 1000


@part
class Sketch:
    # The share of the rows that have a copy. About as many new rows will equal one of them by
    # chance (Good, 1953).
    chance: Annotated[float, Field(gt=0, le=1)]
    hashes: Annotated[str, Field(pattern="^([0-9a-f]{16})+$")]  # of 64 bits each, in order

    @classmethod
    def of(cls, hashes: Ints) -> Self:
        distinct, copies = np.unique(hashes, return_counts=True)
        n_repeated = max(copies[copies > 1].sum(), 3)  # the rule of three, for what was never seen
        smallest = distinct[:MOST_HASHES].astype(">u8").tobytes().hex()
        return cls(min(float(n_repeated / len(hashes)), 1.0), smallest)

    def lies_within(self, hashes: Ints) -> bool:
        return bool(np.isin(self._kept, hashes[hashes <= self._kept[-1]]).all())

    def overlaps(self, hashes: Ints) -> bool:
        """Whether more of these rows are known than chance explains."""
        is_complete = len(self._kept) < MOST_HASHES
        comparable = np.unique(hashes if is_complete else hashes[hashes <= self._kept[-1]])
        n_known = int(np.isin(comparable, self._kept).sum())
        return _is_beyond_chance(n_known, len(comparable), self.chance)

    @property
    def _kept(self) -> Ints:
        return np.frombuffer(bytes.fromhex(self.hashes), ">u8").astype(np.uint64)


@part
class LearnedRows:
    """The rows of one fit.

    All their `columns` tell rows apart best. The cells that the model itself reads, of its first
    `n_inputs` and its target, are still there when a column has been dropped or renamed.
    """

    columns: Annotated[tuple[str, ...], Field(min_length=1)]
    by_columns: Sketch
    n_inputs: Annotated[int, Field(ge=1)]
    by_cells: Sketch

    @classmethod
    def of(cls, table: Table, cells: Sequence[Floats], target: Floats) -> Self:
        names = (*table.input_names, table.target or "")
        by_columns = Sketch.of(row_digests([table[name] for name in names]))
        return cls(names, by_columns, len(cells), Sketch.of(_hashes(cells, target)))

    def are_among(self, table: Table, cells: Sequence[Floats], target: Floats) -> bool:
        """Whether a table holds all the learned rows, or more of them than chance explains."""
        sketch, hashes = self.by_cells, _hashes(cells[: self.n_inputs], target)
        if sketch.overlaps(hashes):
            return True
        if all(name in table for name in self.columns):
            sketch, hashes = self.by_columns, row_digests([table[name] for name in self.columns])
        return sketch.overlaps(hashes) or sketch.lies_within(hashes)


def _hashes(cells: Sequence[Floats], target: Floats) -> Ints:
    return row_digests([Column("", "number", each) for each in (*cells, target)])


def _is_beyond_chance(hits: int, tries: int, chance: float) -> bool:
    """By the likelihood ratio of the share that was seen to the share that chance gives."""
    if hits <= chance * tries:
        return False
    share = hits / tries
    evidence = hits * math.log(share / chance)
    if hits < tries:
        evidence += (tries - hits) * math.log((1 - share) / (1 - chance))
    return evidence > math.log(ODDS_AGAINST_CHANCE)
