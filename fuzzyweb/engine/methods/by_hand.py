"""A model with no rules yet, and inputs to add to one, for a person who writes the rules."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.methods.knowledge.given import Knowledge
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners
from fuzzyweb.engine.model.partitions import triangles
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.base import Competing
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.output import Output
from fuzzyweb.engine.model.variables.vocabulary import AnyInput
from fuzzyweb.engine.tables.table import Table

STYLES = {
    "adding": "Rules add up: each moves the answer up or down from a start",
    "competing": "Rules compete: each gives an answer of its own, and the best matches count",
    "mamdani": "Mamdani: each rule answers in a word such as “high”, for a number",
}
OUTPUT_TERMS = 5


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
