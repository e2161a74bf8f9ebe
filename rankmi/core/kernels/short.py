"""The RMI route for columns of at most 255 rows, with any ties and missing values.

For columns u and v, RMI needs eight sizes for each row. G_u counts the shared rows that are at
least as high in u, and L_u those that are at most as high; G_v and L_v do the same in v. The other
four are the overlaps GG, LL, GL and LG. GL counts the rows in both G_u and L_v, and so on.

With so few rows, every code and every count fits in a byte. This route therefore compares every
row with every other row, but for 64 pairs at once: one u against 64 columns v, one in each lane.

1. A block of 64 right-hand columns is transposed, so that each row is one vector of 64 bytes.
2. For each u, those vectors are copied into the order of u.
3. For each row, one vector comparison with each other row counts those that are lower and those
   that are higher in v. Counts are kept apart for the rows before its tie group in u, the rows in
   that group, and the rows in which u is missing. The eight sizes follow by subtraction.
4. The sizes are multiplied down the rows, and one logarithm in each lane gives the sum of their
   logarithms.

The byte arithmetic wraps around. That is harmless, because every final count is from 0 to 255.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import allocate_aligned
from rankmi.core.kernels.jit import allocator, helper, inlined, kernel, signed, unsigned
from rankmi.core.kernels.lanes import (
    BITS_OF_ONE,
    EXPONENT_BIAS,
    MANTISSA_BITS,
    MANTISSA_MASK,
    broadcast,
    increment_if_less,
    less_than,
    load,
    store,
    to_float,
    widen,
)
from rankmi.core.kernels.sums import GG, GL, LG, LL, LOG_2, N_SHARED

MAX_SHORT_ROWS = 255
N_LANES = 64

# Codes are shifted into the range of signed bytes, which every processor can compare. A missing
# value gets the highest byte.
_CODE_OFFSET = 128
_MISSING = 127

# The indices of the four marginal sizes, which follow the four overlaps.
_G_U, _L_U, _G_V, _L_V = 4, 5, 6, 7
# Each orientation, with the two marginal sizes that divide its overlap.
_ORIENTATIONS = ((GG, _G_U, _G_V), (LL, _L_U, _L_V), (GL, _G_U, _L_V), (LG, _L_U, _G_V))

# The sizes of this many rows can be multiplied, and two such products multiplied, without overflow.
_ROWS_PER_PRODUCT = 52


@inlined
def _offset(row: int) -> int:
    """Return the index at which a row's vector starts in a flat buffer."""
    return unsigned(row * N_LANES)


@helper
def _count_lower_and_higher(vectors: Array, start: int, end: int, v: Array) -> tuple[Array, Array]:
    """Return, in each lane, how many rows from `start` to `end` are below `v` and how many above.

    A missing value counts as higher.
    """
    lower = higher = broadcast(np.int8(0), N_LANES)
    # This is always 1, but `increment_if_less` is faster if the compiler cannot see that.
    ones = broadcast(np.int8(len(vectors) > 0), N_LANES)
    for row in range(start, end):
        other = load(vectors, _offset(row), N_LANES)
        lower = increment_if_less(lower, ones, other, v)
        higher = increment_if_less(higher, ones, v, other)
    return lower, higher


@helper
def _count_class_sizes(
    u: Array,
    order_u: Array,
    n_valid_u: int,
    block: Array,
    block_counts: Array,
    sorted_block: Array,
    sizes: Array,
) -> None:
    """Fill `sizes` with the eight sizes of each row that has a value in u, in the order of u.

    Where v is missing the sizes are 1, which leaves a product unchanged. `block_counts` holds, for
    each row of `block`, the numbers of all rows that are lower and that are higher. `sorted_block`
    is scratch space, whose first vector finally receives each lane's number of shared rows.
    """
    n_rows = len(u)
    ones = broadcast(np.int8(1), N_LANES)
    missing = broadcast(np.int8(_MISSING), N_LANES)
    n = below_u = ones - ones
    for position in range(n_rows):
        v = load(block, _offset(order_u[position]), N_LANES)
        store(sorted_block, _offset(position), v)
        if position < n_valid_u:
            n = n + less_than(v, missing)

    # Take one tie group of u at a time, from `start` to `end`. The vectors `below_u` and
    # `at_most_u` count the shared rows before the group, and up to the end of it.
    start = 0
    while start < n_valid_u:
        end = start
        at_most_u = below_u
        while end < n_valid_u and u[order_u[end]] == u[order_u[start]]:
            at_most_u = at_most_u + less_than(load(sorted_block, _offset(end), N_LANES), missing)
            end += 1
        for position in range(start, end):
            v = load(sorted_block, _offset(position), N_LANES)
            lower_before, higher_before = _count_lower_and_higher(sorted_block, 0, start, v)
            lower_tied, higher_tied = _count_lower_and_higher(sorted_block, start, end, v)
            lower_no_u, higher_no_u = _count_lower_and_higher(sorted_block, n_valid_u, n_rows, v)
            below_v = load(block_counts[0], _offset(order_u[position]), N_LANES) - lower_no_u
            above_v = load(block_counts[1], _offset(order_u[position]), N_LANES) - higher_no_u
            at_most_v = broadcast(np.int8(n_valid_u), N_LANES) - above_v
            row_sizes = (
                n - below_u - below_v + lower_before,  # GG
                broadcast(np.int8(end), N_LANES) - higher_before - higher_tied,  # LL
                at_most_v - broadcast(np.int8(start), N_LANES) + higher_before,  # GL
                at_most_u - lower_before - lower_tied,  # LG
                n - below_u,  # G_u
                at_most_u,  # L_u
                n - below_v,  # G_v
                at_most_v,  # L_v
            )
            has_v = less_than(v, missing)
            for kind in range(8):
                store(sizes[kind], _offset(position), (row_sizes[kind] - ones) * has_v + ones)
        start = end
        below_u = at_most_u

    # `_multiply_sizes` reads four rows at a time, so it may read up to three past the last one.
    for kind in range(8):
        for position in range(n_valid_u, n_valid_u + 3):
            store(sizes[kind], _offset(position), ones)
    store(sorted_block, _offset(0), n)


@helper
def _multiply_sizes(sizes: Array, start: int, end: int, products: Array) -> None:
    """Set `products`, of shape (N_LANES,), to the product of the sizes from row `start` to `end`.

    Four bytes multiply exactly in 32 bits, so only one conversion to float is needed for four rows.
    """
    for lane in range(0, N_LANES, 32):
        product = broadcast(1.0, 32)
        for row in range(start, end, 4):
            i = _offset(row) + unsigned(lane)
            first = widen(load(sizes, i, 32))
            second = widen(load(sizes, i + _offset(1), 32))
            third = widen(load(sizes, i + _offset(2), 32))
            fourth = widen(load(sizes, i + _offset(3), 32))
            product = product * to_float(widen(first * second) * widen(third * fourth))
        store(products, unsigned(lane), product)


@helper
def _log_mantissa(x: float) -> float:
    """Return ln x for x in [1, 2), to within 1e-16.

    This sums the series for 2 atanh((x - 1) / (x + 1)). Unlike `math.log`, it can be vectorised.
    """
    s = (x - 1) / (x + 1)
    series = 0.0
    for power in range(31, 0, -2):
        series = series * (s * s) + 1 / power
    return 2 * s * series


@helper
def _sum_log_ratios(
    sizes: Array, n_valid_u: int, has_missing: bool, products: Array, sums: Array, sums_bits: Array
) -> None:
    """Set `sums[orientation, lane]` to the sum over rows of ln(overlap / (size in u * size in v)).

    Without missing values, a column's marginal sizes are the same in all its pairs. They are then
    left out here, and the caller subtracts their logarithms.

    `sums` has shape (8, N_LANES), and `sums_bits` is the same memory viewed as integers. Until the
    last step, rows 0 to 3 hold the mantissas of the running products, and rows 4 to 7 their
    binary exponents.
    """
    for orientation in range(4):
        for lane in range(N_LANES):
            sums[orientation, lane] = 1.0
            sums_bits[4 + orientation, lane] = 0
    for start in range(0, n_valid_u, _ROWS_PER_PRODUCT):
        end = min(start + _ROWS_PER_PRODUCT, n_valid_u)
        for kind in range(8 if has_missing else 4):
            _multiply_sizes(sizes[kind], start, end, products[kind])
        for orientation, kind_u, kind_v in _ORIENTATIONS:
            if has_missing:
                for lane in range(N_LANES):
                    products[orientation, lane] /= products[kind_u, lane] * products[kind_v, lane]
            for lane in range(N_LANES):
                sums[orientation, lane] *= products[orientation, lane]
            for lane in range(N_LANES):
                exponent = (sums_bits[orientation, lane] >> MANTISSA_BITS) - EXPONENT_BIAS
                sums_bits[4 + orientation, lane] += exponent
                mantissa = sums_bits[orientation, lane] & MANTISSA_MASK
                sums_bits[orientation, lane] = mantissa | BITS_OF_ONE
    for orientation in range(4):
        for lane in range(N_LANES):
            log_mantissa = _log_mantissa(sums[orientation, lane])
            sums[orientation, lane] = log_mantissa + sums_bits[4 + orientation, lane] * LOG_2


@allocator
def _sum_marginal_logs_of_all_rows(columns: RankedColumns, logs: Array) -> Array:
    """Return the sums of ln |G| and of ln |L| over all rows, with shape (2, n_features)."""
    n_features, n_rows = columns.codes.shape
    sums = np.empty((2, n_features))
    for column in range(n_features):
        codes, order = columns.codes[column], columns.order[column]
        start = 0
        sum_g = sum_l = 0.0
        for end in range(1, n_rows + 1):
            if end == n_rows or codes[order[end]] != codes[order[start]]:
                sum_g += (end - start) * logs[n_rows - start]
                sum_l += (end - start) * logs[end]
                start = end
        sums[0, column] = sum_g
        sums[1, column] = sum_l
    return sums


@kernel
def compute_rmi_short(
    left: RankedColumns, right: RankedColumns, pairs: Array, logs: Array, out: Array
) -> None:
    """Fill `out`, of shape (5, n_pairs), for all the pairs.

    The package's docstring describes the arguments.
    """
    n_rows = left.codes.shape[1]
    n_left, n_right = len(left.n_levels), len(right.n_levels)

    # Each byte buffer holds one vector for each row, followed by padding.
    buffer_size = (MAX_SHORT_ROWS + 5) * N_LANES
    byte_buffers = allocate_aligned(12 * buffer_size, np.int8).reshape((12, buffer_size))
    block, sorted_block = byte_buffers[0], byte_buffers[1]
    block_counts, sizes = byte_buffers[2:4], byte_buffers[4:]
    float_buffers = allocate_aligned(16 * N_LANES, np.float64).reshape((16, N_LANES))
    products, sums = float_buffers[:8], float_buffers[8:]
    sums_bits = float_buffers[8:].view(np.int64)

    # This maps two columns to their index in `pairs`, or to -1 if that pair was not requested.
    pair_index = np.empty((n_left, n_right), np.int64)
    for column_u in range(n_left):
        for column_v in range(n_right):
            pair_index[column_u, column_v] = -1
    for pair in range(pairs.shape[1]):
        pair_index[pairs[0, pair], pairs[1, pair]] = pair
    marginals_left = _sum_marginal_logs_of_all_rows(left, logs)
    marginals_right = _sum_marginal_logs_of_all_rows(right, logs)

    for first_v in range(0, n_right, N_LANES):
        # Transpose the next 64 right-hand columns, and compare each of their rows with all others.
        n_lanes_used = min(N_LANES, n_right - first_v)
        min_valid_v = n_rows
        for lane in range(n_lanes_used):
            min_valid_v = min(min_valid_v, right.n_valid[first_v + lane])
            v = right.codes[first_v + lane]
            n_levels_v = right.n_levels[first_v + lane]
            for row in range(n_rows):
                byte = signed(v[row]) - _CODE_OFFSET if v[row] < n_levels_v else _MISSING
                block[row * N_LANES + lane] = byte
        for row in range(n_rows):
            row_vector = load(block, _offset(row), N_LANES)
            lower, higher = _count_lower_and_higher(block, 0, n_rows, row_vector)
            store(block_counts[0], _offset(row), lower)
            store(block_counts[1], _offset(row), higher)

        for column_u in range(n_left):
            n_valid_u = left.n_valid[column_u]
            n_requested = 0
            for lane in range(n_lanes_used):
                n_requested += pair_index[column_u, first_v + lane] >= 0
            if not n_requested:
                continue

            u, order_u = left.codes[column_u], left.order[column_u]
            _count_class_sizes(u, order_u, n_valid_u, block, block_counts, sorted_block, sizes)
            has_missing = min(n_valid_u, min_valid_v) < n_rows
            _sum_log_ratios(sizes, n_valid_u, has_missing, products, sums, sums_bits)
            if not has_missing:
                for orientation, kind_u, kind_v in _ORIENTATIONS:
                    marginal_u = marginals_left[kind_u - _G_U, column_u]
                    marginals_v = marginals_right[kind_v - _G_V, first_v:]
                    for lane in range(unsigned(n_lanes_used)):
                        sums[orientation, lane] -= marginal_u + marginals_v[lane]

            for lane in range(n_lanes_used):
                pair = pair_index[column_u, first_v + lane]
                n = sorted_block[lane] & 255  # The count of shared rows is an unsigned byte.
                if pair >= 0:
                    out[N_SHARED, pair] = n
                    for orientation in range(4):
                        out[orientation, pair] = logs[n] + sums[orientation, lane] / max(n, 1)
