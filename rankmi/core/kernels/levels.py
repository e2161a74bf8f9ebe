"""Hundreds of levels: walk u a tie group at a time, counting over the levels of v.

The count of rows below a level has two digits. A level's slot picks one of 32 running totals in its
block, and the block has a total of its own; one vector addition raises each kind. A block's last
slot is left free, so that the counts below a level and up to it always lie side by side.
"""

import functools

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import Columns
from rankmi.core.kernels.counter import aligned
from rankmi.core.kernels.jit import helper, index, inlined, kernel, signed
from rankmi.core.kernels.lanes import load, repeated, store
from rankmi.core.kernels.sums import GG, GL, LG, LL, LOG_PADDING, finish, log_sum, margins

_BLOCK, _BLOCKS = 32, 64
MOST_LEVELS = (_BLOCK - 1) * _BLOCKS - 1  # of v


@functools.lru_cache(maxsize=2)
def steps_for(rows: int) -> Array:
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
    end = index(0)
    for step in range(index(len(order))):
        slot = v[index(order[step])]
        us[end], vs[end] = groups[step], slot
        end += index(slot < gap)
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
    one, end = index(1), index(0)
    top = load(steps, index((_BLOCKS - 1) * _BLOCKS), _BLOCKS)
    only_first = repeated(steps[1], 2) - load(steps, index(0), 2)
    while us[end] == 0:
        store(seen[1], end << one, only_first - only_first)
        end += one
    end = ends_u[0] = index(0)
    # Read two ahead, or each slot would wait for the address of the store before it.
    entering, following = index(vs[0]), index(vs[1])
    for group in range(index(len(ends_u) - 1)):
        i = end
        while us[end] == group:
            slot, entering, following = entering, following, index(vs[end + index(2)])
            block, digit = slot & ~index(_BLOCK - 1), slot & index(_BLOCK - 1)
            store(
                low, block, load(low, block, _BLOCK) + load(steps, digit * index(_BLOCKS), _BLOCK)
            )
            top = top + load(steps, (slot >> index(5)) * index(_BLOCKS), _BLOCKS)
            end += one
        store(high, index(0), top)
        reach, answers = group + one, seen[group & one]
        ends_u[reach] = end
        passed = repeated(ends_u[reach], 2) * only_first
        while us[i] <= reach:
            slot = index(vs[i])
            counts = load(low, slot, 2) + repeated(high[slot >> index(5)], 2)
            store(answers, i << one, counts - passed)
            i += one


@helper
def _overlaps(vs: Array, low: Array, n: int, seen: Array, sizes: Array) -> None:
    """`low` holds the counts below each slot, over all the rows."""
    even, odd, whole, size = seen[0], seen[1], seen[2], sizes.dtype.type
    for i in range(index(n)):
        store(whole, i << index(1), load(low, index(vs[i]), 2))
    for i in range(index(n)):  # apart from the look-ups above, so that this vectorises
        first, second = i << index(1), (i << index(1)) + index(1)
        above_even, above_odd = size(-even[first]), size(-odd[first])
        sizes[GG, i] = n - whole[first] - min(above_even, above_odd)
        sizes[LG, i] = max(above_even, above_odd)
        sizes[GL, i] = whole[second] - min(even[second], odd[second])
        sizes[LL, i] = max(even[second], odd[second])


@kernel
def level_pairs(
    left: Columns, right: Columns, pairs: Array, own: Array, logs: Array, steps: Array, out: Array
) -> None:
    low, high = aligned(_BLOCK * _BLOCKS, steps.dtype), aligned(_BLOCKS, steps.dtype)
    room = (left.codes.shape[1] + LOG_PADDING) // 32 * 32 + 32
    work = aligned(9 * room, steps.dtype).reshape((9, room))
    seen = aligned(6 * room, steps.dtype).reshape((3, 2 * room))
    sizes, groups, us, vs, ends_u, ends_v = work[:4], work[4], work[5], work[6], work[7], work[8]
    slots = np.empty(right.codes.shape, np.uint16)
    for b in range(len(slots)):
        for row in range(index(right.codes.shape[1])):
            slots[b, row] = _slot(right.codes[b, row])
    a = -1
    for pair in own:
        if a != pairs[0, pair]:
            a = pairs[0, pair]
            for step in range(index(left.filled[a])):
                groups[step] = left.codes[a, index(left.order[a, step])]
        b = pairs[1, pair]
        levels_u, levels_v = left.levels[a], right.levels[b]
        gap = signed(_slot(levels_v))
        n = _gather(left.order[a, : left.filled[a]], groups, slots[b], gap, us, vs)
        us[n] = levels_u + 1  # ends every loop
        for slot in range(index(gap + 1)):
            low[slot] = 0
        _sweep(us, vs, steps, low, high, ends_u[: levels_u + 1], seen)
        for block in range(index(gap // _BLOCK + 1)):
            start = block * index(_BLOCK)
            store(low, start, load(low, start, _BLOCK) + repeated(high[block], _BLOCK))
        for level in range(index(levels_v + 1)):
            ends_v[level] = low[_slot(level)] if n else 0
        _overlaps(vs, low, n, seen, sizes)
        for side in range(4):
            out[side, pair] = log_sum(sizes[side], n)
        finish(out, pair, n, margins(ends_u, levels_u, logs), margins(ends_v, levels_v, logs))
