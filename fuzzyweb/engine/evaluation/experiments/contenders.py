"""A contender is one version of a method or a baseline, under one choice of settings."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any, Self, get_origin

from pydantic import BaseModel, ConfigDict, Field

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.baselines.estimators import Baseline
from fuzzyweb.engine.evaluation.experiments.learners import LEARNERS, all_learners, learner_named
from fuzzyweb.engine.methods.method import Method, kinds_of
from fuzzyweb.engine.methods.refit.learner import REFIT, TITLE, refit_of
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import counted
from fuzzyweb.engine.tables.table import Task

MAX_CONTENDERS = 60
RANGE = re.compile(r"(\d{1,9})[-–](\d{1,9})")


class Start(BaseModel):
    """The model that a refit starts from in every fold."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(max_length=200)
    document: str  # the rule base as JSON

    @classmethod
    def of(cls, name: str, model: RuleBase) -> Self:
        """What was measured of the model is left behind, since it may be of the test rows."""
        bare = replace(model, calibration=None, reference=None)
        return cls(name=name[:200], document=bare.to_json())


class Contender(BaseModel):
    """It holds all that a page shows, so that it outlives a change or the loss of its method."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: str
    # All of them, since defaults may change.
    settings: dict[str, bool | int | float | str | tuple[int | str, ...] | None]
    label: str
    version: int = 1
    package: str = ""  # of a plug-in, with its version
    is_baseline: bool = Field(
        default_factory=lambda fields: isinstance(LEARNERS.get(fields.get("method", "")), Baseline)
    )
    follows_directions: bool = False
    takes_own_terms: bool = False
    start: Start | None = Field(None, exclude_if=lambda start: start is None)

    @classmethod
    def grid(
        cls,
        method: str,
        values: Mapping[str, Any] | None = None,
        start: Start | None = None,
        usual: Mapping[str, Any] | None = None,
    ) -> list[Self]:
        """A contender for each combination of settings.

        Args:
            method: The name of a method or a baseline.
            values: For each setting, and for "preset", a value or a list of values to try. For a
                number, "3-7" stands for each whole one from 3 to 7.
            start: For the method "refit", the model to start from.
            usual: Settings that stand in for the method's defaults, and so are not in the label.
        """
        learner = _learner(method, start)
        lists = {name: _listed(learner, name, value) for name, value in (values or {}).items()}
        _require_few(method, math.prod(map(len, lists.values())))
        varied = {name for name, options in lists.items() if len(options) > 1}
        found = {}
        for combination in product(*lists.values()):
            chosen = dict(zip(lists, combination, strict=True))
            settings = learner.configure(**{**(usual or {}), **chosen}).model_dump()
            preset = chosen.get("preset")
            defaults = learner.configure(preset, **(usual or {})).model_dump()
            label = _label(learner, preset, settings, defaults, varied, start)
            found[label] = cls(
                method=method,
                settings=settings,
                label=label,
                version=learner.version,
                package=learner.package,
                is_baseline=isinstance(learner, Baseline),
                follows_directions=learner.follows_directions,
                takes_own_terms=learner.takes_own_terms,
                start=start,
            )
        return list(found.values())

    @property
    def implementation(self) -> tuple[str, int, str]:
        """It is equal for contenders that differ only in their settings."""
        return self.method, self.version, self.start.document if self.start else self.package

    @property
    def obstacle(self) -> str | None:
        """Why this installation cannot perform its runs, if it cannot."""
        try:
            learner = _learner(self.method, self.start)
        except InputError:
            source = f", which comes from {self.package}," if self.package else ""
            return f"{self.method}{source} is not installed, or cannot be loaded."
        if (learner.version, learner.package) == (self.version, self.package):
            return None
        then, now = f"version {self.version}", f"version {learner.version}"
        if learner.package != self.package:
            then, now = self.package or then, learner.package or now
        return (
            f"{self.method} has changed from {then} to {now} since the launch, and runs of two"
            " versions are never mixed."
        )

    def configured(self) -> tuple[Method[Any], Any]:
        """The method and its settings. Another version than the one launched is refused."""
        if obstacle := self.obstacle:
            raise InputError(obstacle)
        learner = _learner(self.method, self.start)
        return learner, learner.configure(None, **self.settings)

    @property
    def title(self) -> str:
        learner = all_learners().get(self.method)
        return learner.title if learner else TITLE if self.start else self.method

    def objective(self, task: Task) -> str:
        """The name of what its search reported."""
        try:
            learner, settings = self.configured()
        except InputError:
            return f"Objective of {self.method}, version {self.version}"
        return learner.objective(task, settings)


def _learner(method: str, start: Start | None) -> Method[Any]:
    if (method == REFIT) != bool(start):
        raise InputError(
            f"The method “{REFIT}” needs a model to start from, and no other takes one."
        )
    return _refit(start.document) if start else learner_named(method)


@lru_cache(maxsize=8)
def _refit(document: str) -> Method[Any]:
    return refit_of(RuleBase.from_json(document))


def _listed(learner: Method[Any], name: str, value: Any) -> list[Any]:
    info = learner.settings.model_fields.get(name)
    if info and any(get_origin(kind) is tuple for kind in kinds_of(info)):  # Its list is one value.
        return [value]
    is_number = info is not None and (int in kinds_of(info) or float in kinds_of(info))
    values: list[Any] = []
    for each in value if isinstance(value, list | tuple) else [value]:
        ends = RANGE.fullmatch(each) if is_number and isinstance(each, str) else None
        if ends:
            low, high = sorted(map(int, ends.groups()))
            _require_few(learner.name, high - low + 1)
            values += range(low, high + 1)
        else:
            values.append(each)
    return values


def _require_few(method: str, count: int) -> None:
    if not 0 < count <= MAX_CONTENDERS:
        raise InputError(
            f"These values make {count:,} versions of {method}; use 1 to {MAX_CONTENDERS}."
        )


def _label(
    learner: Method[Any],
    preset: str | None,
    settings: Mapping[str, Any],
    defaults: Mapping[str, Any],
    varied: set[str],
    start: Start | None,
) -> str:
    """The method's name, and what sets this contender apart: "walm-cc (labels=7)"."""
    changed = {k: v for k, v in settings.items() if k in varied or v != defaults[k]}
    changes = [f"{k}={v}" for k, v in changed.items() if not isinstance(v, tuple)]
    if n_locks := sum(len(v) for v in changed.values() if isinstance(v, tuple)):
        changes.append(counted(n_locks, "lock"))
    name = f"{learner.name} of {start.name}" if start else learner.name
    details = ", ".join([preset, *changes] if preset else changes)
    return f"{name} ({details})" if details else name
