"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983)."""

import math

from fuzzyweb.engine.compiling import inline
from fuzzyweb.engine.search.chance import Stream, uniform


@inline
def geometric(first: float, last: float, done: float) -> float:
    """A temperature, or a size of move, that falls by the same factor at every step."""
    return first * math.exp(done * math.log(last / first))


@inline
def metropolis(stream: Stream, rise: float, temperature: float) -> bool:
    """Whether to accept a move that raises the energy by this much."""
    return rise <= 0 or uniform(stream) < math.exp(-rise / temperature)
