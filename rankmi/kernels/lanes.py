"""Vector registers as numba values: `load`, `store`, `+`, `-` and `*` on several numbers at once.

These emit portable LLVM vector instructions, which LLVM splits to fit the processor. The lane
counts are fixed, so results do not depend on the processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Typed = tuple[Any, Callable[..., Any]]


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, start: Any, count: Any) -> Typed:
    """`array[start : start + count]`, unchecked; `count` is a constant."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, signature, args, vector), align=1)

    return Lanes(array.dtype, count.literal_value)(array, types.uint64, count), emit


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Typed:
    """`array[start : start + len(lanes)] = lanes`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, args[2].type), align=1)

    return types.void(array, types.uint64, lanes), emit


@intrinsic(prefer_literal=True)
def repeated(_: Any, value: Any, count: Any) -> Typed:
    """`value` in each of `count` 32-bit lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = context.get_value_type(signature.return_type)(None)
        for lane in range(count.literal_value):
            lanes = builder.insert_element(lanes, args[0], ir.IntType(32)(lane))
        return lanes

    return Lanes(types.int32, count.literal_value)(types.int32, count), emit


@intrinsic
def to_float(_: Any, lanes: Any) -> Typed:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sitofp(args[0], context.get_value_type(signature.return_type))

    return Lanes(types.float64, lanes.count)(lanes), emit


@intrinsic
def shed_exponents(_: Any, lanes: Any, earlier: Any) -> Typed:
    """Positive floats as (fractions in [1, 2), `earlier` plus all their binary exponents)."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), lanes.count)
        bits = builder.bitcast(args[0], words)
        fraction = builder.or_(builder.and_(bits, words((1 << 52) - 1)), words(1023 << 52))
        exponents = builder.lshr(bits, words(52))
        total = builder.sub(args[1], ir.IntType(64)(1023 * lanes.count))
        for lane in range(lanes.count):
            total = builder.add(total, builder.extract_element(exponents, ir.IntType(32)(lane)))
        parts = [builder.bitcast(fraction, args[0].type), total]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.Tuple([lanes, types.int64])(lanes, types.int64), emit


@intrinsic
def product(_: Any, lanes: Any) -> Typed:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = ir.DoubleType()(1.0)
        for lane in range(lanes.count):
            total = builder.fmul(total, builder.extract_element(args[0], ir.IntType(32)(lane)))
        return total

    return types.float64(lanes), emit


@intrinsic
def popcount(_: Any, word: Any) -> Typed:
    return types.uint64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def _type(_: Any) -> Callable[..., Any]:
        return lambda left, right: left if isinstance(left, Lanes) and left == right else None

    @lower_builtin(symbol, Lanes, Lanes)
    def _emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        prefix = "f" if isinstance(signature.return_type.dtype, types.Float) else ""
        return getattr(builder, prefix + instruction)(*args)


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
