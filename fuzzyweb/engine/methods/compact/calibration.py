"""The interval of a number, from the errors of models that have not seen some of the rows."""

from collections.abc import Generator

import numpy as np

from fuzzyweb.engine.methods.compact.inputs.sample import Sample
from fuzzyweb.engine.methods.compact.publishing import publish
from fuzzyweb.engine.methods.compact.search.searches import Search, search_of
from fuzzyweb.engine.methods.compact.search.settling import settled
from fuzzyweb.engine.model.inference.calibration import FEWEST_ROWS, Calibration
from fuzzyweb.engine.tables.validation.folds import held_out_folds
from fuzzyweb.engine.tables.weights import Weights

FOLDS, ENOUGH_HELD_OUT, MANY_ROWS_A_CONDITION = 3, 1500, 100


def calibration(
    search: Search, rng: np.random.Generator
) -> Generator[None, None, Calibration | None]:
    """Cross-conformal (Vovk, 2015): a fold at a time, until enough rows have been held out.

    With few rows, the choice of rules fits noise, so they are searched for again. With many it
    hardly does, and another search would only add its own luck, so just the weights are refitted.
    """
    sample, examples = search.sample, search.sample.examples
    if sample.cases.sum() < FEWEST_ROWS:
        return None
    if not (folds := held_out_folds(sample.table, FOLDS, int(rng.integers(2**31)))):
        return None
    rules = [rule for part in search.plan[0].parts for rule in part.rules]
    n_choices = sum(1 + len(clause.categories) // 10 for rule in rules for clause in rule)
    searches_again = folds.n_independent < MANY_ROWS_A_CONDITION * n_choices
    answers, tests = [], []
    for fold in reversed(range(folds.validation.folds)):  # In time order, the last knows most.
        train, test = (each.of(sample.table) for each in folds.split(fold))
        inner = Sample(examples, train, sample.axes)
        loss, plan = inner.loss(type(search.loss)), search.plan
        if searches_again:
            again = search_of(inner, loss, search.ceiling)
            yield from again.find()
            plan = again.plan
        answers.append(publish(inner, loss, settled(inner, loss, plan)[0]).predict(test))
        tests.append(test)
        if min(sum(map(len, answers)), folds.n_independent) >= ENOUGH_HELD_OUT:
            break
    truth = np.concatenate([test[examples.target].values for test in tests])
    weights = Weights(*np.hstack([test.weights for test in tests]))
    return Calibration.of(np.concatenate(answers), truth, weights)
