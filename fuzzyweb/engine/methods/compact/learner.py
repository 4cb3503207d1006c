"""Compact rules: find the best few rules at each size, check them on held-out rows, and choose."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.methods.compact.axis import Axis
from fuzzyweb.engine.methods.compact.path import Path
from fuzzyweb.engine.methods.compact.publishing import Sizes
from fuzzyweb.engine.methods.compact.sampling import inner_folds, sample, weigh
from fuzzyweb.engine.methods.compact.tuning import tune
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.method import Chart, Learned, Method, Search, Settings, Snapshot

SEARCH_ROWS, SEARCH_CELLS = 25_000, 4_000_000
POLISH = 10  # the final weights and peaks are fitted on up to this many times those rows
FINDING, CHECKING, WIDENING = "Finding rules", "Checking on held-out rows", "Fitting to more rows"


class CompactSettings(Settings):
    max_rules: int | None = Field(
        None,
        ge=1,
        le=200,
        description="The most rules that the model may have; it stops sooner where more do not "
        "help. If empty: 20 for a number, and from 12 for two classes to more for many.",
    )
    class_weights: Literal["none", "balanced"] = Field(
        "none", description="Balanced makes each class count the same, however rare it is."
    )


def default_size(n_classes: int) -> int:
    return min(4 + 4 * n_classes, max(20, 2 * n_classes)) if n_classes else 20


def search(examples: Examples, settings: CompactSettings, rng: np.random.Generator) -> Search:
    most = settings.max_rules or default_size(len(examples.classes))
    balanced = settings.class_weights == "balanced"
    room = min(SEARCH_ROWS, SEARCH_CELLS // len(examples.features))
    rows = sample(examples, room, rng)
    weights, folds = weigh(examples, rows, balanced), list(inner_folds(len(rows)))
    is_sampled = len(rows) < examples.n_rows
    n_stages, stage = 1 + len(folds) + is_sampled, 0

    axis = Axis.of(examples, rows)
    paths = [path := Path(axis.read(rows, weights), axis.scale, rng)]

    def follow(sizes: Iterator[int], name: str, goal: int) -> Iterator[Snapshot]:
        nonlocal stage
        largest = 0
        for size in sizes:
            largest = max(largest, size)
            yield report((stage + largest / (goal + 1)) / n_stages, name)
        stage += 1

    def report(done: float, name: str) -> Snapshot:
        loss = path.best[int(np.argmin(path.costs))].loss.total / weights.sum()
        return Snapshot(done, sum(each.evaluations for each in paths), _score(examples, loss), name)

    yield from follow(path.grow(most), FINDING, most)
    drafts, most = [tuned.draft for tuned in path.best], len(path.best) - 1

    losses, held_weight = np.zeros(most + 1), 0.0
    for fitted, held in folds:
        inner = Axis.of(examples, rows[fitted])
        paths.append(check := Path(inner.read(rows[fitted], weights[fitted]), inner.scale, rng))
        yield from follow(check.grow(most, patience=most + 1), CHECKING, most)
        unseen = inner.read(rows[held], weights[held])
        found = [tuned.draft.loss(unseen).total for tuned in check.best]
        losses += found + found[-1:] * (most + 1 - len(found))
        held_weight += weights[held].sum()

    chosen = choose(path, losses)
    if is_sampled:
        more = sample(examples, POLISH * room, rng)
        wider = Path(axis.read(more, weigh(examples, more, balanced)), axis.scale, rng).problem
        for size, tuned in enumerate(path.best):
            drafts[size] = tune(wider, tuned.draft, tuned.noise).draft
            yield report((stage + size / (most + 1)) / n_stages, WIDENING)
    yield report(1.0, WIDENING if is_sampled else CHECKING)
    scores = [_score(examples, loss / held_weight) for loss in losses]
    name = f"Held-out {_score_name(bool(examples.classes))}"
    lines = {"Held-out training rows": scores}
    chart = Chart("Error against size", "Rules", name, list(range(most + 1)), lines, chosen=chosen)
    sizes = Sizes(axis, drafts)
    return Learned(sizes[chosen], [chart], sizes=sizes)


def choose(path: Path, held_losses: Floats) -> int:
    """The best size by the penalised fit and the held-out loss together, as each alone is noisy."""
    noise = path.best[int(np.argmin(path.costs))].noise
    return int(np.argmin(path.costs + held_losses / noise))


def _score(examples: Examples, loss: float) -> float:
    """A mean loss as log loss, or as RMSE in the target's units."""
    return float(loss if examples.classes else math.sqrt(2 * loss) * examples.y.std())


def _score_name(classify: bool) -> str:
    return "log loss" if classify else "RMSE"


COMPACT = Method(
    name="compact",
    title="Compact rules",
    advice="Start here: a few short rules that add up, for any table.",
    tasks=("classification", "regression"),
    settings=CompactSettings,
    search=search,
    objective=lambda task, settings: f"Training {_score_name(task == 'classification')}",
    presets={"quick": {"max_rules": 5}},
)
