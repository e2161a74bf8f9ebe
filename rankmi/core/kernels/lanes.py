"""SIMD vectors as numba values, so that a kernel can load, store and combine many numbers at once.

A vector holds a fixed number of lanes, each with one number. The operators `+`, `-`, `*` and `&`
work lane by lane on two vectors of the same type.

The functions here emit portable LLVM vector instructions, which LLVM splits to fit the processor's
registers. The lane counts are fixed, so results do not depend on the processor.

Each function is a numba intrinsic. It runs at compile time, receives the types of its arguments,
and returns its signature together with `emit`, which generates the instructions. Compiled code
calls it without the first parameter, as in `load(array, start, 16)`. The docstrings describe that
call.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

TypedIntrinsic = tuple[Any, Callable[..., Any]]  # A numba signature and its code generator.

# The layout of a 64-bit float.
MANTISSA_BITS = 52
MANTISSA_MASK = (1 << MANTISSA_BITS) - 1
EXPONENT_BIAS = 1023
BITS_OF_ONE = EXPONENT_BIAS << MANTISSA_BITS  # The bit pattern of 1.0, whose exponent is zero.


class Lanes(types.Type):
    """The numba type of a vector of `count` numbers, each of type `dtype`."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    """The data model that tells numba to hold `Lanes` in an LLVM vector."""

    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element_type = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element_type, lanes.count))


def _emit_pointer(context: Any, builder: Any, signature: Any, args: Any, vector_type: Any) -> Any:
    """Emit a pointer to the vector that starts at index `args[1]` of the array `args[0]`."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector_type.as_pointer())


def _emit_sum(builder: Any, words: Any) -> Any:
    """Emit the sum of a vector of 64-bit integers."""
    function_type = ir.FunctionType(words.type.element, [words.type])
    name = f"llvm.vector.reduce.add.v{words.type.count}i64"
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, [words])


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, start: Any, count: Any) -> TypedIntrinsic:
    """Return `array[start : start + count]` as a vector, without checking the bounds.

    `count` must be a compile-time constant.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector_type = context.get_value_type(signature.return_type)
        pointer = _emit_pointer(context, builder, signature, args, vector_type)
        return builder.load(pointer, align=1)

    return Lanes(array.dtype, count.literal_value)(array, types.uint64, count), emit


@intrinsic(prefer_literal=True)
def look_up(_: Any, table: Any, indices: Any, start: Any, count: Any) -> TypedIntrinsic:
    """Return `table[indices[start : start + count]]` as a vector, without checking the bounds.

    The lanes are loaded one at a time, because gather instructions are slower on many processors.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table_data, index_data = (
            context.make_array(array_type)(context, builder, array).data
            for array_type, array in zip(signature.args[:2], args[:2], strict=True)
        )
        first_index = builder.gep(index_data, [args[2]])
        vector = context.get_value_type(signature.return_type)(None)
        for lane in map(ir.IntType(32), range(count.literal_value)):
            index = builder.zext(builder.load(builder.gep(first_index, [lane])), ir.IntType(64))
            value = builder.load(builder.gep(table_data, [index]))
            vector = builder.insert_element(vector, value, lane)
        return vector

    return Lanes(table.dtype, count.literal_value)(table, indices, types.uint64, count), emit


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> TypedIntrinsic:
    """Write a vector into `array` from index `start`, without checking the bounds."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = args[2]
        pointer = _emit_pointer(context, builder, signature, args, vector.type)
        builder.store(vector, pointer, align=1)

    return types.void(array, types.uint64, lanes), emit


@intrinsic(prefer_literal=True)
def broadcast(_: Any, value: Any, count: Any) -> TypedIntrinsic:
    """Return a vector of `count` lanes that all hold `value`, in the type of `value`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector_type = context.get_value_type(signature.return_type)
        in_lane_zero = builder.insert_element(vector_type(None), args[0], ir.IntType(32)(0))
        zero_indices = ir.VectorType(ir.IntType(32), vector_type.count)(None)
        return builder.shuffle_vector(in_lane_zero, in_lane_zero, zero_indices)

    return Lanes(value, count.literal_value)(value, count), emit


@intrinsic
def widen(_: Any, lanes: Any) -> TypedIntrinsic:
    """Return lanes of 8 or 16 bits, read as unsigned integers, in twice as many bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(args[0], context.get_value_type(signature.return_type))

    wider_dtype = types.Integer.from_bitwidth(2 * lanes.dtype.bitwidth, signed=False)
    return Lanes(wider_dtype, lanes.count)(lanes), emit


@intrinsic
def to_int32(_: Any, lanes: Any) -> TypedIntrinsic:
    """Return unsigned integers of up to 32 bits as signed integers of 32 bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(args[0], context.get_value_type(signature.return_type))

    return Lanes(types.int32, lanes.count)(lanes), emit


@intrinsic
def running_sum(_: Any, lanes: Any, previous: Any) -> TypedIntrinsic:
    """Return the cumulative sum of integers, continuing from the last lane of `previous`."""
    count = lanes.count

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def shuffle(vector: Any, source_lanes: list[int]) -> Any:
            """Take these lanes of the vector. The index `count` gives a zero."""
            indices = ir.VectorType(ir.IntType(32), count)(source_lanes)
            return builder.shuffle_vector(vector, vector.type(None), indices)

        # In each round, the upper half of every run of lanes adds the total of its lower half.
        vector = args[0]
        for power in range((count - 1).bit_length()):
            half = 2**power
            sources = [lane // half * half - 1 if lane & half else count for lane in range(count)]
            vector = builder.add(vector, shuffle(vector, sources))
        return builder.add(vector, shuffle(args[1], [count - 1] * count))

    return lanes(lanes, previous), emit


@intrinsic
def to_float(_: Any, lanes: Any) -> TypedIntrinsic:
    """Return a vector of integers as a vector of 64-bit floats."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.sitofp if lanes.dtype.signed else builder.uitofp
        return convert(args[0], context.get_value_type(signature.return_type))

    return Lanes(types.float64, lanes.count)(lanes), emit


@intrinsic
def less_than(_: Any, left: Any, right: Any) -> TypedIntrinsic:
    """Return 1 in each lane where `left < right` as signed integers, and 0 in the others."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.icmp_signed("<", *args), args[0].type)

    return left(left, right), emit


@intrinsic
def where_less(_: Any, left: Any, right: Any, if_less: Any, otherwise: Any) -> TypedIntrinsic:
    """Return `np.where(left < right, if_less, otherwise)`, comparing signed integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_signed("<", *args[:2]), *args[2:])

    return if_less(left, right, if_less, otherwise), emit


@intrinsic(prefer_literal=True)
def running_max(_: Any, lanes: Any, previous: Any, step: Any) -> TypedIntrinsic:
    """Return the running maximum of signed integers, continuing from the `previous` result.

    `step` must be a compile-time constant. With 1 the maximum runs from the first lane to the last,
    and with -1 it runs backwards.
    """
    last = lanes.count - 1

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def take_larger(vector: Any, source: Any, source_lanes: Any) -> Any:
            indices = ir.VectorType(ir.IntType(32), lanes.count)(list(source_lanes))
            other = builder.shuffle_vector(source, source, indices)
            return builder.select(builder.icmp_signed("<", vector, other), other, vector)

        # Each round doubles the number of earlier lanes that every lane has been compared with.
        vector = args[0]
        for power in range(last.bit_length()):
            distance = step.literal_value * 2**power
            earlier_lanes = (min(max(lane - distance, 0), last) for lane in range(lanes.count))
            vector = take_larger(vector, vector, earlier_lanes)
        final_lane = last if step.literal_value == 1 else 0
        return take_larger(vector, args[1], [final_lane] * lanes.count)

    return lanes(lanes, previous, step), emit


@intrinsic
def increment_if_less(_: Any, counts: Any, ones: Any, left: Any, right: Any) -> TypedIntrinsic:
    """Return `counts + less_than(left, right)`, with only one instruction after the comparison.

    With AVX-512 that instruction is a masked addition of `ones`, provided that the compiler cannot
    see that `ones` is a constant. On other processors a comparison gives -1 in each lane where it
    holds, and that result is subtracted.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        old_counts, increments = args[:2]
        is_less = builder.icmp_signed("<", args[2], args[3])
        cpu_features = context.codegen().magic_tuple()[2]
        if "+avx512bw" in cpu_features:
            return builder.select(is_less, builder.add(old_counts, increments), old_counts)
        return builder.sub(old_counts, builder.sext(is_less, old_counts.type))

    return counts(counts, ones, left, right), emit


@intrinsic
def less_than_bits(_: Any, left: Any, right: Any) -> TypedIntrinsic:
    """Return the result of `less_than` for two vectors of 64 lanes, as the bits of one word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.icmp_signed("<", *args), ir.IntType(64))

    return types.uint64(left, right), emit


@intrinsic
def extract_exponents(_: Any, lanes: Any, exponent: Any) -> TypedIntrinsic:
    """Split each positive float into a mantissa in [1, 2) and a power of two.

    Return the vector of mantissas, and `exponent` plus the binary exponents of all the lanes.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), lanes.count)
        bits = builder.bitcast(args[0], words)
        mantissa_bits = builder.or_(builder.and_(bits, words(MANTISSA_MASK)), words(BITS_OF_ONE))
        biased_exponents = builder.lshr(bits, words(MANTISSA_BITS))
        total = builder.sub(args[1], ir.IntType(64)(EXPONENT_BIAS * lanes.count))
        total = builder.add(total, _emit_sum(builder, biased_exponents))
        mantissas = builder.bitcast(mantissa_bits, args[0].type)
        return context.make_tuple(builder, signature.return_type, [mantissas, total])

    return types.Tuple([lanes, types.int64])(lanes, types.int64), emit


@intrinsic
def multiply_lanes(_: Any, lanes: Any) -> TypedIntrinsic:
    """Return the product of a vector of floats, multiplied in lane order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = ir.DoubleType()(1.0)
        for lane in range(lanes.count):
            product = builder.fmul(product, builder.extract_element(args[0], ir.IntType(32)(lane)))
        return product

    return types.float64(lanes), emit


@intrinsic
def popcount(_: Any, word: Any) -> TypedIntrinsic:
    """Return the number of set bits in a 64-bit word, or in each lane of a vector of words."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not isinstance(word, Lanes):
            return builder.ctpop(args[0])
        function_type = ir.FunctionType(args[0].type, [args[0].type])
        name = f"llvm.ctpop.v{word.count}i64"
        function = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(function, args)

    value_type = word if isinstance(word, Lanes) else types.uint64
    return value_type(value_type), emit


@intrinsic
def sum_lanes(_: Any, lanes: Any) -> TypedIntrinsic:
    """Return the sum of a vector of 64-bit integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_sum(builder, args[0])

    return lanes.dtype(lanes), emit


def _register_operator(python_operator: Callable[..., Any], instruction: str) -> None:
    """Make a binary operator work lane by lane on two vectors of the same type."""

    @type_callable(python_operator)
    def infer_type(_: Any) -> Callable[..., Any]:
        return lambda left, right: left if isinstance(left, Lanes) and left == right else None

    @lower_builtin(python_operator, Lanes, Lanes)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        prefix = "f" if isinstance(signature.return_type.dtype, types.Float) else ""
        return getattr(builder, prefix + instruction)(*args)


_register_operator(operator.add, "add")
_register_operator(operator.sub, "sub")
_register_operator(operator.mul, "mul")
_register_operator(operator.and_, "and_")
