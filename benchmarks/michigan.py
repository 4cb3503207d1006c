"""The tables of Sergienko and Semenkin (2013), with cross-validated accuracy beside them.

`python -m benchmarks.michigan` takes `--multistep`, `--all-limits` for every limit on rules, and
settings such as `preset=paper`.
"""

import argparse
from functools import partial

import numpy as np

from benchmarks.tools import data, print_table, timed
from fuzzyweb.engine import fit, read_table
from fuzzyweb.engine.tables.validation.folds import Folds, Validation

SEEDS = range(1, 6)
# For each set and limit on rules, the paper's mean accuracy after one step and after the last.
# The main limit comes first. Landsat's largest is 20 in one of the paper's tables and 25 in two.
PAPER = {
    "iris": {6: (0.975, 0.993), 3: (0.908, 0.980), 4: (0.951, 0.980), 5: (0.971, 0.987)},
    "bupa": {20: (0.692, 0.755), 10: (0.666, 0.716), 15: (0.682, 0.738)},
    "glass": {30: (0.781, 0.886), 20: (0.737, 0.850)},
    "australian": {30: (0.873, 0.926), 10: (0.827, 0.891), 20: (0.861, 0.919)},
    "yeast": {60: (0.593, 0.675), 20: (0.573, 0.618), 30: (0.586, 0.649)},
    "Landsat": {15: (0.847, 0.862), 10: (0.838, 0.852), 25: (0.849, 0.866)},
}


def whole_set(name):
    if name != "Landsat":
        return read_table(next(data(name).glob(f"{name}.*")))
    table = whole_set("satimage")
    return table.without([*table.input_names[:16], *table.input_names[20:]])


def cross_validated(table, learn):
    folds = Folds(table, Validation())
    scores = []
    for train, test in map(folds.rows, range(5)):
        model = learn(table.take(train)).rule_base
        scores.append(model.score(table.take(test))["accuracy"])
    return np.mean(scores)


def row(method, settings, name, limit, published):
    table = whole_set(name)
    learn = partial(fit, method=method, max_rules=limit, **settings)
    fit(table, method, preset="quick")
    results, seconds = timed(lambda: [learn(table, seed=seed) for seed in SEEDS])
    stages = np.mean([list(result.learned.facts.values())[:3] for result in results], axis=0)
    final = np.mean([result.rule_base.score(table)["accuracy"] for result in results])
    before = stages[:2] if method == "michigan-pittsburgh" else stages[2:]
    figures = *before, final, published, cross_validated(table, learn)
    rules = np.mean([len(result.rule_base.rules) for result in results])
    return f"{name} ({limit})", *(f"{x:.3f}" for x in figures), rules, f"{seconds / len(SEEDS):.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--multistep", action="store_true")
    parser.add_argument("--all-limits", action="store_true")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    options = parser.parse_args()
    settings = dict(pair.split("=") for pair in options.settings)
    method = "multistep" if options.multistep else "michigan-pittsburgh"
    stages = ["First step", "Last step"]
    if not options.multistep:
        stages = ["Seeding", "Michigan", "Pittsburgh"]
    print_table(
        f"`{method}`: accuracy on the training rows, mean of {len(SEEDS)} seeds",
        ["Set (limit)", *stages, "Paper", "Five folds, test", "Rules", "Seconds"],
        (
            row(method, settings, name, limit, published[options.multistep])
            for name, limits in PAPER.items()
            for limit, published in (
                sorted(limits.items()) if options.all_limits else [*limits.items()][:1]
            )
        ),
    )


if __name__ == "__main__":
    main()
