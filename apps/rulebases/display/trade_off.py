"""Recall, precision and the share flagged along all thresholds, as a picture with no script."""

from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.analysis.thresholds import TradeOff
from fuzzyweb.engine.arrays import Floats

THRESHOLDS = np.linspace(0, 1, 201)
FEWEST_FLAGGED = 10  # rows behind a point of the precision, which is erratic on fewer


class Curve(NamedTuple):
    name: str
    color: str
    path: str  # in a box of 100 by 100


def curves(rows: TradeOff) -> list[Curve]:
    found, false_alarms = rows.flagged(THRESHOLDS)
    flagged = found + false_alarms
    precision = np.where(flagged >= FEWEST_FLAGGED, found / np.maximum(flagged, 1), np.nan)
    return [
        Curve("Recall", "var(--series-1)", _path(found / (rows.n_positives or np.nan))),
        Curve("Precision", "var(--series-2)", _path(precision)),
        Curve("Flagged", "var(--baseline-1)", _path(flagged / rows.n_rows)),
    ]


def _path(shares: Floats) -> str:
    known = np.isfinite(shares)
    points = zip(100 * THRESHOLDS[known], 100 * (1 - shares[known]), strict=True)
    return "M" + "L".join(f"{x:g} {y:.1f}" for x, y in points) if known.any() else ""
