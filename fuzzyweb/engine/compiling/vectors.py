"""How numba compiles `simd`: the type of each result, and the LLVM instructions that compute it."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

from fuzzyweb.engine.simd import (
    above,
    aligned_zeros,
    broadcast,
    load,
    maximum,
    minimum,
    store,
    total,
    where,
)

register_jitable(forceinline=True, error_model="numpy", fastmath=False, _nrt=True)(aligned_zeros)


class Vector(types.Type):
    def __init__(self, width: int, dtype: Any) -> None:
        super().__init__(f"Vector({width}, {dtype})")
        self.width, self.dtype = width, dtype


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _vector_type(width: Any, dtype: Any) -> Vector | None:
    """None makes numba ask again, this time with the width's value."""
    return Vector(width.literal_value, dtype) if isinstance(width, types.IntegerLiteral) else None


@type_callable(broadcast)
def _type_broadcast(context: Any) -> Any:
    def result(value: Any, width: Any) -> Any:
        return _vector_type(width, value if value == types.uint64 else types.float32)

    return result


@type_callable(load)
def _type_load(context: Any) -> Any:
    return lambda table, row, width: _vector_type(width, table.dtype)


@type_callable(store)
def _type_store(context: Any) -> Any:
    return lambda table, row, vector: types.void


@type_callable(where)
def _type_where(context: Any) -> Any:
    return lambda mask, chosen, otherwise: chosen


@type_callable(total)
def _type_total(context: Any) -> Any:
    return lambda vector: vector.dtype


@type_callable(abs)
def _type_abs(context: Any) -> Any:
    return lambda value: value if isinstance(value, Vector) else None


@lower_builtin(broadcast, types.Number, types.Integer)
def _lower_broadcast(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _convert(context, builder, values[0], signature.args[0], signature.return_type)


@lower_builtin(load, types.Array, types.Integer, types.Integer)
def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values, signature.return_type)
    return builder.load(address, align=4)


@lower_builtin(store, types.Array, types.Integer, Vector)
def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values, signature.args[2])
    builder.store(values[2], address, align=4)
    return context.get_dummy_value()


@lower_builtin(where, Vector, Vector, types.Any)
def _lower_where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    otherwise = _convert(context, builder, values[2], signature.args[2], signature.return_type)
    return builder.select(values[0], values[1], otherwise)


@lower_builtin(total, Vector)
def _lower_total(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Add the two halves, again and again, which is the same sum on any processor."""
    vector, index = values[0], ir.IntType(32)
    while half := vector.type.count // 2:
        lanes = ir.VectorType(index, half)
        low = builder.shuffle_vector(vector, vector, lanes(list(range(half))))
        high = builder.shuffle_vector(vector, vector, lanes(list(range(half, 2 * half))))
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, index(0))


@lower_builtin(abs, Vector)
def _lower_abs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector, kind = signature.return_type, values[0].type
    name = f"llvm.fabs.v{vector.width}f{vector.dtype.bitwidth}"
    function = builder.module.declare_intrinsic(name, fnty=ir.FunctionType(kind, [kind]))
    return builder.call(function, values)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Vector) -> Any:
    """The row's address, where the first two arguments are a table and a row."""
    table_type, row_type = signature.args[:2]
    if table_type.dtype != vector.dtype or table_type.layout != "C":
        raise TypeError(f"A {vector} needs a C-contiguous table of its type, not {table_type}.")
    data = context.make_array(table_type)(context, builder, values[0]).data
    row = context.cast(builder, values[1], row_type, types.intp)
    first = builder.gep(data, [builder.mul(row, row.type(vector.width))])
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    """Cast a value. A number becomes a vector by being repeated."""
    if isinstance(source, Vector) or not isinstance(target, Vector):
        return context.cast(builder, value, source, target)
    empty, index = context.get_value_type(target)(ir.Undefined), ir.IntType(32)
    number = context.cast(builder, value, source, target.dtype)
    first = builder.insert_element(empty, number, index(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(index, target.width)(None))


def _define(
    function: Any, instruction: Callable[..., Any], on_numbers: bool = False, is_test: bool = False
) -> None:
    """Compile a function of two vectors, or of a vector and a number, as this instruction.

    With `on_numbers` it takes two numbers too. With `is_test` it gives a mask.
    """

    def common_type(context: Any, left: Any, right: Any) -> Any:
        if vectors := [kind for kind in (left, right) if isinstance(kind, Vector)]:
            return vectors[0]
        return context.unify_types(left, right, types.float32) if on_numbers else None

    @type_callable(function)
    def type_result(context: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            common = common_type(context, left, right)
            return Vector(common.width, types.boolean) if common and is_test else common

        return result

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = common_type(context.typing_context, *signature.args)
        left, right = (
            _convert(context, builder, value, kind, common)
            for value, kind in zip(values, signature.args, strict=True)
        )
        return instruction(builder, left, right)

    lower_builtin(function, Vector, Vector)(lower)
    lower_builtin(function, Vector, types.Number)(lower)
    lower_builtin(function, types.Number, Vector)(lower)
    if on_numbers:
        lower_builtin(function, types.Number, types.Number)(lower)


def _compare(comparison: str, builder: Any, left: Any, right: Any) -> Any:
    return builder.fcmp_ordered(comparison, left, right)


def _select(comparison: str, builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, left, right), left, right)


def _select_above(builder: Any, value: Any, floor: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", value, floor), value, value.type(None))


_FUSED = {"flags": ("contract",)}  # a product and a sum may become one instruction
_define(operator.add, partial(ir.IRBuilder.fadd, **_FUSED))
_define(operator.sub, partial(ir.IRBuilder.fsub, **_FUSED))
_define(operator.mul, partial(ir.IRBuilder.fmul, **_FUSED))
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.gt, partial(_compare, ">"), is_test=True)
_define(operator.eq, partial(_compare, "=="), is_test=True)
_define(maximum, partial(_select, ">"), on_numbers=True)
_define(minimum, partial(_select, "<"), on_numbers=True)
_define(above, _select_above, on_numbers=True)
