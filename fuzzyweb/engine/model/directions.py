"""Whether a model keeps to directions. Rules that add up do so if each of them does."""

from collections.abc import Mapping

import numpy as np

from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.rules import Antecedent, Join, Not, Rule
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.cells.labels import TRUTH, fold


def rules_against(model: InferenceSystem, directions: Mapping[str, int]) -> dict[str, int]:
    """For each of these directions that a rule can go against, the first such rule's position."""
    found: dict[str, int] = {}
    for position, rule in enumerate(model.rules if directions else ()):
        for index in sorted(rule.inputs) if rule.is_active else ():
            name = model.inputs[index].name
            if name in directions and not _obeys(model, rule, index, directions[name]):
                found.setdefault(name, position)
    return found


def newly_broken(
    old: InferenceSystem, new: InferenceSystem, directions: Mapping[str, int]
) -> list[str]:
    """A sentence for each direction that a model kept to, and that an edit of it does not."""
    already = rules_against(old, directions)
    return [
        f"Rule {position + 1} can now go against a direction:"
        f" {direction_words(new, name, directions[name])}."
        for name, position in rules_against(new, directions).items()
        if name not in already
    ]


def direction_words(model: InferenceSystem, name: str, direction: int) -> str:
    """A direction as a clause: "price never falls as size rises"."""
    subject = f"the chance of “{model.positive_class}”" if model.classes else model.target
    return f"{subject} never {'falls' if direction > 0 else 'rises'} as {name} rises"


def _obeys(model: InferenceSystem, rule: Rule, index: int, direction: int) -> bool:
    if rule.consequent.inputs:
        return False
    wanted = direction * np.sign(model.reasoning.claim(model, rule).number)
    return not wanted or _ways(rule.antecedent, index, model.inputs[index]) <= {wanted}


def _ways(antecedent: Antecedent, index: int, variable: Input) -> set[int]:
    """1 if its degree may rise anywhere along the input, and -1 if it may fall anywhere."""
    if isinstance(antecedent, Not):
        return {-way for way in _ways(antecedent.part, index, variable)}
    if isinstance(antecedent, Join):  # AND and OR never fall where a part rises.
        return {way for part in antecedent.parts for way in _ways(part, index, variable)}
    if antecedent.input != index or not antecedent.terms:
        return set()
    if outline := antecedent.outline(variable):
        return {way for way, side in ((1, outline.rising), (-1, outline.falling)) if side}
    degrees = variable.membership(antecedent.terms, variable.centres)
    is_reversed = not (variable.is_ordered or TRUTH.get(fold(variable.term_names[-1]), True))
    return set(np.sign(np.diff(degrees[::-1] if is_reversed else degrees)).tolist()) - {0}
