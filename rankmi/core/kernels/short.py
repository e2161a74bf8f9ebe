"""Short columns, with any ties and gaps: 64 pairs at a time, one in each lane.

A block of right-hand columns is held as rows of 64 bytes. Putting it in one left-hand column's
order is then a copy of whole rows, and "earlier and lower" is one comparison for each earlier row.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import allocate_aligned
from rankmi.core.kernels.jit import allocator, helper, inlined, kernel, signed, unsigned
from rankmi.core.kernels.lanes import (
    broadcast,
    increment_if_less,
    less_than,
    load,
    store,
    to_float,
    widen,
)
from rankmi.core.kernels.sums import GG, GL, LG, LL, LOG_2, N_SHARED

MAX_SHORT_ROWS = 255  # every count fits a byte
N_LANES = 64
_BIAS, _GAP = 128, 127  # codes are held as signed bytes, which every processor can compare
_G_U, _L_U, _G_V, _L_V = 4, 5, 6, 7  # the columns' own class sizes follow the four overlaps
_CLASSES = ((GG, _G_U, _G_V), (LL, _L_U, _L_V), (GL, _G_U, _L_V), (LG, _L_U, _G_V))
_RUN = 52  # rows whose sizes can be multiplied, and the products divided, without overflow


@inlined
def _at(row: int) -> int:
    return unsigned(row * N_LANES)


@helper
def _beside(rows: Array, start: int, end: int, own: Array) -> tuple[Array, Array]:
    """In each lane, how many of rows start..end are below `own`, and how many above it."""
    lower = higher = broadcast(np.int8(0), N_LANES)
    one = broadcast(np.int8(len(rows) > 0), N_LANES)  # hidden from the compiler
    for row in range(start, end):
        other = load(rows, _at(row), N_LANES)
        lower = increment_if_less(lower, one, other, own)
        higher = increment_if_less(higher, one, own, other)
    return lower, higher


@helper
def _class_sizes(
    u: Array, order: Array, filled: int, block: Array, whole: Array, rows: Array, sizes: Array
) -> None:
    """Fill the eight sizes of each row that has u; 1 where it lacks v. Bytes wrap harmlessly."""
    count, one, gap = len(u), broadcast(np.int8(1), N_LANES), broadcast(np.int8(_GAP), N_LANES)
    n = before = one - one
    for step in range(count):
        own = load(block, _at(order[step]), N_LANES)
        store(rows, _at(step), own)
        if step < filled:
            n = n + less_than(own, gap)
    start = 0
    while start < filled:
        end, through = start, before
        while end < filled and u[order[end]] == u[order[start]]:
            through = through + less_than(load(rows, _at(end), N_LANES), gap)
            end += 1
        for step in range(start, end):
            own = load(rows, _at(step), N_LANES)
            lower, higher = _beside(rows, 0, start, own)
            lower_tied, higher_tied = _beside(rows, start, end, own)
            lower_lost, higher_lost = _beside(rows, filled, count, own)
            lower_v = load(whole[0], _at(order[step]), N_LANES) - lower_lost
            higher_v = load(whole[1], _at(order[step]), N_LANES) - higher_lost
            at_most_v = broadcast(np.int8(filled), N_LANES) - higher_v
            found = (
                n - before - lower_v + lower,
                broadcast(np.int8(end), N_LANES) - higher - higher_tied,
                at_most_v - broadcast(np.int8(start), N_LANES) + higher,
                through - lower - lower_tied,
                n - before,
                through,
                n - lower_v,
                at_most_v,
            )
            has_v = less_than(own, gap)
            for kind in range(8):
                store(sizes[kind], _at(step), (found[kind] - one) * has_v + one)
        start, before = end, through
    for kind in range(8):
        for step in range(filled, filled + 3):
            store(sizes[kind], _at(step), one)
    store(rows, _at(0), n)


@helper
def _multiply(sizes: Array, start: int, end: int, products: Array) -> None:
    """Four sizes multiply exactly in 32 bits, which spares three conversions of four."""
    for lane in range(0, N_LANES, 32):
        total = broadcast(1.0, 32)
        for step in range(start, end, 4):
            at = _at(step) + unsigned(lane)
            first = widen(load(sizes, at, 32)) * widen(load(sizes, at + _at(1), 32))
            second = widen(load(sizes, at + _at(2), 32)) * widen(load(sizes, at + _at(3), 32))
            total = total * to_float(widen(first) * widen(second))
        store(products, unsigned(lane), total)


@helper
def _log_of_fraction(x: float) -> float:
    """ln x for x in [1, 2), to 1e-16. Unlike the library's, this series runs in all lanes."""
    s, series = (x - 1) / (x + 1), 0.0
    for term in range(31, 0, -2):
        series = series * (s * s) + 1 / term
    return 2 * s * series


@helper
def _log_ratios(
    sizes: Array, filled: int, has_gaps: bool, products: Array, sums: Array, bits: Array
) -> None:
    """`sums[side]`: the sum of ln(overlap / (own size * other size)), by one logarithm a lane.

    Without gaps the own sizes are the same for every pair, and are left to the caller.
    `bits` is the same memory. Its rows 4 to 7 gather the exponents that the products shed.
    """
    for side in range(4):
        for lane in range(N_LANES):
            sums[side, lane], bits[4 + side, lane] = 1.0, 0
    for start in range(0, filled, _RUN):
        for kind in range(8 if has_gaps else 4):
            _multiply(sizes[kind], start, min(start + _RUN, filled), products[kind])
        for side, u, v in _CLASSES:
            if has_gaps:
                for lane in range(N_LANES):
                    products[side, lane] /= products[u, lane] * products[v, lane]
            for lane in range(N_LANES):
                sums[side, lane] *= products[side, lane]
            for lane in range(N_LANES):
                bits[4 + side, lane] += (bits[side, lane] >> 52) - 1023
                bits[side, lane] = bits[side, lane] & (2**52 - 1) | (1023 << 52)
    for side in range(4):
        for lane in range(N_LANES):
            sums[side, lane] = _log_of_fraction(sums[side, lane]) + bits[4 + side, lane] * LOG_2


@allocator
def _own_logs(columns: RankedColumns, logs: Array) -> Array:
    """An array (2, columns): the sums of ln |G| and of ln |L|, over all the rows."""
    width, count = columns.codes.shape
    sums = np.empty((2, width))
    for column in range(width):
        codes, order = columns.codes[column], columns.order[column]
        start, above, at_most = 0, 0.0, 0.0
        for end in range(1, count + 1):
            if end == count or codes[order[end]] != codes[order[start]]:
                above += (end - start) * logs[count - start]
                at_most += (end - start) * logs[end]
                start = end
        sums[0, column], sums[1, column] = above, at_most
    return sums


@kernel
def compute_rmi_short(
    left: RankedColumns, right: RankedColumns, pairs: Array, logs: Array, out: Array
) -> None:
    """Takes all the pairs."""
    count, width, room = left.codes.shape[1], len(right.n_levels), (MAX_SHORT_ROWS + 5) * N_LANES
    bytes_ = allocate_aligned(12 * room, np.int8).reshape((12, room))
    block, rows, whole, sizes = bytes_[0], bytes_[1], bytes_[2:4], bytes_[4:]
    floats = allocate_aligned(16 * N_LANES, np.float64).reshape((16, N_LANES))
    products, sums, bits = floats[:8], floats[8:], floats[8:].view(np.int64)
    pair_at = np.empty((len(left.n_levels), width), np.int64)
    for a in range(len(left.n_levels)):
        for b in range(width):
            pair_at[a, b] = -1
    for pair in range(pairs.shape[1]):
        pair_at[pairs[0, pair], pairs[1, pair]] = pair
    logs_u, logs_v = _own_logs(left, logs), _own_logs(right, logs)

    for first in range(0, width, N_LANES):
        lanes, least_filled = min(N_LANES, width - first), count
        for lane in range(lanes):
            least_filled = min(least_filled, right.n_valid[first + lane])
            v, levels = right.codes[first + lane], right.n_levels[first + lane]
            for row in range(count):
                block[row * N_LANES + lane] = signed(v[row]) - _BIAS if v[row] < levels else _GAP
        for row in range(count):
            lower, higher = _beside(block, 0, count, load(block, _at(row), N_LANES))
            store(whole[0], _at(row), lower)
            store(whole[1], _at(row), higher)

        for a in range(len(left.n_levels)):
            wanted, filled = 0, left.n_valid[a]
            for lane in range(lanes):
                wanted += pair_at[a, first + lane] >= 0
            if not wanted:
                continue
            _class_sizes(left.codes[a], left.order[a], filled, block, whole, rows, sizes)
            has_gaps = min(filled, least_filled) < count
            _log_ratios(sizes, filled, has_gaps, products, sums, bits)
            if not has_gaps:
                for side, tail_u, tail_v in _CLASSES:
                    of_u, of_v = logs_u[tail_u - _G_U, a], logs_v[tail_v - _G_V, first:]
                    for lane in range(unsigned(lanes)):
                        sums[side, lane] -= of_u + of_v[lane]
            for lane in range(lanes):
                pair, n = pair_at[a, first + lane], rows[lane] & 255
                if pair >= 0:
                    out[N_SHARED, pair] = n
                    for side in range(4):
                        out[side, pair] = logs[n] + sums[side, lane] / max(n, 1)
