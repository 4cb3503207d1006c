"""Tell whether a few different whole numbers count something, or are the codes of classes."""

import re

import numpy as np

from fuzzyweb.engine.tables.associations import as_numbers
from fuzzyweb.engine.tables.sampling import sample
from fuzzyweb.engine.tables.table import Column, Table
from fuzzyweb.engine.tables.typing.roles import words_of

CLASS_NAME = re.compile(r"(.* )?(class|label|category|type|kind|code|group|cluster|digit|species)")
COUNT_NAME = re.compile(
    r"(.* )?(n|counts?|cnt|freq|frequency|tally|cases|visits|claims|children|kids)"
    r"|(n|nb|num|no of|number of) .*"
)
FEWEST_COUNTS = 4  # Without a name to go by, 0, 1 and 2 are classes.
THIN_TAIL = 0.5  # the rows with the largest number, as a share of those with the commonest
CLEAR_STEP = 2  # standard errors, between the frequencies of two neighbouring numbers
SAMPLE_ROWS = 2000
MOST_INPUTS = 30
LEVEL = 0.001


def holds_counts(table: Table, column: Column) -> bool:
    """Whether its name says so, or else its numbers start at 0, thin out, and have a true order."""
    known = ~column.missing
    values, positions = np.unique(column.values[known], return_inverse=True)
    if len(values) <= 2 or values[0] < 0 or is_named_as_classes(column):
        return False
    if COUNT_NAME.fullmatch(words_of(column.name)):
        return True
    if len(values) < FEWEST_COUNTS or values[0] != 0:
        return False
    cases = np.bincount(positions, table.weights.values[known])
    return _thins_out(cases) and not _inputs_deny_order(table, column.name)


def is_named_as_classes(column: Column) -> bool:
    """Whether its name is one such as "class" or "fault type"."""
    return bool(CLASS_NAME.fullmatch(words_of(column.name)))


def _thins_out(cases: np.ndarray) -> bool:
    """Whether the frequencies have one hump and a thin tail. Zeros may be as many as they like."""
    above_zero = cases[1:]
    steps = np.diff(above_zero)
    is_clear = steps**2 > CLEAR_STEP**2 * (above_zero[1:] + above_zero[:-1])
    has_valley = (np.diff(np.sign(steps[is_clear])) > 0).any()
    return not has_valley and cases[-1] <= THIN_TAIL * cases.max()


def _inputs_deny_order(table: Table, name: str) -> bool:
    """Whether the inputs' means jump from each number to the next, more than they follow a trend.

    This is the lack-of-fit F-test of a straight line, with the sums of squares of all the inputs.
    """
    inputs = [column for column in table.inputs if column.name != name][:MOST_INPUTS]
    few = sample(Table((*inputs, table[name]), name), SAMPLE_ROWS)
    few = few.take(np.flatnonzero(~few[name].missing))
    signals = [each for column in few.inputs for each in as_numbers(column) if np.ptp(each)]
    groups = np.unique(few[name].values, return_inverse=True)[1]
    sizes = np.bincount(groups)
    if not signals or len(sizes) <= 2:
        return False
    # Each is a share of the signal's variance.
    trend = sum(np.corrcoef(each, groups)[0, 1] ** 2 for each in signals)
    between = sum(
        (np.bincount(groups, each) / sizes)[groups].var() / each.var() for each in signals
    )
    jumps = between - trend
    within = max(len(signals) - between, 1e-12)
    jump_freedom = len(signals) * (len(sizes) - 2)
    within_freedom = len(signals) * (len(groups) - len(sizes))
    by_chance = within / within_freedom * jump_freedom
    if jumps - by_chance <= trend:
        return False
    from scipy.special import fdtrc

    return bool(fdtrc(jump_freedom, within_freedom, jumps / by_chance) < LEVEL)
