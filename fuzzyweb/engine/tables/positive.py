"""Of two classes, the one that is looked for: chances, thresholds and recall are stated for it."""

from collections.abc import Sequence
from dataclasses import replace

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.table import Table


def positive_among(
    labels: Sequence[str], counts: Sequence[float], chosen: str | None = None
) -> str | None:
    """The chosen class if it occurs, or else the rarer one. None unless exactly two occur.

    Args:
        labels: The target's labels. Of two that are equally common, the second is taken.
        counts: How many cases have each.
        chosen: The label that the user asked for, if any.
    """
    occurring = {label: count for label, count in zip(labels, counts, strict=True) if count}
    if len(occurring) != 2:
        return None
    return chosen if chosen in occurring else min(reversed(occurring), key=occurring.__getitem__)


def with_positive(table: Table, chosen: str | None = None) -> Table:
    """The table with its positive class settled, so that every part of it has the same one."""
    if table.task != "classification":
        return table
    target = table[table.target or ""]
    counts = table.label_weights(target).tolist()
    return replace(table, positive=positive_among(target.labels, counts, chosen))


def require_positive(chosen: str | None, *settled: str | None) -> None:
    """Refuse a chosen class that has become the positive one of none of the tables."""
    if chosen is None or chosen in settled:
        return
    if not any(settled):
        raise InputError("Only a target with two classes has a positive class.")
    rarer = next(filter(None, settled))
    raise InputError(
        f"There is no class “{chosen}” to be the positive one. The rarer is “{rarer}”."
    )
