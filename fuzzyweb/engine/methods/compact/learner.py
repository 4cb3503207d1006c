"""Compact rules: a stepwise search among sound rules, for the model that is shortest to describe.

1. Race. For a number that is never negative, see whether its rules had better add or multiply.
2. Grow. Add and drop conditions step by step, to a little past the size at which they stop paying.
3. Sharpen. Where the target jumps between two knots, put knots at the jump and grow again.
4. Settle. Fit the weights of each size again, on more rows if the search saw only a sample.
5. Calibrate. For a number, fit again without some rows, and keep its errors on them.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.compact.inputs.sample import Sample, draw_rows, tame_rows
from fuzzyweb.engine.methods.compact.publishing import publish
from fuzzyweb.engine.methods.compact.search.jumps import sharpened_axes
from fuzzyweb.engine.methods.compact.search.losses import (
    LogisticLoss,
    Loss,
    ProductLoss,
    SoftmaxLoss,
    SumLoss,
)
from fuzzyweb.engine.methods.compact.search.soundness import Soundness
from fuzzyweb.engine.methods.compact.search.stepwise import Ceiling, Stepwise
from fuzzyweb.engine.methods.compact.search.weights import Draft
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.method import Chart, Learned, Method, Search, Settings, Snapshot
from fuzzyweb.engine.model.inference.calibration import FEWEST_ROWS, Calibration
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.validation.folds import held_out_folds

SEARCH_ROWS, SEARCH_CELLS, ROWS_TIMES_OUTPUTS = 25_000, 4_000_000, 250_000
SETTLING = 10  # the final weights are fitted on up to this many times those rows
USUAL_CONDITIONS, CONDITIONS_A_CLASS = 55, 3
RACE_STEPS, RACE_MARGIN = 8, 0.02  # a product must lower the RMSE by this share to be chosen
PATIENCE, BRIEF_PATIENCE = 6, 2  # in conditions beyond the best size
MOST_SHARPENINGS = 3
SHRINKAGE = 2.5
FOLDS, ENOUGH_HELD_OUT, MANY_ROWS_A_CONDITION = 3, 1500, 100
FINDING, CALIBRATING = "Finding rules", "Measuring errors on held-out rows"


class CompactSettings(Settings):
    max_rules: int | None = Field(
        None,
        ge=1,
        le=200,
        description="The most rules that the model may have. It stops sooner where more do not "
        "help. With both ceilings empty, it also stops where more would help only a little.",
    )
    max_conditions: int | None = Field(
        None, ge=1, le=600, description="The most conditions that all the rules together may have."
    )
    effects: Literal["auto", "add", "multiply"] = Field(
        "auto",
        description="For a number: whether rules add amounts or multiply by factors. Auto "
        "multiplies where that fits clearly better.",
    )
    class_weights: Literal["none", "balanced"] = Field(
        "none",
        description="Balanced moves the decision so that each class counts the same, however rare "
        "it is. The chances stay as they are.",
    )


def search(examples: Examples, settings: CompactSettings, rng: np.random.Generator) -> Search:
    rows, room = tame_rows(examples), _room(examples)
    sample = Sample(examples, draw_rows(examples, rows, room, rng))
    progress = _Progress(share_of_finding=0.95 if examples.classes else 0.5)
    stepwise = yield from _grown(sample, settings, progress)
    for _ in range(MOST_SHARPENINGS):
        if not (axes := sharpened_axes(stepwise.fit, stepwise.costs.prices.reading)):
            break
        sharper = yield from _grown(Sample(examples, sample.rows, axes), settings, progress)
        if stepwise.costs.final(stepwise.best) <= sharper.costs.final(sharper.best):
            break
        stepwise = sharper

    loss = stepwise.loss
    if sample.n_rows < len(rows):
        more_rows = draw_rows(examples, rows, SETTLING * room, rng)
        loss = type(loss)(Sample(examples, more_rows, loss.sample.axes))
    sizes = Sizes(loss, stepwise, settings.class_weights == "balanced")
    if not examples.classes and examples.n_rows >= FEWEST_ROWS:
        sizes.calibration = yield from _calibration(stepwise, progress, rng)
    yield progress.snapshot(1.0, FINDING if examples.classes else CALIBRATING)
    n_wild = examples.n_rows - len(rows)
    facts = {"Rows left out for a target far beyond all others": n_wild} if n_wild else {}
    return Learned(sizes[sizes.chosen], [sizes.chart], facts, sizes)


def rules_on_top(
    examples: Examples, totals: Floats, multiplies: bool, most_rules: int, rng: np.random.Generator
) -> Generator[None, None, RuleBase]:
    """Find rules for what another model's rules leave unexplained. Yields often.

    Args:
        examples: The training rows.
        totals: A line for the number, or for each class: what those rules add up to in each row.
        multiplies: Whether the totals are logarithms of factors.
        most_rules: How many rules there may be.
        rng: Draws the sample of a large table.
    """
    sample = Sample(examples, draw_rows(examples, np.arange(examples.n_rows), _room(examples), rng))
    settings = CompactSettings.model_validate({"effects": "multiply" if multiplies else "add"})
    loss, offsets = _kinds_of_loss(sample, settings)[0](sample), totals[:, sample.rows]
    if len(examples.classes) == 2:
        offsets = offsets[[examples.positive]] - offsets[[1 - examples.positive]]
    offsets = (offsets - offsets.mean(axis=1, keepdims=True)) / (1 if multiplies else sample.unit)
    loss.offsets = offsets.astype(np.float32)
    stepwise = Stepwise(loss, Ceiling(most_rules, 3 * most_rules, is_asked_for=False))
    yield from stepwise.grow(PATIENCE)
    yield from stepwise.polish()
    return publish(loss, _settled(loss, stepwise.best))


def _room(examples: Examples) -> int:
    """How many rows a search sees."""
    n_outputs = max(len(examples.classes), 1)
    return min(SEARCH_ROWS, SEARCH_CELLS // len(examples.features), ROWS_TIMES_OUTPUTS // n_outputs)


def _ceiling(settings: CompactSettings, n_classes: int) -> Ceiling:
    rules, conditions = settings.max_rules, settings.max_conditions
    if rules or conditions:
        return Ceiling(rules or conditions or 0, conditions or 3 * (rules or 0), is_asked_for=True)
    usual = max(USUAL_CONDITIONS, CONDITIONS_A_CLASS * n_classes)
    return Ceiling(usual, usual, is_asked_for=False)


def _kinds_of_loss(sample: Sample, settings: CompactSettings) -> list[type[Loss]]:
    examples, y = sample.examples, sample.targets
    if examples.classes:
        return [SoftmaxLoss if len(examples.classes) > 2 else LogisticLoss]
    can_multiply = examples.y.min() >= 0 and y.any()
    if settings.effects == "multiply":
        if not can_multiply:
            raise InputError(
                f"Rules cannot multiply, since “{examples.target}” has negative values."
            )
        return [ProductLoss]
    # Where the values differ by only a small part of their size, the two are the same.
    is_spread = y.std() > 0.05 * y.mean()
    return (
        [SumLoss, ProductLoss]
        if settings.effects == "auto" and can_multiply and is_spread
        else [SumLoss]
    )


def _grown(
    sample: Sample, settings: CompactSettings, progress: "_Progress"
) -> Generator[Snapshot, None, Stepwise]:
    """The finished search of the kind of loss that wins the race."""
    ceiling = _ceiling(settings, len(sample.examples.classes))
    rivals = [Stepwise(kind(sample), ceiling) for kind in _kinds_of_loss(sample, settings)]
    progress.finders += rivals
    winner = rivals[0]
    if len(rivals) > 1:
        for rival in rivals:
            yield from progress.finding(rival.grow(BRIEF_PATIENCE, RACE_STEPS))
        adding, multiplying = (rival.costs.final(rival.best) for rival in rivals)
        if multiplying < adding - RACE_MARGIN * sample.n_rows:
            winner = rivals[1]
    yield from progress.finding(winner.grow(PATIENCE))
    yield from progress.finding(winner.polish())
    return winner


def _settled(loss: Loss, draft: Draft) -> Draft:
    """Without the anchor, so that the mean answer is right, and with lucky weights shrunk."""
    return Soundness(loss).fit(draft, anchor=0.0, shrinkage=SHRINKAGE).draft


def _calibration(
    stepwise: Stepwise, progress: "_Progress", rng: np.random.Generator
) -> Generator[Snapshot, None, Calibration | None]:
    """Cross-conformal (Vovk, 2015): a fold at a time, until enough rows have been held out.

    With few rows, the choice of rules fits noise, so they are searched for again. With many it
    hardly does, and another search would only add its own luck, so just the weights are refitted.
    """
    sample, best = stepwise.loss.sample, stepwise.best
    examples, rows = sample.examples, sample.rows
    if not (folds := held_out_folds(examples.table.take(rows), FOLDS, int(rng.integers(2**31)))):
        return None
    ceiling = stepwise.ceiling._replace(conditions=max(best.n_conditions, 1))
    answers, held_out = [], []
    for fold in reversed(range(folds.validation.folds)):  # In time order, the last knows most.
        train, test = folds.rows(fold)
        loss, draft = type(stepwise.loss)(Sample(examples, rows[train], sample.axes)), best
        if folds.n_independent < MANY_ROWS_A_CONDITION * ceiling.conditions:
            inner = Stepwise(loss, ceiling)
            yield from progress.calibrating(inner, inner.grow(BRIEF_PATIENCE))
            draft = inner.best
        model = publish(loss, _settled(loss, draft))
        answers.append(model.predict(examples.table.take(rows[test])))
        held_out += rows[test].tolist()
        if draft is not best and min(len(held_out), folds.n_independent) >= ENOUGH_HELD_OUT:
            break
    return Calibration.of(np.concatenate(answers), examples.y[held_out])


class Sizes(Sequence[RuleBase]):
    """The best model with each number of rules. One is made when it is asked for."""

    def __init__(self, loss: Loss, stepwise: Stepwise, is_balanced: bool) -> None:
        self.loss, self.is_balanced, self.score = loss, is_balanced, stepwise.loss.score
        self.calibration: Calibration | None = None
        worst_first = [
            *sorted(stepwise.path, key=stepwise.costs.final, reverse=True),
            stepwise.best,
        ]
        by_rules = {len(draft.rules): draft for draft in worst_first}
        self.drafts = sorted(
            by_rules.values(), key=lambda each: (each.n_conditions, len(each.rules))
        )
        self.chosen = [len(draft.rules) for draft in self.drafts].index(len(worst_first[-1].rules))

    def __len__(self) -> int:
        return len(self.drafts)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        model = publish(self.loss, _settled(self.loss, self.drafts[at]), self.is_balanced)
        return replace(model, calibration=self.calibration) if at == self.chosen else model

    @property
    def chart(self) -> Chart:
        name = _objective(self.loss.sample.examples.classes != ())
        sizes = [draft.n_conditions for draft in self.drafts]
        lines = {"Training rows": [self.score(draft.loss) for draft in self.drafts]}
        return Chart(
            "Error against size", "Conditions", name, sizes, lines, chosen=sizes[self.chosen]
        )


class _Progress:
    """How long a search takes is not known, so each step covers a share of what is left."""

    def __init__(self, share_of_finding: float) -> None:
        self.finders: list[Stepwise] = []
        self.calibrators: list[Stepwise] = []
        self.share_of_finding, self.done = share_of_finding, 0.0

    def finding(self, work: Iterator[None]) -> Iterator[Snapshot]:
        for _ in work:
            yield self.snapshot(self.done + (self.share_of_finding - self.done) / 50, FINDING)

    def calibrating(self, inner: Stepwise, work: Iterator[None]) -> Iterator[Snapshot]:
        self.calibrators.append(inner)
        for _ in work:
            yield self.snapshot(self.done + (1 - self.done) / 50, CALIBRATING)

    def snapshot(self, done: float, stage: str) -> Snapshot:
        self.done = done
        evaluations = sum(each.evaluations for each in self.finders + self.calibrators)
        best = min(each.loss.score(each.best.loss) for each in self.finders)
        return Snapshot(done, evaluations, best, stage)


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
    version=2,
    follows_directions=True,
    takes_own_terms=True,
    takes_weights=True,
)
