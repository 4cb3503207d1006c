"""How a block of rows' scores move with the parameters, and the sums that make the Hessian."""

import numpy as np

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import finite_kernel
from fuzzyweb.engine.model.membership import ONE, ZERO

SLOTS = 3  # for conditions, in each rule
NEARLY_ONE = np.float32(0.99999)


@finite_kernel
def differentiate(
    score: int,
    n_scores: int,
    size: int,
    ends: Ints,
    scores: Ints,
    parameters: Floats,
    parts: Floats,
    slopes: Floats,
    owners: Ints,
) -> int:
    """Fill `slopes` with a score's derivatives and `owners` with their parameters; count them."""
    owners[0], count = score, 1
    for row in range(size):
        slopes[0, row] = ONE
    for rule in range(len(ends)):
        if scores[rule] != score:
            continue
        a, b, c = parts[rule * SLOTS], parts[rule * SLOTS + 1], parts[rule * SLOTS + 2]
        owners[count], slope = n_scores + rule, slopes[count]
        count += 1
        for row in range(size):
            slope[row] = a[row] * b[row] * c[row]
        for slot in range(SLOTS):
            zero, one = ends[rule, slot, 0], ends[rule, slot, 1]
            if 0 <= zero < len(owners):
                steepness = parameters[n_scores + rule] / (parameters[one] - parameters[zero])
                for end in range(2):
                    place, peak = 0, ends[rule, slot, end]
                    while place < count and owners[place] != peak:
                        place += 1
                    slope = slopes[place]
                    if place == count:
                        owners[place], count = peak, count + 1
                        for row in range(size):
                            slope[row] = ZERO
                    # On the ramp, degree a moves by (a - 1) with its foot and by -a with its top.
                    gain = np.float32(-steepness if end else steepness)
                    shift = ZERO if end else ONE
                    for row in range(size):
                        inside = (a[row] > ZERO) & (a[row] < NEARLY_ONE)
                        move = gain * (a[row] - shift) * b[row] * c[row]
                        slope[row] += move if inside else ZERO
            a, b, c = b, c, a
    return count


@finite_kernel
def add_products(
    slopes: Floats, count: int, size: int, owners: Ints, sign: float, hessian: Floats
) -> None:
    """Add the slopes' products, summed over rows, to the Hessian, in tiles that fit the registers.

    A tile may read up to three spare rows of `slopes`, and what comes of them is dropped.
    """
    tile = np.empty(8)
    for i in range(0, count, 4):
        a, b, c, d = slopes[i], slopes[i + 1], slopes[i + 2], slopes[i + 3]
        for j in range(0, min(i + 4, count), 2):
            p, q = slopes[j], slopes[j + 1]
            ap = bp = cp = dp = aq = bq = cq = dq = ZERO
            for row in range(size):
                ap += a[row] * p[row]
                bp += b[row] * p[row]
                cp += c[row] * p[row]
                dp += d[row] * p[row]
                aq += a[row] * q[row]
                bq += b[row] * q[row]
                cq += c[row] * q[row]
                dq += d[row] * q[row]
            tile[0], tile[1], tile[2], tile[3] = ap, bp, cp, dp
            tile[4], tile[5], tile[6], tile[7] = aq, bq, cq, dq
            for first in range(i, min(i + 4, count)):
                for second in range(j, min(j + 2, first + 1)):
                    product = sign * tile[first - i + 4 * (second - j)]
                    hessian[owners[first], owners[second]] += product
                    if first != second:
                        hessian[owners[second], owners[first]] += product
