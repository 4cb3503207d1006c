"""Of two classes, the one that is looked for: chances, thresholds and recall are stated for it."""

from collections.abc import Sequence
from dataclasses import replace

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.cells.labels import TRUTH, fold
from fuzzyweb.engine.tables.table import Table

NEAR_EVEN = 70 / 30  # the largest ratio of two classes at which neither counts as rare


def positive_among(
    labels: Sequence[str],
    counts: Sequence[float],
    chosen: str | None = None,
    prefers_yes: bool = True,
) -> str | None:
    """The chosen class if it occurs, or else the rarer one. None unless exactly two occur.

    Args:
        labels: The target's labels. Of two that are equally common, the second is taken.
        counts: How many cases have each.
        chosen: The label that the user asked for, if any.
        prefers_yes: Whether yes, true or 1 is taken before a no that is only a little rarer.
    """
    occurring = {label: count for label, count in zip(labels, counts, strict=True) if count}
    if len(occurring) != 2:
        return None
    if chosen in occurring:
        return chosen
    by_truth = {TRUTH.get(fold(label)): label for label in occurring}
    is_near_even = max(occurring.values()) / min(occurring.values()) <= NEAR_EVEN
    if prefers_yes and is_near_even and by_truth.keys() == {True, False}:
        return by_truth[True]
    return min(reversed(occurring), key=occurring.__getitem__)


def with_positive(table: Table, chosen: str | None = None, prefers_yes: bool = True) -> Table:
    """The table with its positive class settled, so that every part of it has the same one."""
    if table.task != "classification":
        return table
    target = table[table.target or ""]
    counts = table.label_weights(target).tolist()
    return replace(table, positive=positive_among(target.labels, counts, chosen, prefers_yes))


def require_positive(chosen: str | None, *settled: str | None) -> None:
    """Refuse a chosen class that has become the positive one of none of the tables."""
    if chosen is None or chosen in settled:
        return
    if not any(settled):
        raise InputError("Only a target with two classes has a positive class.")
    usual = next(filter(None, settled))
    raise InputError(
        f"There is no class “{chosen}” to be the positive one. By default it is “{usual}”."
    )
