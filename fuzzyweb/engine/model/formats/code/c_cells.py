"""How an exported C file takes a row's cells: as an array of numbers, one for each input."""

from collections.abc import Iterator, Sequence
from typing import Any

from fuzzyweb.engine.model.formats.names import Names
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.tables.table import UNSEEN


def constants(inputs: Sequence[Input]) -> list[str]:
    """For each input, the name of its place in the array."""
    names = Names()
    return [names.new(f"input {variable.name}").upper() for variable in inputs]


def cell(variable: Any, constant: str) -> str:
    """The code that gives an input's cell in `row`."""
    written = f"row[{constant}]"
    if not variable.blank >= 0:
        return written
    return f"isnan({written}) ? {float(variable.blank)!r} : {written}"


def legend(variable: Input) -> Iterator[str]:
    """What a caller puts in an input's place."""
    if not variable.labels:
        low, high = map(variable.cell_words, variable.span)
        unit = f", in {variable.unit}" if variable.unit else ""
        yield f"{variable.name}, from {low} to {high}{unit}"
    else:
        yield f"{variable.name}, as the number of its category, or {UNSEEN} for any other:"
        yield from (f"  {place} = {label}" for place, label in enumerate(variable.labels))
