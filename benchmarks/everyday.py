"""`compact` on the everyday and the large tables, beside the peers' listed losses.

Row i is tested in fold i % 3, and of a large table only the first fold is. The loss is the RMSE, or
the log loss with no chance below 0.001.
"""

import numpy as np
import pandas as pd

from benchmarks.tools import data, print_table, splits, timed
from fuzzyweb.engine import fit, read_table
from fuzzyweb.engine.metrics import truth_of

FOLDS, LEAST_CHANCE = 3, 1e-3
TESTED_FOLDS = {"everyday": 3, "large": 1}
PEERS = {"ebm": "EBM", "forest": "Forest", "linear": "Linear"}


def loss(model, test):
    if not model.classes:
        return model.score(test)["rmse"]
    truth, _ = truth_of(test[model.target], model.classes)
    chances = model.probabilities(test).clip(LEAST_CHANCE)
    own = np.where(truth < len(model.classes), truth, chances.argmin(axis=1))  # of a new class
    return -np.log(chances[np.arange(test.n_rows), own] / chances.sum(axis=1)).mean()


def one_fold(train, test):
    model, seconds = timed(lambda: fit(train).rule_base)
    return {
        "compact": loss(model, test),
        "Conditions": model.n_conditions,
        "Exceptions": sum(len(rule.inputs) > 1 for rule in model.rules),
        "Seconds": seconds,
    }


def one_table(path, task, n_folds):
    table = read_table(path, task=task, target=pd.read_csv(path, nrows=0).columns[-1])
    folds = list(splits(table, FOLDS))[:n_folds]
    return pd.DataFrame([one_fold(*fold) for fold in folds]).mean()


def main():
    fit({"x": range(60), "y": np.arange(60) % 7})  # loads the kernels
    for folder, n_folds in TESTED_FOLDS.items():
        peers = pd.read_csv(data(f"../{folder}/peers.csv"), index_col="table").rename(columns=PEERS)
        for task, listed in peers.groupby("task"):
            paths = {name: next(data(f"../{folder}").glob(f"{name}.csv*")) for name in listed.index}
            own = pd.DataFrame({name: one_table(p, task, n_folds) for name, p in paths.items()}).T
            losses = own.join(listed).filter(["compact", *PEERS.values()])
            ratios, sizes = losses.div(listed.lightgbm, axis=0), own.drop(columns="compact")
            ratios.loc["Mean"], sizes.loc["Mean"] = np.exp(np.log(ratios).mean()), sizes.mean()
            table = ratios.join(sizes)
            title = f"Loss over LightGBM's, {folder} tables, {task}; its mean is geometric"
            print_table(title, ["Table", *table.columns], table.itertuples())
