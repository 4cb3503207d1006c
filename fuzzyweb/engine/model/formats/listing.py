"""The rules for people to read: as sentences, or as a table."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from fuzzyweb.engine.model.explaining.sentences import exposure_sentences, sentences
from fuzzyweb.engine.model.formats.names import one_line
from fuzzyweb.engine.model.inference.norms import NORMS
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.spreadsheet import inert


def as_text(model: InferenceSystem) -> str:
    """The rules of `model` as sentences, how they are combined, and what each term means."""
    lines = [*sentences(model), "", model.wording.description]
    lines += [NORMS[model.conjunction].words, NORMS[model.disjunction].words]
    for variable in model.variables:
        lines += ["", *_input_lines(variable)]
    if output := model.output:
        low, high = output.cell_words(output.low), output.cell_words(output.high)
        lines += ["", f"{model.target} (from {low} to {high})"]
        for name, term in zip(output.term_names, output.terms, strict=True):
            lines.append(f"  {name}: {output.meaning(term.outline) or 'anything'}")
        for label, position in zip(model.classes, output.class_positions, strict=True):
            lines.append(f"  The answer is {label} nearest to {output.cell_words(position)}")
    return "".join(f"{one_line(line)}\n" for line in lines)


def _input_lines(variable: Input) -> Iterator[str]:
    fill = variable.cell_words(variable.fill) if variable.fills_blanks else "no term holds"
    yield f"{variable.name} (missing{' or unseen' if variable.labels else ''}: {fill})"
    if variable.is_clamped:
        low, high = map(variable.cell_words, variable.span)
        yield f"  A value beyond {low} to {high} counts as the nearer end"
    for position, name in enumerate(variable.term_names):
        numbers = variable.phrase([position]).numbers
        yield f"  {name}: {numbers}" if numbers else f"  {name}"


def as_csv(model: InferenceSystem) -> str:
    """The `table_rows` of `model`, with no cell that a spreadsheet would run."""
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in table_rows(model))
    return text.getvalue()


def table_rows(model: InferenceSystem) -> Iterator[list[Any]]:
    """A header, the start where rules move from one, a row for each rule, and "otherwise"."""
    names = [f"if {variable.name}" for variable in model.inputs]
    blank = [""] * len(names)
    # A centred rule counts by its degree less this one.
    centring = ["typical degree"] if any(rule.is_centred for rule in model.rules) else []
    end = ["true", "", *[""] * len(centring)]
    yield ["rule", *names, f"then {model.target}", "weight", "enabled", "sentence", *centring]
    for label, start in model.wording.exact_starts.items():
        yield ["start", *blank, label, start, *end]
    for place, rule in enumerate(model.rules, 1):
        cells = list(blank)
        for index, condition in (rule.conditions_by_input or {}).items():
            phrase = model.wording.phrase(rule, condition)
            # The weight is the whole amount, so the cell gives both ends of a ramp.
            is_ramp = phrase != condition.phrase(model.inputs[index])
            cells[index] = f"{phrase.words} ({phrase.numbers})" if is_ramp else phrase.words
        then, weight = model.wording.exact_conclusion(rule)
        row = [place, *cells, then, weight, str(rule.enabled).lower(), model.sentence(rule)]
        yield [*row, rule.neutral_degree(model.inputs)] if centring else row
    otherwise = model.labelled(np.array([model.default_answer])).tolist()
    yield ["otherwise", *blank, *otherwise, "", *end]
    if model.exposure:
        row = ["exposure", *blank, "×", model.exposure.name, "true", *exposure_sentences(model)]
        yield [*row, ""] if centring else row
