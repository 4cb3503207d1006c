"""`gp` against `gp-sa` at an equal budget of evaluations.

Seed n takes fold n of each set. `python -m benchmarks.grammar` takes `--evaluations N`.
"""

import argparse

import numpy as np
from scipy.stats import wilcoxon

from benchmarks.tools import print_table, published_folds, timed
from fuzzyweb.engine import fit

SETS = ("iris", "bupa", "glass", "pima", "wine", "wisconsin", "vehicle", "ecoli")
METHODS = ("gp", "gp-sa")
FIGURES = ("Training", "Test", "Conditions", "Seconds")


def figures(method, seed, train, test, evaluations):
    result, seconds = timed(lambda: fit(train, method, seed=seed, evaluations=evaluations))
    accuracies = (100 * result.rule_base.score(table)["accuracy"] for table in (train, test))
    return *accuracies, result.rule_base.n_conditions, seconds


def runs_on(name, evaluations):
    """Seeds x methods x figures."""
    folds = enumerate(published_folds(name), 1)
    return [[figures(m, seed, *fold, evaluations) for m in METHODS] for seed, fold in folds]


def row(name, runs):
    means = zip(np.mean(runs, axis=0).T, (1, 1, 1, 2), strict=True)
    return name, *(f"{mean:.{digits}f}" for pair, digits in means for mean in pair)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=100_000)
    budget = parser.parse_args().evaluations
    for method in METHODS:
        fit(next(published_folds(SETS[0]))[0], method, preset="quick")
    runs = np.array([runs_on(name, budget) for name in SETS])
    print_table(
        f"Accuracy in percent at {budget:,} evaluations, mean of ten seeds",
        ["Set", *(f"{figure}, `{method}`" for figure in FIGURES for method in METHODS)],
        [*map(row, SETS, runs), row("Mean", runs.mean(axis=0))],
    )
    for place, figure in enumerate(FIGURES[:2]):
        leads = (runs[:, :, 1, place] - runs[:, :, 0, place]).mean(axis=1)
        ahead = f"gp-sa is ahead on {(leads > 0).sum()} sets and behind on {(leads < 0).sum()}"
        print(f"\n{figure}: {ahead}; Wilcoxon's p over the sets is {wilcoxon(leads).pvalue:.3f}.")


if __name__ == "__main__":
    main()
