"""How a system, which answers with a number, can choose a class. Classes are numbered from 1."""

from collections.abc import Sequence

from fuzzyweb.engine.model.formats.systems.description import SystemTerm

BAR = 0.4  # to each side of a class's number


def bars(names: Sequence[str]) -> list[SystemTerm]:
    """Each class is a bar that its rules raise, and the first of the highest wins."""
    return [SystemTerm(name, "Rectangle", (n - BAR, n + BAR)) for n, name in enumerate(names, 1)]


def decision_weights(
    n_classes: int, positive: int, threshold: float | None, class_weights: Sequence[float]
) -> Sequence[float]:
    """What each class's chance is multiplied by, so that the largest product is the answer."""
    if threshold is None:
        return class_weights or (1.0,) * n_classes
    return (threshold, 1 - threshold) if positive else (1 - threshold, threshold)
