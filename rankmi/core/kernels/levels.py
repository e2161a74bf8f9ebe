"""Hundreds of levels: walk u a tie group at a time, counting over the levels of v.

The count of rows below a level has two digits. A level's slot picks one of 32 running totals in its
block, and the block has a total of its own; one vector addition raises each kind. A block's last
slot is left free, so that the counts below a level and up to it always lie side by side.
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

_BLOCK, _BLOCKS = 32, 64
MAX_LEVELS = (_BLOCK - 1) * _BLOCKS - 1  # of v


@functools.lru_cache(maxsize=2)
def build_increments(rows: int) -> Array:
    """Row d holds a 1 for each total that digit d lies below. Totals of 16 bits are faster."""
    return np.triu(
        np.ones((_BLOCKS, _BLOCKS), np.uint16 if rows < 2**16 - 1 else np.int32), 1
    ).ravel()


@inlined
def _slot(level: int) -> int:
    return np.uint32(level) + np.uint32(level) // np.uint32(_BLOCK - 1)  # type: ignore[return-value]


@helper
def _gather(order: Array, groups: Array, v: Array, gap: int, us: Array, vs: Array) -> int:
    """The levels of u and the slots of v, in u's order. Rows that lack v are overwritten."""
    end = unsigned(0)
    for step in range(unsigned(len(order))):
        slot = v[unsigned(order[step])]
        us[end], vs[end] = groups[step], slot
        end += unsigned(slot < gap)
    return signed(end)


@helper
def _sweep(
    us: Array, vs: Array, steps: Array, low: Array, high: Array, ends_u: Array, seen: Array
) -> None:
    """For each row, count those at least and at most as high: before its group, and through it.

    The totals after one group answer both for it and for the next, so one loop serves two groups.
    The answers go to the two lines of `seen` in turn; the smaller is the one from before. The first
    of each two is negated, which spares an instruction.
    Loops run until the group changes: a counted one is unrolled, and mispredicted twice as often.
    """
    one, end = unsigned(1), unsigned(0)
    top = load(steps, unsigned((_BLOCKS - 1) * _BLOCKS), _BLOCKS)
    only_first = broadcast(steps[1], 2) - load(steps, unsigned(0), 2)
    while us[end] == 0:
        store(seen[1], end << one, only_first - only_first)
        end += one
    end = ends_u[0] = unsigned(0)
    # Read two ahead, or each slot would wait for the address of the store before it.
    entering, following = unsigned(vs[0]), unsigned(vs[1])
    for group in range(unsigned(len(ends_u) - 1)):
        i = end
        while us[end] == group:
            slot, entering, following = entering, following, unsigned(vs[end + unsigned(2)])
            block, digit = slot & ~unsigned(_BLOCK - 1), slot & unsigned(_BLOCK - 1)
            store(
                low,
                block,
                load(low, block, _BLOCK) + load(steps, digit * unsigned(_BLOCKS), _BLOCK),
            )
            top = top + load(steps, (slot >> unsigned(5)) * unsigned(_BLOCKS), _BLOCKS)
            end += one
        store(high, unsigned(0), top)
        reach, answers = group + one, seen[group & one]
        ends_u[reach] = end
        passed = broadcast(ends_u[reach], 2) * only_first
        while us[i] <= reach:
            slot = unsigned(vs[i])
            counts = load(low, slot, 2) + broadcast(high[slot >> unsigned(5)], 2)
            store(answers, i << one, counts - passed)
            i += one


@helper
def _overlaps(vs: Array, low: Array, n: int, seen: Array, sizes: Array) -> None:
    """`low` holds the counts below each slot, over all the rows."""
    even, odd, whole, size = seen[0], seen[1], seen[2], sizes.dtype.type
    for i in range(unsigned(n)):
        store(whole, i << unsigned(1), load(low, unsigned(vs[i]), 2))
    for i in range(unsigned(n)):  # apart from the look-ups above, so that this vectorises
        first, second = i << unsigned(1), (i << unsigned(1)) + unsigned(1)
        above_even, above_odd = size(-even[first]), size(-odd[first])
        sizes[GG, i] = n - whole[first] - min(above_even, above_odd)
        sizes[LG, i] = max(above_even, above_odd)
        sizes[GL, i] = whole[second] - min(even[second], odd[second])
        sizes[LL, i] = max(even[second], odd[second])


@kernel
def compute_rmi_levels(
    left: RankedColumns,
    right: RankedColumns,
    pairs: Array,
    own: Array,
    logs: Array,
    steps: Array,
    out: Array,
) -> None:
    low, high = (
        allocate_aligned(_BLOCK * _BLOCKS, steps.dtype),
        allocate_aligned(_BLOCKS, steps.dtype),
    )
    room = (left.codes.shape[1] + LOG_PADDING) // 32 * 32 + 32
    work = allocate_aligned(9 * room, steps.dtype).reshape((9, room))
    seen = allocate_aligned(6 * room, steps.dtype).reshape((3, 2 * room))
    sizes, groups, us, vs, ends_u, ends_v = work[:4], work[4], work[5], work[6], work[7], work[8]
    slots = np.empty(right.codes.shape, np.uint16)
    for b in range(len(slots)):
        for row in range(unsigned(right.codes.shape[1])):
            slots[b, row] = _slot(right.codes[b, row])
    a = -1
    for pair in own:
        if a != pairs[0, pair]:
            a = pairs[0, pair]
            for step in range(unsigned(left.n_valid[a])):
                groups[step] = left.codes[a, unsigned(left.order[a, step])]
        b = pairs[1, pair]
        levels_u, levels_v = left.n_levels[a], right.n_levels[b]
        gap = signed(_slot(levels_v))
        n = _gather(left.order[a, : left.n_valid[a]], groups, slots[b], gap, us, vs)
        us[n] = levels_u + 1  # ends every loop
        for slot in range(unsigned(gap + 1)):
            low[slot] = 0
        _sweep(us, vs, steps, low, high, ends_u[: levels_u + 1], seen)
        for block in range(unsigned(gap // _BLOCK + 1)):
            start = block * unsigned(_BLOCK)
            store(low, start, load(low, start, _BLOCK) + broadcast(high[block], _BLOCK))
        for level in range(unsigned(levels_v + 1)):
            ends_v[level] = low[_slot(level)] if n else 0
        _overlaps(vs, low, n, seen, sizes)
        for side in range(4):
            out[side, pair] = sum_logs(sizes[side], n)
        convert_sums_to_rmi(
            out,
            pair,
            n,
            sum_marginal_logs(ends_u, levels_u, logs),
            sum_marginal_logs(ends_v, levels_v, logs),
        )
