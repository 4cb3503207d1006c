"""The rules of FLL: "if a is low and (b is not high or c is any) then y is small with 0.5"."""

import math
import re
from collections.abc import Iterable

from fuzzyweb.engine.model.formats.systems.description import (
    ALWAYS,
    Conclusion,
    FuzzySystem,
    LineError,
    Premise,
    Proposition,
    SystemRule,
    connected,
)
from fuzzyweb.engine.model.formats.systems.numerals import number
from fuzzyweb.engine.model.rules import MAX_DEPTH
from fuzzyweb.engine.tables.cells.spellings import shorten

HEDGES = ("not", "very", "somewhat", "seldom", "extremely")
WORD = re.compile(r"[()]|[^\s()]+")


class RuleParser:
    """A recursive descent, in which "and" binds more tightly than "or"."""

    def __init__(self, system: FuzzySystem) -> None:
        self._n_inputs = len(system.inputs)
        variables = [*system.inputs, *system.outputs]
        self._inputs = _positions(variable.name for variable in system.inputs)
        self._outputs = _positions(variable.name for variable in system.outputs)
        self._terms = [_positions(term.name for term in each.terms) for each in variables]
        self._words: list[str] = []  # those that are left of the rule, from last to first
        self._line, self._unsupported = 0, ""

    def rule(self, text: str, line: int) -> SystemRule:
        self._words, self._line, self._unsupported = WORD.findall(text)[::-1], line, ""
        self._expect("if")
        premise = self._disjunction(depth=0)
        self._expect("then")
        conclusions = [self._conclusion()]
        while self._accept("and"):
            conclusions.append(self._conclusion())
        weight = number(self._next("a weight"), line, math.inf) if self._accept("with") else 1.0
        if self._words:
            raise self._unexpected("“and”, “with” or its end")
        return SystemRule(premise, tuple(conclusions), weight, "", self._unsupported, line)

    def _disjunction(self, depth: int) -> Premise:
        if depth > 2 * MAX_DEPTH:
            raise LineError(self._line, f"A rule may be nested {MAX_DEPTH} levels deep at most.")
        parts = [self._conjunction(depth)]
        while self._accept("or"):
            parts.append(self._conjunction(depth))
        return connected("or", parts)

    def _conjunction(self, depth: int) -> Premise:
        parts = [self._operand(depth)]
        while self._accept("and"):
            parts.append(self._operand(depth))
        return connected("and", parts)

    def _operand(self, depth: int) -> Premise:
        if self._accept("("):
            inner = self._disjunction(depth + 1)
            self._expect(")")
            return inner
        if self._words and self._words[-1] not in self._inputs and self._words[-1] in self._outputs:
            self._conclusion()
            self._unsupported = "A rule that reads an output"
            return ALWAYS
        index = self._one_of(self._inputs, "an input")
        hedges = self._hedges()
        if others := [hedge for hedge in hedges if hedge != "not"]:
            self._unsupported = f"The hedge “{others[0]}”"
        terms = () if self._accept("any") else (self._one_of(self._terms[index], "a term"),)
        return Proposition(index, terms, is_negated=hedges.count("not") % 2 == 1)

    def _conclusion(self) -> Conclusion:
        output = self._one_of(self._outputs, "an output")
        hedges = self._hedges()
        term = self._one_of(self._terms[self._n_inputs + output], "a term")
        return Conclusion(output, term, f"The hedge “{hedges[0]}” after THEN" if hedges else "")

    def _hedges(self) -> list[str]:
        self._expect("is")
        hedges = []
        while self._words and self._words[-1] in HEDGES:
            hedges.append(self._words.pop())
        return hedges

    def _one_of(self, positions: dict[str, int], what: str) -> int:
        if not self._words or self._words[-1] not in positions:
            raise self._unexpected(f"the name of {what}")
        return positions[self._words.pop()]

    def _next(self, what: str) -> str:
        if not self._words:
            raise self._unexpected(what)
        return self._words.pop()

    def _accept(self, word: str) -> bool:
        if found := self._words[-1:] == [word]:
            self._words.pop()
        return found

    def _expect(self, word: str) -> None:
        if not self._accept(word):
            raise self._unexpected(f"“{word}”")

    def _unexpected(self, what: str) -> LineError:
        found = f"it has “{shorten(self._words[-1])}”" if self._words else "it ends"
        return LineError(self._line, f"The rule needs {what} where {found}.")


def _positions(names: Iterable[str]) -> dict[str, int]:
    """The first of equal names counts. fuzzylite also knows each without its punctuation."""
    positions: dict[str, int] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, position)
    return {re.sub(r"[^\w.]", "", name): at for name, at in reversed(positions.items())} | positions
