"""Hundreds of levels: walk u a tie group at a time, counting over the levels of v.

The count of rows below a level has two digits. A level's low five bits pick one of 32 running
totals in its block, and the others pick the block; one vector addition raises each kind.
"""

import numpy as np

from rankmi.kernels.columns import Array, Columns
from rankmi.kernels.counter import aligned
from rankmi.kernels.jit import helper, index, kernel, signed
from rankmi.kernels.lanes import load, store
from rankmi.kernels.sums import GG, GL, LG, LL, LOG_PADDING, finish, log_sum, margins

_BLOCK, _BLOCKS = 32, 64
MOST_LEVELS = _BLOCK * _BLOCKS - 1  # of v


def steps_for(rows: int) -> Array:
    """Row d holds a 1 for each total that digit d lies below. Totals of 16 bits are faster."""
    return np.triu(
        np.ones((_BLOCKS, _BLOCKS), np.uint16 if rows < 2**16 - 1 else np.int32), 1
    ).ravel()


@helper
def _rows_below(level: int, low: Array, high: Array) -> int:
    return signed(low[level]) + signed(high[level >> index(5)])


@helper
def _gather(order: Array, groups: Array, v: Array, levels: int, us: Array, vs: Array) -> int:
    """The levels of u and of v, in u's order. Rows that lack v are overwritten."""
    end = index(0)
    for step in range(index(len(order))):
        level = v[index(order[step])]
        us[end], vs[end] = groups[step], level
        end += index(level < levels)
    return signed(end)


@helper
def _sweep(
    us: Array, vs: Array, steps: Array, low: Array, high: Array, ends_u: Array, seen: Array
) -> None:
    """For each row, count those at least and at most as high: before its group, and through it.

    The totals after one group answer both for it and for the next, so one loop serves two groups.
    The answers go to the two halves of `seen` in turn; the smaller is the one from before.
    Loops run until the group changes: a counted one is unrolled, and mispredicted twice as often.
    """
    one, end = index(1), index(0)
    top = load(steps, index((_BLOCKS - 1) * _BLOCKS), _BLOCKS)
    while us[end] == 0:
        seen[2, end] = seen[3, end] = 0
        end += one
    end = ends_u[0] = index(0)
    # Read two ahead, or each level would wait for the address of the store before it.
    entering, following = index(vs[0]), index(vs[1])
    for group in range(index(len(ends_u) - 1)):
        i = end
        while us[end] == group:
            level, entering, following = entering, following, index(vs[end + index(2)])
            block, digit = level & ~index(_BLOCK - 1), level & index(_BLOCK - 1)
            store(
                low, block, load(low, block, _BLOCK) + load(steps, digit * index(_BLOCKS), _BLOCK)
            )
            top = top + load(steps, (level >> index(5)) * index(_BLOCKS), _BLOCKS)
            end += one
        store(high, index(0), top)
        ends_u[group + one], half = end, (group & one) << one
        reach = group + one
        while us[i] <= reach:
            level = index(vs[i])
            seen[half, i] = signed(end) - _rows_below(level, low, high)
            seen[half + one, i] = _rows_below(level + one, low, high)
            i += one


@helper
def _overlaps(vs: Array, ends_v: Array, n: int, seen: Array, sizes: Array) -> None:
    for i in range(index(n)):
        level = index(vs[i])
        sizes[GG, i], sizes[GL, i] = ends_v[level], ends_v[level + index(1)]
    for i in range(index(n)):  # apart from the look-ups above, so that these vectorise
        sizes[GG, i] = n - sizes[GG, i] - min(seen[0, i], seen[2, i])
        sizes[LG, i] = max(seen[0, i], seen[2, i])
    for i in range(index(n)):
        sizes[GL, i] -= min(seen[1, i], seen[3, i])
        sizes[LL, i] = max(seen[1, i], seen[3, i])


@kernel
def level_pairs(
    left: Columns, right: Columns, pairs: Array, own: Array, logs: Array, steps: Array, out: Array
) -> None:
    low, high = aligned(_BLOCK * _BLOCKS, steps.dtype), aligned(_BLOCKS, steps.dtype)
    room = (left.codes.shape[1] + LOG_PADDING) // 32 * 32 + 32
    work = aligned(13 * room, steps.dtype).reshape((13, room))
    sizes, seen, groups = work[:4], work[4:8], work[8]
    us, vs, ends_u, ends_v = work[9], work[10], work[11], work[12]
    a = -1
    for pair in own:
        if a != pairs[0, pair]:
            a = pairs[0, pair]
            for step in range(index(left.filled[a])):
                groups[step] = left.codes[a, index(left.order[a, step])]
        b = pairs[1, pair]
        levels_u, levels_v = left.levels[a], right.levels[b]
        n = _gather(left.order[a, : left.filled[a]], groups, right.codes[b], levels_v, us, vs)
        us[n] = levels_u + 1  # ends every loop
        for level in range(index(levels_v + 1)):
            low[level] = 0
        _sweep(us, vs, steps, low, high, ends_u[: levels_u + 1], seen)
        for level in range(index(levels_v + 1)):
            ends_v[level] = _rows_below(level, low, high) if n else 0
        _overlaps(vs, ends_v, n, seen, sizes)
        for side in range(4):
            out[side, pair] = log_sum(sizes[side], n)
        finish(out, pair, n, margins(ends_u, levels_u, logs), margins(ends_v, levels_v, logs))
