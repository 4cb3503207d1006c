"""A refit, as a method that starts from a model.

1. Fit what the unlocked rules conclude.
2. Tune the unlocked terms together with that, round their corners, and fit the conclusions again.
3. Add rules for what is still unexplained, and fit the conclusions once more.

A stage is kept only if it lowers the loss on all training rows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.methods.compact.learner import SETTLING
from fuzzyweb.engine.methods.compact.publishing import with_typical_start
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.glm.slips import without_slips
from fuzzyweb.engine.methods.knowledge.given import Knowledge
from fuzzyweb.engine.methods.method import Learned, Method, Search, Snapshot
from fuzzyweb.engine.methods.refit.adding import with_additive_rules, with_competing_rules
from fuzzyweb.engine.methods.refit.aligning import aligned
from fuzzyweb.engine.methods.refit.limits import with_implied_limits, without_idle_limits
from fuzzyweb.engine.methods.refit.rows import RefitRows, score_name
from fuzzyweb.engine.methods.refit.settings import Locks, RefitSettings, scales_of
from fuzzyweb.engine.methods.refit.tuning import Stage, tuned
from fuzzyweb.engine.model.attaching import require_target
from fuzzyweb.engine.model.centring import centred, uncentred
from fuzzyweb.engine.model.directions import rules_against
from fuzzyweb.engine.model.editing import with_other_answers
from fuzzyweb.engine.model.reasoning.additive import Additive
from fuzzyweb.engine.model.reasoning.winner import ClassContest
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.sampling import sample
from fuzzyweb.engine.tables.table import Table

REFIT, TITLE = "refit", "Your model, refitted"
FLATTERY = (
    "If a person or a method chose those rules after seeing all these rows, the test score is"
    " too good."
)
MOST_NUMBERS = 2000
# The steps use a sample of a larger table. The cells are those of the Jacobian.
MOST_ROWS, MOST_CELLS = 20_000, 30_000_000
MOST_ROWS_FOR_CURVES = 1500  # The centroid of curved terms is ten times slower.
WEIGHTS, TERMS, ADDING = "Fitting the weights", "Tuning the terms", "Adding rules"


@dataclass(frozen=True)
class Refit(Method[RefitSettings]):
    start: RuleBase = field(kw_only=True)

    def refusal(self, table: Table, settings: RefitSettings) -> str | None:
        model = self.start
        try:
            require_refittable(model)
            Locks.of(model, settings)
            require_target(model, table)
            if not table.has(model.target, model.target_format):
                raise InputError(
                    f"The model answers “{model.target}”, but the table has no such column."
                )
            model.read(table)
        except InputError as error:
            return str(error)
        return None

    def require_able(self, knowledge: Knowledge, others: Iterable[Method]) -> None:
        if knowledge.directions and not self.follows_directions:
            raise InputError("A refit follows directions only if the rules add up or multiply.")
        if knowledge.terms:
            raise InputError(
                "A refit starts from the model’s own terms. Keep them with lock_terms."
            )

    def aligned(self, table: Table, knowledge: Knowledge) -> tuple[Table, Knowledge]:
        return aligned(self.start, table, knowledge)

    def run(self, examples: Examples, settings: RefitSettings, rng: np.random.Generator) -> Search:
        """The model's own rules are fitted even to a target that has one value."""
        return self.search(examples, settings, rng)


def refit_of(start: RuleBase) -> Refit:
    """The method that refits this model."""
    return Refit(
        REFIT,
        TITLE,
        "Keep what you know, and learn the rest.",
        (start.task,),
        RefitSettings,
        partial(search, start),
        lambda task, settings: score_name(start),
        follows_directions=isinstance(start.reasoning, Additive),
        takes_weights=True,
        version=2,
        start=start,
    )


def require_refittable(model: RuleBase) -> None:
    if isinstance(model.reasoning, ClassContest):
        raise InputError(
            "A refit serves rules that add up or average, and Mamdani systems. In this model the"
            " strongest class wins outright, which leaves no error to follow step by step."
        )
    if (count := _n_numbers(model)) > MOST_NUMBERS:
        raise InputError(
            f"A refit takes a model of up to {MOST_NUMBERS:,} weights and corners, and this one"
            f" has {count:,}."
        )


def _n_numbers(model: RuleBase) -> int:
    terms = (term for _, scale in scales_of(model).values() for term in scale.terms)
    of_rules = sum(1 + len(rule.consequent.inputs) for rule in model.rules)
    return of_rules + sum(len(term.parameters) for term in terms)


def search(
    start: RuleBase, examples: Examples, settings: RefitSettings, rng: np.random.Generator
) -> Search:
    """The steps at the top of this module. The table of `examples` must be `aligned`."""
    examples, notes = without_slips(examples)
    examples, more_notes = _with_known_classes(start, examples)
    directions = examples.knowledge.directions
    for name, position in rules_against(start, directions).items():
        raise InputError(
            f"Rule {position + 1} can go against the direction that you gave “{name}”. Change"
            " the rule, or leave the direction out."
        )
    locks = Locks.of(start, settings)._replace(directed=frozenset(directions))
    most_new = settings.most_new_rules(start)
    limited = with_implied_limits(uncentred(start), examples)
    stages = _Stages(limited, examples.table, most_new)

    def with_weights(model: RuleBase) -> Stage:
        return tuned(model, stages.settling_sample(model), locks, with_terms=False)

    def with_terms(model: RuleBase) -> Stage:
        moved = yield from tuned(model, stages.sample(model), locks, with_terms=True)
        return (yield from with_weights(moved))

    def with_more_rules(model: RuleBase) -> Stage:
        if not isinstance(model.reasoning, Additive):
            return (yield from with_competing_rules(model, stages.sample(model), locks, most_new))
        larger = yield from with_additive_rules(model, examples, most_new)
        return (yield from with_weights(larger))

    # Fitted first, the weights of output terms would make up for corners that are out of place.
    plan = [] if settings.tune_terms and start.output else [(WEIGHTS, with_weights)]
    tuning = [(TERMS, with_terms)] if settings.tune_terms else []
    adding = [(ADDING, with_more_rules)] if most_new and np.ptp(examples.rates) else []
    # New rules that add up bring terms of their own. Those that compete share the model's.
    plan += [*tuning, *adding] if isinstance(start.reasoning, Additive) else [*adding, *tuning]
    for position, (name, work) in enumerate(plan):
        for snapshot in stages.run(name, work(stages.best)):
            yield snapshot._replace(done=(position + snapshot.done) / len(plan))
    best = centred(stages.best, [at for at, rule in enumerate(start.rules) if rule.is_centred])
    new = range(len(start.rules), len(best.rules))
    best = with_typical_start(best, new, examples.knowledge.terms)
    model = _finished(start, without_idle_limits(best, start))
    return Learned(model, notes=notes + more_notes)


def _with_known_classes(model: RuleBase, examples: Examples) -> tuple[Examples, list[str]]:
    """The rows whose class the model has, and a note if there were others."""
    is_known = model.target_of(examples.table).values < (len(model.classes) or np.inf)
    if is_known.all():
        return examples, []
    if not is_known.any():
        raise InputError(f"No row has a value of “{model.target}” that the model could answer.")
    known = Examples.of(examples.table.take(np.flatnonzero(is_known)), examples.knowledge)
    return known, [f"Rows left out for a class that the model lacks: {(~is_known).sum():,}."]


def _most_rows(model: RuleBase, most_new: int, most: int) -> int:
    """How many rows the steps can afford."""
    if model.output and not all(term.outline.is_straight for term in model.output.terms):
        return MOST_ROWS_FOR_CURVES
    cells_a_row = _n_numbers(model) + most_new + max(len(model.classes), 1)
    return min(most, MOST_CELLS // cells_a_row)


class _Stages:
    """Keeps the model with the least loss on all rows, while the steps see only a sample."""

    def __init__(self, start: RuleBase, table: Table, most_new: int) -> None:
        self.table = table
        self.many = sample(table, _most_rows(start, most_new, SETTLING * MOST_ROWS))
        self.sampled = sample(self.many, _most_rows(start, most_new, MOST_ROWS))
        self.best = start
        self.least = self._score(start)
        self.evaluations = 0

    def sample(self, model: RuleBase) -> RefitRows:
        return RefitRows.of(model, self.sampled)

    def settling_sample(self, model: RuleBase) -> RefitRows:
        """Weights that add up are quick to fit, so they get more rows, as in `compact`."""
        is_additive = isinstance(model.reasoning, Additive)
        return RefitRows.of(model, self.many if is_additive else self.sampled)

    def run(self, name: str, work: Stage) -> Iterator[Snapshot]:
        """Until a stage ends, its loss on all rows is estimated from the gain on the sample."""
        rows, shown = self.sample(self.best), self.best
        before = now = rows.score(shown)
        done = 0.0
        while True:
            yield Snapshot(done, self.evaluations, self.least * now / (before or 1), name)
            try:
                model, evaluations = next(work)
            except StopIteration as end:
                model = end.value
                break
            self.evaluations, done = self.evaluations + evaluations, done + (1 - done) / 50
            if model is not shown and len(model.inputs) == len(rows.model.inputs):
                shown, now = model, min(rows.score(model), now)
        if (score := self._score(model)) < self.least:
            self.best, self.least = model, score
        yield Snapshot(1.0, self.evaluations, self.least, name)

    def _score(self, model: RuleBase) -> float:
        return RefitRows.of(model, self.table).score(model)


def _finished(start: RuleBase, model: RuleBase) -> RuleBase:
    """A rule that has come to add nothing is switched off as it was, or dropped if it is new."""
    rules = []
    for at, rule in enumerate(model.rules):
        is_idle = isinstance(model.reasoning, Additive) and not model.reasoning.push(model, rule)
        if not is_idle or rule.consequent.inputs or rule in start.rules[at : at + 1]:
            rules.append(rule)
        elif at < len(start.rules):
            rules.append(replace(start.rules[at], enabled=False))
    changed = {
        name: getattr(model, name) for name in ("inputs", "output", "reasoning", "conjunction")
    }
    return with_other_answers(start, rules=tuple(rules), **changed)
