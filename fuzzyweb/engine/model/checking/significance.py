"""Whether two sets of counts differ by more than chance, and by enough to matter."""

import math
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.arrays import Floats

FALSE_ALARMS = 0.005  # of the checks on unchanged data, shared out among all their tests
NOTABLE_PSI = 0.1
NOTABLE_ODDS = 1.5
NOTABLE_SHARE = 0.03  # of the rows, for a change in blanks, in range, in a rule or in the interval


class Share(NamedTuple):
    """Some of the cases. `design_effect` of them tell as much as one independent case."""

    part: float
    whole: float
    design_effect: float = 1.0

    @property
    def value(self) -> float:
        return self.part / self.whole

    @property
    def evidence(self) -> Floats:
        """The independent cases that are in it, and those that are not."""
        return np.array([self.part, max(self.whole - self.part, 0)]) / self.design_effect


class Tests(NamedTuple):
    """All the comparisons of one check, with Bonferroni's correction for their number."""

    n_tests: int

    def has_shifted(self, before: Floats, now: Floats) -> bool:
        """Of two histograms of independent cases."""
        if not (before.any() and now.any()):
            return False
        return psi(before, now) >= NOTABLE_PSI and self._is_real(np.array([before, now]))

    def has_moved(self, before: Share, now: Share, least: float) -> bool:
        """Of two shares that differ by `least` or more."""
        if abs(before.value - now.value) < least:
            return False
        table = np.array([before.evidence, now.evidence])
        smaller, larger = sorted([table[0, 0] * table[1, 1], table[0, 1] * table[1, 0]])
        return bool(larger >= NOTABLE_ODDS * smaller) and self._is_real(table)

    def _is_real(self, table: Floats) -> bool:
        return g_test(table) < FALSE_ALARMS / self.n_tests


def psi(before: Floats, now: Floats) -> float:
    """The population stability index: the sum over the bins of (q - p) ln(q / p).

    A bin that is empty on one side counts there as half a row, but as no more than on the other.
    """
    used = before + now > 0
    p, q = before[used] / before.sum(), now[used] / now.sum()
    p = np.where(p > 0, p, np.minimum(q, 0.5 / before.sum()))
    q = np.where(q > 0, q, np.minimum(p, 0.5 / now.sum()))
    return float(np.sum((q - p) * np.log(q / p)))


def g_test(table: Floats) -> float:
    """The p-value of the likelihood-ratio test that two rows of counts have one distribution."""
    from scipy.special import chdtrc, xlogy

    table = table[:, table.sum(axis=0) > 0]
    if table.shape[1] < 2:
        return 1.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = 2 * math.fsum(xlogy(table, table / expected).flat)
    return float(chdtrc(table.shape[1] - 1, max(statistic, 0)))
