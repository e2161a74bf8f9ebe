"""Class sizes for sets of attributes: AND the columns' class bitsets and count the bits."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.jit import kernel, signed, unsigned
from rankmi.core.kernels.lanes import popcount

BLOCK_WORDS = 8
BLOCK_ROWS = 64 * BLOCK_WORDS


@kernel
def count_class_members(codes: Array, levels: Array, start: int, sizes: Array) -> None:
    """Add to `sizes[i]` the rows of the block at `start` that are at most row i in every column."""
    width, rows = codes.shape
    members = np.full((rows, BLOCK_WORDS), ~unsigned(0))
    at_most = np.empty((rows, BLOCK_WORDS), np.uint64)
    for column in range(width):
        code = codes[column]
        at_most[: levels[column]] = 0
        for offset in range(min(BLOCK_ROWS, rows - start)):
            at_most[code[start + offset], offset >> 6] |= unsigned(1) << unsigned(offset & 63)
        for level in range(1, levels[column]):
            for word in range(BLOCK_WORDS):
                at_most[level, word] |= at_most[level - 1, word]
        for row in range(rows):
            for word in range(BLOCK_WORDS):
                members[row, word] &= at_most[code[row], word]
    for row in range(rows):
        for word in range(BLOCK_WORDS):
            sizes[row] += signed(popcount(members[row, word]))
