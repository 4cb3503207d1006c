"""A fixed number of values that a kernel keeps in vector registers.

numba vectorises a loop only if its sums live in memory, which costs a load and a store for each
step. Lanes are LLVM vectors, which it maps to whatever registers the processor has. Inside a
kernel they take + - * / min and max, with each other and with numbers; lanes of 64-bit words take
& | ^ instead. A width must be a constant.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, overload, register_model, type_callable

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.compiling import kernel

CACHE_LINE = 64  # bytes
intrinsic: Any = extending.intrinsic  # its annotations miscount the arguments of a call


class Lanes(types.Type):
    def __init__(self, width: int, dtype: Any) -> None:
        super().__init__(f"Lanes({width}, {dtype})")
        self.width, self.dtype = width, dtype


@register_model(Lanes)
class _Vector(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


@kernel
def lane_table(rows: int, width: int, dtype: Any = np.float32) -> Floats:
    """Zeros for `load` and `store`, which take half the time on rows that start a cache line."""
    spare = np.zeros(rows * width + CACHE_LINE // 4, dtype)
    start = -np.int64(spare.ctypes.data) % CACHE_LINE // spare.itemsize
    return spare[start : start + rows * width].reshape(rows, width)


@intrinsic(prefer_literal=True)
def filled(typing: Any, value: Any, width: Any) -> Any:
    """Lanes that all hold one word, or one number in single precision."""
    lanes = Lanes(width.literal_value, value if value == types.uint64 else types.float32)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], signature.args[0], lanes)

    return lanes(value, width), build


@intrinsic(prefer_literal=True)
def load(typing: Any, table: Any, row: Any, width: Any) -> Any:
    """One row of a contiguous table of this width."""
    lanes = Lanes(width.literal_value, table.dtype)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, table, values, lanes), align=4)

    return lanes(table, types.intp, width), build


@intrinsic
def store(typing: Any, table: Any, row: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, table, values, lanes), align=4)

    return types.void(table, types.intp, lanes), build


def above(value: Any, floor: Any) -> Any:
    """The value where it is above the floor, and 0 elsewhere, for a number or for lanes."""
    return value if value > floor else np.float32(0)


@overload(above)
def _above_for_numbers(value: Any, floor: Any) -> Any:
    return None if isinstance(value, Lanes) else above


def _address(context: Any, builder: Any, kind: Any, values: Any, lanes: Lanes) -> Any:
    table, row = values[:2]
    assert kind.dtype == lanes.dtype and kind.layout == "C"
    data = context.make_array(kind)(context, builder, table).data
    first = builder.gep(data, [builder.mul(row, row.type(lanes.width))])
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if kind == lanes:
        return value
    empty, index = context.get_value_type(lanes)(ir.Undefined), ir.IntType(32)
    single = context.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(empty, single, index(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(index, lanes.width)(None))


def _teach(operation: Any, instruction: Callable[..., Any]) -> None:
    @type_callable(operation)
    def result_type(typing: Any) -> Any:
        return lambda left, right: next((k for k in (left, right) if isinstance(k, Lanes)), None)

    @lower_builtin(operation, Lanes, Lanes)
    @lower_builtin(operation, Lanes, types.Number)
    @lower_builtin(operation, types.Number, Lanes)
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs, lanes = zip(values, signature.args, strict=True), signature.return_type
        return instruction(builder, *(_as_lanes(context, builder, *pair, lanes) for pair in pairs))


def _choose(comparison: str, builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, left, right), left, right)


def _keep_above(builder: Any, value: Any, floor: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", value, floor), value, value.type(None))


_FUSED = {"flags": ("contract",)}  # a product and a sum may become one instruction
_teach(operator.add, partial(ir.IRBuilder.fadd, **_FUSED))
_teach(operator.iadd, partial(ir.IRBuilder.fadd, **_FUSED))
_teach(operator.sub, partial(ir.IRBuilder.fsub, **_FUSED))
_teach(operator.mul, partial(ir.IRBuilder.fmul, **_FUSED))
_teach(operator.truediv, ir.IRBuilder.fdiv)
_teach(max, partial(_choose, ">"))
_teach(min, partial(_choose, "<"))
_teach(above, _keep_above)
_teach(operator.and_, ir.IRBuilder.and_)
_teach(operator.or_, ir.IRBuilder.or_)
_teach(operator.xor, ir.IRBuilder.xor)
