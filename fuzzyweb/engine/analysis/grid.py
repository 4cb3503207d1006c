"""Rules that lie on a grid, and their roles after Alcalá et al. (2003)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from fuzzyweb.engine.model.reasoning.base import Competing
from fuzzyweb.engine.model.rule_base import RuleBase

Role = Literal["significant", "cooperative", "complementary"]
Place = tuple[int, ...]  # one term for each of some inputs

# Two weights that differ by less than this count as equal when roles are given.
MARGIN = 0.05


class Grid(NamedTuple):
    """Where the rules lie, in a model whose rules each name one term of the same inputs."""

    inputs: tuple[int, ...]
    places: tuple[Place, ...]  # of each rule

    def fullest_slice(self, axes: Sequence[int]) -> dict[int, int]:
        """The terms at which to hold the other inputs so that the table shows the most rules."""
        others = [(at, index) for at, index in enumerate(self.inputs) if index not in axes]
        slices = Counter(tuple(place[at] for at, _ in others) for place in self.places)
        return {
            index: term
            for (_, index), term in zip(others, max(slices, key=slices.__getitem__), strict=True)
        }


def grid_of(model: RuleBase) -> Grid | None:
    """Rules that add up are no grid, even where a few of them happen to lie on one."""
    if not isinstance(model.reasoning, Competing):
        return None
    inputs, places = None, []
    for rule in model.rules:
        named = rule.conditions_by_input
        if not named or any(len(each.terms) != 1 for each in named.values()):
            return None
        if (inputs := inputs or sorted(named)) != sorted(named):
            return None
        places.append(tuple(named[index].terms[0] for index in inputs))
    return Grid(tuple(inputs), tuple(places)) if inputs else None


def roles(model: RuleBase, grid: Grid) -> dict[int, Role]:
    """Each active rule's weight against its neighbours': the rules one term away on one input."""
    active = {index: rule.weight for index, rule in enumerate(model.rules) if rule.is_active}
    weights = defaultdict(list)
    for index, weight in active.items():
        weights[grid.places[index]].append(weight)
    ordered = [at for at, i in enumerate(grid.inputs) if model.inputs[i].is_ordered]

    def role(place: Place, own: float) -> Role:
        beside = (
            (*place[:at], place[at] + step, *place[at + 1 :]) for at in ordered for step in (-1, 1)
        )
        others = [weight for neighbour in beside for weight in weights.get(neighbour, ())]
        if all(own > other + MARGIN for other in others):
            return "significant"
        return "complementary" if all(own < other - MARGIN for other in others) else "cooperative"

    return {index: role(grid.places[index], weight) for index, weight in active.items()}
