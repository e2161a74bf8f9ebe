"""The RMI route for columns with large tie groups, such as the rounded values of a long table.

For columns u and v, RMI needs four overlaps for each row. GL is the number of shared rows that are
at least as high (G) in u and at most as high (L) in v, and GG, LL and LG follow the same pattern.

The route sweeps through the rows in the order of u, one tie group at a time, and adds each row to
a cumulative histogram of the levels of v. Each row reads the histogram at its own level of v twice:
before its group is added, and afterwards.

    LL = the number at most as high in v, once its group has been added
    LG = the number at least as high in v, once its group has been added
    GL = the total number at most as high in v, minus that number before its group was added
    GG = the total number at least as high in v, minus that number before its group was added

The histogram has two tiers. Each level has a slot, and the slots lie in blocks of 32.

- `slot_totals` counts the rows in lower slots of the same block. Adding a row to it takes one
  vector addition. The last slot of each block is left unused, so that the counts below a level and
  up to it are always adjacent in one block, and one load fetches both.
- `block_totals` counts the rows in lower blocks. Nothing reads it while a group is being added, so
  it is accumulated from the sizes of the blocks only once for each group.

A group with several rows for each level of v, such as the zeros of a sparse column, is first
counted by level. All its rows in one level have the same overlaps, so each level is read only once.

The histogram's size depends on the levels and not on the rows, so it stays in the processor's
cache. The only scattered reads are those that list the slots of v in the order of u.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.bounds import find_level_bounds
from rankmi.core.kernels.columns import RankedColumns, build_log_table
from rankmi.core.kernels.counter import allocate_aligned
from rankmi.core.kernels.jit import helper, inlined, kernel, signed, unsigned
from rankmi.core.kernels.lanes import broadcast, load, running_sum, store, to_int32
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
_LEVELS_PER_BLOCK = _BLOCK_SIZE - 1
_MAX_SLOTS = 2**16

# This limit applies to v alone. One slot is kept for the code of missing values.
MAX_LEVELS = _MAX_SLOTS // _BLOCK_SIZE * _LEVELS_PER_BLOCK - 1

_N_LANES = 8
_FIRST_LANE_ONLY = np.array([1, 0], np.int32)
# Logarithms are summed whenever this many rows have been read, while the readings are still cached.
_ROWS_PER_BATCH = 1024
# A group is counted by level if it has more than this many rows for each slot.
_MAX_ROWS_PER_SLOT = 3

# Its arrays are `slot_totals`, `block_sizes` and `block_totals`; then the number of all the shared
# rows below each slot; and then scratch space, for the number of one group's rows in each slot.
Histogram = tuple[Array, Array, Array, Array, Array]


def run_route(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    level_sizes: tuple[Array, Array],
    out: Array,
) -> None:
    """Fill `out`, of shape (5, n_pairs), for the assigned pairs.

    In each of them, v must have at most `MAX_LEVELS` levels. The package's docstring describes the
    arguments.
    """
    # Pairs with the same v are made adjacent, so that its slots are found only once.
    assigned = assigned[np.argsort(pairs[1, assigned], kind="stable")]
    # Row d of `increments` holds a 1 for each total above d, so adding it to a block records one
    # row in slot d. It also sets the data type of the totals, which is faster if it is narrow.
    dtype = np.int32 if _may_have_crowded_block(right) else np.uint16
    increments = np.triu(np.ones((_BLOCK_SIZE, _BLOCK_SIZE), dtype), 1).ravel()
    logs = build_log_table(left.n_rows)
    compute_rmi_levels(left, right, pairs, assigned, logs, level_sizes, increments, out)


def _may_have_crowded_block(columns: RankedColumns) -> bool:
    """Return False only if 16 bits can count the rows of every block, in every column."""
    if columns.n_rows < 2**16:
        return False
    # A block of 2**16 rows would hold two successive ones of these evenly spaced sorted rows.
    sampled_codes = np.take_along_axis(columns.codes, columns.order[:, :: 2**15], axis=1)
    blocks = sampled_codes // _LEVELS_PER_BLOCK
    return bool((blocks[:, 1:] == blocks[:, :-1]).any())


@inlined
def _level_to_slot(level: int) -> int:
    """Return a level's slot in the histogram, skipping the last slot of each block."""
    return np.uint32(level) + np.uint32(level) // np.uint32(_LEVELS_PER_BLOCK)  # type: ignore[return-value]


@helper
def _list_all_slots(order_u: Array, slots_v: Array, shared_slots: Array) -> None:
    """List the slots of v in the order of u, where v has no missing values."""
    for position in range(unsigned(len(order_u))):
        shared_slots[position] = slots_v[unsigned(order_u[position])]


@helper
def _list_shared_slots(
    order_u: Array, slots_v: Array, missing_slot: int, shared_slots: Array
) -> None:
    """List the slots of v in the order of u, leaving out the rows in which v is missing."""
    n = unsigned(0)
    for position in range(unsigned(len(order_u))):
        slot = slots_v[unsigned(order_u[position])]
        shared_slots[n] = slot
        n += unsigned(slot < missing_slot)  # A row without v is overwritten by the next one.


@helper
def _add_logs(
    readings: Array, n: int, overlaps: Array, out: Array, pair: int, first: int, second: int
) -> None:
    """Add the logarithms of `n` readings to the sums of the orientations `first` and `second`."""
    at_least, at_most = overlaps[0], overlaps[1]
    for i in range(unsigned(n)):
        at_least[i] = -readings[i + i]
        at_most[i] = readings[i + i + unsigned(1)]
    out[first, pair] += sum_logs(at_least, n)
    out[second, pair] += sum_logs(at_most, n)


@helper
def _accumulate_blocks(block_sizes: Array, block_totals: Array) -> None:
    """Set `block_totals` to the number of rows in lower blocks."""
    running_total = broadcast(np.int32(0), _N_LANES)
    for block in range(0, len(block_sizes), _N_LANES):
        sizes = load(block_sizes, unsigned(block), _N_LANES)
        running_total = running_sum(sizes, running_total)
        store(block_totals, unsigned(block), running_total - sizes)


@helper
def _add_large_group(
    slots: Array, n_before: int, n: int, histogram: Histogram, logs: Array, out: Array, pair: int
) -> None:
    """Add one group to the histogram, and its logarithms to `out`, a level at a time."""
    slot_totals, block_sizes, block_totals, n_below_slot, group_sizes = histogram
    for slot in range(len(block_sizes) * _BLOCK_SIZE):
        group_sizes[unsigned(slot)] = 0
    for row_slot in slots:
        group_sizes[unsigned(row_slot)] += 1

    gg = ll = gl = lg = 0.0
    n_after = n_before + len(slots)
    in_lower_slots = signed(0)  # This counts the rows of the group alone.
    for block in range(len(block_sizes)):
        in_lower_blocks = in_lower_slots
        for slot in range(block * _BLOCK_SIZE, (block + 1) * _BLOCK_SIZE):
            below = block_totals[block] + slot_totals[slot]
            slot_totals[slot] += in_lower_slots - in_lower_blocks
            size = signed(group_sizes[slot])
            if size:
                at_most = block_totals[block] + slot_totals[slot + 1]
                gg += size * logs[n - n_below_slot[slot] - (n_before - below)]
                gl += size * logs[n_below_slot[slot + 1] - at_most]
                lg += size * logs[n_after - below - in_lower_slots]
                in_lower_slots += size
                ll += size * logs[at_most + in_lower_slots]
        block_sizes[block] += in_lower_slots - in_lower_blocks
    _accumulate_blocks(block_sizes, block_totals)
    out[GG, pair] += gg
    out[LL, pair] += ll
    out[GL, pair] += gl
    out[LG, pair] += lg


@helper
def _sweep(
    slots: Array,
    bounds_u: Array,
    increments: Array,
    histogram: Histogram,
    buffers: Array,
    logs: Array,
    out: Array,
    pair: int,
) -> None:
    """Put the four sums of ln(overlap) in `out[:4, pair]`.

    `slots` holds the shared rows' slots in the order of u. A reading is two adjacent numbers: how
    many rows are at least as high in v, and how many are at most as high. The first is negated, so
    that both come from one vector addition.
    """
    slot_totals, block_sizes, block_totals, n_below_slot, _ = histogram
    before, after, overlaps = buffers[0], buffers[1], buffers[2:]
    one = unsigned(1)
    n = signed(bounds_u[-1])
    first_lane_only = load(_FIRST_LANE_ONLY, unsigned(0), 2)
    max_group_size = unsigned(_MAX_ROWS_PER_SLOT * len(block_sizes) * _BLOCK_SIZE)
    out[GG, pair] = out[LL, pair] = out[GL, pair] = out[LG, pair] = 0.0

    n_read = unsigned(0)  # The rows whose readings wait in the buffers.
    for group in range(unsigned(len(bounds_u) - 1)):
        start, end = unsigned(bounds_u[group]), unsigned(bounds_u[group + one])
        if end - start > max_group_size:
            _add_large_group(slots[start:end], signed(start), n, histogram, logs, out, pair)
        else:
            offset = n_read - start  # It leads from a row's position to its place in the buffers.
            n_read += end - start

            # Count among the rows that are still to be added, this group included.
            n_to_come = broadcast(np.int32(n - signed(start)), 2) * first_lane_only
            for i in range(start, end):
                slot = unsigned(slots[i])
                added = to_int32(load(slot_totals, slot, 2))
                added = added + broadcast(block_totals[slot >> unsigned(_BLOCK_BITS)], 2)
                store(before, (i + offset) << one, load(n_below_slot, slot, 2) - added - n_to_come)

            # Add the group's rows.
            for i in range(start, end):
                slot = unsigned(slots[i])
                block_start = slot & ~unsigned(_BLOCK_SIZE - 1)
                increments_start = (slot - block_start) << unsigned(_BLOCK_BITS)
                totals = load(slot_totals, block_start, _BLOCK_SIZE)
                totals = totals + load(increments, increments_start, _BLOCK_SIZE)
                store(slot_totals, block_start, totals)
                block_sizes[slot >> unsigned(_BLOCK_BITS)] += 1
            _accumulate_blocks(block_sizes, block_totals)

            # Count among the rows that have been added.
            n_added = broadcast(np.int32(end), 2) * first_lane_only
            for i in range(start, end):
                slot = unsigned(slots[i])
                added = to_int32(load(slot_totals, slot, 2))
                added = added + broadcast(block_totals[slot >> unsigned(_BLOCK_BITS)], 2)
                store(after, (i + offset) << one, added - n_added)

        if n_read >= _ROWS_PER_BATCH or signed(end) == n:
            _add_logs(before, signed(n_read), overlaps, out, pair, signed(GG), signed(GL))
            _add_logs(after, signed(n_read), overlaps, out, pair, signed(LG), signed(LL))
            n_read = unsigned(0)


@kernel
def compute_rmi_levels(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    assigned: Array,
    logs: Array,
    level_sizes: tuple[Array, Array],
    increments: Array,
    out: Array,
) -> None:
    """Do the work of `run_route`, with the arrays that it has prepared."""
    n_rows = left.codes.shape[1]
    slots_v = np.empty(n_rows, np.uint16)
    shared_slots = np.empty(n_rows + 1, np.uint16)
    bounds_u = np.empty(level_sizes[0].shape[1] + 1, np.int32)
    bounds_v = np.empty(level_sizes[1].shape[1] + 1, np.int32)
    n_below_slot = np.empty(_MAX_SLOTS, np.int32)
    group_sizes = np.empty(_MAX_SLOTS, np.int32)
    slot_totals = allocate_aligned(_MAX_SLOTS, increments.dtype)
    # A batch ends with a whole tie group, and each of its rows has two readings.
    max_batch = min(_ROWS_PER_BATCH + _MAX_ROWS_PER_SLOT * _MAX_SLOTS, n_rows)
    buffers = np.empty((4, 2 * max_batch + LOG_PADDING), np.int32)
    block_arrays = np.empty((2, _MAX_SLOTS // _BLOCK_SIZE), np.int32)

    column_v = -1
    for pair in assigned:
        if column_v != pairs[1, pair]:
            column_v = pairs[1, pair]
            v = right.codes[column_v]
            for row in range(unsigned(n_rows)):
                slots_v[row] = _level_to_slot(v[row])
        column_u = pairs[0, pair]
        u, v = left.codes[column_u], right.codes[column_v]
        order_u, order_v = left.order[column_u], right.order[column_v]
        n_levels_u, n_levels_v = left.n_levels[column_u], right.n_levels[column_v]
        n_valid_u, n_valid_v = left.n_valid[column_u], right.n_valid[column_v]
        sizes_u, sizes_v = level_sizes[0][column_u], level_sizes[1][column_v]
        find_level_bounds(u, order_u, n_levels_u, sizes_u, order_v[n_valid_v:], bounds_u)
        find_level_bounds(v, order_v, n_levels_v, sizes_v, order_u[n_valid_u:], bounds_v)

        missing_slot = signed(_level_to_slot(n_levels_v))
        if n_valid_v == n_rows:
            _list_all_slots(order_u[:n_valid_u], slots_v, shared_slots)
        else:
            _list_shared_slots(order_u[:n_valid_u], slots_v, missing_slot, shared_slots)

        # Start from an empty histogram, whose blocks fill a whole number of vectors.
        n_blocks = (missing_slot // _BLOCK_SIZE // _N_LANES + 1) * _N_LANES
        block_sizes, block_totals = block_arrays[0, :n_blocks], block_arrays[1]
        for block in range(unsigned(n_blocks)):
            block_sizes[block] = block_totals[block] = 0
        for slot in range(unsigned(n_blocks * _BLOCK_SIZE)):
            slot_totals[slot] = 0
        for level in range(unsigned(n_levels_v)):
            store(n_below_slot, unsigned(_level_to_slot(level)), load(bounds_v, level, 2))

        histogram = slot_totals, block_sizes, block_totals, n_below_slot, group_sizes
        used_bounds_u = bounds_u[: n_levels_u + 1]
        _sweep(shared_slots, used_bounds_u, increments, histogram, buffers, logs, out, pair)
        marginals_u = sum_marginal_logs(bounds_u, n_levels_u, logs)
        marginals_v = sum_marginal_logs(bounds_v, n_levels_v, logs)
        convert_sums_to_rmi(out, pair, signed(bounds_u[n_levels_u]), marginals_u, marginals_v)
