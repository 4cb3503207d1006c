"""One output of a fuzzy system as a model. What no model can say raises `LineError`."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fuzzyweb.engine.model.centring import centred
from fuzzyweb.engine.model.consequents import (
    AnyConsequent,
    ClassLabel,
    Constant,
    Linear,
    OutputTerm,
)
from fuzzyweb.engine.model.formats.systems import classes, comments
from fuzzyweb.engine.model.formats.systems.description import (
    OPERATORS,
    UNNAMED,
    FuzzySystem,
    LineError,
    RuleBlock,
    Section,
    SystemRule,
    operators_in,
    refusing_at,
)
from fuzzyweb.engine.model.formats.systems.to_inputs import (
    ANYTHING,
    ImportedInput,
    Terms,
    annotated,
    antecedent_of,
    can_hold,
    distinct,
)
from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.reasoning.winner import Poll, SingleWinner
from fuzzyweb.engine.model.record.system import Model
from fuzzyweb.engine.model.rules import Antecedent, Join, Rule
from fuzzyweb.engine.model.variables.output import Output
from fuzzyweb.engine.model.words import listed, number

SUPPORTED = {
    "conjunction": ("minimum", "product"),
    "disjunction": ("maximum", "probabilistic_sum"),
    "implication": ("minimum", "product"),
    "aggregation": ("maximum", "sum"),
}

MADE_UP_NAME = re.compile(r"(rule_\d+|start|otherwise)?")  # as fuzzyweb writes them


class FileRule(NamedTuple):
    """A rule of the file that concludes in the output at hand."""

    antecedent: Antecedent
    terms: list[int]
    weight: float
    enabled: bool
    block: RuleBlock
    written: SystemRule


def answer_names(system: FuzzySystem) -> dict[str, int]:
    """The name of the model of each output, with the output's position."""
    names = _names(system)[len(system.inputs) :]
    pairs = enumerate(zip(names, system.outputs, strict=True))
    return {name: at for at, (name, output) in pairs if "follows_from" not in output.annotation}


def model_of(cls: type[Model], system: FuzzySystem, position: int) -> tuple[Model, list[str]]:
    """The model of one output as a `cls`, and sentences on what was assumed or left out."""
    builder = _Builder(system, position)
    model, name = builder.model(cls), "" if system.name == UNNAMED else system.name
    return model.with_record(name=name, named_answers=builder.named_answers()), builder.notes


def _names(system: FuzzySystem) -> list[str]:
    variables = (*system.inputs, *system.outputs)
    return distinct((annotated(each, "name", str, each.name) for each in variables), "variable")


class _Builder:
    def __init__(self, system: FuzzySystem, position: int) -> None:
        self.system, self.output, self.notes = system, system.outputs[position], list(system.notes)
        names = _names(system)
        self.target, self.inputs = names[len(system.inputs) + position], []
        for index, variable in enumerate(system.inputs):
            with refusing_at(variable.line):
                self.inputs.append(ImportedInput(index, names[index], variable, system.far))
            self._note_left_out(self.inputs[-1].terms, names[index])
        self.fields: dict[str, Any] = {}
        self.rules = list(self._file_rules(position))
        if flat := [r.written.line for r in self.rules if r.block.enabled and not r.enabled]:
            self.notes.append(
                f"Rules that need a term with the height 0, such as the one on line {flat[0]}, can"
                " never fire. They are switched off."
            )

    def model(self, cls: type[Model]) -> Model:
        output = self.output
        if not output.enabled:
            raise LineError(output.line_of("enabled"), "A disabled output gives no answer.")
        if output.locks_previous:
            raise LineError(
                output.line_of("locks_previous"),
                "Keeping the previous answer is not supported, since a model answers each row on"
                " its own. Switch it off, and hold the answer yourself where a row is not covered.",
            )
        with refusing_at(output.line):
            conclude = self._reasoning()
            for name, word in (("conjunction", "and"), ("disjunction", "or")):
                users = [r for r in self.rules if word in operators_in(r.written.premise)]
                self.fields[name] = _operator(name, [rule.block for rule in users])
            if output.is_sugeno and output.aggregation not in ("none", OPERATORS["sum"]):
                self._join_rules_by_term()
            rules, reasoning = conclude()
            inputs = tuple(each.input for each in self.inputs)
            model = cls(self.target, inputs, tuple(rules), reasoning, **self.fields)
            positions = annotated(output, "centred", list[int], [])
            model = centred(model, [at for at in positions if 0 <= at < len(rules)])
        # A range that fuzzyweb itself wrote is no statement about the output.
        is_stated = output.is_sugeno and not output.annotation
        if is_stated and -math.inf < output.low < output.high < math.inf:
            return model.with_record(limits=(output.low, output.high))
        return model

    def _reasoning(self) -> Callable[[], tuple[list[Rule], Any]]:
        output = self.output
        makers = {
            "Centroid": self._mamdani,
            "WeightedAverage": self._average,
            "WeightedSum": self._sum,
        }
        if annotated(output, "multiplies", float) is not None:
            makers = {"WeightedSum": self._product}
        if labels := annotated(output, "classes", tuple[str, ...]):
            self._restore_classes(labels)
            makers = {"Centroid": self._mamdani, "SmallestOfMaximum": self._highest_bar}
        if output.defuzzifier not in makers:
            raise LineError(
                output.line_of("defuzzifier"),
                f"The defuzzifier “{output.defuzzifier}” is not supported. A model can take a"
                " centroid, a weighted average or a weighted sum.",
            )
        return makers[output.defuzzifier]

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

    def _shares(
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
            Rule(rule.antecedent, consequent(term), _tidy(weight / unit), enabled=rule.enabled)
            for rule, term, weight in triples
        ]

    def _mamdani(self) -> tuple[list[Rule], Mamdani]:
        output, terms = self.output, Terms(self.output, self.system.far)
        implication = _operator("implication", [rule.block for rule in self.rules])
        aggregation = _operator("aggregation", [output])
        for rule in self.rules:
            if rule.weight > 1 and implication == "minimum":
                raise LineError(rule.written.line, "A rule's weight must be from 0 to 1.")
        rules = self._shares(lambda term: OutputTerm(terms.place(term)))
        self._note_left_out(terms, self.target)
        for position in sorted({term for rule in self.rules for term in rule.terms}):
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
        scale = self.fields["output"] = Output(
            output.low, output.high, tuple(terms.kept), positions
        )
        otherwise = self._otherwise([])
        return rules, Mamdani(
            scale.nearest_class(otherwise) if positions else otherwise, implication, aggregation
        )

    def _average(self) -> tuple[list[Rule], Average]:
        values = self._values()
        rules, output = self._shares(values.__getitem__), self.output
        numbers = [output.terms[term].parameters[-1] for term in values]
        is_inside = all(output.low <= each <= output.high for each in numbers)
        otherwise = self._otherwise(numbers)
        if output.locks_range and (not is_inside or any(v.inputs for v in values.values())):
            return rules, Average(otherwise, *self._locked_range)
        return rules, Average(otherwise)

    @property
    def _locked_range(self) -> list[float | None]:
        is_locked, ends = self.output.locks_range, (self.output.low, self.output.high)
        return [end if is_locked and math.isfinite(end) else None for end in ends]

    def _sum(self) -> tuple[list[Rule], Sum]:
        output, values, rules, starts = self.output, self._values(), [], []
        for rule in self.rules:
            if rule.weight > 1:
                raise LineError(rule.written.line, "A rule's weight must be from 0 to 1.")
            for term in rule.terms:
                if rule.antecedent == ANYTHING and rule.enabled and not values[term].inputs:
                    starts.append(rule.weight * output.terms[term].parameters[-1])
                else:
                    rules.append(
                        Rule(rule.antecedent, values[term], rule.weight, enabled=rule.enabled)
                    )
        if not starts and math.isnan(output.default):
            self._note_no_default(0, "the sum of nothing")
        elif not starts and output.default != 0:
            message = "A default other than 0 is not supported for a weighted sum."
            raise LineError(output.line_of("default"), message)
        return rules, Sum(math.fsum(starts), *self._locked_range)

    def _product(self) -> tuple[list[Rule], Product]:
        """The reverse of how fuzzyweb writes a product."""
        output, values = self.output, self._values()
        logarithms = {term: output.terms[term].parameters[-1] for term in values}
        if any(values[term].inputs or abs(logarithms[term]) > 700 for term in values):
            raise comments.damaged(output.line_of("annotation"))
        rules = [
            Rule(
                rule.antecedent,
                Constant(_tidy(math.exp(logarithms[term]))),
                rule.weight,
                enabled=rule.enabled,
            )
            for rule in self.rules
            for term in rule.terms
        ]
        limits = annotated(output, "limits", tuple[float | None, float | None], ())
        return rules, Product(annotated(output, "multiplies", float), *limits)

    def named_answers(self) -> tuple[tuple[str, AnyConsequent], ...]:
        """The terms of a Sugeno output, without those that a model cannot conclude."""
        if not self.output.is_sugeno or "multiplies" in self.output.annotation:
            return ()
        own_names = annotated(self.output, "terms", dict[str, str], {})
        named = []
        for position, term in enumerate(self.output.terms):
            with suppress(LineError):
                if not MADE_UP_NAME.fullmatch(term.name):
                    named.append((own_names.get(term.name, term.name), self._value(position)))
        return tuple(named)

    def _values(self) -> dict[int, AnyConsequent]:
        """The consequents of a Sugeno system, by the position of each term that a rule uses."""
        used = sorted({term for rule in self.rules for term in rule.terms})
        return {position: self._value(position) for position in used}

    def _value(self, position: int) -> AnyConsequent:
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

    def _otherwise(self, numbers: Sequence[float]) -> float:
        output = self.output
        default = (
            annotated(output, "otherwise", float) if math.isnan(output.default) else output.default
        )
        if default is not None and math.isfinite(default):
            return min(max(default, output.low), output.high) if output.locks_range else default
        if math.isfinite(middle := (output.low + output.high) / 2):
            self._note_no_default(middle, "the middle of the output’s range, as MATLAB does")
        else:
            middle = (min(numbers, default=0) + max(numbers, default=0)) / 2
            self._note_no_default(middle, "halfway between the rules’ numbers")
        return middle

    def _restore_classes(self, labels: tuple[str, ...]) -> None:
        self.fields |= {
            "classes": labels,
            "positive": annotated(self.output, "positive", int, 1),
            "threshold": annotated(self.output, "threshold", float),
            "class_weights": annotated(self.output, "class_weights", tuple[float, ...], ()),
        }

    def _highest_bar(self) -> tuple[list[Rule], Vote | SingleWinner | Poll]:
        """The reverse of how fuzzyweb writes a vote, a single winner or a poll."""
        output, fields, labels = self.output, self.fields, self.fields["classes"]
        weights = classes.decision_weights(
            len(labels), fields["positive"], fields["threshold"], fields["class_weights"]
        )
        bars = [term._replace(line=0) for term in output.terms]
        fits = bars == classes.bars([term.name for term in bars]) and len(bars) == len(labels)
        if not fits or len(weights) != len(labels) or not all(0 < w < math.inf for w in weights):
            raise comments.damaged(output.line_of("annotation"))
        if (
            _operator("implication", [rule.block for rule in self.rules]) != "product"
            and self.rules
        ):
            raise comments.damaged(output.line_of("annotation"))
        if _operator("aggregation", [output]) == "maximum":
            return self._shares(ClassLabel, weights), SingleWinner(output.default - 1)  # type: ignore[arg-type]
        if annotated(output, "poll", bool):
            return self._shares(ClassLabel, weights), Poll(output.default - 1)  # type: ignore[arg-type]
        start, rules = [-math.log(weight) for weight in weights], []
        for rule in self.rules:
            evidence = [(term, rule.weight) for term in rule.terms]
            others = set(range(len(labels))) - set(rule.terms)
            if len(others) == 1 and len(rule.terms) == len(labels) - 1 > 1:
                evidence = [(others.pop(), -rule.weight)]
            for position, amount in evidence:
                if rule.antecedent == ANYTHING and rule.enabled:
                    start[position] += amount
                else:
                    rules.append(
                        Rule(rule.antecedent, ClassLabel(position), amount, enabled=rule.enabled)
                    )
        return rules, Vote(tuple(start))

    def _note_no_default(self, answer: float, reason: str) -> None:
        self.notes.append(
            f"The file gives “{self.target}” no value where no rule fires. The model marks such"
            f" a case as not covered, and answers {number(answer)}: {reason}."
        )

    def _note_left_out(self, terms: Terms, variable: str) -> None:
        if terms.left_out:
            names = listed([f"“{name}”" for name in terms.left_out[:5]])
            self.notes.append(f"Left out of “{variable}”, as unsupported and unused: {names}.")


def _operator(name: str, sections: Sequence[Section]) -> Any:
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


def _tidy(weight: float) -> float:
    """Without the rounding error of a factor that was put on and taken off."""
    return float(f"{weight:.15g}")
