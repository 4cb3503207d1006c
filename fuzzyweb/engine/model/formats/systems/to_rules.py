"""The rules of a fuzzy system that conclude in one of its outputs."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from fuzzyweb.engine.model.consequents import AnyConsequent, Constant, Linear
from fuzzyweb.engine.model.formats.systems.description import (
    OPERATORS,
    FuzzySystem,
    LineError,
    RuleBlock,
    Section,
    SystemRule,
    operators_in,
    refusing_at,
)
from fuzzyweb.engine.model.formats.systems.to_inputs import (
    ImportedInput,
    Terms,
    annotated,
    antecedent_of,
    can_hold,
    distinct,
)
from fuzzyweb.engine.model.rules import Antecedent, Join, Rule
from fuzzyweb.engine.model.words import listed, number

SUPPORTED = {
    "conjunction": ("minimum", "product"),
    "disjunction": ("maximum", "probabilistic_sum"),
    "implication": ("minimum", "product"),
    "aggregation": ("maximum", "sum"),
}


class FileRule(NamedTuple):
    """A rule of the file that concludes in the output at hand."""

    antecedent: Antecedent
    terms: list[int]
    weight: float
    enabled: bool
    block: RuleBlock
    written: SystemRule

    def concluding(self, consequent: AnyConsequent, weight: float) -> Rule:
        return Rule(self.antecedent, consequent, weight, enabled=self.enabled)


def variable_names(system: FuzzySystem) -> list[str]:
    variables = (*system.inputs, *system.outputs)
    return distinct((annotated(each, "name", str, each.name) for each in variables), "variable")


class ImportedOutput:
    """One output, with the rules that conclude in it and the inputs that they read.

    Attributes:
        fields: Those of the model that are known so far, besides its inputs, rules and reasoning.
        notes: Sentences on what was assumed or left out.
    """

    def __init__(self, system: FuzzySystem, position: int) -> None:
        self.system = system
        self.output = system.outputs[position]
        self.notes = list(system.notes)
        names = variable_names(system)
        self.target = names[len(system.inputs) + position]
        self.inputs: list[ImportedInput] = []
        for index, variable in enumerate(system.inputs):
            with refusing_at(variable.line):
                self.inputs.append(ImportedInput(index, names[index], variable, system.far))
            self.note_left_out(self.inputs[-1].terms, names[index])
        self.fields: dict[str, Any] = {}
        self.rules = list(self._file_rules(position))
        if flat := [r.written.line for r in self.rules if r.block.enabled and not r.enabled]:
            self.notes.append(
                f"Rules that need a term with the height 0, such as the one on line {flat[0]}, can"
                " never fire. They are switched off."
            )

    def _file_rules(self, position: int) -> Iterator[FileRule]:
        added = annotated(self.output, "added", list[str], [])
        for block in self.system.blocks:
            for rule in block.rules:
                own = [each for each in rule.conclusions if each.output == position]
                for feature in (rule.unsupported, *(each.unsupported for each in own)):
                    if feature and own:
                        raise LineError(rule.line, f"{feature} is not supported.")
                terms = [c.term for c in own if self.output.terms[c.term].name not in added]
                if not terms:
                    continue
                if block.activation not in ("General", "none"):
                    message = (
                        "This activation is not supported, only General, which fires all rules."
                    )
                    raise LineError(block.line_of("activation"), message)
                if not 0 <= rule.weight < math.inf:
                    raise LineError(rule.line, "A rule's weight must be a number from 0 upward.")
                with refusing_at(rule.line):
                    antecedent = antecedent_of(rule.premise, self.inputs)
                enabled = can_hold(rule.premise, self.inputs) and block.enabled
                yield FileRule(antecedent, terms, rule.weight, enabled, block, rule)

    def read_operators(self) -> None:
        """Find what AND and OR mean in its rules, and join those that the file aggregates."""
        for name, word in (("conjunction", "and"), ("disjunction", "or")):
            users = [rule for rule in self.rules if word in operators_in(rule.written.premise)]
            self.fields[name] = operator_of(name, [rule.block for rule in users])
        if self.output.is_sugeno and self.output.aggregation not in ("none", OPERATORS["sum"]):
            self._join_rules_by_term()

    def _join_rules_by_term(self) -> None:
        """Under an aggregation, fuzzylite joins the rules of a Sugeno term before it weighs it."""
        groups: dict[tuple[int, bool], list[FileRule]] = defaultdict(list)
        for rule in self.rules:
            for term in rule.terms:
                groups[term, rule.enabled].append(rule._replace(terms=[term]))
        if all(len(group) == 1 for group in groups.values()):
            return
        advice = "To count each rule, as MATLAB and fuzzylite 6 do, write “aggregation: none”."
        is_or = self.output.aggregation == OPERATORS[self.fields["disjunction"]] == "Maximum"
        if not is_or or any(rule.weight != g[0].weight for g in groups.values() for rule in g):
            raise LineError(
                self.output.line_of("aggregation"),
                "Joining the rules of one term is supported only by the maximum, where that is OR"
                f" too and their weights are equal. {advice}",
            )
        self.rules = [
            first._replace(antecedent=Join("or", tuple(r.antecedent for r in (first, *others))))
            if others
            else first
            for first, *others in groups.values()
        ]
        self.notes.append(
            "The rules of one term are joined by OR, since fuzzylite counts only the strongest of"
            f" them under “aggregation: Maximum”. {advice}"
        )

    def shares(
        self, consequent: Callable[[int], AnyConsequent], weights: Sequence[float] = ()
    ) -> list[Rule]:
        """Rules whose weights only count beside each other, and so can be brought down to 1."""
        triples = [
            (rule, term, rule.weight / weights[term] if weights else rule.weight)
            for rule in self.rules
            for term in rule.terms
        ]
        largest = max((weight for *_, weight in triples), default=1.0)
        unit = 10.0 ** min(300, math.ceil(math.log10(largest) - 1e-12)) if largest > 1 else 1.0
        return [
            rule.concluding(consequent(term), tidy(weight / unit)) for rule, term, weight in triples
        ]

    @property
    def locked_range(self) -> list[float | None]:
        is_locked, ends = self.output.locks_range, (self.output.low, self.output.high)
        return [end if is_locked and math.isfinite(end) else None for end in ends]

    def values(self) -> dict[int, AnyConsequent]:
        """The consequents of a Sugeno system, by the position of each term that a rule uses."""
        used = sorted({term for rule in self.rules for term in rule.terms})
        return {position: self.value(position) for position in used}

    def value(self, position: int) -> AnyConsequent:
        term, n_inputs = self.output.terms[position], len(self.inputs)
        if term.shape not in ("Constant", "Linear"):
            raise LineError(
                term.line,
                f"The shape “{term.shape}” is not supported in a weighted average or sum, whose"
                " terms must be constant or linear.",
            )
        count = n_inputs + 1 if term.shape == "Linear" else 1
        if len(term.parameters) != count or not all(map(math.isfinite, term.parameters)):
            needed = (
                "one finite number" if count == 1 else "a number for each input, and a constant"
            )
            raise LineError(term.line, f"This term needs {needed}.")
        *coefficients, intercept = term.parameters
        slopes = tuple((index, slope) for index, slope in enumerate(coefficients) if slope)
        return Linear(intercept, slopes) if slopes else Constant(intercept)

    def otherwise(self, numbers: Sequence[float]) -> float:
        """The answer where no rule fires, given the numbers that the rules conclude."""
        output = self.output
        default = (
            annotated(output, "otherwise", float) if math.isnan(output.default) else output.default
        )
        if default is not None and math.isfinite(default):
            return min(max(default, output.low), output.high) if output.locks_range else default
        if math.isfinite(middle := (output.low + output.high) / 2):
            self.note_no_default(middle, "the middle of the output’s range, as MATLAB does")
        else:
            middle = (min(numbers, default=0) + max(numbers, default=0)) / 2
            self.note_no_default(middle, "halfway between the rules’ numbers")
        return middle

    def note_no_default(self, answer: float, reason: str) -> None:
        self.notes.append(
            f"The file gives “{self.target}” no value where no rule fires. The model marks such"
            f" a case as not covered, and answers {number(answer)}: {reason}."
        )

    def note_left_out(self, terms: Terms, variable: str) -> None:
        if terms.left_out:
            names = listed([f"“{name}”" for name in terms.left_out[:5]])
            self.notes.append(f"Left out of “{variable}”, as unsupported and unused: {names}.")


def operator_of(name: str, sections: Sequence[Section]) -> Any:
    """The one operator of this name that these sections use, by the model's word for it."""
    known = {OPERATORS[each]: each for each in SUPPORTED[name]}
    for section in sections:
        if (written := getattr(section, name)) not in known:
            supported = " and the ".join(SUPPORTED[name]).replace("_", " ")
            message = f"The {name} “{written}” is not supported, only the {supported}."
            raise LineError(section.line_of(name), message)
        if written != getattr(sections[0], name):
            message = f"Rule blocks that differ in their {name} are not supported for one output."
            raise LineError(section.line_of(name), message)
    return known[getattr(sections[0], name)] if sections else SUPPORTED[name][0]


def tidy(weight: float) -> float:
    """Without the rounding error of a factor that was put on and taken off."""
    return float(f"{weight:.15g}")
