"""The sizes of inferiority classes for a set of several features.

A row's inferiority class holds the rows that are at most as high in every feature of the set. For
one feature, the class is a bitset of rows that depends only on the row's level. For the set, it is
the AND of those bitsets, and its size is their population count. The caller gets dominance classes
by reversing the codes.

Bitsets of all n rows would take n * n bits, so each call handles one block of possible members.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.jit import kernel, signed, unsigned
from rankmi.core.kernels.lanes import popcount

BLOCK_WORDS = 8
BLOCK_ROWS = 64 * BLOCK_WORDS


@kernel
def count_class_members(codes: Array, n_levels: Array, start: int, sizes: Array) -> None:
    """Add to `sizes[i]` the members of row i's class among the `BLOCK_ROWS` rows from `start`.

    `codes` has shape (n_features, n_rows) and no missing values. `n_levels` has shape
    (n_features,), and `sizes` has shape (n_rows,).
    """
    n_features, n_rows = codes.shape
    members = np.full((n_rows, BLOCK_WORDS), ~unsigned(0))
    at_most = np.empty((n_rows, BLOCK_WORDS), np.uint64)
    for column in range(n_features):
        column_codes = codes[column]

        # Mark each row of the block at its own level, and then at every higher level.
        at_most[: n_levels[column]] = 0
        for offset in range(min(BLOCK_ROWS, n_rows - start)):
            bit = unsigned(1) << unsigned(offset & 63)
            at_most[column_codes[start + offset], offset >> 6] |= bit
        for level in range(1, n_levels[column]):
            for word in range(BLOCK_WORDS):
                at_most[level, word] |= at_most[level - 1, word]

        for row in range(n_rows):
            for word in range(BLOCK_WORDS):
                members[row, word] &= at_most[column_codes[row], word]

    for row in range(n_rows):
        for word in range(BLOCK_WORDS):
            sizes[row] += signed(popcount(members[row, word]))
