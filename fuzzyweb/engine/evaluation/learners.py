"""Everything that can be compared: the fuzzy methods, and then the baselines."""

from typing import Any

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.baselines import BASELINES
from fuzzyweb.engine.methods.method import Method
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.tables.table import Table

LEARNERS: dict[str, Method[Any]] = METHODS | {baseline.name: baseline for baseline in BASELINES}


def learner_named(name: str) -> Method[Any]:
    if name not in LEARNERS:
        raise InputError(f"There is no method “{name}”. Choose from: {', '.join(LEARNERS)}.")
    return LEARNERS[name]


def suitable(*tables: Table) -> list[Method[Any]]:
    """The methods and baselines that can learn from all these tables with default settings."""
    return [
        learner
        for learner in LEARNERS.values()
        if not any(learner.refusal(table, learner.configure()) for table in tables)
    ]
