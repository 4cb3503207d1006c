"""Learn readable fuzzy rule models from tables. This library needs neither Django nor Celery."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzyweb.engine.errors import FitWarning, InputError
    from fuzzyweb.engine.estimators import FuzzyClassifier, FuzzyRegressor
    from fuzzyweb.engine.evaluation.comparing import compare
    from fuzzyweb.engine.fitting import fit
    from fuzzyweb.engine.model.rule_base import RuleBase
    from fuzzyweb.engine.tables.reading import read_table

__all__ = [
    "FitWarning",
    "FuzzyClassifier",
    "FuzzyRegressor",
    "InputError",
    "RuleBase",
    "compare",
    "fit",
    "read_table",
]

# Each name is imported on first use, so that reading a file loads neither numba nor scikit-learn.
_MODULES = {
    "FitWarning": "errors",
    "FuzzyClassifier": "estimators",
    "FuzzyRegressor": "estimators",
    "InputError": "errors",
    "RuleBase": "model.rule_base",
    "compare": "evaluation.comparing",
    "fit": "fitting",
    "read_table": "tables.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
