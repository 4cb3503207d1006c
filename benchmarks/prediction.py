"""Prediction for each kind of reasoning, of one row and of a million, beside a random forest."""

import time
from functools import partial

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from benchmarks.tools import fastest, print_table, timed
from fuzzyweb.engine import fit
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.tables.table import Column, Table

TRAINING_ROWS, MANY, REPEATS = 1000, 1_000_000, 200
FORESTS = {"regression": RandomForestRegressor, "classification": RandomForestClassifier}
MODELS = (
    ("compact", "regression", {}),
    ("wm", "regression", {"labels": 3}),
    ("singleton-es", "regression", {"terms": "gaussian"}),
    ("fuzzy-neural", "regression", {}),
    ("compact", "classification", {}),
    ("michigan-pittsburgh", "classification", {}),
    ("gp-sa", "classification", {}),
    ("fuzzy-neural", "classification", {}),
)


def sample(task, rows, seed):
    """Friedman's first function of five inputs; for classification, cut into three bands."""
    x, y = make_friedman1(rows, 5, noise=1.0, random_state=seed)
    target = Column("y", "number", y)
    if task == "classification":
        bands = np.digitize(y, [12, 17]).astype(np.int32)
        target = Column("y", "category", bands, ("low", "middle", "high"))
    inputs = (Column(f"x{i}", "number", column.copy()) for i, column in enumerate(x.T))
    return x, Table((*inputs, target), "y")


def microseconds(work, repeats):
    """A process's clock is too coarse for one call."""
    return 1e6 * fastest(work, repeats, time.perf_counter)


def error(answers, table):
    """The RMSE, of which the noise alone is 1, or the share of wrong classes."""
    truth = table["y"]
    if table.task == "regression":
        return f"RMSE {np.sqrt(np.mean((answers - truth.values) ** 2)):.2f}"
    return f"{np.mean(answers != np.array(truth.labels)[truth.values]):.0%} wrong"


def rows_for(task):
    (x, train), (new_x, new) = sample(task, TRAINING_ROWS, 0), sample(task, MANY, 1)
    forest = FORESTS[task](random_state=0).fit(x, train["y"].values)
    answers, forest_seconds = timed(partial(forest.predict, new_x))
    if task == "classification":
        answers = np.array(new["y"].labels)[answers]
    one = microseconds(partial(forest.predict, new_x[:1]), 10)
    figures = round(one), round(1e3 * forest_seconds), "1"
    yield "Random forest, 100 trees", "", "", *figures, error(answers, new)
    for method, _, settings in (m for m in MODELS if m[1] == task and m[0] in METHODS):
        model = fit(train, method, **settings).rule_base
        one = microseconds(partial(model.predict, new.take(np.arange(1))), REPEATS)
        seconds = fastest(partial(model.predict, new))
        figures = round(one), round(1e3 * seconds), round(forest_seconds / seconds)
        kind = model.reasoning.kind.replace("_", " ")
        yield f"`{method}`", kind, len(model.rules), *figures, error(model.predict(new), new)


def main():
    header = ["Model", "Reasoning", "Rules", "One row, µs", "A million, ms", "Times the forest"]
    for task in FORESTS:
        print_table(f"Prediction: {task}", [*header, "Error"], rows_for(task))
