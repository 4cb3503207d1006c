"""Compare methods with no server. Python's `compare` and the command of that name share this."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from joblib import effective_n_jobs

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments.cautions import warnings_of
from fuzzyweb.engine.evaluation.experiments.checking import check_rows
from fuzzyweb.engine.evaluation.experiments.contenders import Contender, Start
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset, name_prefix, naming
from fuzzyweb.engine.evaluation.experiments.defining import define, usual_settings
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.evaluation.experiments.learners import VARIANTS, suitable
from fuzzyweb.engine.evaluation.experiments.parallel import perform_all, perform_cell
from fuzzyweb.engine.evaluation.statistics import comparison
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.profiling.notes import table_notes
from fuzzyweb.engine.tables.reading import Data, as_table
from fuzzyweb.engine.tables.table import Table
from fuzzyweb.engine.tables.typing.weighting import with_rates, with_weighting
from fuzzyweb.engine.tables.validation.folds import Folds
from fuzzyweb.engine.tables.validation.outline import Outline

# The options that test rows take from the training rows.
ROLES = ("target", "task", "use", "weight", "weight_kind", "exposure")


class NamedTable(NamedTuple):
    name: str
    filename: str
    table: Table


class Plan(NamedTuple):
    definition: Definition
    datasets: list[Folds]
    warnings: list[str]


def compare(
    data: Data | list[Data],
    methods: str | Sequence[str] = (),
    *,
    folds: int | None = None,
    repeats: int | None = None,
    group: str | None = None,
    time: str | None = None,
    shuffle: bool = False,
    holdout: float | None = None,
    test: Data | None = None,
    seed: int = 1,
    seeds: int = 1,
    metric: str | None = None,
    positive: str | None = None,
    increasing: Sequence[str] = (),
    decreasing: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    start: RuleBase | None = None,
    control: str | None = None,
    jobs: int = 1,
    **reading: Any,
) -> comparison.Comparison:
    """Cross-validate methods, and say which is best and whether that is real.

    Args:
        data: A table, a frame, a dict of columns or a path, or a list of them.
        methods: Names of methods and baselines, each with any settings: "wm labels=3,5" tries both
            values. "all" stands for all that suit the data. By default, those without the slow
            variants of other methods.
        folds: How many folds. By default the published ones, or else five.
        repeats: How often the rows are split afresh.
        group: Rows with one value in this column stay in one fold. By default, an identifier that
            repeats.
        time: Train on earlier rows of this column and test on later ones. By default, a date along
            which the target wanders.
        shuffle: Whether to choose no `group` or `time` by default.
        holdout: Test on this share of the rows, in place of folds.
        test: Test on these rows, in place of folds.
        seed: Seeds the folds and the fits.
        seeds: How many times each fold is fitted.
        metric: The score to compare by. By default, the one that suits the target.
        positive: Of two classes, the one to find. By default as in `fit`.
        increasing: The inputs in which the answer, or the positive class's chance, never falls.
        decreasing: The inputs in which it never rises.
        leave_out: Inputs not to use.
        start: A model to refit in each fold, beside the methods. Its target, weights and exposure
            hold for all of them, unless others are given.
        control: The label of a method to test each of the others against.
        jobs: How many runs at once, each in a process of its own. -1 gives one to each core.
        reading: The options of `read_table`, such as `target`.

    Returns:
        The comparison. It prints as its verdict, and `to_frame` gives its table.
    """
    sources = data if isinstance(data, list) else [data]
    tables = [
        _named(each, place, len(sources), start, reading) for place, each in enumerate(sources, 1)
    ]
    layout = {name: value for name, value in reading.items() if name not in ROLES}
    definition, datasets, cautions = plan(
        tables,
        None if test is None else as_table(test, **layout),
        methods=_as_tuple(methods),
        start=Start.of("the model", start) if start else None,
        folds=folds,
        repeats=repeats,
        group=group,
        time=time,
        shuffle=shuffle,
        holdout=holdout,
        seed=seed,
        seeds=seeds,
        metric=metric,
        positive=None if positive is None else str(positive),
        increasing=_as_tuple(increasing),
        decreasing=_as_tuple(decreasing),
        leave_out=_as_tuple(leave_out),
    )
    comparison.control_position(definition, control)
    for caution in (*(note for each in tables for note in each.table.origin.notes), *cautions):
        warnings.warn(caution, stacklevel=2)
    cells = [cell for cell in definition.cells(len(tables)) if cell.fold is not None]
    if jobs == 1:
        records = [perform_cell(definition, datasets, cell) for cell in cells]
    else:
        records = list(perform_all(definition, datasets, cells, effective_n_jobs(jobs)))
    for position, error in {run.cell.contender: run.error for run in records if run.error}.items():
        warnings.warn(f"{definition.contenders[position].label} failed: {error}", stacklevel=2)
    tasks = [(each.name, each.table.task or "regression") for each in tables]
    test_name = "" if test is None else _name_of(test, "the test rows")
    return comparison.compare(definition, tasks, records, control=control, test_file=test_name)


def plan(
    tables: Sequence[NamedTable],
    test: Table | None,
    *,
    methods: Sequence[str],
    start: Start | None,
    locks: Mapping[str, Any] | None = None,
    leave_out: tuple[str, ...],
    holdout: float | None,
    shuffle: bool,
    seeds: int,
    metric: str | None,
    positive: str | None,
    increasing: tuple[str, ...],
    decreasing: tuple[str, ...],
    **split: Any,
) -> Plan:
    """The experiment that the arguments of `compare` ask for. `split` has the rest of them."""
    if (split["folds"] is not None) + (holdout is not None) + (test is not None) > 1:
        raise InputError("Choose one of “folds”, “holdout” and “test”.")
    validation = {name: value for name, value in split.items() if value is not None}
    if shuffle:
        validation = {"group": None, "time": None} | validation
    if test is not None:
        validation["scheme"] = "test_file"
    elif holdout is not None:
        validation |= {"scheme": "holdout", "test_share": holdout}
    if not methods:
        methods = [name for name in _suitable_names(tables, leave_out) if name not in VARIANTS]
    elif "all" in methods:
        others = [method for method in methods if method != "all"]
        methods = list(dict.fromkeys([*_suitable_names(tables, leave_out), *others]))
    if start and not any(method.split()[:1] == ["refit"] for method in methods):
        methods = ["refit", *methods]
    outlined = [Dataset(name, filename, Outline.of(table)) for name, filename, table in tables]
    usual = partial(usual_settings, outlines=[each.outline for each in outlined], metric=metric)
    definition = define(
        outlined,
        [each for method in methods for each in _contenders(method, start, locks or {}, usual)],
        validation,
        metric,
        seeds=seeds,
        first_seed=split["seed"],
        left_out=leave_out,
        positive=positive,
        increasing=increasing,
        decreasing=decreasing,
    )
    datasets = []
    for position, (name, _, table) in enumerate(tables):
        with naming(name, len(tables)):
            datasets.append(definition.folds(position, table, test))
            check_rows(datasets[-1], definition.contenders)
    notes = [
        name_prefix(name, len(tables)) + note
        for (name, *_), folds in zip(tables, datasets, strict=True)
        for note in table_notes(folds.table)
    ]
    return Plan(definition, datasets, [*notes, *warnings_of(definition, outlined)])


def with_weighting_of(start: RuleBase | None, table: Table) -> Table:
    """The table with the weights and the exposure that a model learned with, if it has no others.

    Otherwise the model's rivals would take those columns for inputs, and no score would heed them.
    """
    if start is None:
        return table
    notes = []
    if not table.weight and (table := start.weighted(table)).weight:
        notes.append(f"“{table.weight}” is the weight, as it was for the model’s training rows.")
    if (own := start.exposure) and not table.exposure and table.has(own.name, own.format):
        exposure = table.find(own.name, own.format).name
        table = with_rates(with_weighting(table, table.weight, exposure))
        notes.append(f"“{exposure}” is the exposure, as it is for the model.")
    return table.with_notes(*notes)


def _suitable_names(tables: Sequence[NamedTable], leave_out: Sequence[str]) -> list[str]:
    used = [table.without([name for name in leave_out if name in table]) for *_, table in tables]
    return [learner.name for learner in suitable(*used)]


def _contenders(
    text: str, start: Start | None, locks: Mapping[str, Any], usual: Callable[[str], dict[str, Any]]
) -> list[Contender]:
    """From "wm labels=3,5", over the `usual` settings of that method."""
    name, *pairs = text.split() or [""]
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"The setting “{malformed[0]}” of {name} must be KEY=VALUE.")
    settings = dict(pair.split("=", 1) for pair in pairs)
    values = {key: [word or None for word in words.split(",")] for key, words in settings.items()}
    if start and name == "refit":
        return Contender.grid(name, {**values, **locks}, start)
    return Contender.grid(name, values, usual=usual(name))


def _named(
    source: Data, place: int, count: int, start: RuleBase | None, reading: Mapping[str, Any]
) -> NamedTable:
    name = _name_of(source, f"table {place}" if count > 1 else "the table")
    if start and not isinstance(source, Table):
        reading = {"target": start.target, "task": start.task, **reading}
    with naming(name, count):
        table = with_weighting_of(start, as_table(source, **reading))
        table.require_learnable()
    return NamedTable(name, name, table)


def _name_of(source: Data, otherwise: str) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else otherwise


def _as_tuple(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
