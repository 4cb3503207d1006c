"""Directions and own terms as a user gives them, and the checks that they suit a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners, own_terms
from fuzzyweb.engine.model.terms.shapes import Trapezoid
from fuzzyweb.engine.model.words import number
from fuzzyweb.engine.tables.table import Table


@dataclass(frozen=True)
class Knowledge:
    # By input: 1 if a larger value may only raise the answer, and -1 if it may only lower it.
    directions: Mapping[str, int] = field(default_factory=dict)
    terms: Mapping[str, tuple[Trapezoid, ...]] = field(default_factory=dict)  # from low to high

    @classmethod
    def of(
        cls,
        increasing: Sequence[str] | None = None,
        decreasing: Sequence[str] | None = None,
        terms: Mapping[str, NamedCorners] | None = None,
    ) -> Self:
        """Read the arguments of these names that `fit` takes."""
        if not isinstance(terms, Mapping | None):
            raise InputError("Give own terms as a dict, with the terms of each input by its name.")
        directions: dict[str, int] = {}
        for names, direction in ((increasing, 1), (decreasing, -1)):
            for name in _listed(names):
                if directions.setdefault(name, direction) != direction:
                    raise InputError(f"“{name}” cannot be both increasing and decreasing.")
        checked = {name: own_terms(name, own) for name, own in (terms or {}).items()}
        for name, own in checked.items():
            if name in directions and all(len(term.outline.sides) == 2 for term in own):
                raise InputError(
                    f"“{name}” cannot have a direction, since each of its terms both rises and"
                    " falls. Leave the outer side of its first or last term open."
                )
        return cls(directions, checked)

    def check(self, table: Table) -> None:
        """Refuse a name that is not one of the table's inputs, or not one of the right kind."""
        for name in (*self.directions, *self.terms):
            if table[name].unused or name == table.target:
                reason = "it is the target" if name == table.target else table[name].unused
                raise InputError(f"“{name}” is not an input: {reason}.")
        for name in self.terms:
            if table[name].kind != "number":
                raise InputError(f"“{name}” holds categories, and only numbers can have terms.")
        unordered = [name for name in self.directions if not table[name].has_order]
        if self.directions:
            target = table[table.target or ""]
            n_classes = int(np.count_nonzero(table.label_weights(target))) if target.labels else 0
            require_directable(unordered, n_classes)

    def without_idle_terms(self, table: Table) -> tuple[Self, list[str]]:
        """Drop an input's own terms if they tell no rows apart, as when they are in another unit.

        No rule could use them, so the input itself would be lost. Each drop gets a note.
        """
        kept, notes = {}, []
        for name, terms in self.terms.items():
            if name not in table.input_names or table[name].kind != "number":
                continue
            cells = table[name].values[~table[name].missing]
            is_constant = not (len(cells) and np.ptp(cells))
            if is_constant or any(np.ptp(term.outline.membership(cells)) for term in terms):
                kept[name] = terms
            else:
                notes.append(
                    f"The own terms of “{name}” are not used, since they tell no rows apart. Its"
                    f" values run from {number(cells.min())} to {number(cells.max())}."
                )
        return replace(self, terms=kept), notes


NO_KNOWLEDGE = Knowledge()


def _listed(names: Sequence[str] | None) -> list[str]:
    """One name may stand alone."""
    if names is None:
        return []
    return (
        [str(name) for name in names]
        if np.iterable(names) and not isinstance(names, str)
        else [str(names)]
    )


def require_directable(unordered: Collection[str], n_classes: int) -> None:
    """Refuse directions for these inputs that have no order, or for a target that has none."""
    if n_classes > 2:
        raise InputError(
            f"Directions need a target that is a number or has two classes, not {n_classes:,}."
        )
    for name in unordered:
        raise InputError(f"“{name}” cannot have a direction, since its categories have no order.")
