"""Round numbers, which are easier to read and give away no cell."""

import math


def roundest(low: float, value: float, high: float) -> float:
    """The number from low to high with the fewest digits, and of those the nearest to `value`."""
    if low <= 0 <= high:
        return 0.0
    if low < high:
        largest = math.floor(math.log10(max(abs(low), abs(high))))
        for power in range(largest - 1, largest - 16, -1):
            for unit in (10, 5, 2):
                step = unit * 10.0**power
                first, last = math.ceil(low / step), math.floor(high / step)
                if first <= last:
                    return float(f"{min(max(round(value / step), first), last) * unit}e{power}")
    return value
