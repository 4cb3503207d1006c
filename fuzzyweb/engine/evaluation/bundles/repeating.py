"""Set an experiment up from its files, and tell whether a repeat gave the same results."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.bundles.manifest import Manifest, Source, folds_path
from fuzzyweb.engine.evaluation.bundles.reading import Bundle
from fuzzyweb.engine.evaluation.bundles.writing import folds_csv
from fuzzyweb.engine.evaluation.experiments.datasets import naming
from fuzzyweb.engine.evaluation.experiments.runs import Record
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.variables.input import Input
from fuzzyweb.engine.model.words import counted, listed
from fuzzyweb.engine.tables.reading import read_table
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.validation.folds import Folds

TOLERANCE = 1e-9
EFFORT = ("seconds", "evaluations", "tallies")  # no part of a result, or implied by it


def prepare(
    manifest: Manifest, contents: Sequence[bytes], missing: Sequence[str] = ()
) -> list[Folds]:
    """Each dataset as its runs saw it.

    Args:
        manifest: The experiment and how its files are read.
        contents: The files.
        missing: The marks of a missing cell, where a share link's bundle withholds them.
    """
    pairs = zip(manifest.sources, contents, strict=True)
    tables = [_read(source, content, missing) for source, content in pairs]
    test = tables.pop() if manifest.test else None
    datasets = []
    for position, table in enumerate(tables):
        with naming(manifest.datasets[position].name, len(tables)):
            datasets.append(manifest.definition.folds(position, table, test))
            datasets[-1].check()
    return datasets


def _read(source: Source, content: bytes, missing: Sequence[str]) -> Table:
    options = asdict(source.options)
    if source.withholds_marks:
        if not missing:
            raise InputError(
                f"A share link's bundle does not say which words of “{source.filename}” count as"
                " missing. Give each with --missing, or get the bundle from a member."
            )
        options["missing"] = missing
    table = read_table(content, **options)
    if table.task == source.task:
        return table
    # An earlier release took every target of a few whole numbers for classes.
    options["task"] = source.task
    return read_table(content, **options)


def discrepancies(bundle: Bundle, datasets: Sequence[Folds], again: Sequence[Record]) -> list[str]:
    """How a repeat differs from what the bundle records."""
    found = []
    for position, folds in enumerate(datasets):
        recorded_folds = bundle.optional(folds_path(position))
        if recorded_folds and recorded_folds != b"".join(folds_csv(folds, bundle.manifest.version)):
            found.append(f"The folds of {bundle.manifest.datasets[position].name} differ.")
    recorded = {run.cell: run for run in bundle.runs}
    pairs = [(recorded[run.cell], run) for run in again]
    # Before version 3, the guess among even classes was another. It is no result of a method.
    ignored = EFFORT if bundle.manifest.version >= 3 else (*EFFORT, "guess")
    if scores := sum(not _same_figures(old.figures, new.figures, ignored) for old, new in pairs):
        found.append(f"{counted(scores, 'run')} of {len(pairs):,} gave other scores.")
    models = sum(
        not _same_model(old.model, new.model, datasets[old.cell.dataset].table)
        for old, new in pairs
    )
    if models:
        found.append(f"{counted(models, 'run')} of {len(pairs):,} gave another model.")
    if found:
        found += _other_readings(bundle, datasets)
    if found and any(set(source.withheld) - {"missing"} for source in bundle.manifest.sources):
        found.append("A share link's bundle withholds the corrections that quote cells.")
    return found


def _other_readings(bundle: Bundle, datasets: Sequence[Folds]) -> Iterator[str]:
    """Name the columns that are not read as the bundle's models show that they were."""
    contenders = bundle.manifest.definition.contenders
    # A refit has the inputs of its start, whatever the data.
    learned = [run for run in bundle.runs if not contenders[run.cell.contender].start]
    for position, folds in enumerate(datasets):
        texts = (run.model for run in learned if run.model and run.cell.dataset == position)
        known = {each.name: each for text in texts for each in RuleBase.from_json(text).inputs}
        today = {c.name: c for c in folds.table.inputs if len(np.unique(c.values)) > 1}
        names = [name for name in known | today if not _fits(known.get(name), today.get(name))]
        if known and names:
            yield (
                f"This release reads {bundle.manifest.datasets[position].name} differently: see"
                f" {listed([f'“{name}”' for name in names])} in `fuzzyweb inspect`."
            )


def _fits(variable: Input | None, column: Column | None) -> bool:
    """Whether a model's input could have been learned from some rows of a column."""
    if variable is None or column is None:
        return False
    if column.kind != "number":
        return variable.scale is None
    low, high = variable.span
    return variable.scale is None or np.nanmin(column.values) <= low <= high <= np.nanmax(
        column.values
    )


def _same_figures(old: Any, new: Any, ignored: Sequence[str]) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        keys = (key for key in old if key not in ignored)
        return all(_same_figures(old[key], new.get(key), ignored) for key in keys)
    return old is new if None in (old, new) else math.isclose(old, new, rel_tol=TOLERANCE)


def _same_model(old: str | None, new: str | None, table: Table) -> bool:
    """A model in an earlier format is written differently, so it is compared by its answers."""
    if old is None or old == new or new is None:
        return old in (None, new)
    before, after = RuleBase.from_json(old), RuleBase.from_json(new)
    if before.classes:
        return bool((before.predict(table) == after.predict(table)).all())
    return np.allclose(before.predict(table), after.predict(table), rtol=TOLERANCE, atol=0)
