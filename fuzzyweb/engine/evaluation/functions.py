"""Known functions of one and two inputs, to see how closely a regression method can follow."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.tables.table import Column, Table


@dataclass(frozen=True)
class Function:
    title: str
    formula: str
    inputs: int
    low: float  # the range of every input
    high: float
    value: Callable[..., Floats]

    def sample(self, rows: int, seed: int) -> dict[str, Floats]:
        """Uniformly drawn inputs, and last their exact value, "y"."""
        inputs = np.random.default_rng(seed).uniform(self.low, self.high, (self.inputs, rows))
        names = ["x"] if self.inputs == 1 else ["x1", "x2"]
        return {**dict(zip(names, inputs, strict=True)), "y": self.value(*inputs)}

    def table(self, rows: int, seed: int) -> Table:
        columns = self.sample(rows, seed).items()
        return Table(tuple(Column(name, "number", values) for name, values in columns), "y")


def _wave(x: Floats) -> Floats:
    return np.exp(-x / 4) * np.sin(x)


def _humps(x: Floats) -> Floats:
    """Forsythe, Malcolm and Moler (1977)."""
    return 1 / ((x - 0.3) ** 2 + 0.01) + 1 / ((x - 0.9) ** 2 + 0.04) - 6


def _sinc(x1: Floats, x2: Floats) -> Floats:
    """Jang (1993)."""
    return np.sinc(x1 / np.pi) * np.sinc(x2 / np.pi)


def _franke(x1: Floats, x2: Floats) -> Floats:
    """Franke (1979)."""
    a, b = 9 * x1, 9 * x2
    return (
        0.75 * np.exp(-((a - 2) ** 2 + (b - 2) ** 2) / 4)
        + 0.75 * np.exp(-((a + 1) ** 2) / 49 - (b + 1) / 10)
        + 0.5 * np.exp(-((a - 7) ** 2 + (b - 3) ** 2) / 4)
        - 0.2 * np.exp(-((a - 4) ** 2) - (b - 7) ** 2)
    )


FUNCTIONS = {
    "wave": Function("Damped wave", "exp(−x / 4) sin x", 1, 0, 10, _wave),
    "humps": Function(
        "Two humps", "1 / ((x − 0.3)² + 0.01) + 1 / ((x − 0.9)² + 0.04) − 6", 1, 0, 1, _humps
    ),
    "sinc": Function("Sinc surface", "(sin x1 / x1) (sin x2 / x2)", 2, -10, 10, _sinc),
    "franke": Function("Franke's surface", "two hills and a dip on a slope", 2, 0, 1, _franke),
}
