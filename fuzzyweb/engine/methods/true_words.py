"""A term keeps a word such as "high" only where that is true of the training rows.

Methods name a row of terms by their order. On skewed data, or after tuning, their "high" can lie
below the typical value. The whole row then gives way to numbers, so that its words never mix.
"""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.model.reasoning.base import Competing
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.terms.partitions import MAX_TERMS, term_names
from fuzzyweb.engine.model.terms.shapes import AnyTerm
from fuzzyweb.engine.model.variables.numbers import NumberInput
from fuzzyweb.engine.model.variables.scale import Scale
from fuzzyweb.engine.tables.weights import quantiles

S = TypeVar("S", bound=Scale)

WORDS = frozenset(term_names(MAX_TERMS))
LEAST_DEGREE = 0.1  # If no term is this true of some decile, the words do not describe the rows.


def with_true_words(model: RuleBase, examples: Examples, start: RuleBase | None) -> RuleBase:
    """Rules that add up need nothing: they name each term by its share of the rows.

    Args:
        model: What a method has learned.
        examples: The rows that it learned from.
        start: The model that it refitted, if any. Terms that have not moved keep their words, as
            a user's own terms do.
    """
    if not isinstance(model.reasoning, Competing):
        return model
    scales = [start.output, *(variable.scale for variable in start.inputs)] if start else []
    given = {term for scale in scales if scale for term in scale.terms}
    inputs: list[Any] = list(model.inputs)
    for at, variable in enumerate(model.inputs):
        is_ours = variable.name not in examples.knowledge.terms
        if isinstance(variable, NumberInput) and variable.deciles and is_ours:
            inputs[at] = _truly_named(variable, variable.deciles, given)
    output = model.output
    if output and not model.classes:
        deciles = quantiles(examples.y, np.arange(1, 10) / 10, examples.table.weights.values)
        output = _truly_named(output, deciles.tolist(), given)
    if (tuple(inputs), output) == (model.inputs, model.output):
        return model
    return replace(model, inputs=tuple(inputs), output=output)


def _truly_named(scale: S, deciles: Sequence[float], given: Container[AnyTerm]) -> S:
    if not scale.terms or any(term.name not in WORDS or term in given for term in scale.terms):
        return scale
    pairs = zip(scale.terms, scale.centres.tolist(), strict=True)
    if all(_is_true(term, centre, deciles) for term, centre in pairs):
        degrees = [term.outline.membership(np.array(deciles)) for term in scale.terms]
        if np.max(degrees, axis=0).min() >= LEAST_DEGREE:
            return scale
    return scale.with_changes({at: {"name": ""} for at in range(len(scale.terms))})


def _is_true(term: AnyTerm, centre: float, deciles: Sequence[float]) -> bool:
    """It lies on its word's side of the median, and is not half true in the other outer tenth."""
    first, last = term.outline.half_true
    if term.name.endswith("low"):
        return centre <= deciles[4] and last <= deciles[8]
    if term.name.endswith("high"):
        return centre >= deciles[4] and first >= deciles[0]
    return deciles[1] <= centre <= deciles[7]
