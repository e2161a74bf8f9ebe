"""Vector registers as numba values: loads, stores and arithmetic on several numbers at once.

These emit portable LLVM vector instructions, which LLVM splits to fit the processor. The lane
counts are fixed, so results do not depend on the processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

TypedIntrinsic = tuple[Any, Callable[..., Any]]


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


def _sum(builder: Any, words: Any) -> Any:
    shape, name = ir.FunctionType(words.type.element, [words.type]), f"v{words.type.count}i64"
    add = cgutils.get_or_insert_function(builder.module, shape, f"llvm.vector.reduce.add.{name}")
    return builder.call(add, [words])


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, start: Any, count: Any) -> TypedIntrinsic:
    """`array[start : start + count]`, unchecked; `count` is a constant."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, signature, args, vector), align=1)

    return Lanes(array.dtype, count.literal_value)(array, types.uint64, count), emit


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> TypedIntrinsic:
    """`array[start : start + len(lanes)] = lanes`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, args[2].type), align=1)

    return types.void(array, types.uint64, lanes), emit


@intrinsic(prefer_literal=True)
def broadcast(_: Any, value: Any, count: Any) -> TypedIntrinsic:
    """`value` in each of `count` lanes of its own type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        first = builder.insert_element(vector(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), vector.count)(None)
        )

    return Lanes(value, count.literal_value)(value, count), emit


@intrinsic
def widen(_: Any, lanes: Any) -> TypedIntrinsic:
    """Lanes of 8 or 16 bits, read as unsigned, in twice as many bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(args[0], context.get_value_type(signature.return_type))

    wider = types.Integer.from_bitwidth(2 * lanes.dtype.bitwidth, signed=False)
    return Lanes(wider, lanes.count)(lanes), emit


@intrinsic
def to_float(_: Any, lanes: Any) -> TypedIntrinsic:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.sitofp if lanes.dtype.signed else builder.uitofp
        return convert(args[0], context.get_value_type(signature.return_type))

    return Lanes(types.float64, lanes.count)(lanes), emit


@intrinsic
def less_than(_: Any, left: Any, right: Any) -> TypedIntrinsic:
    """1 in each lane where `left` is below `right`, else 0. Lanes are compared as signed."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.icmp_signed("<", *args), args[0].type)

    return left(left, right), emit


@intrinsic
def increment_if_less(_: Any, counts: Any, ones: Any, left: Any, right: Any) -> TypedIntrinsic:
    """`counts + below(left, right)`, in one instruction after the comparison.

    With AVX-512 that is a masked addition, if the compiler cannot see that `ones` is a constant.
    Elsewhere a comparison gives -1 in each lane where it holds, and that is subtracted.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_below = builder.icmp_signed("<", args[2], args[3])
        if "+avx512bw" in context.codegen().magic_tuple()[2]:
            return builder.select(is_below, builder.add(args[0], args[1]), args[0])
        return builder.sub(args[0], builder.sext(is_below, args[0].type))

    return counts(counts, ones, left, right), emit


@intrinsic
def less_than_bits(_: Any, left: Any, right: Any) -> TypedIntrinsic:
    """As `below`, for 64 lanes, as the bits of one word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.icmp_signed("<", *args), ir.IntType(64))

    return types.uint64(left, right), emit


@intrinsic
def extract_exponents(_: Any, lanes: Any, earlier: Any) -> TypedIntrinsic:
    """Positive floats as (fractions in [1, 2), `earlier` plus all their binary exponents)."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), lanes.count)
        bits = builder.bitcast(args[0], words)
        fraction = builder.or_(builder.and_(bits, words((1 << 52) - 1)), words(1023 << 52))
        exponents = builder.lshr(bits, words(52))
        running = builder.sub(args[1], ir.IntType(64)(1023 * lanes.count))
        running = builder.add(running, _sum(builder, exponents))
        parts = [builder.bitcast(fraction, args[0].type), running]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.Tuple([lanes, types.int64])(lanes, types.int64), emit


@intrinsic
def multiply_lanes(_: Any, lanes: Any) -> TypedIntrinsic:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        running = ir.DoubleType()(1.0)
        for lane in range(lanes.count):
            running = builder.fmul(running, builder.extract_element(args[0], ir.IntType(32)(lane)))
        return running

    return types.float64(lanes), emit


@intrinsic
def popcount(_: Any, word: Any) -> TypedIntrinsic:
    """The set bits of a 64-bit word, or of each lane of them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not isinstance(word, Lanes):
            return builder.ctpop(args[0])
        shape = ir.FunctionType(args[0].type, [args[0].type])
        name = f"llvm.ctpop.v{word.count}i64"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args)

    return word(word) if isinstance(word, Lanes) else types.uint64(types.uint64), emit


@intrinsic
def sum_lanes(_: Any, lanes: Any) -> TypedIntrinsic:
    """The sum of lanes of 64-bit words."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _sum(builder, args[0])

    return lanes.dtype(lanes), emit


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
_define(operator.and_, "and_")
