"""The rules for people to read: as sentences, or as a table."""

import csv
import io
import math
from collections.abc import Iterator
from typing import Any

from fuzzyweb.engine.model import wording
from fuzzyweb.engine.model.exports.common import Outline, conditions_by_input, one_line
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables import CategoryInput, NumberInput, Triangle
from fuzzyweb.engine.model.wording import number
from fuzzyweb.engine.tables.spreadsheet import inert

REASONING = {
    "weighted_average": "The answer is the mean of the rules' conclusions, weighted by strength.",
    "weighted_sum": "Each rule adds its amount, times its degree, to the starting value.",
    "single_winner": "The strongest rule gives the answer.",
    "weighted_vote": "Each rule adds its evidence, times its degree. The class with most wins.",
    "centroid": "Each output term is cut off at the strength of its strongest rule, and the"
    " answer is the centroid of them all.",
}


def as_text(model: RuleBase) -> str:
    lines = [*wording.sentences(model), "", REASONING[model.reasoning]]
    lines.append(f"AND is the {model.conjunction} of the degrees, and OR their maximum.")
    for variable in model.inputs:
        if isinstance(variable, CategoryInput):
            fill = variable.categories[variable.fill]
            lines += ["", f"{variable.name} (missing or unseen: {fill})"]
            lines += [f"  {category}" for category in variable.categories]
        else:
            lines += ["", f"{variable.name} (missing: {number(variable.fill)})"]
            lines += [f"  {n}: {_meaning(variable, i)}" for i, n in enumerate(variable.term_names)]
    if output := model.output:
        lines += ["", f"{model.target} (from {number(output.low)} to {number(output.high)})"]
        lines += [f"  {term.name}: {_corners(term)}" for term in output.terms]
        places = zip(model.classes, output.class_positions, strict=True)
        lines += [f"  The answer is {name} nearest to {number(at)}" for name, at in places]
    return "".join(f"{one_line(line)}\n" for line in lines)


def _meaning(variable: NumberInput, index: int) -> str:
    term, outline = variable.terms[index], Outline.of(variable, [index])
    opens = math.isinf(outline.below), math.isinf(outline.above)
    if all(opens):
        return "1 everywhere"
    top = f"1 {'up to' if opens[0] else 'from' if opens[1] else 'at'} {number(term.peak)}"
    if not isinstance(term, Triangle):
        return f"{top}, a bell of width {number(term.sigma)}"
    if opens[0]:
        return f"{top}, 0 from {number(term.right)}"
    return f"0 up to {number(term.left)}, {top}" if opens[1] else _corners(term)


def _corners(term: Triangle) -> str:
    return f"0 at {number(term.left)}, 1 at {number(term.peak)}, 0 at {number(term.right)}"


def as_csv(model: RuleBase) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in table_rows(model))
    return text.getvalue()


def table_rows(model: RuleBase) -> Iterator[list[Any]]:
    """A header, the base where rules add up, a row for each rule, and "otherwise"."""
    names = [f"if {variable.name}" for variable in model.inputs]
    blank = [""] * len(names)
    yield ["rule", *names, f"then {model.target}", "weight", "enabled", "sentence"]
    for label, base in zip(model.classes or [""], model.base, strict=False):
        yield ["start", *blank, label, base, "true", ""]
    for place, rule in enumerate(model.rules, 1):
        cells: list[Any] = [*blank, _conclusion(model, rule), rule.weight]
        for index, condition in (conditions_by_input(rule) or {}).items():
            cells[index] = wording.terms_phrase(model.inputs[index], condition.terms)
        yield [place, *cells, str(rule.enabled).lower(), wording.sentence(model, rule)]
    otherwise = model.classes[int(model.fallback)] if model.classes else model.fallback
    yield ["otherwise", *blank, otherwise, "", "true", ""]


def _conclusion(model: RuleBase, rule: Rule) -> object:
    if model.concludes in ("number", "nothing"):
        return rule.consequent
    return wording.consequent_name(model, rule)
