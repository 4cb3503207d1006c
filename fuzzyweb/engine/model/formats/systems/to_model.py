"""One output of a fuzzy system as a model. What no model can say raises `LineError`."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fuzzyweb.engine.model.centring import centred
from fuzzyweb.engine.model.consequents import AnyConsequent, ClassLabel, Constant, OutputTerm
from fuzzyweb.engine.model.formats.systems import classes, comments
from fuzzyweb.engine.model.formats.systems.description import (
    UNNAMED,
    FuzzySystem,
    LineError,
    SystemOutput,
    refusing_at,
)
from fuzzyweb.engine.model.formats.systems.to_inputs import ANYTHING, Terms, annotated
from fuzzyweb.engine.model.formats.systems.to_rules import (
    ImportedOutput,
    operator_of,
    tidy,
    variable_names,
)
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.reasoning.winner import Poll, SingleWinner
from fuzzyweb.engine.model.record.system import Model
from fuzzyweb.engine.model.rules import Rule
from fuzzyweb.engine.model.variables.output import Output

MADE_UP_NAME = re.compile(r"(rule_\d+|start|otherwise)?")  # as fuzzyweb writes them


def answer_names(system: FuzzySystem) -> dict[str, int]:
    """The name of the model of each output, with the output's position."""
    names = variable_names(system)[len(system.inputs) :]
    pairs = enumerate(zip(names, system.outputs, strict=True))
    return {name: at for at, (name, output) in pairs if "follows_from" not in output.annotation}


def model_of(cls: type[Model], system: FuzzySystem, position: int) -> tuple[Model, list[str]]:
    """The model of one output as a `cls`, and sentences on what was assumed or left out."""
    source = ImportedOutput(system, position)
    output = source.output
    if not output.enabled:
        raise LineError(output.line_of("enabled"), "A disabled output gives no answer.")
    if output.locks_previous:
        raise LineError(
            output.line_of("locks_previous"),
            "Keeping the previous answer is not supported, since a model answers each row on its"
            " own. Switch it off, and hold the answer yourself where a row is not covered.",
        )
    with refusing_at(output.line):
        reader = _reader_of(output)
        source.read_operators()
        source.fields |= _decision(output)
        rules, reasoning = reader(source)
        inputs = tuple(each.input for each in source.inputs)
        model = cls(source.target, inputs, tuple(rules), reasoning, **source.fields)
        positions = annotated(output, "centred", list[int], [])
        model = centred(model, [at for at in positions if 0 <= at < len(rules)])
    # A range that fuzzyweb itself wrote is no statement about the output.
    is_stated = output.is_sugeno and not output.annotation
    if is_stated and -math.inf < output.low < output.high < math.inf:
        model = model.with_record(limits=(output.low, output.high))
    name = "" if system.name == UNNAMED else system.name
    return model.with_record(name=name, named_answers=_named_answers(source)), source.notes


def _reader_of(output: SystemOutput) -> Callable[[ImportedOutput], tuple[list[Rule], Any]]:
    """What makes the rules and the reasoning that answer as this output's defuzzifier does."""
    readers: dict[str, Any]
    if annotated(output, "classes", tuple[str, ...]):
        readers = {"Centroid": _mamdani, "SmallestOfMaximum": _highest_bar}
    elif annotated(output, "multiplies", float) is not None:
        readers = {"WeightedSum": _product}
    else:
        readers = {"Centroid": _mamdani, "WeightedAverage": _average, "WeightedSum": _sum}
    if output.defuzzifier not in readers:
        raise LineError(
            output.line_of("defuzzifier"),
            f"The defuzzifier “{output.defuzzifier}” is not supported. A model can take a"
            " centroid, a weighted average or a weighted sum.",
        )
    return readers[output.defuzzifier]


def _decision(output: SystemOutput) -> dict[str, Any]:
    """The classes of a model that fuzzyweb exported, and how one of them is chosen."""
    if not (labels := annotated(output, "classes", tuple[str, ...])):
        return {}
    return {
        "classes": labels,
        "positive": annotated(output, "positive", int, 1),
        "threshold": annotated(output, "threshold", float),
        "class_weights": annotated(output, "class_weights", tuple[float, ...], ()),
    }


def _mamdani(source: ImportedOutput) -> tuple[list[Rule], Mamdani]:
    output, terms = source.output, Terms(source.output, source.system.far)
    implication = operator_of("implication", [rule.block for rule in source.rules])
    aggregation = operator_of("aggregation", [output])
    for rule in source.rules:
        if rule.weight > 1 and implication == "minimum":
            raise LineError(rule.written.line, "A rule's weight must be from 0 to 1.")
    rules = source.shares(lambda term: OutputTerm(terms.place(term)))
    source.note_left_out(terms, source.target)
    for position in sorted({term for rule in source.rules for term in rule.terms}):
        term = terms.kept[terms.place(position)]
        if term.outline.support[0] == term.outline.support[1]:
            raise LineError(
                output.terms[position].line,
                f"The term “{term.name}” is a single point, which has no area, so a centroid"
                " would ignore it. Give it a width, or make the system a Sugeno one.",
            )
    if not -math.inf < output.low < output.high < math.inf:
        raise LineError(output.line_of("low"), "A centroid needs a range with two ends.")
    positions = annotated(output, "class_positions", tuple[float, ...], ())
    scale = source.fields["output"] = Output(output.low, output.high, tuple(terms.kept), positions)
    otherwise = source.otherwise([])
    return rules, Mamdani(
        scale.nearest_class(otherwise) if positions else otherwise, implication, aggregation
    )


def _average(source: ImportedOutput) -> tuple[list[Rule], Average]:
    values = source.values()
    rules, output = source.shares(values.__getitem__), source.output
    numbers = [output.terms[term].parameters[-1] for term in values]
    is_inside = all(output.low <= each <= output.high for each in numbers)
    otherwise = source.otherwise(numbers)
    if output.locks_range and (not is_inside or any(v.inputs for v in values.values())):
        return rules, Average(otherwise, *source.locked_range)
    return rules, Average(otherwise)


def _sum(source: ImportedOutput) -> tuple[list[Rule], Sum]:
    output, values = source.output, source.values()
    rules, starts = [], []
    for rule in source.rules:
        if rule.weight > 1:
            raise LineError(rule.written.line, "A rule's weight must be from 0 to 1.")
        for term in rule.terms:
            if rule.antecedent == ANYTHING and rule.enabled and not values[term].inputs:
                starts.append(rule.weight * output.terms[term].parameters[-1])
            else:
                rules.append(rule.concluding(values[term], rule.weight))
    if not starts and math.isnan(output.default):
        source.note_no_default(0, "the sum of nothing")
    elif not starts and output.default != 0:
        message = "A default other than 0 is not supported for a weighted sum."
        raise LineError(output.line_of("default"), message)
    return rules, Sum(math.fsum(starts), *source.locked_range)


def _product(source: ImportedOutput) -> tuple[list[Rule], Product]:
    """The reverse of how fuzzyweb writes a product."""
    output, values = source.output, source.values()
    logarithms = {term: output.terms[term].parameters[-1] for term in values}
    if any(values[term].inputs or abs(logarithms[term]) > 700 for term in values):
        raise comments.damaged(output.line_of("annotation"))
    rules = [
        rule.concluding(Constant(tidy(math.exp(logarithms[term]))), rule.weight)
        for rule in source.rules
        for term in rule.terms
    ]
    limits = annotated(output, "limits", tuple[float | None, float | None], ())
    return rules, Product(annotated(output, "multiplies", float), *limits)


def _highest_bar(source: ImportedOutput) -> tuple[list[Rule], Vote | SingleWinner | Poll]:
    """The reverse of how fuzzyweb writes a vote, a single winner or a poll."""
    output, fields, labels = source.output, source.fields, source.fields["classes"]
    weights = classes.decision_weights(
        len(labels), fields["positive"], fields["threshold"], fields["class_weights"]
    )
    bars = [term._replace(line=0) for term in output.terms]
    fits = bars == classes.bars([term.name for term in bars]) and len(bars) == len(labels)
    if not fits or len(weights) != len(labels) or not all(0 < w < math.inf for w in weights):
        raise comments.damaged(output.line_of("annotation"))
    blocks = [rule.block for rule in source.rules]
    if blocks and operator_of("implication", blocks) != "product":
        raise comments.damaged(output.line_of("annotation"))
    if operator_of("aggregation", [output]) == "maximum":
        return source.shares(ClassLabel, weights), SingleWinner(output.default - 1)  # type: ignore[arg-type]
    if annotated(output, "poll", bool):
        return source.shares(ClassLabel, weights), Poll(output.default - 1)  # type: ignore[arg-type]
    start, rules = [-math.log(weight) for weight in weights], []
    for rule in source.rules:
        evidence = [(term, rule.weight) for term in rule.terms]
        others = set(range(len(labels))) - set(rule.terms)
        if len(others) == 1 and len(rule.terms) == len(labels) - 1 > 1:
            evidence = [(others.pop(), -rule.weight)]
        for position, amount in evidence:
            if rule.antecedent == ANYTHING and rule.enabled:
                start[position] += amount
            else:
                rules.append(rule.concluding(ClassLabel(position), amount))
    return rules, Vote(tuple(start))


def _named_answers(source: ImportedOutput) -> tuple[tuple[str, AnyConsequent], ...]:
    """The terms of a Sugeno output, without those that a model cannot conclude."""
    if not source.output.is_sugeno or "multiplies" in source.output.annotation:
        return ()
    own_names = annotated(source.output, "terms", dict[str, str], {})
    named = []
    for position, term in enumerate(source.output.terms):
        with suppress(LineError):
            if not MADE_UP_NAME.fullmatch(term.name):
                named.append((own_names.get(term.name, term.name), source.value(position)))
    return tuple(named)
