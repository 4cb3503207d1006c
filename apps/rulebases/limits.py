"""How large a model that a person brings or writes may be, so that its pages stay quick."""

from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.tables.limits import require_within

MOST_RULES = 12_000  # A method on a grid makes 10,000 at most.
MOST_CONDITIONS = 150_000
MOST_CONDITIONS_A_RULE = 2_000
MOST_TERMS = 100
MOST_WORK = 500_000_000  # a file's bytes x `work_a_row`, which takes about half a second


def work_a_row(model: RuleBase) -> int:
    """How long one answer takes, roughly: the rules times the classes or the output terms."""
    return (len(model.rules) or 1) * (len(model.aggregator.tally.positions) or 1)


def require_few_rules(n_rules: int) -> None:
    if n_rules > MOST_RULES:
        raise InputError(f"A model may have {MOST_RULES:,} rules at most, not {n_rules:,}.")


def require_within_limits(model: RuleBase) -> None:
    require_few_rules(len(model.rules))
    if model.n_conditions > MOST_CONDITIONS:
        raise InputError(f"A model may have {MOST_CONDITIONS:,} conditions at most.")
    if any(len(rule.antecedent.conditions) > MOST_CONDITIONS_A_RULE for rule in model.rules):
        raise InputError(f"A rule may have {MOST_CONDITIONS_A_RULE:,} conditions at most.")
    require_within("columns", len(model.inputs), "The model")
    require_within("classes", len(model.classes), "The model")
    for scale in filter(None, [*(variable.scale for variable in model.inputs), model.output]):
        if len(scale.terms) > MOST_TERMS:
            raise InputError(f"A number may have {MOST_TERMS} terms at most.")
        if not 1e-100 < scale.high - scale.low < 1e100:
            raise InputError("The width of a number’s range must be from 1e-100 to 1e100.")
