"""Every method and two baselines, with default settings, on the published folds of 14 public sets.

`python -m benchmarks.choosing NAME...` runs only some methods.
"""

import sys
from functools import partial

import numpy as np
from joblib import Parallel, delayed

from benchmarks.tools import print_table, published_folds, timed
from fuzzyweb.engine import fit
from fuzzyweb.engine.evaluation.baselines.training import train
from fuzzyweb.engine.evaluation.experiments.learners import LEARNERS
from fuzzyweb.engine.methods.registry import METHODS
from fuzzyweb.engine.metrics import score_answers

SETS = {
    "classification": ("iris", "bupa", "glass", "pima", "wine", "wisconsin", "vehicle", "ecoli"),
    "regression": ("ele-1", "ele-2", "dee", "friedman", "machineCPU", "concrete"),
}
EVERY_NAME = (*METHODS, "linear", "forest")
HEADER = ["Method", "Predicts", "Score", "Rules", "Conditions", "Time over the forest's"]


def one_fold(name, training, test):
    """The test accuracy in percent or RMSE, the rules, the conditions and the seconds."""
    if name in METHODS:
        result, seconds = timed(partial(fit, training, name))
        model = result.rule_base
        scores, size = model.score(test), (len(model.rules), model.n_conditions)
    else:
        baseline = LEARNERS[name]
        trained, seconds = timed(partial(train, training, baseline, baseline.configure(), 1))
        answers = trained.predict(test, is_balanced=False)[0]
        covered = np.ones(test.n_rows, bool)
        scores, size = (
            score_answers(test[test.target], trained.rows.classes, answers, covered),
            (0, 0),
        )
    return scores["rmse"] if "rmse" in scores else 100 * scores["accuracy"], *size, seconds


def figures(name, task):
    """Sets x the means of `one_fold`'s figures."""
    sets = [list(published_folds(each)) for each in SETS[task]]
    one_fold(name, *sets[0][0])  # compiles
    return np.array([np.mean([one_fold(name, *fold) for fold in folds], axis=0) for folds in sets])


def row(name, task, forest):
    scores, rules, conditions, seconds = (forest if name == "forest" else figures(name, task)).T
    forest_scores, *_, forest_seconds = forest.T
    if task == "classification":
        predicts, score = "A class", f"{scores.mean():.1f}%"
    else:
        predicts, score = "A number", f"{np.exp(np.log(scores / forest_scores).mean()):.2f}"
    size = [round(each.mean()) if name in METHODS else "" for each in (rules, conditions)]
    return f"`{name}`", predicts, score, *size, float(f"{seconds.sum() / forest_seconds.sum():.2g}")


def main(names=EVERY_NAME):
    cases = [(name, task) for task in SETS for name in names if task in LEARNERS[name].tasks]
    forests = {task: figures("forest", task) for task in SETS}
    work = (delayed(row)(name, task, forests[task]) for name, task in cases)
    rows = Parallel(n_jobs=-1, return_as="generator")(work)
    print_table("Mean test accuracy, or RMSE over the forest's (geometric mean)", HEADER, rows)


if __name__ == "__main__":
    main(sys.argv[1:] or EVERY_NAME)
