"""Rules as a table to fill in: a cell for each combination of the inputs' terms."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

from fuzzyweb.engine.analysis.grid import Place, grid_of
from fuzzyweb.engine.model import editing
from fuzzyweb.engine.model.consequents import AnyConsequent, Constant, consequent_of
from fuzzyweb.engine.model.reasoning.base import Competing
from fuzzyweb.engine.model.rule_base import RuleBase

MOST_CELLS = 750


@dataclass(frozen=True)
class RuleTable:
    """A model whose rules each name one term of every input, with at most one rule in a cell."""

    model: RuleBase
    rules: Mapping[Place, int]  # the position of each cell's rule, if it has one

    @classmethod
    def of(cls, model: RuleBase) -> Self | None:
        """None if the model is no such table, or too large a one."""
        n_cells = math.prod(len(variable.term_names) for variable in model.inputs)
        if not isinstance(model.reasoning, Competing) or not 0 < n_cells <= MOST_CELLS:
            return None
        grid = grid_of(model)
        places = grid.places if grid and len(grid.inputs) == len(model.inputs) else ()
        table = cls(model, {place: position for position, place in enumerate(places)})
        return table if len(table.rules) == len(model.rules) and table.answers else None

    @property
    def places(self) -> list[Place]:
        return list(product(*(range(len(variable.term_names)) for variable in self.model.inputs)))

    @property
    def answers(self) -> dict[AnyConsequent, str]:
        """What a cell can conclude, from low to high, each with its name if it has one."""
        model = self.model
        if model.choices:
            found = {consequent_of(model, at): name for at, name in enumerate(model.choices)}
        else:
            found = {rule.consequent: "" for rule in model.rules}
            found |= {answer: name for name, answer in model.record.named_answers}
        return dict(sorted(found.items(), key=lambda pair: pair[0].typical_answer(model)))

    def filled(self, cells: Mapping[Place, AnyConsequent | None]) -> RuleBase:
        """The model with these conclusions, or with no rule where a cell is None."""
        model, emptied = self.model, []
        for place, answer in cells.items():
            position = self.rules.get(place)
            if answer and position is None:
                model = editing.add_rule(model, dict(enumerate(zip(place))), answer)
            elif answer and position is not None:
                model = editing.change_rule(model, position, consequent=answer)
            elif position is not None:
                emptied.append(position)
        for position in sorted(emptied, reverse=True):
            model = editing.delete_rule(model, position)
        return model


def with_numbers(model: RuleBase, numbers: Mapping[AnyConsequent, float]) -> RuleBase:
    """The model with a new number for each of these answers, in every rule that concludes it."""
    new = {answer: Constant(number) for answer, number in numbers.items()}
    rules = tuple(replace(r, consequent=new.get(r.consequent, r.consequent)) for r in model.rules)
    named = tuple((name, new.get(answer, answer)) for name, answer in model.record.named_answers)
    return editing.with_other_answers(model, rules=rules).with_record(named_answers=named)
