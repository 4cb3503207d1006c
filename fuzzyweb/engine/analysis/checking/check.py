"""The check on new rows, as a function."""

from fuzzyweb.engine.model.checking.results import CheckResult
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.reading import Data


def check(model: RuleBase, table: Data) -> CheckResult:
    """Say whether `model` still holds on the new rows of `table`, as `model.check` does."""
    return model.check(table)
