"""A fuzzy system as FLL."""

from collections.abc import Iterator

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formats.names import Names, comment
from fuzzyweb.engine.model.formats.systems import comments, shapes
from fuzzyweb.engine.model.formats.systems.description import (
    OPERATORS,
    FuzzySystem,
    Premise,
    Proposition,
    RuleBlock,
    SystemOutput,
    SystemTerm,
    SystemVariable,
)
from fuzzyweb.engine.model.formats.systems.fll import formulas

CENTROID_POINTS = 10_000
# fuzzylite drops a rule weaker than 1e-6. A common factor on the weights lifts them clear of that.
LIFT_OF_PRODUCTS, LIFT_OF_CURVES = 1e6, 1e250


def write(system: FuzzySystem) -> str:
    """The text of the file. A system that fuzzylite would get wrong raises `InputError`."""
    return "".join(f"{line}\n" for line in _lines(system))


def _lines(system: FuzzySystem) -> Iterator[str]:
    name = Names().new(system.name)
    yield from comments.header(system, "#", name)
    yield f"Engine: {name}"
    for variable in system.inputs:
        yield from _variable("InputVariable", variable)
    for output in system.outputs:
        yield from _variable(
            "OutputVariable",
            output,
            aggregation=output.aggregation,
            defuzzifier=_defuzzifier(output),
            default=repr(output.default),
        )
    for block in system.blocks:
        yield "RuleBlock: rules"
        for key in ("conjunction", "disjunction", "implication", "activation"):
            yield f"  {key}: {getattr(block, key)}"
        if (lift := _lift(system, block)) != 1:
            yield f"  # Each weight is multiplied by {lift:g}, so that faint rules still count."
        for rule in block.rules:
            if rule.comment:
                yield "  " + comment("#", rule.comment)
            outputs = ((system.outputs[each.output], each.term) for each in rule.conclusions)
            then = " and ".join(f"{o.name} is {o.terms[term].name}" for o, term in outputs)
            weight = "" if rule.weight * lift == 1 else f" with {rule.weight * lift!r}"
            yield f"  rule: if {_premise(system, rule.premise)} then {then}{weight}"


def _variable(heading: str, variable: SystemVariable, **settings: str) -> Iterator[str]:
    yield f"{heading}: {variable.name}"
    yield f"  range: {variable.low!r} {variable.high!r}"
    if variable.locks_range:
        yield "  lock-range: true"
    yield from (f"  {key}: {value}" for key, value in settings.items())
    yield from (f"  term: {term.name} {_shape(term, variable)}" for term in variable.terms)


def _shape(term: SystemTerm, variable: SystemVariable) -> str:
    if term.shape == "Steps":
        return f"Function {formulas.steps(term)}"
    if term.shape == "Exponential":
        return f"Function {formulas.exponential(term)}"
    if not shapes.is_blurred(term, variable):
        return " ".join([term.shape, *map(repr, term.parameters)])
    if formula := formulas.formula_of(term):
        return f"Function {formula}"
    raise InputError(
        f"A curve of “{variable.annotation['name']}” is narrower than {shapes.NARROWEST_SIDE:g},"
        " and fuzzylite would blur it."
    )


def _defuzzifier(output: SystemOutput) -> str:
    options = {"Centroid": CENTROID_POINTS, "SmallestOfMaximum": len(output.terms)}
    return f"{output.defuzzifier} {options.get(output.defuzzifier, 'TakagiSugeno')}"


def _lift(system: FuzzySystem, block: RuleBlock) -> float:
    """The factor, which changes neither an average, a winner nor a centroid of scaled terms."""
    output = system.outputs[0]
    is_added = output.defuzzifier == "WeightedSum" or (
        (output.defuzzifier, output.aggregation) == ("SmallestOfMaximum", OPERATORS["sum"])
    )
    has_start = is_added and "poll" not in output.annotation
    if has_start or block.implication == OPERATORS["minimum"]:
        return 1.0
    if any(t.shape not in ("Triangle", "Trapezoid") for v in system.inputs for t in v.terms):
        return LIFT_OF_CURVES
    return LIFT_OF_PRODUCTS if block.conjunction == OPERATORS["product"] else 1.0


def _premise(system: FuzzySystem, premise: Premise, is_inner: bool = False) -> str:
    if isinstance(premise, Proposition):
        variable = system.inputs[premise.input]
        verb, operator = ("is not", "and") if premise.is_negated else ("is", "or")
        names = [variable.terms[term].name for term in premise.terms] or ["any"]
        phrases = [f"{variable.name} {verb} {name}" for name in names]
    else:
        phrases, operator = [_premise(system, p, True) for p in premise.parts], premise.operator
    joined = f" {operator} ".join(phrases)
    return f"({joined})" if is_inner and len(phrases) > 1 else joined
