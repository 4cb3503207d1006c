"""The rules laid out over two inputs, after figure 5 of Alcalá et al. (2003)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from itertools import product
from math import inf
from operator import or_
from typing import Literal, NamedTuple

from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, Join, Rule, conditions
from fuzzyweb.engine.model.variables import CategoryInput, Input, NumberInput, Triangle

Role = Literal["significant", "cooperative", "complementary"]
Place = tuple[int, ...]  # one term for each of some inputs

# Two weights that differ by less than this count as equal when roles are given.
MARGIN = 0.05


class Cell(NamedTuple):
    place: Place
    rules: tuple[int, ...]  # those that name it, or that ignore an axis and so span it
    reached_by: tuple[int, ...]  # if no active rule names it: those whose terms overlap its own


def cells(
    model: RuleBase, axes: Mapping[int, Sequence[int]], held: Mapping[int, int]
) -> list[Cell]:
    """A cell for each combination of the axes' terms, the last axis changing fastest.

    `held` gives the terms of other inputs. An input that is in neither may be anything.
    """
    places = list(product(*axes.values()))
    named = _matcher(list(axes), places, held, lambda index, terms: terms)
    near = _matcher(list(axes), places, held, lambda i, terms: _overlapping(model.inputs[i], terms))
    nearby = [(i, bits) for i, rule in enumerate(model.rules) if (bits := near(rule.antecedent))]
    found = [(index, bits) for index, _ in nearby if (bits := named(model.rules[index].antecedent))]
    active = {index for index, _ in nearby if is_active(model.rules[index])}
    table = []
    for bit, place in enumerate(places):
        own = tuple(index for index, bits in found if bits >> bit & 1)
        reaching = (index for index, bits in nearby if bits >> bit & 1 and index in active)
        table.append(Cell(place, own, tuple(reaching) if active.isdisjoint(own) else ()))
    return table


def _overlapping(variable: Input, terms: Sequence[int]) -> Sequence[int]:
    """These terms and all that share a value with them: in an even partition, the adjacent two."""
    if isinstance(variable, CategoryInput):
        return terms
    feet = [
        [term.left, term.right] if isinstance(term, Triangle) else [-inf, inf]
        for term in variable.terms
    ]
    feet[0][0], feet[-1][1] = -inf, inf
    start, end = feet[terms[0]][0], feet[terms[-1]][1]
    return [
        at for at, (left, right) in enumerate(feet) if at in terms or (start < right and left < end)
    ]


def _matcher(
    axes: list[int],
    places: list[Place],
    held: Mapping[int, int],
    passing: Callable[[int, Sequence[int]], Sequence[int]],
) -> Callable[[Antecedent], int]:
    """The places where an antecedent holds, as bits. `passing` gives the terms that a condition
    lets pass, from its input and the terms that it names."""
    everywhere = (1 << len(places)) - 1

    @cache
    def of_condition(index: int, named: tuple[int, ...]) -> int:
        terms = passing(index, named)
        if index in axes:
            axis = axes.index(index)
            return sum(1 << bit for bit, place in enumerate(places) if place[axis] in terms)
        return everywhere if index not in held or held[index] in terms else 0

    def of(antecedent: Antecedent) -> int:
        if isinstance(antecedent, Condition):
            return of_condition(antecedent.input, antecedent.terms)
        if antecedent.operator == "or":
            return reduce(or_, map(of, antecedent.parts))
        bits = everywhere
        for part in antecedent.parts:
            if not (bits := bits & of(part)):
                break
        return bits

    return of


def is_active(rule: Rule) -> bool:
    return rule.enabled and rule.weight != 0


def plain_conditions(rule: Rule) -> dict[int, tuple[int, ...]] | None:
    """The terms for each input, unless the rule is nested, has an OR or names an input twice."""
    antecedent = rule.antecedent
    if isinstance(antecedent, Join) and (
        antecedent.operator == "or" or any(isinstance(part, Join) for part in antecedent.parts)
    ):
        return None
    named = list(conditions(antecedent))
    terms = {condition.input: condition.terms for condition in named}
    return terms if len(terms) == len(named) else None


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
    inputs, places = None, []
    for rule in model.rules:
        named = plain_conditions(rule)
        if not named or any(len(terms) > 1 for terms in named.values()):
            return None
        if (inputs := inputs or sorted(named)) != sorted(named):
            return None
        places.append(tuple(named[index][0] for index in inputs))
    return Grid(tuple(inputs), tuple(places)) if inputs else None


def roles(model: RuleBase, grid: Grid) -> dict[int, Role]:
    """Each active rule's weight against its neighbours': the rules one term away on one input."""
    active = {index: rule.weight for index, rule in enumerate(model.rules) if is_active(rule)}
    weights = defaultdict(list)
    for index, weight in active.items():
        weights[grid.places[index]].append(weight)
    ordered = [at for at, i in enumerate(grid.inputs) if isinstance(model.inputs[i], NumberInput)]

    def role(place: Place, own: float) -> Role:
        beside = (
            (*place[:at], place[at] + step, *place[at + 1 :]) for at in ordered for step in (-1, 1)
        )
        others = [weight for neighbour in beside for weight in weights.get(neighbour, ())]
        if all(own > other + MARGIN for other in others):
            return "significant"
        return "complementary" if all(own < other - MARGIN for other in others) else "cooperative"

    return {index: role(grid.places[index], weight) for index, weight in active.items()}
