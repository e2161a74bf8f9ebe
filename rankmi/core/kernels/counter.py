"""For each item of a permutation, count the earlier items that are smaller.

An item's bits are read as digits. The lowest six pick a bit in a word, counted by one popcount.
Each four above them pick one of 16 running totals, all raised by one vector addition.
"""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.jit import allocator, helper, signed, unsigned
from rankmi.core.kernels.lanes import load, popcount, store

PADDING = 16  # spare items after each array, for vector loads and for reading ahead
_RUN = 65_535
CounterBuffers = tuple[Array, Array, Array, Array]

# Row d holds a 1 for each of the 16 totals that an item with digit d lies below.
_STEPS = np.triu(np.ones((16, 16), np.int32), 1).ravel()
_SHORT_STEPS = _STEPS.astype(np.uint16)


@allocator
def allocate_aligned(size: int, dtype: Any) -> Array:
    """Starts on a cache line: a vector store across two lines stalls the load that follows."""
    spare = np.empty(size + 64, dtype)
    start = ((unsigned(0) - unsigned(spare.ctypes.data)) & unsigned(63)) // unsigned(spare.itemsize)
    return spare[start : start + unsigned(size)]


@allocator
def allocate_counter(rows: int) -> CounterBuffers:
    words = max(rows, 1 << 14) // 64 + 16
    totals = allocate_aligned(words + 16, np.uint16)
    return (
        allocate_aligned(words, np.uint64),
        totals[16:],
        totals[:16],
        allocate_aligned(words, np.int32),
    )


@helper
def count_smaller(items: Array, n: int, counter: CounterBuffers, out: Array) -> None:
    """`out[i]` = how many of `items[:i]` are below `items[i]`, for a permutation of 0..n-1."""
    words, low, high, carried = counter
    bits = 1
    while (1 << bits) < n:
        bits += 1
    # Short columns are spread over 14 bits: updates to one address would wait for each other.
    spread, top_shift = unsigned(max(14 - bits, 0)), unsigned(max(bits, 14) - 4)
    for word in range(unsigned((n << signed(spread)) // 64 + 16) & ~unsigned(15)):
        words[word] = 0
        low[word] = 0

    # The top level stays in a register, and items are read two ahead: together 35% faster.
    # Its totals have 16 bits, another 10%, so they are emptied into `carried` before they fill.
    for lane in range(unsigned(16)):
        carried[lane] = 0
    for start in range(0, n, _RUN):
        run = range(unsigned(start), unsigned(min(start + _RUN, n)))
        top = load(_SHORT_STEPS, unsigned(240), 16)
        item, following = unsigned(items[start]) << spread, unsigned(items[start + 1]) << spread
        for i in run:
            ahead = unsigned(items[i + unsigned(2)]) << spread
            store(high, unsigned(0), top)
            word, bit, digit = (
                item >> unsigned(6),
                unsigned(1) << (item & unsigned(63)),
                item >> top_shift,
            )
            group = word & ~unsigned(15)
            seen, totals = words[word], load(low, group, 16)
            count = (
                popcount(seen & (bit - unsigned(1))) + unsigned(low[word]) + unsigned(high[digit])
            )
            words[word] = seen | bit
            store(low, group, totals + load(_SHORT_STEPS, (word & unsigned(15)) << unsigned(4), 16))
            top = top + load(_SHORT_STEPS, digit << unsigned(4), 16)
            out[i] = count
            item, following = following, ahead
        if start:
            for i in run:
                out[i] += carried[unsigned(items[i]) >> top_shift]
        store(high, unsigned(0), top)
        for lane in range(unsigned(16)):
            carried[lane] += high[lane]

    for shift in range(10, bits - 4, 4):
        _add_level(items, n, unsigned(shift), unsigned(min(4, bits - 4 - shift)), carried, out)


@helper
def _add_level(items: Array, n: int, shift: Any, width: Any, totals: Array, out: Array) -> None:
    """Add the smaller items that first differ in the `width` bits from `shift` up."""
    for place in range(((unsigned(n) >> (shift + width)) + unsigned(1)) << unsigned(4)):
        totals[place] = 0
    mask = (unsigned(1) << width) - unsigned(1)
    for i in range(unsigned(n)):
        item = unsigned(items[i]) >> shift
        group, digit = (item >> width) << unsigned(4), item & mask
        count = totals[group + digit]
        store(totals, group, load(totals, group, 16) + load(_STEPS, digit << unsigned(4), 16))
        out[i] += count
