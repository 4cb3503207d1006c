"""Shorter antecedents with the same degree on every possible row.

AND is the minimum and OR the maximum, and each term reaches its neighbours' peaks.
"""

from dataclasses import replace

from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, Join, Operator
from fuzzyweb.engine.model.variables.input import Input

# An antecedent, or True for one whose degree is always 1, or False for always 0.
Simple = Antecedent | bool


def simplified(model: RuleBase) -> RuleBase:
    """Without the rules that can never fire."""
    rules = []
    for rule in model.rules:
        before, after = None, rule.antecedent
        while after != before and isinstance(after, Join):
            before, after = after, _simplify(model.inputs, after)  # type: ignore[assignment]
        if after:
            rules.append(replace(rule, antecedent=Join("and", ()) if after is True else after))
    return replace(model, rules=tuple(rules))


def _simplify(inputs: tuple[Input, ...], antecedent: Simple) -> Simple:
    if not isinstance(antecedent, Join):
        return antecedent
    is_and = antecedent.operator == "and"
    pending = [_simplify(inputs, part) for part in reversed(antecedent.parts)]
    kept: list[Antecedent] = []
    while pending:
        part = pending.pop()
        if isinstance(part, bool):
            if part != is_and:  # AND with False, or OR with True
                return part
        elif isinstance(part, Join) and part.operator == antecedent.operator:
            pending += reversed(part.parts)
        else:
            for other in kept:
                if (merged := _merged(inputs, other, part, is_and)) is not None:
                    kept.remove(other)
                    pending.append(merged)
                    break
            else:
                kept.append(part)
    if len(kept) < 2:
        return kept[0] if kept else is_and
    return Join(antecedent.operator, tuple(sorted(kept, key=_reading_order)))


def _merged(inputs: tuple[Input, ...], a: Antecedent, b: Antecedent, is_and: bool) -> Simple | None:
    """Something shorter that equals two parts of a join, if there is such a thing."""
    for low, high in ((a, b), (b, a)):
        if _at_most(low, high):
            return low if is_and else high
    if isinstance(a, Condition) and isinstance(b, Condition):
        return _merged_terms(inputs[a.input], a, b, is_and) if a.input == b.input else None
    # (x OR y) AND (x OR z) is x OR (y AND z), and the same with the connectives exchanged.
    outer: Operator = "and" if is_and else "or"
    inner: Operator = "or" if is_and else "and"
    if isinstance(a, Join) and isinstance(b, Join) and set(a.parts) & set(b.parts):
        common = [part for part in a.parts if part in b.parts]
        rests = [Join(inner, tuple(p for p in j.parts if p not in common)) for j in (a, b)]
        return _simplify(inputs, Join(inner, (*common, Join(outer, tuple(rests)))))
    # x AND (y OR (x AND z)) is x AND (y OR z): beside x, the inner x decides nothing.
    for context, nested in ((a, b), (b, a)):
        if (shorter := _given(context, nested, is_and)) != nested:
            return _simplify(inputs, Join(outer, (context, shorter)))
    return None


def _given(context: Antecedent, antecedent: Antecedent, is_and: bool) -> Antecedent:
    """The antecedent without the parts that decide nothing where it is joined to `context`."""
    if not isinstance(antecedent, Join):
        return antecedent
    parts = [_given(context, part, is_and) for part in antecedent.parts]
    if (antecedent.operator == "and") == is_and:
        idle = [_at_most(context, p) if is_and else _at_most(p, context) for p in parts]
        parts = [part for part, drop in zip(parts, idle, strict=True) if not drop] or parts
    return Join(antecedent.operator, tuple(parts))


def _merged_terms(variable: Input, a: Condition, b: Condition, is_and: bool) -> Simple | None:
    """Two conditions on one input as a single one, or as a constant, if either is the same."""
    first, second = set(a.terms), set(b.terms)
    # Runs that only touch cross at one half, which no single run does.
    if variable.scale and not first & second:
        apart = min(abs(p - q) for p in first for q in second) > 1
        return False if is_and and apart else None
    terms = first & second if is_and else first | second
    if len(terms) in (0, len(variable.term_names)):
        return bool(terms)
    return Condition(a.input, tuple(sorted(terms)))


def _at_most(low: Antecedent, high: Antecedent) -> bool:
    """Whether one degree is sure never to exceed another (Whitman's test for lattices)."""
    if isinstance(low, Join) and low.operator == "or":
        return all(_at_most(part, high) for part in low.parts)
    if isinstance(high, Join) and high.operator == "and":
        return all(_at_most(low, part) for part in high.parts)
    if isinstance(low, Condition) and isinstance(high, Condition):
        return low.input == high.input and set(low.terms) <= set(high.terms)
    return (isinstance(low, Join) and any(_at_most(part, high) for part in low.parts)) or (
        isinstance(high, Join) and any(_at_most(low, part) for part in high.parts)
    )


def _reading_order(part: Antecedent) -> tuple[object, ...]:
    """Conditions in the order of the columns, and then the nested parts."""
    if not isinstance(part, Join):
        return 0, *part.key
    return 1, len(part.parts), tuple(map(_reading_order, part.parts))
