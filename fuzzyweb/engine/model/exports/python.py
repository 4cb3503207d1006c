"""One Python file with no dependencies, which defines `predict(row)` and `covered(row)`."""

import builtins
import inspect
import keyword
import re
import textwrap
from collections.abc import Iterator

from fuzzyweb.engine.model import wording
from fuzzyweb.engine.model.exports import common, python_parts
from fuzzyweb.engine.model.exports.common import Names, Outline, comment
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, Rule
from fuzzyweb.engine.model.variables import CategoryInput

RESERVED = {*keyword.kwlist, *dir(builtins), *dir(python_parts), "row", "inf"}

FILE = '''"""A fuzzy rule model, exported by fuzzyweb. It needs Python 3.9 or newer, and no package.

Give `predict` a dict by column name. A cell that is None, NaN or empty counts as missing.
"""

import math
import unicodedata
from math import inf
from typing import Any

{title}
{constants}


def predict(row: dict) -> Any:
    """The model's answer for a row."""
    answer = reason(row)
    return OTHERWISE if answer is None else answer


def covered(row: dict) -> bool:
    """Whether a rule answered. If none did, `predict` gives OTHERWISE."""
    return reason(row) is not None


def reason(row: dict) -> Any:
    fired = [(degree * weight, then) for degree, weight, then in rules(row) if degree * weight]
    return {reasoning} if fired else None


def rules(row: dict) -> list:
    """For each rule: how well it holds, its weight and its conclusion."""
{rules}
'''


def as_python(original: RuleBase) -> str:
    model = common.without_threshold(original)
    constants, reasoning = _reasoning(model)
    otherwise = model.classes[int(model.fallback)] if model.classes else float(model.fallback)
    constants = {"OTHERWISE": otherwise, **constants}
    source = FILE.format(
        title=comment("#", common.title(original)),
        constants="\n".join(f"{name} = {value!r}" for name, value in constants.items()),
        reasoning=reasoning,
        rules=textwrap.indent("\n".join(_rules(model, original)), "    "),
    )
    return "\n\n".join([source, *_parts_for(source)])


def _reasoning(model: RuleBase) -> tuple[dict[str, object], str]:
    """The constants that the reasoning needs, and the call that does it."""
    match model.reasoning:
        case "weighted_average":
            return {}, "weighted_average(fired)"
        case "weighted_sum":
            return {"BASE": model.base[0]}, "weighted_sum(fired, BASE)"
        case "single_winner":
            return {"CLASSES": model.classes}, "single_winner(fired, CLASSES)"
        case "weighted_vote":
            base = dict(zip(model.classes, model.base, strict=True))
            return {"BASE": base}, "weighted_vote(fired, BASE)"
    output = model.output
    assert output is not None
    terms = {term.name: (term.left, term.peak, term.right) for term in output.terms}
    call = f"centroid(fired, TERMS, {output.low!r}, {output.high!r})"
    if not model.classes:
        return {"TERMS": terms}, call
    positions = dict(zip(model.classes, output.class_positions, strict=True))
    return {"TERMS": terms, "POSITIONS": positions}, f"nearest({call}, POSITIONS)"


def _rules(model: RuleBase, original: RuleBase) -> Iterator[str]:
    names = Names(RESERVED)
    cells = {index: names.new(model.inputs[index].name) for index in common.used_inputs(model)}
    degrees = common.condition_names(model, names)
    for index, cell in cells.items():
        variable = model.inputs[index]
        own = {c.terms: name for c, name in degrees.items() if c.input == index}
        if isinstance(variable, CategoryInput):
            labels, fill = variable.categories, variable.categories[variable.fill]
            yield f"{cell} = category(row[{variable.name!r}], {labels!r}, fill={fill!r})"
            for terms, name in own.items():
                yield f"{name} = float({cell} in {[labels[term] for term in terms]!r})"
        else:
            yield f"{cell} = number(row[{variable.name!r}], fill={variable.fill!r})"
            for terms, name in own.items():
                *sides, is_gaussian = Outline.of(variable, terms)
                shape = "gaussian" if is_gaussian else "triangle"
                yield f"{name} = {shape}({cell}, {', '.join(map(repr, sides))})"
        yield ""
    yield "return ["
    for rule, written in zip(*map(common.enabled_rules, (model, original)), strict=True):
        yield "    " + comment("#", wording.sentence(original, written))
        degree = _degree(model, rule.antecedent, degrees)
        yield f"    ({degree}, {rule.weight!r}, {_conclusion(model, rule)!r}),"
    yield "]"


def _degree(model: RuleBase, antecedent: Antecedent, names: dict[Condition, str]) -> str:
    if isinstance(antecedent, Condition):
        return names[antecedent]
    parts = [_degree(model, part, names) for part in antecedent.parts]
    if len(parts) < 2:
        return parts[0] if parts else "1.0"
    if antecedent.operator == "and" and model.conjunction == "product":
        return f"({' * '.join(parts)})"
    return f"{'min' if antecedent.operator == 'and' else 'max'}({', '.join(parts)})"


def _conclusion(model: RuleBase, rule: Rule) -> object:
    if model.reasoning == "weighted_average":
        return float(model.value_of(rule))
    return None if rule.consequent is None else wording.consequent_name(model, rule)


def _parts_for(source: str) -> list[str]:
    """The source of each part that the file names, and of those that they name in turn."""
    parts: dict[str, str] = {}
    pending = [source]
    while pending:
        for name in re.findall(r"\b[a-z_]+(?=\()|\bNO_[A-Z]+", pending.pop()):
            part = getattr(python_parts, name, None)
            if name in parts:
                continue
            if inspect.isfunction(part):
                parts[name] = re.sub(r" +# noqa.*", "", inspect.getsource(part))
                pending.append(parts[name])
            elif isinstance(part, frozenset):
                words = textwrap.fill(repr(sorted(part))[1:-1], 96, break_on_hyphens=False)
                parts[name] = f"{name} = {{\n{textwrap.indent(words, '    ')}\n}}\n"
    return list(parts.values())
