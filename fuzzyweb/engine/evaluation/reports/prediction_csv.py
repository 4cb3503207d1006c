"""Out-of-fold predictions as CSV, a piece at a time."""

import io
from collections.abc import Iterator, Sequence

import numpy as np

from fuzzyweb.engine.evaluation.experiments.predictions import Predictions
from fuzzyweb.engine.tables.spreadsheet import inert, spreadsheet_csv
from fuzzyweb.engine.tables.table import Column

COLUMNS = ("method", "fold", "seed", "row", "actual", "predicted", "covered")
PIECE_CELLS = 200_000


def header(classes: Sequence[str], has_weights: bool) -> bytes:
    shares = [f"share of {label}" for label in classes]
    return spreadsheet_csv([[*COLUMNS, *shares, *(["weight"] if has_weights else [])]])


def lines(
    run: tuple[str, int, int],
    predictions: Predictions,
    classes: Sequence[str],
    test_target: Column | None = None,
) -> Iterator[bytes]:
    """A line for each test row.

    Args:
        run: The contender's label, the fold from 1, and the seed.
        predictions: What the run answered.
        classes: The labels of the dataset's target.
        test_target: The target in the test file, which may hold other classes too.
    """
    import pyarrow as pa
    from pyarrow import csv

    names = np.array([inert(label) for label in classes], object)
    options = csv.WriteOptions(include_header=False, eol="\r\n")
    step = PIECE_CELLS // (len(COLUMNS) + len(classes))
    for start in range(0, len(predictions.rows), step):
        rows, actual, answers, covered, chances, weights = predictions.take(
            slice(start, start + step)
        )
        if classes:
            is_foreign = actual >= len(classes)
            actual, answers = names[np.where(is_foreign, 0, actual)], names[answers]
            if test_target and is_foreign.any():
                written = test_target.spellings
                cells = written.positions[rows[is_foreign]]
                actual[is_foreign] = [inert(written.texts[cell]) for cell in cells]
        columns = [pa.repeat(inert(value), len(rows)) for value in run]
        columns += [rows + 1, actual, answers, covered, *chances.T]
        columns += [weights.values] if weights else []
        piece = io.BytesIO()
        csv.write_csv(pa.table(columns, names=list(map(str, range(len(columns))))), piece, options)
        yield piece.getvalue()
