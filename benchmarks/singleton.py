"""The three singleton methods at an equal budget, on the test functions and the regression sets."""

from functools import partial

import numpy as np

from benchmarks.tools import print_table, published_folds, timed
from fuzzyweb.engine import fit
from fuzzyweb.engine.evaluation.functions import FUNCTIONS

BUDGET = 20_000
METHODS = ("singleton-es", "singleton-ga", "singleton-cmaes")
SETS = ("ele-1", "ele-2", "dee", "friedman", "machineCPU", "concrete")
SEEDS = range(1, 6)


def linear_rmse(train, test):
    def design(table):
        return np.column_stack([np.ones(table.n_rows), *(c.values for c in table.inputs)])

    slopes = np.linalg.lstsq(design(train), train[train.target].values)[0]
    return np.sqrt(np.mean((design(test) @ slopes - test[test.target].values) ** 2))


def row(name, splits, **settings):
    """Five runs: each on its own fold, or all on the one split that there is."""
    runs = [(seed, *splits[index % len(splits)]) for index, seed in enumerate(SEEDS)]
    cells = []
    for method in METHODS:
        learn = partial(fit, method=method, evaluations=BUDGET, **settings)
        results = [timed(partial(learn, train, seed=seed)) for seed, train, _ in runs]
        pairs = [(result, test) for (result, _), (*_, test) in zip(results, runs, strict=True)]
        error = np.mean([result.rule_base.score(test)["rmse"] for result, test in pairs])
        cells.append(f"{error:.4g} ({np.median([seconds for _, seconds in results]):.2f} s)")
    untuned = np.mean([result.learned.untuned.score(test)["rmse"] for result, test in pairs])
    rules = np.mean([len(result.rule_base.rules) for result, _ in pairs])
    linear = np.mean([linear_rmse(train, test) for _, train, test in runs])
    return name, round(rules), f"{linear:.4g}", f"{untuned:.4g}", *cells


def main():
    header = ["Data", "Rules", "Linear", "Untuned", *(f"`{method}`" for method in METHODS)]
    print_table(
        f"Test RMSE after {BUDGET:,} evaluations: test functions, 400 training rows",
        header,
        (row(f.title, [(f.table(400, 0), f.table(2000, 1))]) for f in FUNCTIONS.values()),
    )
    print_table(
        f"Test RMSE after {BUDGET:,} evaluations: regression sets, three labels",
        header,
        (row(name, list(published_folds(name)), labels=3) for name in SETS),
    )
