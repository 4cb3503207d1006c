"""Grow one rule at a time on the residuals, refit all weights, and keep the best size."""

from typing import Any

import numpy as np
from pydantic import Field

from fuzzyweb.engine.methods.examples import Examples, Number
from fuzzyweb.engine.methods.method import Chart, Learned, Method, Search, Settings, Snapshot
from fuzzyweb.engine.model.partitions import triangles
from fuzzyweb.engine.model.rules import Condition, Rule, all_of

SAMPLE = 5000


class CompactSettings(Settings):
    max_rules: int = Field(12, ge=1, le=100, description="The most rules that the model may have.")


def search(examples: Examples, settings: CompactSettings, rng: np.random.Generator) -> Search:
    rows = rng.permutation(examples.n_rows)[:SAMPLE]
    inputs: list[Any] = []
    conditions, memberships = [], []
    for index, (feature, x) in enumerate(zip(examples.features, examples.scaled, strict=True)):
        if isinstance(feature, Number):
            peaks = np.unique(np.quantile(x, np.linspace(0.02, 0.98, 5)))
            peaks = peaks if len(peaks) > 1 else np.array([0.0, 1.0])
            inputs.append(feature.with_terms(triangles(feature.unscaled(peaks).tolist())))
            terms = np.arange(len(peaks))
            runs = [run for cut in terms[1:] for run in (terms[:cut], terms[cut:])]
            memberships += [np.interp(x[rows], peaks, np.isin(terms, run)) for run in runs]
        else:
            inputs.append(feature)
            runs = list(np.arange(len(feature.categories))[:, None])
            memberships += [x[rows] == run[0] for run in runs]
        conditions += [Condition(index, tuple(run.tolist())) for run in runs]
    degrees, owners = np.array(memberships, float), np.array([c.input for c in conditions])
    classes = examples.classes
    y = np.eye(len(classes))[examples.y[rows]].T if classes else examples.scaled_y[None, rows]
    scale = 5.0 if classes else examples.y_range.high - examples.y_range.low
    design, found, sizes, errors = np.ones((1, len(rows))), [], [], []
    held = max(1, len(rows) // 5)
    for size in range(settings.max_rules + 1):
        ridge = np.diag([1e-9] + [0.5] * size)
        weights = np.linalg.solve(design @ design.T + ridge, design @ y.T)
        fitted = design[:, held:]
        inner = np.linalg.solve(fitted @ fitted.T + ridge, fitted @ y[:, held:].T)
        errors.append(float(np.mean((y[:, :held] - inner.T @ design[:, :held]) ** 2)))
        if classes:
            rules = [
                Rule(a, int(w.argmax()), scale * float(np.ptp(w)))
                for a, w in zip(found, weights[1:], strict=True)
            ]
            base = scale * (weights[0] + weights[1:].min(axis=1, initial=0).sum())
        else:
            rules = [Rule(a, None, scale * w[0]) for a, w in zip(found, weights[1:], strict=True)]
            base = examples.y_range.unscaled(weights[0])
        reasoning: Any = "weighted_vote" if classes else "weighted_sum"
        rest = {"conjunction": "product", "base": tuple(base.tolist())}
        sizes.append(examples.rule_base(inputs, rules, reasoning, **rest))
        yield Snapshot(size / settings.max_rules, size * len(conditions), min(errors))
        residuals, degree, picked, best = y - weights.T @ design, design[0], [], 0.0
        for _ in range(3):
            trials = degrees * degree
            spread = trials.var(axis=1) * len(rows) + 1
            gains = ((trials @ residuals.T) ** 2).max(axis=1) / spread
            gains[np.isin(owners, owners[picked])] = 0
            if gains.max() > best * 1.1:
                best, degree = gains.max(), trials[gains.argmax()]
                picked.append(int(gains.argmax()))
        found.append(all_of(conditions[index] for index in sorted(picked)))
        design = np.vstack([design, degree])
    chosen = int(np.argmin(errors))
    x, lines = list(range(len(errors))), {"Validation": errors}
    chart = Chart("Error against size", "Rules", "Error", x, lines, chosen=chosen)
    return Learned(sizes[chosen], [chart], sizes=sizes)


COMPACT = Method(
    name="compact",
    title="Compact rules",
    advice="Start here: a few short rules that add up, for any table.",
    tasks=("classification", "regression"),
    settings=CompactSettings,
    search=search,
    objective=lambda task, settings: "Validation error",
    presets={"quick": {"max_rules": 5}},
)
