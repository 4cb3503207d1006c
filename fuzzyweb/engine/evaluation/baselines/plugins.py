"""Baselines that installed packages add: any scikit-learn estimator, through an entry point."""

from functools import cache
from typing import Any

from fuzzyweb.engine.evaluation.baselines.encoding import Encoded
from fuzzyweb.engine.evaluation.baselines.estimators import (
    BASELINES,
    Baseline,
    NoSettings,
    Training,
    at_once,
)
from fuzzyweb.engine.methods.plugins import Plugins, load_plugins
from fuzzyweb.engine.methods.registry import METHODS, plugged_methods
from fuzzyweb.engine.tables.table import Task


@cache
def plugged_baselines() -> Plugins:
    taken = {*METHODS, *plugged_methods().loaded, *(each.name for each in BASELINES)}
    return load_plugins("fuzzyweb.baselines", _as_baseline, taken)


def _as_baseline(name: str, found: Any) -> Baseline[Any]:
    """From an estimator or its class, or from a tuple of a classifier and a regressor."""
    from sklearn.base import clone, is_classifier, is_regressor
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(found, Baseline):
        return found
    by_task: dict[Task, Any] = {}
    for each in found if isinstance(found, tuple) else [found]:
        estimator = clone(each() if isinstance(each, type) else each)
        if not (is_classifier(estimator) or is_regressor(estimator)):
            raise TypeError("it must be a classifier or a regressor")
        by_task["classification" if is_classifier(estimator) else "regression"] = estimator

    def search(rows: Encoded, settings: NoSettings, seed: int) -> Training:
        estimator = clone(by_task["classification" if rows.classes else "regression"])
        seeds = {key: seed for key in estimator.get_params() if key.endswith("random_state")}
        return at_once(estimator.set_params(**seeds), rows)

    title = " or ".join(type(each).__name__ for each in by_task.values())
    takes_weights = all(has_fit_parameter(each, "sample_weight") for each in by_task.values())
    return Baseline(
        name,
        title,
        "From a plug-in.",
        tuple(by_task),
        NoSettings,
        search,
        takes_weights=takes_weights,
    )
