"""To and from Arrow's arrays by their buffers, since its own ways import pandas, which is slow."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables.cells.spellings import Spellings


def floats(numbers: pa.ChunkedArray) -> Floats:
    """The numbers, with NaN for null."""
    if numbers.type != pa.float64():
        numbers = numbers.cast(pa.float64(), safe=False)
    return _copied(numbers.chunks, np.empty(len(numbers)), np.nan)


def numbers(values: np.ndarray) -> pa.Array:
    """An array of numbers, with null for NaN."""
    is_known = np.packbits(values == values, bitorder="little")
    buffers = [pa.py_buffer(is_known), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def strings(texts: Sequence[str]) -> pa.Array:
    """An array of text."""
    joined = "".join(texts)
    sizes = np.fromiter(map(len, texts if joined.isascii() else map(str.encode, texts)), np.int32)
    offsets = pa.py_buffer(np.cumulative_sum(sizes, dtype=np.int32, include_initial=True))
    return pa.StringArray.from_buffers(len(texts), offsets, pa.py_buffer(joined.encode()))


def spellings(cells: pa.ChunkedArray, spell: Callable[[Any], str] = str) -> Spellings:
    """The cells as text, with a blank for null. `spell` writes a value that is no string."""
    if not pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_encode()
    else:
        cells = cells.unify_dictionaries()
    dictionary = cells.chunk(cells.num_chunks - 1).dictionary
    texts = dictionary.to_pylist()
    if cells.null_count:
        texts.append("")
    positions = np.empty(len(cells), np.min_scalar_type(len(texts)))
    _copied([chunk.indices for chunk in cells.chunks], positions, len(texts) - 1)
    if dictionary.type == pa.string() and not cells.null_count and not dictionary.null_count:
        return Spellings(tuple(texts), positions)
    distinct = Spellings.of(map(spell, texts))
    return Spellings(distinct.texts, distinct.positions[positions])


def _copied(chunks: list[pa.Array], out: np.ndarray, null: float) -> np.ndarray:
    start = 0
    for chunk in filter(len, chunks):
        validity, data = chunk.buffers()
        own, part = slice(chunk.offset, chunk.offset + len(chunk)), out[start : start + len(chunk)]
        part[:] = np.frombuffer(data, str(chunk.type), own.stop)[own]
        if chunk.null_count:
            is_null = np.unpackbits(~np.frombuffer(validity, np.uint8), bitorder="little")[own]
            part[np.flatnonzero(is_null.view(np.bool_))] = null
        start += len(chunk)
    return out
