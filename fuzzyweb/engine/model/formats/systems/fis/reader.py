"""A fuzzy system from a .fis file, as MATLAB, Octave and fuzzylite write it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from fuzzyweb.engine.model.formats.systems import comments
from fuzzyweb.engine.model.formats.systems.description import (
    Conclusion,
    FuzzySystem,
    LineError,
    Premise,
    Proposition,
    RuleBlock,
    SystemOutput,
    SystemRule,
    SystemTerm,
    SystemVariable,
    connected,
)
from fuzzyweb.engine.model.formats.systems.fis.vocabulary import (
    LISTS,
    METHODS,
    OCTAVE_METHODS,
    SHAPES,
)
from fuzzyweb.engine.model.formats.systems.numerals import number, number_range, numbers

V = TypeVar("V", bound=SystemVariable)

HEADING = re.compile(r"\[ ?(System|Rules|Input|Output) ?([0-9]{0,9}) ?\]", re.IGNORECASE)
TERM = re.compile(r"'(.{0,500}?)'\s*:\s*'(\w*)'\s*,\s*\[(.*)\]")
RULE = re.compile(r"([^,]*),([^(]*)\(([^)]*)\)\s*:\s*(\S+)")
COMMENT_MARKS = ("%", "#", "//")
TYPES = ("mamdani", "sugeno", "takagi-sugeno", "hybrid")
OLDEST_PARAMETERS = 4  # Early MATLAB filled every list up to four, with numbers that it ignores.


@dataclass
class _Part:
    """The lines under one heading."""

    line: int
    settings: dict[str, tuple[str, int]] = field(default_factory=dict)  # a value and its line
    rules: list[tuple[str, int]] = field(default_factory=list)

    def get(self, key: str, otherwise: str | None = None) -> tuple[str, int]:
        if key.lower() in self.settings:
            value, line = self.settings[key.lower()]
            is_quoted = len(value) > 1 and value[0] + value[-1] in ("''", "[]")
            return (value[1:-1] if is_quoted else value).strip(), line
        if otherwise is None:
            raise LineError(self.line, f"This section needs a line that starts with {key}=.")
        return otherwise, self.line

    def require_count(self, key: str, count: int, things: str) -> None:
        value, line = self.get(key, str(count))
        if number(value, line) != count:
            raise LineError(line, f"The file has {count:,} {things}, which is not what it says.")


def read(lines: Sequence[str]) -> FuzzySystem:
    """The system that the lines of a file describe. A fault raises `LineError`."""
    parts, remarks = _parts(lines)
    if not (head := parts.get(("system", 0))):
        raise LineError(1, "A .fis file needs a [System] section.")
    kind, line = head.get("Type")
    if kind.lower() not in TYPES:
        raise LineError(line, "This type of system is not supported, only Mamdani and Sugeno.")
    system = FuzzySystem(head.get("Name", "")[0])
    system.inputs = [_variable(SystemVariable, part) for part in _numbered(parts, "input")]
    system.outputs = [_output(part, head) for part in _numbered(parts, "output")]
    head.require_count("NumInputs", len(system.inputs), "inputs")
    head.require_count("NumOutputs", len(system.outputs), "outputs")
    rules = parts.get(("rules", 0), _Part(0)).rules
    head.require_count("NumRules", len(rules), "rules")
    block = RuleBlock([_rule(system, text, line) for text, line in rules], line=head.line)
    _set_methods(block, head, conjunction="AndMethod", disjunction="OrMethod")
    _set_methods(block, head, implication="ImpMethod")
    system.blocks.append(block)
    if padded := [line for part in parts.values() for line in _padded_terms(part)]:
        system.notes.append(
            f"The term on line {padded[0]} has more numbers than its shape takes. They are ignored,"
            " as in MATLAB. fuzzylite takes the first of them as a height, and may differ."
        )
    comments.annotate(system, remarks)
    return system


def _parts(lines: Sequence[str]) -> tuple[dict[tuple[str, int], _Part], dict[int, str]]:
    """The sections by their name and number, and the comments by their line."""
    parts: dict[tuple[str, int], _Part] = {}
    remarks, name = {}, ("", 0)
    for line, text in enumerate(map(str.strip, lines), 1):
        if not text or text.startswith(COMMENT_MARKS):
            remarks[line] = text.lstrip("%#/ ")
        elif heading := HEADING.fullmatch(_before_comment(text)):
            if (name := (heading[1].lower(), int(heading[2] or 0))) in parts:
                raise LineError(line, "The file has this section twice.")
            parts[name] = _Part(line)
        elif name[0] == "rules":
            parts[name].rules.append((_before_comment(text), line))
        elif "=" in text and name in parts:
            key, value = (each.strip() for each in _before_comment(text).partition("=")[::2])
            if key.lower() in parts[name].settings:
                raise LineError(line, "This section has this key twice.")
            parts[name].settings[key.lower()] = value, line
        else:
            raise LineError(line, "A line of .fis must be a [Section], or a key, = and a value.")
    return parts, remarks


def _before_comment(text: str) -> str:
    """A name in quotes may hold a comment's mark."""
    is_quoted = False
    for found in re.finditer("['%#]", text):
        if found[0] == "'":
            is_quoted = not is_quoted
        elif not is_quoted:
            return text[: found.start()].rstrip()
    return text


def _numbered(parts: dict[tuple[str, int], _Part], kind: str) -> list[_Part]:
    found = sorted((place, part.line) for (name, place), part in parts.items() if name == kind)
    for expected, (place, line) in enumerate(found, 1):
        if place != expected:
            raise LineError(line, f"The file has no [{kind.title()}{expected}] before this.")
    return [parts[kind, place] for place, _ in found]


def _variable(cls: type[V], part: _Part) -> V:
    variable = cls(part.get("Name")[0], line=part.line)
    text, variable.lines["low"] = part.get("Range")
    variable.low, variable.high = number_range(text.replace(",", " "), variable.lines["low"])
    count = sum(bool(re.fullmatch("mf[0-9]+", key)) for key in part.settings)
    part.require_count("NumMFs", count, "terms here")
    for place in range(1, count + 1):
        part.get(f"MF{place}")
        variable.terms.append(_term(*part.settings[f"mf{place}"]))
    _set_switch(variable, "enabled", part.get("Enabled", "1"))
    _set_switch(variable, "locks_range", part.get("LockRange", "0"))
    return variable


def _output(part: _Part, head: _Part) -> SystemOutput:
    output = _variable(SystemOutput, part)
    _set_methods(output, head, aggregation="AggMethod", defuzzifier="DefuzzMethod")
    if output.is_sugeno:
        output.aggregation = "none"  # MATLAB counts every rule, whatever AggMethod says.
    _set_switch(output, "locks_previous", part.get("LockPrevious", part.get("LockValid", "0")[0]))
    default, output.lines["default"] = part.get("Default", "nan")
    output.default = number(default, output.lines["default"])
    return output


def _set_switch(variable: SystemVariable, name: str, setting: tuple[str, int]) -> None:
    """These keys are fuzzylite's additions to the format."""
    setattr(variable, name, number(*setting) != 0)
    variable.lines[name] = setting[1]


def _set_methods(section: RuleBlock | SystemOutput, head: _Part, **keys: str) -> None:
    for name, key in keys.items():
        method, section.lines[name] = head.get(key, "none")
        setattr(section, name, (METHODS | OCTAVE_METHODS).get(method.lower(), method or "none"))


def _term(text: str, line: int) -> SystemTerm:
    if not (found := TERM.fullmatch(text)):
        raise LineError(line, "A term must be written as 'name':'shape',[numbers].")
    name, shape = found[1].strip(), found[2].lower()
    if shape not in (*SHAPES, *LISTS, "linsmf", "linzmf"):
        return SystemTerm(name, found[2], line=line)
    values = numbers(found[3].replace(",", " "), line)
    if shape in LISTS:
        return SystemTerm(name, LISTS[shape], values, line=line)
    known, places = SHAPES.get(shape, ("Trapezoid", (0, 1)))
    if not len(places) <= len(values) <= OLDEST_PARAMETERS:
        raise LineError(line, f"This shape needs {len(places)} numbers.")
    parameters = tuple(values[place] for place in places)
    if shape == "linsmf":
        parameters = (*parameters, math.inf, math.inf)
    elif shape == "linzmf":
        parameters = (-math.inf, -math.inf, *parameters)
    return SystemTerm(name, known, parameters, line=line)


def _padded_terms(part: _Part) -> Iterator[int]:
    for text, line in part.settings.values():
        found = TERM.fullmatch(text)
        if found and found[2] in SHAPES and len(found[3].split()) > len(SHAPES[found[2]][1]):
            yield line


def _rule(system: FuzzySystem, text: str, line: int) -> SystemRule:
    """A variable has its term's number: 0 for none, negative for NOT, a fraction for a hedge."""
    if not (found := RULE.fullmatch(text)):
        raise LineError(
            line, "A rule must be written as: inputs' terms, outputs' terms (weight) : 1"
        )
    asked, concluded = (
        _codes(variables, numbers(words, line), line)
        for variables, words in ((system.inputs, found[1]), (system.outputs, found[2]))
    )
    if (operator := {1.0: "and", 2.0: "or"}.get(number(found[4], line))) is None:
        raise LineError(line, "A rule must end in 1 for AND, or 2 for OR.")
    parts: list[Premise] = [
        Proposition(index, () if _is_any(code) else (int(abs(code)) - 1,), code < 0)
        for index, code in asked.items()
    ]
    is_hedged = any(code % 1 and not _is_any(code) for code in asked.values())
    conclusions = tuple(
        Conclusion(index, int(abs(code)) - 1, _unsupported_conclusion(code))
        for index, code in concluded.items()
    )
    unsupported = "A hedge" if is_hedged else "" if parts else "A rule with no condition"
    weight = number(found[3].strip(), line)
    return SystemRule(connected(operator, parts), conclusions, weight, "", unsupported, line)


def _codes(
    variables: Sequence[SystemVariable], codes: Sequence[float], line: int
) -> dict[int, float]:
    """By the position of each variable that the rule speaks of."""
    if len(codes) != len(variables):
        raise LineError(line, "A rule needs one number for each input, and one for each output.")
    for variable, code in zip(variables, codes, strict=True):
        if not abs(code) < len(variable.terms) + 1:
            raise LineError(line, f"“{variable.name}” has no term {abs(code):g}.")
    return {index: code for index, code in enumerate(codes) if code}


def _is_any(code: float) -> bool:
    return abs(code) == 0.99  # how fuzzylite writes "is any"


def _unsupported_conclusion(code: float) -> str:
    return "A hedge after THEN" if code % 1 else "NOT after THEN" if code < 0 else ""
