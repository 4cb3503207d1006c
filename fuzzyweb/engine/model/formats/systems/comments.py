"""The comments at the top of a file: remarks for people, and annotations for an import."""

import json
import math
from collections.abc import Iterator
from typing import Any

from fuzzyweb.engine.model.formats.names import comment
from fuzzyweb.engine.model.formats.systems.description import FuzzySystem, LineError

PREFIX = "fuzzyweb: "


def header(system: FuzzySystem, mark: str, written_name: str) -> Iterator[str]:
    yield from (comment(mark, remark) for remark in system.remarks)
    yield comment(mark, "These lines let fuzzyweb restore what the format cannot say:")
    yield comment(mark, PREFIX + json.dumps({"far": system.far}))
    if written_name != system.name:
        yield comment(mark, PREFIX + json.dumps({"system": written_name, "name": system.name}))
    for variable in (*system.inputs, *system.outputs):
        yield comment(mark, PREFIX + json.dumps({"variable": variable.name} | variable.annotation))


def annotate(system: FuzzySystem, comments: dict[int, str]) -> None:
    """Give a system the annotations among its file's comments, which are by line."""
    variables = {variable.name: variable for variable in (*system.inputs, *system.outputs)}
    for line, text in comments.items():
        if not text.startswith(PREFIX + "{"):
            continue
        try:
            fields: dict[str, Any] = json.loads(text.removeprefix(PREFIX))
            system.far = float(fields.pop("far", system.far))
            variable = variables.get(fields.pop("variable", None))
        except (ValueError, TypeError, OverflowError, RecursionError):
            raise damaged(line) from None
        if math.isnan(system.far) or system.far <= 0:
            raise damaged(line)
        if fields.get("system") == system.name and isinstance(fields.get("name"), str):
            system.name = fields["name"]
        if variable:
            variable.annotation, variable.lines["annotation"] = fields, line


def damaged(line: int) -> LineError:
    return LineError(line, "This comment of fuzzyweb's no longer fits the file. Delete it.")
