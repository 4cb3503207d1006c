"""Read a .fis or .fll file, within the limits of a model that can be stored."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formats.names import one_line
from fuzzyweb.engine.model.formats.systems.description import FuzzySystem, LineError, propositions
from fuzzyweb.engine.model.formats.systems.fis import reader as fis
from fuzzyweb.engine.model.formats.systems.fll import reader as fll
from fuzzyweb.engine.model.formats.systems.to_model import answer_names, model_of
from fuzzyweb.engine.model.record.system import Model
from fuzzyweb.engine.model.serialization.document import MAX_BYTES
from fuzzyweb.engine.model.words import listed
from fuzzyweb.engine.tables.cells.labels import letters
from fuzzyweb.engine.tables.cells.spellings import shorten
from fuzzyweb.engine.tables.readers.text.encoding import recode

MOST_OUTPUTS = 20
# The fewest bytes that each takes in JSON. They show early that a system is too large to store.
RULE_BYTES, TERM_BYTES, CONDITION_BYTES, NUMBER_BYTES = 100, 40, 35, 5
MOST_LINES = MAX_BYTES // RULE_BYTES
TOO_LARGE = f"The system would take more than {MAX_BYTES // 10**6} MB as JSON, which is the limit."
QUOTED_LETTERS = 80

FIS_START = re.compile(r"\s*\[ ?System ?\]", re.IGNORECASE)
FLL_START = re.compile(r"\s*(Engine|InputVariable|OutputVariable)\s*:")


class SystemReader:
    """A .fis or .fll file, which has a model for each of its outputs.

    A fault, or a feature that a model cannot have, raises `InputError` with its line.

    Args:
        data: The file's content, by which its format is known.
        encoding: Its encoding, such as "cp1251", if that is neither Unicode nor Windows-1252.

    Attributes:
        name: What the file calls the system, if anything.
        outputs: The names of its outputs.
    """

    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        if len(data) > MAX_BYTES:
            raise InputError(f"A model's file may have {MAX_BYTES // 10**6} MB at most.")
        recoded = recode(data, encoding)
        text = recoded.text.decode()
        self._lines = re.split("\r\n|\r|\n", text.replace("\0", " "), maxsplit=MOST_LINES)
        if len(self._lines) > MOST_LINES:
            raise InputError(f"A fuzzy system's file may have {MOST_LINES:,} lines at most.")
        with self._quoting_the_line():
            self._system = _read(self._lines)
            self._positions = answer_names(self._system)
        self._system.notes += recoded.notes
        self.name = self._system.name
        self.outputs = list(self._positions)
        if not self._system.inputs or not self.outputs:
            raise InputError("A fuzzy system needs at least one input and one output.")
        if len(self.outputs) > MOST_OUTPUTS:
            raise InputError(f"A fuzzy system may have {MOST_OUTPUTS} outputs at most.")
        if _least_bytes(self._system) > MAX_BYTES:
            raise InputError(TOO_LARGE)

    def build(self, cls: type[Model], output: str | None) -> tuple[Model, list[str]]:
        """The model of `output` as a `cls`, and sentences on what was assumed or left out."""
        with self._quoting_the_line():
            model, notes = model_of(cls, self._system, self._positions[self._find(output)])
        if len(model.to_json().encode()) > MAX_BYTES:
            raise InputError(TOO_LARGE)
        return model, notes

    def _find(self, output: str | None) -> str:
        names = listed([f"“{name}”" for name in self.outputs])
        if output is None:
            if len(self.outputs) > 1:
                raise InputError(f"The system has the outputs {names}. Choose one of them.")
            return self.outputs[0]
        alike = [name for name in self.outputs if letters(name) == letters(output)]
        if output not in alike and len(alike) != 1:
            raise InputError(f"The system has no output “{output}”. It has {names}.")
        return output if output in alike else alike[0]

    @contextmanager
    def _quoting_the_line(self) -> Iterator[None]:
        try:
            yield
        except LineError as error:
            text = shorten(one_line(self._lines[error.line - 1].strip()), QUOTED_LETTERS)
            raise InputError(f"{error} See line {error.line}: {text}") from None


def _read(lines: Sequence[str]) -> FuzzySystem:
    for line in lines:
        if FIS_START.match(line):
            return fis.read(lines)
        if FLL_START.match(line):
            return fll.read(lines)
    raise InputError(
        "This is not a fuzzy system: a .fis file starts with [System], and FLL with “Engine:”."
    )


def _least_bytes(system: FuzzySystem) -> int:
    """Of all its models together."""
    n_terms = sum(1 + len(variable.terms) for variable in system.inputs)
    size = TERM_BYTES * n_terms * len(system.outputs)
    for rule in (rule for block in system.blocks for rule in block.rules):
        premise = RULE_BYTES + CONDITION_BYTES * len(propositions(rule.premise))
        for output, term, unsupported in rule.conclusions:
            numbers = () if unsupported else system.outputs[output].terms[term].parameters
            size += premise + NUMBER_BYTES * len(numbers)
    return size
