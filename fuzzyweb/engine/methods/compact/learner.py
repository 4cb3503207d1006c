"""Compact rules: an effect for each input that matters, and then a few exceptions.

1. Race. For a number that is never negative, see whether its effects had better add or multiply.
2. Search. Find the effects, then the exceptions, each only where it gains more than its price.
3. Prune, if the model is larger than its ceiling.
4. Settle. Fit the weights again, on more rows if the search saw only a sample.
5. Calibrate. For a number, fit again without some rows, and keep its errors on them.
"""

from collections.abc import Generator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods import method
from fuzzyweb.engine.methods.compact.calibration import calibration
from fuzzyweb.engine.methods.compact.inputs.sample import Sample, most_rows
from fuzzyweb.engine.methods.compact.publishing import in_reading_order
from fuzzyweb.engine.methods.compact.search.searches import Search, search_of
from fuzzyweb.engine.methods.compact.settings import CompactSettings
from fuzzyweb.engine.methods.compact.sizes import Charts, Sizes, finished
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.glm.losses import Loss, PoissonLoss, SquaredLoss
from fuzzyweb.engine.methods.glm.slips import without_slips
from fuzzyweb.engine.methods.method import Learned, Method, Snapshot
from fuzzyweb.engine.tables import sampling

SETTLING = 8  # the final weights are fitted on up to this many times the rows of the search
RACE_MARGIN = 0.002  # a product must lower the RMSE by this share to be chosen
FINDING, CALIBRATING = "Finding rules", "Measuring errors on held-out rows"

T = TypeVar("T")


def search(
    examples: Examples, settings: CompactSettings, rng: np.random.Generator
) -> method.Search:
    examples, notes = without_slips(examples)
    many = sampling.sample(examples.table, SETTLING * most_rows(examples))
    sample = Sample(examples, sampling.sample(many, most_rows(examples)))
    ceiling = settings.ceiling(len(examples.classes))
    progress = _Progress()

    rivals = [search_of(sample, loss, ceiling) for loss in _losses(sample, settings)]
    for rival in rivals if len(rivals) > 1 else ():
        yield from progress.of(rival, rival.find_effects())
    finder = min(rivals, key=_race_cost) if len(rivals) > 1 else rivals[0]
    yield from progress.of(finder, finder.find())

    settler = finder
    if sample.table is not many:
        larger = Sample(examples, many, sample.axes)
        settler = search_of(larger, larger.loss(type(finder.loss)), ceiling, finder.plan)
        yield from progress.of(finder, settler.regroup())
    is_balanced = settings.class_weights == "balanced"
    chosen = finished(settler.sample, settler.loss, settler.plan, is_balanced)

    model = in_reading_order(chosen.model, many)
    if not examples.classes:
        found = yield from progress.of(finder, calibration(finder, rng), CALIBRATING)
        model = replace(model, calibration=found)
    stage = FINDING if examples.classes else CALIBRATING
    yield Snapshot(1.0, progress.evaluations + 1, chosen.error, stage)
    sizes = Sizes(finder, settler.plan, chosen._replace(model=model), is_balanced)
    charts = Charts(sizes, _objective(bool(examples.classes)))
    return Learned(model, charts, sizes=sizes, notes=notes)


def _losses(sample: Sample, settings: CompactSettings) -> list[Loss]:
    """The one loss that suits the target, or the two that must race."""
    examples = sample.examples
    if examples.classes:
        return [sample.loss()]
    if examples.exposures is not None and settings.effects == "add":
        raise InputError("With an exposure the rules multiply a rate, so they cannot add.")
    if examples.exposures is not None or settings.effects == "multiply":
        return [sample.loss(PoissonLoss)]
    # Where the values differ by only a small part of their size, the two are the same.
    may_differ = examples.y.min() >= 0 and examples.y.std() > 0.05 * examples.y.mean()
    races = may_differ and settings.effects == "auto"
    return [sample.loss(kind) for kind in (SquaredLoss, PoissonLoss)[: 1 + races]]


def _race_cost(rival: Search) -> float:
    """Both are judged by the squared error, with the prices of their rules."""
    (stepwise,) = rival.sums
    handicap = RACE_MARGIN * isinstance(rival.loss, PoissonLoss)
    prices = stepwise.prices.total(stepwise.draft.parts) / rival.loss.size
    return float(np.log(rival.error + 1e-300)) + handicap + prices


class _Progress:
    """How long a search takes is not known, so each step covers a share of what is left."""

    def __init__(self) -> None:
        self.done = 0.0
        self.evaluations = 0
        self.least = np.inf

    def of(
        self, finder: Search, work: Generator[None, None, T], stage: str = FINDING
    ) -> Generator[Snapshot, None, T]:
        """A snapshot after each step of the work, with the least error that any search has had."""
        while True:
            try:
                next(work)
            except StopIteration as end:
                return end.value
            self.evaluations += 1
            self.done += (1 - self.done) / 200
            self.least = min(self.least, finder.error)
            yield Snapshot(self.done, self.evaluations, self.least, stage)


def _objective(has_classes: bool) -> str:
    return "Training log loss" if has_classes else "Training RMSE"


COMPACT = Method(
    name="compact",
    title="Compact rules",
    advice="Start here: a few short rules that are true as sentences, for any table.",
    tasks=("classification", "regression"),
    settings=CompactSettings,
    search=search,
    objective=lambda task, settings: _objective(task == "classification"),
    presets={"quick": {"max_rules": 5}},
    version=3,
    follows_directions=True,
    takes_own_terms=True,
    takes_weights=True,
)
