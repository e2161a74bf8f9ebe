"""Rank a long column with few distinct values, by sorting only those values.

`number_distinct` finds the distinct values with a hash table. The caller sorts them, and
`sort_by_codes` then orders the rows with a counting sort. Both take time in proportion to the rows.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.jit import kernel, unsigned

# Multiplying by 2**64 divided by the golden ratio spreads regular keys evenly over the top bits.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_EMPTY = -1


@kernel
def number_distinct(keys: Array, slot_bits: int, first_rows: Array, numbers: Array) -> int:
    """Number the distinct keys as they appear, and return how many there are.

    `numbers` receives each row's number, and `first_rows` the first row that has each number. If
    there are more distinct keys than `first_rows` can hold, this gives up and returns -1. The hash
    table has 2**slot_bits slots, which must be more than that.
    """
    slots = np.empty(1 << slot_bits, np.int32)
    for slot in range(unsigned(len(slots))):
        slots[slot] = _EMPTY
    distinct_keys = np.empty(len(first_rows), np.uint64)
    last_slot = unsigned(len(slots) - 1)
    n_distinct = 0
    for row in range(unsigned(len(keys))):
        key = keys[row]
        # A float's top bits matter most, so they are first mixed into the lower ones.
        slot = (key ^ (key >> unsigned(32))) * _HASH_MULTIPLIER >> unsigned(64 - slot_bits)
        while slots[slot] != _EMPTY and distinct_keys[unsigned(slots[slot])] != key:
            slot = (slot + unsigned(1)) & last_slot
        if slots[slot] == _EMPTY:
            if n_distinct == len(first_rows):
                return -1
            slots[slot] = n_distinct
            distinct_keys[n_distinct] = key
            first_rows[n_distinct] = row
            n_distinct += 1
        numbers[row] = slots[slot]
    return n_distinct


@kernel
def sort_by_codes(code_by_number: Array, next_free: Array, codes: Array, order: Array) -> None:
    """Replace the numbers in `codes` by their codes, and fill `order` with the rows in that order.

    `next_free` must hold a zero for each code, and one more.
    """
    for row in range(unsigned(len(codes))):
        code = unsigned(code_by_number[unsigned(codes[row])])
        codes[row] = code
        next_free[code + unsigned(1)] += 1
    for code in range(1, len(next_free)):
        next_free[code] += next_free[code - 1]
    for row in range(unsigned(len(codes))):
        code = unsigned(codes[row])
        position = unsigned(next_free[code])
        next_free[code] = position + unsigned(1)
        order[position] = row
