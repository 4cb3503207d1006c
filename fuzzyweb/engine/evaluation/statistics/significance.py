"""Is a difference real? Every test is two-sided. The advice is that of Demšar (2006),
"Statistical comparisons of classifiers over multiple data sets".

`scipy.stats` takes most of a second to import, so only the tests across datasets use it, and
each imports it when it is needed.
"""

import numpy as np

from fuzzyweb.engine.arrays import Floats

LEVEL = 0.05
FEWEST_FOLDS = 3
FEWEST_FOR_WILCOXON = 6  # with five datasets, p cannot fall below 1/16
ROUNDING = 1e-10  # Scores that differ by a smaller share than this are equal.


def differences(first: Floats, second: Floats) -> Floats:
    """`first - second`, with 0 where only rounding made a difference."""
    return np.where(np.isclose(first, second, rtol=ROUNDING, atol=0), 0, first - second)


def ranks(gains: Floats) -> Floats:
    """1 for the largest along the last axis. Ties share the mean of their places."""
    mantissas, powers = np.frexp(gains)
    rounded = np.ldexp(np.round(mantissas / ROUNDING) * ROUNDING, powers)
    own = rounded[..., :, None]
    others = rounded[..., None, :]
    return (others > own).sum(axis=-1) + ((others == own).sum(axis=-1) + 1) / 2


def corrected_t(differences: Floats, test_to_train: float, step: float = 0.0) -> Floats:
    """The p of the corrected resampled t-test (Nadeau and Bengio, 2003) for each row of folds."""
    from scipy.special import stdtr

    statistic = corrected_t_statistic(differences, test_to_train, step)
    return 2 * stdtr(differences.shape[-1] - 1, -np.abs(statistic))


def corrected_t_statistic(differences: Floats, test_to_train: float, step: float = 0.0) -> Floats:
    """The mean difference, in standard errors that allow for folds sharing training rows.

    Args:
        differences: Between two methods' scores, with the folds along the last axis.
        test_to_train: A fold's test rows over its training rows.
        step: What one test row adds to a score that counts rows. Such scores can differ by the
            same amount in every fold by chance, and then get the variance of a count, not none.
    """
    n, mean = differences.shape[-1], differences.mean(axis=-1)
    varies = np.ptp(differences, axis=-1) > np.abs(mean) * 1e-9
    variance = np.where(varies, differences.var(axis=-1, ddof=1), np.abs(mean) * step)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(mean != 0, mean / np.sqrt(variance * (1 / n + test_to_train)), 0)


def holm(p_values: Floats) -> Floats:
    """The p-values, adjusted for being tested together (Holm, 1979)."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def wilcoxon(differences: Floats) -> float:
    """The p of the signed-ranks test on one difference a dataset. Zeros are dropped."""
    from scipy import stats

    differences = differences[differences != 0]
    return float(stats.wilcoxon(differences).pvalue) if len(differences) > 1 else 1.0


def friedman(places: Floats) -> float:
    """The p that all methods are alike, from datasets x methods of ranks, which may tie."""
    from scipy.stats import friedmanchisquare

    return float(friedmanchisquare(*places.T).pvalue) if np.ptp(places) else 1.0


def nemenyi(gaps: Floats, methods: int, datasets: int) -> Floats:
    """The p of each gap between two mean ranks, where every pair of methods is compared."""
    from scipy.stats import studentized_range

    widths = np.sqrt(2) * np.abs(gaps) / _error_of_gap(methods, datasets)
    return studentized_range.sf(widths, methods, np.inf)


def critical_difference(methods: int, datasets: int) -> float:
    """The gap between two mean ranks at which Nemenyi's test calls them different."""
    from scipy.stats import studentized_range

    width = studentized_range.ppf(1 - LEVEL, methods, np.inf)
    return float(width / np.sqrt(2) * _error_of_gap(methods, datasets))


def holm_against_control(gaps: Floats, methods: int, datasets: int) -> Floats:
    """The adjusted p of each other method's gap to the mean rank of a control."""
    from scipy.stats import norm

    return holm(2 * norm.sf(np.abs(gaps) / _error_of_gap(methods, datasets)))


def _error_of_gap(methods: int, datasets: int) -> float:
    return float(np.sqrt(methods * (methods + 1) / (6 * datasets)))
