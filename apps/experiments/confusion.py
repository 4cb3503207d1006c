"""The confusion matrix, as the pages show it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.metrics import confusion

UNKNOWN = "(only in the test file)"


class ClassRow(NamedTuple):
    label: str
    cells: list[tuple[int, float]]  # for each predicted class, the rows and their share
    rows: int
    recall: float | None


def class_rows(
    actual: Ints, answers: Ints, labels: Sequence[str], weights: Floats | None
) -> list[ClassRow]:
    n = len(labels)
    counts = confusion(np.minimum(actual, n), answers, n + 1, weights)[:, :n].tolist()
    rows = []
    for index, (label, row) in enumerate(zip([*labels, UNKNOWN], counts, strict=True)):
        if (total := sum(row)) or index < n:
            right = row[index] if index < n else 0
            cells = [(round(count), count / (total or 1)) for count in row]
            rows.append(ClassRow(label, cells, round(total), right / total if total else None))
    return rows
