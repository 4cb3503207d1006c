"""A model with no rules yet, and inputs to add to one, for a person who writes the rules."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzyweb.engine.analysis.rule_table import MOST_CELLS
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.methods.knowledge.given import Knowledge
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners
from fuzzyweb.engine.model.consequents import Constant
from fuzzyweb.engine.model.editing import refusing
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.base import Competing
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.record import Record
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.terms.partitions import (
    MAX_SIGNED,
    MAX_TERMS,
    signed_names,
    triangles,
    with_outer_shoulders,
)
from fuzzyweb.engine.model.terms.shapes import Triangle
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.output import Output
from fuzzyweb.engine.model.variables.vocabulary import AnyInput
from fuzzyweb.engine.tables.table import Table

STYLES = {
    "adding": "Rules add up (additive): each moves the answer up or down from a start",
    "competing": "Rules compete (Sugeno, or a single winner): each gives an answer of its own, and"
    " the best matches count",
    "mamdani": "Mamdani: each rule answers in a word such as “high”, for a number",
}
SYSTEM_KINDS = {
    "mamdani": "Mamdani: each rule concludes a term, and the answer is their centroid",
    "sugeno": "Sugeno: each rule concludes a number, and the answer is their weighted average",
}
OUTPUT_TERMS = 5


class Variable(NamedTuple):
    """An input or the output of a new system."""

    name: str
    low: float
    high: float
    n_terms: int


@refusing()
def empty_system(name: str, inputs: Sequence[Variable], output: Variable, kind: str) -> RuleBase:
    """Make a fuzzy system with even terms and no rules, from no data.

    Args:
        name: What its exports call it.
        inputs: Its inputs. Their outer terms stay true beyond the range.
        output: Its output. Where no rule fires, the answer is the middle of its range.
        kind: "mamdani", with the minimum for AND, or "sugeno", with the product.
    """
    if kind not in SYSTEM_KINDS:
        raise InputError(f"There is no kind “{kind}”. Choose from: {', '.join(SYSTEM_KINDS)}.")
    if (n_cells := math.prod(each.n_terms for each in inputs)) > MOST_CELLS:
        raise InputError(
            f"These terms make a table of {n_cells:,} cells. It may have {MOST_CELLS} at most."
        )
    variables = tuple(map(_stated_input, inputs))
    terms, middle = _even_terms(output), (output.low + output.high) / 2
    record = Record(name=name, limits=(output.low, output.high))
    if kind == "mamdani":
        scale = Output(output.low, output.high, terms)
        return RuleBase(output.name, variables, (), Mamdani(middle), output=scale, record=record)
    record = replace(record, named_answers=tuple((t.name, Constant(t.peak)) for t in terms))
    return RuleBase(
        output.name, variables, (), Average(middle), conjunction="product", record=record
    )


def _stated_input(variable: Variable) -> NumberInput:
    name, low, high, _ = variable
    terms = with_outer_shoulders(_even_terms(variable))
    return NumberInput(name, low, high, (low + high) / 2, terms, is_stated=True)


def _even_terms(variable: Variable) -> tuple[Triangle, ...]:
    name, low, high, count = variable
    if not low < high:
        raise InputError(f"The range of “{name}” must run from low to high.")
    if not 2 <= count <= MAX_TERMS:
        raise InputError(f"“{name}” may have from 2 to {MAX_TERMS} terms.")
    terms = triangles([(low * (count - 1 - at) + high * at) / (count - 1) for at in range(count)])
    if low != -high or count > MAX_SIGNED:
        return terms
    return tuple(replace(t, name=word) for t, word in zip(terms, signed_names(count), strict=True))


def empty_model(
    table: Table, style: str = "adding", terms: Mapping[str, NamedCorners] | None = None
) -> RuleBase:
    """Make a model with no rules, which gives every row the mean or the commonest class.

    Args:
        table: The rows from which the inputs get their ranges, categories and first terms.
        style: How the rules will give the answer: "adding", "competing" or "mamdani".
        terms: Your own terms for some inputs, as in `fit`.
    """
    knowledge = Knowledge.of(terms=terms)
    return _empty(Examples.of(table, knowledge), style).with_record(own_terms=dict(knowledge.terms))


def _empty(examples: Examples, style: str) -> RuleBase:
    if style not in STYLES:
        raise InputError(f"There is no style “{style}”. Choose from: {', '.join(STYLES)}.")
    if not examples.features:
        raise InputError("Every input is constant or empty, so no rule could tell rows apart.")
    inputs = [_as_input(examples, at, style != "adding") for at in range(len(examples.features))]
    if examples.exposures is not None:
        if style != "adding" or examples.otherwise <= 0:
            raise InputError("With an exposure, the rules must add up, from a rate above zero.")
        return examples.rule_base(inputs, (), Product(examples.otherwise))
    if style == "competing":
        reasoning = "single_winner" if examples.classes else "weighted_average"
        return examples.rule_base(inputs, (), reasoning)
    if style == "mamdani":
        return examples.rule_base(inputs, (), "centroid", output=_output(examples))
    if examples.classes:
        shares = np.bincount(examples.y, examples.weights.values) / examples.weights.values.sum()
        return examples.rule_base(inputs, (), Vote(tuple(np.log(shares).tolist())))
    lowest = 0.0 if examples.y.min() >= 0 else None
    return examples.rule_base(inputs, (), Sum(examples.otherwise, lowest))


def input_for(
    model: RuleBase, table: Table, name: str, terms: Mapping[str, NamedCorners] | None = None
) -> AnyInput:
    """Describe a column as an input that `editing.add_input` can add to a model.

    Args:
        model: The model. If its rules add up, no condition on the value will hold for a blank.
        table: The model's training rows.
        name: The column's name.
        terms: Your own terms for some inputs, as in `fit`.
    """
    if name not in table.input_names:
        raise InputError(f"The table has no input “{name}”.")
    others = [each for each in table.input_names if each != name]
    examples = Examples.of(table.without(others), Knowledge.of(terms=terms))
    if not examples.features:
        raise InputError(f"“{name}” is constant or empty, so no rule could use it.")
    return _as_input(examples, 0, fills_blanks=isinstance(model.reasoning, Competing))


def _as_input(examples: Examples, index: int, fills_blanks: bool) -> AnyInput:
    """A number gets its own terms, or low, medium and high near its outer deciles and median."""
    feature = examples.features[index]
    if not isinstance(feature, Number):
        return replace(feature, fills_blanks=fills_blanks)
    if own := examples.own_terms(index):
        return feature.with_terms(own, fills_blanks=fills_blanks)
    peaks = _rounded(list(feature.deciles[::4]), feature.whole)
    if len(peaks) < 3:
        peaks = _rounded(np.linspace(feature.low, feature.high, 3).tolist(), feature.whole)
    return replace(feature.with_partition(triangles(peaks)), fills_blanks=fills_blanks)


def _output(examples: Examples) -> Output:
    if examples.classes or not np.ptp(examples.y):
        raise InputError("A Mamdani model needs a target that is a number, and that varies.")
    peaks = np.linspace(examples.y.min(), examples.y.max(), OUTPUT_TERMS).tolist()
    terms = triangles(_rounded(peaks, whole=False))
    return Output(terms[0].outline.support[0], terms[-1].outline.support[1], terms)


def _rounded(values: list[float], whole: bool) -> list[float]:
    """The distinct values in order, to two digits of their spread."""
    if len(set(values)) < 2:
        return values[:1]
    decimals = 1 - math.floor(math.log10(max(values) - min(values)))
    return sorted({round(value, min(decimals, 0) if whole else decimals) for value in values})
