"""Everything that can be compared: the fuzzy methods, and then the baselines."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.baselines.estimators import BASELINES
from fuzzyweb.engine.evaluation.baselines.plugins import plugged_baselines
from fuzzyweb.engine.methods.method import Method
from fuzzyweb.engine.methods.registry import METHODS, plugged_methods
from fuzzyweb.engine.tables.table import Table

# fuzzyweb's own, without the plug-ins.
LEARNERS: Mapping[str, Method[Any]] = ChainMap({each.name: each for each in BASELINES}, METHODS)

# Each is one more search for a kind of rule that another method learns. Together they take several
# times as long as all the rest, so a comparison includes them only on request.
VARIANTS = (
    "alm",
    "wrl",
    "walm",
    "multistep",
    "gp",
    "singleton-es",
    "singleton-ga",
    "singleton-cmaes",
)


def all_learners() -> dict[str, Method[Any]]:
    return {**METHODS, **plugged_methods().loaded, **LEARNERS, **plugged_baselines().loaded}


def plugin_faults() -> list[str]:
    """Why each plug-in that could not be loaded is absent."""
    return [*plugged_methods().faults.values(), *plugged_baselines().faults.values()]


def learner_named(name: str) -> Method[Any]:
    if (
        learner := LEARNERS.get(name)
        or plugged_methods().get(name)
        or plugged_baselines().get(name)
    ):
        return learner
    raise InputError(f"There is no method “{name}”. Choose from: {', '.join(all_learners())}.")


def suitable(*tables: Table) -> list[Method[Any]]:
    """The methods and baselines that can learn from all these tables with default settings."""
    return [
        learner
        for learner in all_learners().values()
        if not any(learner.refusal(table, learner.configure()) for table in tables)
    ]
