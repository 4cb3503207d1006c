"""A fuzzy system from FLL, as fuzzylite 5, 6 and later write it."""

from collections.abc import Sequence
from typing import Any

from fuzzyweb.engine.model.formats.systems import comments
from fuzzyweb.engine.model.formats.systems.description import (
    OPERATORS,
    FuzzySystem,
    LineError,
    RuleBlock,
    Section,
    SystemOutput,
    SystemTerm,
    SystemVariable,
)
from fuzzyweb.engine.model.formats.systems.fll import formulas
from fuzzyweb.engine.model.formats.systems.fll.rules import RuleParser
from fuzzyweb.engine.model.formats.systems.numerals import number, number_range, numbers

# For each key, the field that it sets. "accumulation" and "lock-valid" are from before version 6.
SWITCHES = {
    "enabled": "enabled",
    "lock-range": "locks_range",
    "lock-previous": "locks_previous",
    "lock-valid": "locks_previous",
}
WORDS = {key: key for key in ("conjunction", "disjunction", "implication", "activation")}
WORDS |= {"aggregation": "aggregation", "accumulation": "aggregation"}


def read(lines: Sequence[str]) -> FuzzySystem:
    """The system that the lines of a file describe. A fault raises `LineError`."""
    system, remarks = FuzzySystem(), {}
    section: Section | None = None
    rules: list[tuple[RuleBlock, str, int]] = []
    for line, written in enumerate(lines, 1):
        text, _, remark = (part.strip() for part in written.partition("#"))
        key, colon, value = (part.strip() for part in text.partition(":"))
        if not text:
            remarks[line] = remark
        elif not colon:
            raise LineError(line, "A line of FLL needs a key, a colon and a value.")
        elif key == "Engine":
            system.name = value
        elif key == "InputVariable":
            system.inputs.append(section := SystemVariable(value, line=line))
        elif key == "OutputVariable":
            system.outputs.append(section := SystemOutput(value, line=line))
        elif key == "RuleBlock":
            system.blocks.append(section := RuleBlock(line=line))
        elif key == "rule" and isinstance(section, RuleBlock):
            rules.append((section, value, line))
        elif key != "description":
            _set(section, key, value, line)
    parser = RuleParser(system)
    for block, text, line in rules:
        block.rules.append(parser.rule(text, line))
    comments.annotate(system, remarks)
    return system


def _set(section: Any, key: str, value: str, line: int) -> None:
    fields: dict[str, Any]
    if key == "term" and isinstance(section, SystemVariable):
        section.terms.append(_term(value, line))
        return
    if key in SWITCHES:
        if value not in ("true", "false"):
            raise LineError(line, "This must be true or false.")
        fields = {SWITCHES[key]: value == "true"}
    elif key == "activation" and value in (OPERATORS["minimum"], OPERATORS["product"]):
        fields = {"implication": value}  # its name before version 6
    elif key in WORDS:
        fields = {WORDS[key]: value or "none"}
    elif key == "range":
        fields = dict(zip(("low", "high"), number_range(value, line), strict=True))
    elif key == "default":
        fields = {"default": number(value, line)}
    elif key == "defuzzifier":
        # Its option is a resolution, which an exact centroid has no use for, or a type of system.
        name, *options = value.split() or ["none"]
        fields = {"defuzzifier": "Tsukamoto" if "Tsukamoto" in options else name}
    else:
        raise LineError(line, "FLL has no such key.")
    for name, setting in fields.items():
        if not hasattr(section, name):
            raise LineError(line, "This key does not belong in this part of the file.")
        setattr(section, name, setting)
        section.lines[name] = line


def _term(text: str, line: int) -> SystemTerm:
    words = text.split(maxsplit=2)
    if len(words) < 2:
        raise LineError(line, "A term needs a name, a shape and its numbers.")
    name, shape, rest = (*words, "")[:3]
    if shape == "Function":
        return formulas.with_shape(SystemTerm(name, shape, formula=rest, line=line))
    return SystemTerm(name, shape, numbers(rest, line), line=line)
