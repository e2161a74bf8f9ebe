"""The RMI route for pairs in which one column has up to about two thousand levels.

For columns u and v, RMI needs four overlaps for each row. GL is the number of shared rows that are
at least as high (G) in u and at most as high (L) in v, and GG, LL and LG follow the same pattern.

The route sweeps through the rows in the order of u, one tie group at a time, and adds each row to
a cumulative histogram of the levels of v. Each row reads the histogram at its own level of v three
times: before its group is added, after its group is added, and when all rows have been added.

    LL = the number at most as high in v, once its group has been added
    LG = the number at least as high in v, once its group has been added
    GL = the final number at most as high in v, minus that number before its group was added
    GG = the final number at least as high in v, minus that number before its group was added

The histogram has two tiers, so that adding a row takes only two vector additions. Each level has a
slot, and the slots lie in 64 blocks of 32. `slot_totals` counts the rows in lower slots of the same
block, and `block_totals` counts the rows in lower blocks. Their sum is the number of rows below a
level. The last slot of each block is left unused, so that the counts below a level and up to it
are always adjacent in one block, and one load fetches both.
"""

import functools

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.counter import allocate_aligned
from rankmi.core.kernels.jit import helper, inlined, kernel, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, load, store
from rankmi.core.kernels.sums import (
    GG,
    GL,
    LG,
    LL,
    LOG_PADDING,
    convert_sums_to_rmi,
    sum_logs,
    sum_marginal_logs,
)

_BLOCK_BITS = 5
_BLOCK_SIZE = 1 << _BLOCK_BITS
_N_BLOCKS = 64

# This limit applies to v alone. One slot is kept for the code of missing values.
MAX_LEVELS = (_BLOCK_SIZE - 1) * _N_BLOCKS - 1


@functools.lru_cache(maxsize=2)
def build_increments(n_rows: int) -> Array:
    """Return a flattened 64 x 64 matrix whose row d holds a 1 for each total above d.

    Adding row d to a vector of cumulative totals records one item at index d. The matrix also sets
    the data type of the totals, which have 16 bits where that is enough, because it is faster.
    """
    dtype = np.uint16 if n_rows < 2**16 - 1 else np.int32
    return np.triu(np.ones((_N_BLOCKS, _N_BLOCKS), dtype), 1).ravel()


@inlined
def _level_to_slot(level: int) -> int:
    """Return a level's slot in the histogram, skipping the last slot of each block."""
    return np.uint32(level) + np.uint32(level) // np.uint32(_BLOCK_SIZE - 1)  # type: ignore[return-value]


@helper
def _gather_shared_rows(
    order_u: Array,
    sorted_codes_u: Array,
    slots_v: Array,
    missing_slot: int,
    shared_u: Array,
    shared_v: Array,
) -> int:
    """List the shared rows in the order of u, and return how many there are.

    `shared_u` receives their codes in u, and `shared_v` their slots in v.
    """
    n = unsigned(0)
    for position in range(unsigned(len(order_u))):
        slot = slots_v[unsigned(order_u[position])]
        shared_u[n] = sorted_codes_u[position]
        shared_v[n] = slot
        n += unsigned(slot < missing_slot)  # A row without v is overwritten by the next one.
    return signed(n)


@helper
def _sweep(
    shared_u: Array,
    shared_v: Array,
    increments: Array,
    slot_totals: Array,
    block_totals: Array,
    bounds_u: Array,
    readings: Array,
) -> None:
    """Add the rows to the histogram, and record what each row reads before and after its group.

    A reading is two adjacent numbers: how many of the rows added so far are at least as high in v,
    and how many are at most as high. The first is stored negated, which saves an instruction.

    The histogram after one group is also the histogram before the next, so one loop takes the
    readings for both groups. They go to `readings[0]` after an even group and to `readings[1]`
    after an odd one. Of a row's two readings, the smaller is the one from before its group.

    `bounds_u[k]` receives the number of shared rows below level k of u.
    """
    # The inner loops run until the group changes, rather than for a known count. The compiler
    # would unroll a counted loop, and its branches would be mispredicted twice as often.
    one = unsigned(1)
    # The last row of `increments` is all zeros, and the first begins with (0, 1).
    block_vector = load(increments, unsigned((_N_BLOCKS - 1) * _N_BLOCKS), _N_BLOCKS)
    first_lane_only = broadcast(increments[1], 2) - load(increments, unsigned(0), 2)

    # Nothing comes before the first group, so its earlier readings are zero.
    end = unsigned(0)
    while shared_u[end] == 0:
        store(readings[1], end << one, first_lane_only - first_lane_only)
        end += one

    end = bounds_u[0] = unsigned(0)
    # Slots are read two ahead. Otherwise each read would wait for the address of the last store.
    next_slot, slot_after_next = unsigned(shared_v[0]), unsigned(shared_v[1])
    for group in range(unsigned(len(bounds_u) - 1)):
        # Add this group's rows to the histogram.
        i = end
        while shared_u[end] == group:
            slot = next_slot
            next_slot = slot_after_next
            slot_after_next = unsigned(shared_v[end + unsigned(2)])
            block_start = slot & ~unsigned(_BLOCK_SIZE - 1)
            slot_in_block = slot & unsigned(_BLOCK_SIZE - 1)
            totals = load(slot_totals, block_start, _BLOCK_SIZE)
            totals = totals + load(increments, slot_in_block * unsigned(_N_BLOCKS), _BLOCK_SIZE)
            store(slot_totals, block_start, totals)
            block = slot >> unsigned(_BLOCK_BITS)
            block_vector = block_vector + load(increments, block * unsigned(_N_BLOCKS), _N_BLOCKS)
            end += one
        store(block_totals, unsigned(0), block_vector)

        # Take the readings for this group and for the next one.
        next_group = group + one
        group_readings = readings[group & one]
        bounds_u[next_group] = end
        n_added = broadcast(bounds_u[next_group], 2) * first_lane_only
        while shared_u[i] <= next_group:
            slot = unsigned(shared_v[i])
            block = slot >> unsigned(_BLOCK_BITS)
            below_and_at_most = load(slot_totals, slot, 2) + broadcast(block_totals[block], 2)
            store(group_readings, i << one, below_and_at_most - n_added)
            i += one


@helper
def _compute_overlaps(
    shared_v: Array, n_below_slot: Array, n: int, readings: Array, overlaps: Array
) -> None:
    """Fill `overlaps[:, :n]` from the readings of `_sweep` and from the complete histogram."""
    even, odd, final = readings[0], readings[1], readings[2]
    to_count = overlaps.dtype.type
    for i in range(unsigned(n)):
        store(final, i << unsigned(1), load(n_below_slot, unsigned(shared_v[i]), 2))
    # This loop is kept apart from the look-ups above, so that the compiler can vectorise it.
    for i in range(unsigned(n)):
        first = i << unsigned(1)
        second = first + unsigned(1)
        at_least_even = to_count(-even[first])
        at_least_odd = to_count(-odd[first])
        overlaps[GG, i] = n - final[first] - min(at_least_even, at_least_odd)
        overlaps[LG, i] = max(at_least_even, at_least_odd)
        overlaps[GL, i] = final[second] - min(even[second], odd[second])
        overlaps[LL, i] = max(even[second], odd[second])


@kernel
def compute_rmi_levels(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    logs: Array,
    increments: Array,
    out: Array,
) -> None:
    """Fill `out`, of shape (5, n_pairs), for the assigned pairs.

    In each of them, v must have at most `MAX_LEVELS` levels. It is faster if pairs with the same u
    are adjacent. `increments` comes from `build_increments`, and the package's docstring describes
    the other arguments.
    """
    slot_totals = allocate_aligned(_BLOCK_SIZE * _N_BLOCKS, increments.dtype)
    block_totals = allocate_aligned(_N_BLOCKS, increments.dtype)
    # A multiple of 32 elements keeps every buffer on a cache line.
    buffer_size = (left.codes.shape[1] + LOG_PADDING) // 32 * 32 + 32
    buffers = allocate_aligned(9 * buffer_size, increments.dtype).reshape((9, buffer_size))
    readings = allocate_aligned(6 * buffer_size, increments.dtype).reshape((3, 2 * buffer_size))
    overlaps, sorted_codes_u = buffers[:4], buffers[4]
    shared_u, shared_v = buffers[5], buffers[6]
    bounds_u, bounds_v = buffers[7], buffers[8]

    slots = np.empty(right.codes.shape, np.uint16)
    for column_v in range(len(slots)):
        for row in range(unsigned(right.codes.shape[1])):
            slots[column_v, row] = _level_to_slot(right.codes[column_v, row])

    column_u = -1
    for pair in assigned:
        if column_u != pairs[0, pair]:
            column_u = pairs[0, pair]
            for position in range(unsigned(left.n_valid[column_u])):
                row = unsigned(left.order[column_u, position])
                sorted_codes_u[position] = left.codes[column_u, row]
        column_v = pairs[1, pair]
        n_levels_u, n_levels_v = left.n_levels[column_u], right.n_levels[column_v]
        missing_slot = signed(_level_to_slot(n_levels_v))
        order_u = left.order[column_u, : left.n_valid[column_u]]
        n = _gather_shared_rows(
            order_u, sorted_codes_u, slots[column_v], missing_slot, shared_u, shared_v
        )
        shared_u[n] = n_levels_u + 1  # This sentinel ends every loop in `_sweep`.

        for slot in range(unsigned(missing_slot + 1)):
            slot_totals[slot] = 0
        used_bounds_u = bounds_u[: n_levels_u + 1]
        _sweep(shared_u, shared_v, increments, slot_totals, block_totals, used_bounds_u, readings)

        # Merge the two tiers, so that `slot_totals` counts all the shared rows below each slot.
        for block in range(unsigned(missing_slot // _BLOCK_SIZE + 1)):
            start = block * unsigned(_BLOCK_SIZE)
            totals = load(slot_totals, start, _BLOCK_SIZE)
            store(slot_totals, start, totals + broadcast(block_totals[block], _BLOCK_SIZE))
        # If u has no values at all, `block_totals` was never written, so its counts are not used.
        for level in range(unsigned(n_levels_v + 1)):
            bounds_v[level] = slot_totals[_level_to_slot(level)] if n else 0

        _compute_overlaps(shared_v, slot_totals, n, readings, overlaps)
        for orientation in range(4):
            out[orientation, pair] = sum_logs(overlaps[orientation], n)
        marginals_u = sum_marginal_logs(bounds_u, n_levels_u, logs)
        marginals_v = sum_marginal_logs(bounds_v, n_levels_v, logs)
        convert_sums_to_rmi(out, pair, n, marginals_u, marginals_v)
