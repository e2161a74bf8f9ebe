"""For each item of a permutation, count the earlier items that are smaller.

This is the inner loop of the `untied` and `tied` routes. A Fenwick tree would do the same job with
one update for each bit of an item. Here the tree has 16 branches at each node, and one vector
addition updates a whole node.

An item's bits are read as digits. A smaller item has the same leading digits, followed by one digit
that is lower, so the count is a sum of one term for each digit:

- Bits 0 to 5 select one bit of a 64-bit word, in which the items seen so far are marked. The term
  is the number of marks below that bit, which is one population count.
- Each higher digit has up to four bits, and selects one of the 16 running totals in a node.
  Total d counts the items seen so far that reached this node with a digit below d.

The main loop handles the word, the low digit (bits 6 to 9) and the top digit (the four highest
bits). Those cover 14 bits, or 16,384 items. Each middle digit of a longer permutation takes one
more pass.
"""

from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.jit import allocator, helper, signed, unsigned
from rankmi.core.kernels.lanes import load, popcount, store

PADDING = 16  # The spare elements after each array, for vector loads and for reading ahead.
_MAIN_LOOP_BITS = 14
_CHUNK_SIZE = 65_535  # This many items cannot overflow a 16-bit total.

# The 64-bit words, the low digit's totals, the top digit's totals, and 32-bit scratch totals.
CounterBuffers = tuple[Array, Array, Array, Array]

# A flattened 16 x 16 matrix. Row d is added to a node when an item with digit d arrives: it holds
# a 1 for each total above d. The last row is therefore all zeros.
_INCREMENTS_32 = np.triu(np.ones((16, 16), np.int32), 1).ravel()
_INCREMENTS_16 = _INCREMENTS_32.astype(np.uint16)
_ZERO_ROW_START = 15 * 16


@allocator
def allocate_aligned(size: int, dtype: Any) -> Array:
    """Return an uninitialised array of shape (size,) that starts on a 64-byte cache line.

    A vector store that straddles two cache lines would stall the load that follows it.
    """
    buffer = np.empty(size + 64, dtype)
    bytes_to_boundary = (unsigned(0) - unsigned(buffer.ctypes.data)) & unsigned(63)
    start = bytes_to_boundary // unsigned(buffer.itemsize)
    return buffer[start : start + unsigned(size)]


@allocator
def allocate_counter(n_rows: int) -> CounterBuffers:
    """Return the buffers that `count_smaller` needs for a permutation of up to `n_rows` items."""
    n_words = max(n_rows, 1 << _MAIN_LOOP_BITS) // 64 + 16
    totals = allocate_aligned(n_words + 16, np.uint16)
    words = allocate_aligned(n_words, np.uint64)
    scratch = allocate_aligned(n_words, np.int32)
    return words, totals[16:], totals[:16], scratch


@helper
def count_smaller(items: Array, n: int, counter: CounterBuffers, out: Array) -> None:
    """Set `out[i]` to the number of `items[:i]` that are smaller than `items[i]`, for each i < n.

    `items[:n]` must be a permutation of 0 to n - 1, followed by padding.
    """
    words, low_totals, top_totals, scratch = counter
    n_bits = 1
    while (1 << n_bits) < n:
        n_bits += 1
    # The items of a short permutation are shifted left to fill 14 bits. Otherwise most updates
    # would go to the same few addresses, and wait for each other.
    spread = unsigned(max(_MAIN_LOOP_BITS - n_bits, 0))
    top_shift = unsigned(max(n_bits, _MAIN_LOOP_BITS) - 4)
    for word in range(unsigned((n << signed(spread)) // 64 + 16) & ~unsigned(15)):
        words[word] = 0
        low_totals[word] = 0

    # The top node stays in a register, and items are read two ahead. Together these are 35% faster.
    # Totals of 16 bits gain another 10%. So that the top node cannot overflow, it starts from zero
    # in each chunk, while `scratch` carries the totals of the earlier chunks.
    for digit in range(unsigned(16)):
        scratch[digit] = 0
    for start in range(0, n, _CHUNK_SIZE):
        chunk = range(unsigned(start), unsigned(min(start + _CHUNK_SIZE, n)))
        top_node = load(_INCREMENTS_16, unsigned(_ZERO_ROW_START), 16)
        item = unsigned(items[start]) << spread
        next_item = unsigned(items[start + 1]) << spread
        for i in chunk:
            item_after_next = unsigned(items[i + unsigned(2)]) << spread
            store(top_totals, unsigned(0), top_node)

            # Split the item into its digits. Each word has its own total in `low_totals`.
            word = item >> unsigned(6)
            bit = unsigned(1) << (item & unsigned(63))
            top_digit = item >> top_shift
            node_start = word & ~unsigned(15)

            # Count the smaller items, with one term for each digit.
            marks = words[word]
            low_node = load(low_totals, node_start, 16)
            n_in_word = popcount(marks & (bit - unsigned(1)))
            count = n_in_word + unsigned(low_totals[word]) + unsigned(top_totals[top_digit])

            # Record this item, for the later ones to count.
            words[word] = marks | bit
            low_digit = word & unsigned(15)
            low_node = low_node + load(_INCREMENTS_16, low_digit << unsigned(4), 16)
            store(low_totals, node_start, low_node)
            top_node = top_node + load(_INCREMENTS_16, top_digit << unsigned(4), 16)

            out[i] = count
            item, next_item = next_item, item_after_next
        if start:
            for i in chunk:
                out[i] += scratch[unsigned(items[i]) >> top_shift]
        store(top_totals, unsigned(0), top_node)
        for digit in range(unsigned(16)):
            scratch[digit] += top_totals[digit]

    # The middle digits lie between bit 10 and the top digit. The last may have fewer than 4 bits.
    for shift in range(10, n_bits - 4, 4):
        digit_bits = min(4, n_bits - 4 - shift)
        _count_middle_digit(items, n, unsigned(shift), unsigned(digit_bits), scratch, out)


@helper
def _count_middle_digit(
    items: Array, n: int, shift: Any, digit_bits: Any, totals: Array, out: Array
) -> None:
    """Add to `out` the smaller items that first differ in the digit that starts at bit `shift`."""
    n_nodes = (unsigned(n) >> (shift + digit_bits)) + unsigned(1)
    for i in range(n_nodes << unsigned(4)):
        totals[i] = 0
    digit_mask = (unsigned(1) << digit_bits) - unsigned(1)
    for i in range(unsigned(n)):
        leading_bits = unsigned(items[i]) >> shift
        node_start = (leading_bits >> digit_bits) << unsigned(4)
        digit = leading_bits & digit_mask
        count = totals[node_start + digit]
        node = load(totals, node_start, 16) + load(_INCREMENTS_32, digit << unsigned(4), 16)
        store(totals, node_start, node)
        out[i] += count
