"""Which parts of a date the target moves with.

This is an analysis of variance: each part gets a partial F-test, given the others. The rows of one
day share their weather and their news, so a day counts as one case, and for the hour an hour does.
"""

from collections.abc import Mapping

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.tables.associations import as_numbers
from fuzzyweb.engine.tables.options import DatePart
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.threads import one_thread

LEVEL = 0.001
SEASON_DAYS = 550  # Over fewer, too little of the year recurs to tell a season from a trend.


def telling_parts(table: Table, parts: Mapping[DatePart, Floats]) -> list[DatePart]:
    """Those of a date's `parts` that explain more of the table's target than chance would."""
    target = table[table.target or ""]
    is_usable = ~target.missing & (table.weights.values > 0)
    for values in parts.values():
        is_usable &= ~np.isnan(values)
    if not parts or not is_usable.any():
        return []
    rows = np.flatnonzero(is_usable)
    parts = {part: values[rows] for part, values in parts.items()}
    weights = table.weights.values[rows]
    if table.exposures is not None:
        signals = [target.values[rows] / table.exposures[rows]]
        weights = weights * table.exposures[rows]
    else:
        signals = as_numbers(target.take(rows))

    found = []
    days = parts.get("trend", np.zeros(len(weights)))
    if "trend" in parts:
        factors: list[DatePart] = ["trend", "weekday"]
        if np.ptp(days) >= SEASON_DAYS:
            factors.append("day of year" if "day of year" in parts else "month")
        found += _significant({f: parts[f] for f in factors if f in parts}, days, signals, weights)
    if "hour" in parts:
        # Less their day's mean, or else a log of a single day has each hour only once.
        hours = 24 * days + parts["hour"] if np.ptp(days) else np.arange(len(days), dtype=float)
        by_day = np.unique(days, return_inverse=True)[1]
        signals = [each - _means(each, by_day, weights)[by_day] for each in signals]
        found += _significant({"hour": parts["hour"]}, hours, signals, weights)
    return found


def _significant(
    factors: Mapping[DatePart, Floats], cases: Floats, signals: list[Floats], weights: Floats
) -> list[DatePart]:
    """The factors that pass, where the rows with one value of `cases` count as one."""
    from scipy.special import fdtrc

    _, firsts, groups = np.unique(cases, return_index=True, return_inverse=True)
    scales = np.sqrt(np.bincount(groups, weights))[:, None]
    y = scales * np.column_stack([_means(signal, groups, weights) for signal in signals])
    blocks = {part: scales * _basis(part, values[firsts]) for part, values in factors.items()}

    def fit(without: str | None) -> tuple[Floats, int]:
        x = np.hstack([scales, *(block for part, block in blocks.items() if part != without)])
        with one_thread():
            coefficients, _, rank, _ = np.linalg.lstsq(x.T @ x, x.T @ y, rcond=1e-10)
            return ((y - x @ coefficients) ** 2).sum(axis=0), len(y) - int(rank)

    unexplained, freedom = fit(None)
    unexplained = np.maximum(unexplained, 1e-12 * (y**2).sum(axis=0))  # more than rounding errors
    found = []
    for part in factors:
        errors, more_freedom = fit(part)
        with np.errstate(all="ignore"):
            f_ratios = (errors / unexplained - 1) * freedom / (more_freedom - freedom)
        if (fdtrc(more_freedom - freedom, freedom, f_ratios) < LEVEL / len(signals)).any():
            found.append(part)
    return found


def _means(values: Floats, groups: Ints, weights: Floats) -> Floats:
    return np.bincount(groups, weights * values) / np.bincount(groups, weights)


def _basis(part: DatePart, values: Floats) -> Floats:
    """A cubic for the trend, and a level for each month, weekday or hour."""
    if part == "trend":
        return np.vander((values - values.mean()) / (np.ptp(values) or 1), 4)
    levels = values // 30.6 if part == "day of year" else values
    return 1.0 * (levels[:, None] == np.unique(levels))
