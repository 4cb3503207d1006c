"""On the everyday tables: what intervals hold, and what a check catches and invents."""

from dataclasses import replace

import numpy as np

from benchmarks.tools import everyday_files, print_table, splits
from fuzzyweb.engine import read_table
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset
from fuzzyweb.engine.evaluation.experiments.defining import define
from fuzzyweb.engine.evaluation.experiments.definition import Cell
from fuzzyweb.engine.evaluation.experiments.learners import suitable
from fuzzyweb.engine.evaluation.experiments.runs import Record, perform
from fuzzyweb.engine.evaluation.statistics.comparison import compare
from fuzzyweb.engine.evaluation.statistics.held_out import with_validated_models
from fuzzyweb.engine.fitting import fit
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.validation.outline import Outline

FEWEST_ROWS, PARTS = 2000, 4
SAMPLE_SIZES, SAMPLES = (30, 100, 500, None), 20  # None for all new rows


def from_experiment(table, method):
    """The fit on all rows, as an experiment with the usual validation leaves it."""
    definition = define([Dataset("", "", Outline.of(table))], Contender.grid(method))
    folds, [contender] = definition.folds(0, table), definition.contenders
    records = []
    for fold in (None, *range(definition.validation.n_folds)):
        outcome = perform(folds, contender, fold, 1)
        records.append(Record.of(Cell(0, 0, fold, 1), outcome, folds))
    comparison = compare(definition, [("", table.task)], records)
    return RuleBase.from_json(next(with_validated_models(records, comparison, [folds])).model)


def models(table, *methods):
    """The default method's, and that of the first of `methods` that suits the table."""
    names = {learner.name for learner in suitable(table)}
    other = next(name for name in methods if name in names)
    yield "compact, from a plain fit", fit(table).rule_base
    yield f"{other}, from an experiment", from_experiment(table, other)


def coverage(model, new):
    """The share of the rows within the interval: of all, and of each third of the answers."""
    (lower, upper), truth = model.interval(new), new[model.target].values
    held = ((lower <= truth) & (truth <= upper))[np.argsort(model.predict(new), kind="stable")]
    return [held.mean(), *(third.mean() for third in np.array_split(held, 3))]


def coverages(everyday):
    for name, table in everyday.items():
        if table.task != "regression" or table.n_rows <= FEWEST_ROWS:
            continue
        found = {}
        for train, new in splits(table, PARTS, seed=0):
            for title, model in models(train, "wm", "anfis"):
                found.setdefault(title, []).append(coverage(model, new))
        for title, shares in found.items():
            percents = 100 * np.array(shares)
            extremes = f"{percents[:, 0].min():.1f} to {percents[:, 0].max():.1f}"
            means = (f"{each:.1f}" for each in percents.mean(axis=0))
            yield [name, title, *means, extremes, f"{percents[:, 1:].min():.1f}"]


def spoiled(model, table):
    """For each input that the rules read, the table with it divided by 100 or a label renamed."""
    for index in model.used_inputs:
        column = table[model.inputs[index].name]
        if column.kind == "number":
            changed = replace(column, values=column.values / 100, written=None, code=None)
        else:
            labels = list(column.labels)
            labels[np.bincount(column.values[~column.missing]).argmax()] = "renamed"
            changed = replace(column, labels=tuple(labels), written=None)
        columns = tuple(changed if each is column else each for each in table.columns)
        yield column, replace(table, columns=columns)


def alarms(everyday):
    """By the size of the sample: whether each fresh one raised an alarm, and each spoiled one."""
    rng = np.random.default_rng(0)
    found = {size: {"fresh": [], "number": [], "category": []} for size in SAMPLE_SIZES}
    for table in everyday.values():
        for train, new in splits(table, 2, seed=0):
            for _, model in models(train, "wm", "chi", "compact"):
                for size, own in found.items():
                    for _ in range(SAMPLES if size and size < new.n_rows else 1):
                        sample = new.take(rng.permutation(new.n_rows)[:size])
                        own["fresh"].append(bool(model.check(sample).findings))
                    for column, rows in spoiled(model, sample) if size in (30, 500) else ():
                        subjects = {each.subject for each in model.check(rows).findings}
                        own[column.kind].append(column.name in subjects)
    for size, own in found.items():
        counts = (f"{sum(each):,} of {len(each):,}" if each else "" for each in own.values())
        yield [str(size or "half the table"), *counts]


def main():
    everyday = {name: read_table(path) for name, path in everyday_files().items()}
    header = ["Table", "Model", "Held, %", "Low third", "Middle", "High", "Splits", "Least third"]
    print_table("90% intervals on new rows", header, coverages(everyday))
    header = ["New rows", "False alarms", "Numbers ÷ 100 caught", "Renamed categories caught"]
    print_table("Checks", header, alarms(everyday))
