"""Is a difference real? Every test is two-sided. The advice is that of Demšar (2006),
"Statistical comparisons of classifiers over multiple data sets"."""

from functools import cache

import numpy as np

from fuzzyweb.engine.arrays import Floats

LEVEL = 0.05
FEWEST_FOLDS = 3
FEWEST_FOR_WILCOXON = 6  # with five datasets, p cannot fall below 1/16


def corrected_t(differences: Floats, test_to_train: float, step: float = 0.0) -> float:
    """The p of the corrected resampled t-test (Nadeau and Bengio, 2003) on one difference a fold.

    `step` is what one test row adds to a score that counts rows. Such scores can differ by the
    same amount in every fold by chance, and then get the variance of a count in place of none.
    """
    from scipy.special import stdtr

    n, mean = len(differences), abs(differences.mean())
    variance = differences.var(ddof=1) if np.ptp(differences) > mean * 1e-9 else mean * step
    if not variance:
        return 0.0 if mean else 1.0
    return float(2 * stdtr(n - 1, -mean / np.sqrt(variance * (1 / n + test_to_train))))


def holm(p_values: Floats) -> Floats:
    """The p-values, adjusted for being tested together."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def ranks(gains: Floats) -> Floats:
    """1 for the largest along the last axis. Ties share the mean of their places."""
    own, others = gains[..., None], gains[..., None, :]
    tied = np.isclose(own, others, rtol=1e-10, atol=0)
    return ((others > own) & ~tied).sum(axis=-1) + (tied.sum(axis=-1) + 1) / 2


def wilcoxon(differences: Floats) -> float:
    """The exact p of the signed-ranks test on one difference a dataset. Zeros are dropped.

    SciPy takes a second over a dozen differences with a tie, which is too long for a page.
    """
    differences = differences[differences != 0]
    doubled = (2 * ranks(-np.abs(differences))).astype(np.intp)
    chances = np.ones(1)  # of each sum of the positive ranks, if every sign is a coin toss
    for rank in doubled:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def friedman(places: Floats) -> float:
    """The p that all methods are alike, from datasets x methods of ranks."""
    from scipy import stats

    return float(stats.friedmanchisquare(*places.T).pvalue) if np.ptp(places) else 1.0


def nemenyi(gaps: Floats, methods: int, datasets: int) -> Floats:
    """The p of each gap between two mean ranks, adjusted for all pairs of methods."""
    from scipy import stats

    return stats.studentized_range.sf(
        np.abs(gaps) / _rank_error(methods, datasets), methods, np.inf
    )


@cache
def critical_difference(methods: int, datasets: int) -> float:
    """The gap between two mean ranks at which Nemenyi's test calls them different."""
    from scipy import stats

    return float(
        stats.studentized_range.isf(LEVEL, methods, np.inf) * _rank_error(methods, datasets)
    )


def _rank_error(methods: int, datasets: int) -> float:
    return (methods * (methods + 1) / (12 * datasets)) ** 0.5
