"""Out-of-fold predictions, and the bytes in which they are kept."""

import io
import zlib
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats, Ints
from fuzzyweb.engine.tables.weights import Weights

# The chances of more classes than this are kept to half a percent, in a tenth of the space.
MOST_EXACT_CLASSES = 20
STEPS = 200
ZIP = b"PK"
ARRAYS = ("rows", "actual", "answers", "covered", "chances")


class Predictions(NamedTuple):
    """The answers for test rows. Classes are positions in the labels of the dataset's target."""

    rows: Ints  # positions in the dataset, or in the test file if there is one
    actual: np.ndarray  # a class that only the test file has comes after the dataset's own
    answers: np.ndarray
    covered: Bools
    chances: Floats  # rows x classes; no columns for a number
    weights: Weights | None = None  # if the rows have any

    @classmethod
    def pooled(cls, folds: Sequence[Self]) -> Self:
        arrays = {name: np.concatenate([getattr(f, name) for f in folds]) for name in ARRAYS}
        weights = [fold.weights for fold in folds if fold.weights]
        joined = Weights(*map(np.concatenate, zip(*weights, strict=True))) if weights else None
        return cls(**arrays, weights=joined)

    @property
    def row_weights(self) -> Floats | None:
        return self.weights.values if self.weights else None

    @property
    def n_cases(self) -> int:
        """How many rows there are or, in a table of counts, how many cases."""
        return round(self.weights.counts.sum()) if self.weights else len(self.rows)

    def take(self, rows: Bools | slice) -> Self:
        arrays = {name: getattr(self, name)[rows] for name in ARRAYS}
        return type(self)(**arrays, weights=self.weights and self.weights.take(rows))

    def among(self, classes: Ints | list[int], n_labels: int) -> Self:
        """With only the labels at these positions as classes. Any other comes after them."""
        positions = np.full(n_labels + 1, len(classes))
        positions[classes] = np.arange(len(classes))
        actual, answers = positions[np.minimum(self.actual, n_labels)], positions[self.answers]
        return self._replace(actual=actual, answers=answers, chances=self.chances[:, classes])

    def to_bytes(self) -> bytes:
        """A NumPy `.npz` file, with each row's position as the step from the one before."""
        arrays = {name: getattr(self, name) for name in ARRAYS}
        arrays["rows"] = np.diff(self.rows, prepend=0).astype(np.int32)
        if self.weights:
            arrays["weights"] = np.array(self.weights)
        if self.chances.shape[1] > MOST_EXACT_CLASSES:
            steps = np.rint(self.chances * STEPS).astype(np.uint8)
            # Looking for repeats in them takes ten times as long, and packs them less well.
            packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
            packed = packer.compress(steps.tobytes()) + packer.flush()
            arrays["chances"] = np.frombuffer(packed, np.uint8)
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes | memoryview, with_chances: bool = True) -> Self:
        file = io.BytesIO(content)
        if content[:2] != ZIP:  # Release 0.1.0 stored the plain arrays one after another.
            return cls(*(np.load(file) for _ in ARRAYS))
        stored = np.load(file)
        arrays = {name: stored[name] for name in stored if with_chances or name != "chances"}
        arrays.setdefault("chances", np.empty((len(arrays["rows"]), 0), np.float32))
        arrays["rows"] = arrays["rows"].cumsum()
        if arrays["chances"].dtype == np.uint8:
            steps = np.frombuffer(zlib.decompress(arrays["chances"]), np.uint8)
            arrays["chances"] = steps.reshape(len(arrays["rows"]), -1) / np.float32(STEPS)
        if "weights" in arrays:
            arrays["weights"] = Weights(*arrays["weights"])
        return cls(**arrays)
