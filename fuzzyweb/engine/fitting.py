"""Run a method on a table."""

import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from fuzzyweb.engine.analysis.checking.measuring import measured
from fuzzyweb.engine.errors import FitWarning, InputError
from fuzzyweb.engine.methods.compact.learner import COMPACT
from fuzzyweb.engine.methods.disagreements import disagreements
from fuzzyweb.engine.methods.examples import Examples
from fuzzyweb.engine.methods.knowledge.given import NO_KNOWLEDGE, Knowledge
from fuzzyweb.engine.methods.knowledge.own_terms import NamedCorners
from fuzzyweb.engine.methods.method import Learned, Method, S, Snapshot
from fuzzyweb.engine.methods.refit.learner import REFIT, refit_of
from fuzzyweb.engine.methods.refit.settings import RefitSettings
from fuzzyweb.engine.methods.refit.starting import starting_point, with_record_of
from fuzzyweb.engine.methods.true_words import with_true_words
from fuzzyweb.engine.model.record import Record
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.options import Options
from fuzzyweb.engine.tables.positive import require_positive, with_positive
from fuzzyweb.engine.tables.profiling.notes import table_notes
from fuzzyweb.engine.tables.reading import Data, as_table
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.validation.dependence import with_found_dependence
from fuzzyweb.engine.threads import one_thread

Observer = Callable[[Snapshot], object]
T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    learned: Learned
    trace: tuple[Snapshot, ...]
    seconds: float
    reader_notes: tuple[str, ...]  # on the file's lines and cells, which they may quote
    fit_notes: tuple[str, ...]  # on its columns, the rows that were left out, and what was found

    @property
    def rule_base(self) -> RuleBase:
        return self.learned.rule_base

    @property
    def notes(self) -> tuple[str, ...]:
        """All that the user should know about this fit, in a sentence or two each."""
        return (*self.reader_notes, *self.fit_notes)

    @property
    def evaluations(self) -> int:
        return self.trace[-1].evaluations if self.trace else 0

    def __repr__(self) -> str:
        return repr(self.rule_base)

    def _repr_html_(self) -> str:
        return self.rule_base._repr_html_()


@dataclass(frozen=True)
class _WithRecord(Sequence[RuleBase]):
    """A method may make its other sizes only when they are asked for."""

    models: Sequence[RuleBase]
    record: Record
    worded: Callable[[RuleBase], RuleBase]

    def __len__(self) -> int:
        return len(self.models)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        return self.worded(self.models[at]).with_record(**vars(self.record))


def fit(
    table: Data,
    method: str = COMPACT.name,
    *,
    seed: int = 1,
    preset: str | None = None,
    positive: str | None = None,
    start: RuleBase | None = None,
    increasing: Sequence[str] = (),
    decreasing: Sequence[str] = (),
    terms: Mapping[str, NamedCorners] | str | None = None,
    leave_out: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    shuffle: bool = False,
    on_progress: Observer | None = None,
    **settings: Any,
) -> Result:
    """Learn a rule base. The same table, settings and seed give the same one.

    Each of the result's `notes` is also a `FitWarning`.

    Args:
        table: The rows to learn from: a table, a pandas or polars frame, a dict of columns or a
            path. Rows with no target are left out.
        method: The name of a method.
        seed: Seeds the method's random generator.
        preset: The name of one of the method's sets of settings, such as "quick".
        positive: Of two classes, the one that chances are stated for. By default that of
            `start`, or else the rarer, or the yes of a near-even yes and no.
        start: A model to refit, in place of learning from nothing. The settings are then those of
            a refit, such as `add_rules` and `lock_rules`. It keeps the model's directions, locks,
            own terms and limits.
        increasing: The inputs in which the answer, or the positive class's chance, never falls.
        decreasing: The inputs in which it never rises.
        terms: Your own terms for number inputs, each with its four corners or None for an open
            side: `{"temperature": {"fever": (37.5, 38.5, None, None)}}`. A word, such as
            "gaussian", is the method's own setting of this name.
        leave_out: Inputs not to use.
        group: A column, such as a patient's number, whose rows are held out together when the
            interval and the expected error are measured. It is no input. By default an
            identifier that repeats.
        time: A column by which those held-out rows come last. By default a date, clock or year
            along which the target wanders.
        shuffle: Look for no group or time column.
        on_progress: Gets each snapshot of the search, and may raise an exception to stop it.
        settings: The options of `read_table`, such as `target`, and the method's own settings,
            over those of the preset.

    Raises:
        InputError: The table or a setting does not suit the method.
    """
    if not isinstance(method, str):
        raise InputError(
            'Give one table and name its target: fit(frame, target="rent"). FuzzyRegressor and'
            " FuzzyClassifier take X and y."
        )
    if isinstance(terms, str):
        settings["terms"], terms = terms, None
    chosen = method_for(method, start)
    for_reader = {each.name for each in fields(Options)} - chosen.settings.model_fields.keys()
    reading = {name: settings.pop(name) for name in for_reader & settings.keys()}
    configured = chosen.configure(preset, **settings)
    if start and not isinstance(table, Table):
        reading = {"target": start.target, "task": start.task} | reading
    table = as_table(table, **reading)
    table = table.without([leave_out] if isinstance(leave_out, str) else leave_out)
    table.require_learnable()
    if positive is not None:
        table = with_positive(table, str(positive))
        require_positive(str(positive), table.positive)
    knowledge = Knowledge.of(increasing, decreasing, terms)
    table = table.with_dependence(group or table.group, time or table.time)
    if not shuffle:
        table = with_found_dependence(table, needed_inputs(knowledge, start))
    return learn(table, chosen, configured, seed, on_progress, knowledge, on_note=warn_of)


def warn_of(note: str) -> None:
    """As the `on_note` of `learn`, it warns at the line that called the caller of `learn`."""
    warnings.warn(note, FitWarning, stacklevel=5)


def needed_inputs(knowledge: Knowledge, start: RuleBase | None) -> set[str]:
    """The columns that the user has shown to be inputs."""
    read = [start.inputs[index].name for index in start.used_inputs] if start else []
    return {*knowledge.directions, *knowledge.terms, *read}


def method_for(name: str, start: RuleBase | None) -> Method[Any]:
    """The method of this name or, given a model to `start` from, its refit."""
    if start is None and name == COMPACT.name:
        return COMPACT
    if start is None:
        # Loading every family would take a seventh of a short fit's time.
        from fuzzyweb.engine.methods.registry import method_named

        return method_named(name)
    if not isinstance(start, RuleBase):
        raise InputError("The start must be a RuleBase, such as the rule_base of an earlier fit.")
    if name not in (COMPACT.name, REFIT):
        raise InputError(f"A refit keeps the model’s own kind of rules, so it cannot use {name}.")
    return refit_of(start)


def learn(
    table: Table,
    method: Method[S],
    settings: S,
    seed: int,
    on_progress: Observer | None = None,
    knowledge: Knowledge = NO_KNOWLEDGE,
    *,
    on_note: Callable[[str], object] = lambda note: None,
    is_fold: bool = False,
) -> Result:
    """Fit a table that is known to have something to learn from.

    `on_note` gets each note as soon as it is known, so most come before the search. One fold of a
    table gets none on the table itself, which would be the same for every fold.
    """
    if refusal := method.refusal(table, settings):
        raise InputError(refusal)
    if seed < 0:
        raise InputError("The seed must be a whole number of 0 or more.")
    method.require_able(knowledge, _every_method())

    def noted(notes: Iterable[str]) -> tuple[str, ...]:
        for note in (notes := tuple(notes)):
            on_note(note)
        return notes

    inherited = []
    if method.start and not table.weight and (table := method.start.weighted(table)).weight:
        inherited.append(f"The rows count by “{table.weight}”, as the model’s training rows did.")
    examples, method, dropped = _prepared(table, method, settings, knowledge)
    reader_notes = noted(() if is_fold else table.origin.notes)
    before = [*(() if is_fold else table_notes(table)), *inherited, *examples.notes, *dropped]
    if knowledge.directions and examples.classes and not (table.positive or method.start):
        before.append(f"Directions refer to the chance of “{examples.classes[examples.positive]}”.")
    notes = noted(before)
    start = time.perf_counter()
    search = method.run(examples, settings, np.random.default_rng(seed))
    learned, trace = follow(search, start, on_progress)
    model = remembering(method.start, measured(learned.rule_base, examples.table), examples)
    worded = partial(with_true_words, examples=examples, start=method.start)
    model = worded(model)
    sizes = _WithRecord(learned.sizes, model.record, worded)
    untuned = learned.untuned and worded(learned.untuned).with_record(**vars(model.record))
    learned = learned._replace(rule_base=model, sizes=sizes, untuned=untuned)
    notes += noted([*learned.notes, *disagreements(model, examples)])
    return Result(learned, trace, time.perf_counter() - start, reader_notes, notes)


def _prepared(
    table: Table, method: Method[S], settings: S, knowledge: Knowledge
) -> tuple[Examples, Method[S], list[str]]:
    """The rows with all that the search must keep to, and notes on what it cannot keep to."""
    table, knowledge = method.aligned(table, knowledge)
    knowledge.check(table)
    dropped: list[str] = []
    if method.start:
        model, dropped = starting_point(method.start, cast(RefitSettings, settings), table)
        directions = {**model.record.directions, **knowledge.directions}
        knowledge = Knowledge(directions, model.record.own_terms)
        method = cast(Method[S], refit_of(model))
    knowledge, idle = knowledge.without_idle_terms(table)
    examples = Examples.of(table, knowledge)
    if not examples.features:
        raise InputError("Every input is constant or empty in the training rows.")
    return examples, method, [*dropped, *idle]


def remembering(start: RuleBase | None, model: RuleBase, examples: Examples) -> RuleBase:
    """The model with a record of what it was told, and of the rows that it has learned from."""
    told = examples.knowledge
    model = with_record_of(start, model) if start else model.with_record(own_terms=dict(told.terms))
    model = model.with_record(directions=dict(told.directions))
    return model.averaged_over(examples.table).having_learned(examples.table)


def _every_method() -> Iterator[Method[Any]]:
    """They are loaded only if a refusal has to name some."""
    from fuzzyweb.engine.methods.registry import METHODS

    yield from METHODS.values()


def follow(
    search: Generator[Snapshot, None, T], start: float, on_progress: Observer | None
) -> tuple[T, tuple[Snapshot, ...]]:
    """Run the search of a method or a baseline to its end.

    Args:
        search: Yields snapshots, and returns what it has learned.
        start: When the fit began, by `time.perf_counter`.
        on_progress: Gets each snapshot, and may raise an exception to stop the search.

    Returns:
        What the search returned, and its snapshots with their times.
    """
    trace = []
    with one_thread():
        while True:
            try:
                trace.append(next(search)._replace(seconds=time.perf_counter() - start))
            except StopIteration as end:
                return end.value, tuple(trace)
            if on_progress:
                on_progress(trace[-1])
