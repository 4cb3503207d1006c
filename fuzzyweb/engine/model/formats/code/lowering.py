"""From a model to a program, by running the model's own formulas on expressions."""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fuzzyweb.engine.model.explaining.sentences import shows_numbers_inline
from fuzzyweb.engine.model.formats.code.program import (
    ANSWER,
    STRENGTH,
    Call,
    Cell,
    Centroid,
    Function,
    Node,
    Operation,
    Program,
    RuleRow,
    Total,
    Variable,
)
from fuzzyweb.engine.model.formats.names import Names
from fuzzyweb.engine.model.formulas import CHAINED, Expression, Value
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.inference.norms import NORMS, complement
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.reasoning.tally import MAXIMUM
from fuzzyweb.engine.model.rules import Leaf

NAME_PART = 24  # letters of a user's word in an identifier, so that the rest of it is not cut off


def lower(model: InferenceSystem, *, has_functions: bool = True) -> Program:
    """Lower a model.

    Args:
        model: The model. Its rules that are switched off are left out.
        has_functions: Whether the language can define functions. If not, each call is written out.
    """
    recorder, reasoning = _Recorder(has_functions), model.reasoning
    rules = [rule for rule in model.rules if rule.enabled]
    tally, degrees = reasoning.tally(model, rules), _Degrees(model, recorder)
    with_numbers = shows_numbers_inline(model)
    rows = tuple(
        RuleRow(
            model.sentence(rule, with_numbers),
            recorder.node(rule.antecedent.fold(degrees)),
            rule.weight,
            bin,
            recorder.node(reasoning.amount(model, rule, degrees.cells)),
        )
        for rule, bin in zip(rules, tally.bins.tolist(), strict=True)
    )
    totals = [_symbol(Total(bin)) for bin in range(len(tally.positions))]
    evidence = reasoning.evidence(model, tally, *tally.centred(totals, _symbol(STRENGTH)))
    values, chances = evidence.values, []
    if model.classes:
        pairs = zip(model.classes, values, strict=True)
        values = [recorder.variable(f"evidence for {label}", value) for label, value in pairs]
        chances = reasoning.chances(values)
    bounds = model.bounds(_symbol(ANSWER), USUAL_LEVEL) if model.calibration else ()
    return Program(
        title=f"Predicts {model.target}. {model.wording.description}",
        inputs=model.variables,
        classes=model.classes,
        rules=rows,
        n_bins=len(totals),
        keeps_largest=tally.aggregation == MAXIMUM,
        answer=recorder.node(model.decide(values)),
        default_answer=model.default_answer,
        covered=recorder.node(evidence.covered),
        chances=tuple(map(recorder.node, chances)),
        interval=tuple(map(recorder.node, bounds)),
        exposure=_exposure(model, recorder),
        centroid=recorder.centroid,
        functions=tuple(recorder.functions.values()),
    )


def _exposure(model: InferenceSystem, recorder: "_Recorder") -> Node | None:
    if not model.exposure:
        return None
    cell = recorder.variable("exposure cell", _symbol(Cell(len(model.inputs), model.exposure)))
    return recorder.node(recorder.variable("exposure", model.exposure.filled(cell)))


def _symbol(node: Node) -> Expression:
    """Let a node stand in a formula."""
    return Expression("node", node)


class _Recorder:
    """Turns expressions into nodes. A value that has a name is referred to by it from then on."""

    def __init__(self, has_functions: bool, functions: dict[Callable, Function] | None = None):
        self.has_functions = has_functions
        self.functions = {} if functions is None else functions
        self.centroid: Centroid | None = None
        self._names = Names([STRENGTH.name, ANSWER.name])
        self._variables: dict[Node, Variable] = {}
        # By the identity of a "named" expression, which is kept so that no other one can take it.
        self._named: dict[int, tuple[Expression, Node]] = {}

    def variable(self, words: str, value: Value) -> Expression:
        """Give a value a name, unless it is as short as one."""
        return _symbol(self._define(words, self.node(value)))

    def node(self, value: Value, keeps_names: bool = True) -> Node:
        if not isinstance(value, Expression):
            return np.asarray(value).item()
        operands = value.operands
        match value.operation:
            case "node":
                return operands[0]
            case "named" if not keeps_names:
                return self.node(operands[1], keeps_names)
            case "named":
                if id(value) not in self._named:
                    variable = self._define(operands[0], self.node(operands[1]))
                    self._named[id(value)] = value, variable
                return self._named[id(value)][1]
            case "call" if not self.has_functions:
                return self.node(operands[0](*operands[1:]), keeps_names=False)
            case "call":
                return Call(self._function(operands[0]), tuple(map(self.node, operands[1:])))
            case "centroid":
                return self._centroid(*operands)
            case "isin":
                operands = (operands[0], *operands[1])
        found = Operation(value.operation, tuple(self.node(o, keeps_names) for o in operands))
        return self._variables.get(found, found)

    def _define(self, words: str, node: Node) -> Node:
        if isinstance(node, Variable | Total | int | float):
            return node
        if node not in self._variables:
            self._variables[node] = Variable(self._names.new(words), node)
        return self._variables[node]

    def _function(self, formula: Callable) -> Function:
        if formula not in self.functions:
            parameters = tuple(map(Variable, inspect.signature(formula).parameters))
            inside = _Recorder(self.has_functions, self.functions)
            body = inside.node(formula(*map(_symbol, parameters)))
            summary = inspect.getdoc(formula) or ""
            self.functions[formula] = Function(formula.__name__, summary, parameters, body)
        return self.functions[formula]

    def _centroid(
        self, output: Any, edges: Any, term_of_bin: Sequence[int], is_cut: bool, is_summed: bool
    ) -> Centroid:
        x = Variable("x")
        degrees = (self.node(term.outline.degree(_symbol(x))) for term in output.terms)
        terms = tuple(zip(output.term_names, degrees, strict=True))
        self.centroid = Centroid(
            tuple(edges.tolist()), x, terms, tuple(term_of_bin), is_cut, is_summed
        )
        return self.centroid


class _Degrees:
    """The `Logic` that gives an antecedent's degree, with a name for each of its inner parts."""

    def __init__(self, model: InferenceSystem, recorder: _Recorder) -> None:
        self._model, self._recorder = model, recorder
        self._conditions: dict[Leaf, Value] = {}
        self.cells: dict[int, Expression] = {}
        for index in model.used_inputs:
            variable = model.inputs[index]
            name = self._name(index)
            self.cells[index] = recorder.variable(f"{name} cell", _symbol(Cell(index, variable)))
            recorder.variable(f"{name} filled", variable.filled(self.cells[index]))

    def condition(self, condition: Leaf) -> Value:
        if condition not in self._conditions:
            variable = self._model.inputs[condition.input]
            phrase = condition.phrase(variable).shortened(3)
            words = f"{self._name(condition.input)} is {phrase.words}"
            degree = condition.degree(variable, self.cells[condition.input])
            self._conditions[condition] = self._recorder.variable(words, degree)
        return self._conditions[condition]

    def negation(self, part: Value) -> Value:
        return complement(self._part(part))

    def conjunction(self, parts: Sequence[Value]) -> Value:
        return self._join(NORMS[self._model.conjunction].combine, parts or [1.0])

    def disjunction(self, parts: Sequence[Value]) -> Value:
        return self._join(NORMS[self._model.disjunction].combine, parts)

    def _join(self, combine: Callable[[Value, Value], Value], parts: Sequence[Value]) -> Value:
        joined, *others = map(self._part, parts)
        for other in others:
            joined = combine(joined if combine.__name__ in CHAINED else self._part(joined), other)
        return joined

    def _part(self, degree: Value) -> Expression:
        return self._recorder.variable("rule part", degree)

    def _name(self, index: int) -> str:
        """An identifier drops other scripts, which could leave of it only the keyword "is"."""
        name = self._model.inputs[index].name[:NAME_PART]
        return name if re.search("[A-Za-z0-9]", name) else f"input {index + 1}"
