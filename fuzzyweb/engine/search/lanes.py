"""1,024 bits as one value that a kernel keeps in vector registers, with `&`, `|` and `^`.

numba vectorises loops over arrays, but not a value that is carried through a loop. Without the
compiler, the value is an array of words.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WORDS = 16
_VECTOR = ir.VectorType(ir.IntType(64), WORDS)


def load(rows: np.ndarray, row: int) -> Any:
    """One row of a contiguous array of 64-bit words that is `WORDS` wide."""
    return rows[row].copy()


def store(rows: np.ndarray, row: int, value: Any) -> None:
    rows[row] = value


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    words = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(words, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def _load(typing: Any, rows: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=8)

    return _LANES(rows, types.intp), generate


@intrinsic
def _store(typing: Any, rows: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(rows, types.intp, _LANES), generate


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda context, builder, _, pair: getattr(builder, instruction)(*pair)

    overload(operation, inline="always")(
        lambda a, b: (lambda a, b: apply(a, b)) if a == b == _LANES else None
    )


overload(load, inline="always")(lambda rows, row: lambda rows, row: _load(rows, row))
overload(store, inline="always")(
    lambda rows, row, value: lambda rows, row, value: _store(rows, row, value)
)
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
