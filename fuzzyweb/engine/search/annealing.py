"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983)."""

import math

from fuzzyweb.engine.compiling import kernel
from fuzzyweb.engine.search.chance import Stream, uniform


@kernel
def geometric(first: float, last: float, step: int, steps: int) -> tuple[float, float]:
    """A temperature, or a size of move, at this step, and the factor that gives the next."""
    factor = math.exp(math.log(last / first) / steps)
    return first * math.pow(factor, float(step)), factor


@kernel
def metropolis(stream: Stream, rise: float, temperature: float) -> bool:
    """Whether to accept a move that raises the energy by this much."""
    return rise <= 0 or uniform(stream) < math.exp(-rise / temperature)
