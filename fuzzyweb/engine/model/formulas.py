"""Formulas that are written once, in numpy, and can also be printed as code.

A part states its meaning as a plain numpy formula. Given arrays, the formula computes. Given an
`Expression` in place of an array, it records the same steps as a tree, which an export prints.
"""

from collections.abc import Callable, Sequence
from functools import reduce, wraps
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from fuzzyweb.engine.arrays import Floats, Ints
from fuzzyweb.engine.compiling import kernel

# A number, an array with a number for each row, or an Expression.
Value: TypeAlias = Any

F = TypeVar("F", bound=Callable[..., Value])

# A chain of one of these becomes a single step with many operands, taken from left to right.
CHAINED = ("add", "multiply", "minimum", "maximum")


class Expression(NDArrayOperatorsMixin):
    """One step of a formula: the name of a numpy function, and what it is applied to.

    Besides numpy's own names there are "named" (a name and a value), "call" (a `function` and its
    arguments) and "centroid" (of the bins' totals).
    """

    def __init__(self, operation: str, *operands: Any) -> None:
        self.operation, self.operands = operation, operands

    def __bool__(self) -> bool:
        raise TypeError("A formula must choose with np.where, since an `if` cannot be recorded.")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> "Expression":
        operation, first = ufunc.__name__, operands[0]
        if operation in CHAINED and isinstance(first, Expression) and first.operation == operation:
            return Expression(operation, *first.operands, *operands[1:])
        return Expression(operation, *operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Value:
        if function is np.interp:
            return _interpolation(*operands)
        if function is np.clip:
            return np.minimum(np.maximum(*operands[:2]), operands[2])
        if function in (np.where, np.isin):
            return Expression(function.__name__, *operands)
        return NotImplemented


def is_symbolic(*values: Value) -> bool:
    return Expression in map(type, values)


def named(name: str, value: Value) -> Value:
    """Mark a value that is used more than once, so that exported code keeps it in a variable."""
    return Expression("named", name, value) if is_symbolic(value) else value


def function(formula: F) -> F:
    """Mark a formula that exported code defines once and calls by its name."""

    @wraps(formula)
    def call(*arguments: Value) -> Value:
        if is_symbolic(*arguments):
            return Expression("call", formula, *arguments)
        return formula(*arguments)

    return cast(F, call)


def total(values: Sequence[Value]) -> Value:
    return reduce(np.add, values)


def largest(values: Sequence[Value]) -> Value:
    return reduce(np.maximum, values)


def first_largest(values: Sequence[Value]) -> Value:
    """The position of the largest value. A tie goes to the earlier one."""
    if (lines := np.asarray(values)).ndim == 2:
        return _argmax(lines)
    top, position = named("highest", largest(values)), len(values) - 1
    for earlier in reversed(range(position)):
        position = np.where(values[earlier] == top, earlier, position)  # type: ignore[assignment]
    return position


@kernel
def _argmax(lines: Floats) -> Ints:
    """`lines.argmax(axis=0)`, which numpy does a column at a time and so takes far longer over."""
    highest, positions = lines[0].copy(), np.zeros(lines.shape[1], np.intp)
    for line in range(1, len(lines)):
        for row in range(len(highest)):
            positions[row] = line if lines[line, row] > highest[row] else positions[row]
            highest[row] = max(highest[row], lines[line, row])
    return positions


def _interpolation(x: Expression, xs: Sequence[float], ys: Sequence[float]) -> Value:
    """`np.interp`, as one choice among straight lines."""
    y: Value = ys[-1]
    for (x0, y0), (x1, y1) in reversed(list(pairwise(zip(xs, ys, strict=True)))):
        y = np.where(x < x1, (y1 - y0) / (x1 - x0) * (x - x0) + y0, y)
    return np.where(x <= xs[0], ys[0], y)
