"""The ramps that a new condition may use, given that all rules share one partition an input.

Each ramp runs between two neighbouring peaks. A new one therefore repeats a ramp in use, lies
where there is none yet, or takes one end of a ramp in use, which shrinks to the rest.
"""

import math

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.methods.compact.axis import KNOTS, Scale, rank
from fuzzyweb.engine.methods.compact.draft import Penalties

MOST_TERMS = 7
NARROWEST = 0.05  # as a share of the rows, like the next two
NEAR = 0.08  # a knot this close to a peak is no new place
BITE = 0.35  # of the ramp that is split


def on_offer(rules: Floats, scale: Scale, penalties: Penalties) -> Floats:
    """For each ramp its lower mark, its upper mark and what it would add to the penalties."""
    used = np.sort(rules[rules[:, :, 0] >= 0], axis=1)
    used = np.array(sorted(set(map(tuple, used.tolist())))).reshape(-1, 2)
    room = len(scale.counts) * KNOTS**2 + len(used) * (3 * KNOTS + MOST_TERMS)
    offers = np.empty((room, 3))
    return offers[: _list_ramps(used, scale, penalties, offers)]


@kernel
def _list_ramps(used: Floats, scale: Scale, penalties: Penalties, offers: Floats) -> int:
    count, last = 0, 0
    places = np.empty(KNOTS + 2 * len(used))  # a stretch's peaks, and then its free knots
    for stretch in range(len(scale.counts)):
        first, n_peaks, gaps = last, 0, scale.counts[stretch] - 1
        while last < len(used) and used[last, 0] < 2 * stretch + 2:
            for end in range(2):
                if n_peaks == 0 or places[n_peaks - 1] != used[last, end]:
                    places[n_peaks] = used[last, end]
                    n_peaks += 1
            last += 1
        n_places = n_peaks
        for knot in range(gaps + 1):
            free = True
            for peak in range(n_peaks):
                free &= abs(rank(scale, places[peak])[0] - knot / gaps) >= NEAR
            places[n_places] = scale.knots[stretch, knot]
            n_places += free
        for a in range(n_places):
            for b in range(n_places):
                low, high, new = places[a], places[b], int(a >= n_peaks) + int(b >= n_peaks)
                start, clear, repeats = rank(scale, low)[0], True, False
                width = rank(scale, high)[0] - start
                for ramp in range(first, last):
                    repeats |= used[ramp, 0] == low and used[ramp, 1] == high
                    clear &= used[ramp, 1] <= low or high <= used[ramp, 0]
                if repeats or (clear and width >= NARROWEST and n_peaks + new <= MOST_TERMS):
                    cost = penalties.peak * new - penalties.sharpness * math.log(max(width, 1e-9))
                    offers[count, 0], offers[count, 1] = low, high
                    offers[count, 2] = 0.0 if repeats else cost + scale.costs[stretch]
                    count += 1
                if repeats and gaps > 1 and n_peaks < MOST_TERMS and width * BITE >= NARROWEST:
                    for end in range(2):
                        place = (start + width * abs(end - BITE)) * gaps
                        below, above = (
                            scale.knots[stretch, int(place)],
                            scale.knots[stretch, int(place) + 1],
                        )
                        offers[count, end] = high if end else low
                        offers[count, 1 - end] = below + (place - int(place)) * (above - below)
                        offers[count, 2] = penalties.peak - penalties.sharpness * math.log(
                            width * BITE
                        )
                        count += 1
    return count


def make_room(rules: Floats, rule: Floats) -> Floats:
    """The rules, with each ramp that the new rule takes an end of shrunk to the rest."""
    for low, high in map(sorted, rule[rule[:, 0] >= 0].tolist()):
        other_ends = rules[:, :, ::-1]
        lower, upper = (rules == low) & (other_ends > high), (rules == high) & (other_ends < low)
        if lower.any() or upper.any():
            rules = np.where(lower, high, np.where(upper, low, rules))
    return rules
