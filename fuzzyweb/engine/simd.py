"""Vectors of a fixed width, which a kernel keeps in the processor's vector registers.

numba vectorises a loop only if its running sums live in memory, which costs a load and a store at
each step. These are LLVM's own vectors, which it maps to whatever registers the processor has.
They make the searches' inner loops about twice as fast: see `python -m benchmarks simd`.

    table = aligned_zeros(rows, WIDTH)
    sums = broadcast(0, WIDTH)
    for row in range(rows):
        sums = sums + maximum(load(table, row, WIDTH), 0)
    store(table, 0, sums)

Vectors of floats take + - * /, `maximum`, `minimum` and `above`, with each other and with numbers,
and also `abs` and `total`. Comparing them by > or == gives a mask for `where`.
Vectors of 64-bit words take & | ^. There is no +=, since numpy would change the vector in place.
A width must be a constant, and nothing checks an index.

This module is the whole interface, written in numpy, and is what runs outside a kernel or under
`NUMBA_DISABLE_JIT=1`. `compiling.vectors` tells numba how to compile it.
"""

from typing import Any

import numpy as np

from fuzzyweb.engine.arrays import Floats

CACHE_LINE = 64  # bytes


def aligned_zeros(rows: int, width: int, dtype: Any = np.float32) -> Floats:
    """A table of zeros that starts on a cache line, where `load` and `store` take half the time."""
    spare = np.zeros(rows * width + CACHE_LINE // 4, dtype)
    start = -np.int64(spare.ctypes.data) % CACHE_LINE // spare.itemsize
    return spare[start : start + rows * width].reshape(rows, width)


def broadcast(value: Any, width: int) -> Any:
    """A vector that holds `value` `width` times: a `np.uint64` as it is, a number as float32."""
    return np.full(width, value, np.uint64 if isinstance(value, np.uint64) else np.float32)


def load(table: np.ndarray, row: Any, width: int) -> Any:
    """Row `row` of a C-contiguous `table` of any shape, taken as rows of `width` values."""
    return table.reshape(-1, width)[row].copy()


def store(table: np.ndarray, row: Any, vector: Any) -> None:
    """Write `vector` where `load` would read it."""
    table.reshape(-1, len(vector))[row] = vector


def maximum(left: Any, right: Any) -> Any:
    """The larger of two floats or vectors, element by element; `right` where either is NaN."""
    return np.where(left > right, left, right)[()]


def minimum(left: Any, right: Any) -> Any:
    """The smaller of two floats or vectors, element by element; `right` where either is NaN."""
    return np.where(left < right, left, right)[()]


def above(value: Any, floor: Any) -> Any:
    """`value` where it is above `floor`, and 0 elsewhere, for a float or a vector."""
    return np.where(value > floor, value, 0)[()]


def where(mask: Any, chosen: Any, otherwise: Any) -> Any:
    """The vector `chosen` where `mask` holds, and elsewhere the vector or number `otherwise`."""
    return np.where(mask, chosen, otherwise)


def total(vector: Any) -> Any:
    """The sum of a vector whose width is a power of two."""
    return vector.sum()
