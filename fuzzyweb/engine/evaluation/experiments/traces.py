"""What is kept of a search's snapshots."""

import math
from collections.abc import Sequence

import numpy as np

from fuzzyweb.engine.methods.method import Snapshot

TRACE_POINTS = 60


def thinned(snapshots: Sequence[Snapshot]) -> list[list[float | str]]:
    """A trace of a few points: densest at the start, where a search gains most, and with both
    ends of its stages."""
    points = [each for each in snapshots if math.isfinite(each.objective)]
    if len(points) > TRACE_POINTS:
        turns = [i for i in range(1, len(points)) if points[i].stage != points[i - 1].stage]
        turns = turns[:: len(turns) // (TRACE_POINTS // 4) + 1]
        spread = np.linspace(0, 1, TRACE_POINTS - 2 * len(turns)) ** 2 * (len(points) - 1)
        kept = {*np.rint(spread).astype(int).tolist(), *turns, *(i - 1 for i in turns)}
        points = [points[i] for i in sorted(kept)]
    return [
        [int(p.evaluations), round(p.seconds, 4), float(f"{p.objective:.7g}"), p.stage]
        for p in points
    ]
