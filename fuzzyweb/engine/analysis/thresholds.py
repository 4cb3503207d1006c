"""What each threshold makes of rows whose class is known, and which one costs least."""

import numpy as np

from fuzzyweb.engine.arrays import Bools, Floats
from fuzzyweb.engine.metrics import auc
from fuzzyweb.engine.model.record.reference import Costs, Outcomes

# Round thresholds: every half percent, and two digits of the distance from either end.
_SMALL = np.outer([1e-5, 1e-4, 1e-3], np.arange(10, 100)).ravel()
CANDIDATES: Floats = np.unique(np.r_[_SMALL, np.arange(20, 181) / 200, 1 - _SMALL].round(5))


class TradeOff:
    """Rows with the chance that a model gave each of being positive.

    Args:
        is_positive: For each row, whether it has the positive class.
        chances: For each row, the chance of that. It is flagged if this is above the threshold.
        weights: How many cases each row stands for. By default, one.
    """

    def __init__(self, is_positive: Bools, chances: Floats, weights: Floats | None = None) -> None:
        chances = np.asarray(chances, np.float64)
        self.auc = auc(is_positive, chances, weights)
        weights = np.ones(len(chances)) if weights is None else weights
        self.n_rows = round(weights.sum())
        self.chances, places = np.unique(chances, return_inverse=True)
        # For each of those chances, the cases below it. The last is the number of all.
        self._positives = np.append(0, np.bincount(places, weights * is_positive).cumsum())
        self._others = np.append(0, np.bincount(places, weights * ~is_positive).cumsum())
        self.n_positives, self.n_others = float(self._positives[-1]), float(self._others[-1])

    def at(self, threshold: float) -> Outcomes:
        """How many cases are found, missed, flagged in vain and rightly passed."""
        found, false_alarms = map(float, self.flagged(np.array(threshold)))
        missed, passed = self.n_positives - found, self.n_others - false_alarms
        return Outcomes.rounded(found, missed, false_alarms, passed)

    def flagged(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """For each threshold, how many positive cases and how many others lie above it."""
        places = self.chances.searchsorted(thresholds, "right")
        return self.n_positives - self._positives[places], self.n_others - self._others[places]

    def cheapest(self, costs: Costs) -> float:
        """The round threshold that costs least on these rows.

        Of several, it is the nearest to the one that would be best if the chances were exact.
        """
        found, false_alarms = self.flagged(CANDIDATES)
        totals = costs.miss * (self.n_positives - found) + costs.false_alarm * false_alarms
        best = CANDIDATES[totals <= totals.min() * (1 + 1e-12)]
        in_theory = costs.false_alarm / (costs.false_alarm + costs.miss)
        return float(best[np.abs(best - in_theory).argmin()])
